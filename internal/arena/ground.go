package arena

import (
	"fmt"
	"math"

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
