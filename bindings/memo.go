package bindings

import (
	"math"
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

// Bounds on one node's memo. A key with few values fits; one such as health fills
// it, and then the host's kept answers do the work alone.
const (
	maxChoices    = 128
	maxValues     = 16  // of one key at one choice
	maxValueBytes = 256 // bytes of a value
)

// memo holds the answers of one node's condition, for all agents of a host. It is
// a decision tree, since which key a condition reads next depends only on the
// values that it has read so far.
type memo struct {
	epoch   int
	choices int
	roots   [2]choice // without a pawn, and with
}

// choice is a key to read and where each value leads, or else an outcome.
type choice struct {
	outcome outcome
	// onlyFor is the id of the only agent that has reached this outcome, or 0 once a second
	// has. It is shared only then: the condition may have read the first agent's keys through
	// a constant that holds that agent, which shows only when another agent runs it.
	onlyFor int
	key     string
	// declared tells apart the keys that agents who ran different trees have under one name.
	declared *blackboard.Key
	// known is a shortcut to the key, if the node's own tree has it.
	known  host.NodeKey
	values []blackboard.Value
	next   []*choice
	// small is a shortcut to next for a bool, an enum value or a small whole number.
	small *[maxValues]*choice
}

type outcome uint8

const (
	undecided outcome = iota
	passes
	fails
	// polled marks a path on which the condition reads more than keys.
	polled
)

func (s *site) root(withPawn bool) *choice {
	if s.memo.epoch != s.rt.epoch {
		s.memo = memo{epoch: s.rt.epoch}
	}
	if withPawn {
		return &s.memo.roots[1]
	}
	return &s.memo.roots[0]
}

func (c *choice) follow(value blackboard.Value) *choice {
	for i := range c.values {
		if identical(c.values[i], value) {
			return c.next[i]
		}
	}
	return nil
}

// followNumber is follow for a key that holds a number or an enum value.
func (c *choice) followNumber(n float64) *choice {
	for i := range c.values {
		if c.values[i].Number() == n {
			return c.next[i]
		}
	}
	return nil
}

func (c *choice) followKey(at host.Context) *choice {
	ref, err := at.Key(c.key)
	if err != nil || ref.Key() != c.declared {
		return nil
	}
	backend.DependOn(at, ref)
	n, isNumber := ref.Number()
	if !isNumber {
		return c.follow(ref.Get())
	}
	if i, isSmall := smallIndex(n); isSmall {
		return c.small[i]
	}
	return c.followNumber(n)
}

// identical is stricter than Equal, since a script can tell -0 from 0 in a vector.
func identical(a, b blackboard.Value) bool {
	if a.Type() != b.Type() || !a.Equal(b) {
		return false
	}
	signs := func(v blackboard.Vec) [3]bool {
		return [3]bool{math.Signbit(v.X), math.Signbit(v.Y), math.Signbit(v.Z)}
	}
	return a.Type() != blackboard.Vector || signs(a.Vec()) == signs(b.Vec())
}

// lookUp returns the outcome for an agent's keys.
func (s *site) lookUp(c host.Context) outcome {
	withPawn := s.class.withPawn[performConditionCheck] != nil && c.Agent().Pawn() != 0
	at := s.root(withPawn)
	for at != nil && at.next != nil {
		// The host has known since the choice was made that the node depends on such a key.
		if n, isNumber := at.known.Number(c.Agent()); !isNumber {
			at = at.followKey(c)
		} else if i, isSmall := smallIndex(n); isSmall {
			at = at.small[i]
		} else {
			at = at.followNumber(n)
		}
	}
	if at == nil || at.outcome == undecided {
		if s.pollsAgain(c, withPawn) {
			return polled
		}
		return undecided
	}
	if at.onlyFor != 0 && at.onlyFor != c.Agent().ID() {
		return undecided
	}
	return at.outcome
}

func smallIndex(n float64) (int, bool) {
	return int(n), n >= 0 && n < maxValues && n == float64(int(n))
}

// fitsInMemo tells whether a value may be kept, and compared by its content.
func fitsInMemo(v blackboard.Value) bool {
	const byIdentity = blackboard.Object | blackboard.Table | blackboard.Tags
	return v.Type()&byIdentity == 0 && v.Size() <= maxValueBytes
}

// remember returns false if the memo has no room for the outcome.
func (s *site) remember(c host.Context, withPawn bool, reads []read, result outcome) bool {
	at, agent := s.root(withPawn), c.Agent().ID()
	for _, r := range reads {
		if at.outcome != undecided || at.next != nil && (at.key != r.key || at.declared != r.declared) {
			return true
		}
		next := at.follow(r.value)
		if next == nil {
			if s.memo.choices == maxChoices || len(at.values) == maxValues || !fitsInMemo(r.value) {
				return false
			}
			next = &choice{}
			s.memo.choices++
			if at.small == nil {
				at.small = new([maxValues]*choice)
			}
			if r.small >= 0 {
				at.small[r.small] = next
			}
			at.key, at.declared = r.key, r.declared
			at.known, _ = backend.NodeKey(c, r.key)
			at.values, at.next = append(at.values, r.value), append(at.next, next)
		}
		at = next
	}
	switch {
	case at.next != nil:
	case at.outcome == undecided && result != polled:
		at.outcome, at.onlyFor = result, agent
	case at.outcome != result:
		at.outcome, at.onlyFor = polled, 0
	case at.onlyFor != agent:
		at.onlyFor = 0
	}
	return true
}

// polledCall is what one agent's condition had read when it turned out to be polled, for values that
// the memo has no room for. With the same values it would be polled again, so it need not be tracked.
type polledCall struct {
	site     *site
	epoch    int
	withPawn bool
	reads    []read
	next     *polledCall
}

// Bounds on what one agent remembers so.
const maxPolledCalls, maxPolledReads = 4, 4

func (s *site) rememberPolled(a *agent, withPawn bool, reads []read) {
	if len(reads) > maxPolledReads || slices.ContainsFunc(reads, func(r read) bool { return !fitsInMemo(r.value) }) {
		return
	}
	at := &a.polled
	for n := 1; *at != nil && (*at).site != s && (*at).epoch == s.rt.epoch && n < maxPolledCalls; n++ {
		at = &(*at).next
	}
	if *at == nil {
		*at = &polledCall{}
	}
	p := *at
	p.site, p.epoch, p.withPawn, p.reads = s, s.rt.epoch, withPawn, append(p.reads[:0], reads...)
}

func (s *site) pollsAgain(c host.Context, withPawn bool) bool {
	p := s.rt.agentOf(c.Agent()).polled
	for p != nil && p.site != s {
		p = p.next
	}
	if p == nil || p.epoch != s.rt.epoch || p.withPawn != withPawn {
		return false
	}
	for i := range p.reads {
		r := &p.reads[i]
		if ref, err := c.Key(r.key); err != nil || ref.Key() != r.declared || !identical(ref.Get(), r.value) {
			return false
		}
	}
	return true
}
