package drive

import (
	"errors"
	"fmt"

	"github.com/btlua/btlua/host"
)

// DefaultTree is [Default] for a command that has no use for a scene.
func DefaultTree(library *host.Library) (*host.Tree, error) {
	trees := library.Trees()
	var treeNames names
	for _, t := range trees {
		treeNames = append(treeNames, name{t.Mod, t.Name})
	}
	switch mains := treeNames.mains(); {
	case len(trees) == 0:
		return nil, errors.New("there is no tree; a mod keeps its trees in trees/NAME.toml")
	case len(trees) == 1:
		return trees[0], nil
	case len(mains) == 1:
		return trees[mains[0]], nil
	}
	return nil, fmt.Errorf("choose a tree with --tree: %s", treeNames)
}
