package grid

import (
	"math"
	"slices"
)

// Finder finds shortest paths on one map, by A* over its jump points. It is
// the scratch space of one goroutine, and grows only with the searches made.
type Finder struct {
	m        *Map
	goal     Cell
	nodes    nodeTable
	frontier frontier
	work     int64
}

// NewFinder returns a Finder for a map. It is cheap until it is used.
func NewFinder(m *Map) *Finder { return &Finder{m: m} }

// Work returns how many nodes all searches so far have expanded. What a search
// adds depends only on the map and its two ends.
func (f *Finder) Work() int64 { return f.work }

// Path finds a shortest walk in eight directions that cuts no corner. It
// returns `from`, the cells where the walk turns and `to`, written over the
// contents of into, and the length in metres. A walk to the same cell has that
// one corner. If there is no way, Path says so without searching. Once the
// Finder and into have grown to fit, it allocates nothing.
func (f *Finder) Path(from, to Cell, into []Cell) (corners []Cell, length float64, ok bool) {
	corners = into[:0]
	if !f.m.Connected(from, to, false) {
		return corners, 0, false
	}
	if from == to {
		return append(corners, from), 0, true
	}
	corners = f.retrace(f.search(from, to), corners)
	return corners, lengthOf(corners), true
}

// search returns the node of the goal, which must be connected to the start.
func (f *Finder) search(start, goal Cell) int32 {
	f.goal = goal
	f.nodes.reset()
	f.frontier = f.frontier[:0]
	first := f.nodes.at(start)
	f.nodes.list[first].cost = 0
	f.work++
	for d := range direction(directions) {
		if d.diagonal() {
			f.scanDiagonal(first, start, d)
		} else {
			f.scanStraight(first, start, d)
		}
	}
	for {
		id := f.frontier.pop().node
		n := &f.nodes.list[id]
		if n.cell() == goal {
			return id
		}
		// A node is queued again whenever a shorter way to it is found.
		if !n.expanded {
			n.expanded = true
			f.expand(id, n.cell(), n.arrival)
		}
	}
}

// expand goes on from a jump point: ahead, and round the end of each wall.
func (f *Finder) expand(id int32, here Cell, arrival direction) {
	f.work++
	f.scanStraight(id, here, arrival)
	index, ahead := f.m.index(here), f.m.offset(arrival)
	for _, turn := range [...]int{-1, 1} {
		if side := arrival.turned(2 * turn); f.m.wallEnds(index+f.m.offset(side), ahead) {
			f.scanStraight(id, here, side)
			f.scanDiagonal(id, here, arrival.turned(turn))
		}
	}
}

// scanStraight queues the goal or the jump point that lies ahead, if any does.
func (f *Finder) scanStraight(parent int32, here Cell, d direction) {
	jump := int(f.m.jumps[f.m.index(here)][d])
	toGoal := (f.goal.X-here.X)*steps[d].X + (f.goal.Y-here.Y)*steps[d].Y
	if toGoal > 0 && toGoal <= max(jump, -jump) && here.moved(d, toGoal) == f.goal {
		jump = toGoal
	}
	if jump > 0 {
		f.queue(parent, here.moved(d, jump), d)
	}
}

// scanDiagonal follows a diagonal to its end, and scans straight on from each
// cell where that can find something. Those cells never become nodes, which
// keeps the frontier small.
func (f *Finder) scanDiagonal(parent int32, here Cell, d direction) {
	for {
		jump := int(f.m.jumps[f.m.index(here)][d])
		// Steps to the goal's row or column, whichever comes first.
		toGoal := min((f.goal.X-here.X)*steps[d].X, (f.goal.Y-here.Y)*steps[d].Y)
		if toGoal > 0 && toGoal <= max(jump, -jump) {
			jump = toGoal
		}
		if jump <= 0 {
			return
		}
		if here = here.moved(d, jump); here == f.goal {
			f.queue(parent, here, d)
			return
		}
		f.scanStraight(parent, here, d.turned(-1))
		f.scanStraight(parent, here, d.turned(1))
	}
}

// queue puts a cell on the frontier, unless a way to it as short is known.
func (f *Finder) queue(parent int32, c Cell, arrival direction) {
	id := f.nodes.at(c)
	n, p := &f.nodes.list[id], &f.nodes.list[parent]
	if soFar := p.cost + openCost(p.cell(), c); soFar < n.cost {
		n.cost, n.parent, n.arrival = soFar, parent, arrival
		left := openCost(c, f.goal)
		f.frontier.push(candidate{soFar + left, int32(left / straightCost), id})
	}
}

// retrace lists the corners on the way to a node. From its parent, each node
// is reached by a diagonal and then a straight line, either of which may be
// missing.
func (f *Finder) retrace(id int32, corners []Cell) []Cell {
	n := f.nodes.list[id]
	corners = append(corners, n.cell())
	for n.parent != noNode {
		end := n.cell()
		n = f.nodes.list[n.parent]
		start := n.cell()
		_, diagonal := stepsBetween(start, end)
		step := heading(start, end)
		corners = extend(corners, Cell{start.X + step.X*diagonal, start.Y + step.Y*diagonal})
		corners = extend(corners, start)
	}
	slices.Reverse(corners)
	return corners
}

// extend adds a cell to a path, keeping only the cells where it turns.
func extend(corners []Cell, c Cell) []Cell {
	last := len(corners) - 1
	switch {
	case corners[last] == c:
	case last > 0 && heading(corners[last-1], corners[last]) == heading(corners[last], c):
		corners[last] = c
	default:
		corners = append(corners, c)
	}
	return corners
}

// lengthOf counts steps before it multiplies, so that equal paths get the very
// same length.
func lengthOf(corners []Cell) float64 {
	var straight, diagonal int
	for i, c := range corners[1:] {
		s, d := stepsBetween(corners[i], c)
		straight, diagonal = straight+s, diagonal+d
	}
	return float64(straight) + float64(float64(diagonal)*math.Sqrt2)
}
