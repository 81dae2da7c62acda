package host

import (
	"slices"
	"strings"

	"github.com/btlua/btlua/host/trace"
)

// Outline lists the tree's nodes as the trace does.
func (Backend) Outline(t *Tree) []trace.Node {
	nodes := make([]trace.Node, len(t.Nodes))
	for i, n := range t.Nodes {
		o := &nodes[i]
		*o = trace.Node{Path: n.Path(), Kind: n.Type.Kind.String(), Type: n.TypeName, Name: n.Name, Parent: none}
		if n.Parent != nil {
			o.Parent = n.Parent.order
		}
		if n.Type.Kind == Decorator {
			o.Args = n.briefArgs()
		}
		if n.Aborts != AbortNone {
			o.Aborts = n.Aborts.String()
		}
		if n.Subtree != nil {
			o.Subtree = n.Subtree.String()
		}
	}
	return nodes
}

func (n *Node) briefArgs() string {
	var given []string
	for _, arg := range n.Args {
		switch {
		case !arg.Given || arg.Name == "aborts" || arg.Fields != nil:
		case arg.Key != nil:
			given = append(given, arg.Name+" = "+arg.Key.Name)
		default:
			given = append(given, arg.Name+" = "+arg.Literal().String())
		}
	}
	return clip(strings.Join(given, ", "))
}

// emitOutlines describes the trees that are not the same in an older library,
// which may be nil.
func (h *Host) emitOutlines(old *Library) {
	h.outlined = true
	known := map[string]*Tree{}
	if old != nil {
		for _, t := range old.trees {
			known[t.String()] = t
		}
	}
	for _, t := range h.library.trees {
		nodes := backend.Outline(t)
		if was := known[t.String()]; was == nil || !slices.Equal(nodes, backend.Outline(was)) {
			h.options.Trace(&trace.Event{Frame: h.frame, Time: h.traceTime(), Kind: trace.Outline, Mod: t.Mod, Tree: t.Name, Nodes: nodes})
		}
	}
}
