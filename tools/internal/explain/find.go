package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/btlua/btlua/internal/fault"
)

// maxListed bounds the nodes or trees that an error lists.
const maxListed = 8

// find takes a whole path, then a name, then the end of a path, then a type; at
// each step the trees that the agent uses come before the others.
func (h *history) find(treeName, wanted string) (*node, error) {
	trees, err := h.treesCalled(treeName)
	if err != nil {
		return nil, err
	}
	var used, others []*node
	for _, t := range trees {
		for _, n := range t.nodes {
			switch {
			case n.guessed && t.outlined || t.byPath[n.Path] != n: // a reload has removed it
			case t.used:
				used = append(used, n)
			default:
				others = append(others, n)
			}
		}
	}
	for _, nodes := range [][]*node{used, others} {
		for _, matches := range []func(*node) bool{
			func(n *node) bool { return n.Path == wanted && (treeName != "" || strings.Contains(wanted, "/")) },
			func(n *node) bool { return n.Name == wanted && wanted != "" },
			func(n *node) bool { return strings.HasSuffix("/"+n.Path, "/"+wanted) },
			func(n *node) bool { return n.Type == wanted && wanted != "" },
		} {
			found := slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return !matches(n) })
			if len(found) == 1 {
				return found[0], nil
			} else if len(found) > 1 {
				return nil, ambiguous(wanted, found)
			}
		}
	}
	return nil, unknown(wanted, slices.Concat(used, others), trees)
}

func (h *history) treesCalled(name string) ([]*tree, error) {
	if name == "" {
		return h.list, nil
	}
	var found []*tree
	var known []string
	for _, t := range h.list {
		short := t.id[strings.IndexByte(t.id, ':')+1:]
		if known = append(known, t.id, short); name == t.id || name == short {
			found = append(found, t)
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("there is no tree %.80q%s", name, fault.Suggest(name, known))
	}
	return found, nil
}

func ambiguous(wanted string, found []*node) error {
	var places []string
	for _, n := range found[:min(len(found), maxListed)] {
		places = append(places, fmt.Sprintf("%.200s in %.80s", n.Path, n.tree.id))
	}
	if len(found) > maxListed {
		places = append(places, fmt.Sprintf("and %d more", len(found)-maxListed))
	}
	return fmt.Errorf("%.80q fits %d nodes, so give the end of its path, or its tree: %s", wanted, len(found), strings.Join(places, ", "))
}

func unknown(wanted string, nodes []*node, trees []*tree) error {
	var known []string
	for _, n := range nodes {
		if strings.Contains(wanted, "/") {
			known = append(known, n.Path)
		} else {
			known = append(known, n.label())
		}
	}
	hint := fault.Suggest(wanted, known)
	if hint == "" && (len(trees) == 0 || slices.ContainsFunc(trees, func(t *tree) bool { return !t.outlined })) {
		hint = "; this trace has no outline of the tree, so without the mods only nodes with events are known"
	}
	return fmt.Errorf("there is no node %.80q%s", wanted, hint)
}
