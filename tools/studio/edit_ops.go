package studio

// This file turns the page's edits, which speak of what is drawn, into edits of the text.

import (
	"fmt"
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/tools/internal/treeedit"
)

// nodeEdit is the page's Edit.
type nodeEdit struct {
	Op     string            `json:"op"`
	Node   string            `json:"node"`
	Parent string            `json:"parent"`
	Index  int               `json:"index"`
	Type   string            `json:"type"`
	Kind   string            `json:"kind"`
	Fields map[string]string `json:"fields"`
	Field  string            `json:"field"`
	Value  *string           `json:"value"`
}

type editOutcome struct {
	treeedit.Change
	notice string
}

func (e *nodeEdit) apply(g *drawing) (editOutcome, error) {
	if !slices.Contains([]string{"add", "move", "delete", "set"}, e.Op) {
		return editOutcome{}, fmt.Errorf("an edit must be add, move, delete or set, not %q", e.Op)
	}
	if e.Op == "add" {
		return e.add(g)
	}
	n, err := g.node(e.Node)
	if err != nil {
		return editOutcome{}, err
	}
	var change treeedit.Change
	changed := []*treeedit.Node{n}
	switch {
	case e.Op == "move":
		var to listPlace
		if to, err = g.place(e.Parent, g.kindOf(n), e.Index); err == nil {
			if to.list == treeedit.Operands && (to.parent == n || slices.Contains(drawnList(n, treeedit.Operands), to.parent)) {
				// The rows below an operator are its own, so a step down means past the next decorator.
				to = listPlace{n.Parent, n.In, min(n.Index+2, len(n.Parent.Lists[n.In]))}
			}
			change, err = g.file.Move(n, to.parent, to.list, to.index)
			changed = []*treeedit.Node{n.Parent, to.parent}
		}
	case e.Op == "delete":
		change, err = g.file.Delete(n)
		changed[0] = n.Parent
	case e.Value == nil:
		change, err = g.file.Clear(n, e.Field)
	default:
		change, err = g.file.Set(n, e.Field, *e.Value)
	}
	if err != nil {
		return editOutcome{}, err
	}
	return editOutcome{change, g.sharingNotice(changed...)}, nil
}

func (e *nodeEdit) add(g *drawing) (editOutcome, error) {
	var t *host.Type
	for _, kind := range []host.Kind{host.Composite, host.Task, host.Decorator, host.Service} {
		if t == nil && (e.Kind == "" || e.Kind == kind.String()) {
			t = g.findType(e.Type, kind)
		}
	}
	if t == nil {
		return editOutcome{}, fmt.Errorf("there is no type of node named %q", e.Type)
	}
	parent := g.nodes[e.Parent]
	onLoneTask := parent != nil && parent.Parent == nil && g.kindOf(parent) == host.Task
	if t.Kind == host.Composite && (e.Parent == "" || onLoneTask) {
		change, err := g.file.WrapRoot(e.Type, e.Fields)
		return editOutcome{Change: change}, err
	}
	to, err := g.place(e.Parent, t.Kind, e.Index)
	if err != nil {
		return editOutcome{}, err
	}
	change, err := g.file.Add(to.parent, to.list, to.index, e.Type, e.Fields)
	return editOutcome{change, g.sharingNotice(to.parent)}, err
}

func (g *drawing) node(path string) (*treeedit.Node, error) {
	if n := g.nodes[path]; n != nil {
		return n, nil
	}
	return nil, fmt.Errorf("%s has no node %q", g.file.Name, path)
}

type listPlace struct {
	parent *treeedit.Node
	list   treeedit.List
	index  int
}

// place finds where a node of some kind goes. An index past the end means last.
func (g *drawing) place(path string, kind host.Kind, index int) (listPlace, error) {
	parent, err := g.node(path)
	if err != nil {
		return listPlace{}, err
	}
	list := treeedit.Children
	switch {
	case index < 0:
		return listPlace{}, fmt.Errorf("the index is %d, but cannot be negative", index)
	case kind == host.Service:
		list = treeedit.Services
	case kind == host.Decorator && parent.Takes(treeedit.Operands):
		list = treeedit.Operands
	case kind == host.Decorator:
		list = treeedit.Decorators
	case g.kindOf(parent) != host.Composite:
		return listPlace{}, fmt.Errorf("%q is a %s, and only a composite can have children", parent.Label(), g.kindOf(parent))
	}
	if drawn := drawnList(parent, list); index < len(drawn) {
		return listPlace{drawn[index].Parent, drawn[index].In, drawn[index].Index}, nil
	}
	return listPlace{parent, list, len(parent.Lists[list])}, nil
}

func (g *drawing) sharingNotice(changed ...*treeedit.Node) string {
	for _, n := range changed {
		if uses := g.file.Uses(n); uses > 1 {
			return fmt.Sprintf("%q is used in %d places of this tree, and all of them changed.", n.Label(), uses)
		}
	}
	return ""
}
