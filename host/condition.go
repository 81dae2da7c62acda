package host

import (
	"math"
)

// gate tests the conditions of a branch's decorators, taken together.
func (a *Agent) gate(branch *site) bool {
	if branch.gate != nil {
		return a.testGate(branch.gate, branch.place)
	}
	a.host.work += int64(len(branch.decorators))
	for _, d := range branch.decorators {
		var passed bool
		if d.plainRange && !a.monitored() { // as condition would, without the calls
			passed = a.wordInRange(d, d.rangeAt)
		} else {
			passed = a.condition(d)
		}
		if !passed {
			a.host.lastTested = d
			return false
		}
	}
	return true
}

func (a *Agent) testGate(g *Gate, p *place) bool {
	if g.Leaf != nil {
		d := a.shape.site(uint16(a.shape.begin(p) + int32(g.Leaf.order)))
		pass := a.condition(d)
		a.host.lastTested = d
		return pass
	}
	// One passing operand decides an Or; one failing operand the other two.
	deciding := g.Operator == "Or"
	answer := !deciding
	for _, operand := range g.Operands {
		if a.testGate(operand, p) == deciding {
			answer = deciding
			break
		}
	}
	inverted := g.Invert != (g.Operator == "Not")
	return answer != inverted
}

// condition evaluates one decorator, with its invert.
func (a *Agent) condition(d *site) (passed bool) {
	if d.rangeAt == none {
		passed = a.callCondition(d)
	} else {
		passed = a.inRange(d)
	}
	if a.monitored() && d.hooks.Condition != nil {
		a.tell(Decision{Kind: Tested, Node: d.node, Passed: passed})
	}
	return passed
}

func (a *Agent) inRange(d *site) bool {
	if d.plainRange {
		return a.wordInRange(d, d.rangeAt)
	}
	return a.wordInRange(d, a.shape.at(d.slots[d.hooks.Range.Key.key]))
}

func (a *Agent) wordInRange(d *site, at int32) bool {
	n := math.Float64frombits(a.store.Words[at])
	inside := d.low <= n && n <= d.high
	return inside != d.outside
}

func (a *Agent) callCondition(d *site) bool {
	test, h := d.hooks.Condition, a.host
	if test == nil {
		return true
	}
	if flags := a.flags[a.shape.pos(d)]; flags&isAnswered != 0 {
		if h.budgeted {
			h.work++ // a script that set this off pays the same whether or not the answer was kept
		}
		return (flags&isYes != 0) != d.invert
	}
	h.work++
	if recall := d.hooks.recall; recall != nil {
		if pass, found := recall(Context{agent: a, site: d}); found {
			a.keepAnswer(d, pass)
			a.notePoll(d, false)
			return pass != d.invert
		}
	}
	before := h.spent
	pass, err := test(Context{agent: a, site: d})
	keep := h.keeper == d
	free := keep || h.exempt == d
	if h.budgeted {
		a.countCondition(d, before, free)
	}
	a.notePoll(d, !free || err != nil)
	switch h.keeper, h.exempt = nil, nil; {
	case err != nil:
		Context{agent: a, site: d}.Error(err)
		return false
	case keep:
		a.keepAnswer(d, pass)
	}
	return pass != d.invert
}

// Passes evaluates a decorator's condition, with its invert.
func (c Context) Passes() bool { return c.agent.condition(c.site) }

// Signal acts on an observing decorator's branch. It does nothing for a node
// that is not observing.
func (c Context) Signal(signal Signal) {
	a, h := c.agent, c.agent.host
	if c.site = c.present(); c.site == nil || c.site.kind != Decorator {
		return
	}
	// A condition that signals is evaluated again by the claim that follows.
	if h.nesting >= 2*maxNesting {
		c.Error(errSignalsNest)
		return
	}
	h.nesting++
	c.reportIf(a.act(job{kind: jobSignal, site: c.site, signal: signal}))
	h.nesting--
}

