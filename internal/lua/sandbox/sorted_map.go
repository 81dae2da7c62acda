package sandbox

import (
	"iter"
	"slices"
	"sort"

	lua "github.com/yuin/gopher-lua"
)

// sortedMap holds values by whole numbers, in rising order. It is a sorted list cut into blocks, so
// that a change moves few items. Where the cuts lie is not saved, so no charge may depend on it.
type sortedMap struct {
	blocks [][]sortedItem // none is empty
	count  int
}

type sortedItem struct {
	key   int
	value lua.LValue
}

const maxBlockItems = 128

// search returns the place of the first item at or above a key. Above all keys, that is the end of
// the last block. The map must not be empty.
func (m *sortedMap) search(key int) (block, at int) {
	block = sort.Search(len(m.blocks)-1, func(i int) bool { return m.blocks[i+1][0].key > key })
	items := m.blocks[block]
	at = sort.Search(len(items), func(i int) bool { return items[i].key >= key })
	if at == len(items) && block+1 < len(m.blocks) {
		return block + 1, 0
	}
	return block, at
}

// ceiling returns the first item at or above a key, or nil.
func (m *sortedMap) ceiling(key int) *sortedItem {
	if m.count == 0 {
		return nil
	}
	if block, at := m.search(key); at < len(m.blocks[block]) {
		return &m.blocks[block][at]
	}
	return nil
}

// keyBelow returns the highest key under the given one, or 0.
func (m *sortedMap) keyBelow(key int) int {
	if m.count == 0 {
		return 0
	}
	switch block, at := m.search(key); {
	case at > 0:
		return m.blocks[block][at-1].key
	case block > 0:
		return m.blocks[block-1][len(m.blocks[block-1])-1].key
	}
	return 0
}

// find returns the item with a key, or nil.
func (m *sortedMap) find(key int) *sortedItem {
	if item := m.ceiling(key); item != nil && item.key == key {
		return item
	}
	return nil
}

// add stores a key that the map lacks.
func (m *sortedMap) add(key int, value lua.LValue) {
	item := sortedItem{key, value}
	if m.count++; m.count == 1 {
		m.blocks = [][]sortedItem{{item}}
		return
	}
	block, at := m.search(key)
	if items := m.blocks[block]; len(items) == maxBlockItems {
		const half = maxBlockItems / 2
		m.blocks = slices.Insert(m.blocks, block+1, slices.Clone(items[half:]))
		m.blocks[block] = slices.Clone(items[:half])
		if at > half {
			block, at = block+1, at-half
		}
	}
	m.blocks[block] = slices.Insert(m.blocks[block], at, item)
}

// remove drops a key that the map has.
func (m *sortedMap) remove(key int) {
	m.count--
	block, at := m.search(key)
	if items := m.blocks[block]; len(items) > 1 {
		m.blocks[block] = shrunk(slices.Delete(items, at, at+1))
	} else {
		m.blocks = shrunk(slices.Delete(m.blocks, block, block+1))
	}
}

// prepend adds items, in rising order, whose keys lie below all of the map's.
func (m *sortedMap) prepend(items []sortedItem) {
	var blocks [][]sortedItem
	for block := range slices.Chunk(items, maxBlockItems) {
		blocks = append(blocks, slices.Clone(block))
	}
	m.blocks, m.count = slices.Insert(m.blocks, 0, blocks...), m.count+len(items)
}

// dropFirst removes the lowest n keys.
func (m *sortedMap) dropFirst(n int) {
	m.count -= n
	whole := 0
	for ; n > 0 && n >= len(m.blocks[whole]); whole++ {
		n -= len(m.blocks[whole])
	}
	if whole > 0 {
		m.blocks = shrunk(slices.Delete(m.blocks, 0, whole))
	}
	if n > 0 {
		m.blocks[0] = shrunk(slices.Delete(m.blocks[0], 0, n))
	}
}

// all yields the items in rising order. The loop may change only their values.
func (m *sortedMap) all() iter.Seq[*sortedItem] {
	return func(yield func(*sortedItem) bool) {
		for _, items := range m.blocks {
			for i := range items {
				if !yield(&items[i]) {
					return
				}
			}
		}
	}
}

// shrunk gives back the room of a slice that is mostly unused.
func shrunk[T any](items []T) []T {
	if cap(items) <= 4*len(items)+8 {
		return items
	}
	return append(make([]T, 0, 2*len(items)), items...)
}
