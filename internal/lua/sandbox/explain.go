package sandbox

import (
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/fault"
)

const maxNameBytes = 60

// withheld says why each standard global that mods lack is missing.
var withheld = map[string]string{
	"collectgarbage": "memory is managed by the game",
	"coroutine":      "use bt.wait",
	"debug":          "errors already carry a traceback",
	"dofile":         "use require, which loads from lib/",
	"getfenv":        "each mod has its own fixed globals",
	"io":             "scripts cannot reach files; use print to log",
	"load":           "code comes only from the mod's files; use require",
	"loadfile":       "use require, which loads from lib/",
	"loadstring":     "code comes only from the mod's files; use require",
	"module":         "return a table from the file",
	"newproxy":       "use a table with a metatable",
	"os":             "scripts cannot reach the process or the clock; use bt.time()",
	"package":        "use require, which loads from lib/",
	"setfenv":        "each mod has its own fixed globals",
}

// explain rewords an error of the interpreter as Lua 5.1 would, naming the value at fault. It
// returns nil if gopher-lua's words will do. That has no codes, so its words are all there is to test.
func (t *thread) explain(message string) *fault.Error {
	f := t.state.currentFrame
	if f == nil || f.Fn.IsG || f.Pc == 0 {
		return nil
	}
	i := f.executing()
	switch {
	case strings.HasPrefix(message, "attempt to call a non-function"):
		if i.op() != lua.OP_CALL && i.op() != lua.OP_TAILCALL { // an iterator
			return fault.New("lua-error", "attempt to call %s", t.vm.describeType(t.operand(f, i.a())))
		}
		err := t.misuse(f, "call", i.a())
		if hint := t.hintAtMethod(f, i.a()); hint != "" {
			return fault.New("lua-error", "%s%s", err.Text, hint)
		}
		return err
	case strings.HasPrefix(message, "attempt to index a non-table"):
		return t.explainIndexing(f, i)
	case strings.HasPrefix(message, "too many recursions in"):
		return fault.New("lua-error", "loop in%s", strings.TrimPrefix(message, "too many recursions in"))
	case message == "__unm undefined":
		return t.misuse(f, "perform arithmetic on", i.b())
	case strings.HasPrefix(message, "cannot perform"):
		return t.explainArithmetic(f, i)
	case strings.HasPrefix(message, "attempt to compare"):
		left, right := t.operand(f, i.b()), t.operand(f, i.c())
		if left.Type() == right.Type() || left.Type() == lua.LTUserData || right.Type() == lua.LTUserData {
			return t.vm.describeComparison(left, right)
		}
	}
	return nil
}

// typeName is the name of a value's type, or for a userdata what scripts know it as.
func (vm *VM) typeName(v lua.LValue) string {
	if v.Type() == lua.LTUserData && vm.NameOf != nil {
		return vm.NameOf(v)
	}
	return v.Type().String()
}

// describeType gives "a nil value" or "an actor value".
func (vm *VM) describeType(v lua.LValue) string {
	name := vm.typeName(v)
	if strings.IndexAny(name, "aeio") == 0 {
		return "an " + name + " value"
	}
	return "a " + name + " value"
}

func (vm *VM) describeComparison(a, b lua.LValue) *fault.Error {
	left, right := vm.typeName(a), vm.typeName(b)
	if left == right {
		return fault.New("lua-error", "attempt to compare two %s values", left)
	}
	return fault.New("lua-error", "attempt to compare %s with %s", left, right)
}

// hintAtMethod is for a failed call of a register. A method's receiver lies in the next.
func (t *thread) hintAtMethod(f *frame, register int) string {
	kind, name := origin(f, register)
	if kind != "method" || t.vm.MethodHint == nil || orNil(t.operand(f, register)) != lua.LNil {
		return ""
	}
	return t.vm.MethodHint(orNil(t.operand(f, register+1)), name)
}

func (t *thread) explainArithmetic(f *frame, i instruction) *fault.Error {
	if _, ok := asNumber(t.operand(f, i.b())); ok {
		return t.misuse(f, "perform arithmetic on", i.c())
	}
	return t.misuse(f, "perform arithmetic on", i.b())
}

