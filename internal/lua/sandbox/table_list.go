package sandbox

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// gopher-lua fills a table's array with nils up to any index that is stored, so one assignment
// could take a gigabyte. Here the array holds only the keys that lie close together from 1 on, and
// a sorted map holds those beyond. The two make up the list part, and these rules hold for it:
//
//   - The array does not end in nil, and has no more than maxGap nils in a row.
//   - The key just after the array's end is absent.
//   - A key above maxSparseIndex enters only by continuing the array. Otherwise it is a hash key.
//
// So gopher-lua's own methods must never be given a script's number as a key.
const (
	// maxSparseIndex is the highest key that pairs and # count to the list even when it stands
	// alone. Scripts see it in the order of pairs, and so recordings depend on it.
	maxSparseIndex = 1<<17 - 1

	maxIndex = 1<<30 - 1 // no memory holds a longer array, and twice this fits any int

	// The array grows across a gap of up to maxNewGap nils, and is cut at one of more than maxGap.
	// They differ so that a key which comes and goes does not move all the others each time.
	maxNewGap = 8
	maxGap    = 32
)

// tableExtra is what few tables need. A lua.LTable has no field for it, so it lies in the spare slot
// just after the array's end, where gopher-lua never reads.
type tableExtra struct {
	lua.LValue            // only so that it fits the slot
	sparse     sortedMap  // the list part's keys beyond the array
	liveKeys   *sortedMap // see nextKey
}

// noItems stands for the sparse keys of a table that has none. It is never written.
var noItems sortedMap

func (l *tableLayout) extra() *tableExtra {
	if n := len(l.array); n < cap(l.array) {
		extra, _ := l.array[:n+1][n].(*tableExtra)
		return extra
	}
	return nil
}

func (l *tableLayout) needExtra() *tableExtra {
	extra := l.extra()
	if extra == nil {
		extra = &tableExtra{}
		l.array = append(l.array, extra)[:len(l.array)]
	}
	return extra
}

func (l *tableLayout) sparse() *sortedMap {
	if extra := l.extra(); extra != nil {
		return &extra.sparse
	}
	return &noItems
}

// resize cuts the array, or extends it with nils.
func (l *tableLayout) resize(n int) {
	extra, array := l.extra(), l.array
	if extra != nil {
		array[:len(array)+1][len(array)] = nil
	}
	if n < len(array) {
		clear(array[n:])
		array = shrunk(array[:n])
	} else if n > cap(array) {
		array = slices.Grow(array, max(n, 4)-len(array))
	}
	for len(array) < n {
		array = append(array, lua.LNil)
	}
	if extra != nil {
		array = append(array, extra)[:n]
	}
	l.array = array
}

// wholeKey returns a key as an index, if an array could be that long.
func wholeKey(key lua.LValue) (int, bool) {
	n, ok := key.(lua.LNumber)
	if !ok || !(n >= 1 && n <= maxIndex) {
		return 0, false
	}
	return int(n), lua.LNumber(int(n)) == n
}

// slot returns where the list part keeps the value of an index from 1 on, or nil if it has none.
func (l *tableLayout) slot(index int) *lua.LValue {
	if index <= len(l.array) {
		if slot := &l.array[index-1]; *slot != lua.LNil {
			return slot
		}
	} else if item := l.sparse().find(index); item != nil {
		return &item.value
	}
	return nil
}

// takes tells whether an index that the table lacks would go to the list part.
func (l *tableLayout) takes(index int) bool {
	return index <= maxSparseIndex || index <= len(l.array)+1
}

// reaches tells whether an array of length n may grow to an index beyond it.
func reaches(n, index int) bool {
	return index == n+1 || index <= min(n+1+maxNewGap, maxSparseIndex)
}

// Costs in instructions.
const (
	sparseKeyCost = 4 // adding or removing a key beyond the array
	movedKeyCost  = 2 // moving one into the array or out of it

	// Adding a key to a large map costs one more for each so many, as it may move the map's blocks.
	sparseKeysPerInstruction = 1 << 16
)

