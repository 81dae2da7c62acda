package sandbox

import (
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/compile"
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
		if i.Op() != lua.OP_CALL && i.Op() != lua.OP_TAILCALL { // an iterator
			return fault.New("lua-error", "attempt to call %s", t.vm.describeType(t.operand(f, i.A())))
		}
		err := t.misuse(f, "call", i.A())
		if hint := t.hintAtMethod(f, i.A()); hint != "" {
			return fault.New("lua-error", "%s%s", err.Text, hint)
		}
		return err
	case strings.HasPrefix(message, "attempt to index a non-table"):
		return t.explainIndexing(f, i)
	case strings.HasPrefix(message, "too many recursions in"):
		return fault.New("lua-error", "loop in%s", strings.TrimPrefix(message, "too many recursions in"))
	case message == "__unm undefined":
		return t.misuse(f, "perform arithmetic on", i.B())
	case strings.HasPrefix(message, "cannot perform"):
		return t.explainArithmetic(f, i)
	case strings.HasPrefix(message, "attempt to compare"):
		left, right := t.operand(f, i.B()), t.operand(f, i.C())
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

func (t *thread) explainArithmetic(f *frame, i compile.Instruction) *fault.Error {
	if _, ok := asNumber(t.operand(f, i.B())); ok {
		return t.misuse(f, "perform arithmetic on", i.C())
	}
	return t.misuse(f, "perform arithmetic on", i.B())
}

func (t *thread) explainIndexing(f *frame, i compile.Instruction) *fault.Error {
	object, key := i.B(), i.C()
	if i.Op() == lua.OP_SETTABLE || i.Op() == lua.OP_SETTABLEKS {
		object, key = i.A(), i.B()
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
	if register&compile.ConstantBit != 0 || !isScript(f.Fn) {
		return "", ""
	}
	proto := f.Fn.Proto
	if name := compile.LocalName(proto, f.Pc-1, register); name != "" {
		return "local", name
	}
	pc := loaderOf(f, register)
	if pc < 0 {
		return "", ""
	}
	switch i := compile.Instruction(compile.Code(proto)[pc]); i.Op() {
	case lua.OP_MOVE, lua.OP_MOVEN:
		if name := compile.LocalName(proto, pc, i.B()); name != "" {
			return "local", name
		}
	case lua.OP_GETGLOBAL:
		return "global", describeKey(proto.Constants[i.Bx()])
	case lua.OP_GETUPVAL:
		return "upvalue", fault.Clip(proto.DbgUpvalues[i.B()], maxNameBytes)
	case lua.OP_GETTABLE, lua.OP_GETTABLEKS:
		return "field", constantKey(proto, i)
	case lua.OP_SELF:
		return "method", constantKey(proto, i)
	}
	return "", ""
}

func constantKey(proto *lua.FunctionProto, i compile.Instruction) string {
	if i.C()&compile.ConstantBit != 0 {
		if key, ok := proto.Constants[i.C()&^compile.ConstantBit].(lua.LString); ok {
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
		i := compile.Instruction(compile.Code(proto)[pc])
		if target := pc + 1 + i.Sbx(); i.Op() == lua.OP_JMP && target <= now {
			joins = max(joins, target)
		} else if overwrites(i, register) {
			loaded = pc
			if pc < joins {
				loaded = -1
			}
		}
		if i.Op() == lua.OP_CLOSURE { // the words after it list upvalues, but look like moves
			pc += i.Width(proto) - 1
		}
	}
	return loaded
}

// overwrites reports whether an instruction may change a register.
func overwrites(i compile.Instruction, register int) bool {
	switch i.Op() {
	case lua.OP_SETGLOBAL, lua.OP_SETUPVAL, lua.OP_SETTABLE, lua.OP_SETTABLEKS, lua.OP_SETLIST, lua.OP_JMP,
		lua.OP_EQ, lua.OP_LT, lua.OP_LE, lua.OP_TEST, lua.OP_RETURN, lua.OP_CLOSE, lua.OP_NOP:
		return false
	case lua.OP_CALL, lua.OP_TAILCALL, lua.OP_VARARG, lua.OP_FORPREP, lua.OP_TFORLOOP:
		return register >= i.A()
	case lua.OP_LOADNIL:
		return register >= i.A() && register <= i.B()
	}
	return register == i.A()
}

func describeKey(key lua.LValue) string {
	if text, ok := asString(key); ok {
		return fault.Clip(text, maxNameBytes)
	}
	return key.Type().String()
}

// suggestColon returns the hint for an uncaught error if a method seems to have
// been called as obj.method(), or "". Messages that pcall catches stay as Lua 5.1 words them.
func (t *thread) suggestColon(message string) string {
	f := t.state.currentFrame
	if f == nil || !strings.HasPrefix(message, "attempt to ") && !strings.HasPrefix(message, "bad argument ") {
		return ""
	}
	if f.Fn.IsG && !t.lacksReceiver(f) {
		f = f.Parent // it may have passed on an argument that it never received
	}
	if f == nil || !f.Fn.IsG && !t.lacksSelf(f, message) {
		return ""
	}
	if name, ok := calledAsField(f); ok && (!f.Fn.IsG || f == t.state.currentFrame) {
		return fmt.Sprintf("did you mean ':%s(...)' instead of '.%s(...)'?", name, name)
	}
	if f.TailCall > 0 && strings.Contains(message, "local 'self'") {
		return "was this method called with '.' instead of ':'?"
	}
	return ""
}

func calledAsField(f *frame) (name string, ok bool) {
	if f.calledAs() == "" {
		return "", false
	}
	kind, name := origin(f.Parent, f.Base-f.Parent.LocalBase)
	return name, kind == "field" && name != "?"
}

// lacksSelf reports whether a method's self is no object, or its arguments seem shifted by one.
func (t *thread) lacksSelf(f *frame, message string) bool {
	proto := f.Fn.Proto
	if compile.LocalName(proto, compile.OnEntry, 0) == "" {
		return false
	}
	if f.calledAs() != "" && f.NArgs > 0 {
		if _, first := origin(f.Parent, f.Base+1-f.Parent.LocalBase); first == "self" {
			return false // Base.method(self) is deliberate
		}
	}
	switch orNil(t.operand(f, 0)).Type() {
	case lua.LTTable, lua.LTUserData, lua.LTString:
		return f.NArgs == int(proto.NumParameters)-1 && strings.Contains(message, "nil")
	}
	return true
}

// lacksReceiver reports whether a Go function was taken from a string or userdata in a local, and
// then given something of another type first.
func (t *thread) lacksReceiver(f *frame) bool {
	if _, ok := calledAsField(f); !ok {
		return false
	}
	caller := f.Parent
	pc := loaderOf(caller, f.Base-caller.LocalBase)
	register := compile.Instruction(compile.Code(caller.Fn.Proto)[pc]).B()
	if compile.LocalName(caller.Fn.Proto, pc, register) == "" {
		return false
	}
	receiver := orNil(t.operand(caller, register)).Type()
	return (receiver == lua.LTString || receiver == lua.LTUserData) && t.L.Get(1).Type() != receiver
}
