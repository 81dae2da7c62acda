package explore

import (
	"slices"

	"github.com/btlua/btlua/host/blackboard"
)

// Bounds on a generated scenario.
const (
	maxSteps = 60
	maxWait  = 120 * hz
)

// scenario is all that decides a run. Its steps are shared, so changes make copies.
type scenario struct {
	seed  uint64
	steps []step
}

// step waits some frames or, with none, writes a key or sends a message.
type step struct {
	frames  int
	key     *blackboard.Key
	message *message
	// value has an actorName for each actor.
	value blackboard.Value
	// guessed marks a payload that no run has shown.
	guessed bool
}

// replace returns the scenario with other steps in place of some.
func (s scenario) replace(from, to int, with ...step) scenario {
	return scenario{s.seed, slices.Concat(s.steps[:from], with, s.steps[to:])}
}

func (s scenario) then(more ...step) scenario { return s.replace(len(s.steps), len(s.steps), more...) }

// before returns the part of a scenario that comes before a frame.
func (s scenario) before(frame int) scenario {
	left := max(frame-1, 0)
	for i, next := range s.steps {
		switch {
		case next.frames <= left:
			left -= next.frames
		case left == 0:
			return s.replace(i, len(s.steps))
		default:
			return s.replace(i, len(s.steps), step{frames: left})
		}
	}
	return s
}

// joined makes one wait of those that follow each other.
func (s scenario) joined() scenario {
	var steps []step
	for _, next := range s.steps {
		if last := len(steps) - 1; last >= 0 && steps[last].frames > 0 && next.frames > 0 {
			steps[last].frames += next.frames
		} else {
			steps = append(steps, next)
		}
	}
	return scenario{s.seed, steps}
}

// vary returns a kept scenario with a few changes.
func (e *explorer) vary() scenario {
	s := scenario{seed: 1}
	if n := len(e.corpus); n > 0 && e.random.IntN(20) > 0 {
		// The newest scenarios have got furthest.
		back := e.random.IntN(n)
		if e.random.IntN(2) == 0 {
			back = e.random.IntN(min(n, 3))
		}
		s = e.corpus[n-1-back]
	}
	for s = e.change(s); e.random.IntN(2) == 0; {
		s = e.change(s)
	}
	if e.random.IntN(8) == 0 {
		s.seed = 1 + e.random.Uint64N(1000)
	}
	s.steps = s.steps[:min(len(s.steps), maxSteps)]
	return s.then(e.wait())
}

func (e *explorer) change(s scenario) scenario {
	if !e.hasInputs() {
		return s.then(e.wait())
	}
	at := e.random.IntN(len(s.steps) + 1)
	switch choice := e.random.IntN(20); {
	case choice < 11:
		return s.then(e.input(e.random), e.wait())
	case choice < 13:
		return s.replace(at, at, e.input(e.random), e.wait())
	case choice < 15:
		return s.replace(at, at, e.input(e.random))
	case choice < 16 && len(e.corpus) > 0:
		return s.then(pick(e.random, e.corpus).steps...)
	case choice < 17:
		return s.then(s.steps[at:]...)
	case at == len(s.steps):
		return s.then(e.wait())
	case s.steps[at].frames > 0:
		return s.replace(at, at+1, e.wait())
	}
	return s.replace(at, at+1, e.input(e.random))
}

// wait is mostly short, and at times just outlasts a number of the mod's.
func (e *explorer) wait() step {
	switch choice := e.random.IntN(20); {
	case choice < 7:
		return step{frames: 1 + e.random.IntN(4)}
	case choice < 16:
		return step{frames: hz/2 + e.random.IntN(hz)}
	case choice < 19 && len(e.waits) > 0:
		return step{frames: pick(e.random, e.waits)}
	}
	return step{frames: 1 + e.random.IntN(maxWait>>e.random.IntN(5))}
}
