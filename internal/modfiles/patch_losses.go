package modfiles

import (
	"fmt"
	"slices"

	"github.com/btlua/btlua/internal/ast"
)

// loss is an edit after which a node no longer answers to its name. A later edit
// that misses the node is told of it, since the tree's own file still shows it.
type loss struct {
	was  *nodePlace
	by   author
	deed string // such as "removed it"
}

// noteRenaming is for a node that had another label before an edit.
func (d *draft) noteRenaming(at *nodePlace, oldLabel string, by author) {
	was := *at
	was.def = &ast.Node{Name: oldLabel} // what is below it keeps its names
	d.losses = append(d.losses, loss{&was, by, "renamed it " + quote(at.label())})
}

// explainLoss ends the message about a miss in one of mod's edits, or is empty if
// no earlier edit took away what was wanted.
func (d *draft) explainLoss(mod string, wanted func(was *nodePlace) bool) string {
	if d.suggestions >= maxPatchHints {
		return ""
	}
	for _, l := range slices.Backward(d.losses) {
		switch {
		case !wanted(l.was):
		case l.by.mod == mod:
			return fmt.Sprintf("; an earlier edit %s, at %s", l.deed, l.by.pos)
		default:
			return fmt.Sprintf("; the mod %q %s, at %s; with optional = true this edit would be skipped", l.by.mod, l.deed, l.by.pos)
		}
	}
	return ""
}
