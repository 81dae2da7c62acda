package sandbox

import (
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
			raisef(L, "invalid value (%s) at index %d in table for 'concat'", vmOf(L).typeName(item), i)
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
		raisef(L, "wrong number of arguments to 'insert'")
	}
	if end > maxListLength {
		raisef(L, "cannot insert into a list of %d items", maxListLength)
	}
	if position < end {
		first := max(position, 1)
		charge(L, (end-first)/movedPerInstruction, 0)
		RawSet(L, table, integer(end), lua.LFalse) // makes room
		items := layoutOf(table).array
		copy(items[first:end], items[first-1:])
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
	charge(L, (last-position)/movedPerInstruction, 0)
	items := layoutOf(table).array
	L.Push(items[position-1])
	copy(items[position-1:], items[position:])
	items[last-1] = lua.LNil
	return 1
}
