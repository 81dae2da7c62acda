package grid

// jumps tells, for each direction from one cell, how far a search can skip.
//
// Among the shortest paths there is always one that takes its diagonal steps
// as early as it can. Such a path leaves a straight line only at a jump point:
// a cell where the wall on one side has just ended.
//
// A positive entry counts the steps to the next jump point or, on a diagonal,
// to the next cell from which one lies straight ahead. Any other entry is the
// number of steps that can be taken before an obstacle, negated.
type jumps [directions]int16

// measureJumps fills the table. An entry follows from that of the next cell in
// its direction, so half of the directions are swept forwards and half
// backwards; diagonals come last, because they depend on straight entries.
func (m *Map) measureJumps() {
	m.jumps = make([]jumps, len(m.chars))
	for _, pair := range [][2]direction{{0, 2}, {4, 6}, {1, 3}, {5, 7}} {
		first, second := m.sweepOf(pair[0]), m.sweepOf(pair[1])
		index, step := 0, 1
		if first.ahead > 0 {
			index, step = len(m.chars)-1, -1
		}
		for range m.chars {
			if m.lets(index, onFoot) {
				m.jumps[index][first.direction] = m.measureJump(index, &first)
				m.jumps[index][second.direction] = m.measureJump(index, &second)
			}
			index += step
		}
	}
}

// sweep is a direction with the offsets that measuring it needs. The sides of
// a diagonal are its two straight parts.
type sweep struct {
	direction          direction
	ahead, left, right int
}

func (m *Map) sweepOf(d direction) sweep {
	eighths := 2
	if d.diagonal() {
		eighths = 1
	}
	return sweep{d, m.offset(d), m.offset(d.turned(-eighths)), m.offset(d.turned(eighths))}
}

func (m *Map) measureJump(index int, s *sweep) int16 {
	next := index + s.ahead
	if !m.lets(next, onFoot) {
		return 0
	}
	onward := &m.jumps[next]
	if s.direction.diagonal() {
		if !m.lets(index+s.left, onFoot) || !m.lets(index+s.right, onFoot) {
			return 0
		}
		if onward[s.direction.turned(-1)] > 0 || onward[s.direction.turned(1)] > 0 {
			return 1
		}
	} else if m.wallEnds(next+s.left, s.ahead) || m.wallEnds(next+s.right, s.ahead) {
		return 1
	}
	if onward[s.direction] > 0 {
		return onward[s.direction] + 1
	}
	return onward[s.direction] - 1
}

// wallEnds tells whether the cell beside a traveller is open, while the one
// that was beside it a step ago is not.
func (m *Map) wallEnds(beside, ahead int) bool {
	return !m.lets(beside-ahead, onFoot) && m.lets(beside, onFoot)
}
