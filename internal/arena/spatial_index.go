package arena

import (
	"cmp"
	"slices"

	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/arena/internal/grid"
)

// buckets divides the map into squares. Those at the edge reach out for ever.
type buckets struct {
	side          float64 // metres
	columns, rows int
}

func newBuckets(width, height, side int) buckets {
	return buckets{float64(side), (width + side - 1) / side, (height + side - 1) / side}
}

// along shifts by half a metre, so that no cell lies in two buckets.
func (b buckets) along(coordinate float64, count int) int {
	if i := (coordinate + 0.5) / b.side; i > 0 {
		return int(min(i, float64(count-1)))
	}
	return 0
}

func (b buckets) at(p world.Vec) int { return b.along(p.Y, b.rows)*b.columns + b.along(p.X, b.columns) }

// block is a rectangle of buckets, with its last column and row.
type block struct{ left, top, right, bottom int }

func (b buckets) around(p world.Vec, radius float64) block {
	radius += epsilon
	return block{
		b.along(p.X-radius, b.columns), b.along(p.Y-radius, b.rows),
		b.along(p.X+radius, b.columns), b.along(p.Y+radius, b.rows),
	}
}

func (b block) size() int { return (b.right - b.left + 1) * (b.bottom - b.top + 1) }

// spatialIndex finds actors by place. Each bucket is a linked list, so that walking
// from one to the next allocates nothing.
type spatialIndex struct {
	buckets
	first []*actor
}

func newCrowd(width, height int) spatialIndex {
	b := newBuckets(width, height, 4)
	return spatialIndex{b, make([]*actor, b.columns*b.rows)}
}

func (c *spatialIndex) add(who *actor) {
	who.bucket = c.at(who.Position)
	who.previous, who.next = nil, c.first[who.bucket]
	if who.next != nil {
		who.next.previous = who
	}
	c.first[who.bucket] = who
}

func (c *spatialIndex) remove(who *actor) {
	if who.previous != nil {
		who.previous.next = who.next
	} else {
		c.first[who.bucket] = who.next
	}
	if who.next != nil {
		who.next.previous = who.previous
	}
}

func (c *spatialIndex) move(who *actor, to world.Vec) {
	if who.Position = to; c.at(to) != who.bucket {
		c.remove(who)
		c.add(who)
	}
}

func (a *Arena) occupied(cell grid.Cell) bool {
	visits := 0
	who := a.spatialIndex.first[a.spatialIndex.at(centre(cell))]
	for ; who != nil && grid.CellAt(who.Position) != cell; who = who.next {
		visits++
	}
	a.chargeVisits(visits)
	return who != nil
}

type neighbour struct {
	distance float64
	id       world.ActorID
}

func (p neighbour) before(q neighbour) bool {
	return p.distance < q.distance || p.distance == q.distance && p.id < q.id
}

// sortNeighbours sorts a short list by insertion, which spares a call for each comparison.
func sortNeighbours(near []neighbour) {
	if len(near) > 48 {
		slices.SortFunc(near, func(p, q neighbour) int { return cmp.Or(cmp.Compare(p.distance, q.distance), cmp.Compare(p.id, q.id)) })
		return
	}
	for i, n := range near {
		for ; i > 0 && n.before(near[i-1]); i-- {
			near[i] = near[i-1]
		}
		near[i] = n
	}
}

// Near appends the actors whose centres are within radius of a point to found,
// nearest first, and of two equally near, the lower id first.
func (a *Arena) Near(at world.Vec, radius float64, found []world.ActorID) []world.ActorID {
	if !finitePoint(at) || !(radius >= 0) {
		return found
	}
	at = at.Flat()
	near, visits := a.neighbours[:0], 0
	visit := func(who *actor) {
		visits++
		if distance := who.Position.Distance(at); distance <= radius {
			near = append(near, neighbour{distance, who.id})
		}
	}
	if b := a.spatialIndex.around(at, radius); b.size() > len(a.actors.entries) {
		for _, e := range a.actors.entries {
			if e.actor != nil {
				visit(e.actor)
			}
		}
	} else {
		visits += b.size()
		for y := b.top; y <= b.bottom; y++ {
			for _, who := range a.spatialIndex.first[y*a.spatialIndex.columns:][b.left : b.right+1] {
				for ; who != nil; who = who.next {
					visit(who)
				}
			}
		}
	}
	sortNeighbours(near)
	for _, n := range near {
		found = append(found, n.id)
	}
	a.neighbours = near
	a.chargeVisits(visits)
	a.work += int64(len(near))
	return found
}
