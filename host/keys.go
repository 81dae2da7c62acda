package host

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/fault"
)

var (
	errWritesNest  = fault.New("limit", "writes that cause further writes are nested more than %d deep, so this one is refused", maxNesting)
	errSignalsNest = fault.New("limit", "signals that cause further signals are nested too deep, so this one is dropped")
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
	if r.agent.host.isInput() {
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
	if r.agent.host.isInput() {
		r.tellWrite(blackboard.FloatValue(n))
	}
	return r.agent.writeNumber(r.slot, n, r.agent.host.caller)
}

// Key finds one of the agent's keys by name. That includes the keys of a tree that Run or
// SetDynamicSubtree has given it, even before that starts. A shared key is also found as
// "mod:name", which tells apart those of unrelated mods.
func (a *Agent) Key(name string) (Ref, error) {
	if a == nil {
		return Ref{}, errNoAgent
	}
	return a.findKey(a.top, name)
}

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
	if s := a.shape.sharedKey(name); s != nil {
		return Ref{a, s}, nil
	}
	if s, err := a.comingKey(name); s != nil || err != nil {
		return Ref{a, s}, err
	}
	return Ref{}, undeclaredKey(name, slices.Concat(p.tree.keyNames, slices.Sorted(slices.Values(a.shape.keyNames()))), p.tree)
}

// comingKey looks for a key in the trees that the agent is about to run, and adds the first that
// has it. Doing so only on demand leaves the order of an agent's trees as it would be otherwise.
func (a *Agent) comingKey(name string) (*slot, error) {
	h := a.host
	if a.removed || h.options.replays == 1 {
		return nil, nil
	}
	for at, isOwn := range a.comingTrees() {
		if at.tree == nil {
			continue
		}
		key := at.tree.Key(name)
		if key == nil || key.Private && !isOwn || at.task != nil && at.task.node.argument(name) != nil {
			continue
		}
		had := a.shape.size
		a.pinMemory()
		p, err := a.placeFor(at.task, at.tree)
		if err != nil {
			return nil, err
		}
		s := cmp.Or(a.shape.key(name), a.shape.sharedKey(name))
		if key.Private {
			s = p.slots[at.tree.keyIndex[name]]
		}
		if s != nil && a.shape.size > had && h.isInput() { // a replay must add the tree too, even for a read
			a.tellInput(Input{Kind: InputWrite, Name: name, Value: a.load(s)})
		}
		return s, nil
	}
	return nil, nil
}

// comingTrees yields the trees, some of them nil, that the agent was told to run or that its
// dynamic subtree tasks would run. With each it tells whether that is to be the agent's own.
func (a *Agent) comingTrees() iter.Seq2[placeKey, bool] {
	return func(yield func(placeKey, bool) bool) {
		h := a.host
		offer := func(j job) bool { return yield(placeKey{tree: j.tree}, j.kind == jobRun) }
		for _, p := range slices.Backward(h.posted) {
			if p.to == a && !offer(p.job) {
				return
			}
		}
		var rare rareState
		if a.rare != nil {
			rare = *a.rare
		}
		waiting := rare.afterStop
		if h.active == a {
			waiting = slices.Concat(waiting, h.queue[h.head:])
		}
		for _, j := range slices.Backward(waiting) {
			if !offer(j) {
				return
			}
		}
		for _, p := range a.shape.parts {
			for _, task := range p.dynamic {
				if tree, _ := a.dynamicTree(task); !yield(placeKey{task, tree}, false) {
					return
				}
			}
		}
		for _, set := range rare.subtrees { // for a task that the agent does not have yet
			if !yield(placeKey{tree: set.value}, false) {
				return
			}
		}
	}
}

func undeclaredKey(name string, known []string, t *Tree) error {
	hint := fault.Suggest(name, known)
	if hint == "" {
		hint = fmt.Sprintf("; declare it under [blackboard] in the tree %q", t.Name)
	}
	return fault.New("unknown-key", "undeclared key %.80q%s", name, hint)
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
	if a != nil {
		a.fetchState()
	}
	ref, err := a.Key(name)
	if err != nil {
		return err
	}
	if v.Type()&blackboard.Number != 0 && a.host.inputHook == nil {
		return a.writeNumber(ref.slot, v.Number(), a.host.caller)
	}
	return ref.Set(v)
}

func (a *Agent) load(s *slot) blackboard.Value {
	if s.shared {
		return a.host.shared.Load(s.key, s.at)
	}
	if m := a.membership(s); m != nil {
		return m.value
	}
	return a.loadOwn(s)
}

func (a *Agent) loadOwn(s *slot) blackboard.Value { return a.store.Load(s.key, a.shape.at(s)) }

