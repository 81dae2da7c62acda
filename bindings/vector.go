package bindings

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host/blackboard"
)

// vector is the Go value of a Lua vector.
type vector struct{ blackboard.Vec }

func (*vector) LuaType() string { return "vector" }

// String goes into the hashes that saves hold of conditions, so it must not change.
func (v *vector) String() string { return fmt.Sprintf("{%v %v %v}", v.X, v.Y, v.Z) }

// vectorBytes is what a script is charged for a new vector.
const vectorBytes = 72

// vectorBlock lets a few vectors share an allocation. One that is kept keeps the whole block, so a
// larger one would let a script hold more memory than the sandbox promises.
type vectorBlock [3]struct {
	data  lua.LUserData
	value vector
}

func (rt *runtime) newVector(value blackboard.Vec) lua.LValue {
	if rt.vectorsLeft == 0 {
		rt.vectors, rt.vectorsLeft = new(vectorBlock), len(vectorBlock{})
	}
	rt.vectorsLeft--
	v := &rt.vectors[rt.vectorsLeft]
	v.value.Vec, v.data.Value, v.data.Metatable = value, &v.value, rt.vectorMeta
	rt.vm.Made(&v.data)
	return &v.data
}

func (rt *runtime) giveVector(L *lua.LState, v blackboard.Vec) int {
	rt.vm.Charge(L, 4, vectorBytes)
	return give(L, rt.newVector(v))
}

func asVector(v lua.LValue) (blackboard.Vec, bool) {
	if data, isData := v.(*lua.LUserData); isData {
		if value, isVector := data.Value.(*vector); isVector {
			return value.Vec, true
		}
	}
	return blackboard.Vec{}, false
}

// vec is bt.vec.
func (rt *runtime) vec(L *lua.LState) int {
	v := blackboard.Vec{X: rt.args(L, "bt.vec").Number(1), Y: rt.args(L, "bt.vec").Number(2)}
	if L.Get(3) != lua.LNil {
		v.Z = rt.args(L, "bt.vec").Number(3)
	}
	return rt.giveVector(L, v)
}

func (rt *runtime) newVectorMeta() *lua.LTable {
	receiver := func(L *lua.LState, method string, arguments int) blackboard.Vec {
		v, ok := asVector(L.Get(1))
		if !ok || L.GetTop() == arguments {
			missingColon(rt.vm, L, "v", method)
		}
		return v
	}
	methods := rt.pureTable(map[string]lua.LGFunction{
		"Length":     func(L *lua.LState) int { return give(L, lua.LNumber(receiver(L, "Length", 0).Length())) },
		"Normalized": func(L *lua.LState) int { return rt.giveVector(L, receiver(L, "Normalized", 0).Normalized()) },
		"Distance": func(L *lua.LState) int {
			return give(L, lua.LNumber(receiver(L, "Distance", 1).Distance(rt.args(L, "v:Distance").Vector(2))))
		},
		"Dot": func(L *lua.LState) int {
			return give(L, lua.LNumber(receiver(L, "Dot", 1).Dot(rt.args(L, "v:Dot").Vector(2))))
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
