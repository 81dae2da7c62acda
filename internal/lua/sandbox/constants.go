package sandbox

import (
	"reflect"
	"weak"

	lua "github.com/yuin/gopher-lua"
)

// maxConstants bounds the tables and variables that tracked calls may ever rely on. It also
// bounds the calls of VM.Changed, since each can change only once.
const maxConstants = 4096

// constant names a table or a variable without keeping it alive. One field is set.
type constant struct {
	table   weak.Pointer[lua.LTable]
	upvalue weak.Pointer[lua.Upvalue]
}

// constants is what tracked calls have read. An object counts as constant until it is first written.
type constants struct {
	written map[constant]bool
	// filter has a bit for the address of each that is still constant, so that nearly every write
	// is ruled out with one test. A false hit only costs time.
	filter [64]uint64
}

// filterBit places an object in a filter whose number of words is a power of two.
func filterBit(object any, words int) (word int, bit uint64) {
	hash := uint64(reflect.ValueOf(object).Pointer()) * 0x9e3779b97f4a7c15
	return int(hash>>30) & (words - 1), 1 << (hash >> 58)
}

// watch tells whether an object still counts as constant, and if so watches it from now on.
func (c *constants) watch(name constant, object any) bool {
	written, known := c.written[name]
	if known || len(c.written) == maxConstants {
		return known && !written
	}
	if c.written == nil {
		c.written = map[constant]bool{}
	}
	c.written[name] = false
	word, bit := filterBit(object, len(c.filter))
	c.filter[word] |= bit
	return true
}

func (c *constants) mayHold(object any) bool {
	if c.written == nil {
		return false
	}
	word, bit := filterBit(object, len(c.filter))
	return c.filter[word]&bit != 0
}

// noteWrite must come before any change to a table's content or metatable.
func (vm *VM) noteWrite(table *lua.LTable) { vm.noteFieldWrite(table, nil) }

// noteFieldWrite is noteWrite for one field.
func (vm *VM) noteFieldWrite(table *lua.LTable, key lua.LValue) {
	vm.noteLoadedWrite(table, key)
	if vm.constants.mayHold(table) {
		vm.markWritten(constant{table: weak.Make(table)})
	}
}

func (vm *VM) noteUpvalueWrite(u *lua.Upvalue) {
	vm.noteLoadedWrite(u, lua.LNil)
	if vm.constants.mayHold(u) {
		vm.markWritten(constant{upvalue: weak.Make(u)})
	}
}

func (vm *VM) markWritten(name constant) {
	if written, known := vm.constants.written[name]; known && !written {
		vm.constants.written[name] = true
		if vm.Changed != nil {
			vm.Changed()
		}
	}
}

// newKeyWatcher is attached to a metatable by WatchNewKeys.
type newKeyWatcher func(*lua.LTable)

// WatchNewKeys has a function called before any table with that metatable gains a key. Scripts
// must be unable to get the metatable.
func WatchNewKeys(meta *lua.LTable, before func(*lua.LTable)) {
	attach(meta, new(newKeyWatcher(before)))
}

// ForgetConstants starts afresh, for a host that has dropped all cached results.
func (vm *VM) ForgetConstants() { vm.constants = constants{} }
