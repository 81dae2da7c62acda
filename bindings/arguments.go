package bindings

import (
	"math"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// Args reads the arguments of one call of a Go function, and raises an error for a wrong one.
type Args struct {
	rt       *runtime
	state    *lua.LState
	function string // as errors name it: "bt.vec", or "agent:Send" for a method
}

func (rt *runtime) args(L *lua.LState, function string) Args { return Args{rt, L, function} }

// Wrong raises the error for argument n. The error does not count a method's receiver.
func (a Args) Wrong(n int, wanted string) {
	vm, L := a.rt.vm, a.state
	isFirst := func(m *modState) bool { return m.bt == L.Get(1) }
	if name, ofBT := strings.CutPrefix(a.function, "bt."); ofBT && slices.ContainsFunc(a.rt.modOrder, isFirst) {
		vm.Fail(L, "bad-argument", "%s is not a method: call it with a dot, as in %s(...), not with a colon", name, a.function)
	}
	vm.Fail(L, "bad-argument", "bad argument #%d to %s (%s expected, got %s)", n-strings.Count(a.function, ":"), a.function, wanted, typeName(L.Get(n)))
}

// Number returns argument n.
func (a Args) Number(n int) float64 {
	number, ok := a.state.Get(n).(lua.LNumber)
	if !ok || math.IsNaN(float64(number)) {
		a.Wrong(n, "number")
	}
	return float64(number)
}

// Text returns argument n.
func (a Args) Text(n int) string {
	text, ok := a.state.Get(n).(lua.LString)
	if !ok {
		a.Wrong(n, "string")
	}
	return string(text)
}

// Vector returns argument n.
func (a Args) Vector(n int) blackboard.Vec {
	v, ok := asVector(a.state.Get(n))
	if !ok {
		a.Wrong(n, "vector")
	}
	return v
}

// Table returns the content of argument n, or nil if it is left out.
func (a Args) Table(n int) *lua.LTable {
	table := ContentOf(a.state.Get(n))
	if table == nil && a.state.Get(n) != lua.LNil {
		a.Wrong(n, "table")
	}
	return table
}

// Options reads a table of named options, each of which may be left out.
func (a Args) Options(n int, fields []host.Param) map[string]blackboard.Value {
	table := a.Table(n)
	if table == nil {
		return nil
	}
	given := map[string]blackboard.Value{}
	for key, item := range Entries(table) {
		name := ShowKey(key)
		at := slices.IndexFunc(fields, func(p host.Param) bool { return p.Name == name })
		if at < 0 {
			var names []string
			for _, p := range fields {
				names = append(names, p.Name)
			}
			a.rt.vm.Fail(a.state, "unknown-field", "%s has no option %.40q%s", a.function, name, fault.Suggest(name, names))
		}
		value, err := a.rt.fromLua(a.state, item, fields[at].Type)
		if err == nil {
			value, err = fields[at].Convert(value)
		}
		if err != nil {
			a.rt.vm.Fail(a.state, "bad-argument", "%s: %s %v", a.function, name, err)
		}
		given[name] = value
	}
	return given
}

// Receiver returns the Go value of the userdata on which a method was called.
func Receiver[T any](vm *sandbox.VM, L *lua.LState, owner, method string) T {
	value, ok := userValue[T](L.Get(1))
	if !ok {
		missingColon(vm, L, owner, method)
	}
	return value
}

func missingColon(vm *sandbox.VM, L *lua.LState, owner, method string) {
	vm.Fail(L, "bad-argument", "%s is a method: call it with a colon, as in %s:%s(...), not with a dot", method, owner, method)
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

// nameIn returns the key that an __index or __newindex was called for, or "" if it is no string.
func nameIn(L *lua.LState) string {
	name, _ := L.Get(2).(lua.LString)
	return string(name)
}
