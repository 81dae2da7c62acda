package grid_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/arena/internal/grid"
	"github.com/btlua/btlua/internal/fault"
)

func cell(x, y int) grid.Cell { return grid.Cell{X: x, Y: y} }

func point(x, y float64) blackboard.Vec { return blackboard.Vec{X: x, Y: y} }

func centre(c grid.Cell) blackboard.Vec { return point(float64(c.X), float64(c.Y)) }

func inScene(row, column int) diag.Pos {
	return diag.Pos{File: "scene", Line: row + 1, Column: column + 1}
}

func mapOf(t testing.TB, rows ...string) *grid.Map {
	t.Helper()
	var faults fault.List
	m := grid.FromRows(rows, inScene, &faults)
	if m == nil {
		t.Fatal(faults)
	}
	return m
}

// sample is a random map, with the generator to pick places on it.
type sample struct {
	*grid.Map
	random *rand.Rand
	rows   []string
}

// randomSample scatters single obstacles and bars, from none to a maze's worth.
func randomSample(t testing.TB, seed uint64) sample {
	random := rand.New(rand.NewPCG(seed, 0))
	w, h := 1+random.IntN(32), 1+random.IntN(32)
	chars := []byte(strings.Repeat(".", w*h))
	longest := 1 + random.IntN(2)*6
	for range random.IntN(1 + w*h/(longest+1)) {
		at, char, step := random.IntN(w*h), "@@#OTWGS"[random.IntN(8)], []int{1, w}[random.IntN(2)]
		for i := range 1 + random.IntN(longest) {
			chars[(at+i*step)%(w*h)] = char
		}
	}
	rows := make([]string, h)
	for y := range rows {
		rows[y] = string(chars[y*w : (y+1)*w])
	}
	return sample{mapOf(t, rows...), random, rows}
}

func (s sample) String() string { return strings.Join(s.rows, "\n") }

// anyCell returns a cell on the map or up to margin cells outside it.
func (s sample) anyCell(margin int) grid.Cell {
	w, h := s.Size()
	return cell(s.random.IntN(w+2*margin)-margin, s.random.IntN(h+2*margin)-margin)
}

func (s sample) cells() (all []grid.Cell) {
	w, h := s.Size()
	for i := range w * h {
		all = append(all, cell(i%w, i/w))
	}
	return all
}

// dijkstra gives the length of the shortest way to every cell that has one.
func dijkstra(from grid.Cell, open func(grid.Cell) bool) map[grid.Cell]float64 {
	settled, waiting := map[grid.Cell]float64{}, map[grid.Cell]float64{}
	if open(from) {
		waiting[from] = 0
	}
	for len(waiting) > 0 {
		here, least := from, math.Inf(1)
		for c, length := range waiting {
			if length < least {
				here, least = c, length
			}
		}
		delete(waiting, here)
		settled[here] = least
		for i := range 9 {
			dx, dy := i%3-1, i/3-1
			next := cell(here.X+dx, here.Y+dy)
			if _, done := settled[next]; done || !open(next) || !open(cell(next.X, here.Y)) || !open(cell(here.X, next.Y)) {
				continue
			}
			length := least + math.Hypot(float64(dx), float64(dy))
			if known, ok := waiting[next]; !ok || length < known {
				waiting[next] = length
			}
		}
	}
	return settled
}
