package arena

import (
	"fmt"
	"math"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/arena/internal/grid"
	"github.com/btlua/btlua/internal/fault"
)

const flyingFilter = "flying"

func centre(cell grid.Cell) world.Vec { return world.Vec{X: float64(cell.X), Y: float64(cell.Y)} }

func describe(at world.Vec) string { return fmt.Sprintf("(%.6g, %.6g)", at.X, at.Y) }

// Walkable tells whether a point lies on open ground.
func (a *Arena) Walkable(at world.Vec) bool { return a.grid.Open(grid.CellAt(at)) }

func (a *Arena) checkPlace(at world.Vec) error {
	width, height := a.grid.Size()
	switch cell := grid.CellAt(at); {
	case !finitePoint(at) || cell.X < 0 || cell.Y < 0 || cell.X >= width || cell.Y >= height:
		return fault.New("bad-argument", "%s is off the map, whose cells run from (0, 0) to (%d, %d)", describe(at), width-1, height-1)
	case !a.grid.Open(cell):
		what := "inside a wall"
		switch a.grid.Char(cell) {
		case 'W':
			what = "in water"
		case 'T':
			what = "among trees"
		}
		return fault.New("bad-argument", "%s is %s: the map has %q there", describe(at), what, a.grid.Char(cell))
	}
	return nil
}

// CanSee tells whether no wall or tree blocks the line between two points.
func (a *Arena) CanSee(from, to world.Vec) bool {
	a.chargeLine(from, to)
	return a.grid.CanSee(from, to)
}

// clear tells whether the line between two points can be walked.
func (a *Arena) clear(from, to world.Vec) bool {
	a.chargeLine(from, to)
	return a.grid.Clear(from, to, false)
}

func (a *Arena) chargeLine(from, to world.Vec) {
	width, height := a.grid.Size()
	cells := width + height // no line crosses more
	if length := math.Abs(to.X-from.X) + math.Abs(to.Y-from.Y); length < float64(cells) {
		cells = int(length)
	}
	a.chargeVisits(cells)
}

// PathExists tells whether two points are joined, without a search. The one
// filter is "flying".
func (a *Arena) PathExists(from, to world.Vec, kind world.PathKind, filter string) (bool, error) {
	if filter != "" && filter != flyingFilter {
		hint := fault.Suggest(filter, []string{flyingFilter})
		if hint == "" {
			hint = `; it has only "flying"`
		}
		return false, fault.New("unknown-name", "the arena has no filter %.40q%s", filter, hint)
	}
	if kind == world.StraightPath {
		a.chargeLine(from, to)
		return a.grid.Clear(from, to, filter == flyingFilter), nil
	}
	return a.grid.Connected(grid.CellAt(from), grid.CellAt(to), filter == flyingFilter), nil
}

// PathLength returns the length of the shortest 8-way path between the cells of
// two points. A pawn's walk is often shorter, since it is straightened.
func (a *Arena) PathLength(from, to world.Vec) (float64, bool) {
	return a.findPath(grid.CellAt(from), grid.CellAt(to))
}

// findPath leaves the corners of the path in a.corners.
func (a *Arena) findPath(from, to grid.Cell) (length float64, found bool) {
	a.work++
	corners, length, found := a.finder.Path(from, to, a.corners)
	if found {
		a.corners = corners
	}
	return length, found
}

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
