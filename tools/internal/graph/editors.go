package graph

import (
	"slices"
	"strings"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/modfiles"
	"github.com/btlua/btlua/internal/tomldoc"
	"github.com/btlua/btlua/tools/internal/display"
)

// editors names the files that edit trees: a patch by its mod, and a tree that extends
// another as "mod:tree". Its keys are as in a position.
type editors map[string]string

func editorsOf(mods *btlua.Mods) editors {
	all := editors{}
	for _, mod := range mods.List() {
		for _, f := range mod.Files {
			switch folder, _, _ := strings.Cut(strings.ToLower(f.Path), "/"); folder {
			case "patches":
				all[f.Shown] = mod.Name
			case "trees":
				if doc, _ := tomldoc.Parse(f.Shown, f.Data, new(fault.List)); tomldoc.Has(doc, "extends") {
					all[f.Shown] = mod.Name + ":" + modfiles.File(f).Stem()
				}
			}
		}
	}
	return all
}

// marks tells who added a node, and who else set its parameters. A node and a value keep
// the position at which they were written, so that is all it takes.
func (e editors) marks(n *host.Node) (marks []string) {
	if by := e[n.Pos.File]; by != "" && !backend.Implicit(n) {
		marks = append(marks, "added by "+display.Escape(by))
	}
	var setters []string
	set := map[string][]string{}
	var visit func(prefix string, args []*host.Arg)
	visit = func(prefix string, args []*host.Arg) {
		for _, arg := range args {
			if len(arg.Fields) > 0 {
				visit(prefix+arg.Name+".", arg.Fields)
			} else if by := e[arg.Pos.File]; by != "" && arg.Given && arg.Pos.File != n.Pos.File {
				if set[by] = append(set[by], prefix+arg.Name); !slices.Contains(setters, by) {
					setters = append(setters, by)
				}
			}
		}
	}
	visit("", n.Args)
	for _, by := range setters {
		marks = append(marks, display.Escape(strings.Join(set[by], ", ")+" set by "+by))
	}
	return marks
}
