package drive

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
)

// Default returns what to run when nothing is named, a scene or else a tree: the
// only one, or the only one called "main".
func Default(mods *btlua.Mods) (*btlua.Scene, *host.Tree, error) {
	scenes, trees := mods.Scenes(), mods.Library().Trees()
	var sceneNames names
	for _, s := range scenes {
		sceneNames = append(sceneNames, name{s.Mod, s.Name})
	}
	treeNames := namesOf(trees)
	sceneMains, treeMains := sceneNames.mains(), treeNames.mains()
	switch {
	case len(scenes) == 1:
		return scenes[0], nil, nil
	case len(sceneMains) == 1:
		return scenes[sceneMains[0]], nil, nil
	case len(scenes) == 0 && len(trees) == 1:
		return nil, trees[0], nil
	case len(sceneMains) == 0 && len(treeMains) == 1:
		return nil, trees[treeMains[0]], nil
	case len(scenes) == 0 && len(trees) == 0:
		return nil, nil, errors.New("there is no tree to run; a mod keeps its trees in trees/NAME.toml")
	case len(scenes) == 0:
		return nil, nil, fmt.Errorf("choose a tree with --tree: %s", treeNames)
	case len(trees) == 0:
		return nil, nil, fmt.Errorf("choose a scene with --scene: %s", sceneNames)
	}
	return nil, nil, fmt.Errorf("choose a scene with --scene: %s; or a tree with --tree: %s", sceneNames, treeNames)
}

// DefaultTree is [Default] for a command that has no use for a scene.
func DefaultTree(library *host.Library) (*host.Tree, error) {
	trees := library.Trees()
	switch mains := namesOf(trees).mains(); {
	case len(trees) == 0:
		return nil, errors.New("there is no tree; a mod keeps its trees in trees/NAME.toml")
	case len(trees) == 1:
		return trees[0], nil
	case len(mains) == 1:
		return trees[mains[0]], nil
	}
	return nil, fmt.Errorf("choose a tree with --tree: %s", namesOf(trees))
}

func namesOf(trees []*host.Tree) (all names) {
	for _, t := range trees {
		all = append(all, name{t.Mod, t.Name})
	}
	return all
}

type name struct{ mod, bare string }

type names []name

func (n names) mains() (indices []int) {
	for i, one := range n {
		if one.bare == "main" {
			indices = append(indices, i)
		}
	}
	return indices
}

// String gives the names as they would be typed: bare if all are of one mod.
func (n names) String() string {
	const maxListed = 40
	oneMod := !slices.ContainsFunc(n, func(one name) bool { return one.mod != n[0].mod })
	typed := make([]string, len(n))
	for i, one := range n {
		if typed[i] = one.bare; !oneMod && one.mod != "" {
			typed[i] = one.mod + ":" + one.bare
		}
	}
	slices.Sort(typed)
	if len(typed) > maxListed {
		typed = append(typed[:maxListed], fmt.Sprintf("and %d more", len(n)-maxListed))
	}
	return strings.Join(typed, ", ")
}
