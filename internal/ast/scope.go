package ast

import (
	"slices"
	"strings"

	"github.com/btlua/btlua/internal/fault"
)

// Index finds things that are named "mod:name", such as trees and node types.
type Index[T any] struct {
	// Prefer, if set, narrows down the mods that have a name which a game has given bare.
	Prefer func(mods []string) []string

	what    string
	depends map[string][]string
	entries map[qualified]T
	names   map[string][]string // of each mod, for suggestions
	mods    map[string][]string // that define each name
}

type qualified struct{ mod, name string }

// NewIndex returns an empty index. what names its things in errors; depends
// lists every mod, with the mods whose names it may use.
func NewIndex[T any](what string, depends map[string][]string) *Index[T] {
	return &Index[T]{what: what, depends: depends, entries: map[qualified]T{}, names: map[string][]string{}, mods: map[string][]string{}}
}

// Add enters a thing, and returns the one of that name that it replaces. A
// built-in has no mod.
func (x *Index[T]) Add(mod, name string, thing T) (old T, replaced bool) {
	old, replaced = x.entries[qualified{mod, name}]
	x.entries[qualified{mod, name}] = thing
	if !replaced {
		x.names[mod] = append(x.names[mod], name)
		if mod != "" {
			x.mods[name] = append(x.mods[name], mod)
		}
	}
	return old, replaced
}

// What returns the word for its things.
func (x *Index[T]) What() string { return x.what }

// Get returns the thing with exactly that mod and name, or else the zero value.
func (x *Index[T]) Get(mod, name string) T { return x.entries[qualified{mod, name}] }

// Knows tells whether a built-in or any mod's thing has the name.
func (x *Index[T]) Knows(name string) bool {
	_, builtIn := x.entries[qualified{"", name}]
	return builtIn || len(x.mods[name]) > 0
}

// HasMod tells whether a mod is loaded.
func (x *Index[T]) HasMod(mod string) bool {
	_, loaded := x.depends[mod]
	return loaded
}

// Find looks a name up for the mod that uses it: in that mod, then in its
// dependencies, then among the built-ins. With from empty, as for a game or the
// command line, the game's own come first and every mod counts as a dependency.
func (x *Index[T]) Find(from, name string) (thing T, err error) {
	if thing, ok := x.entries[qualified{from, name}]; ok {
		return thing, nil
	}
	if mod, bare, ok := strings.Cut(name, ":"); ok {
		return x.findQualified(from, mod, bare)
	}
	var found []string
	for _, mod := range x.mods[name] {
		if x.sees(from, mod) {
			found = append(found, mod)
		}
	}
	if len(found) > 1 && from == "" && x.Prefer != nil {
		found = x.Prefer(found)
	}
	if len(found) == 1 {
		return x.entries[qualified{found[0], name}], nil
	}
	if len(found) > 1 {
		slices.Sort(found)
		return thing, fault.New("ambiguous-name", "the %s %q is ambiguous: write %q or %q", x.what, name, found[0]+":"+name, found[1]+":"+name)
	}
	if thing, ok := x.entries[qualified{"", name}]; ok {
		return thing, nil
	}
	if others := x.mods[name]; len(others) > 0 {
		return thing, x.undeclared(from, others[0], name)
	}
	return thing, fault.New(x.unknownCode(), "unknown %s %q%s", x.what, name, fault.Suggest(name, x.visible(from)))
}

func (x *Index[T]) findQualified(from, mod, name string) (thing T, err error) {
	if !x.HasMod(mod) {
		return thing, fault.New("unknown-mod", "unknown %s %q: no mod %q is loaded", x.what, mod+":"+name, mod)
	}
	if !x.sees(from, mod) {
		return thing, x.undeclared(from, mod, name)
	}
	thing, ok := x.entries[qualified{mod, name}]
	if !ok {
		err = fault.New(x.unknownCode(), "the mod %q has no %s %q%s", mod, x.what, name, fault.Suggest(name, x.names[mod]))
	}
	return thing, err
}

func (x *Index[T]) sees(from, mod string) bool {
	return from == "" || from == mod || slices.Contains(x.depends[from], mod)
}

func (x *Index[T]) undeclared(from, mod, name string) error {
	return fault.New("missing-dependency", "the %s %q is in the mod %q, which %q does not depend on; add it to depends in mod.toml", x.what, name, mod, from)
}

func (x *Index[T]) visible(from string) []string {
	var names []string
	for mod, own := range x.names {
		if mod == "" || x.sees(from, mod) {
			names = append(names, own...)
		}
	}
	slices.Sort(names)
	return names
}

// unknownCode is the code of a name that the index lacks.
func (x *Index[T]) unknownCode() string {
	switch x.what {
	case "tree":
		return "unknown-tree"
	case "query":
		return "unknown-query"
	case "scene":
		return "unknown-scene"
	case "data file":
		return "unknown-name"
	}
	return "unknown-type"
}
