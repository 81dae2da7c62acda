package bindings

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/fault"
)

// declaration is what bt.float and its like return: a parameter without a name.
type declaration host.Param

func (declaration) LuaType() string { return "parameter declaration" }

// declarer makes bt.float and its like, which take (default, options).
func (rt *runtime) declarer(t blackboard.Type) lua.LGFunction {
	return func(L *lua.LState) int {
		return rt.declare(L, "bt."+t.String(), host.Param{Type: t}, L.Get(1), 2)
	}
}

// declareEnum is bt.enum(values, default, options).
func (rt *runtime) declareEnum(L *lua.LState) int {
	p := host.Param{Type: blackboard.Enum}
	for _, value := range Entries(rt.args(L, "bt.enum").Table(1)) {
		name, isText := value.(lua.LString)
		rt.vm.Charge(L, int64(len(p.Values)), 0)
		if !isText || slices.Contains(p.Values, string(name)) {
			rt.vm.Fail(L, "bad-parameter", "the values of bt.enum must be strings, each different from the others")
		}
		p.Values = append(p.Values, string(name))
	}
	if len(p.Values) == 0 {
		rt.vm.Fail(L, "bad-parameter", `bt.enum needs a list of values first, as in bt.enum({ "walk", "run" }, "walk")`)
	}
	return rt.declare(L, "bt.enum", p, L.Get(2), 3)
}

// declareKey is bt.key(type, options).
func (rt *runtime) declareKey(L *lua.LState) int {
	p := host.Param{Type: blackboard.Any, Form: host.KeyName}
	if L.Get(1) != lua.LNil {
		name, known := rt.args(L, "bt.key").Text(1), false
		if p.Type, known = blackboard.ParseType(name); !known {
			types := blackboard.TypeNames()
			rt.vm.Fail(L, "bad-parameter", "bt.key takes the type of the key (%s), not %.40q%s", strings.Join(types, ", "), name, fault.Suggest(name, types))
		}
	}
	return rt.declare(L, "bt.key", p, lua.LNil, 2)
}

var optionNames = []string{"doc", "optional", "min", "max"}

func (rt *runtime) declare(L *lua.LState, function string, p host.Param, first lua.LValue, optionsAt int) int {
	rt.vm.Charge(L, 20, 200)
	for key, value := range Entries(rt.args(L, function).Table(optionsAt)) {
		if err := setOption(&p, ShowKey(key), value); err != nil {
			rt.vm.Fail(L, "bad-parameter", "%s: %v", function, err)
		}
	}
	if p.Min != nil && p.Max != nil && *p.Min > *p.Max {
		rt.vm.Fail(L, "bad-parameter", "%s: min is greater than max", function)
	}
	value, err := rt.fromLua(L, first, p.Type)
	rt.check(L, err)
	if p.Default, err = p.Convert(value); err != nil {
		hint := ""
		if value.Type() == blackboard.Table && p.Type != blackboard.Vector {
			hint = "; options come after the default, which may be nil"
		}
		rt.vm.Fail(L, "bad-parameter", "wrong default: %s %v%s", function, err, hint)
	}
	return give(L, rt.vm.UserData(declaration(p), rt.declarationMeta))
}

func setOption(p *host.Param, name string, value lua.LValue) error {
	text, isText := value.(lua.LString)
	on, isBool := value.(lua.LBool)
	number, isNumber := value.(lua.LNumber)
	bound := name == "min" || name == "max"
	switch {
	case name == "doc" && isText:
		p.Doc = string(text)
	case name == "optional" && isBool:
		p.Optional = bool(on)
	case bound && (p.Type&^blackboard.Number != 0 || p.Form == host.KeyName):
		return fault.New("unknown-field", "only a number has the option %q", name)
	case name == "min" && isNumber:
		p.Min = new(float64(number))
	case name == "max" && isNumber:
		p.Max = new(float64(number))
	case slices.Contains(optionNames, name):
		return fault.New("bad-parameter", "the option %q cannot be a %s", name, typeName(value))
	default:
		return fault.New("unknown-field", "there is no option %.40q%s", name, fault.Suggest(name, optionNames))
	}
	return nil
}

// shortTypes are those that a default alone can declare.
const shortTypes = blackboard.Bool | blackboard.Float | blackboard.String | blackboard.Vector

// parameter reads one entry of a class's parameters: a declaration, or in short
// its default.
func (rt *runtime) parameter(L *lua.LState, c *class, key, value lua.LValue) host.Param {
	name, isName := key.(lua.LString)
	if !isName {
		rt.vm.Fail(L, "bad-parameter", "parameters need names, as in { damage = 10 }")
	}
	declared, isDeclared := userValue[declaration](value)
	p := host.Param(declared)
	switch {
	case isDeclared:
	case c.extends != "": // the parent may have it, with any type
		var err error
		p.Default, err = rt.fromLua(L, value, blackboard.Any)
		rt.check(L, err)
		p.Type, c.bare[string(name)] = p.Default.Type(), true
	default:
		p.Default, _ = rt.fromLua(L, value, blackboard.Object)
		if p.Type = p.Default.Type(); p.Type&shortTypes == 0 {
			rt.vm.Fail(L, "bad-parameter", "the parameter %.40q is a %s; give a number, a string or a bool, or a declaration such as bt.actor() or bt.table({})",
				name, typeName(value))
		}
	}
	p.Name = string(name)
	return p
}
