package host

import (
	"errors"
	"fmt"
)

// stubs is what a host that allows stubs keeps.
type stubs struct {
	sitesOf map[*Node][]*site
	stubOf  map[*Node]*Hooks
}

// prepareForStubs gives a site all that any stub may need, so that no agent's
// memory has to move when one comes.
func (l *partBuilder) prepareForStubs(s *site) {
	h := l.host
	if h.sitesOf == nil {
		h.sitesOf = map[*Node][]*site{}
	}
	h.sitesOf[s.node] = append(h.sitesOf[s.node], s)
	if stub := h.stubOf[s.node]; stub != nil {
		s.takeStub(stub)
	}
	s.ticks = s.kind == Service || s.kind == Decorator && s.aborts != AbortNone
	switch {
	case s.timer != none:
	case s.ticks || s.main:
		s.timer = l.takeWords(timerWords)
	case s.kind == Task:
		s.timer = 0
	}
}

func (s *site) takeStub(stub *Hooks) {
	hooks := *stub
	hooks.Numbers, hooks.Cleanup = s.hooks.Numbers, s.hooks.Cleanup // for what the node has stored so far
	s.hooks, s.form, s.watch = &hooks, formHooks, nil
	s.rangeAt, s.plainRange = none, false
	s.checks = hooks.Checks && hooks.Condition != nil
}

// stub gives a task, a decorator or a service other hooks in this host, for a test.
// It needs a host that allows stubs, and works between frames. The hooks get no Numbers,
// Memory, Watch, Range, Enter or Leave.
//
// Where the node is running or live, its old hooks are told that it has ended, and
// the new ones that it begins. The trace shows neither.
func (h *Host) stub(n *Node, hooks Hooks) error {
	switch {
	case !h.options.stubs:
		return errors.New("the host does not allow stubs")
	case h.stepping || h.active != nil:
		return errors.New("a node cannot be stubbed during a frame")
	case n.Type.Kind == Composite:
		return fmt.Errorf("%s is a composite; only tasks, decorators and services can be stubbed", n.Label())
	}
	var busy []Context
	for _, s := range h.sitesOf[n] {
		for a := range h.Agents() {
			if a.shape.has(s) && a.is(s, isLive|isActive) {
				busy = append(busy, Context{agent: a, site: s})
			}
		}
	}
	if len(busy) > 0 && busy[0].site.form != formHooks {
		return fmt.Errorf("%s is running its subtree; stub it before it starts", n.Label())
	}
	for _, c := range busy {
		c.agent.leaveHooks(c.site)
	}
	hooks.Enter, hooks.Leave = nil, nil
	hooks = guarded(hooks)
	if h.stubOf == nil {
		h.stubOf = map[*Node]*Hooks{}
	}
	h.stubOf[n] = &hooks
	for _, s := range h.sitesOf[n] {
		s.takeStub(&hooks)
	}
	for _, c := range busy {
		c.agent.beginStub(c.site)
	}
	return nil
}

func (a *Agent) leaveHooks(s *site) {
	if !a.is(s, isLive|isActive) { // another agent's hook has ended it meanwhile
		return
	}
	a.enter()
	defer a.exit()
	a.unwatch(s)
	a.cancelCalls(s)
	switch {
	case s.kind == Task && s.hooks.Finished != nil:
		s.hooks.Finished(Context{agent: a, site: s}, Aborted)
	case s.kind != Task && s.hooks.Deactivate != nil:
		s.hooks.Deactivate(Context{agent: a, site: s})
	}
	a.flags[a.shape.pos(s)] &^= isAwaiting | isPrompted
	if s.kind == Decorator {
		a.flags[a.shape.pos(s)] &^= isAnswered
	}
}

func (a *Agent) beginStub(s *site) {
	if !a.is(s, isLive|isActive) {
		return
	}
	a.enter()
	defer a.exit()
	*a.timerOf(s) = timer{}
	switch {
	case a.is(s, isAborting):
		a.finish(s, Aborted)
	case s.kind == Task && s.hooks.Execute != nil:
		a.conclude(s, s.hooks.Execute(Context{agent: a, site: s}))
	case s.kind != Task && s.hooks.Activate != nil:
		s.hooks.Activate(Context{agent: a, site: s})
	}
}
