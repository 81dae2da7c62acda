package grid_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua/internal/arena/internal/grid"
)

// checkWalk follows a path step by step.
func checkWalk(m *grid.Map, from, to grid.Cell, corners []grid.Cell, length float64) error {
	if corners[0] != from || corners[len(corners)-1] != to {
		return fmt.Errorf("%v has the wrong ends", corners)
	}
	here, lastStep, walked := from, cell(0, 0), 0.0
	for _, corner := range corners[1:] {
		step := cell(cmp.Compare(corner.X, here.X), cmp.Compare(corner.Y, here.Y))
		if step == lastStep || corner == here {
			return fmt.Errorf("%v does not turn at %v", corners, here)
		}
		if !m.Clear(centre(here), centre(corner), false) {
			return fmt.Errorf("%v is not clear after %v", corners, here)
		}
		for lastStep = step; here != corner; walked += math.Hypot(float64(step.X), float64(step.Y)) {
			next := cell(here.X+step.X, here.Y+step.Y)
			if !m.Open(next) || !m.Open(cell(next.X, here.Y)) || !m.Open(cell(here.X, next.Y)) {
				return fmt.Errorf("%v is blocked after %v", corners, here)
			}
			here = next
		}
	}
	if math.Abs(walked-length) > 1e-6 {
		return fmt.Errorf("%v is %v long, not %v", corners, walked, length)
	}
	return nil
}

func TestPathsAreAsShortAsDijkstras(t *testing.T) {
	for seed := range uint64(400) {
		s := randomSample(t, seed)
		finder := grid.NewFinder(s.Map)
		from := s.anyCell(0)
		shortest := dijkstra(from, s.Open)
		for _, to := range s.cells() {
			corners, length, ok := finder.Path(from, to, nil)
			want, reachable := shortest[to]
			if ok != reachable || math.Abs(length-want) > 1e-9 {
				t.Fatalf("seed %d, %v to %v: got %v, %v; want %v, %v\n%v", seed, from, to, length, ok, want, reachable, s)
			}
			if !ok {
				continue
			}
			if err := checkWalk(s.Map, from, to, corners, length); err != nil {
				t.Fatalf("seed %d, %v to %v: %v\n%v", seed, from, to, err, s)
			}
		}
	}
}

func TestPathGivesOnlyItsCorners(t *testing.T) {
	finder := grid.NewFinder(mapOf(t,
		"....@.",
		"....@.",
		"......",
	))
	stale := []grid.Cell{cell(9, 9)}
	corners, length, _ := finder.Path(cell(0, 0), cell(5, 0), stale)
	want := []grid.Cell{cell(0, 0), cell(2, 2), cell(5, 2), cell(5, 0)}
	if !slices.Equal(corners, want) || math.Abs(length-(5+2*math.Sqrt2)) > 1e-12 {
		t.Errorf("got %v, %v m; want %v", corners, length, want)
	}
	corners, length, ok := finder.Path(cell(1, 1), cell(1, 1), corners)
	if !slices.Equal(corners, []grid.Cell{cell(1, 1)}) || length != 0 || !ok {
		t.Errorf("standing still gave %v, %v, %v", corners, length, ok)
	}
}

func TestUnreachableGoalsTakeNoWork(t *testing.T) {
	finder := grid.NewFinder(mapOf(t, "..@", "..@", "@W."))
	for _, to := range []grid.Cell{cell(2, 2), cell(2, 0), cell(1, 2), cell(-1, 0), cell(math.MaxInt, math.MinInt)} {
		if corners, _, ok := finder.Path(cell(0, 0), to, nil); ok || len(corners) > 0 || finder.Work() != 0 {
			t.Errorf("to %v: got %v, %v after %d nodes", to, corners, ok, finder.Work())
		}
	}
	if finder.Path(cell(0, 0), cell(1, 1), nil); finder.Work() != 1 {
		t.Errorf("a single step expanded %d nodes, want 1", finder.Work())
	}
}

// A restored game has a new Finder, and must go on as the saved one would have.
func TestEarlierSearchesChangeNothing(t *testing.T) {
	for seed := range uint64(50) {
		s := randomSample(t, seed)
		used := grid.NewFinder(s.Map)
		for range 50 {
			from, to, fresh, before := s.anyCell(0), s.anyCell(0), grid.NewFinder(s.Map), used.Work()
			got, _, _ := used.Path(from, to, nil)
			want, _, _ := fresh.Path(from, to, nil)
			if !slices.Equal(got, want) || used.Work()-before != fresh.Work() {
				t.Fatalf("seed %d: got %v in %d nodes, want %v in %d", seed, got, used.Work()-before, want, fresh.Work())
			}
		}
	}
}

func TestWarmFinderDoesNotAllocate(t *testing.T) {
	rows := slices.Repeat([]string{strings.Repeat("...", 20), strings.Repeat(".@.", 20)}, 30)
	finder := grid.NewFinder(mapOf(t, rows...))
	var corners []grid.Cell
	search := func() { corners, _, _ = finder.Path(cell(0, 0), cell(59, 59), corners) }
	if allocations := testing.AllocsPerRun(5, search); allocations != 0 || len(corners) == 0 {
		t.Errorf("%v allocations for %d corners", allocations, len(corners))
	}
}

func TestLongestSidesFitTheTables(t *testing.T) {
	const last = grid.MaxSide - 1
	wide := mapOf(t, strings.Repeat(".", grid.MaxSide))
	tall := mapOf(t, slices.Repeat([]string{"."}, grid.MaxSide)...)
	for m, end := range map[*grid.Map]grid.Cell{wide: cell(last, 0), tall: cell(0, last)} {
		if _, length, _ := grid.NewFinder(m).Path(end, cell(0, 0), nil); length != last {
			t.Errorf("from %v: got %v m, want %d", end, length, last)
		}
	}
}
