package explore

import (
	"github.com/btlua/btlua/host/blackboard"
)

// shrinkWork bounds the cost of each stage of shrinking one scenario.
const shrinkWork = 50_000_000

// prune drops the steps that are not needed for something to hold: long stretches
// first, and from the end.
func (e *explorer) prune(s scenario, holds func(scenario) bool) scenario {
	allowed := e.work + shrinkWork
	for size := max(len(s.steps)/2, 1); size > 0; size /= 2 {
		for to := len(s.steps); to >= size && e.work < allowed; to -= size {
			if shorter := s.replace(to-size, to); holds(shorter) {
				s = shorter
			}
		}
	}
	return s
}

// shrink returns the plainest scenario that it can find for which something holds.
// It is done for the reader, so it does not count against the search.
func (e *explorer) shrink(s scenario, holds func(scenario) bool) scenario {
	defer func(before int64) { e.work = before }(e.work)
	if plain := (scenario{1, s.steps}); s.seed != 1 && holds(plain) {
		s = plain
	}
	for {
		before := len(s.steps)
		s = e.simplify(e.prune(s, holds).joined(), holds)
		if s = e.dropPairs(s, holds).joined(); len(s.steps) == before {
			return s
		}
	}
}

// dropPairs finds detours that prune misses, such as a key that is set and cleared again.
func (e *explorer) dropPairs(s scenario, holds func(scenario) bool) scenario {
	allowed := e.work + shrinkWork
	for second := range s.steps {
		for first := 0; first < second && e.work < allowed; first++ {
			if shorter := s.replace(second, second+1).replace(first, first+1); holds(shorter) {
				return shorter
			}
		}
	}
	return s
}

// simplify shortens the waits, and rounds the numbers.
func (e *explorer) simplify(s scenario, holds func(scenario) bool) scenario {
	allowed := e.work + shrinkWork
	attempt := func(i int, simpler step) bool {
		other := s.replace(i, i+1, simpler)
		ok := e.work < allowed && holds(other)
		if ok {
			s = other
		}
		return ok
	}
	for i, original := range s.steps {
		invented := original.key != nil || original.guessed // a sampled payload stays as the mod sent it
		if n := original.value.Number(); invented && original.value.Type() == blackboard.Float && n != float64(int32(n)) {
			rounded := original
			rounded.value = blackboard.FloatValue(float64(int32(n)))
			attempt(i, rounded)
		}
		for tooFew, frames := 0, 1; frames < s.steps[i].frames && frames > tooFew; frames = (tooFew + s.steps[i].frames) / 2 {
			if !attempt(i, step{frames: frames}) {
				tooFew = frames
			}
		}
	}
	return s
}
