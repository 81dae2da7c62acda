package sandbox

import (
	"math"

	lua "github.com/yuin/gopher-lua"
)

func (t *thread) lengthOf(f *frame, i instruction) lua.LValue {
	operand := t.operand(f, i.b())
	switch v := operand.(type) {
	case lua.LString:
		return integer(len(v))
	case *lua.LTable:
		if view := viewBehind(v); view != nil {
			v = view.backing
		}
		return integer(length(t.L, v))
	}
	handler := metafield(operand, "__len")
	if handler == lua.LNil {
		raise(t.L, t.misuse(f, "get length of", i.b()))
	}
	return callFunction(t.L, handler, operand)
}

func (t *thread) remainderOf(f *frame, i instruction) lua.LValue {
	left, right := t.operand(f, i.b()), t.operand(f, i.c())
	a, leftOK := toNumber(t.L, left)
	b, rightOK := toNumber(t.L, right)
	if leftOK && rightOK {
		return boxNumber(modulo(a, b))
	}
	handler := metafield(left, "__mod")
	if handler == lua.LNil {
		handler = metafield(right, "__mod")
	}
	if handler == lua.LNil {
		raise(t.L, t.explainArithmetic(f, i))
	}
	return callFunction(t.L, handler, left, right)
}

// modulo is Lua 5.1's definition. The conversion keeps Go from fusing the last two operations.
func modulo(a, b float64) float64 { return a - float64(math.Floor(a/b)*b) }

var arithmetic = map[string]func(a, b float64) float64{
	"+": func(a, b float64) float64 { return a + b },
	"-": func(a, b float64) float64 { return a - b },
	"*": func(a, b float64) float64 { return a * b },
	"/": func(a, b float64) float64 { return a / b },
	"%": modulo,
	"^": math.Pow,
}

// prepareFor converts the start, limit and step of a numeric for.
func (t *thread) prepareFor(f *frame, i instruction) {
	for offset, role := range [...]string{"initial value", "limit", "step"} {
		slot := &t.state.reg.array[f.LocalBase+i.a()+offset]
		if _, ok := (*slot).(lua.LNumber); ok {
			continue
		}
		n, ok := toNumber(t.L, *slot)
		if !ok {
			raisef(t.L, "lua-error", "'for' %s must be a number", role)
		}
		*slot = lua.LNumber(n)
	}
}

// prepareCall pays for clearing the callee's registers. It also counts the arguments of pcall and
// xpcall, which would catch their own complaint.
func (t *thread) prepareCall(f *frame, i instruction) {
	callee, ok := t.operand(f, i.a()).(*lua.LFunction)
	if !ok {
		t.charge(callCost, 0)
		callee, ok = metafield(t.operand(f, i.a()), "__call").(*lua.LFunction)
	} else if callee == pcallFunction || callee == xpcallFunction {
		arguments := i.b() - 1
		if i.b() == 0 {
			arguments = t.openValues(f, i) - 1
		}
		if callee == pcallFunction && arguments < 1 {
			raisef(t.L, "bad-argument", "bad argument #1 to 'pcall' (value expected)")
		} else if callee == xpcallFunction && arguments < 2 {
			raisef(t.L, "bad-argument", "bad argument #2 to 'xpcall' (value expected)")
		}
	}
	if ok {
		t.meterEntry(callee)
	}
}

// callCost is what entering and leaving a function costs, in instructions.
const callCost = 3

func (t *thread) meterEntry(callee *lua.LFunction) {
	cost := callCost
	if !callee.IsG {
		cost += int(callee.Proto.NumUsedRegisters) / slotsPerInstruction
	}
	t.charge(cost, 0)
}
