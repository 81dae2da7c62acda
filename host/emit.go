package host

import (
	"fmt"
	"math"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
)

func (h *Host) traces(agent int) bool {
	return h.options.Trace != nil && (h.options.Traced == nil || h.options.Traced(agent))
}

// event begins the host's one event, about a node if s is not nil.
func (a *Agent) event(kind trace.Kind, s *site) *trace.Event {
	h := a.host
	e := &h.event
	*e = trace.Event{Frame: h.frame, Time: h.traceTime(), Agent: a.id, Kind: kind}
	if s != nil {
		n := s.node
		e.Mod, e.Tree, e.Node, e.Type, e.Name = n.Tree.Mod, n.Tree.Name, s.nodePath(), n.TypeName, n.Name
	}
	return e
}

func (s *site) nodePath() string {
	if s.path == "" {
		s.path = s.node.Path()
	}
	return s.path
}

func (a *Agent) emit(kind trace.Kind, s *site) { a.host.options.Trace(a.event(kind, s)) }

func (a *Agent) emitStart(t *site) {
	e := a.event(trace.TaskStart, t)
	if a.pawn != 0 {
		actor, _ := a.host.Actor(a.pawn)
		e.Pawn = actor.Name
	}
	a.host.options.Trace(e)
}

func (a *Agent) emitSwitch(s *site, ofDecorator, ofService trace.Kind) {
	if s.kind == Decorator {
		a.emit(ofDecorator, s)
	} else {
		a.emit(ofService, s)
	}
}

func (a *Agent) emitResult(kind trace.Kind, s *site, result Status) {
	e := a.event(kind, s)
	if s == nil {
		e.Mod, e.Tree, e.Stops = a.top.tree.Mod, a.top.tree.Name, a.once || a.stopping
	}
	e.Result = result.String()
	a.host.options.Trace(e)
}

func (a *Agent) emitSet(key *slot, v blackboard.Value, by *site) {
	h := a.host
	e := a.event(trace.Set, by)
	e.Key, e.Value, e.Shared = key.key.Name, v.Plain(h.ActorName), key.shared
	a.emitFromOther(e)
}

func (a *Agent) emitMessage(m *message) {
	e := a.event(trace.Message, nil)
	e.Message, e.Value = m.name, m.payload.Plain(a.host.ActorName)
	a.emitFromOther(e)
}

// emitFromOther is for what another agent may have done to this one.
func (a *Agent) emitFromOther(e *trace.Event) {
	h := a.host
	if h.active != nil && h.active != a {
		e.Writer = h.active.id
	}
	h.options.Trace(e)
}

// Emit writes an event that no agent caused, with the present frame and time.
// An error or a warning without a code gets the code "game".
func (h *Host) Emit(e trace.Event) {
	if h.tapped() {
		h.tap(Input{Kind: InputEvent, Event: new(e)}, h.stepping)
	}
	if h.options.Trace != nil {
		e.Frame, e.Time = h.frame, h.traceTime()
		e.Text, e.Hint = clipWithHint(e.Text, e.Hint)
		if e.Code == "" && (e.Kind == trace.Error || e.Kind == trace.Warning) {
			e.Code = "game"
		}
		h.options.Trace(&e)
	}
}

// traceTime is rounded to nanoseconds, so that it reads well.
func (h *Host) traceTime() float64 { return math.Round(h.Time()*1e9) / 1e9 }

// emitAbort is for a task that a plan aborts, or with none, a stop.
func (a *Agent) emitAbort(t *site, p *plan) {
	e := a.event(trace.Abort, t)
	e.Cause = "the agent was stopped"
	if p != nil {
		e.Cause = p.cause()
		if p.why < restarted {
			e.By = p.by.nodePath()
			if tree := p.by.node.Tree; tree != t.node.Tree {
				e.ByTree = tree.String()
			}
			if p.by.kind == Decorator {
				e.Reads = a.appendReads(nil, p.by)
			}
		}
		if p.key != nil && p.by.kind == Decorator {
			e.Key = p.key.key.Name
			e.Cause += fmt.Sprintf(" when %s changed", e.Key)
		}
	}
	a.host.options.Trace(e)
}

// cause says in words who made a request, and why.
func (r *request) cause() string {
	who, branch := r.by.node.Label(), r.by.branch.node.Label()
	switch {
	case r.why == reloaded:
		return "a reload changed the tree"
	case r.why == restarted:
		return "the agent was restarted"
	case r.why == givenUp:
		return fmt.Sprintf("%s gave up %s", who, branch)
	case r.why == withdrawn:
		return fmt.Sprintf("%s failed during an abort, and had the search begin again at %s", who, branch)
	case r.why == claimed && r.by.kind == Task && r.by.form == formHooks:
		return fmt.Sprintf("the script of %s has changed since the save", who)
	case r.why == claimed && r.by.kind == Task:
		return fmt.Sprintf("%s was given another tree", who)
	case r.why == claimed:
		return fmt.Sprintf("%s claimed %s", who, branch)
	case r.by.main:
		return fmt.Sprintf("the main task %s ended", who)
	}
	return fmt.Sprintf("the flow moved on from %s", who)
}
