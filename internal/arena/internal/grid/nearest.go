package grid

import (
	"cmp"
	"math"
	"sort"
)

// Nearest returns the cell nearest to `to`, in a straight line, of those that
// can be walked to from `from`. Ties go to the cell nearer to `from`, then to
// the first in reading order. If `from` is not open, it is returned itself.
// The cost is at most one binary search for each row.
func (m *Map) Nearest(to, from Cell) Cell {
	if !m.Open(from) {
		return from
	}
	if m.Connected(from, to, false) {
		return to
	}
	to = Cell{clamp(to.X, -farAway, farAway), clamp(to.Y, -farAway, farAway)}
	region := m.walking.of[m.index(from)]
	s := nearestSearch{
		runs: m.walking.runs[m.walking.firstRun[region]:m.walking.firstRun[region+1]],
		to:   to, from: from, bestSquared: math.MaxInt64,
	}
	top, bottom := int(s.runs[0].y), int(s.runs[len(s.runs)-1].y)
	middle := clamp(to.Y, top, bottom)
	for offset := 0; ; offset++ {
		up, down := middle-offset, middle+offset+1
		triedUp := up >= top && s.tryRow(up)
		triedDown := down <= bottom && s.tryRow(down)
		if !triedUp && !triedDown {
			return s.best
		}
	}
}

type nearestSearch struct {
	runs        []run // of one region
	to, from    Cell
	best        Cell
	bestSquared int64 // square metres from best to `to`
}

// tryRow considers the cells of a row, unless all of it is too far away to matter.
func (s *nearestSearch) tryRow(y int) (tried bool) {
	if squaredDistance(Cell{s.to.X, y}, s.to) > s.bestSquared {
		return false
	}
	next := sort.Search(len(s.runs), func(i int) bool {
		r := s.runs[i]
		return int(r.y) > y || int(r.y) == y && int(r.right) >= s.to.X
	})
	for _, r := range s.runs[max(next-1, 0):min(next+1, len(s.runs))] {
		s.consider(Cell{clamp(s.to.X, int(r.left), int(r.right)), int(r.y)})
	}
	return true
}

func (s *nearestSearch) consider(c Cell) {
	squared := squaredDistance(c, s.to)
	if squared < s.bestSquared || squared == s.bestSquared && s.winsTie(c) {
		s.best, s.bestSquared = c, squared
	}
}

func (s *nearestSearch) winsTie(c Cell) bool {
	return cmp.Or(
		cmp.Compare(squaredDistance(c, s.from), squaredDistance(s.best, s.from)),
		cmp.Compare(c.Y, s.best.Y), cmp.Compare(c.X, s.best.X),
	) < 0
}

func squaredDistance(a, b Cell) int64 {
	dx, dy := int64(a.X-b.X), int64(a.Y-b.Y)
	return dx*dx + dy*dy
}

func clamp(n, low, high int) int { return min(max(n, low), high) }