func (a *Agent) loadNumber(s *slot) float64 {
	if s.apart {
		return numberOf(a.load(s))
	}
	return math.Float64frombits(a.store.Words[a.shape.at(s)])
}

func convert(key *blackboard.Key, v blackboard.Value) (blackboard.Value, error) {
	v, err := key.Convert(v)
	if err != nil {
		return v, fault.New("", "the key %q %w", key.Name, err)
	}
	return v, nil
}

// write changes a key. by is the active agent's node that writes, if any.
func (a *Agent) write(s *slot, v blackboard.Value, by *site) error {
	if s.typ == blackboard.Actor {
		v = a.host.unlessGone(v)
	}
	v, err := convert(s.key, v)
	if err != nil || v.Equal(a.load(s)) {
		return err
	}
	if err := a.mayChange(); err != nil {
		return err
	}
	a.put(s, v)
	return a.changed(s, by)
}

// writeNumber is a faster write for a number, which makes no Value.
func (a *Agent) writeNumber(s *slot, n float64, by *site) error {
	const surelyExact = 1 << 31
	whole := n > -surelyExact && n < surelyExact && n == float64(int32(n))
	fitsAsItIs := s.typ == blackboard.Int && whole || s.typ == blackboard.Float && !math.IsNaN(n)
	if s.apart || !fitsAsItIs {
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

// mayChange refuses a write that would pass a limit, and wakes an agent that polls
// if another writes its key. It must come before the value is changed.
func (a *Agent) mayChange() error {
	switch h := a.host; {
	case h.nesting >= maxNesting:
		return errWritesNest
	case h.active != a && h.active != nil:
		h.wakeIfTicking(a)
		return h.roomToPost()
	}
	return nil
}

// changed must follow the change of a key's value.
func (a *Agent) changed(s *slot, by *site) error {
	if s = a.shape.holder(s); s.selects {
		return a.selectorChanged(s, by)
	}
	a.noteChange(s, by)
	if s.shared {
		a.shareChange(s)
	} else if m := a.membership(s); m != nil {
		a.tellSquad(m, by)
	}
	return a.tellWatchers(s)
}

// noteChange drops the kept answers that depend on a key, and traces its new value.
func (a *Agent) noteChange(s *slot, by *site) {
	if a.keeps&s.bit != 0 && !s.shared { // shareChange sees to those
		a.forgetAnswers(s.bit)
	}
	if a.traced {
		a.emitFromOther(a.setEvent(s, a.load(s), by))
	}
}

func (a *Agent) tellWatchers(s *slot) error {
	switch h := a.host; {
	case h.active == a: // the agent's own hook wrote
		if s.watched {
			a.notify(s)
		} else if h.budgeted && !a.paused {
			// Count the work that notify would. Agents share slots, so s.watched
			// depends on other agents' trees, and this agent's work must not.
			a.closeGaps()
			h.work += int64(len(a.watchers))
		}
	case h.active != nil: // another agent's hook wrote; shareChange has posted a shared key
		if !s.shared {
			return h.post(a, job{kind: jobNotify, key: s})
		}
	case s.watched && len(a.watchers) > 0 || a.ticking > 0 || s.apart: // the game wrote, outside any agent's turn
		a.enter()
		a.notify(s)
		a.exit()
	}
	return nil
}

func (a *Agent) held() iter.Seq[blackboard.Value] {
	return func(yield func(blackboard.Value) bool) {
		for _, p := range a.shape.parts {
			for _, s := range p.slots {
				if _, refs := blackboard.StoreSize(s.key); refs > 0 && a.shape.holder(s) == s && !yield(a.loadOwn(s)) {
					return
				}
			}
		}
		if a.rare != nil {
			for _, m := range a.rare.messages {
				if !yield(m.payload) || !yield(blackboard.StringValue(m.name)) {
					return
				}
			}
		}
	}
}

// held yields the values of variable size in every agent's keys and waiting
// messages, so that their memory can be counted.
func (h *Host) held() iter.Seq[blackboard.Value] {
	return func(yield func(blackboard.Value) bool) {
		for _, name := range slices.Sorted(maps.Keys(h.sharedKeys)) {
			if s := h.sharedKeys[name]; !yield(h.shared.Load(s.key, s.at)) {
				return
			}
		}
		for _, v := range h.allSquadValues() {
			if !yield(v.value) || !yield(v.selector) {
				return
			}
		}
		for _, p := range h.posted {
			if p.kind == jobSend && !yield(p.message.payload) {
				return
			}
		}
		for a := range h.Agents() {
			for v := range a.held() {
				if !yield(v) {
					return
				}
			}
		}
	}
}
