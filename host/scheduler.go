package host

import (
	"container/heap"
	"math"
	"math/bits"
)

// never is a frame, or a number of ticks, that is not reached. It leaves room
// to add and subtract.
const never = math.MaxInt64 / 4

// wheelSize is how many frames ahead the wheel reaches.
const wheelSize = 1024

// scheduler knows in which frame each agent must next be visited. Agents go by
// their index in Host.agents. Waking one that has nothing to do is harmless.
type scheduler struct {
	now, next agentSet
	// wheel holds the first agent of a list for each of the coming frames.
	wheel   [wheelSize]int32
	alarms  []alarm
	distant []int32 // a heap of those beyond the wheel
}

// alarm is an agent's entry in the wheel or the heap.
type alarm struct {
	due int64 // 0 if it is in neither
	// prev and next link a list of the wheel. In the heap, prev is inHeap and
	// next is the index there.
	prev, next int32
}

const inHeap = -2

func (s *scheduler) init() {
	for i := range s.wheel {
		s.wheel[i] = none
	}
}

// add makes room for one more agent and returns its index.
func (s *scheduler) add() int32 {
	s.alarms = append(s.alarms, alarm{})
	s.now.fit(len(s.alarms))
	s.next.fit(len(s.alarms))
	return int32(len(s.alarms) - 1)
}

// wakeAt has an agent visited in the frame due, given that it has been through
// the frame done.
func (s *scheduler) wakeAt(i int32, due, done int64) {
	if due == done+1 {
		s.next.add(i) // its alarm can stay: it is set anew when the agent next sleeps
		return
	}
	a := &s.alarms[i]
	if a.due == due {
		return
	}
	s.cancel(i)
	switch {
	case due >= never:
	case due-done < wheelSize:
		head := &s.wheel[due%wheelSize]
		*a = alarm{due, none, *head}
		if *head != none {
			s.alarms[*head].prev = i
		}
		*head = i
	default:
		a.due, a.prev = due, inHeap
		s.distant = append(s.distant, i)
		a.next = int32(len(s.distant) - 1)
		heap.Fix(distantHeap{s}, int(a.next))
	}
}

func (s *scheduler) cancel(i int32) {
	a := &s.alarms[i]
	switch {
	case a.due == 0:
		return
	case a.prev == inHeap:
		heap.Remove(distantHeap{s}, int(a.next))
	default:
		if a.prev == none {
			s.wheel[a.due%wheelSize] = a.next
		} else {
			s.alarms[a.prev].next = a.next
		}
		if a.next != none {
			s.alarms[a.next].prev = a.prev
		}
	}
	a.due = 0
}

// dueOf returns the frame of an agent's next visit, between frames.
func (s *scheduler) dueOf(i int32, done int64) int64 {
	switch {
	case s.next.has(i):
		return done + 1
	case s.alarms[i].due == 0:
		return never
	}
	return s.alarms[i].due
}

// begin returns the agents to visit in a frame. The caller empties the set.
func (s *scheduler) begin(frame int64) *agentSet {
	s.now, s.next = s.next, s.now
	head := &s.wheel[frame%wheelSize]
	for i := *head; i != none; i = s.alarms[i].next {
		s.alarms[i].due = 0
		s.now.add(i)
	}
	*head = none
	for len(s.distant) > 0 && s.alarms[s.distant[0]].due <= frame {
		s.now.add(s.distant[0])
		s.cancel(s.distant[0])
	}
	return &s.now
}

// distantHeap orders scheduler.distant. Entries are appended and fixed rather
// than pushed, and Pop returns nothing, so that no index is boxed.
type distantHeap struct{ *scheduler }

func (h distantHeap) Len() int { return len(h.distant) }
func (h distantHeap) Less(i, j int) bool {
	return h.alarms[h.distant[i]].due < h.alarms[h.distant[j]].due
}

func (h distantHeap) Swap(i, j int) {
	d := h.distant
	d[i], d[j] = d[j], d[i]
	h.alarms[d[i]].next, h.alarms[d[j]].next = int32(i), int32(j)
}
func (h distantHeap) Push(any) { panic("unused") }
func (h distantHeap) Pop() any {
	h.distant = h.distant[:len(h.distant)-1]
	return nil
}

// agentSet is a set of indices. A second level of bits marks the words that are
// not empty, so a million sleepers are passed over in 245 reads.
type agentSet struct{ words, filled []uint64 }

func (s *agentSet) fit(n int) {
	for n > len(s.words)*64 {
		s.words = append(s.words, 0)
	}
	for len(s.words) > len(s.filled)*64 {
		s.filled = append(s.filled, 0)
	}
}

func (s *agentSet) add(i int32) {
	s.words[i>>6] |= 1 << (i & 63)
	s.filled[i>>12] |= 1 << (i >> 6 & 63)
}

// include is add for a set that may not have room yet.
func (s *agentSet) include(i int32) {
	s.fit(int(i) + 1)
	s.add(i)
}

func (s *agentSet) remove(i int32) {
	if s.words[i>>6] &^= 1 << (i & 63); s.words[i>>6] == 0 {
		s.filled[i>>12] &^= 1 << (i >> 6 & 63)
	}
}

func (s *agentSet) has(i int32) bool { return s.words[i>>6]&(1<<(i&63)) != 0 }

// pastAll is above every index, and leaves room to add 1.
const pastAll = math.MaxInt32 - 1

// after returns the least index above i, or pastAll.
func (s *agentSet) after(i int32) int32 {
	w := int(i+1) >> 6
	if w >= len(s.words) {
		return pastAll
	}
	if word := s.words[w] >> ((i + 1) & 63); word != 0 {
		return i + 1 + int32(bits.TrailingZeros64(word))
	}
	later := ^uint64(1) << (w & 63)
	for f := w >> 6; f < len(s.filled); f, later = f+1, math.MaxUint64 {
		if filled := s.filled[f] & later; filled != 0 {
			w = f<<6 | bits.TrailingZeros64(filled)
			return int32(w<<6 | bits.TrailingZeros64(s.words[w]))
		}
	}
	return pastAll
}

// take removes and returns the least index, or -1. None is less than from.
func (s *agentSet) take(from int32) int32 {
	for f := int(from >> 12); f < len(s.filled); f++ {
		if s.filled[f] == 0 {
			continue
		}
		w := f<<6 | bits.TrailingZeros64(s.filled[f])
		word := s.words[w]
		if s.words[w] = word & (word - 1); s.words[w] == 0 {
			s.filled[f] &= s.filled[f] - 1
		}
		return int32(w<<6 | bits.TrailingZeros64(word))
	}
	return none
}
