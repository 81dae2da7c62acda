// Package ast holds trees as they were written, between the file formats and the compiler.
package ast

import (
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/diag"
)

// Limits on the size of a tree, far above any that is drawn by hand.
const (
	// MaxNodes bounds the nodes of one agent, counting decorators, services and
	// each use of a named node or a subtree.
	MaxNodes = 65000
	// MaxDepth bounds the nesting of composites, and that of And, Or and Not.
	MaxDepth = 200
	// MaxLevels bounds the nesting of subtrees.
	MaxLevels = 64
	// MaxKeys bounds the keys of a tree together with its subtrees, and the values
	// of an enum.
	MaxKeys = 4096
	// MaxFormerNames bounds the names in the renamed_from of a key or a node.
	MaxFormerNames = 16
)

// Tree is a tree as it was written, before any type or name is looked up.
type Tree struct {
	// KeyMods has the mod that declares a key, where that is not the tree's own.
	KeyMods map[string]string
	Mod     string
	Name    string
	Pos     diag.Pos
	// Lenient makes a forbidden abort mode a warning in place of an error.
	Lenient bool
	// Keys declares the blackboard. A value is the name of a type, or a table
	// with the fields type, default, values, shared, private, renamed_from and note.
	Keys []Field
	// Overridden has the places of the defaults that later declarations of their keys have replaced.
	Overridden map[diag.Pos]bool
	// Root is nil if the file was too faulty to give one. The tree's name is
	// then still known, so that its users are not blamed as well.
	Root *Node
}

// KeyMod returns the mod that declares one of the tree's keys.
func (t *Tree) KeyMod(name string) string {
	if mod, other := t.KeyMods[name]; other {
		return mod
	}
	return t.Mod
}

// Node is one use of a node. No Node stands in two places.
type Node struct {
	// Mod is the mod in which the node's type and tree names are looked up.
	Mod     string
	Pos     diag.Pos
	Type    string
	TypePos diag.Pos
	Name    string
	Note    string
	// Fields holds everything not named here, in the order of the file: the
	// parameters, and settings such as aborts and interval.
	Fields     []Field
	Decorators []*Node
	Services   []*Node
	// Children holds a composite's branches, or the operands of And, Or and Not.
	Children []*Node
}

// Field is a named value. Pos is where its name stands.
type Field struct {
	Name  string
	Pos   diag.Pos
	Value Literal
}

// Literal is a value as it was written.
type Literal struct {
	Pos diag.Pos
	// Data is a bool, a float64, a string, a []Literal or a []Field.
	Data any
	// Dotted is set for a table that is only named on the way to a field, as a is in a.b = 1.
	Dotted bool
	// Written is a string as it stands in the file, if that is more than its text between two quotes.
	Written string
}

// IsTable tells whether the literal has fields.
func (l Literal) IsTable() bool {
	_, ok := l.Data.([]Field)
	return ok
}

// Value returns the literal as a value. An array or a table gives a table.
func (l Literal) Value() blackboard.Value {
	switch data := l.Data.(type) {
	case bool:
		return blackboard.BoolValue(data)
	case float64:
		return blackboard.FloatValue(data)
	case string:
		return blackboard.StringValue(data)
	case []Literal:
		list := make([]blackboard.Value, len(data))
		for i, item := range data {
			list[i] = item.Value()
		}
		return blackboard.TableValue(list, nil)
	case []Field:
		entries := make([]blackboard.Entry, len(data))
		for i, f := range data {
			entries[i] = blackboard.Entry{Key: blackboard.StringValue(f.Name), Value: f.Value.Value()}
		}
		return blackboard.TableValue(nil, entries)
	}
	return blackboard.Value{}
}

// Bounds that a host and its files share.
const (
	// MaxHz is the highest frame rate that a host takes.
	MaxHz = 10000
	// MaxNameBytes bounds the name of a message, and a tag.
	MaxNameBytes = 1024
)
