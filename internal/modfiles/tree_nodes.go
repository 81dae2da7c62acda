package modfiles

import (
	"fmt"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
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

// Nodes holds the [nodes.NAME] tables of one file, a tree or a patch, and turns
// that file's mentions of nodes into definitions.
//
// It works in two steps. Each table is read once into a template, which all its
// uses share, so a fault is reported once and a tree's size is known before any
// of it is built. Then the templates are copied out.
type Nodes struct {
	mod    string
	faults *fault.List
	names  []string // in the order of the file
	tables map[string]*table

	reading     []string // names of the tables being read, outermost first
	suggestions int
	expanded    size // of all that Expand has returned
	cutTooDeep  bool
}

// table is one [nodes.NAME] table.
type table struct {
	ast.Field
	used      bool
	templates [roleCount]*template
	// readingAt is the table's place in Nodes.reading, from 1; 0 if it is not there.
	readingAt int
}

// NewNodes takes the fields of a file's nodes table. Faults go to faults, now and
// from every method.
func NewNodes(mod string, tables []ast.Field, faults *fault.List) *Nodes {
	n := &Nodes{mod: mod, faults: faults, tables: make(map[string]*table, len(tables))}
	for _, field := range tables {
		n.names = append(n.names, field.Name)
		n.tables[field.Name] = &table{Field: field}
		if !field.Value.IsTable() {
			n.notATable(field)
		}
	}
	return n
}

// named returns the template of the table that is mentioned at a place, or nil.
func (n *Nodes) named(name string, at diag.Pos, role Role) *template {
	t := n.tables[name]
	switch {
	case t == nil:
		n.faults.Errorf("todo", at, "there is no node named %q in this file%s", name, n.hint(name))
		return nil
	case t.readingAt > 0:
		n.faults.Errorf("todo", at, "node %q contains itself: %s", name, describeLoop(n.reading[t.readingAt-1:]))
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

func (n *Nodes) hint(unknown string) string {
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
		steps = append(steps, fmt.Sprintf("%.*q", MaxNameLength, loop[i]))
	}
	return strings.Join(append(steps, steps[0]), " -> ")
}

// WarnUnused warns of the tables that nothing uses; of an unused branch it names
// only the top. It must come after the last Expand. Faults inside such tables are
// passed over, so that a designer can park a draft in the file.
// advice ends each warning.
func (n *Nodes) WarnUnused(advice string) {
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
			faults.Warnf("todo", t.Pos, "node %q is never used%s", name, advice)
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
