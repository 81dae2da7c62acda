// Package debugger serves the Debug Adapter Protocol for one command that runs scripts.
//
// Requests are answered on one goroutine, and the command runs on another. Only while that
// stands at a stop does the first look at its scripts.
//
//	session.go      messages, and the life of the command
//	breakpoints.go  files, and the lines on which breakpoints lie
//	control.go      where the command stops: breakpoints, steps, errors and pauses
//	inspect.go      threads, stacks, variables and expressions
package debugger

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/google/go-dap"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/bindings"
)

// Launch is what a client asks to run.
type Launch struct {
	Args        []string `json:"args"`
	Cwd         string   `json:"cwd"`
	NoDebug     bool     `json:"noDebug"`
	StopOnEntry bool     `json:"stopOnEntry"`
}

// Program is what the command must be given.
type Program struct {
	Stdout, Stderr io.Writer
	// Option is for every load of mods.
	Option btlua.Option
	// BetweenFrames lets a run be paused in which no script runs.
	BetweenFrames func()
	// Flush may be set by the command. It is called before each stop.
	Flush func()
}

// Launcher checks a launch, and returns the command, which gives its exit status.
type Launcher func(Launch) (run func(context.Context, *Program) int, err error)

// patience bounds each wait for the command, so that the client is never left hanging.
const patience = 4 * time.Second

type session struct {
	launcher Launcher
	ctx      context.Context // ends the command
	cancel   context.CancelFunc

	writing sync.Mutex
	out     io.Writer
	seq     int

	// lineOffset and columnOffset are 1 for a client that counts from 0.
	lineOffset, columnOffset int
	launched                 bool
	loaded, configured       signal
	exited                   signal
	program                  Program

	sources
	control
	stop *stop // nil while the command runs
}

// signal is raised once.
type signal struct {
	raised <-chan struct{}
	raise  context.CancelFunc
}

func newSignal() signal {
	ctx, cancel := context.WithCancel(context.Background())
	return signal{ctx.Done(), cancel}
}

// Serve answers one client until it disconnects or vanishes, or ctx ends. It then ends the command.
// It returns an error only if the input is not the protocol.
func Serve(ctx context.Context, in io.Reader, out io.Writer, launcher Launcher) error {
	s := &session{launcher: launcher, out: out, loaded: newSignal(), configured: newSignal(), exited: newSignal()}
	s.ctx, s.cancel = context.WithCancel(ctx)
	defer s.cancel()
	s.initControl()

	const backlog = 1024
	messages, unreadable, answered := make(chan []byte, backlog), make(chan error, 1), make(chan struct{})
	go func() {
		defer close(messages)
		for reader := bufio.NewReader(in); ; {
			message, err := dap.ReadBaseMessage(reader)
			if err != nil {
				unreadable <- err
				return
			}
			messages <- message
		}
	}()
	go func() {
		defer close(answered)
		s.answerAll(ctx, messages)
		if s.cancel(); s.launched {
			<-s.exited.raised // it may have files to write
		}
	}()

	var err error
	select {
	case err = <-unreadable:
	case <-s.left.raised:
	case <-ctx.Done():
	}
	select {
	case <-answered:
	case <-time.After(patience):
	}
	if err == nil || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil
	}
	return fmt.Errorf("the input is not the Debug Adapter Protocol: %w", err)
}

func (s *session) answerAll(ctx context.Context, messages <-chan []byte) {
	defer s.leaveStop()
	for {
		select {
		case message, more := <-messages:
			if !more {
				return
			}
			s.answer(message)
		case stop := <-s.stops:
			if s.stop = stop; s.ctx.Err() != nil { // it has crossed a request to terminate
				s.leaveStop()
			} else {
				s.event("stopped", stop.event)
			}
		case <-s.left.raised:
			return
		case <-ctx.Done():
			return
		}
	}
}

// send numbers a message and writes it. A client that cannot be written to has left.
func (s *session) send(head *dap.ProtocolMessage, message dap.Message) {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.seq++
	head.Seq = s.seq
	var whole bytes.Buffer
	_ = dap.WriteProtocolMessage(&whole, message) // all of ours can be encoded
	if _, err := whole.WriteTo(s.out); err != nil {
		s.left.raise()
	}
}

func (s *session) event(name string, body any) {
	e := &struct {
		dap.Event
		Body any `json:"body,omitempty"`
	}{dap.Event{ProtocolMessage: dap.ProtocolMessage{Type: "event"}, Event: name}, body}
	s.send(&e.ProtocolMessage, e)
}

func (s *session) note(format string, args ...any) {
	s.event("output", dap.OutputEventBody{Category: "console", Output: fmt.Sprintf(format, args...) + "\n"})
}

func (s *session) answer(message []byte) {
	var head dap.Request
	_ = json.Unmarshal(message, &head) // whatever can be read goes into the answer
	var body any
	var then func()
	request, err := dap.DecodeProtocolMessage(message)
	switch {
	case head.Type == "response" || head.Type == "event":
		return
	case errors.As(err, new(*dap.DecodeProtocolMessageFieldError)) && head.Type == "request":
		err = errUnsupported
	case err != nil:
		err = fmt.Errorf("the message is malformed: %w", err)
	default:
		body, then, err = s.handle(request, message)
	}
	r := &struct {
		dap.Response
		Body any `json:"body,omitempty"`
	}{dap.Response{ProtocolMessage: dap.ProtocolMessage{Type: "response"}, RequestSeq: head.Seq, Command: head.Command, Success: err == nil}, body}
	if err != nil {
		r.Message = err.Error()
		r.Body = dap.ErrorResponseBody{Error: &dap.ErrorMessage{Id: 1, Format: r.Message, ShowUser: head.Command == "launch"}}
	}
	if s.send(&r.ProtocolMessage, r); err == nil && then != nil {
		then()
	}
}

