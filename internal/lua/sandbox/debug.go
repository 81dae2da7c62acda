package sandbox

import (
	"cmp"
	"fmt"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/lua/compile"
)

// A Debugger is told how calls proceed, and may take its time. It must run Lua only within VM.Aside.
type Debugger interface {
	// Enter is told as the host begins a call, or resumes one that waited.
	Enter(c *Call, from *Suspended)
	// Reach is told before a script begins a line, and before it goes on with one once a function has returned.
	Reach(c *Call, newLine bool)
	// Fail is told of an error that no pcall will catch, with the frames still in place. It is told
	// again in each call that passes the error on.
	Fail(c *Call, err *Error)
	// Leave is told as a call ends, or begins to wait.
	Leave(c *Call, waits *Suspended)
}

// Call is a call in progress, as a Debugger sees it.
type Call struct {
	t      *thread
	places []position // by frame
	top    int        // the frame of the last instruction that had a line
}

// position is how far a frame has come.
type position struct {
	pc, line int
	// looping is set once a for loop has entered its body without leaving the line.
	looping bool
}

func (t *thread) enterDebugged(from *Suspended) {
	t.debugged = &Call{t: t}
	if from != nil {
		for _, f := range from.frames {
			at := position{pc: f.Pc - 1}
			if !f.Fn.IsG {
				at.line = f.line()
			}
			t.debugged.places = append(t.debugged.places, at)
		}
		t.debugged.top = len(from.frames) - 1
	}
	t.vm.Debugger.Enter(t.debugged, from)
}

// leaveDebugged comes once the thread no longer counts as running.
func (t *thread) leaveDebugged(waits *Suspended, err *Error) {
	vm := t.vm
	// The error of a file that was required is raised again in the call around it.
	passedOn := !t.maySuspend && vm.depth > vm.floor
	if err != nil && (!passedOn || !vm.threads[vm.depth-1].inPcall()) {
		vm.depth++
		vm.Debugger.Fail(t.debugged, err)
		vm.depth--
	}
	vm.Debugger.Leave(t.debugged, waits)
	t.debugged = nil
}

// inPcall tells whether a script would catch an error that is raised now.
func (t *thread) inPcall() bool {
	for f := t.state.currentFrame; f != nil && t.vm.overrun == nil; f = f.Parent {
		if f.Fn == pcallFunction {
			return true
		}
	}
	return false
}

// see is shown each instruction before it executes.
func (c *Call) see(f *frame, i compile.Instruction) {
	if !isScript(f.Fn) {
		return
	}
	c.seeOne(f, i)
	if i.Op() != lua.OP_MOVEN {
		return
	}
	// One instruction makes all the moves in a row, which may be on several lines. They are made here
	// one by one, and then taken back.
	pc, registers := f.Pc, c.t.state.reg.array[f.LocalBase:]
	before := slices.Clone(registers[:min(len(registers), int(f.Fn.Proto.NumUsedRegisters))])
	for range i.C() {
		if move := f.executing(); max(move.A(), move.B()) < len(before) {
			registers[move.A()] = registers[move.B()]
		}
		f.Pc++
		c.seeOne(f, f.executing())
	}
	f.Pc = pc
	copy(registers, before)
}

func (c *Call) seeOne(f *frame, i compile.Instruction) {
	for len(c.places) <= f.Idx {
		c.places = append(c.places, position{})
	}
	p, pc, at := f.Fn.Proto, f.Pc-1, &c.places[f.Idx]
	if pc == 0 {
		*at = position{}
	} else if pc <= at.pc { // a loop goes round
		last := compile.Instruction(compile.Code(p)[at.pc]).Op()
		if at.looping || last != lua.OP_FORLOOP && last != lua.OP_TFORLOOP {
			at.line = 0
		}
		at.looping = true
	}
	at.pc = pc
	line := p.DbgSourcePositions[pc]
	if line <= 0 || pc == len(p.Code)-1 || i.Op() == lua.OP_JMP || i.Op() == lua.OP_CLOSE { // as in compile.Lines
		return
	}
	newLine, returned := line != at.line, f.Idx < c.top
	at.looping = at.looping && (!newLine || at.line == 0)
	at.line, c.top = line, f.Idx
	if newLine || returned {
		c.t.vm.Debugger.Reach(c, newLine)
	}
}

// Where returns the innermost line of a script that the call is at.
func (c *Call) Where() (file string, line int) { return c.t.where() }

// InGo tells whether the call is within a Go function.
func (c *Call) InGo() bool { f := c.t.state.currentFrame; return f == nil || f.Fn.IsG }

// Depth says how deep a frame is in its call. A tail call leads deeper, though it takes its caller's place.
type Depth struct{ Frames, TailCalls int }

// Compare is negative if d is further out than other, and positive if it is deeper.
func (d Depth) Compare(other Depth) int {
	return cmp.Or(d.Frames-other.Frames, d.TailCalls-other.TailCalls)
}

// Depth is that of the innermost frame.
func (c *Call) Depth() Depth {
	f := c.t.state.currentFrame
	return Depth{f.Idx, f.TailCall}
}

// Frame is a script's function in progress. It is good until its call goes on.
type Frame struct {
	// Name is empty for the function that the host called.
	Name, File string
	Line       int
	Depth      Depth

	frame     frame
	registers *registers
}

// Frames lists the scripts' functions in progress, innermost first.
func (c *Call) Frames() []Frame {
	stack := c.t.state.stack.frames
	return framesOf(stack.array[:stack.sp], c.t.state.reg)
}

// Frames lists the scripts' functions that wait, innermost first.
func (s *Suspended) Frames() []Frame { return framesOf(s.frames, &s.registers) }

func framesOf(stack []frame, reg *registers) (frames []Frame) {
	for i, f := range stack {
		if !isScript(f.Fn) {
			continue
		}
		if i > 0 {
			f.Parent = &stack[i-1]
		}
		p, name := f.Fn.Proto, f.calledAs()
		switch {
		case name != "":
		case p.LineDefined == 0:
			name = "main chunk"
		case len(frames) > 0 || f.TailCall > 0:
			name = fmt.Sprintf("function at line %d", p.LineDefined)
		}
		frames = append(frames, Frame{name, p.SourceName, f.line(), Depth{i, f.TailCall}, f, reg})
	}
	slices.Reverse(frames)
	return frames
}

// Locals lists the variables that are in scope.
func (f *Frame) Locals() []Variable { return f.frame.locals(f.registers) }

// Upvalues lists the variables of enclosing functions that the frame's function uses.
func (f *Frame) Upvalues() (variables []Variable) {
	for i, u := range f.frame.Fn.Upvalues {
		if name := f.frame.Fn.Proto.DbgUpvalues[i]; u != nil && name[0] != '(' {
			variables = append(variables, Variable{name, orNil(u.Value())})
		}
	}
	return variables
}

// Env returns the globals of the frame's function.
func (f *Frame) Env() *Env { return envOf(f.frame.Fn) }
