package bindings

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

// Bounds on one node's memo. A key with few values fits; one such as health fills
// it, and then the host's kept answers do the work alone.
const (
	mostChoices    = 128
	mostValues     = 16  // of one key at one choice
	largestRecalls = 256 // bytes of a value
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
	key     string
	values  []blackboard.Value
	next    []*choice
	// small is a shortcut to next for a bool, an enum value or a small whole number.
	small *[mostValues]*choice
}

type outcome uint8

const (
	undecided outcome = iota
	passes
	fails
	// polled marks a way on which the condition reads more than keys.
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
		if c.values[i].Type() == value.Type() && c.values[i].Equal(value) {
			return c.next[i]
		}
	}
	return nil
}

// lookUp returns the outcome for an agent's keys.
func (s *site) lookUp(c host.Context) outcome {
	at := s.root(s.class.twins[performConditionCheck] != nil && c.Agent().Pawn() != 0)
	for at.next != nil {
		ref, err := c.Key(at.key)
		if err != nil {
			return undecided
		}
		c.DependOn(ref)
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
	return at.outcome
}

func smallIndex(ref host.Ref) (int, bool) {
	n, isNumber := ref.Number()
	return int(n), isNumber && n >= 0 && n < mostValues && n == float64(int(n))
}

func (s *site) remember(withPawn bool, reads []read, result outcome) {
	at := s.root(withPawn)
	for _, r := range reads {
		if at.outcome != undecided || at.next != nil && at.key != r.key {
			return
		}
		next := at.follow(r.value)
		if next == nil {
			const byIdentity = blackboard.Object | blackboard.Table | blackboard.Tags
			if s.memo.choices == mostChoices || len(at.values) == mostValues || r.value.Type()&byIdentity != 0 || r.value.Size() > largestRecalls {
				return
			}
			next = &choice{}
			s.memo.choices++
			if at.small == nil {
				at.small = new([mostValues]*choice)
			}
			if r.small >= 0 {
				at.small[r.small] = next
			}
			at.key, at.values, at.next = r.key, append(at.values, r.value), append(at.next, next)
		}
		at = next
	}
	if at.next == nil {
		at.outcome = result
	}
}
