package sandbox

import (
	"context"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/lua/compile"
)

const (
	maxFrames    = 1000    // Lua calls in progress on one thread
	maxRegisters = 1 << 16 // values that those calls hold
	maxNesting   = 200     // metamethods, iterators and library callbacks within one another
)

// thread is a reusable Lua stack. It is also the context of its LState, because gopher-lua asks
// the context whether it is done before every instruction.
type thread struct {
	context.Context

	vm         *VM
	L          *lua.LState
	state      *stateLayout
	gopherLoop interpreter // gopher-lua's own, which interpret wraps

	entry      *lua.LFunction // what the host called
	nesting    int            // interpreter loops on the Go stack; only the first can suspend
	maySuspend bool
	suspending bool
	resultSlot resultSlot
	hooked     uint64 // a bit for each kind of instruction that Done looks at
	tracker    *readTracker
	arithmetic arithmetic
	debugged   *Call // nil without a Debugger
}

func newThread(vm *VM) *thread {
	L := lua.NewState(lua.Options{
		SkipOpenLibs:     true,
		CallStackSize:    maxFrames,
		RegistrySize:     256,
		RegistryGrowStep: 4096,
		RegistryMaxSize:  maxRegisters,
	})
	t := &thread{Context: context.Background(), vm: vm, L: L, state: stateOf(L)}
	L.G.MainThread = L
	L.Panic = t.throwTop
	L.SetMetatable(lua.LString(""), stringMetatable)
	L.SetContext(t)
	t.gopherLoop, t.state.mainLoop = t.state.mainLoop, t.interpret
	t.state.hasErrorFunc = true
	return t
}

func threadOf(L *lua.LState) *thread { return stateOf(L).ctx.(*thread) }

// vmOf lets library functions be made once and shared by every VM.
func vmOf(L *lua.LState) *VM { return threadOf(L).vm }

// call runs fn on the idle thread, and leaves its results in the first registers. For an ordinary
// Lua function it lays out the frame itself, which takes a fraction of the time of LState.Call.
func (t *thread) call(fn *lua.LFunction, args []lua.LValue) {
	s := t.state
	if fn == nil || fn.IsG || fn.Proto.IsVarArg != 0 {
		t.L.Push(fn)
		for _, arg := range args {
			t.L.Push(orNil(arg))
		}
		t.L.Call(len(args), lua.MultRet)
		return
	}
	s.reg.top = 1 + int(fn.Proto.NumUsedRegisters) // a thread has at least 256
	s.reg.array[0] = fn
	locals, given := s.reg.array[1:s.reg.top], min(len(args), int(fn.Proto.NumParameters))
	for i, arg := range args[:given] {
		locals[i] = orNil(arg)
	}
	for i, none := given, lua.LNil; i < len(locals); i++ {
		locals[i] = none
	}
	stack := s.stack.frames
	stack.array[0], stack.sp = frame{Fn: fn, LocalBase: 1, NArgs: len(args), NRet: lua.MultRet}, 1
	s.currentFrame = &stack.array[0]
	t.interpret(t.L, s.currentFrame)
}

// interpret stands in for gopher-lua's interpreter loop, which Go enters anew for each metamethod,
// iterator and callback.
func (t *thread) interpret(L *lua.LState, base *frame) {
	t.nesting++
	if t.nesting > 1 {
		t.meterEntry(base.Fn)
	}
	switch {
	case t.nesting-1 > maxNesting:
		raisef(L, "limit", "stack overflow")
	case base != nil && base.Fn.IsG:
		if t.vm.readOnly != nil {
			t.vm.readOnly.seeCallback(t, base)
		}
		t.gopherLoop(L, base)
	default:
		for !t.interpretUntilCaught(base) {
			t.vm.instructions -= caughtErrorCost // an overrun comes with the next instruction, where a guard can catch it
		}
	}
	t.nesting--
}

