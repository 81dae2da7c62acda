package grid

// candidate is a node that waits to be expanded.
type candidate struct {
	estimate   cost // no path through the node is shorter
	metresLeft int32
	node       int32
}

// before breaks ties towards the goal, so that a search follows one of many
// equal paths to its end instead of trying them all.
func (c candidate) before(other candidate) bool {
	return c.estimate < other.estimate || c.estimate == other.estimate && c.metresLeft < other.metresLeft
}

// frontier is a binary heap. container/heap would allocate for every entry.
type frontier []candidate

func (f *frontier) push(c candidate) {
	*f = append(*f, c)
	heap := *f
	hole := len(heap) - 1
	for hole > 0 && c.before(heap[(hole-1)/2]) {
		heap[hole] = heap[(hole-1)/2]
		hole = (hole - 1) / 2
	}
	heap[hole] = c
}

func (f *frontier) pop() candidate {
	heap, size := *f, len(*f)-1
	first, last := heap[0], heap[size]
	hole := 0
	for child := 1; child < size; child = 2*hole + 1 {
		if child+1 < size && heap[child+1].before(heap[child]) {
			child++
		}
		if !heap[child].before(last) {
			break
		}
		heap[hole] = heap[child]
		hole = child
	}
	heap[hole] = last
	*f = heap[:size]
	return first
}
