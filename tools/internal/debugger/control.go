package debugger

import (
	"slices"
	"sync/atomic"

	"github.com/google/go-dap"
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bindings"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// control is the bindings.Control. Its methods run on the command's goroutine.
type control struct {
	s        *session
	debugger *bindings.Debugger
	off      bool
	stops    chan *stop
	left     signal // the client has

	// These are set while the command runs. pause holds the reason for the stop.
	pause       atomic.Pointer[string]
	pauseThread atomic.Int64
	passErrors  atomic.Bool
	wantThreads atomic.Bool
	threadLists chan []dap.Thread

	step      *step
	lastError *sandbox.Error
}

func (s *session) initControl() {
	s.s, s.stops, s.left, s.threadLists = s, make(chan *stop), newSignal(), make(chan []dap.Thread, 1)
	s.active.Store(new(map[place][]*breakpoint))
}

type stepKind int

const (
	stepIn stepKind = iota
	stepOver
	stepOut
)

// step follows one call. That either runs or waits; once it is over, the step ends at the next line
// of its agent, or of a call that had led to it.
type step struct {
	kind  stepKind
	depth sandbox.Depth
	call  *bindings.Call
	waits *sandbox.Suspended
	agent *host.Agent
	outer []*bindings.Call
	// passed counts the breakpoints that other agents have reached meanwhile.
	passed int
}

func (c *control) MayStop() bool { return !c.off && (c.step != nil || len(*c.s.active.Load()) > 0) }

func (c *control) Enter(call *bindings.Call, from *sandbox.Suspended) {
	if s := c.step; s != nil && from != nil && from == s.waits {
		s.call, s.waits = call, nil
	}
}

func (c *control) Leave(call *bindings.Call, waits *sandbox.Suspended) {
	if s := c.step; s != nil && s.call == call {
		s.call, s.waits = nil, waits
	}
}

func (c *control) Reach(call *bindings.Call, newLine bool) {
	c.listThreads()
	var hit []int
	if newLine {
		hit = c.hits(call)
	}
	switch {
	case c.step != nil && c.stepEnds(call, newLine):
		c.halt(call.Agent, dap.StoppedEventBody{Reason: "step", HitBreakpointIds: hit}, nil)
	case hit != nil && c.step != nil && c.step.waits != nil && call.Agent != nil && call.Agent != c.step.agent:
		c.step.passed++ // or no step over a wait would ever end in a crowd
	case hit != nil:
		c.halt(call.Agent, dap.StoppedEventBody{Reason: "breakpoint", HitBreakpointIds: hit}, nil)
	case newLine && c.pause.Load() != nil:
		c.halt(call.Agent, dap.StoppedEventBody{Reason: *c.pause.Load()}, nil)
	}
}

// hits lists the breakpoints that hold at a call's line. A condition that fails counts, or it would go unnoticed.
func (c *control) hits(call *bindings.Call) (ids []int) {
	active := *c.s.active.Load()
	if len(active) == 0 || c.off || c.s.ctx.Err() != nil {
		return nil
	}
	file, line := call.Where()
	for _, b := range active[place{line, file}] {
		if b.condition != "" {
			if value, err := call.Top().Evaluate(b.condition); err != nil {
				c.s.note("The condition of the breakpoint at %s:%d failed: %v", file, line, err)
			} else if lua.LVIsFalse(value) {
				continue
			}
		}
		ids = append(ids, b.id)
	}
	return ids
}

func (c *control) stepEnds(call *bindings.Call, newLine bool) bool {
	s := c.step
	if s.waits != nil && s.waits.Dropped() {
		s.waits = nil
		c.s.note("The call was aborted while it waited.")
	}
	switch {
	case s.waits != nil:
		return false
	case s.call == nil:
		return s.agent == nil || s.agent.Removed() || s.agent.Stopped() || call.Agent == s.agent || slices.Contains(s.outer, call)
	case s.call != call:
		return s.kind == stepIn && newLine
	case call.Depth().Frames < s.depth.Frames:
		return true
	}
	return newLine && (s.kind == stepIn || s.kind == stepOver && call.Depth().Compare(s.depth) <= 0)
}

func (c *control) Fail(call *bindings.Call, err *sandbox.Error) {
	if err != c.lastError && !c.passErrors.Load() {
		c.lastError = err
		c.halt(call.Agent, dap.StoppedEventBody{Reason: "exception", Description: "Paused on an error", Text: err.Error()}, err)
	}
}

func (c *control) betweenFrames() {
	c.listThreads()
	reason, h := c.pause.Load(), c.debugger.Host()
	if reason == nil {
		return
	}
	var agent *host.Agent
	if h != nil {
		agent = h.Agent(int(c.pauseThread.Load()))
		for first := range h.Agents() {
			if agent == nil {
				agent = first
			}
			break
		}
	}
	c.halt(agent, dap.StoppedEventBody{Reason: *reason}, nil)
}

// listThreads serves a client that has asked while the command runs.
func (c *control) listThreads() {
	if c.wantThreads.Load() && c.wantThreads.Swap(false) {
		select {
		case c.threadLists <- threadsOf(c.debugger, nil):
		default:
		}
	}
}

// halt hands the scripts to the goroutine that answers requests, until that lets them go on.
func (c *control) halt(agent *host.Agent, event dap.StoppedEventBody, err *sandbox.Error) {
	if c.off || c.s.ctx.Err() != nil {
		c.step = nil
		return
	}
	if c.s.program.Flush != nil {
		c.s.program.Flush()
	}
	if c.step != nil && c.step.passed > 0 {
		c.s.note("While the call waited, other agents passed breakpoints: %d.", c.step.passed)
	}
	c.step = nil
	event.ThreadId, event.AllThreadsStopped = threadID(agent), true
	stop := &stop{event: event, agent: agent, err: err, resume: make(chan struct{})}
	select {
	case c.stops <- stop:
		<-stop.resume
	case <-c.s.ctx.Done():
	}
}

// leaveStop lets the command go on, if it stands still.
func (s *session) leaveStop() {
	if s.stop != nil {
		s.pause.Store(nil)
		close(s.stop.resume)
		s.stop = nil
	}
}

// beginStep prepares a step from a thread's innermost frame.
func (s *session) beginStep(kind stepKind, thread int) (then func(), err error) {
	agent, err := s.agentOf(thread)
	if err != nil {
		return nil, err
	}
	next := &step{kind: kind, agent: agent, outer: slices.Clone(s.debugger.Calls())}
	if frames := s.debugger.Stack(agent); len(frames) > 0 {
		next.depth, next.call, next.waits = frames[0].Depth, frames[0].Call, frames[0].Waits
	}
	s.step = next
	return s.leaveStop, nil
}
