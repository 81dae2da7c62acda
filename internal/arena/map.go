package arena

import (
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/arena/internal/grid"
	"github.com/btlua/btlua/internal/fault"
)

// Map is the ground of an arena. It never changes, so arenas on any goroutines
// can share one.
type Map struct{ grid *grid.Map }

// ParseMap reads a map in the Moving AI format. If the text has faults, it adds
// them to faults and returns nil.
func ParseMap(file string, text []byte, faults *fault.List) *Map {
	return wrap(grid.Parse(file, text, faults))
}

// MapOfRows makes a map of one string for each row, from y = 0. at tells where a
// character was written, with row and column counted from 0. If the rows have
// faults, it adds them to faults and returns nil.
func MapOfRows(rows []string, at func(row, column int) diag.Pos, faults *fault.List) *Map {
	return wrap(grid.FromRows(rows, at, faults))
}

func wrap(g *grid.Map) *Map {
	if g == nil {
		return nil
	}
	return &Map{g}
}

// Size returns the width and the height, in cells.
func (m *Map) Size() (width, height int) { return m.grid.Size() }

// Char returns the character that a cell was written with.
func (m *Map) Char(x, y int) byte { return m.grid.Char(grid.Cell{X: x, Y: y}) }
