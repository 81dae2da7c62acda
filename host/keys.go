package host

import (
	"fmt"
	"math"
	"slices"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/fault"
)

var (
	errWritesNest  = fmt.Errorf("writes that cause further writes are nested more than %d deep, so this one is refused", maxNesting)
	errSignalsNest = fmt.Errorf("signals that cause further signals are nested too deep, so this one is dropped")
)

// Ref is one key of one agent.
type Ref struct {
	agent *Agent
	slot  *slot
}

// Key returns the key's declaration.
func (r Ref) Key() *blackboard.Key { return r.agent.shape.holder(r.slot).key }

// Get returns the key's value.
func (r Ref) Get() blackboard.Value { return r.agent.load(r.slot) }

// Set writes the key; the unset value clears it. A value of the wrong type is
// an error and changes nothing. Watchers are told before Set returns or, if
// another agent's hook writes, as the frame ends.
func (r Ref) Set(v blackboard.Value) error {
	if r.agent.host.tapped() {
		r.tellWrite(v)
	}
	return r.agent.write(r.slot, v, r.agent.host.caller)
}

// Number is a quick Get, as Arg.Number is. It returns false for other types.
func (r Ref) Number() (float64, bool) {
	if r.slot.typ&(blackboard.Bool|blackboard.Number|blackboard.Enum) == 0 {
		return 0, false
	}
	return r.agent.loadNumber(r.slot), true
}

// SetNumber is a quick Set for a number.
func (r Ref) SetNumber(n float64) error {
	if r.agent.host.tapped() {
		r.tellWrite(blackboard.FloatValue(n))
	}
	return r.agent.writeNumber(r.slot, n, r.agent.host.caller)
}

// Key finds one of the agent's keys by name.
func (a *Agent) Key(name string) (Ref, error) { return a.findKey(a.top, name) }

// Key finds a key by the name that it has where the node stands, which for a
// subtree's argument is not the agent's.
func (c Context) Key(name string) (Ref, error) { return c.agent.findKey(c.site.scope, name) }

// fewKeys is how many names are quicker to compare than to hash.
const fewKeys = 8

func (a *Agent) findKey(p *place, name string) (Ref, error) {
	if names := p.tree.keyNames; len(names) <= fewKeys {
		for i, known := range names {
			if known == name {
				return Ref{a, p.slots[i]}, nil
			}
		}
	} else if i, known := p.tree.keyIndex[name]; known {
		return Ref{a, p.slots[i]}, nil
	}
	if s := a.shape.key(name); s != nil {
		return Ref{a, s}, nil
	}
	return Ref{}, undeclaredKey(name, slices.Concat(p.tree.keyNames, slices.Sorted(slices.Values(a.shape.keyNames()))), p.tree)
}

func undeclaredKey(name string, known []string, t *Tree) error {
	hint := fault.Suggest(name, known)
	if hint == "" {
		hint = fmt.Sprintf("; declare it under [blackboard] in the tree %q", t.Name)
	}
	return fmt.Errorf("undeclared key %.80q%s", name, hint)
}

// Keys lists the keys that Key finds, in the order of their names.
func (a *Agent) Keys() []Ref {
	names := slices.Concat(a.top.tree.keyNames, a.shape.keyNames())
	slices.Sort(names)
	var refs []Ref
	for _, name := range slices.Compact(names) {
		ref, _ := a.Key(name)
		refs = append(refs, ref)
	}
	return refs
}

// Get returns the value of a key.
func (a *Agent) Get(name string) (blackboard.Value, error) {
	ref, err := a.Key(name)
	if err != nil {
		return blackboard.Value{}, err
	}
	return ref.Get(), nil
}

// Set writes a key, as Ref.Set does.
func (a *Agent) Set(name string, v blackboard.Value) error {
	a.fetch()
	ref, err := a.Key(name)
	if err != nil {
		return err
	}
	if v.Type()&blackboard.Number != 0 && a.host.tap == nil {
		return a.writeNumber(ref.slot, v.Number(), a.host.caller)
	}
	return ref.Set(v)
}

func (a *Agent) storeOf(s *slot) *blackboard.Store {
	if s.shared {
		return &a.host.shared
	}
	return &a.store
}

