package sandbox

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

func tableLibrary() library {
	return library{
		"concat":   goFunction(tableConcat),
		"foreach":  goFunction(tableForEach),
		"foreachi": goFunction(tableForEachItem),
		"getn":     goFunction(tableGetN),
		"insert":   goFunction(tableInsert),
		"maxn":     goFunction(tableMaxN),
		"remove":   goFunction(tableRemove),
		"sort":     goFunction(tableSort),
	}
}

func tableConcat(L *lua.LState) int {
	separator, table, first := optString(L, 2, ""), checkReadable(L, 1), optInt(L, 3, 1)
	var last int
	if L.Get(4) == lua.LNil {
		last = length(L, table)
	} else {
		last = checkInt(L, 4)
	}
	var parts []string
	size := 0
	for i := int64(first); i <= int64(last); i++ {
		item := rawItem(table, int(i))
		charge(L, 4, stringBytes)
		if item.Type() == lua.LTNumber {
			charge(L, numberFormatCost, 0)
		}
		text, ok := asString(item)
		if !ok {
			raisef(L, "bad-argument", "invalid value (%s) at index %d in table for 'concat'", vmOf(L).typeName(item), i)
		}
		if len(parts) > 0 {
			size += len(separator)
		}
		size += len(text)
		checkStringSize(L, size)
		parts = append(parts, text)
	}
	reserveString(L, size)
	L.Push(lua.LString(strings.Join(parts, separator)))
	return 1
}

func checkFunction(L *lua.LState, n int) lua.LValue {
	if L.Get(n).Type() != lua.LTFunction {
		typeError(L, n, "function")
	}
	return L.Get(n)
}

func tableForEach(L *lua.LState) int {
	table, visit := checkReadable(L, 1), checkFunction(L, 2)
	for key, value := range Pairs(L, table) {
		charge(L, 4, 0)
		if result := callFunction(L, visit, key, value); result != lua.LNil {
			L.Push(result)
			return 1
		}
	}
	return 0
}

func tableForEachItem(L *lua.LState) int {
	table, visit := checkReadable(L, 1), checkFunction(L, 2)
	for i := range length(L, table) {
		if result := callFunction(L, visit, integer(i+1), rawItem(table, i+1)); result != lua.LNil {
			L.Push(result)
			return 1
		}
	}
	return 0
}

func tableGetN(L *lua.LState) int {
	L.Push(integer(length(L, checkReadable(L, 1))))
	return 1
}

func tableMaxN(L *lua.LState) int {
	var largest lua.LNumber
	for key := range Pairs(L, checkReadable(L, 1)) {
		charge(L, 3, 0)
		if n, ok := key.(lua.LNumber); ok {
			largest = max(largest, n)
		}
	}
	L.Push(largest)
	return 1
}

// movedPerInstruction is how many items of a list one copy shifts in the time of an instruction.
const movedPerInstruction = 16

func tableInsert(L *lua.LState) int {
	table := checkWritable(L, 1)
	end := length(L, table) + 1
	position := end
	switch L.GetTop() {
	case 2:
	case 3:
		position = checkInt(L, 2)
	default:
		raisef(L, "bad-argument", "wrong number of arguments to 'insert'")
	}
	if position < end {
		first := max(position, 1)
		if l := layoutOf(table); end == len(l.array)+1 {
			charge(L, (end-first)/movedPerInstruction, 0)
			RawSet(L, table, integer(end), lua.LFalse) // makes room
			copy(l.array[first:end], l.array[first-1:])
			l.array[first-1] = lua.LFalse // so that a nil stored here counts as a removal
		} else {
			shiftSparse(L, table, first, end-1, 1)
		}
		for i := first; i > position; i-- { // Lua 5.1 shifts the keys below 1 too
			charge(L, 20, 0)
			RawSet(L, table, integer(i), rawItem(table, i-1))
		}
	}
	RawSet(L, table, integer(position), L.Get(-1))
	return 0
}

