package sandbox

import (
	lua "github.com/yuin/gopher-lua"
)

// newStringMetatable builds the metatable of all strings, which no script can reach. Its arithmetic
// replaces gopher-lua's, which reads "010" as octal and parses long strings free of charge.
func newStringMetatable(stringTable *lua.LTable) *lua.LTable {
	methods := copyLibrary(stringTable)
	methods.Metatable = library{"__index": goFunction(findAddedStringMethod)}.table()
	meta := library{"__index": methods}
	for operator, event := range map[string]string{"+": "__add", "-": "__sub", "*": "__mul", "/": "__div", "^": "__pow"} {
		meta[event] = stringArithmetic(event, arithmetic[operator])
	}
	meta["__unm"] = goFunction(negateString)
	return meta.table()
}

// findAddedStringMethod lets a mod that defines string.trim write s:trim(), unseen by other mods.
func findAddedStringMethod(L *lua.LState) int {
	method := lua.LNil
	if caller := stateOf(L).currentFrame.Parent; caller != nil && isScript(caller.Fn) {
		if own, ok := caller.Fn.Env.RawGetString("string").(*lua.LTable); ok {
			method = rawGet(own, L.Get(2))
		}
	}
	L.Push(method)
	return 1
}

func stringArithmetic(event string, operate func(a, b float64) float64) *lua.LFunction {
	return goFunction(func(L *lua.LState) int {
		left, right := L.Get(1), L.Get(2)
		a, leftOK := toNumber(L, left)
		b, rightOK := toNumber(L, right)
		switch handler := metafield(right, event); {
		case leftOK && rightOK:
			L.Push(lua.LNumber(operate(a, b)))
		case handler != lua.LNil:
			L.Push(callFunction(L, handler, left, right))
		default:
			raiseArithmeticError(L)
		}
		return 1
	})
}

func negateString(L *lua.LState) int {
	n, ok := toNumber(L, L.Get(1))
	if !ok {
		raiseArithmeticError(L)
	}
	L.Push(lua.LNumber(-n))
	return 1
}

// raiseArithmeticError blames the instruction that invoked the running metamethod.
func raiseArithmeticError(L *lua.LState) {
	t := threadOf(L)
	f := t.state.currentFrame.Parent
	raise(L, t.explainArithmetic(f, f.executing()))
}
