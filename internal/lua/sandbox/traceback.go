package sandbox

import (
	"fmt"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/fault"
)

// How many of the innermost and outermost calls a long traceback keeps.
const (
	tracebackHead = 6
	tracebackTail = 3
)

// Where returns the innermost script line in progress, or "" and 0 if no script is running.
func (vm *VM) Where(L *lua.LState) (file string, line int) {
	t := threadOf(L)
	if file, line = t.where(); file != "" {
		return file, line
	}
	for _, outer := range slices.Backward(vm.threads[:vm.depth]) {
		if file, line = outer.where(); file != "" {
			break
		}
	}
	return file, line
}

func (t *thread) where() (file string, line int) {
	for f := t.state.currentFrame; f != nil; f = f.Parent {
		if isScript(f.Fn) {
			return f.Fn.Proto.SourceName, f.line()
		}
	}
	if isScript(t.entry) { // it has left the stack by a tail call
		return t.entry.Proto.SourceName, max(t.entry.Proto.LineDefined, 1)
	}
	return "", 0
}

func isScript(fn *lua.LFunction) bool {
	return fn != nil && !fn.IsG && fn.Proto.SourceName != builtinFile
}

func (f *frame) line() int {
	// The compiler gives a few instructions no line.
	for _, line := range slices.Backward(f.Fn.Proto.DbgSourcePositions[:f.Pc]) {
		if line > 0 {
			return line
		}
	}
	return max(f.Fn.Proto.LineDefined, 1)
}

// calledAs returns the name that the caller used for a frame's function, or "".
func (f *frame) calledAs() string {
	caller := f.Parent
	if caller == nil || !isScript(caller.Fn) || f.TailCall > 0 {
		return ""
	}
	calls := caller.Fn.Proto.DbgCalls
	i, found := slices.BinarySearchFunc(calls, caller.Pc-1, func(c lua.DbgCall, pc int) int { return c.Pc - pc })
	if !found || calls[i].Name == "?" {
		return ""
	}
	return fault.Clip(calls[i].Name, maxNameBytes)
}

func (t *thread) traceback() []string {
	var frames []*frame
	for f := t.state.currentFrame; f != nil; f = f.Parent {
		if isScript(f.Fn) {
			frames = append(frames, f)
		}
	}
	var lines []string
	omitted := len(frames) - tracebackHead - tracebackTail
	for i, f := range frames {
		switch {
		case omitted < 2 || i < tracebackHead || i >= tracebackHead+omitted:
			lines = append(lines, f.describe())
		case i == tracebackHead:
			lines = append(lines, fmt.Sprintf("... %d more calls", omitted))
		}
	}
	return lines
}

func (f *frame) describe() string {
	proto := f.Fn.Proto
	at := place(proto.SourceName, f.line())
	if name := f.calledAs(); name != "" {
		return at + "in function '" + name + "'"
	}
	if proto.LineDefined == 0 {
		return at + "in main chunk"
	}
	return fmt.Sprintf("%sin function <%s:%d>", at, proto.SourceName, proto.LineDefined)
}

// placeOfLevel returns the prefix that error() gives a message at a level of 1 or more. As in
// Lua 5.1, library functions and calls replaced by tail calls count as levels, but have no place.
func (t *thread) placeOfLevel(level int) string {
	for f := t.state.currentFrame.Parent; f != nil && level > 0; f = f.Parent {
		if f.Fn == xpcallFunction { // the pcall within it has been counted
			continue
		}
		if level == 1 && isScript(f.Fn) {
			return place(f.Fn.Proto.SourceName, f.line())
		}
		level -= 1 + f.TailCall
	}
	return ""
}