func (t *thread) explainIndexing(f *frame, i instruction) *fault.Error {
	object, key := i.b(), i.c()
	if i.op() == lua.OP_SETTABLE || i.op() == lua.OP_SETTABLEKS {
		object, key = i.a(), i.b()
	}
	if t.operand(f, object).Type() == lua.LTTable {
		return fault.New("lua-error", "attempt to index through an __index or __newindex that is not a table or function")
	}
	err := t.misuse(f, "index", object)
	if kind, name := origin(f, object); kind == "" || name == "?" {
		err.Text += fmt.Sprintf(" (with key '%s')", describeKey(t.operand(f, key)))
	}
	return err
}

// misuse words an attempt to do something with an operand of the running instruction.
func (t *thread) misuse(f *frame, action string, operand int) *fault.Error {
	return t.vm.describeMisuse(f, action, operand, t.operand(f, operand))
}

func (vm *VM) describeMisuse(f *frame, action string, operand int, value lua.LValue) *fault.Error {
	value = orNil(value)
	kind, name := origin(f, operand)
	if kind == "" {
		return fault.New("lua-error", "attempt to %s %s", action, vm.describeType(value))
	}
	err := fault.New("lua-error", "attempt to %s %s '%s' (%s)", action, kind, name, vm.describeType(value))
	if reason := withheld[name]; reason != "" && value == lua.LNil && kind != "field" && kind != "method" {
		err.Hint = fmt.Sprintf("%s is not available to mods: %s", name, reason)
	}
	return err
}

// originReach is how many instructions before a fault origin examines.
const originReach = 200

// origin names the local that a register holds, or the variable, field or method that it was just
// loaded from.
func origin(f *frame, register int) (kind, name string) {
	if register&constantBit != 0 || !isScript(f.Fn) {
		return "", ""
	}
	proto := f.Fn.Proto
	if name := localName(proto, f.Pc-1, register); name != "" {
		return "local", name
	}
	pc := loaderOf(f, register)
	if pc < 0 {
		return "", ""
	}
	switch i := instruction(codeOf(proto)[pc]); i.op() {
	case lua.OP_MOVE, lua.OP_MOVEN:
		if name := localName(proto, pc, i.b()); name != "" {
			return "local", name
		}
	case lua.OP_GETGLOBAL:
		return "global", describeKey(proto.Constants[i.bx()])
	case lua.OP_GETUPVAL:
		return "upvalue", fault.Clip(proto.DbgUpvalues[i.b()], maxNameBytes)
	case lua.OP_GETTABLE, lua.OP_GETTABLEKS:
		return "field", constantKey(proto, i)
	case lua.OP_SELF:
		return "method", constantKey(proto, i)
	}
	return "", ""
}

func constantKey(proto *lua.FunctionProto, i instruction) string {
	if i.c()&constantBit != 0 {
		if key, ok := proto.Constants[i.c()&^constantBit].(lua.LString); ok {
			return fault.Clip(string(key), maxNameBytes)
		}
	}
	return "?"
}

// loaderOf finds the instruction that last set a register, or returns -1 if that depends on a branch.
func loaderOf(f *frame, register int) int {
	proto, now := f.Fn.Proto, f.Pc-1
	loaded, joins := -1, -1 // joins is the furthest place up to now at which branches meet
	for pc := max(now-originReach, 0); pc < now; pc++ {
		i := instruction(codeOf(proto)[pc])
		if target := pc + 1 + i.sbx(); i.op() == lua.OP_JMP && target <= now {
			joins = max(joins, target)
		} else if overwrites(i, register) {
			loaded = pc
			if pc < joins {
				loaded = -1
			}
		}
		if i.op() == lua.OP_CLOSURE { // the words after it list upvalues, but look like moves
			pc += i.width(proto) - 1
		}
	}
	return loaded
}

// overwrites reports whether an instruction may change a register.
func overwrites(i instruction, register int) bool {
	switch i.op() {
	case lua.OP_SETGLOBAL, lua.OP_SETUPVAL, lua.OP_SETTABLE, lua.OP_SETTABLEKS, lua.OP_SETLIST, lua.OP_JMP,
		lua.OP_EQ, lua.OP_LT, lua.OP_LE, lua.OP_TEST, lua.OP_RETURN, lua.OP_CLOSE, lua.OP_NOP:
		return false
	case lua.OP_CALL, lua.OP_TAILCALL, lua.OP_VARARG, lua.OP_FORPREP, lua.OP_TFORLOOP:
		return register >= i.a()
	case lua.OP_LOADNIL:
		return register >= i.a() && register <= i.b()
	}
	return register == i.a()
}

func describeKey(key lua.LValue) string {
	if text, ok := asString(key); ok {
		return fault.Clip(text, maxNameBytes)
	}
	return key.Type().String()
}
