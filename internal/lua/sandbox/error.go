package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/fault"
)

// Error is a fault in a script, found while compiling or running it.
type Error struct {
	// File and Line are the place to blame. They are empty only if no script was running.
	File string
	Line int

	// Mod is the mod that File belongs to, by the name given to Loaded.AddEnv. It may be empty.
	Mod string

	// Column counts from 1, and is known only for syntax errors.
	Column int

	// Code names the kind of fault. Message says what is wrong, without the place, and Hint what to do.
	Code, Message, Hint string

	// Traceback lists the calls in progress, innermost first. A long one loses its middle.
	Traceback []string

	// Locals has the variables of the call that is at File and Line, if that was still in progress.
	Locals []Variable

	// Overrun means that the budget ran out. No pcall catches it, and it ends every enclosing call.
	Overrun bool
}

// Error returns "file:line: message; hint".
func (e *Error) Error() string {
	words := fault.Join(e.Message, e.Hint)
	switch {
	case e.File == "":
		return words
	case e.Line == 0:
		return e.File + ": " + words
	}
	return place(e.File, e.Line) + words
}

const maxMessageBytes = 2000

func place(file string, line int) string { return file + ":" + strconv.Itoa(line) + ": " }

// Fail raises an error from a Go function, blamed on the script line that called it. The code, the
// format and its arguments are those of [fault.New]. A pcall sees the text and the hint as one.
func (vm *VM) Fail(L *lua.LState, code, format string, args ...any) { raisef(L, code, format, args...) }

// Rethrow raises the error of a nested Call or Run from a Go function, keeping its place.
func (vm *VM) Rethrow(L *lua.LState, err *Error) {
	if err.File == "" {
		raise(L, &fault.Error{Code: err.Code, Text: err.Message, Hint: err.Hint})
	}
	throw(lua.LString(err.Error()), err)
}

func raisef(L *lua.LState, code, format string, args ...any) {
	raise(L, fault.New(code, format, args...))
}

func raise(L *lua.LState, cause *fault.Error) { panic(threadOf(L).located(cause)) }

// throw raises any value. A pcall sees only the value. The cause is for the host: an *Error to hand
// over as it is, or a *fault.Error with the code and the hint.
func throw(value lua.LValue, cause error) {
	panic(&lua.ApiError{Type: lua.ApiErrorRun, Object: value, Cause: cause})
}

// located puts the innermost script line before a message, and counts the new string against the
// budget without raising, since an error is already on its way.
func (t *thread) located(cause *fault.Error) *lua.ApiError {
	message := fault.Clip(cause.Error(), maxMessageBytes)
	t.vm.bytes = max(t.vm.bytes-int64(len(message)), 0)
	if file, line := t.vm.Where(t.L); file != "" {
		message = place(file, line) + message
	}
	return &lua.ApiError{Type: lua.ApiErrorRun, Object: lua.LString(message), Cause: cause}
}

// throwTop is how gopher-lua raises the value on top of the stack.
func (t *thread) throwTop(L *lua.LState) {
	value := L.Get(-1)
	text, ok := value.(lua.LString)
	if !ok {
		throw(value, nil)
	}
	t.vm.instructions -= int64(len(text) / bytesPerInstruction)
	message := string(text)
	if file, _, rest := splitPlace(message); file == builtinFile || t.vm.files[file] != nil {
		message = rest
	}
	if message == "registry overflow" {
		raisef(L, "limit", "stack overflow")
	}
	if cause := t.explain(message); cause != nil {
		raise(L, cause)
	}
	raise(L, &fault.Error{Code: "lua-error", Text: strings.TrimPrefix(message, " ")})
}

// thrown interprets a recovered panic as a Lua error.
func (t *thread) thrown(recovered any) *lua.ApiError {
	if err, ok := recovered.(*lua.ApiError); ok {
		return err
	}
	if f := t.state.currentFrame; f != nil && !f.Fn.IsG && f.Pc == 0 {
		// gopher-lua trips over its own report when a tail call runs out of registers.
		return t.located(fault.New("limit", "stack overflow"))
	}
	return t.located(fault.New("go-panic", "Go panic: %v", recovered))
}

// failure describes a panic that ended a call, whose frames are still on the thread.
func (t *thread) failure(recovered any) *Error {
	if t.vm.overrun != nil {
		return t.vm.overrun
	}
	thrown := t.thrown(recovered)
	if cause, ok := errors.AsType[*Error](thrown.Cause); ok {
		return cause
	}
	cause, _ := errors.AsType[*fault.Error](thrown.Cause)
	cause = cmp.Or(cause, &fault.Error{})
	err := t.errorHere(&fault.Error{Code: cmp.Or(cause.Code, "lua-error"), Text: describeThrown(thrown.Object)})
	if file, line, rest := splitPlace(err.Message); t.vm.files[file] != nil {
		if file != err.File || line != err.Line {
			err.Locals = t.localsAt(file, line)
		}
		err.File, err.Line, err.Mod, err.Message = file, line, t.vm.ModOf(file), rest
	}
	colonHint := t.suggestColon(err.Message)
	if text, hasHint := strings.CutSuffix(err.Message, fault.Join("", cause.Hint)); hasHint { // unless clipped
		err.Message, err.Hint = text, cause.Hint
	}
	err.Hint = strings.TrimPrefix(fault.Join(err.Hint, colonHint), "; ") // either may be empty
	return err
}

func (t *thread) errorHere(cause *fault.Error) *Error {
	file, line := t.vm.Where(t.L)
	return &Error{
		File: file, Line: line, Mod: t.vm.ModOf(file), Code: cause.Code, Message: cause.Text, Hint: cause.Hint,
		Traceback: t.traceback(), Locals: t.localsAt(file, line),
	}
}

// localsAt returns the variables of the innermost call that is at a line.
func (t *thread) localsAt(file string, line int) []Variable {
	for f := t.state.currentFrame; f != nil; f = f.Parent {
		if isScript(f.Fn) && f.Fn.Proto.SourceName == file && f.line() == line {
			return f.locals(t.state.reg)
		}
	}
	return nil
}

// describeThrown runs no script code: the call has failed, and __tostring could fail again.
func describeThrown(value lua.LValue) string {
	if table, ok := value.(*lua.LTable); ok && table.RawGetString("message").Type() == lua.LTString {
		value = table.RawGetString("message")
	}
	if text, ok := asString(value); ok {
		return fault.Clip(text, maxMessageBytes)
	}
	return fmt.Sprintf("(error object is a %s value)", value.Type())
}

var placePattern = regexp.MustCompile(`^(.+?):(\d{1,9}): `)

func splitPlace(message string) (file string, line int, rest string) {
	match := placePattern.FindStringSubmatch(message[:min(len(message), 512)])
	if match == nil {
		return "", 0, message
	}
	line, _ = strconv.Atoi(match[2])
	return match[1], line, message[len(match[0]):]
}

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

// ModOf returns the mod in which a file has run, or "".
func (vm *VM) ModOf(file string) string {
	if e := vm.files[file]; e != nil {
		return e.mod
	}
	return ""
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
	return fault.Clip(caller.calleeName(), maxNameBytes)
}

// calleeName returns the name of the function that a frame is calling, or "".
func (f *frame) calleeName() string {
	calls := f.Fn.Proto.DbgCalls
	i, found := slices.BinarySearchFunc(calls, f.Pc-1, func(c lua.DbgCall, pc int) int { return c.Pc - pc })
	if !found || calls[i].Name == "?" {
		return ""
	}
	return calls[i].Name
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
