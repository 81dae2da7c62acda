// Package blackboard defines the typed keys through which an agent's nodes
// talk to each other, and the values that those keys hold.
package blackboard

import (
	"math/bits"
	"strings"
)

// Type is the type of a key or a value. Types combine with | into a set, for
// a parameter that takes any of several.
type Type uint16

// The types of keys.
const (
	Bool Type = 1 << iota
	Int
	Float
	String
	Enum
	Vector
	Actor
	Object
	Class
	Tags
	Table
)

// Common sets of types.
const (
	Number = Int | Float
	Place  = Vector | Actor
	Any    = Table<<1 - 1
)

var typeNames = [...]string{
	"bool", "int", "float", "string", "enum", "vector", "actor", "object", "class", "tags", "table",
}

// Each lists the single types in a set.
func (t Type) Each() []Type {
	var each []Type
	for rest := t & Any; rest != 0; rest &= rest - 1 {
		each = append(each, rest&-rest)
	}
	return each
}

// String spells a type as a tree file does, and a set as "int or float".
func (t Type) String() string {
	switch t {
	case 0:
		return "nil"
	case Any:
		return "any"
	}
	var names []string
	for _, one := range t.Each() {
		names = append(names, typeNames[bits.TrailingZeros16(uint16(one))])
	}
	return strings.Join(names, " or ")
}

// Article gives the type's name for use in a sentence: "an int", "a vector".
func (t Type) Article() string {
	name := t.String()
	switch {
	case t == 0 || t&-t == Tags:
		return name
	case t == Any:
		return "any value"
	case strings.ContainsRune("aeiou", rune(name[0])):
		return "an " + name
	}
	return "a " + name
}
