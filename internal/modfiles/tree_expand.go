package modfiles

import (
	"slices"

	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/tomldoc"
)

// size measures a branch with each use of a named node counted anew.
type size struct {
	nodes  int
	values int // in parameters, those inside lists and tables included
}

// add stops just past each limit, since sizes can double at every level.
func (s *size) add(more size) {
	s.nodes = min(s.nodes+more.nodes, ast.MaxNodes+1)
	s.values = min(s.values+more.values, tomldoc.MaxValues+1)
}

func countValues(value ast.Literal) int {
	count := 1
	switch data := value.Data.(type) {
	case []ast.Literal:
		for _, item := range data {
			count += countValues(item)
		}
	case []ast.Field:
		for _, field := range data {
			count += countValues(field.Value)
		}
	}
	return count
}

// Expand returns the node that a value of the file stands for: the name of one
// of its tables, or an inline node. It returns nil, having reported why, if the
// value is neither or the file's nodes have become too many over all calls.
//
// Each NodeDef and its Fields slice is new and may be changed; the lists and
// tables inside a field's value are shared between uses. A faulty node below the
// top keeps its place with an empty Type, and has already been reported.
func (n *Nodes) Expand(value ast.Literal, role Role) *ast.Node {
	t := n.mention(value, role)
	if t == nil {
		return nil
	}
	total := n.expanded
	total.add(t.size)
	const counting = "counting each use of a named node anew"
	switch {
	case total.nodes > ast.MaxNodes:
		n.faults.Errorf("todo", value.Pos, "the tree has more than %d nodes, %s", ast.MaxNodes, counting)
		return nil
	case total.values > tomldoc.MaxValues:
		n.faults.Errorf("todo", value.Pos, "the tree's parameters have more than %d values, %s", tomldoc.MaxValues, counting)
		return nil
	}
	n.expanded = total
	return n.build(t, 1)
}

// build copies a template out. level counts from 1 at the root, and anew at each
// decorator of a branch.
func (n *Nodes) build(t *template, level int) *ast.Node {
	if level > ast.MaxDepth && len(t.children) > 0 {
		n.reportTooDeep(t)
		t = n.standIn(t.def.Pos)
	}
	def := t.def
	def.Fields = slices.Clone(def.Fields)
	def.Decorators = n.buildAll(t.decorators, 1)
	def.Services = n.buildAll(t.services, 1)
	def.Children = n.buildAll(t.children, level+1)
	return &def
}

func (n *Nodes) buildAll(templates []*template, level int) []*ast.Node {
	if len(templates) == 0 {
		return nil
	}
	defs := make([]*ast.Node, len(templates))
	for i, t := range templates {
		defs[i] = n.build(t, level)
	}
	return defs
}

func (n *Nodes) reportTooDeep(t *template) {
	if n.cutTooDeep {
		return
	}
	n.cutTooDeep = true
	what := "composites"
	if t.role == Decorator {
		what = "And, Or and Not"
	}
	n.faults.Errorf("todo", t.def.Pos, "%s are nested more than %d deep here", what, ast.MaxDepth)
}
