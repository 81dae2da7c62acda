package sandbox

import (
	lua "github.com/yuin/gopher-lua"
)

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

// builtinFile names the source above. Errors are never blamed on it.
const builtinFile = "[built-in]"

// What catching an error costs, in instructions, and what each discarded frame adds.
const (
	caughtErrorCost  = 200
	unwoundFrameCost = 20
)

var pcallFunction, xpcallFunction, caughtFunction *lua.LFunction

func loadProtectedCalls() {
	chunk, err := Compile(builtinFile, []byte(protectedCallSource))
	if err != nil {
		panic(err)
	}
	L := lua.NewState(lua.Options{SkipOpenLibs: true})
	L.Push(L.NewFunctionFromProto(chunk.Proto))
	L.Call(0, 3)
	pcallFunction, xpcallFunction, caughtFunction = L.ToFunction(1), L.ToFunction(2), L.ToFunction(3)
}

// interpretUntilCaught runs the interpreter loop, and reports false if it must be entered again
// because a pcall within it caught an error. Any other error passes through.
func (t *thread) interpretUntilCaught(base *frame) (finished bool) {
	nesting := t.nesting
	defer func() {
		if finished || t.vm.overrun != nil {
			return
		}
		catcher := t.findCatcher(base)
		if catcher == nil {
			return
		}
		problem := t.thrown(recover()).Object
		t.vm.instructions -= unwoundFrameCost * int64(t.state.currentFrame.Idx-catcher.Idx)
		t.nesting, t.suspending = nesting, false
		t.unwind(catcher, catcher.LocalBase)
		catcher.Fn, catcher.Pc = caughtFunction, 0
		t.L.Push(lua.LFalse)
		t.L.Push(problem)
	}()
	t.gopherLoop(t.L, base)
	return true
}

// findCatcher returns the innermost pcall that has begun, looking no further out than base.
func (t *thread) findCatcher(base *frame) *frame {
	for f := t.state.currentFrame; f != nil; f = f.Parent {
		if f.Fn == pcallFunction && f.Pc > 0 {
			return f
		}
		if f == base {
			break
		}
	}
	return nil
}
