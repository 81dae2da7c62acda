package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-dap"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tools/internal/debugger"
)

type object = map[string]any

// dapMessage is any response or event.
type dapMessage struct {
	Type, Event, Message string
	Success              bool
	Body                 json.RawMessage
}

// editor is a small client of the debugger.
type editor struct {
	*testing.T
	to       io.WriteCloser
	from     chan dapMessage
	served   chan error
	events   []dapMessage // that are yet to be looked at
	output   strings.Builder
	stop     dap.StoppedEventBody
	exitCode int
}

// writeDebugMod makes a mod in the working folder.
func writeDebugMod(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		path := filepath.Join("m", name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func newEditor(t *testing.T, options ...btlua.Option) *editor {
	in, to := io.Pipe()
	from, out := io.Pipe()
	e := &editor{T: t, to: to, from: make(chan dapMessage, 1<<16), served: make(chan error, 1)}
	go func() {
		e.served <- debugger.Serve(context.Background(), in, out, (&app{options: options}).launch)
		_, _ = out.Close(), in.Close()
	}()
	go func() {
		defer close(e.from)
		for reader := bufio.NewReader(from); ; {
			var m dapMessage
			if data, err := dap.ReadBaseMessage(reader); err != nil || json.Unmarshal(data, &m) != nil {
				return
			}
			e.from <- m
		}
	}()
	t.Cleanup(e.vanish)
	e.must("initialize", object{"adapterID": "btlua"}, nil)
	return e
}

func launchEditor(t *testing.T, line string, options ...btlua.Option) *editor {
	e := newEditor(t, options...)
	e.must("launch", object{"args": strings.Fields(line)}, nil)
	return e
}

// vanish returns once the debugger has ended.
func (e *editor) vanish() {
	_ = e.to.Close()
	for range e.from {
	}
}

func (e *editor) read() dapMessage {
	m, more := <-e.from
	if !more {
		e.Fatalf("the debugger has ended, after:\n%s", e.output.String())
	}
	if m.Event == "output" {
		var body dap.OutputEventBody
		_ = json.Unmarshal(m.Body, &body)
		e.output.WriteString(body.Output)
	}
	return m
}

func (e *editor) raw(message []byte) dapMessage {
	if err := dap.WriteBaseMessage(e.to, message); err != nil {
		e.Fatal(err)
	}
	for {
		m := e.read()
		if m.Type == "response" {
			return m
		}
		e.events = append(e.events, m)
	}
}

func (e *editor) ask(command string, arguments object) dapMessage {
	message, _ := json.Marshal(object{"seq": 1, "type": "request", "command": command, "arguments": arguments})
	return e.raw(message)
}

func (e *editor) must(command string, arguments object, body any) {
	e.Helper()
	m := e.ask(command, arguments)
	if !m.Success {
		e.Fatalf("%s %v: %s", command, arguments, m.Message)
	}
	if body != nil {
		_ = json.Unmarshal(m.Body, body)
	}
}

func (e *editor) breakAt(file, condition string, lines ...int) []dap.Breakpoint {
	path, _ := filepath.Abs(filepath.Join("m", file))
	wanted := []object{}
	for _, line := range lines {
		wanted = append(wanted, object{"line": line, "condition": condition})
	}
	var body dap.SetBreakpointsResponseBody
	e.must("setBreakpoints", object{"source": object{"path": path}, "breakpoints": wanted}, &body)
	return body.Breakpoints
}

// do sends a request that lets the command run, and tells whether that has stopped again or has exited.
func (e *editor) do(command string) (stopped bool) {
	e.Helper()
	e.must(command, object{"threadId": e.stop.ThreadId}, nil)
	for {
		if len(e.events) == 0 {
			e.events = append(e.events, e.read())
		}
		m := e.events[0]
		switch e.events = e.events[1:]; m.Event {
		case "stopped":
			e.stop = dap.StoppedEventBody{}
			return json.Unmarshal(m.Body, &e.stop) == nil
		case "exited":
			var body dap.ExitedEventBody
			_ = json.Unmarshal(m.Body, &body)
			e.exitCode = body.ExitCode
			return false
		}
	}
}

// expect is do for a stop at a line.
func (e *editor) expect(command, reason string, line int) {
	e.Helper()
	if !e.do(command) {
		e.Fatalf("%s: exited with %d, not at line %d:\n%s", command, e.exitCode, line, e.output.String())
	}
	if got := e.stack(e.stop.ThreadId)[0].Line; got != line || e.stop.Reason != reason {
		e.Fatalf("%s: stopped for %s at line %d, want %s at %d", command, e.stop.Reason, got, reason, line)
	}
}

func (e *editor) expectExit(command string, status int) {
	e.Helper()
	if e.do(command) || e.exitCode != status {
		e.Fatalf("%s: want exit %d, got %d, or the stop %+v:\n%s", command, status, e.exitCode, e.stop, e.output.String())
	}
}

func (e *editor) stack(thread int) []dap.StackFrame {
	e.Helper()
	var body dap.StackTraceResponseBody
	e.must("stackTrace", object{"threadId": thread}, &body)
	return body.StackFrames
}

func (e *editor) scopes(frame int) []dap.Scope {
	var body dap.ScopesResponseBody
	e.must("scopes", object{"frameId": frame}, &body)
	return body.Scopes
}

func (e *editor) variables(arguments object) []dap.Variable {
	var body dap.VariablesResponseBody
	e.must("variables", arguments, &body)
	return body.Variables
}

// shown gives the scopes of a thread's top frame as text.
func (e *editor) shown(thread int) string {
	var words []string
	for _, scope := range e.scopes(e.stack(thread)[0].Id) {
		words = append(words, scope.Name+":")
		for _, v := range e.variables(object{"variablesReference": scope.VariablesReference}) {
			words = append(words, v.Name+"="+v.Value)
		}
	}
	return strings.Join(words, " ")
}

// evaluate gives the value, or "error: " and the message.
func (e *editor) evaluate(expression string) dap.EvaluateResponseBody {
	var body dap.EvaluateResponseBody
	m := e.ask("evaluate", object{"expression": expression})
	if _ = json.Unmarshal(m.Body, &body); !m.Success {
		body.Result = "error: " + m.Message
	}
	return body
}

func (e *editor) has(got, want string) {
	e.Helper()
	if !strings.Contains(got, want) {
		e.Errorf("got %q, want %q in it", got, want)
	}
}
