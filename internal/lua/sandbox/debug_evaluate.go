package sandbox

import (
	"maps"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/compile"
)

// asideLimits is the budget of each call within Aside.
var asideLimits = Limits{Instructions: 2_000_000, Bytes: 32 << 20}

// HostCalls tells whether a Go function changes nothing, given its first two arguments. known is
// false for one that the host has no view on.
type HostCalls func(fn *lua.LFunction, first, second lua.LValue) (allowed, known bool)

// Aside runs f, which may be in the middle of a call, and leaves the VM as it was. The calls that f
// makes have a budget of their own, are seen by no one, and fail rather than change what they have not made.
func (vm *VM) Aside(host HostCalls, f func()) {
	saved := *vm
	defer func() {
		if last := saved.serials.last; vm.serials.last != last {
			maps.DeleteFunc(vm.serials.numbers, func(_ weakObject, n int) bool { return n > last })
		}
		saved.threads, saved.numbers, saved.numbersLeft = vm.threads, vm.numbers, vm.numbersLeft
		*vm = saved
	}()
	vm.readOnly = &readOnly{host: host, fresh: map[any]bool{}}
	vm.floor, vm.limits, vm.LimitsOf, vm.builders = vm.depth, asideLimits, nil, stringBuilders{}
	vm.Debugger, vm.Follower, vm.late, vm.lookup = nil, nil, nil, nil
	vm.watched, vm.constants = watched{}, constants{}
	vm.GetField, vm.SetField = nil, nil // so that host is asked about each field
	f()
}

// Repeat calls a function within Aside for a debugger to see. The host must know that it changes nothing.
func (vm *VM) Repeat(debugger Debugger, fn *lua.LFunction, args ...lua.LValue) {
	vm.Debugger, vm.readOnly.repeats = debugger, true
	_, _ = vm.Call(fn, args...)
}

// readOnly follows the calls within Aside.
type readOnly struct {
	host HostCalls
	// fresh has the tables and variables that they have made.
	fresh map[any]bool
	// made is 1 + the register in which the last instruction made a table or a function.
	made    int
	repeats bool
	refusal *fault.Error // no pcall gets past it
}

func (r *readOnly) refuse(t *thread, format string, args ...any) {
	r.refusal = fault.New("read-only", "an expression can change nothing, so it cannot "+format, args...)
	raise(t.L, r.refusal)
}

func (r *readOnly) see(t *thread, f *frame, i compile.Instruction) {
	if r.refusal != nil {
		raise(t.L, r.refusal)
	}
	if r.made > 0 {
		r.fresh[t.state.reg.array[r.made-1]], r.made = true, 0
		for u := t.state.uvcache; u != nil; u = u.next {
			r.fresh[u.public()] = true
		}
	}
	if f.Pc == 1 && !r.repeats && !isScript(f.Fn) && hasEnv(f.Fn) {
		r.refuse(t, "call a callback that a mod has wrapped")
	}
	switch i.Op() {
	case lua.OP_NEWTABLE, lua.OP_CLOSURE:
		r.made = f.LocalBase + i.A() + 1
	case lua.OP_SETGLOBAL:
		r.refuse(t, "set a global")
	case lua.OP_SETUPVAL:
		if !r.fresh[f.Fn.Upvalues[i.B()]] {
			r.refuse(t, "set the variable %s", f.Fn.Proto.DbgUpvalues[i.B()])
		}
	case lua.OP_SETTABLE, lua.OP_SETTABLEKS:
		if object := t.operand(f, i.A()); !r.fresh[object] || metafield(object, "__newindex") != lua.LNil {
			r.refuse(t, "set the field %s", describeKey(t.operand(f, i.B())))
		}
	case lua.OP_CALL, lua.OP_TAILCALL:
		var values [3]lua.LValue // the function, and its first arguments
		copy(values[:], t.state.reg.array[f.LocalBase+i.A():][:1+min(t.argumentCount(f, i), 2)])
		if values[0] = orNil(values[0]); values[0].Type() != lua.LTFunction {
			values = [3]lua.LValue{metafield(values[0], "__call"), values[0], values[1]}
		}
		if fn, isFunction := values[0].(*lua.LFunction); isFunction && fn.IsG {
			r.checkCall(t, fn, f.calleeName(), orNil(values[1]), orNil(values[2]))
		}
	}
}

// seeCallback is for a Go function that Go calls: a metamethod, an iterator, or a library's callback.
func (r *readOnly) seeCallback(t *thread, f *frame) {
	if f.Fn != t.entry {
		r.checkCall(t, f.Fn, "", t.L.Get(1), t.L.Get(2))
	}
}

var readingEvents = []string{"__index", "__tostring", "__eq", "__lt", "__le", "__len", "__concat", "__add", "__sub", "__mul", "__div", "__mod", "__pow", "__unm"}

func (r *readOnly) checkCall(t *thread, fn *lua.LFunction, name string, first, second lua.LValue) {
	among := func(library lua.LValue, names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return library.(*lua.LTable).RawGetString(name) == fn })
	}
	readsFor := func(v lua.LValue) bool {
		return !r.fresh[v] && slices.ContainsFunc(readingEvents, func(event string) bool { return metafield(v, event) == fn })
	}
	allowed, known := r.host(fn, first, second)
	switch {
	case known:
	case among(baseTemplate, "rawset", "setmetatable"), among(libraryTemplates.RawGetString("table"), "insert", "remove", "sort"):
		allowed = r.fresh[first]
	default:
		allowed = fn.Env == pureMark || among(baseTemplate, "getmetatable", "rawequal", "rawget", "tostring") || readsFor(first) || readsFor(second)
	}
	switch {
	case allowed:
	case name == "":
		r.refuse(t, "call that function")
	default:
		r.refuse(t, "call %s", fault.Clip(name, maxNameBytes))
	}
}

const expressionFile = "[expression]"

// CompileWatch compiles an expression, in which the names are variables.
func CompileWatch(expression string, names []string) (*Chunk, *Error) {
	head := "local " + strings.Join(append(slices.Clip(names), "_"), ", ") + " = ... "
	chunk, err := Compile(expressionFile, []byte(head+"return "+expression))
	if err == nil {
		return chunk, nil
	}
	if _, notStatement := Compile(expressionFile, []byte(expression)); notStatement == nil && strings.TrimSpace(expression) != "" {
		return nil, &Error{Code: "read-only", Message: "that is a statement, and only an expression can be evaluated; to compare, write =="}
	}
	if _, incomplete := Compile(expressionFile, []byte(head+"return "+expression+" _")); incomplete == nil {
		return nil, &Error{Code: "syntax", Message: "the expression ends too soon"}
	}
	return nil, err
}

// Evaluate runs what CompileWatch has made within Aside, given the values of its names.
func (e *Env) Evaluate(c *Chunk, values []lua.LValue) (lua.LValue, *Error) {
	defer delete(e.vm.files, expressionFile)
	result, err := e.vm.Call(e.Function(c), values...)
	if refusal := e.vm.readOnly.refusal; refusal != nil {
		return lua.LNil, &Error{Code: refusal.Code, Message: refusal.Text}
	}
	return result, err
}
