package grid_test

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua/internal/arena/internal/grid"
)

func TestCellsAreCentredOnWholeNumbers(t *testing.T) {
	for metres, want := range map[float64]int{0: 0, 0.49: 0, 0.5: 1, -0.5: 0, -0.51: -1, 4095.2: 4095} {
		if got := grid.CellAt(point(metres, metres)); got != cell(want, want) {
			t.Errorf("%v is in %v, want %d", metres, got, want)
		}
	}
}

func TestWildPointsAreOutsideTheMap(t *testing.T) {
	m, home := mapOf(t, "..", ".."), point(0, 0)
	for _, wild := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64, -1e300, 1 << 32} {
		for _, p := range [][2]float64{{wild, 0}, {0, wild}, {wild, wild}} {
			away := point(p[0], p[1])
			c := grid.CellAt(away)
			if m.Open(c) || m.Char(c) != '@' || m.Connected(c, c, true) || m.CanSee(home, away) || m.Clear(away, home, true) {
				t.Errorf("%v is on the map", away)
			}
			if !m.Open(grid.CellAt(m.Reach(home, away))) || !m.Open(m.Nearest(c, cell(0, 0))) {
				t.Errorf("going towards %v leaves the map", away)
			}
		}
	}
}

func TestWhatEachCharacterLetsThrough(t *testing.T) {
	type ways struct{ walk, fly, see bool }
	for chars, want := range map[string]ways{".GS": {true, true, true}, "@O#": {}, "W": {fly: true, see: true}, "T": {fly: true}} {
		for _, char := range chars {
			m, a, b := mapOf(t, "."+string(char)+"."), cell(0, 0), cell(2, 0)
			got := ways{m.Clear(centre(a), centre(b), false), m.Clear(centre(a), centre(b), true), m.CanSee(centre(a), centre(b))}
			if got != want || m.Open(cell(1, 0)) != want.walk || m.Char(cell(1, 0)) != byte(char) ||
				m.Connected(a, b, false) != want.walk || m.Connected(a, b, true) != want.fly {
				t.Errorf("%c does not behave as %+v", char, want)
			}
		}
	}
}

func TestFlyingRegionsMatchASearch(t *testing.T) {
	for seed := range uint64(100) {
		s := randomSample(t, seed)
		from := s.anyCell(0)
		flights := dijkstra(from, func(c grid.Cell) bool { return !strings.ContainsRune("@O#", rune(s.Char(c))) })
		for _, to := range s.cells() {
			if _, want := flights[to]; s.Connected(from, to, true) != want {
				t.Fatalf("seed %d, %v to %v: want %v\n%v", seed, from, to, want, s)
			}
		}
	}
}

func TestNearestMatchesTryingEveryCell(t *testing.T) {
	squared := func(a, b grid.Cell) int { return (a.X-b.X)*(a.X-b.X) + (a.Y-b.Y)*(a.Y-b.Y) }
	for seed := range uint64(200) {
		s := randomSample(t, seed)
		for range 20 {
			from, to := s.anyCell(0), s.anyCell(6)
			want := from
			if region := slices.DeleteFunc(s.cells(), func(c grid.Cell) bool { return !s.Connected(from, c, false) }); len(region) > 0 {
				want = slices.MinFunc(region, func(a, b grid.Cell) int {
					return cmp.Or(squared(a, to)-squared(b, to), squared(a, from)-squared(b, from))
				})
			}
			if got := s.Nearest(to, from); got != want {
				t.Fatalf("seed %d, %v to %v: got %v, want %v\n%v", seed, from, to, got, want, s)
			}
		}
	}
}

func TestSpreadGoesRoundWalls(t *testing.T) {
	m := mapOf(t,
		".@.@.",
		"...@.",
	)
	got := m.Spread(cell(0, 0), 99, func(c grid.Cell) bool { return c != cell(0, 1) })
	if want := []grid.Cell{cell(0, 0), cell(1, 1), cell(2, 1), cell(2, 0)}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSpreadTakesTheNearestFreeCells(t *testing.T) {
	free := func(c grid.Cell) bool { return (c.X+2*c.Y)%3 != 0 }
	for seed := range uint64(100) {
		s := randomSample(t, seed)
		from, n := s.anyCell(1), s.random.IntN(200)
		walks := dijkstra(from, s.Open)
		var lengths []float64
		for c, length := range walks {
			if free(c) {
				lengths = append(lengths, length)
			}
		}
		slices.Sort(lengths)
		got := s.Spread(from, n, free)
		if len(got) != min(n, len(lengths)) {
			t.Fatalf("seed %d: got %d cells, want %d", seed, len(got), min(n, len(lengths)))
		}
		for i, c := range got {
			if !free(c) || slices.Index(got, c) != i || math.Abs(walks[c]-lengths[i]) > 1e-9 {
				t.Fatalf("seed %d: cell %d is %v, %v m away; want a new free one at %v m", seed, i, c, walks[c], lengths[i])
			}
		}
	}
}
