package sandbox

import (
	lua "github.com/yuin/gopher-lua"
)

// chainStepCost covers searching one table and its metatable, here and again in the interpreter.
const chainStepCost = 8

// meterLookup pays for a long key, and for each step along __index after the first.
func (t *thread) meterLookup(object, key lua.LValue) {
	t.chargeKey(key)
	if table, ok := object.(*lua.LTable); !ok || table.Metatable == lua.LNil {
		return // only a table's metatable is a script's to choose
	}
	if parent, ok := metafield(object, "__index").(*lua.LTable); !ok || parent.Metatable == lua.LNil {
		return
	}
	for depth := range lua.MaxTableGetLoop {
		if table, ok := object.(*lua.LTable); ok && rawGet(table, key) != lua.LNil {
			return
		}
		if object = metafield(object, "__index"); object == lua.LNil {
			return
		}
		t.chargeKey(key)
		if depth > 0 {
			t.charge(chainStepCost, 0)
		}
	}
}

// meterOpenUpvalues pays for walks along the list of every captured variable on the stack, which
// gopher-lua makes to close any of them or to find one.
func (t *thread) meterOpenUpvalues(walks int) {
	open := 0
	for u := t.state.uvcache; u != nil && walks > 0; u = u.next {
		open++
	}
	if open >= slotsPerInstruction {
		t.charge(open/slotsPerInstruction*(walks+1), 0)
	}
}
