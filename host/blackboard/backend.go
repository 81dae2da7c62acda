package blackboard

import "math"

// Store is the flat memory in which a host keeps one blackboard, a word for a
// number where a Value would take six. Like all in this file it serves btlua's
// own packages, and is not promised.
type Store struct {
	Words []uint64
	Refs  []any
}

// unsetVector is a NaN, which no stored vector holds.
const unsetVector = math.MaxUint64

// StoreSize tells how many words, or else how many refs, the key takes in a Store.
func StoreSize(k *Key) (words, refs int) {
	switch k.Type {
	case Bool, Int, Float, Enum, Actor:
		return 1, 0
	case Vector:
		return 3, 0
	}
	return 0, 1
}

// Load returns the value of a key that lies at an offset.
func (s *Store) Load(k *Key, at int32) Value {
	switch k.Type {
	case Bool, Int, Float:
		return Value{typ: k.Type, x: math.Float64frombits(s.Words[at])}
	case Enum:
		return k.enumValue(int(math.Float64frombits(s.Words[at])))
	case Actor:
		return ActorValue(ActorID(s.Words[at]))
	case Vector:
		w := s.Words[at : at+3]
		if w[0] == unsetVector {
			return Value{}
		}
		return VectorValue(Vec{math.Float64frombits(w[0]), math.Float64frombits(w[1]), math.Float64frombits(w[2])})
	}
	if s.Refs[at] == nil {
		return Value{}
	}
	return Value{typ: k.Type, ref: s.Refs[at]}
}

// Put stores a value that the key's Convert returned.
func (s *Store) Put(k *Key, at int32, v Value) {
	switch k.Type {
	case Bool, Int, Float, Enum, Actor:
		s.Words[at] = math.Float64bits(v.x)
	case Vector:
		w := s.Words[at : at+3]
		w[0], w[1], w[2] = math.Float64bits(v.x), math.Float64bits(v.y), math.Float64bits(v.z)
		if v.typ == 0 {
			w[0] = unsetVector
		}
	default:
		s.Refs[at] = v.ref
	}
}

// TypeNames lists the types as a tree file spells them.
func TypeNames() []string {
	names := typeNames
	return names[:]
}

// ParseType returns the type that a tree file spells so.
func ParseType(name string) (Type, bool) {
	for i, known := range typeNames {
		if known == name {
			return 1 << i, true
		}
	}
	return 0, false
}
