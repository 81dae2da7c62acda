package blackboard

import (
	"math"
	"slices"
	"strings"
)

// ActorID is a world's name for one of its actors. It is never 0, which means
// no actor, and a world never gives the same one to two actors.
type ActorID uint64

// Value is what a key, a parameter or a message holds. It cannot be changed.
// The zero Value is unset, which is nil in Lua.
type Value struct {
	typ Type
	// x is also a bool, a number, the index of an enum value or the bits of an
	// actor's id, so that none of these allocates.
	x, y, z float64
	ref     any
}

// BoolValue returns a bool.
func BoolValue(b bool) Value {
	if b {
		return Value{typ: Bool, x: 1}
	}
	return Value{typ: Bool}
}

// IntValue returns an int.
func IntValue(n int) Value { return Value{typ: Int, x: float64(n)} }

// FloatValue returns a float. An int key takes one that is whole.
func FloatValue(f float64) Value { return Value{typ: Float, x: f} }

// StringValue returns a string. Enum, class and tags keys take one too.
func StringValue(s string) Value { return Value{typ: String, ref: s} }

// EnumValue returns an enum's value as a key whose list has name at index would
// give it. A key that it is written to goes by the name alone.
func EnumValue(name string, index int) Value {
	return Value{typ: Enum, x: float64(index), ref: &name}
}

// VectorValue returns a vector.
func VectorValue(v Vec) Value { return Value{typ: Vector, x: v.X, y: v.Y, z: v.Z} }

// ActorValue returns a reference to an actor, or unset for 0.
func ActorValue(id ActorID) Value {
	if id == 0 {
		return Value{}
	}
	return Value{typ: Actor, x: math.Float64frombits(uint64(id))}
}

// ObjectValue returns a reference that is compared by identity, or unset for
// nil. An object key takes only what Go can compare, such as a pointer.
func ObjectValue(object any) Value {
	if object == nil {
		return Value{}
	}
	return Value{typ: Object, ref: object}
}

// TagsValue returns a set of tags, or unset if there are none.
func TagsValue(tags ...string) Value {
	if len(tags) == 0 {
		return Value{}
	}
	return Value{typ: Tags, ref: slices.Compact(slices.Sorted(slices.Values(tags)))}
}

// Type returns the value's type, or 0 if it is unset.
func (v Value) Type() Type { return v.typ }

// IsSet tells whether the value differs from its type's empty one: false, 0,
// "", the first enum value, or unset.
func (v Value) IsSet() bool {
	switch v.typ {
	case Bool, Int, Float, Enum:
		return v.x != 0
	case String:
		return v.Text() != ""
	}
	return v.typ != 0
}

// Bool tells whether the value is the bool true.
func (v Value) Bool() bool { return v.typ == Bool && v.x != 0 }

// Number returns an int or a float, the index of an enum value, or else 0.
func (v Value) Number() float64 {
	if v.typ&(Number|Enum) == 0 {
		return 0
	}
	return v.x
}

// Text returns a string, the name of an enum value or a class, or else "".
func (v Value) Text() string {
	switch v.typ {
	case String, Class:
		return v.ref.(string)
	case Enum:
		return *v.ref.(*string)
	}
	return ""
}

// Vec returns a vector, or else the zero vector.
func (v Value) Vec() Vec {
	if v.typ != Vector {
		return Vec{}
	}
	return Vec{v.x, v.y, v.z}
}

// Actor returns an actor's id, or else 0.
func (v Value) Actor() ActorID {
	if v.typ != Actor {
		return 0
	}
	return ActorID(math.Float64bits(v.x))
}

// Object returns an object, or else nil.
func (v Value) Object() any {
	if v.typ != Object {
		return nil
	}
	return v.ref
}

// Tags returns a set of tags in sorted order, or else nil. The caller must not
// change the slice.
func (v Value) Tags() []string {
	if v.typ != Tags {
		return nil
	}
	return v.ref.([]string)
}

// Data returns the content of a table, or else nil.
func (v Value) Data() *Data {
	if v.typ != Table {
		return nil
	}
	return v.ref.(*Data)
}

// Equal compares numbers, text and vectors exactly, actors and objects by
// identity, tags as sets and tables by content.
func (v Value) Equal(w Value) bool {
	const text = String | Enum | Class
	switch {
	case v.typ&Number != 0 && w.typ&Number != 0:
		return v.x == w.x
	case v.typ&text != 0 && w.typ&text != 0:
		return v.Text() == w.Text()
	case v.typ != w.typ:
		return false
	case v.typ == Actor:
		return v.Actor() == w.Actor()
	case v.typ == Tags:
		return slices.Equal(v.Tags(), w.Tags())
	case v.typ == Table:
		return v.Data().equal(w.Data())
	}
	return v == w
}

// HasTag tells whether tag is among tags. Having "a.b" counts as having "a".
func HasTag(tags []string, tag string) bool {
	for _, have := range tags {
		if rest, ok := strings.CutPrefix(have, tag); ok && (rest == "" || rest[0] == '.') {
			return true
		}
	}
	return false
}
