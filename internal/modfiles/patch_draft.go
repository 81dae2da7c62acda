package modfiles

import (
	"fmt"
	"slices"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
)

// treeDraft is a copy of a tree that is being patched.
type treeDraft struct {
	tree     *ast.Tree
	trees    []*ast.Tree // all, as patched so far
	size     int         // in nodes
	scripted func(typeName string) bool
	faults   *fault.List
	// setters holds who last set each value, and replacers who brought in each
	// node that took another's place.
	setters     map[setting]author
	replacers   map[*ast.Node]author
	losses      []lostNode
	suggestions int
}

// author is a place in a mod's patch.
type author struct {
	mod string
	pos diag.Pos
}

func newDraft(original *ast.Tree, scripted func(string) bool, faults *fault.List) *treeDraft {
	tree := *original
	tree.Keys, tree.Root = slices.Clone(tree.Keys), cloneNode(tree.Root)
	return &treeDraft{
		tree: &tree, size: countNodes(tree.Root), scripted: scripted, faults: faults,
		setters: map[setting]author{}, replacers: map[*ast.Node]author{},
	}
}

func (d *treeDraft) apply(f *Patch, e *edit) {
	at := d.find(f.mod.Name, e)
	if at == nil {
		return
	}
	if whyNot := at.whyNot(e.action.Name); whyNot != "" {
		d.faults.Errorf("bad-structure", e.action.Pos, "%s cannot be used on %q: %s", e.action.Name, at.path(), whyNot)
		return
	}
	switch node := f.newNode(e, at.role); {
	case e.action.Name == set:
		d.set(f, at, e.action.Value.Data.([]ast.Field))
	case e.action.Name == remove:
		d.size -= countNodes(at.def)
		d.losses = append(d.losses, lostNode{at, author{f.mod.Name, e.action.Pos}, "removed it"})
		at.splice(0, 1)
	case node != nil:
		d.add(f, e, at, node)
	}
}

// whyNot says why a verb makes no sense at a place, or is empty.
func (p *nodePlace) whyNot(verb string) string {
	switch {
	case p.list == nil && (verb == remove || verb == insertBefore || verb == insertAfter):
		return "it is the root, and a tree has exactly one; use replace or append_child"
	case p.role != Branch && (verb == addDecorator || verb == addService):
		return "only a composite or a task has decorators and services"
	case p.role != Branch && verb == appendChild && !p.isOperator():
		return "of decorators and services, only And, Or and Not hold others"
	}
	return ""
}

func (d *treeDraft) add(f *Patch, e *edit, at *nodePlace, node *ast.Node) {
	size := d.size + countNodes(node)
	if e.action.Name == replace {
		size -= countNodes(at.def)
	}
	if size > ast.MaxNodes {
		d.faults.Errorf("limit", e.action.Pos, "with this edit the tree %q has more than %d nodes, which is the limit", fullName(d.tree), ast.MaxNodes)
		return
	}
	d.size = size
	switch e.action.Name {
	case insertBefore:
		at.splice(0, 0, node)
	case insertAfter:
		at.splice(1, 0, node)
	case appendChild:
		at.def.Children = append(at.def.Children, node)
	case addDecorator:
		at.def.Decorators = append(at.def.Decorators, node)
	case addService:
		at.def.Services = append(at.def.Services, node)
	case replace:
		d.replace(author{f.mod.Name, e.action.Pos}, at, node)
	}
}

func (d *treeDraft) replace(by author, at *nodePlace, node *ast.Node) {
	if earlier, replaced := d.replacers[at.def]; replaced && earlier.mod != by.mod {
		d.warnOfConflict(earlier, by, "replace "+quote(at.path()))
	}
	for _, field := range at.def.Fields {
		if earlier, wasSet := d.setters[setting{node: at.def, field: field.Name}]; wasSet && earlier.mod != by.mod {
			d.warnOfConflict(earlier, by, "change "+quote(at.path()))
		}
	}
	d.replacers[node] = by
	d.losses = append(d.losses, lostNode{at, by, "replaced it"})
	if at.list == nil {
		d.tree.Root = node
	} else {
		at.splice(0, 1, node)
	}
}

func cloneNode(def *ast.Node) *ast.Node {
	if def == nil {
		return nil
	}
	copied := *def
	copied.Fields = slices.Clone(def.Fields)
	for _, list := range []*[]*ast.Node{&copied.Decorators, &copied.Services, &copied.Children} {
		*list = slices.Clone(*list)
		for i, inner := range *list {
			(*list)[i] = cloneNode(inner)
		}
	}
	return &copied
}

func countNodes(def *ast.Node) int {
	if def == nil {
		return 0
	}
	total := 1
	for _, list := range [][]*ast.Node{def.Decorators, def.Services, def.Children} {
		for _, inner := range list {
			total += countNodes(inner)
		}
	}
	return total
}

// lostNode is a node that an edit removed, replaced or renamed. A later edit
// that misses the node is told of it, since the tree's own file still shows it.
type lostNode struct {
	was    *nodePlace
	by     author
	change string // such as "removed it"
}

// noteRenaming is for a node that had another label before an edit.
func (d *treeDraft) noteRenaming(at *nodePlace, oldLabel string, by author) {
	was := *at
	was.def = &ast.Node{Name: oldLabel} // what is below it keeps its names
	d.losses = append(d.losses, lostNode{&was, by, "renamed it " + quote(at.label())})
}

// explainLoss ends the message about a miss in one of mod's edits, or is empty if
// no earlier edit took away what was wanted.
func (d *treeDraft) explainLoss(mod string, wanted func(was *nodePlace) bool) string {
	if d.suggestions >= maxPatchHints {
		return ""
	}
	for _, l := range slices.Backward(d.losses) {
		switch {
		case !wanted(l.was):
		case l.by.mod == mod:
			return fmt.Sprintf("; an earlier edit %s, at %s", l.change, l.by.pos)
		default:
			return fmt.Sprintf("; the mod %q %s, at %s; with optional = true this edit would be skipped", l.by.mod, l.change, l.by.pos)
		}
	}
	return ""
}
