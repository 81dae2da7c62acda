// Package reference lists the node types and query steps of a set of mods in one
// form, and words them for a terminal and for the manual.
package reference

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/bindings"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/query"
	"github.com/btlua/btlua/tools/internal/describe"
)

var backend btlua.Backend

// Kind is a kind of node or of query step.
type Kind string

// The kinds.
const (
	Composite Kind = "composite"
	Task      Kind = "task"
	Decorator Kind = "decorator"
	Service   Kind = "service"
	Generator Kind = "query generator"
	Test      Kind = "query test"
)

var kinds = []Kind{Composite, Task, Decorator, Service, Generator, Test}

// Function names the function of bt that defines a class of the kind.
func (k Kind) Function() string {
	switch k {
	case Generator:
		return "generator"
	case Test:
		return "query_test"
	}
	return string(k)
}

// Settings returns the parameters that everything of the kind has.
func (k Kind) Settings() []host.Param {
	switch k {
	case Task:
		return backend.Settings(host.Task)
	case Composite:
		return backend.Settings(host.Composite)
	case Decorator:
		return backend.Settings(host.Decorator)
	case Service:
		return backend.Settings(host.Service)
	case Test:
		return query.TestSettings()
	}
	return nil
}

// Entry is one node type or query step.
type Entry struct {
	Kind Kind
	// Mod is empty unless a script defines it, at Pos.
	Mod, Name, Doc string
	Pos            diag.Pos
	Params         []host.Param
	// Modes are the abort modes that a decorator can have, or a composite allows.
	Modes []string
	// Operator is set for And, Or and Not.
	Operator bool
	// Lineage has a scripted class's parent and wraps.
	bindings.Lineage
}

// Of lists what the mods can use, by kind, mod and name.
func Of(mods *btlua.Mods) []Entry {
	var entries []Entry
	for _, t := range mods.Library().Types() {
		e := Entry{Kind: Kind(t.Kind.String()), Mod: t.Mod, Name: t.Name, Doc: t.Doc, Pos: t.Pos, Params: t.Params, Operator: backend.IsOperator(t)}
		if e.Kind == Composite || e.Kind == Decorator {
			for _, mode := range backend.AbortModes(t) {
				e.Modes = append(e.Modes, mode.String())
			}
		}
		entries = append(entries, e)
	}
	for _, s := range backend.QuerySteps(mods) {
		e := Entry{Kind: Test, Mod: s.Mod, Name: s.Name, Doc: s.Doc, Pos: s.Pos, Params: s.Params}
		if s.Generate != nil {
			e.Kind = Generator
		}
		entries = append(entries, e)
	}
	for i, e := range entries {
		entries[i].Lineage = backend.Scripts(mods).Lineage(e.Kind.Function(), e.Mod, e.Name)
	}
	slices.SortStableFunc(entries, func(a, b Entry) int {
		return cmp.Or(slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind), cmp.Compare(a.Mod, b.Mod), cmp.Compare(a.Name, b.Name))
	})
	return entries
}

// Find returns the entries of a name, bare or "mod:name". Kinds and mods may share one.
func Find(entries []Entry, name string) ([]Entry, error) {
	var found []Entry
	var known []string
	for _, e := range entries {
		if known = append(known, e.Names()...); slices.Contains(e.Names(), name) {
			found = append(found, e)
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("there is no node type, query step or folder called %.80q%s", name, fault.Suggest(name, known))
	}
	return found, nil
}

// Names lists the ways in which a file can spell the entry, the fullest last.
func (e Entry) Names() []string {
	if e.Mod == "" {
		return []string{e.Name}
	}
	return []string{e.Name, e.Mod + ":" + e.Name}
}

// modesSentence tells of the abort modes, or is empty if there is nothing to tell.
func (e Entry) modesSentence() string {
	switch {
	case e.Operator || len(e.Modes) == 0:
		return ""
	case e.Kind == Composite:
		return "Its children's decorators may have aborts = " + alternatives(e.Modes) + "."
	case len(e.Modes) == 1:
		return "Its abort mode is always " + alternatives(e.Modes) + "."
	}
	return fmt.Sprintf("It may have aborts = %s; the default is %q.", alternatives(e.Modes), e.Modes[0])
}

func alternatives(values []string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = strconv.Quote(value)
	}
	last := len(quoted) - 1
	if last == 0 {
		return quoted[0]
	}
	return strings.Join(quoted[:last], ", ") + " or " + quoted[last]
}

// takes says what a parameter can be given.
func takes(p host.Param) string {
	text := p.Type.String()
	switch {
	case p.Form == host.KeyName:
		return p.Describe()
	case p.Type == blackboard.Enum && len(p.Values) > 0:
		text = alternatives(p.Values)
	case p.Min != nil && p.Max != nil:
		text += fmt.Sprintf(" from %v to %v", *p.Min, *p.Max)
	case p.Min != nil:
		text += fmt.Sprintf(", at least %v", *p.Min)
	case p.Max != nil:
		text += fmt.Sprintf(", at most %v", *p.Max)
	}
	if p.Form == host.LiteralOnly {
		text += " (literal)"
	}
	return text
}

// whenLeftOut gives a parameter's default, or else "required" or "optional".
func whenLeftOut(p host.Param) (text string, isDefault bool) {
	switch {
	case p.Default.Type() != 0:
		return describe.Literal(p.Default), true
	case p.Optional:
		return "optional", false
	}
	return "required", false
}
