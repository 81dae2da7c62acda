package host

import (
	"math"

	"github.com/btlua/btlua/host/blackboard"
)

// NodeKey is what a name means at one node, for every agent there. Keeping it in the node's Cache
// saves finding the key again.
type NodeKey struct {
	slot *slot
	// word is 1 + where the key lies in every agent's words, if it is a bool, a number or an enum.
	word int32
}

// NodeKey finds the key that Context.Key would, if that is the same for every agent at the node.
func (Backend) NodeKey(c Context, name string) (NodeKey, bool) {
	p := c.site.scope
	i, declared := p.tree.keyIndex[name]
	if !declared || p.slots[i].byName {
		return NodeKey{}, false
	}
	k := NodeKey{slot: p.slots[i]}
	if s := k.slot; s.typ&(blackboard.Bool|blackboard.Number|blackboard.Enum) != 0 && !s.apart && s.added == nil {
		k.word = s.at + 1
	}
	return k, true
}

// Of returns the key of an agent that is at the node.
func (k NodeKey) Of(a *Agent) Ref { return Ref{a, k.slot} }

// Number is a quick Ref.Number. It returns false for some keys for which that would not.
func (k NodeKey) Number(a *Agent) (float64, bool) {
	if k.word == 0 {
		return 0, false
	}
	return math.Float64frombits(a.store.Words[k.word-1]), true
}

// TypeOf is a quick Key().Type.
func (Backend) TypeOf(r Ref) blackboard.Type { return r.slot.typ }

// Vector is a quick Get for a vector key. It returns false if that is unset.
func (Backend) Vector(r Ref) (blackboard.Vec, bool) {
	if r.slot.apart {
		v := r.Get()
		return v.Vec(), v.IsSet()
	}
	v := vectorIn(r.words())
	return v, !math.IsNaN(v.X)
}

// SetVector is a quick Set for a vector.
func (Backend) SetVector(r Ref, v blackboard.Vec) error {
	a, s := r.agent, r.slot
	if finite := v.X*0+v.Y*0+v.Z*0 == 0; !finite || s.typ != blackboard.Vector || s.apart || a.host.isInput() {
		return r.Set(blackboard.VectorValue(v))
	}
	words := r.words()
	if vectorIn(words) == v {
		return nil
	}
	if err := a.mayChange(); err != nil {
		return err
	}
	words[0], words[1], words[2] = math.Float64bits(v.X), math.Float64bits(v.Y), math.Float64bits(v.Z)
	return a.changed(s, a.host.caller)
}

// words returns where a vector key of the agent's own lies. An unset one begins with a NaN.
func (r Ref) words() *[3]uint64 {
	return (*[3]uint64)(r.agent.store.Words[r.agent.shape.at(r.slot):])
}

func vectorIn(w *[3]uint64) blackboard.Vec {
	return blackboard.Vec{X: math.Float64frombits(w[0]), Y: math.Float64frombits(w[1]), Z: math.Float64frombits(w[2])}
}

// PollsOnlyArgs promises that Poll reads no key but those of its node's arguments, so that
// other shared keys need not wake its agent.
func (Backend) PollsOnlyArgs(hooks Hooks) Hooks {
	hooks.pollsOnlyArgs = true
	return hooks
}
