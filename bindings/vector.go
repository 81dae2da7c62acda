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

// axis returns x, y or z, or nil for another name.
func (rt *runtime) axis(v *vector, name string) lua.LValue {
	switch name {
	case "x":
		return rt.vm.Number(v.X)
	case "y":
		return rt.vm.Number(v.Y)
	case "z":
		return rt.vm.Number(v.Z)
	}
	return nil
}

// What a script is charged for computing a vector, in instructions, and for a new one.
const vectorCost, vectorBytes = 4, 72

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
	rt.vm.Charge(L, vectorCost, vectorBytes)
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
		"Length":     func(L *lua.LState) int { return give(L, rt.vm.Number(receiver(L, "Length", 0).Length())) },
		"Normalized": func(L *lua.LState) int { return rt.giveVector(L, receiver(L, "Normalized", 0).Normalized()) },
		"Distance": func(L *lua.LState) int {
			return give(L, rt.vm.Number(receiver(L, "Distance", 1).Distance(rt.args(L, "v:Distance").Vector(2))))
		},
		"Dot": func(L *lua.LState) int {
			return give(L, rt.vm.Number(receiver(L, "Dot", 1).Dot(rt.args(L, "v:Dot").Vector(2))))
		},
	})
	rt.vectorMethods = methods
	return rt.table(map[string]lua.LGFunction{
		"__index": func(L *lua.LState) int {
			v, _ := userValue[*vector](L.Get(1))
			if axis := rt.axis(v, nameIn(L)); axis != nil {
				return give(L, axis)
			}
			return give(L, rt.member(L, "a vector", methods, "x", "y", "z"))
		},
		"__newindex": func(L *lua.LState) int {
			rt.vm.Fail(L, "read-only", "a vector cannot be changed; make a new one with bt.vec")
			return 0
		},
		"__add": rt.vectorOperator("add", lua.OP_ADD),
		"__sub": rt.vectorOperator("subtract", lua.OP_SUB),
		"__mul": rt.vectorOperator("multiply", lua.OP_MUL),
		"__div": rt.vectorOperator("divide", lua.OP_DIV),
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
			return give(L, rt.spellVector(L, v))
		},
	})
}

func (rt *runtime) spellVector(L *lua.LState, v blackboard.Vec) lua.LValue {
	rt.vm.Charge(L, 60, 64)
	return lua.LString(blackboard.VectorValue(v).String())
}

// vectorText gives a vector in "..", and nil for any other value. In version 1 a vector was an error there too.
func (rt *runtime) vectorText(L *lua.LState, value lua.LValue) lua.LValue {
	v, isVector := asVector(value)
	if !isVector || rt.host != nil && rt.replaysVersion1() {
		return nil
	}
	return rt.spellVector(L, v)
}

// vectorOperator makes the metamethod for an instruction.
func (rt *runtime) vectorOperator(verb string, op int) lua.LGFunction {
	return func(L *lua.LState) int {
		result := rt.vectorArithmetic(L, op, L.Get(1), L.Get(2))
		if result == nil {
			rt.vm.Fail(L, "wrong-type", "cannot %s a %s and a %s", verb, typeName(L.Get(1)), typeName(L.Get(2)))
		}
		return give(L, result)
	}
}

// vectorArithmetic does OP_ADD, OP_SUB, OP_MUL or OP_DIV axis by axis, or returns nil for wrong operands.
func (rt *runtime) vectorArithmetic(L *lua.LState, op int, left, right lua.LValue) lua.LValue {
	a, leftFits := asOperand(op, left)
	b, rightFits := asOperand(op, right)
	if !leftFits || !rightFits {
		return nil
	}
	var v blackboard.Vec
	switch op {
	case lua.OP_ADD:
		v = blackboard.Vec{X: a.X + b.X, Y: a.Y + b.Y, Z: a.Z + b.Z}
	case lua.OP_SUB:
		v = blackboard.Vec{X: a.X - b.X, Y: a.Y - b.Y, Z: a.Z - b.Z}
	case lua.OP_MUL:
		v = blackboard.Vec{X: a.X * b.X, Y: a.Y * b.Y, Z: a.Z * b.Z}
	default:
		v = blackboard.Vec{X: a.X / b.X, Y: a.Y / b.Y, Z: a.Z / b.Z}
	}
	if a.Z == 0 && b.Z == 0 { // flat vectors stay flat, also when divided
		v.Z = 0
	}
	rt.vm.Charge(L, vectorCost, vectorBytes)
	return rt.newVector(v)
}

// asOperand lets a number count for each axis in a product or a quotient.
func asOperand(op int, v lua.LValue) (blackboard.Vec, bool) {
	if n, isNumber := v.(lua.LNumber); isNumber {
		return blackboard.Vec{X: float64(n), Y: float64(n), Z: float64(n)}, op == lua.OP_MUL || op == lua.OP_DIV
	}
	return asVector(v)
}
