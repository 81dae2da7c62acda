package grid

import (
	"math"

	"github.com/btlua/btlua/host/blackboard"
)

// Lengths in metres.
const (
	// A line this near a corner goes through it, so that rounding does not
	// decide on which side a diagonal passes.
	cornerTolerance = 1e-9
	// Reach stops this far before an obstacle, whose edge may be part of it.
	stopShort = 1e-3
	// A line this long leaves any map.
	maxLine = 2 * MaxSide
)

// CanSee tells whether no wall or tree lies between two points, or on either.
// It is the same both ways. Sight grazes the corner of one obstacle, but does
// not pass between two that meet at their corners.
func (m *Map) CanSee(from, to blackboard.Vec) bool { return m.passes(from, to, bySight) }

// Clear tells whether the straight line between two points can be travelled
// without touching the corner of an obstacle. It is the same both ways.
func (m *Map) Clear(from, to blackboard.Vec, flying bool) bool {
	if flying {
		return m.passes(from, to, byAir)
	}
	return m.passes(from, to, onFoot)
}

// Reach returns how far a walk from `from` straight towards `to` gets: `to`
// itself, or a point a millimetre before the first obstacle. The line to the
// result is Clear. If `from` is not on open ground or `to` is not finite, the
// result is `from`.
func (m *Map) Reach(from, to blackboard.Vec) blackboard.Vec {
	if m.Clear(from, to, false) {
		return to
	}
	line := blackboard.Vec{X: to.X - from.X, Y: to.Y - from.Y}
	extent := max(math.Abs(line.X), math.Abs(line.Y))
	if !m.Open(CellAt(from)) || math.IsNaN(extent) || math.IsInf(extent, 0) {
		return from
	}
	if extent > maxLine {
		line = line.Scale(maxLine / extent)
	}
	length := math.Sqrt(line.Dot(line))
	share, _ := m.trace(from, from.Add(line), onFoot)
	// One turn is enough, unless the line runs so close along a wall that
	// rounding puts the point inside it.
	for margin := stopShort / length; margin < share; margin *= 2 {
		if point := from.Add(line.Scale(share - margin)); m.Clear(from, point, false) {
			return point
		}
	}
	return from
}

func (m *Map) passes(from, to blackboard.Vec, way passage) bool {
	a, b := CellAt(from), CellAt(to)
	if !m.contains(a) || !m.contains(b) || !m.lets(m.index(a), way) || !m.lets(m.index(b), way) {
		return false
	}
	// Always tracing from the same end makes rounding the same both ways.
	if to.X < from.X || to.X == from.X && to.Y < from.Y {
		from, to = to, from
	}
	_, arrived := m.trace(from, to, way)
	return arrived
}

// trace follows a line through the cells that it crosses, from a cell of the
// map, and returns the share of it that lies before the first obstacle.
func (m *Map) trace(from, to blackboard.Vec, way passage) (share float64, arrived bool) {
	start, end := CellAt(from), CellAt(to)
	x := newAxis(from.X, to.X, start.X, end.X, 1)
	y := newAxis(from.Y, to.Y, start.Y, end.Y, m.stride)
	tolerance := float64(cornerTolerance * (x.extent + y.extent))
	for here := m.index(start); x.edgesLeft+y.edgesLeft > 0; {
		// Negative if the line meets the next column before the next row.
		order := float64(x.toEdge*y.extent) - float64(y.toEdge*x.extent)
		switch {
		case y.edgesLeft == 0 || x.edgesLeft > 0 && order < -tolerance:
			if here += x.step; !m.lets(here, way) {
				return x.share(), false
			}
			x.cross()
		case x.edgesLeft == 0 || order > tolerance:
			if here += y.step; !m.lets(here, way) {
				return y.share(), false
			}
			y.cross()
		default:
			if !m.letsPastCorner(here, x.step, y.step, way) {
				return min(x.share(), y.share()), false
			}
			here += x.step + y.step
			x.cross()
			y.cross()
		}
	}
	return 1, true
}

// letsPastCorner tells whether a line can go diagonally from a cell to the next.
func (m *Map) letsPastCorner(index, stepX, stepY int, way passage) bool {
	if !m.lets(index+stepX+stepY, way) {
		return false
	}
	if way == bySight {
		return m.lets(index+stepX, way) || m.lets(index+stepY, way)
	}
	return m.lets(index+stepX, way) && m.lets(index+stepY, way)
}

// axis is the progress of a line along x or y.
type axis struct {
	extent    float64 // metres from the line's start to its end
	toEdge    float64 // metres from the line's start to the next edge of a cell
	edgesLeft int
	step      int // what crossing an edge adds to a cell's index
}

func newAxis(from, to float64, fromCell, toCell, step int) axis {
	if to < from {
		return axis{from - to, from - (float64(fromCell) - 0.5), fromCell - toCell, -step}
	}
	return axis{to - from, float64(fromCell) + 0.5 - from, toCell - fromCell, step}
}

func (a *axis) cross() {
	a.toEdge++
	a.edgesLeft--
}

// share is the part of the line that lies before the next edge.
func (a *axis) share() float64 { return a.toEdge / a.extent }
