package bindings

import (
	"math"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// wrongArgument raises the error for argument n of a function. A method is
// named "agent:Send", and its receiver does not count.
func (rt *runtime) wrongArgument(L *lua.LState, n int, function, wanted string) {
	if name, ofBT := strings.CutPrefix(function, "bt."); ofBT && slices.ContainsFunc(rt.modOrder, func(m *modState) bool { return m.bt == L.Get(1) }) {
		rt.vm.Fail(L, "bad-argument", "%s is not a method: call it with a dot, as in %s(...), not with a colon", name, function)
	}
	rt.vm.Fail(L, "bad-argument", "bad argument #%d to %s (%s expected, got %s)", n-strings.Count(function, ":"), function, wanted, typeName(L.Get(n)))
}

// missingColon raises the error for a method that was not given its receiver.
func (rt *runtime) missingColon(L *lua.LState, receiver, method string) {
	rt.vm.Fail(L, "bad-argument", "%s is a method: call it with a colon, as in %s:%s(...), not with a dot", method, receiver, method)
}

func (rt *runtime) numberArgument(L *lua.LState, n int, function string) float64 {
	number, ok := L.Get(n).(lua.LNumber)
	if !ok || math.IsNaN(float64(number)) {
		rt.wrongArgument(L, n, function, "number")
	}
	return float64(number)
}

func (rt *runtime) stringArgument(L *lua.LState, n int, function string) string {
	text, ok := L.Get(n).(lua.LString)
	if !ok {
		rt.wrongArgument(L, n, function, "string")
	}
	return string(text)
}

// tableArgument returns the table that holds an argument's content, or nil if
// the argument is left out.
func (rt *runtime) tableArgument(L *lua.LState, n int, function string) *lua.LTable {
	table := ContentOf(L.Get(n))
	if table == nil && L.Get(n) != lua.LNil {
		rt.wrongArgument(L, n, function, "table")
	}
	return table
}

// userValue returns the Go value of that type in a userdata.
func userValue[T any](v lua.LValue) (value T, ok bool) {
	if data, isData := v.(*lua.LUserData); isData {
		value, ok = data.Value.(T)
	}
	return value, ok
}

// named is the Go value of a userdata that has a type name of its own in errors.
type named interface{ LuaType() string }

func typeName(v lua.LValue) string {
	if n, ok := userValue[named](v); ok {
		return n.LuaType()
	}
	if number, ok := v.(lua.LNumber); ok && math.IsNaN(float64(number)) {
		return "nan"
	}
	return v.Type().String()
}

// give returns one value from a Go function.
func give(L *lua.LState, v lua.LValue) int {
	L.Push(v)
	return 1
}
