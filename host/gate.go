package host

// gate tests the conditions of a branch's decorators, taken together.
func (a *Agent) gate(branch *site) bool {
	if branch.gate != nil {
		return a.testGate(branch.gate, branch.place)
	}
	for _, d := range branch.decorators {
		if !a.condition(d) {
			return false
		}
	}
	return true
}

func (a *Agent) testGate(g *Gate, p *place) bool {
	if g.Leaf != nil {
		return a.condition(a.shape.sites[p.first+int32(g.Leaf.Order)])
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
	test := d.hooks.Condition
	if test == nil {
		return true
	}
	a.host.work++
	pass, err := test(Context{a, d})
	if err != nil {
		Context{a, d}.Error(err)
		return false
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
func (c Context) Check() {
	a, d := c.agent, c.site
	if !c.ChecksCondition() {
		return
	}
	occupied := a.occupied(d.branch)
	switch pass := a.condition(d) != d.node.negated; {
	case occupied && !pass:
		a.signal(d, Fail)
	case !occupied && pass:
		a.signal(d, Pass)
	}
}

// ChecksCondition tells whether Check would evaluate the condition just now.
func (c Context) ChecksCondition() bool {
	needs := AbortLowerPriority
	if c.agent.occupied(c.site.branch) {
		needs = AbortSelf
	}
	return c.site.aborts&needs != 0 && c.site.hooks.Condition != nil
}

// CheckIsSilent tells whether Check would send nothing, were the Condition hook
// to give this answer.
func (c Context) CheckIsSilent(answer bool) bool {
	d := c.site
	return (answer != d.invert != d.node.negated) == c.agent.occupied(d.branch)
}
