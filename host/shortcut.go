package host

import "math"

// In a crowd the same few searches and notifications happen over and over. One that
// calls no hook is decided by where the agent stands and by its Range conditions
// alone. So the host remembers which conditions it tested and what came of it, and
// for the next agent that stands there it only tests them again.
//
// This changes nothing but speed. Traced agents never take a shortcut, and a test
// compares the two.

const (
	// crowdSize is how many agents make shortcuts worth their memory, about 450 KB.
	crowdSize      = 256
	standingsSize  = 1 << 11
	standingProbes = 4
	mostForks      = 1 << 12
	mostOutcomes   = 1 << 10
	longestLesson  = 32 // tests
)

// A standing is all of an agent's state that such a search depends on.
type standing struct {
	lists          [4]uint64
	place, request uint64
	shape          *shape
}

type shortcuts struct {
	standings [standingsSize]junction
	forks     []fork
	outcomes  []outcome

	// The lesson is the tests of the search or notification that is being learnt.
	learning bool
	lesson   []tested
}

// A junction is a standing and the ways on from it.
type junction struct {
	standing
	first link
	// Most ways test one key only. direct leads straight to their ends, by that key's
	// value if it is a small whole number; at is the key's word.
	at     int32
	direct [17]link
}

// A link is 0 for what is not known yet, 1 + the index of a fork, or minus 1 + the
// index of an outcome.
type link int16

// noShortcut is the link to a way that calls a hook.
const noShortcut link = math.MinInt16

type fork struct {
	low, high float64
	at        int32
	next      [2]link // outside the range, and inside
}

type tested struct {
	decorator *site
	at        int32
	inside    bool
}

type outcome struct {
	// pending is the request after a notification.
	pending request
	// The rest is for a search. task is nil if the tree ends.
	task           *site
	travelling     Status
	rolledBack     bool
	live, watchers uint8
	lists          [16]uint16
	switched       []uint16
	room           [16]uint16 // backs switched
	work           int64
}

func (h *Host) considerShortcuts() {
	if h.shortcuts == nil && len(h.agents) >= h.crowd && h.options.monitor == nil && !h.options.stubs {
		h.shortcuts = &shortcuts{
			forks: make([]fork, 0, mostForks), outcomes: make([]outcome, 0, mostOutcomes), lesson: make([]tested, 0, longestLesson),
		}
	}
}

// simple tells whether the agent's state fits in a standing.
func (a *Agent) simple() bool {
	return a.host.shortcuts != nil && a.shape.owner == nil && !a.traced && !a.waiting && a.plan == nil && a.listsInRoom()
}

func (a *Agent) listsInRoom() bool {
	const half = len(a.room.lists) / 2 // a list that has moved out is larger
	return cap(a.live) == half && cap(a.watchers) == half
}

// find returns the junction for where the agent stands. event tells a
// search from the notifications of different keys.
func (s *shortcuts) find(a *Agent, event uint16) *junction {
	r, l := &a.pending, &a.room.lists
	key := standing{
		lists: [4]uint64{joined(l[0:4]), joined(l[4:8]), joined(l[8:12]), joined(l[12:16])}, shape: a.shape,
		place: uint64(uint16(a.shape.position(a.task))) | uint64(a.shape.begin(a.level))<<16 | uint64(event)<<32 | uint64(len(a.live))<<48 | uint64(len(a.watchers))<<56,
	}
	if r.why != noRequest {
		key.request = uint64(r.why) | uint64(r.result)<<8 | uint64(a.shape.pos(r.by))<<16 | uint64(a.shape.pos(r.anchor))<<32 | uint64(r.limit)<<48
	}
	hash := (key.lists[0] + key.lists[1]*3 + key.lists[2]*5 + key.lists[3]*7 + key.place*goldenStep + key.request*0xbf58476d1ce4e5b9)
	hash = (hash ^ hash>>32) * goldenStep >> 40
	for probe := uint64(0); ; probe++ {
		entry := &s.standings[(hash+probe)%standingsSize]
		known := &entry.standing
		if known.shape == key.shape && known.place == key.place && known.request == key.request && joinedDifference(&known.lists, &key.lists) == 0 {
			return entry
		}
		if known.shape == nil || probe == standingProbes {
			*entry = junction{standing: key}
			return entry
		}
	}
}

func joined(four []uint16) uint64 {
	return uint64(four[0]) | uint64(four[1])<<16 | uint64(four[2])<<32 | uint64(four[3])<<48
}

func joinedDifference(a, b *[4]uint64) uint64 {
	return (a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2]) | (a[3] ^ b[3])
}

// follow makes the tests that lead from a junction, and returns where they end.
func (s *shortcuts) follow(a *Agent, j *junction) link {
	value := math.Float64frombits(a.store.Words[j.at])
	small := value >= 0 && value < float64(len(j.direct)) && value == float64(int(value))
	if small && j.direct[int(value)] != 0 {
		return j.direct[int(value)]
	}
	at := j.first
	for at > 0 {
		f := &s.forks[at-1]
		n := math.Float64frombits(a.store.Words[f.at])
		at, small = f.next[boolWord(n >= f.low)&boolWord(n <= f.high)], small && f.at == j.at
	}
	if small {
		j.direct[int(value)] = at
	}
	return at
}

func (s *shortcuts) forget() {
	clear(s.standings[:])
	clear(s.outcomes)
	s.forks, s.outcomes = s.forks[:0], s.outcomes[:0]
}

// note is told of every test of a Range while a lesson is on.
func (s *shortcuts) note(d *site, at int32, inside bool) {
	if len(s.lesson) == longestLesson {
		s.learning = false
	} else {
		s.lesson = append(s.lesson, tested{d, at, inside})
	}
}

// spoilLesson is for anything that a shortcut could not repeat. The tests so far are
// kept, so that the next agent knows as early that there is none.
func (h *Host) spoilLesson() {
	if h.shortcuts != nil {
		h.shortcuts.learning = false
	}
}

// learn enters the lesson at a junction, and returns an outcome to fill in,
// or nil if the lesson was spoilt.
func (s *shortcuts) learn(j *junction) *outcome {
	whole := s.learning
	if s.learning = false; len(s.forks)+len(s.lesson) > mostForks || len(s.outcomes) == mostOutcomes {
		s.forget()
		return nil
	}
	at := &j.first
	if j.first == 0 && len(s.lesson) > 0 {
		j.at = s.lesson[0].at
	}
	for _, test := range s.lesson {
		if d := test.decorator; *at == 0 {
			s.forks = append(s.forks, fork{low: d.low, high: d.high, at: test.at})
			*at = link(len(s.forks))
		}
		at = &s.forks[*at-1].next[boolWord(test.inside)]
	}
	if !whole {
		*at = noShortcut
		return nil
	}
	s.outcomes = append(s.outcomes, outcome{})
	*at = -link(len(s.outcomes))
	return &s.outcomes[len(s.outcomes)-1]
}
