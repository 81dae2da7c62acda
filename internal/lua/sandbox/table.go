package sandbox

import (
	"iter"
	"math"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/wire"
)

// A table has a list part (table_list.go) and a hash part (table_hash.go). This file joins the two,
// and saves them.

func newTable(array, hash int) *lua.LTable {
	table := &lua.LTable{Metatable: lua.LNil}
	layout := layoutOf(table)
	if array > 0 {
		layout.array = make([]lua.LValue, 0, array)
	}
	if hash > 0 {
		layout.strdict = make(map[string]lua.LValue, hash)
		layout.keys = make([]lua.LValue, 0, hash)
	}
	return table
}

// rawGet is table[key] without metamethods.
func rawGet(table *lua.LTable, key lua.LValue) lua.LValue {
	l := layoutOf(table)
	if index, whole := wholeKey(key); whole {
		if slot := l.slot(index); slot != nil {
			return *slot
		}
		if index <= maxSparseIndex {
			return lua.LNil
		}
	}
	return l.hashed(key)
}

// rawItem is rawGet for any whole number.
func rawItem(table *lua.LTable, index int) lua.LValue {
	if array := layoutOf(table).array; index >= 1 && index <= len(array) {
		return array[index-1]
	}
	return rawGet(table, lua.LNumber(index))
}

// rawSet is table[key] = value without metamethods or a charge, for use between calls.
func rawSet(table *lua.LTable, key, value lua.LValue) {
	l := layoutOf(table)
	if _, present := l.replace(key, value); present || value == lua.LNil {
		return
	}
	if index, whole := wholeKey(key); whole && l.takes(index) {
		l.addItem(index, value)
	} else {
		l.setHashed(key, value)
	}
}

// replace changes or removes a key, if the table has it.
func (l *tableLayout) replace(key, value lua.LValue) (work int, present bool) {
	if index, whole := wholeKey(key); whole {
		switch slot := l.slot(index); {
		case slot != nil && value == lua.LNil:
			return l.removeItem(index), true
		case slot != nil:
			*slot = value
			return 0, true
		case index <= maxSparseIndex:
			return 0, false
		}
	}
	present = l.hashed(key) != lua.LNil
	if name, isString := key.(lua.LString); present && isString && value != lua.LNil {
		l.strdict[string(name)] = value
	} else if present {
		l.setHashed(key, value)
	}
	return 0, present
}

// RawSet stores a value without metamethods, and charges for the table's growth.
func RawSet(L *lua.LState, table *lua.LTable, key, value lua.LValue) {
	if t := threadOf(L); !t.replace(table, key, value) {
		t.addKey(table, key, value)
	}
}

// replace begins every store by a script. It does the store, and says so, if the table has the key.
func (t *thread) replace(table *lua.LTable, key, value lua.LValue) bool {
	t.chargeKey(key)
	t.vm.noteFieldWrite(table, key)
	work, present := layoutOf(table).replace(key, value)
	if work > 0 {
		t.charge(work, 0)
	}
	return present
}

func isValidKey(key lua.LValue) bool {
	n, isNumber := key.(lua.LNumber)
	return key != lua.LNil && (!isNumber || !math.IsNaN(float64(n)))
}

// addKey stores a key that replace did not find.
func (t *thread) addKey(table *lua.LTable, key, value lua.LValue) {
	if !isValidKey(key) {
		t.L.RawSet(table, key, value) // raises the error
	}
	if value == lua.LNil {
		return
	}
	if before := attachment[newKeyWatcher](table.Metatable); before != nil {
		(*before)(table)
	}
	l := layoutOf(table)
	if index, whole := wholeKey(key); whole && l.takes(index) {
		// The cost is known only afterwards. It is bounded by what the table held already.
		before := l.listBytes()
		work := l.addItem(index, value)
		t.charge(work, l.listBytes()-before)
		return
	}
	if _, known := l.placeOf(key); !known {
		if l.mostlyDead() {
			t.charge(4*len(l.keys), l.hashedCount()*hashKeyBytes)
			l.dropDeadKeys()
		}
		if len(l.keys) == 0 {
			t.charge(hashKeyCost, hashPartBytes)
		} else {
			t.charge(hashKeyCost, hashKeyBytes)
		}
	}
	l.setHashed(key, value)
}