var errUnsupported = errors.New("btlua does not support this request")

// handle returns the body of the response, and what to do once that is sent.
func (s *session) handle(request dap.Message, raw []byte) (body any, then func(), err error) {
	switch r := request.(type) {
	case *dap.InitializeRequest:
		return s.initialize(r, raw), func() { s.event("initialized", nil) }, nil
	case *dap.LaunchRequest:
		then, err = s.launch(r.Arguments)
		return nil, then, err
	case *dap.ConfigurationDoneRequest:
		return nil, s.configured.raise, nil
	case *dap.SetBreakpointsRequest:
		return s.setBreakpoints(r.Arguments), nil, nil
	case *dap.SetExceptionBreakpointsRequest:
		s.passErrors.Store(len(r.Arguments.Filters)+len(r.Arguments.FilterOptions) == 0)
		return nil, nil, nil
	case *dap.ThreadsRequest:
		return dap.ThreadsResponseBody{Threads: s.threads()}, nil, nil
	case *dap.PauseRequest:
		if s.stop == nil {
			s.pauseThread.Store(int64(r.Arguments.ThreadId))
			then = func() { s.pause.Store(new("pause")) }
		}
		return nil, then, nil
	case *dap.TerminateRequest:
		return nil, s.terminate, nil
	case *dap.DisconnectRequest:
		return nil, s.left.raise, nil
	}
	return s.handleAtStop(request)
}

func (s *session) initialize(r *dap.InitializeRequest, raw []byte) dap.Capabilities {
	var given struct {
		Arguments struct{ LinesStartAt1, ColumnsStartAt1 *bool }
	}
	_ = json.Unmarshal(raw, &given) // go-dap cannot tell false from absent, which means true
	if given.Arguments.LinesStartAt1 != nil && !r.Arguments.LinesStartAt1 && !s.launched {
		s.lineOffset = 1
	}
	if given.Arguments.ColumnsStartAt1 != nil && !r.Arguments.ColumnsStartAt1 {
		s.columnOffset = 1
	}
	return dap.Capabilities{
		SupportsConfigurationDoneRequest: true, SupportsConditionalBreakpoints: true, SupportsEvaluateForHovers: true,
		SupportsExceptionInfoRequest: true, SupportsDelayedStackTraceLoading: true, SupportsTerminateRequest: true,
		ExceptionBreakpointFilters: []dap.ExceptionBreakpointsFilter{{
			Filter: "error", Label: "Errors", Description: "Stop on an error that no pcall catches.", Default: true,
		}},
	}
}

// launch starts the command, which reads its mods and then waits for the client's breakpoints.
func (s *session) launch(arguments json.RawMessage) (then func(), err error) {
	var launch Launch
	if s.launched {
		return nil, errors.New("a command has been launched already")
	}
	if len(arguments) > 0 && json.Unmarshal(arguments, &launch) != nil {
		return nil, errors.New(`"args" must be a list of strings, as in ["run", "my_mod"], and "cwd" a string`)
	}
	run, err := s.launcher(launch)
	if err != nil {
		return nil, err
	}
	s.launched, s.off = true, launch.NoDebug
	if launch.StopOnEntry {
		s.pause.Store(new("entry"))
	}
	s.debugger = bindings.NewDebugger(&s.control)
	stdout, stderr := &output{s: s, category: "stdout"}, &output{s: s, category: "stderr"}
	s.program = Program{
		Stdout: stdout, Stderr: stderr, BetweenFrames: s.betweenFrames,
		Option: btlua.Backend{}.Debug(s.debugger, func(mods []btlua.ModInfo) {
			s.addFiles(mods)
			s.loaded.raise()
			select {
			case <-s.configured.raised:
			case <-s.ctx.Done():
			}
		}),
	}
	told := newSignal()
	go func() {
		defer s.exited.raise()
		status := run(s.ctx, &s.program)
		s.loaded.raise()
		<-told.raised
		stdout.flush()
		stderr.flush()
		s.event("exited", dap.ExitedEventBody{ExitCode: status})
		s.event("terminated", nil)
	}()
	select {
	case <-s.loaded.raised:
	case <-time.After(patience):
	}
	return told.raise, nil
}

func (s *session) terminate() {
	s.cancel()
	if s.leaveStop(); !s.launched {
		s.event("terminated", nil)
	}
}

// output turns what the command writes into events, of whole lines so that no character is cut.
type output struct {
	s        *session
	category string
	mutex    sync.Mutex
	rest     []byte
}

func (o *output) Write(data []byte) (int, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.rest = append(o.rest, data...)
	if end := bytes.LastIndexByte(data, '\n'); end >= 0 {
		o.emit(len(o.rest) - len(data) + end + 1)
	}
	return len(data), nil
}

func (o *output) flush() {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.emit(len(o.rest))
}

func (o *output) emit(size int) {
	if size > 0 {
		o.s.event("output", dap.OutputEventBody{Category: o.category, Output: string(o.rest[:size])})
		o.rest = append(o.rest[:0], o.rest[size:]...)
	}
}
