package grid

// Spread returns up to n cells for which free is true, nearest first by the
// length of the walk from `from`, and always in the same order. The walk may
// cross cells that are not free. free is asked once about each cell reached.
// There are no cells if `from` is not open.
func (m *Map) Spread(from Cell, n int, free func(Cell) bool) []Cell {
	if n <= 0 || !m.Open(from) {
		return nil
	}
	type visit struct {
		cell Cell
		cost cost
	}
	// Dijkstra's search. With a queue for each of the two lengths of a step,
	// both stay sorted without a heap.
	straight, diagonal := []visit{{from, 0}}, []visit(nil)
	reached := cellSet{}
	var found []Cell
	for len(straight)+len(diagonal) > 0 {
		var v visit
		if len(diagonal) == 0 || len(straight) > 0 && straight[0].cost <= diagonal[0].cost {
			v, straight = straight[0], straight[1:]
		} else {
			v, diagonal = diagonal[0], diagonal[1:]
		}
		if reached.has(v.cell) {
			continue
		}
		reached.add(v.cell)
		if free(v.cell) {
			if found = append(found, v.cell); len(found) == n {
				break
			}
		}
		for d, jump := range m.jumps[m.index(v.cell)] {
			next := v.cell.moved(direction(d), 1)
			switch {
			case jump == 0 || reached.has(next):
			case direction(d).diagonal():
				diagonal = append(diagonal, visit{next, v.cost + diagonalCost})
			default:
				straight = append(straight, visit{next, v.cost + straightCost})
			}
		}
	}
	return found
}

// cellSet holds cells of a map as a word for each tile of 8 by 8, so that its
// size follows the search and not the map.
type cellSet map[uint32]uint64

func (s cellSet) has(c Cell) bool {
	tile, bit := tileOf(c)
	return s[tile]&bit != 0
}

func (s cellSet) add(c Cell) {
	tile, bit := tileOf(c)
	s[tile] |= bit
}

func tileOf(c Cell) (tile uint32, bit uint64) {
	return uint32(c.Y/8*MaxSide + c.X/8), 1 << (c.Y%8*8 + c.X%8)
}
