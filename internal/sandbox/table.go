package sandbox

import (
	"iter"

	lua "github.com/yuin/gopher-lua"
)

// maxListLength is the last index that a table keeps in its list part. gopher-lua fills that part
// with nils up to any index stored in it, so by default one assignment can take a gigabyte. Larger
// indices go to the hash part, where everything but the length operator finds them.
const maxListLength = 1<<17 - 1

func newTable(array, hash int) *lua.LTable {
	table := &lua.LTable{Metatable: lua.LNil}
	layout := layoutOf(table)
	if array > 0 {
		layout.array = make([]lua.LValue, 0, array)
	}
	if hash > 0 {
		layout.strdict = make(map[string]lua.LValue, hash)
		layout.keys = make([]lua.LValue, 0, hash)
		layout.k2i = make(map[lua.LValue]int, hash)
	}
	return table
}

// listIndex reports whether a key belongs to the list part.
func listIndex(key lua.LValue) (int, bool) {
	n, ok := key.(lua.LNumber)
	if !ok || !(n >= 1 && n <= maxListLength) {
		return 0, false
	}
	return int(n), lua.LNumber(int(n)) == n
}

// prepareNewKey charges for storing a key that the table lacks. It also starts each part small,
// where gopher-lua would make room for 32 entries.
func (t *thread) prepareNewKey(table *lua.LTable, key lua.LValue) {
	if before := attachment[newKeyWatcher](table.Metatable); before != nil {
		(*before)(table)
	}
	layout := layoutOf(table)
	if index, ok := listIndex(key); ok {
		if added := index - len(layout.array); added > 0 {
			t.charge(added/slotsPerInstruction, added*listItemBytes)
		}
		if layout.array == nil {
			layout.array = make([]lua.LValue, 0, max(index, 4))
		}
		return
	}
	if _, known := layout.k2i[key]; known {
		return
	}
	if live := len(layout.strdict) + len(layout.dict); len(layout.keys) > 2*live+mostDeadKeys {
		t.charge(4*len(layout.keys), live*hashKeyBytes)
		dropDeadKeys(table)
	}
	if len(layout.keys) == 0 {
		t.charge(8, hashPartBytes)
	} else {
		t.charge(8, hashKeyBytes)
	}
	if _, isString := key.(lua.LString); isString && layout.strdict == nil {
		layout.strdict = map[string]lua.LValue{}
	} else if !isString && layout.dict == nil {
		layout.dict = map[lua.LValue]lua.LValue{}
	}
}

// mostDeadKeys is how many more removed keys than present ones a table may remember.
const mostDeadKeys = 32

// dropDeadKeys forgets removed keys, which gopher-lua keeps for ever so that next can go on from
// one. Lua lets that fail once a table gains a key, so that is when it is done.
func dropDeadKeys(table *lua.LTable) {
	layout := layoutOf(table)
	old := *layout
	layout.keys, layout.k2i = nil, map[lua.LValue]int{}
	layout.strdict, layout.dict = map[string]lua.LValue{}, map[lua.LValue]lua.LValue{}
	for _, key := range old.keys {
		value := old.dict[key]
		if name, isString := key.(lua.LString); isString {
			value = old.strdict[string(name)]
		}
		if value != nil {
			table.RawSetH(key, value)
		}
	}
}

// RawSet stores a value without metamethods, and charges for the table's growth.
func RawSet(L *lua.LState, table *lua.LTable, key, value lua.LValue) {
	t := threadOf(L)
	t.chargeKey(key)
	t.vm.noteWrite(table)
	if table.RawGet(key) == lua.LNil {
		t.prepareNewKey(table, key)
	}
	L.RawSet(table, key, value)
}

// ListBytes returns the room that a table has for whole numbers as keys.
func ListBytes(table *lua.LTable) int64 { return int64(cap(layoutOf(table).array)) * listItemBytes }