func tableRemove(L *lua.LState) int {
	table := checkWritable(L, 1)
	last := length(L, table)
	position := optInt(L, 2, last)
	if position < 1 || position > last {
		return 0
	}
	L.Push(rawItem(table, position))
	l := layoutOf(table)
	if last > len(l.array) {
		RawSet(L, table, integer(position), lua.LNil)
		shiftSparse(L, table, position+1, last, -1)
		return 1
	}
	charge(L, (last-position)/movedPerInstruction, 0)
	copy(l.array[position-1:], l.array[position:])
	work := l.removeItem(last)
	if position <= len(l.array) && l.array[position-1] == lua.LNil { // two gaps may have met
		work += l.closeGap(position)
	}
	charge(L, work, 0)
	return 1
}

// shiftSparse moves the items from first to last by one index, up or down, into a free one.
func shiftSparse(L *lua.LState, table *lua.LTable, first, last, by int) {
	var items []sortedItem
	for index := first; index <= last; index++ {
		charge(L, 2, 0)
		if value := rawItem(table, index); value != lua.LNil {
			items = append(items, sortedItem{index, value})
		} else if next, _ := layoutOf(table).nextItem(index); index < maxSparseIndex && next > 0 {
			index = min(next, maxSparseIndex) - 1
		}
	}
	if by > 0 {
		slices.Reverse(items)
	}
	for i, item := range items {
		RawSet(L, table, integer(item.key+by), item.value)
		if i+1 == len(items) || items[i+1].key+by != item.key {
			RawSet(L, table, integer(item.key), lua.LNil)
		}
	}
}

// tableSort sorts a copy of the list, so a comparator that fails or alters the table loses no item.
func tableSort(L *lua.LState) int {
	table := checkWritable(L, 1)
	count := length(L, table)
	less := func(a, b lua.LValue) bool { return lessThan(L, a, b) }
	if L.Get(2) != lua.LNil {
		comparator := checkFunction(L, 2)
		less = func(a, b lua.LValue) bool { return lua.LVAsBool(callFunction(L, comparator, a, b)) }
	}
	charge(L, 4+4*count, count*listItemBytes)
	items := make([]lua.LValue, count)
	for i := range items {
		items[i] = rawItem(table, i+1)
	}
	mergeSort(items, make([]lua.LValue, count/2), less)
	for i, item := range items {
		RawSet(L, table, integer(i+1), item)
	}
	return 0
}

// mergeSort is stable, and ends with a permutation of the items whatever less answers. It is not
// the standard library's, because scripts see the order of comparisons and pay for each.
func mergeSort(items, scratch []lua.LValue, less func(a, b lua.LValue) bool) {
	if len(items) < 2 {
		return
	}
	middle := len(items) / 2
	mergeSort(items[:middle], scratch, less)
	mergeSort(items[middle:], scratch, less)
	left, right := scratch[:copy(scratch, items[:middle])], items[middle:]
	for i := 0; len(left) > 0; i++ {
		if len(right) > 0 && less(right[0], left[0]) {
			items[i], right = right[0], right[1:]
		} else {
			items[i], left = left[0], left[1:]
		}
	}
}

// lessThan is the < operator.
func lessThan(L *lua.LState, a, b lua.LValue) bool {
	charge(L, 2, 0)
	if a.Type() != b.Type() {
		raise(L, vmOf(L).describeComparison(a, b))
	}
	switch a := a.(type) {
	case lua.LNumber:
		return a < b.(lua.LNumber)
	case lua.LString:
		charge(L, min(len(a), len(b.(lua.LString)))/copiedPerInstruction, 0)
		return a < b.(lua.LString)
	}
	charge(L, 4, 0)
	handler := metafield(a, "__lt")
	if handler == lua.LNil || handler != metafield(b, "__lt") {
		raise(L, vmOf(L).describeComparison(a, b))
	}
	return lua.LVAsBool(callFunction(L, handler, a, b))
}
