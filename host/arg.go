package host

import (
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/diag"
)

// Arg is what a node was given for one parameter: a literal or a key.
type Arg struct {
	key    int32 // index among the tree's keys, or noKey
	number float64
	value  blackboard.Value

	// Name is the parameter's name.
	Name string
	// Given is false if the tree left the parameter out.
	Given bool
	Pos   diag.Pos
	// Key declares the key that the argument names or reads; nil for a literal.
	Key *blackboard.Key
	// Fields are the arguments in a Group.
	Fields []*Arg
}

const noKey = -1

func (a *Arg) setLiteral(v blackboard.Value) {
	a.value, a.number = v, v.Number()
	if v.Bool() {
		a.number = 1
	}
}

// Literal returns the value that the tree gave, or else the default. It is
// unset if the argument is a key.
func (a *Arg) Literal() blackboard.Value { return a.value }

// Value returns the literal, or what the key holds now.
func (a *Arg) Value(c Context) blackboard.Value {
	if a.key == noKey {
		return a.value
	}
	return c.agent.load(c.site.slots[a.key])
}

// Number is a quick Value for an int, a float, the index of an enum value, or
// a bool as 0 or 1.
func (a *Arg) Number(c Context) float64 {
	if a.key == noKey {
		return a.number
	}
	return c.agent.loadNumber(c.site.slots[a.key])
}

// Bool is a quick Value for a bool.
func (a *Arg) Bool(c Context) bool { return a.Number(c) != 0 }

// Text is Value for a string, an enum value or a class.
func (a *Arg) Text(c Context) string { return a.Value(c).Text() }

// Set writes the key that the argument names. Its watchers are told before Set
// returns. The unset value clears the key.
func (a *Arg) Set(c Context, v blackboard.Value) error {
	return c.agent.write(c.site.slots[a.key], v, c.site)
}

// SetNumber is a quick Set for a number.
func (a *Arg) SetNumber(c Context, n float64) error {
	return c.agent.writeNumber(c.site.slots[a.key], n, c.site)
}
