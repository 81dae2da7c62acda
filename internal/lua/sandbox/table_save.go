package sandbox

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/wire"
)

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
			l.addEmptyPlace()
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
