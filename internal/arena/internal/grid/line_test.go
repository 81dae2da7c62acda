package grid_test

import (
	"math"
	"strings"
	"testing"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/arena/internal/grid"
)

func TestLinesThroughACorner(t *testing.T) {
	for _, c := range []struct {
		rows      []string
		see, walk bool
	}{
		{[]string{"..", ".."}, true, true},
		{[]string{".@", ".."}, true, false},
		{[]string{"..", "@."}, true, false},
		{[]string{".@", "T."}, false, false},
		{[]string{".W", "W."}, true, false},
		{[]string{"..", ".@"}, false, false},
	} {
		m := mapOf(t, c.rows...)
		// The second start is off the diagonal by a rounding error.
		for _, from := range []blackboard.Vec{point(0, 0), point(0.3, math.Nextafter(0.3, 1))} {
			if see, walk := m.CanSee(from, point(1, 1)), m.Clear(from, point(1, 1), false); see != c.see || walk != c.walk {
				t.Errorf("%q from %v: see %v, walk %v", c.rows, from, see, walk)
			}
		}
	}
}

// crosses tells whether a line meets the square of some half-width about a cell's centre.
func crosses(from, to blackboard.Vec, c grid.Cell, half float64) bool {
	enter, leave := 0.0, 1.0
	for _, axis := range [][2]float64{{from.X - float64(c.X), to.X - from.X}, {from.Y - float64(c.Y), to.Y - from.Y}} {
		a, b := (-half-axis[0])/axis[1], (half-axis[0])/axis[1]
		enter, leave = max(enter, min(a, b)), min(leave, max(a, b))
	}
	return enter <= leave
}

// anyLine favours short lines, and ends on the centres, edges and corners of cells.
func (s sample) anyLine() (from, to blackboard.Vec) {
	within := func(metres int) float64 {
		if s.random.IntN(3) > 0 {
			return float64(s.random.IntN(4*metres+1))/2 - float64(metres)
		}
		return (2*s.random.Float64() - 1) * float64(metres)
	}
	from = centre(s.anyCell(0)).Add(point(within(1), within(1)))
	return from, from.Add(point(within(6), within(6)))
}

func TestLinesAgreeWithGeometry(t *testing.T) {
	for seed := range uint64(100) {
		s := randomSample(t, seed)
		cells := s.cells()
		for name, way := range map[string]struct {
			blockers string
			passes   func(from, to blackboard.Vec) bool
		}{
			"seeing":  {"@O#T", s.CanSee},
			"walking": {"@O#TW", func(a, b blackboard.Vec) bool { return s.Clear(a, b, false) }},
			"flying":  {"@O#", func(a, b blackboard.Vec) bool { return s.Clear(a, b, true) }},
		} {
			blocked := func(c grid.Cell) bool { return strings.IndexByte(way.blockers, s.Char(c)) >= 0 }
			for range 100 {
				from, to := s.anyLine()
				enters := blocked(grid.CellAt(from)) || blocked(grid.CellAt(to))
				touches := enters
				for _, c := range cells {
					if blocked(c) && crosses(from, to, c, 0.5+1e-6) {
						touches, enters = true, enters || crosses(from, to, c, 0.5-1e-6)
					}
				}
				if got := way.passes(from, to); got && enters || !got && !touches || got != way.passes(to, from) {
					t.Fatalf("seed %d, %s from %v to %v: got %v\n%v", seed, name, from, to, got, s)
				}
			}
		}
	}
}

func TestReachStopsJustBeforeAnObstacle(t *testing.T) {
	m := mapOf(t, "...W.", ".....")
	for _, c := range []struct{ from, to, want blackboard.Vec }{
		{point(0, 0), point(2, 1), point(2, 1)},
		{point(0, 0), point(4, 0), point(2.499, 0)},
		{point(4, 0), point(0, 0), point(3.501, 0)},
		{point(0, 1), point(1e300, 1), point(4.499, 1)},
		{point(0, 1), point(0, -9), point(0, -0.499)},
		{point(0, 0), point(math.NaN(), 0), point(0, 0)},
		{point(3, 0), point(0, 0), point(3, 0)},
	} {
		if got := m.Reach(c.from, c.to); !(math.Hypot(got.X-c.want.X, got.Y-c.want.Y) < 1e-9) {
			t.Errorf("%v to %v: got %v, want %v", c.from, c.to, got, c.want)
		}
	}
}

func TestReachGoesAsFarAsIsClear(t *testing.T) {
	for seed := range uint64(200) {
		s := randomSample(t, seed)
		for range 500 {
			from, to := s.anyLine()
			got := s.Reach(from, to)
			if got == to || !s.Open(grid.CellAt(from)) {
				continue
			}
			line := to.Sub(from)
			further := got.Add(line.Scale(0.01 / math.Hypot(line.X, line.Y)))
			if !s.Clear(from, got, false) {
				t.Fatalf("seed %d, %v to %v: got %v\n%v", seed, from, to, got, s)
			}
			if s.Clear(from, further, false) {
				t.Fatalf("seed %d, %v to %v: stopped early at %v\n%v", seed, from, to, got, s)
			}
		}
	}
}
