package grid

import "math"

const (
	noNode      = -1
	fewestSlots = 32
)

// node is what a search knows of one cell.
type node struct {
	cost     cost // of the shortest way found from the start
	parent   int32
	slot     uint32 // where the table refers to this node
	x, y     int16
	arrival  direction
	expanded bool
}

func (n *node) cell() Cell { return Cell{int(n.x), int(n.y)} }

// nodeTable holds the nodes of one search. A search meets few of a map's
// cells, so a hash table is far smaller than an array by cell, and stays in
// the processor's cache.
type nodeTable struct {
	list  []node
	slots []int32 // 1 + a place in list, or 0; a power of two long, at most half full
}

// reset empties the table, in time that follows the last search and not the largest.
func (t *nodeTable) reset() {
	for i := range t.list {
		t.slots[t.list[i].slot] = 0
	}
	t.list = t.list[:0]
}

// at returns the place in list of a cell's node, adding one if there is none.
func (t *nodeTable) at(c Cell) int32 {
	if 2*len(t.list) >= len(t.slots) {
		t.grow()
	}
	slot := t.slotFor(c)
	if t.slots[slot] == 0 {
		t.list = append(t.list, node{cost: math.MaxInt64, parent: noNode, slot: slot, x: int16(c.X), y: int16(c.Y)})
		t.slots[slot] = int32(len(t.list))
	}
	return t.slots[slot] - 1
}

// slotFor returns the slot that a cell has, or else the empty one that it would get.
func (t *nodeTable) slotFor(c Cell) uint32 {
	const goldenRatio = 0x9E3779B97F4A7C15 // its fraction in 64 bits, which scatters near keys
	mask := uint32(len(t.slots) - 1)
	slot := uint32(uint64(c.Y*MaxSide+c.X)*goldenRatio>>36) & mask
	for t.slots[slot] != 0 && t.list[t.slots[slot]-1].cell() != c {
		slot = (slot + 1) & mask
	}
	return slot
}

func (t *nodeTable) grow() {
	t.slots = make([]int32, max(fewestSlots, 2*len(t.slots)))
	for i := range t.list {
		n := &t.list[i]
		n.slot = t.slotFor(n.cell())
		t.slots[n.slot] = int32(i + 1)
	}
}
