package sandbox

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// Suspended is a call that is waiting. It is a copy of the call's frames and registers, and holds
// no thread or goroutine. It can be resumed once.
type Suspended struct {
	entry      *lua.LFunction // nil once resumed or dropped
	frames     []frame        // outermost first, with no Parent links
	registers  registers
	upvalues   *upvalue // still open, so that closures and the call go on sharing variables
	resultSlot resultSlot
	payer      string
}

// resultSlot says where the caller of a suspending function expects its results.
type resultSlot struct {
	register int
	count    int // or lua.MultRet
}

// Suspend ends the running Start or Resume; a Go function uses it as `return vm.Suspend(L)`.
// It raises an error where the call cannot be continued later.
func (vm *VM) Suspend(L *lua.LState) int {
	vm.CheckSuspend(L)
	t := threadOf(L)
	f := t.state.currentFrame
	// The call is about to be copied off the thread, and kept.
	t.charge((f.Idx+f.ReturnBase)/slotsPerInstruction, f.Idx*frameBytes+f.ReturnBase*listItemBytes)
	t.suspending = true
	t.resultSlot = resultSlot{f.ReturnBase, f.NRet}
	L.Parent = L // gopher-lua leaves its loop only for a thread that has a parent, and then clears it
	return L.Yield()
}

// CheckSuspend raises the error that Suspend would.
func (vm *VM) CheckSuspend(L *lua.LState) {
	t := threadOf(L)
	if !t.maySuspend {
		raisef(L, "cannot-wait", "cannot wait here: this code must finish at once")
	}
	if t.nesting > 1 {
		raisef(L, "cannot-wait", "cannot wait inside a metamethod, a for iterator or a callback such as a sort comparator")
	}
}

// Resume continues a suspended call, in which the suspending function returns results. Its budget
// is as for Start.
func (vm *VM) Resume(s *Suspended, results ...lua.LValue) (lua.LValue, *Suspended, *Error) {
	if s.Dropped() {
		return lua.LNil, nil, &Error{Code: "lua-error", Message: "cannot resume a call that is no longer waiting"}
	}
	return vm.runApart(s.entry, results, s)
}

// Drop abandons the call: the code after its wait never runs. Closures that it made stay usable.
// Dropping nil, or a call that was resumed or dropped before, does nothing.
func (s *Suspended) Drop() {
	if s != nil {
		closeUpvalues(&s.upvalues, 0)
		*s = Suspended{}
	}
}

// Dropped tells whether the call can no longer be resumed.
func (s *Suspended) Dropped() bool { return s == nil || s.entry == nil }

// save lifts the call off the thread, reusing the storage of its previous suspension if it had one.
func (t *thread) save(previous *Suspended) *Suspended {
	s := &Suspended{entry: t.entry, resultSlot: t.resultSlot, payer: t.vm.Payer()}
	if previous != nil {
		s.frames, s.registers.array = previous.frames[:0], previous.registers.array[:0]
		*previous = Suspended{}
	}
	stack := t.state.stack.frames
	s.frames = append(s.frames, stack.array[:stack.sp]...)
	for i := range s.frames {
		s.frames[i].Parent = nil
	}
	s.registers.top = t.resultSlot.register
	s.registers.array = append(s.registers.array, t.state.reg.array[:s.registers.top]...)

	closeUpvalues(&t.state.uvcache, s.registers.top)
	s.upvalues, t.state.uvcache = t.state.uvcache, nil
	for u := s.upvalues; u != nil; u = u.next {
		u.reg = &s.registers
	}
	return s
}

// restore puts a suspended call on the thread, as if its last callee had just returned results.
func (t *thread) restore(s *Suspended, results []lua.LValue) {
	s.entry = nil
	t.vm.payAs(s.payer)
	for _, v := range s.registers.array {
		t.L.Push(v)
	}
	clear(s.registers.array)
	t.state.uvcache, s.upvalues = s.upvalues, nil
	for u := t.state.uvcache; u != nil; u = u.next {
		u.reg = t.state.reg
	}

	stack := t.state.stack.frames
	stack.sp = copy(stack.array, s.frames)
	for i := range stack.sp {
		stack.array[i].Parent, t.state.currentFrame = t.state.currentFrame, &stack.array[i]
	}

	count := s.resultSlot.count
	if count == lua.MultRet {
		count = len(results)
	}
	for i := range count {
		if i < len(results) {
			t.L.Push(orNil(results[i]))
		} else {
			t.L.Push(lua.LNil)
		}
	}
}

// Where returns the place in a script at which the call waits.
func (s *Suspended) Where() (file string, line int) {
	for i := range slices.Backward(s.frames) {
		if f := &s.frames[i]; isScript(f.Fn) {
			return f.Fn.Proto.SourceName, f.line()
		}
	}
	return "", 0
}
