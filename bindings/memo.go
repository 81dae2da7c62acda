package bindings

import (
	"math"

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
	// known stands for key and declared if isKnown, which is when the node's own tree has the key.
	known   host.NodeKey
	isKnown bool
	values  []blackboard.Value
	next    []*choice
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
	number := value.Number()
	for i := range c.values {
		if c.values[i].Number() == number && identical(c.values[i], value) {
			return c.next[i]
		}
	}
	return nil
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
	at := s.root(s.class.withPawn[performConditionCheck] != nil && c.Agent().Pawn() != 0)
	for at.next != nil {
		ref := at.known.Of(c.Agent())
		if !at.isKnown {
			var err error
			if ref, err = c.Key(at.key); err != nil || ref.Key() != at.declared {
				return undecided
			}
		}
		backend.DependOn(c, ref)
		var next *choice
		if i, isSmall := smallIndex(ref); isSmall {
			next = at.small[i]
		} else {
			next = at.follow(ref.Get())
		}
		if at = next; at == nil {
			return undecided
		}
	}
	if at.onlyFor != 0 && at.onlyFor != c.Agent().ID() {
		return undecided
	}
	return at.outcome
}

func smallIndex(ref host.Ref) (int, bool) {
	n, isNumber := ref.Number()
	return int(n), isNumber && n >= 0 && n < maxValues && n == float64(int(n))
}

func (s *site) remember(c host.Context, withPawn bool, reads []read, result outcome) {
	at, agent := s.root(withPawn), c.Agent().ID()
	for _, r := range reads {
		if at.outcome != undecided || at.next != nil && (at.key != r.key || at.declared != r.declared) {
			return
		}
		next := at.follow(r.value)
		if next == nil {
			const byIdentity = blackboard.Object | blackboard.Table | blackboard.Tags
			if s.memo.choices == maxChoices || len(at.values) == maxValues || r.value.Type()&byIdentity != 0 || r.value.Size() > maxValueBytes {
				return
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
			at.known, at.isKnown = backend.NodeKey(c, r.key)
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
}
