package host

import (
	"fmt"
	"math"
	"slices"
	"strings"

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
	if t.reviewer != nil {
		e.Detail = a.scores(t.reviewer)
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

func (a *Agent) setEvent(key *slot, v blackboard.Value, by *site) *trace.Event {
	h := a.host
	e := a.event(trace.Set, by)
	e.Key, e.Value, e.Shared = key.key.Name, v.Plain(h.ActorName), key.shared
	if key.shared && h.options.replays != 1 && len(key.common.declared) < len(key.common.declared[0].sharedV1.declared) {
		e.KeyMod = key.common.mod
	}
	if m := a.membership(key); m != nil {
		e.Squad = m.label(h)
	}
	return e
}

func (a *Agent) emitMessage(m *message) {
	e := a.event(trace.Message, nil)
	e.Message, e.Value = m.name, m.payload.Plain(a.host.ActorName)
	a.emitFromOther(e)
}

// emitFromOther writes an event, and names the active agent as its Writer if that is another.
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
	if h.isInput() {
		h.inputHook(Input{Kind: InputEvent, Event: new(e)}, h.stepping)
	}
	if h.options.Trace != nil || e.Kind == trace.Error || e.Kind == trace.Warning {
		e.Frame, e.Time = h.frame, h.traceTime()
		e.Text, e.Hint = clipWithHint(e.Text, e.Hint)
		if e.Code == "" && (e.Kind == trace.Error || e.Kind == trace.Warning) {
			e.Code = "game"
		}
		h.writeEvent(&e)
	}
}

// traceTime is rounded to nanoseconds, so that it reads well.
func (h *Host) traceTime() float64 { return math.Round(h.Time()*1e9) / 1e9 }

// emitAbort tells that a plan aborts a task. p is nil if a stop does.
func (a *Agent) emitAbort(t *site, p *plan) {
	e := a.event(trace.Abort, t)
	e.Cause = "the agent was stopped"
	if p != nil {
		e.Cause = a.abortCause(p)
		if p.why < restarted {
			e.By = p.by.nodePath()
			if tree := p.by.node.Tree; tree != t.node.Tree {
				e.ByTree = tree.String()
			}
			if p.by.kind == Decorator {
				e.Reads, e.ByWrap = a.appendReads(nil, p.by), a.changedBy(p.by)
			}
		}
		if p.key != nil && p.by.kind == Decorator && !p.byClaim() {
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

// maxReads bounds the keys that one event lists.
const maxReads = 16

// claimRefused tells of a claim that a closed gate has ended. One that no write
// caused is left out, since a polled decorator repeats it in every frame.
func (a *Agent) claimRefused(branch *site) {
	if a.traced && a.host.changed != nil {
		a.emitRefusal(branch, a.host.changed)
	}
}

// emitRefusal must directly follow the test of the branch's gate.
func (a *Agent) emitRefusal(branch *site, changed *slot) {
	d := a.host.lastTested
	e := a.event(trace.Refused, branch)
	e.By, e.ByWrap, e.Detail = d.nodePath(), a.changedBy(d), a.claimDetail(d)
	if changed != nil {
		e.Key = changed.key.Name
	}
	if operator := branch.gate.operatorAround(d.node); operator == nil {
		e.Reads = a.appendReads(nil, d)
	} else {
		e.Cause = clip(operator.spell())
		for _, operand := range branch.decorators {
			if operator.has(operand.node) {
				e.Reads = a.appendReads(e.Reads, operand)
			}
		}
	}
	a.host.options.Trace(e)
}

func (a *Agent) changedBy(d *site) (mod string) {
	if d.hooks.changedBy == nil {
		return ""
	}
	return d.hooks.changedBy(Context{agent: a, site: d})
}

// appendReads adds the keys that a decorator refers to. It goes by the tree and the
// script, not by what a call has read, since a kept answer saves the call.
func (a *Agent) appendReads(reads []trace.Read, d *site) []trace.Read {
	add := func(s *slot) {
		if s != nil && len(reads) < maxReads && !slices.ContainsFunc(reads, func(r trace.Read) bool { return r.Key == s.key.Name }) {
			reads = append(reads, trace.Read{Key: s.key.Name, Value: a.load(s).Plain(a.host.ActorName)})
		}
	}
	for _, arg := range d.node.Args {
		if arg.Key != nil && (d.node.claim == nil || arg != d.node.claim.into) {
			add(d.slots[arg.key])
		}
	}
	for _, name := range d.hooks.reads {
		if i, declared := d.scope.tree.keyIndex[name]; declared {
			add(d.scope.slots[i])
		} else {
			add(a.shape.key(name))
		}
	}
	return reads
}

// operatorAround returns the outermost operator that the tree has put around a
// decorator, or nil. g may be nil.
func (g *Gate) operatorAround(d *Node) *Gate {
	if g == nil {
		return nil
	}
	for _, operand := range g.Operands {
		if operand.Leaf == nil && operand.has(d) {
			return operand
		}
	}
	return nil
}

func (g *Gate) has(d *Node) bool {
	return g.Leaf == d || slices.ContainsFunc(g.Operands, func(operand *Gate) bool { return operand.has(d) })
}

// spell gives "Or(hurt, Not(armed))".
func (g *Gate) spell() string {
	if g.Leaf != nil {
		return g.Leaf.Label()
	}
	operands := make([]string, len(g.Operands))
	for i, operand := range g.Operands {
		operands[i] = operand.spell()
	}
	text := g.Operator + "(" + strings.Join(operands, ", ") + ")"
	if g.Invert {
		return "Not(" + text + ")"
	}
	return text
}

// Outline lists the tree's nodes as the trace does.
func (Backend) Outline(t *Tree) []trace.Node {
	nodes := make([]trace.Node, len(t.Nodes))
	for i, n := range t.Nodes {
		o := &nodes[i]
		*o = trace.Node{Path: n.Path(), Kind: n.Type.Kind.String(), Type: n.TypeName, Name: n.Name, Parent: none, WrappedBy: n.Type.wrappedBy}
		if n.Parent != nil {
			o.Parent = n.Parent.order
		}
		if n.Type.Kind == Decorator {
			o.Args = n.briefArgs()
		}
		if n.Aborts != AbortNone {
			o.Aborts = n.Aborts.String()
		}
		if n.Subtree != nil {
			o.Subtree = n.Subtree.String()
		}
	}
	return nodes
}

func (n *Node) briefArgs() string {
	var given []string
	for _, arg := range n.Args {
		switch {
		case !arg.Given || arg.Name == "aborts" || arg.Fields != nil:
		case arg.Key != nil:
			given = append(given, arg.Name+" = "+arg.Key.Name)
		default:
			given = append(given, arg.Name+" = "+arg.Literal().String())
		}
	}
	return clip(strings.Join(given, ", "))
}

// emitOutlines describes the trees that are not the same in an older library,
// which may be nil.
func (h *Host) emitOutlines(old *Library) {
	h.outlined = true
	known := map[string]*Tree{}
	if old != nil {
		for _, t := range old.trees {
			known[t.String()] = t
		}
	}
	for _, t := range h.library.trees {
		nodes := backend.Outline(t)
		if was := known[t.String()]; was == nil || !slices.Equal(nodes, backend.Outline(was)) {
			h.options.Trace(&trace.Event{Frame: h.frame, Time: h.traceTime(), Kind: trace.Outline, Mod: t.Mod, Tree: t.Name, Nodes: nodes})
		}
	}
}

// Bounds on what nodes can write to the trace.
const (
	// maxText bounds the bytes of one log, warning or error.
	maxText = 8 << 10
	// maxLogs bounds the logs of one agent in one frame.
	maxLogs = 1000
	// maxTexts bounds the different errors that are counted apart for one node.
	maxTexts = 16
)
