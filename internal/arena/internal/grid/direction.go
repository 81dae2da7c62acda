package grid

// direction is one of the eight ways to step, clockwise from east. The odd
// ones are diagonal.
type direction uint8

const directions = 8

var steps = [directions]Cell{{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}}

func (d direction) diagonal() bool { return d%2 == 1 }

// turned returns d turned clockwise by some eighths of a circle.
func (d direction) turned(eighths int) direction { return (d + direction(eighths)) % directions }

func (c Cell) moved(d direction, count int) Cell {
	return Cell{c.X + steps[d].X*count, c.Y + steps[d].Y*count}
}

// offset is what a step adds to a cell's index.
func (m *Map) offset(d direction) int { return steps[d].Y*m.stride + steps[d].X }

// heading is the first step of the shortest way from a to b over open ground,
// taking the diagonal part first.
func heading(a, b Cell) Cell { return Cell{clamp(b.X-a.X, -1, 1), clamp(b.Y-a.Y, -1, 1)} }

// stepsBetween counts the steps of the shortest way from a to b over open ground.
func stepsBetween(a, b Cell) (straight, diagonal int) {
	dx, dy := max(a.X-b.X, b.X-a.X), max(a.Y-b.Y, b.Y-a.Y)
	return max(dx, dy) - min(dx, dy), min(dx, dy)
}

// cost is a length in units of 2⁻³⁶ m. In integers, equal paths tie exactly
// in whatever order their steps are added, and one through every cell of the
// largest map still fits.
type cost int64

const (
	straightCost cost = 1 << 36
	diagonalCost cost = 97184015999 // √2 times straightCost
)

// openCost is the cost from a to b if nothing is in the way.
func openCost(a, b Cell) cost {
	straight, diagonal := stepsBetween(a, b)
	return cost(straight)*straightCost + cost(diagonal)*diagonalCost
}