// nextEntry returns the entry after key, or LNil at the end: first the list part in rising order,
// then the other keys in order of first insertion.
func nextEntry(L *lua.LState, table *lua.LTable, key lua.LValue) (lua.LValue, lua.LValue) {
	t, l := threadOf(L), layoutOf(table)
	index, inList := wholeKey(key)
	inList, from := inList || key == lua.LNil, 0
	if !inList || index > maxSparseIndex {
		t.chargeKey(key)
		if place, known := l.placeOf(key); known {
			inList, from = false, place+1
		} else if !inList && !l.released() {
			raisef(L, "bad-argument", "invalid key to 'next'")
		} else if !inList {
			return lua.LNil, lua.LNil
		}
	}
	if inList {
		if next, value := l.nextItem(index); next > 0 {
			t.charge(min(next-index-1, maxNewGap)/slotsPerInstruction, 0)
			return integer(next), value
		}
	}
	place, value, work := l.nextKey(from)
	if t.charge(work, 0); value == lua.LNil {
		return lua.LNil, lua.LNil
	}
	return l.keys[place], value
}

// entries yields a table's keys and values in the order of pairs, without a charge. The loop may
// change or remove entries, but not add any.
func entries(table *lua.LTable) iter.Seq2[lua.LValue, lua.LValue] {
	return func(yield func(key, value lua.LValue) bool) {
		l := layoutOf(table)
		for index, value := l.nextItem(0); index > 0; index, value = l.nextItem(index) {
			if !yield(integer(index), value) {
				return
			}
		}
		for place, value, _ := l.nextKey(0); value != lua.LNil; place, value, _ = l.nextKey(place + 1) {
			if !yield(l.keys[place], value) {
				return
			}
		}
	}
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

// Pairs yields a table's entries in the order of pairs, and charges the running call for the walk.
func Pairs(L *lua.LState, table *lua.LTable) iter.Seq2[lua.LValue, lua.LValue] {
	return func(yield func(key, value lua.LValue) bool) {
		key, value := nextEntry(L, table, lua.LNil)
		for key != lua.LNil && yield(key, value) {
			key, value = nextEntry(L, table, key)
		}
	}
}

// Entries is Pairs without a charge.
func Entries(table *lua.LTable) iter.Seq2[lua.LValue, lua.LValue] { return entries(table) }

// RawGet is table[key] without metamethods. The table's own methods miss sparse keys.
func RawGet(table *lua.LTable, key lua.LValue) lua.LValue { return rawGet(table, key) }

// Fill is RawSet without a charge, for a table that the host is building.
func Fill(table *lua.LTable, key, value lua.LValue) { rawSet(table, key, value) }

// FillField is Fill for a name.
func FillField(table *lua.LTable, name string, value lua.LValue) {
	rawSet(table, lua.LString(name), value)
}

// writeEntries writes a table's content. write is given each value, and the key that leads to it.
// Removed keys are kept, since they decide the order of pairs if they come back, and so is the end
// of the array, which decides what later stores cost.
func writeEntries(w *wire.Writer, table *lua.LTable, write func(v, key lua.LValue) error) (err error) {
	l := layoutOf(table)
	w.Count(len(l.array))
	for i := 0; i < len(l.array) && err == nil; i++ {
		err = write(l.array[i], integer(i+1))
	}
	w.Count(l.sparse().count)
	previous := len(l.array) + 1
	for item := range l.sparse().all() {
		if err != nil {
			break
		}
		w.Count(item.key - previous - 1)
		previous, err = item.key, write(item.value, integer(item.key))
	}
	w.Count(len(l.keys))
	for i := 0; i < len(l.keys) && err == nil; i++ {
		key := l.keys[i]
		if err = write(key, lua.LString("(a key)")); err == nil {
			err = write(l.hashed(key), key)
		}
	}
	return err
}

// readEntries fills an empty table with what writeEntries wrote. Version 1 has no sparse keys, and
// any number of nils in the array.
func readEntries(r *wire.Reader, table *lua.LTable, read func() lua.LValue) {
	l := layoutOf(table)
	l.array = wire.ReadList(r, read)
	previous := len(l.array) + 1
	for index := 1; index <= len(l.array); index++ {
		if l.array[index-1] == lua.LNil {
			l.closeGap(index)
		}
	}
	if r.Version() > 1 {
		for count := r.Count(); count > 0 && r.Err() == nil; count-- {
			skipped, _ := r.Below(maxIndex - previous)
			previous += skipped + 1
			if value := read(); value != lua.LNil {
				l.needExtra().sparse.add(previous, value)
			}
		}
	}
	for count := r.Count(); count > 0 && r.Err() == nil; count-- {
		key, value := read(), read()
		switch index, whole := wholeKey(key); {
		case key == lua.LNil:
			l.addPlace(lua.LNil)
		case !isValidKey(key) || whole && (index <= max(maxSparseIndex, len(l.array)) || l.slot(index) != nil):
			r.Failf("a table has the key %s out of place", describeKey(key))
		case value == lua.LNil:
			l.place(key)
		default:
			l.setHashed(key, value)
		}
	}
	if len(l.array) >= maxSparseIndex {
		l.absorb() // version 1 kept the rest of a long list as hash keys
	}
}
