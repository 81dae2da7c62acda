// Package grid is the arena's ground: a map of square cells, with sight lines
// and shortest paths across it.
//
// Cell (x, y) is one metre wide and centred on the point (x, y), and the Z of
// a point is ignored. Everything outside a map is wall. Every result is the
// same on every processor: path costs are integers, and each floating-point
// product is converted, which keeps the compiler from fusing it into a sum.
package grid

import (
	"math"

	"github.com/btlua/btlua/host/blackboard"
)

// MaxSide is the greatest width or height of a map, in cells.
const MaxSide = 4096

// farAway bounds a cell's coordinates. It lies well outside any map, yet its
// square cannot overflow.
const farAway = 1 << 24

// Cell is a column X and a row Y, counted from 0 at the top left.
type Cell struct{ X, Y int }

// CellAt returns the cell that holds a point. A point on an edge belongs to
// the cell with the greater coordinate. NaN, infinite and huge coordinates
// give a cell outside every map.
func CellAt(point blackboard.Vec) Cell {
	return Cell{roundToCell(point.X), roundToCell(point.Y)}
}

func roundToCell(metres float64) int {
	switch {
	case metres >= farAway:
		return farAway
	case metres > -farAway:
		return int(math.Floor(metres + 0.5))
	}
	return -farAway // NaN too
}

// passage is a set of ways to cross a cell.
type passage uint8

const (
	onFoot passage = 1 << iota
	byAir
	bySight
)

const wall = '@'

// passages tells what each character of a map lets through.
var passages = [256]passage{
	'.': onFoot | byAir | bySight,
	'G': onFoot | byAir | bySight,
	'S': onFoot | byAir | bySight,
	'W': byAir | bySight,
	'T': byAir,
}

// Map is a rectangle of cells with the tables that make questions about it
// quick. It never changes, so goroutines may share it.
type Map struct {
	width, height int

	// The tables by cell have a border of wall one cell thick, so that a step
	// from any cell of the map needs no test for the edge.
	stride int
	chars  []byte
	jumps  []jumps

	walking, flying *regions
}

// newMap builds a map from rows that have passed checkRows.
func newMap(rows []string) *Map {
	m := &Map{width: len(rows[0]), height: len(rows), stride: len(rows[0]) + 2}
	m.chars = make([]byte, m.stride*(m.height+2))
	for y, row := range rows {
		copy(m.chars[m.index(Cell{0, y}):], row)
	}
	m.walking = findRegions(m, onFoot)
	m.flying = m.walking
	for _, char := range m.chars {
		if passages[char]&(onFoot|byAir) == byAir {
			m.flying = findRegions(m, byAir)
			break
		}
	}
	m.measureJumps()
	return m
}

// Size returns the width and height in cells.
func (m *Map) Size() (w, h int) { return m.width, m.height }

// Open tells whether a cell can be walked on.
func (m *Map) Open(c Cell) bool { return m.contains(c) && m.lets(m.index(c), onFoot) }

// Char returns the character that a cell was drawn with, or '@' outside the map.
func (m *Map) Char(c Cell) byte {
	if !m.contains(c) {
		return wall
	}
	return m.chars[m.index(c)]
}

func (m *Map) contains(c Cell) bool {
	return uint(c.X) < uint(m.width) && uint(c.Y) < uint(m.height)
}

// index is the place of a cell in the tables by cell.
func (m *Map) index(c Cell) int { return (c.Y+1)*m.stride + c.X + 1 }

func (m *Map) lets(index int, way passage) bool { return passages[m.chars[index]]&way != 0 }