// unwind discards every frame above f, and the registers from top upwards.
func (t *thread) unwind(f *frame, top int) {
	s := t.state
	closeUpvalues(&s.uvcache, top)
	if top < s.reg.top {
		clear(s.reg.array[top:s.reg.top])
	}
	s.reg.top = top
	s.currentFrame = f
	s.stack.frames.sp = 0
	if f != nil {
		s.stack.frames.sp = f.Idx + 1
	}
}

// reset readies the thread for its next call, however the last one ended.
func (t *thread) reset() {
	t.unwind(nil, 0)
	t.nesting, t.suspending, t.tracker = 0, false, nil
}

// operand reads a register or constant of the running function.
func (t *thread) operand(f *frame, index int) lua.LValue {
	if index&compile.ConstantBit != 0 {
		return f.Fn.Proto.Constants[index&^compile.ConstantBit]
	}
	return t.state.reg.array[f.LocalBase+index]
}

// pcall and xpcall are Lua functions, so a call that waits inside them is nothing but Lua frames.
// The frame of pcall is only a marker: an error unwinds to it, and it becomes a call of caught.
const protectedCallSource = `
local function pcall(f, ...) return true, f(...) end

local function caught(ok, problem) return ok, problem end

local function handle(handler, ok, ...)
  if ok then return true, ... end
  local handled, result = pcall(handler, (...))
  if handled then return false, result end
  return false, "error in error handling"
end

local function xpcall(f, handler) return handle(handler, pcall(f)) end

return pcall, xpcall, caught
`

// guardSource stands apart, since saves of version 1 know pcall by the hash of the text above.
const guardSource = `return function(payer, f, ...) return true, f(...) end`

// builtinFile names the source above. Errors are never blamed on it.
const builtinFile = "[built-in]"

// What catching an error costs, in instructions, and what each discarded frame adds.
const (
	caughtErrorCost  = 200
	unwoundFrameCost = 20
)

var pcallFunction, xpcallFunction, caughtFunction, guardFunction *lua.LFunction

func loadProtectedCalls() {
	L := lua.NewState(lua.Options{SkipOpenLibs: true})
	for _, source := range []string{protectedCallSource, guardSource} {
		L.Push(L.NewFunctionFromProto(CompileBuiltin(source).Chunk.Proto))
		L.Call(0, lua.MultRet)
	}
	pcallFunction, xpcallFunction, caughtFunction = L.ToFunction(1), L.ToFunction(2), L.ToFunction(3)
	guardFunction = L.ToFunction(4)
}

// interpretUntilCaught runs the interpreter loop, and reports false if it must be entered again
// because a pcall within it caught an error. Any other error passes through.
func (t *thread) interpretUntilCaught(base *frame) (finished bool) {
	nesting := t.nesting
	defer func() {
		if finished {
			return
		}
		catcher := t.findCatcher(base)
		if catcher == nil {
			return
		}
		thrown := t.thrown(recover())
		problem := thrown.Object
		t.vm.instructions -= unwoundFrameCost * int64(t.state.currentFrame.Idx-catcher.Idx)
		if catcher.Fn == guardFunction {
			t.vm.caught = caught{problem, t.failure(thrown)}
			if t.debugged != nil && !t.inPcall() {
				t.vm.Debugger.Fail(t.debugged, t.vm.caught.err)
			}
			t.vm.payAs(lua.LVAsString(t.operand(catcher, 0)))
		}
		t.nesting, t.suspending = nesting, false
		t.unwind(catcher, catcher.LocalBase)
		catcher.Fn, catcher.Pc = caughtFunction, 0
		t.L.Push(lua.LFalse)
		t.L.Push(problem)
	}()
	t.gopherLoop(t.L, base)
	return true
}

// findCatcher returns the innermost pcall or guard that has begun, looking no further out than base.
func (t *thread) findCatcher(base *frame) *frame {
	for f := t.state.currentFrame; f != nil; f = f.Parent {
		if (f.Fn == pcallFunction && t.vm.overrun == nil || f.Fn == guardFunction) && f.Pc > 0 {
			return f
		}
		if f == base {
			break
		}
	}
	return nil
}