func (a *Agent) load(s *slot) blackboard.Value { return a.storeOf(s).Load(s.key, a.shape.at(s)) }

func (a *Agent) loadNumber(s *slot) float64 {
	return math.Float64frombits(a.storeOf(s).Words[a.shape.at(s)])
}

func convert(key *blackboard.Key, v blackboard.Value) (blackboard.Value, error) {
	v, err := key.Convert(v)
	if err != nil {
		return v, fmt.Errorf("the key %q %w", key.Name, err)
	}
	return v, nil
}

// write changes a key. by is the active agent's node that writes, if any.
func (a *Agent) write(s *slot, v blackboard.Value, by *site) error {
	h := a.host
	if v.Type() == blackboard.Actor && s.key.Type == blackboard.Actor && h.Gone(v.Actor()) {
		v = blackboard.Value{}
	}
	v, err := convert(s.key, v)
	if err != nil || v.Equal(a.load(s)) {
		return err
	}
	if err := a.mayChange(); err != nil {
		return err
	}
	a.storeOf(s).Put(s.key, a.shape.at(s), v)
	return a.changed(s, by)
}

// writeNumber is write for a number, without the detours.
func (a *Agent) writeNumber(s *slot, n float64, by *site) error {
	const surelyExact = 1 << 31
	whole := n > -surelyExact && n < surelyExact && n == float64(int32(n))
	if s.shared || !(s.typ == blackboard.Int && whole || s.typ == blackboard.Float && !math.IsNaN(n)) {
		return a.write(s, blackboard.FloatValue(n), by)
	}
	word, bits := &a.store.Words[a.shape.at(s)], math.Float64bits(n+0) // adding 0 turns -0 into 0
	if *word == bits {
		return nil
	}
	if h := a.host; h.nesting >= maxNesting || h.active != a && h.active != nil {
		if err := a.mayChange(); err != nil {
			return err
		}
	}
	*word = bits
	return a.changed(s, by)
}

// mayChange must come before a key's value is changed.
func (a *Agent) mayChange() error {
	switch h := a.host; {
	case h.nesting >= maxNesting:
		return errWritesNest
	case h.active != a && h.active != nil:
		h.rouse(a)
		return h.roomToPost()
	}
	return nil
}

// changed must follow the change of a key's value.
func (a *Agent) changed(s *slot, by *site) error {
	h, s := a.host, a.shape.holder(s)
	if a.keeps&s.bit != 0 {
		a.forgetAnswers(s.bit)
	}
	if a.traced {
		a.emitSet(s, a.load(s), by)
	}
	if s.shared {
		a.shareChange(s)
	}
	switch {
	case h.active == a:
		if s.watched {
			a.notify(s)
		} else if h.rationed && !a.paused {
			h.work += int64(len(a.watchers)) // as notify does, since watched depends on the crowd's past
		}
	case h.active != nil:
		if !s.shared {
			return h.post(a, job{kind: jobNotify, key: s})
		}
	case s.watched && len(a.watchers) > 0 || a.ticking > 0 || s.shared:
		a.enter()
		if s.event != searchEvent && a.simple() && !a.paused && !a.stopped {
			a.notifyQuickly(s)
		} else {
			a.notify(s)
		}
		a.exit()
	}
	return nil
}

// attentive tells whether a change of a key could concern any of the agent's nodes.
func (a *Agent) attentive() bool { return len(a.watchers) > 0 || a.ticking > 0 }

// shareChange arranges for the other agents to hear of a write to a shared key.
func (a *Agent) shareChange(s *slot) {
	h := a.host
	h.sharedWrites++
	if h.active != nil {
		h.active.hearShared()
	}
	heard := a
	if h.active != nil && h.active != a {
		heard = nil
	}
	if s.unheard && s.writer != heard {
		heard = nil // each writer is yet to hear of the other's write
	}
	if !s.unheard {
		h.posted = append(h.posted, posting{nil, job{kind: jobNotify, key: s}})
	}
	if h.visiting && s.rousedIn != h.frame {
		s.rousedIn = h.frame
		for _, other := range h.agents {
			h.rouse(other)
		}
	}
	s.unheard, s.writer = true, heard
}
