package debugger

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/google/go-dap"
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bindings"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

const (
	// maxThreads bounds the agents that are listed. Any other can still be asked about by its id.
	maxThreads = 200
	// maxVariables bounds one answer. More are put in ranges.
	maxVariables = 1000
	// noAgent is the thread of tests, of files that load, and of events that concern no agent.
	noAgent = math.MaxInt32
)

// stop is where the command stands, and what the client has been shown of it.
type stop struct {
	event  dap.StoppedEventBody
	agent  *host.Agent
	err    *sandbox.Error
	resume chan struct{}

	// The client knows a frame and a group by its index + 1.
	frames []*bindings.Frame
	groups []*group
	stacks map[*host.Agent][2]int // ranges of frames
	known  map[lua.LValue]int     // groups
}

// group is the variables of a scope, of a value, or of a range of either.
type group struct {
	frame         *bindings.Frame
	items, fields []sandbox.Variable
}

func (s *session) handleAtStop(request dap.Message) (body any, then func(), err error) {
	var handle func()
	switch r := request.(type) {
	case *dap.ContinueRequest:
		return dap.ContinueResponseBody{AllThreadsContinued: true}, s.leaveStop, nil
	case *dap.NextRequest:
		handle = func() { then, err = s.beginStep(stepOver, r.Arguments.ThreadId) }
	case *dap.StepInRequest:
		handle = func() { then, err = s.beginStep(stepIn, r.Arguments.ThreadId) }
	case *dap.StepOutRequest:
		handle = func() { then, err = s.beginStep(stepOut, r.Arguments.ThreadId) }
	case *dap.StackTraceRequest:
		handle = func() { body, err = s.stackTrace(r.Arguments) }
	case *dap.ScopesRequest:
		handle = func() { body, err = s.stop.scopes(r.Arguments.FrameId) }
	case *dap.VariablesRequest:
		handle = func() { body, err = s.stop.variables(r.Arguments) }
	case *dap.EvaluateRequest:
		handle = func() { body, err = s.evaluate(r.Arguments) }
	case *dap.ExceptionInfoRequest:
		handle = func() { body, err = s.stop.exceptionInfo() }
	default:
		return nil, nil, errUnsupported
	}
	if s.stop == nil {
		return nil, nil, errors.New("the command is not at a stop")
	}
	handle()
	return body, then, err
}

func threadID(a *host.Agent) int {
	if a == nil {
		return noAgent
	}
	return a.ID()
}

// threadsOf lists the first agents, and those that are in a call or at the stop.
func threadsOf(d *bindings.Debugger, at *stop) []dap.Thread {
	var agents []*host.Agent
	if h := d.Host(); h != nil {
		for a := range h.Agents() {
			if agents = append(agents, a); len(agents) == maxThreads {
				break
			}
		}
	}
	add := func(a *host.Agent) {
		if !slices.ContainsFunc(agents, func(listed *host.Agent) bool { return threadID(listed) == threadID(a) }) {
			agents = append(agents, a)
		}
	}
	for _, call := range d.Calls() {
		add(call.Agent)
	}
	if at != nil {
		add(at.agent)
	} else if len(agents) == 0 {
		add(nil)
	}
	threads := make([]dap.Thread, len(agents))
	for i, a := range agents {
		threads[i] = threadOf(a)
	}
	return threads
}

func threadOf(a *host.Agent) dap.Thread {
	switch {
	case a == nil:
		return dap.Thread{Id: noAgent, Name: "no agent"}
	case a.Pawn() != 0:
		return dap.Thread{Id: a.ID(), Name: fmt.Sprintf("agent %d (%s)", a.ID(), a.Host().ActorName(a.Pawn()))}
	}
	return dap.Thread{Id: a.ID(), Name: fmt.Sprintf("agent %d", a.ID())}
}

// threads gives one thread at least, since a client needs one to ask for a pause.
func (s *session) threads() []dap.Thread {
	if s.stop != nil {
		return threadsOf(s.debugger, s.stop)
	}
	select {
	case <-s.threadLists: // it came too late for an earlier request
	default:
	}
	if s.launched {
		const brief = 100 * time.Millisecond
		s.wantThreads.Store(true)
		select {
		case threads := <-s.threadLists:
			return threads
		case <-s.exited.raised:
		case <-time.After(brief):
		}
	}
	return []dap.Thread{threadOf(nil)}
}

func (s *session) agentOf(thread int) (*host.Agent, error) {
	if thread == s.stop.event.ThreadId {
		return s.stop.agent, nil
	}
	if h := s.debugger.Host(); h != nil && h.Agent(thread) != nil {
		return h.Agent(thread), nil
	}
	if thread != noAgent {
		return nil, fmt.Errorf("there is no agent %d", thread)
	}
	return nil, nil //nolint:nilnil // nil stands for that thread
}

// stack returns the range of stop.frames that an agent has.
func (s *session) stack(a *host.Agent) (first, past int) {
	at := s.stop
	if at.stacks == nil {
		at.stacks = map[*host.Agent][2]int{}
	}
	if _, known := at.stacks[a]; !known {
		first = len(at.frames)
		at.frames = append(at.frames, s.debugger.Stack(a)...)
		at.stacks[a] = [2]int{first, len(at.frames)}
	}
	return at.stacks[a][0], at.stacks[a][1]
}

