package sandbox

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/lua/compile"
)

// lookup counts the tables in which a key is sought in vain.
type lookup struct {
	key    lua.LValue
	misses int
}

// Lookup is table[name], for use outside any call. distance is how many tables lacked the field
// before it was found, with those that __index functions have asked.
func (vm *VM) Lookup(table *lua.LTable, name string) (value lua.LValue, distance int, cost Cost, err *Error) {
	l := &lookup{key: lua.LString(name)}
	value, runsCode := l.follow(table)
	if !runsCode {
		return value, l.misses, Cost{}, nil
	}
	vm.lookup = l
	vm.Apart(func() {
		value, err = vm.Call(goFunction(func(L *lua.LState) int {
			L.Push(Index(L, table, l.key))
			return 1
		}))
		cost = vm.Spent()
	})
	vm.lookup = nil
	return value, l.misses, cost, err
}

// follow goes along __index for as long as that is a table.
func (l *lookup) follow(object lua.LValue) (value lua.LValue, runsCode bool) {
	for range lua.MaxTableGetLoop {
		table, isTable := object.(*lua.LTable)
		if !isTable {
			return lua.LNil, object.Type() == lua.LTFunction
		}
		if value := rawGet(table, l.key); value != lua.LNil {
			return value, false
		}
		l.misses++
		object = metafield(table, "__index")
	}
	return lua.LNil, false
}

// see is shown each instruction of an __index function before it executes.
func (l *lookup) see(t *thread, f *frame, i compile.Instruction) {
	if op := i.Op(); (op == lua.OP_GETTABLE || op == lua.OP_GETTABLEKS) && t.operand(f, i.C()) == l.key {
		l.follow(t.operand(f, i.B()))
	}
}