// rawItem reads any integer key. LTable.RawGetInt misses those outside the list part.
func rawItem(table *lua.LTable, index int) lua.LValue {
	if index >= 1 && index <= maxListLength {
		return table.RawGetInt(index)
	}
	return table.RawGetH(lua.LNumber(index))
}

// length is the # operator without metamethods. It drops trailing nils, so that none is searched twice.
func length(L *lua.LState, table *lua.LTable) int {
	layout := layoutOf(table)
	n := len(layout.array)
	for n > 0 && layout.array[n-1] == lua.LNil {
		n--
	}
	if n < len(layout.array) {
		layout.array = layout.array[:n]
	}
	if n == maxListLength && rawItem(table, n+1) != lua.LNil {
		raisef(L, "cannot take the length of a list of more than %d items", maxListLength)
	}
	return n
}

// nextEntry returns the entry after key, or LNil at the end: first the list, then the other keys in
// order of first insertion. Unlike LTable.Next it charges for the dead slots that it passes.
func nextEntry(L *lua.LState, table *lua.LTable, key lua.LValue) (lua.LValue, lua.LValue) {
	t, layout := threadOf(L), layoutOf(table)
	position := 0
	if index, inList := listIndex(key); inList || key == lua.LNil {
		for i := index; i < len(layout.array); i++ {
			if value := layout.array[i]; value != lua.LNil {
				t.charge((i-index)/slotsPerInstruction, 0)
				return integer(i + 1), value
			}
		}
		t.charge((len(layout.array)-index)/slotsPerInstruction, 0)
	} else {
		t.chargeKey(key)
		previous, known := layout.k2i[key]
		if !known {
			raisef(L, "invalid key to 'next'")
		}
		position = previous + 1
	}
	for _, key := range layout.keys[position:] {
		t.charge(2, 0)
		t.chargeKey(key)
		if value := table.RawGetH(key); value != lua.LNil {
			return key, value
		}
	}
	return lua.LNil, lua.LNil
}

// metafield reads a field of the metatable of a table or userdata, whether or not it is protected.
func metafield(v lua.LValue, name string) lua.LValue {
	var meta lua.LValue
	switch v := v.(type) {
	case *lua.LTable:
		meta = v.Metatable
	case *lua.LUserData:
		meta = v.Metatable
	}
	if meta, ok := meta.(*lua.LTable); ok {
		return meta.RawGetString(name)
	}
	return lua.LNil
}

// attach hides a Go value in a table that scripts never hold. It takes the place of the metatable,
// which gopher-lua ignores unless it is a table.
func attach(table *lua.LTable, value any) {
	table.Metatable = &lua.LUserData{Value: value, Metatable: lua.LNil}
}

// attachment returns what attach hid in v, or nil.
func attachment[T any](v lua.LValue) *T {
	if table, ok := v.(*lua.LTable); ok && table != nil {
		if holder, ok := table.Metatable.(*lua.LUserData); ok {
			value, _ := holder.Value.(*T)
			return value
		}
	}
	return nil
}

// rawGet is table[key] without metamethods.
func rawGet(table *lua.LTable, key lua.LValue) lua.LValue { return table.RawGet(key) }

// rawSet is table[key] = value without metamethods or a charge, for use between calls.
func rawSet(table *lua.LTable, key, value lua.LValue) { table.RawSet(key, value) }

// entries yields a table's keys and values in the order of pairs, without a charge. The loop may
// change or remove entries, but not add any.
func entries(table *lua.LTable) iter.Seq2[lua.LValue, lua.LValue] {
	return func(yield func(key, value lua.LValue) bool) {
		layout := layoutOf(table)
		for i, value := range layout.array {
			if value != lua.LNil && !yield(integer(i+1), value) {
				return
			}
		}
		for _, key := range layout.keys {
			if value := table.RawGetH(key); value != lua.LNil && !yield(key, value) {
				return
			}
		}
	}
}
