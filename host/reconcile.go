package host

import (
	"errors"
	"slices"

	"github.com/btlua/btlua/host/trace"
)

// finish does what needs the nodes' hooks, once all agents have been settled.
func (u *upheaval) finish() {
	a, h := u.agent, u.agent.host
	for _, text := range u.warnings {
		a.report(trace.Warning, nil, errors.New(text))
	}
	a.wake()
	if a.stopped || a.stopping || !u.with.anyChanged && !u.newLevel {
		return
	}
	a.enter()
	h.full++
	a.switchOffMisplaced()
	if u.newLevel {
		a.startLevel(a.level)
	}
	way := a.way()
	for _, b := range way {
		a.equipBranch(b, u.with)
	}
	a.release(&h.full)
	for _, b := range way {
		a.retestGates(b, u.with)
	}
	a.exit()
}

// way lists the branches that hold the flow, from the outside in, and the main tasks.
func (a *Agent) way() []*site {
	var way []*site
	if a.current() == nil && a.level.task != nil || a.task == nil {
		way = append(way, a.level.root)
	}
	for b := a.task; b != nil; b = b.up() {
		way = append(way, b)
	}
	slices.Reverse(way)
	return way
}

// switchOffMisplaced is for attachments that no search would have left on where
// they stand now.
func (a *Agent) switchOffMisplaced() {
	for _, pos := range slices.Clone(a.live) {
		s := a.shape.site(pos)
		current := a.task
		for current != nil && current.place != s.place {
			current = current.place.task
		}
		occupied, isRoot := a.occupied(s.branch), s.branch.parent == nil
		switch {
		case s.kind == Service && (occupied || isRoot || s.branch.main):
		case s.kind == Service, current == nil, a.shape.pos(s) > a.shape.pos(current),
			occupied && s.aborts == AbortLowerPriority, !occupied && s.aborts == AbortSelf && !s.branch.main:
			a.switchOff(s)
		}
	}
}

// equipBranch switches on what a search would have, had it found the branch and
// its elder siblings as they are now.
func (a *Agent) equipBranch(b *site, m *matches) {
	if c := b.parent; c != nil && c.form == formSelector {
		for _, elder := range c.children[:b.index] {
			for _, d := range elder.decorators {
				if m.gateChanged[a.shape.pos(elder)] && d.aborts&AbortLowerPriority != 0 {
					a.switchOn(d)
				}
			}
		}
	}
	for _, d := range b.decorators {
		if m.gateChanged[a.shape.pos(b)] && d.aborts&AbortSelf != 0 {
			a.switchOn(d)
		}
	}
	for _, s := range b.services {
		a.switchOn(s)
	}
	if b.kind == Composite && m.orderChanged[a.shape.pos(b)] && b.form == formHooks && b.hooks.Enter != nil {
		b.hooks.Enter(Context{a, b})
	}
}

// retestGates gives up a branch whose changed gate now fails, and claims an elder
// sibling whose changed gate now passes, if they observe.
func (a *Agent) retestGates(b *site, m *matches) {
	observer := func(b *site, mode AbortMode) *site {
		for _, d := range b.decorators {
			if m.gateChanged[a.shape.pos(b)] && d.aborts&mode != 0 && a.is(d, isLive) {
				return d
			}
		}
		return nil
	}
	if b.parent == nil {
		return
	}
	for _, elder := range b.parent.children[:b.index] {
		if d := observer(elder, AbortLowerPriority); d != nil {
			a.file(claimed, d, Running)
		}
	}
	if d := observer(b, AbortSelf); d != nil && !a.gate(b) {
		a.file(givenUp, d, Failed)
	}
}

// startAfresh aborts a running task, and has the next search come to it again. If its
// decorators then refuse it, the flow goes on as after any refusal. A live service goes off
// and on again.
func (c Context) startAfresh() {
	a, h, t := c.agent, c.agent.host, c.site
	if h.active != nil || !a.is(t, isRunning) && !c.Live() {
		return
	}
	a.enter()
	defer a.exit()
	if t.kind == Service {
		h.full++
		a.switchOff(t)
		a.switchOn(t)
		a.release(&h.full)
		return
	}
	a.file(claimed, t, Running)
	a.pending.limit = noLimit // a claim that is dropped would leave the task waiting for ever
	if t == a.current() && !a.is(t, isAside) && a.plan == nil {
		// Ahead of the search, so that the decorators see what the task tidies up.
		h.full++
		a.abort(t, &plan{request: request{why: claimed, by: t}})
		a.waiting = a.is(t, isAborting)
		a.release(&h.full)
	}
}