// Check evaluates an observing decorator's condition if the answer could matter
// to its abort mode, and then gives up or claims its branch as the answer says.
func (c Context) Check() { c.agent.check(c.site) }

func (a *Agent) check(d *site) {
	occupied := a.occupied(d.branch)
	if !d.checksWhen(occupied) {
		return
	}
	switch pass := a.condition(d) != d.negated; {
	case occupied && !pass:
		a.signal(d, Fail)
	case !occupied && pass:
		a.signal(d, Pass)
	}
}

// checksWhen tells whether a decorator's answer could matter to its abort mode.
func (s *site) checksWhen(occupied bool) bool {
	if occupied {
		return s.aborts&AbortSelf != 0
	}
	return s.aborts&AbortLowerPriority != 0
}

// sharedBit stands for all shared keys in site.reads; site.sharedReads tells them apart.
const sharedBit = 1 << 63

// DependOn tells the host that the answer of the running Condition hook depends
// on one of its agent's keys.
func (Backend) DependOn(c Context, key Ref) {
	s := key.agent.shape.holder(key.slot)
	if c.site.reads |= s.bit; s.shared {
		c.agent.dependOnShared(c.site, s)
	}
}

// KeepAnswer promises that what the running Condition hook is about to return
// stands until a key given to DependOn is written, or ForgetAnswer is called. While
// the decorator observes, the hook is then not called again, and its agent sleeps
// for as long as that answer neither claims nor gives up the branch.
func (Backend) KeepAnswer(c Context) { c.agent.host.keeper = c.site }

func (a *Agent) keepAnswer(d *site, answer bool) {
	if flags := &a.flags[a.shape.pos(d)]; *flags&isLive != 0 {
		*flags = *flags&^(isYes|isPolled) | isAnswered | isYes*siteFlags(boolWord(answer))
		a.keeps |= d.reads
	}
}

// ForgetAnswer takes back KeepAnswer. It may be called at any time.
func (Backend) ForgetAnswer(c Context) {
	if a := c.agent; c.site.kind == Decorator && a.is(c.site, isAnswered) {
		a.flags[a.shape.pos(c.site)] &^= isAnswered
		a.wake()
	}
}

// ForgetAnswers is ForgetAnswer for every decorator of every agent.
func (Backend) ForgetAnswers(h *Host) {
	h.keeper = nil
	if !h.budgeted { // a budget must not count work that depends on what is cached
		h.work += int64(len(h.agents)) / 16
	}
	for _, a := range h.agents {
		for _, pos := range a.live {
			backend.ForgetAnswer(Context{agent: a, site: a.shape.site(pos)})
		}
	}
}

// forgetAnswers drops the answers that depend on some keys.
func (a *Agent) forgetAnswers(keys uint64) {
	for _, pos := range a.live {
		if a.shape.site(pos).reads&keys != 0 {
			a.flags[pos] &^= isAnswered
		}
	}
}

// syncShared catches up with the writes that Host.sharedWrites counts: those of squads' keys
// and, in a replay of version 1, of shared keys. Any other write drops kept answers at once.
func (a *Agent) syncShared() {
	if a.sharedWrites != a.host.sharedWrites {
		a.sharedWrites = a.host.sharedWrites
		if a.host.options.replays == 1 {
			a.forgetAnswers(sharedBit)
		}
		if a.rare != nil {
			a.syncSquads()
		}
	}
}

// checkIsSilent tells whether check is sure to send no signal, as things stand.
func (a *Agent) checkIsSilent(d *site) bool {
	branchIsRunning := a.occupied(d.branch)
	if !d.checksWhen(branchIsRunning) {
		return true
	}
	if !a.is(d, isAnswered) {
		return false
	}
	inverted := d.invert != d.negated
	passes := a.is(d, isYes) != inverted
	return passes == branchIsRunning // nothing to claim, and nothing to give up
}
