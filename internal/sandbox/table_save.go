package sandbox

import (
	"math"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/wire"
)

// writeEntries writes a table's content. write is given each value, and the key that leads to it.
// Removed keys are kept, since they decide the order of pairs if they come back.
func writeEntries(w *wire.Writer, table *lua.LTable, write func(v, key lua.LValue) error) (err error) {
	layout := layoutOf(table)
	w.Count(len(layout.array))
	for i := 0; i < len(layout.array) && err == nil; i++ {
		err = write(layout.array[i], integer(i+1))
	}
	w.Count(len(layout.keys))
	for i := 0; i < len(layout.keys) && err == nil; i++ {
		key := layout.keys[i]
		if err = write(key, lua.LString("(a key)")); err == nil {
			err = write(table.RawGetH(key), key)
		}
	}
	return err
}

// readEntries fills an empty table with what writeEntries wrote.
func readEntries(r *wire.Reader, table *lua.LTable, read func() lua.LValue) {
	layout := layoutOf(table)
	if layout.array = wire.ReadList(r, read); len(layout.array) > maxListLength {
		r.Failf("a list is too long")
	}
	count := r.Count()
	if count > 0 {
		room := min(count, 1024)
		layout.strdict, layout.keys, layout.k2i = make(map[string]lua.LValue, room), make([]lua.LValue, 0, room), make(map[lua.LValue]int, room)
	}
	for ; count > 0 && r.Err() == nil; count-- {
		setSaved(table, read(), read())
	}
}

// setSaved also gives a removed key its place in the order.
func setSaved(table *lua.LTable, key, value lua.LValue) {
	n, isNumber := key.(lua.LNumber)
	if _, inList := listIndex(key); key == lua.LNil || inList || isNumber && math.IsNaN(float64(n)) {
		return
	}
	if layout := layoutOf(table); key.Type() != lua.LTString && layout.dict == nil {
		layout.dict = map[lua.LValue]lua.LValue{}
	}
	if value == lua.LNil {
		table.RawSetH(key, lua.LTrue)
	}
	table.RawSetH(key, value)
}
