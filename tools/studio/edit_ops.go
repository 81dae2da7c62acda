package studio

// This file turns the page's edits, which speak of what is drawn, into edits of the tree.

import (
	"fmt"
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/tools/internal/describe"
	"github.com/btlua/btlua/tools/internal/treeedit"
)

// nodeEdit is the page's NodeEdit.
type nodeEdit struct {
	Node   string            `json:"node"`
	Parent string            `json:"parent"`
	Index  int               `json:"index"`
	Type   string            `json:"type"`
	Kind   string            `json:"kind"`
	Fields map[string]string `json:"fields"`
	Field  string            `json:"field"`
	Value  *string           `json:"value"`
	Text   string            `json:"text"`
	Name   string            `json:"name"`
}

func addNode(s *nodeStep) (*treeedit.Tree, error) {
	var t *host.Type
	for _, list := range []treeedit.List{treeedit.Children, treeedit.Decorators, treeedit.Services} {
		if found := s.FindType(list, s.edit.Type); t == nil && found != nil && (s.edit.Kind == "" || s.edit.Kind == found.Kind.String()) {
			t = found
		}
	}
	if t == nil {
		return nil, fmt.Errorf("there is no type of node named %.200q", s.edit.Type)
	}
	parent := s.nodes[s.edit.Parent]
	onLoneTask := parent != nil && parent.Parent == nil && !s.IsComposite(parent)
	if t.Kind == host.Composite && (s.edit.Parent == "" || onLoneTask) {
		return s.WrapRoot(t, s.edit.Fields)
	}
	to, err := s.place(s.edit.Parent, t.Kind, s.edit.Index)
	if err != nil {
		return nil, err
	}
	return s.Add(to.parent, to.list, to.index, t, s.edit.Fields)
}

func moveNode(s *nodeStep, n *treeedit.Node) (*treeedit.Tree, error) {
	to, err := s.place(s.edit.Parent, s.kindOf(n), s.edit.Index)
	if err != nil {
		return nil, err
	}
	if to.list == treeedit.Operands && (to.parent == n || slices.Contains(drawnList(n, treeedit.Operands), to.parent)) {
		// The rows below an operator are its own, so a step down means past the next decorator.
		to = listPlace{n.Parent, n.In, min(n.Index+2, len(n.Parent.Lists[n.In]))}
	}
	return s.Move(n, to.parent, to.list, to.index)
}

func setField(s *nodeStep, n *treeedit.Node) (*treeedit.Tree, error) {
	value := s.edit.Value
	if value == nil && s.edit.Field != "type" && s.Overrides(n, s.edit.Field) {
		return s.Unset(n, s.edit.Field)
	}
	// A patch cannot take a field away, but the default comes to the same.
	if p := paramOf(s.TypeOf(n), s.edit.Field); value == nil && p != nil && p.Default.Type() != 0 && s.Inherits(n, p.Name) {
		value = new(describe.Literal(p.Default))
	}
	return s.Set(n, map[string]*string{s.edit.Field: value})
}

// paramOf finds a parameter or a setting. It may give nil.
func paramOf(t *host.Type, name string) *host.Param {
	if t == nil {
		return nil
	}
	params := slices.Concat(t.Params, backend.Settings(t.Kind))
	if i := slices.IndexFunc(params, func(p host.Param) bool { return p.Name == name }); i >= 0 {
		return &params[i]
	}
	return nil
}

func retypeNode(s *nodeStep, n *treeedit.Node) (*treeedit.Tree, error) {
	t := s.FindType(n.In, s.edit.Type)
	if t == nil {
		return nil, fmt.Errorf("there is no type named %.200q that a %s can become", s.edit.Type, s.kindOf(n))
	}
	return s.Retype(n, t, func(field string) bool { return paramOf(t, field) != nil })
}

func (g *drawing) node(path string) (*treeedit.Node, error) {
	if n := g.nodes[path]; n != nil {
		return n, nil
	}
	return nil, fmt.Errorf("%s has no node %.200q", g.File, path)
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
