package host

import "math"

// gate tests the conditions of a branch's decorators, taken together.
func (a *Agent) gate(branch *site) bool {
	if branch.gate != nil {
		return a.testGate(branch.gate, branch.place)
	}
	a.host.work += int64(len(branch.decorators))
	if a.monitored() {
		return a.monitoredGate(branch)
	}
	for _, d := range branch.decorators {
		if d.rangeAt != none && !a.inRange(d) || d.rangeAt == none && !a.callCondition(d) {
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
	return answer != g.Invert != (g.Operator == "Not")
}

// condition evaluates one decorator, with its invert.
func (a *Agent) condition(d *site) bool {
	if a.monitored() {
		return a.monitoredCondition(d)
	}
	if d.rangeAt == none {
		return a.callCondition(d)
	}
	return a.inRange(d)
}

func (a *Agent) inRange(d *site) bool {
	at := d.rangeAt
	if d.added != nil {
		at = a.shape.at(d.slots[d.hooks.Range.Key.key])
	}
	n := math.Float64frombits(a.store.Words[at])
	inside := boolWord(n >= d.low)&boolWord(n <= d.high) != 0
	if s := a.host.shortcuts; s != nil && s.learning {
		s.note(d, at, inside)
	}
	return inside != d.outside
}

func (a *Agent) callCondition(d *site) bool {
	test, h := d.hooks.Condition, a.host
	h.spoilLesson()
	if test == nil {
		return true
	}
	if flags := a.flags[a.shape.pos(d)]; flags&isAnswered != 0 {
		h.work += int64(boolWord(h.rationed)) // scripts pay for this, and must pay the same as without the answer
		return (flags&isYes != 0) != d.invert
	}
	h.work++
	if recall := d.hooks.recall; recall != nil {
		if pass, found := recall(Context{a, d}); found {
			a.keepAnswer(d, pass)
			return pass != d.invert
		}
	}
	before := h.spent
	pass, err := test(Context{a, d})
	keep := h.keeper == d
	if h.rationed {
		a.countCondition(d, before, keep || h.exempt == d)
	}
	switch h.keeper, h.exempt = nil, nil; {
	case err != nil:
		Context{a, d}.Error(err)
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
	if c.site.kind != Decorator {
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
