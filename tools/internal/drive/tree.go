package drive

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/btlua/btlua/host"
)

// DefaultTree returns the tree to run when none is named: the only one, or else
// the only one called "main".
func DefaultTree(library *host.Library) (*host.Tree, error) {
	trees := library.Trees()
	if len(trees) == 0 {
		return nil, errors.New("there is no tree to run; a mod keeps its trees in trees/NAME.toml")
	}
	if len(trees) == 1 {
		return trees[0], nil
	}
	mains := slices.DeleteFunc(slices.Clone(trees), func(t *host.Tree) bool { return t.Name != "main" })
	if len(mains) == 1 {
		return mains[0], nil
	}
	return nil, fmt.Errorf("choose a tree with --tree: %s", listTrees(trees))
}

// listTrees gives the names as they would be typed: bare if all are of one mod.
func listTrees(trees []*host.Tree) string {
	const most = 40
	oneMod := !slices.ContainsFunc(trees, func(t *host.Tree) bool { return t.Mod != trees[0].Mod })
	names := make([]string, len(trees))
	for i, t := range trees {
		if names[i] = t.String(); oneMod {
			names[i] = t.Name
		}
	}
	slices.Sort(names)
	if len(names) > most {
		names = append(names[:most], fmt.Sprintf("and %d more", len(trees)-most))
	}
	return strings.Join(names, ", ")
}
