package modfiles

import (
	"fmt"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/tomldoc"
)

// Role is the place in which a node stands. It decides which of the node's keys
// are structure and which are parameters.
type Role int

// The roles.
const (
	Branch Role = iota // a composite or a task
	Decorator
	Service
	roleCount
)

// maxNodeHints keeps a file full of unknown names quick to refuse.
const maxNodeHints = 100

// nodeReader holds the [nodes.NAME] tables of one file, a tree or a patch, and turns
// that file's mentions of nodes into definitions.
//
// It works in two steps. Each table is read once into a template, which all its
// uses share, so a fault is reported once and a tree's size is known before any
// of it is built. Then the templates are copied out.
type nodeReader struct {
	mod    string
	faults *fault.List
	names  []string // in the order of the file
	tables map[string]*nodeTable

	reading     []string // names of the tables being read, outermost first
	suggestions int
	expanded    size // of all that Expand has returned
	cutTooDeep  bool
}

// nodeTable is one [nodes.NAME] table.
type nodeTable struct {
	ast.Field
	used      bool
	templates [roleCount]*template
	// readingAt is the table's place in nodeReader.reading, from 1; 0 if it is not there.
	readingAt int
}

// newNodeReader takes the fields of a file's nodes table. Faults go to faults, now and
// from every method.
func newNodeReader(mod string, tables []ast.Field, faults *fault.List) *nodeReader {
	n := &nodeReader{mod: mod, faults: faults, tables: make(map[string]*nodeTable, len(tables))}
	for _, field := range tables {
		n.names = append(n.names, field.Name)
		n.tables[field.Name] = &nodeTable{Field: field}
		if !field.Value.IsTable() {
			n.notATable(field)
		}
	}
	return n
}

// named returns the template of the table that is mentioned at a place, or nil.
func (n *nodeReader) named(name string, at diag.Pos, role Role) *template {
	t := n.tables[name]
	switch {
	case t == nil:
		n.faults.Errorf("unknown-node", at, "there is no node named %q in this file%s", name, n.hint(name))
		return nil
	case t.readingAt > 0:
		n.faults.Errorf("cycle", at, "node %q contains itself: %s", name, describeLoop(n.reading[t.readingAt-1:]))
		return nil
	}
	t.used = true
	fields, ok := t.Value.Data.([]ast.Field)
	if ok && t.templates[role] == nil {
		n.reading = append(n.reading, name)
		t.readingAt = len(n.reading)
		t.templates[role] = n.read(name, t.Pos, fields, role)
		t.readingAt = 0
		n.reading = n.reading[:len(n.reading)-1]
	}
	return t.templates[role]
}

func (n *nodeReader) hint(unknown string) string {
	if n.suggestions++; n.suggestions > maxNodeHints {
		return ""
	}
	if hint := fault.Suggest(unknown, n.names); hint != "" {
		return hint
	}
	return fmt.Sprintf("; add a [nodes.NAME] table for it or, if it is a type, write { type = %q }", unknown)
}

// describeLoop spells out a loop of names, without the middle of a long one.
func describeLoop(loop []string) string {
	const shownAtEachEnd = 5
	var steps []string
	for i := 0; i < len(loop); i++ {
		if hidden := len(loop) - 2*shownAtEachEnd; i == shownAtEachEnd && hidden > 1 {
			steps = append(steps, fmt.Sprintf("(%d more)", hidden))
			i += hidden
		}
		steps = append(steps, fmt.Sprintf("%.*q", maxNodeNameLength, loop[i]))
	}
	return strings.Join(append(steps, steps[0]), " -> ")
}

// warnUnused warns of the tables that nothing uses; of an unused branch it names
// only the top. It must come after the last Expand. Faults inside such tables are
// passed over, so that a designer can park a draft in the file.
// advice ends each warning.
func (n *nodeReader) warnUnused(advice string) {
	faults := n.faults
	n.faults = new(fault.List)
	for _, name := range n.names {
		if t := n.tables[name]; !t.used && t.Value.IsTable() {
			n.named(name, t.Pos, likelyRole(t.Value)) // marks what this table uses
			t.used = false
		}
	}
	n.faults = faults
	for _, name := range n.names {
		if t := n.tables[name]; !t.used && t.Value.IsTable() {
			faults.Warnf("unused", t.Pos, "node %q is never used%s", name, advice)
		}
	}
}

// likelyRole guesses the role of an unused table, far enough to find its mentions.
func likelyRole(node ast.Literal) Role {
	fields, _ := node.Data.([]ast.Field)
	if slices.ContainsFunc(fields, func(f ast.Field) bool { return f.Name == "of" }) {
		return Decorator
	}
	return Branch
}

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
// Each ast.Node and its Fields slice is new and may be changed; the lists and
// tables inside a field's value are shared between uses. A faulty node below the
// top keeps its place with an empty Type, and has already been reported.
func (n *nodeReader) Expand(value ast.Literal, role Role) *ast.Node {
	t := n.mention(value, role)
	if t == nil {
		return nil
	}
	total := n.expanded
	total.add(t.size)
	const counting = "counting each use of a named node anew"
	switch {
	case total.nodes > ast.MaxNodes:
		n.faults.Errorf("limit", value.Pos, "the tree has more than %d nodes, %s", ast.MaxNodes, counting)
		return nil
	case total.values > tomldoc.MaxValues:
		n.faults.Errorf("limit", value.Pos, "the tree's parameters have more than %d values, %s", tomldoc.MaxValues, counting)
		return nil
	}
	n.expanded = total
	return n.build(t, 1)
}

// build copies a template out. level counts from 1 at the root, and anew at each
// decorator of a branch.
func (n *nodeReader) build(t *template, level int) *ast.Node {
	if level > ast.MaxDepth && len(t.children) > 0 {
		n.reportTooDeep(t)
		t = n.placeholder(t.def.Pos)
	}
	def := t.def
	def.Fields = slices.Clone(def.Fields)
	def.Decorators = n.buildAll(t.decorators, 1)
	def.Services = n.buildAll(t.services, 1)
	def.Children = n.buildAll(t.children, level+1)
	return &def
}

func (n *nodeReader) buildAll(templates []*template, level int) []*ast.Node {
	if len(templates) == 0 {
		return nil
	}
	defs := make([]*ast.Node, len(templates))
	for i, t := range templates {
		defs[i] = n.build(t, level)
	}
	return defs
}

func (n *nodeReader) reportTooDeep(t *template) {
	if n.cutTooDeep {
		return
	}
	n.cutTooDeep = true
	what := "composites"
	if t.role == Decorator {
		what = "And, Or and Not"
	}
	n.faults.Errorf("limit", t.def.Pos, "%s are nested more than %d deep here", what, ast.MaxDepth)
}
