package grid_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/btlua/btlua/internal/arena/internal/grid"
	"github.com/btlua/btlua/internal/fault"
)

// These tests use the benchmarks of N. R. Sturtevant, "Benchmarks for
// Grid-Based Pathfinding" (2012), from movingai.com/benchmarks. The files are
// not ours to ship.

const largeMap = "64room_000"

var publishedMaps = []struct {
	name     string
	problems int
}{{"arena", 160}, {"den312d", 320}, {largeMap, 2030}}

type problem struct {
	from, to grid.Cell
	length   float64 // metres, to six digits
}

func readPublished(t testing.TB, file string) []byte {
	t.Helper()
	folder := os.Getenv("BTLUA_MOVINGAI")
	if folder == "" {
		t.Skipf("set BTLUA_MOVINGAI to a folder that holds %s from movingai.com/benchmarks", file)
	}
	text, err := os.ReadFile(filepath.Join(folder, file))
	if err != nil {
		t.Fatal(err)
	}
	return []byte(strings.ReplaceAll(string(text), "\r\n", "\n"))
}

func loadPublished(t testing.TB, name string) (*grid.Map, []problem) {
	t.Helper()
	var faults fault.List
	m := grid.Parse(name+".map", readPublished(t, name+".map"), &faults)
	if m == nil {
		t.Fatal(faults)
	}
	var problems []problem
	for _, line := range strings.Split(string(readPublished(t, name+".map.scen")), "\n")[1:] {
		if line == "" {
			continue
		}
		var p problem
		var unused string
		_, err := fmt.Sscan(line, &unused, &unused, &unused, &unused, &p.from.X, &p.from.Y, &p.to.X, &p.to.Y, &p.length)
		if err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		problems = append(problems, p)
	}
	return m, problems
}

func TestPublishedLengths(t *testing.T) {
	for _, published := range publishedMaps {
		t.Run(published.name, func(t *testing.T) {
			m, problems := loadPublished(t, published.name)
			if len(problems) != published.problems {
				t.Fatalf("read %d problems, want %d", len(problems), published.problems)
			}
			finder := grid.NewFinder(m)
			for _, p := range problems {
				corners, length, ok := finder.Path(p.from, p.to, nil)
				if !ok || math.Abs(length-p.length) > 0.001 {
					t.Fatalf("%+v: got %v, %v", p, length, ok)
				}
				if err := checkWalk(m, p.from, p.to, corners, length); err != nil {
					t.Fatalf("%+v: %v", p, err)
				}
			}
		})
	}
}

// One operation solves every problem of a map.
func BenchmarkPublishedPaths(b *testing.B) {
	for _, published := range publishedMaps {
		b.Run(published.name, func(b *testing.B) {
			m, problems := loadPublished(b, published.name)
			finder := grid.NewFinder(m)
			var corners []grid.Cell
			for b.Loop() {
				for _, p := range problems {
					corners, _, _ = finder.Path(p.from, p.to, corners)
				}
			}
			paths := float64(b.N * len(problems))
			b.ReportMetric(float64(b.Elapsed().Microseconds())/paths, "µs/path")
			b.ReportMetric(float64(finder.Work())/paths, "nodes/path")
		})
	}
}

func BenchmarkParseLargeMap(b *testing.B) {
	text := readPublished(b, largeMap+".map")
	for b.Loop() {
		grid.Parse(largeMap, text, new(fault.List))
	}
}

func BenchmarkSightAcrossARoom(b *testing.B) {
	m, _ := loadPublished(b, largeMap)
	for b.Loop() {
		if !m.CanSee(point(10.2, 10.7), point(26, 22)) {
			b.Fatal("the room is not empty")
		}
	}
}

func BenchmarkNearestToAFarCell(b *testing.B) {
	m, problems := loadPublished(b, largeMap)
	for b.Loop() {
		m.Nearest(cell(5000, 256), problems[0].from)
	}
}