// page returns the part of a list that a request asks for. A count of 0 means all the rest.
func page[T any](list []T, start, count int) []T {
	if list = list[min(max(start, 0), len(list)):]; count > 0 {
		return list[:min(count, len(list))]
	}
	return list
}

func (s *session) stackTrace(arguments dap.StackTraceArguments) (any, error) {
	agent, err := s.agentOf(arguments.ThreadId)
	if err != nil {
		return nil, err
	}
	first, past := s.stack(agent)
	body := dap.StackTraceResponseBody{StackFrames: []dap.StackFrame{}, TotalFrames: past - first}
	for i, f := range page(s.stop.frames[first:past], arguments.StartFrame, arguments.Levels) {
		frame := dap.StackFrame{Id: first + max(arguments.StartFrame, 0) + i + 1, Name: f.Name}
		if f.File != "" {
			frame.Source, frame.Line, frame.Column = s.source(f.File), f.Line-s.lineOffset, 1-s.columnOffset
		}
		body.StackFrames = append(body.StackFrames, frame)
	}
	return body, nil
}

func (at *stop) frame(id int) (*bindings.Frame, error) {
	if id < 1 || id > len(at.frames) {
		return nil, fmt.Errorf("there is no frame %d at this stop", id)
	}
	return at.frames[id-1], nil
}

func (at *stop) add(g *group) (reference int) {
	at.groups = append(at.groups, g)
	return len(at.groups)
}

func (at *stop) scopes(frameID int) (any, error) {
	frame, err := at.frame(frameID)
	if err != nil {
		return nil, err
	}
	body := dap.ScopesResponseBody{Scopes: []dap.Scope{}}
	for _, scope := range frame.Scopes() {
		body.Scopes = append(body.Scopes, dap.Scope{Name: scope.Name, VariablesReference: at.add(&group{frame: frame, fields: scope.Variables()})})
	}
	return body, nil
}

func (at *stop) describe(frame *bindings.Frame, v sandbox.Variable) dap.Variable {
	shown := dap.Variable{Name: v.Name, Value: bindings.Show(v.Value), Type: bindings.TypeName(v.Value)}
	if !bindings.HasParts(v.Value) {
		return shown
	}
	if at.known == nil {
		at.known = map[lua.LValue]int{}
	}
	if at.known[v.Value] == 0 {
		g := &group{frame: frame}
		g.items, g.fields = frame.Parts(v.Value)
		at.known[v.Value] = at.add(g)
	}
	if g := at.groups[at.known[v.Value]-1]; len(g.items)+len(g.fields) > 0 {
		shown.VariablesReference, shown.IndexedVariables, shown.NamedVariables = at.known[v.Value], len(g.items), len(g.fields)
	}
	return shown
}

func (at *stop) variables(arguments dap.VariablesArguments) (any, error) {
	if arguments.VariablesReference < 1 || arguments.VariablesReference > len(at.groups) {
		return nil, fmt.Errorf("there are no variables %d at this stop", arguments.VariablesReference)
	}
	g := at.groups[arguments.VariablesReference-1]
	list := g.items
	if arguments.Filter == "named" {
		list = g.fields
	} else if arguments.Filter != "indexed" {
		list = slices.Concat(g.items, g.fields)
	}
	list = page(list, arguments.Start, arguments.Count)
	body := dap.VariablesResponseBody{Variables: []dap.Variable{}}
	if len(list) <= maxVariables {
		for _, v := range list {
			body.Variables = append(body.Variables, at.describe(g.frame, v))
		}
		return body, nil
	}
	for part := range slices.Chunk(list, max(maxVariables, len(list)/maxVariables+1)) {
		name := part[0].Name + " .. " + part[len(part)-1].Name
		body.Variables = append(body.Variables, dap.Variable{Name: name, VariablesReference: at.add(&group{frame: g.frame, fields: part})})
	}
	return body, nil
}

func (s *session) evaluate(arguments dap.EvaluateArguments) (any, error) {
	if first, past := s.stack(s.stop.agent); arguments.FrameId == 0 && first < past {
		arguments.FrameId = first + 1
	}
	frame, err := s.stop.frame(arguments.FrameId)
	if err != nil {
		return nil, err
	}
	value, err := frame.Evaluate(arguments.Expression)
	if err != nil {
		return nil, err
	}
	v := s.stop.describe(frame, sandbox.Variable{Value: value})
	return dap.EvaluateResponseBody{
		Result: v.Value, Type: v.Type, VariablesReference: v.VariablesReference, IndexedVariables: v.IndexedVariables, NamedVariables: v.NamedVariables,
	}, nil
}

func (at *stop) exceptionInfo() (any, error) {
	if at.err == nil {
		return nil, errors.New("this stop is not for an error")
	}
	message := fault.Join(at.err.Message, at.err.Hint)
	return dap.ExceptionInfoResponseBody{
		ExceptionId: at.err.Code, Description: message, BreakMode: "unhandled",
		Details: &dap.ExceptionDetails{Message: message, StackTrace: strings.Join(at.err.Traceback, "\n")},
	}, nil
}
