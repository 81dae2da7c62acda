package bindings

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/fault"
)

// vector is the Go value of a Lua vector.
type vector blackboard.Vec

func (vector) LuaType() string { return "vector" }

// vectorBytes is what a script is charged for a new vector.
const vectorBytes = 72

func (rt *runtime) newVector(v blackboard.Vec) lua.LValue {
	return rt.vm.UserData(vector(v), rt.vectorMeta)
}

func (rt *runtime) giveVector(L *lua.LState, v blackboard.Vec) int {
	rt.vm.Charge(L, 4, vectorBytes)
	return give(L, rt.newVector(v))
}

func asVector(v lua.LValue) (blackboard.Vec, bool) {
	value, ok := userValue[vector](v)
	return blackboard.Vec(value), ok
}

func (rt *runtime) vectorArgument(L *lua.LState, n int, function string) blackboard.Vec {
	v, ok := asVector(L.Get(n))
	if !ok {
		rt.wrongArgument(L, n, function, "vector")
	}
	return v
}

// vec is bt.vec.
func (rt *runtime) vec(L *lua.LState) int {
	v := blackboard.Vec{X: rt.numberArgument(L, 1, "bt.vec"), Y: rt.numberArgument(L, 2, "bt.vec")}
	if L.Get(3) != lua.LNil {
		v.Z = rt.numberArgument(L, 3, "bt.vec")
	}
	return rt.giveVector(L, v)
}

func (rt *runtime) newVectorMeta() *lua.LTable {
	receiver := func(L *lua.LState, method string, arguments int) blackboard.Vec {
		v, ok := asVector(L.Get(1))
		if !ok || L.GetTop() == arguments {
			rt.missingColon(L, "v", method)
		}
		return v
	}
	methods := rt.pureTable(map[string]lua.LGFunction{
		"Length":     func(L *lua.LState) int { return give(L, lua.LNumber(receiver(L, "Length", 0).Length())) },
		"Normalized": func(L *lua.LState) int { return rt.giveVector(L, receiver(L, "Normalized", 0).Normalized()) },
		"Distance": func(L *lua.LState) int {
			return give(L, lua.LNumber(receiver(L, "Distance", 1).Distance(rt.vectorArgument(L, 2, "v:Distance"))))
		},
		"Dot": func(L *lua.LState) int {
			return give(L, lua.LNumber(receiver(L, "Dot", 1).Dot(rt.vectorArgument(L, 2, "v:Dot"))))
		},
	})
	return rt.table(map[string]lua.LGFunction{
		"__index": func(L *lua.LState) int {
			v, _ := asVector(L.Get(1))
			switch name, _ := L.Get(2).(lua.LString); name {
			case "x":
				return give(L, luaNumber(v.X))
			case "y":
				return give(L, luaNumber(v.Y))
			case "z":
				return give(L, luaNumber(v.Z))
			}
			return give(L, rt.member(L, "a vector", methods, "x", "y", "z"))
		},
		"__newindex": func(L *lua.LState) int {
			rt.vm.Fail(L, "read-only", "a vector cannot be changed; make a new one with bt.vec")
			return 0
		},
		"__add": rt.vectorOperator("add", false, func(a, b float64) float64 { return a + b }),
		"__sub": rt.vectorOperator("subtract", false, func(a, b float64) float64 { return a - b }),
		"__mul": rt.vectorOperator("multiply", true, func(a, b float64) float64 { return a * b }),
		"__div": rt.vectorOperator("divide", true, func(a, b float64) float64 { return a / b }),
		"__unm": func(L *lua.LState) int {
			v, _ := asVector(L.Get(1))
			return rt.giveVector(L, blackboard.Vec{}.Sub(v))
		},
		"__eq": func(L *lua.LState) int {
			a, _ := asVector(L.Get(1))
			b, _ := asVector(L.Get(2))
			return give(L, lua.LBool(a == b))
		},
		"__tostring": func(L *lua.LState) int {
			v, _ := asVector(L.Get(1))
			rt.vm.Charge(L, 60, 64)
			return give(L, lua.LString(blackboard.VectorValue(v).String()))
		},
	})
}

// vectorOperator works axis by axis. With scales, a number counts for each axis.
func (rt *runtime) vectorOperator(verb string, scales bool, op func(a, b float64) float64) lua.LGFunction {
	return func(L *lua.LState) int {
		var sides [2]blackboard.Vec
		for i := range sides {
			v, ok := asVector(L.Get(i + 1))
			if n, isNumber := L.Get(i + 1).(lua.LNumber); isNumber && scales {
				v, ok = blackboard.Vec{X: float64(n), Y: float64(n), Z: float64(n)}, true
			}
			if !ok {
				rt.vm.Fail(L, "wrong-type", "cannot %s a %s and a %s", verb, typeName(L.Get(1)), typeName(L.Get(2)))
			}
			sides[i] = v
		}
		a, b := sides[0], sides[1]
		result := blackboard.Vec{X: op(a.X, b.X), Y: op(a.Y, b.Y)}
		if a.Z != 0 || b.Z != 0 { // flat vectors stay flat, also when divided
			result.Z = op(a.Z, b.Z)
		}
		return rt.giveVector(L, result)
	}
}

// member serves the rest of an __index: it returns the method that was asked
// for, or raises an error that suggests one of the methods or fields.
func (rt *runtime) member(L *lua.LState, owner string, methods *lua.LTable, fields ...string) lua.LValue {
	method := methods.RawGet(L.Get(2))
	if method == lua.LNil {
		name := ShowKey(L.Get(2))
		for known := range Entries(methods) {
			fields = append(fields, known.String())
		}
		rt.vm.Fail(L, rt.fieldErrorCode(L, "unknown-field"), "%s has no field %.80q%s", owner, name, fault.Suggest(name, fields))
	}
	return method
}

// ShowKey gives a table's key for an error, without an address.
func ShowKey(key lua.LValue) string {
	switch key.(type) {
	case lua.LString, lua.LNumber, lua.LBool:
		return key.String()
	}
	return typeName(key)
}
