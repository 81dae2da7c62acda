package sandbox

import (
	lua "github.com/yuin/gopher-lua"
)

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