// addItem stores an index that the table lacks and the list part takes. Like the other methods that
// can move many items, it returns its work in instructions.
func (l *tableLayout) addItem(index int, value lua.LValue) (work int) {
	switch n := len(l.array); {
	case index <= n:
		l.array[index-1] = value
		return 0
	case reaches(n, index):
		l.extend(index, value)
		return (index-n)/slotsPerInstruction + l.absorb()
	}
	l.needExtra().sparse.add(index, value)
	return sparseKeyCost + l.sparse().count/sparseKeysPerInstruction
}

// extend makes a value the array's last.
func (l *tableLayout) extend(index int, value lua.LValue) {
	l.resize(index)
	l.array[index-1] = value
	if index > maxSparseIndex && len(l.dict) < len(l.keys) {
		l.forgetKey(lua.LNumber(index))
	}
}

// absorb moves into the array the keys that it now reaches.
func (l *tableLayout) absorb() (work int) {
	for {
		if sparse := l.sparse(); sparse.count > 0 {
			moved := 0
			for item := range sparse.all() {
				if !reaches(len(l.array), item.key) {
					break
				}
				l.extend(item.key, item.value)
				moved++
			}
			sparse.dropFirst(moved)
			work += moved * movedKeyCost
		}
		if len(l.array) < maxSparseIndex || len(l.dict) == 0 {
			return work
		}
		next := lua.LNumber(len(l.array) + 1)
		value := l.dict[next]
		if value == nil {
			return work
		}
		l.setHashed(next, lua.LNil)
		l.extend(int(next), value)
		if work += hashKeyCost; l.mostlyDead() {
			work += 4 * len(l.keys)
			l.dropDeadKeys()
		}
	}
}

// removeItem drops an index that the list part has.
func (l *tableLayout) removeItem(index int) (work int) {
	if index > len(l.array) {
		l.sparse().remove(index)
		return sparseKeyCost
	}
	l.array[index-1] = lua.LNil
	return l.closeGap(index)
}

// closeGap ends the array before the nils around an index, if they are its last or too many.
func (l *tableLayout) closeGap(index int) (work int) {
	start, end := index-1, index
	for start > 0 && l.array[start-1] == lua.LNil {
		start--
	}
	for end < len(l.array) && l.array[end] == lua.LNil {
		end++
	}
	if end == len(l.array) {
		l.resize(start)
		return 0
	}
	if end-start <= maxGap {
		return 0
	}
	rest := make([]sortedItem, 0, len(l.array)-end)
	for i := end; i < len(l.array); i++ {
		if value := l.array[i]; value != lua.LNil {
			rest = append(rest, sortedItem{i + 1, value})
		}
	}
	l.resize(start)
	l.needExtra().sparse.prepend(rest)
	return len(rest) * movedKeyCost
}

// nextItem returns the list part's first entry above an index, or 0.
func (l *tableLayout) nextItem(index int) (int, lua.LValue) {
	for i := index; i < len(l.array); i++ {
		if value := l.array[i]; value != lua.LNil {
			return i + 1, value
		}
	}
	if item := l.sparse().ceiling(index + 1); item != nil {
		return item.key, item.value
	}
	return 0, lua.LNil
}

// listBytes is the size of the list part, as the budget counts it.
func (l *tableLayout) listBytes() int {
	bytes := len(l.array) * listItemBytes
	if count := l.sparse().count; count > 0 {
		bytes += sparsePartBytes + count*sparseKeyBytes
	}
	return bytes
}

// length is the # operator without metamethods. Of the borders that Lua allows, it gives the highest
// key up to maxSparseIndex, or the end of the list that runs on from there.
func length(L *lua.LState, table *lua.LTable) int {
	l := layoutOf(table)
	n := max(len(l.array), l.sparse().keyBelow(maxSparseIndex+1))
	for step := 1; n >= maxSparseIndex && n < maxIndex && rawItem(table, n+1) != lua.LNil; {
		charge(L, 2, 0)
		if step <= maxIndex-n && rawItem(table, n+step) != lua.LNil {
			n, step = n+step, 2*step
		} else {
			step /= 2
		}
	}
	return n
}
