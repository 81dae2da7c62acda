package host

// serve makes the search for the pending request, aborts the running task if
// the plan needs it, and commits unless that abort is latent.
func (a *Agent) serve() {
	h := a.host
	if r := &a.pending; r.why == taskEnded && r.result == Succeeded && r.by.follower != nil {
		// The commonest search of all would find this task, and nothing else to do.
		r.why = noRequest
		h.full++
		a.startTask(r.by.follower)
		a.release(&h.full)
		return
	}
	if !a.simple() || !a.serveQuickly() {
		a.searchAndCommit()
	}
}

func (a *Agent) searchAndCommit() {
	h := a.host
	h.light++
	a.plan = a.search()
	if a.monitored() {
		a.tell(Decision{Kind: Searched, Passed: a.plan != nil})
	}
	if a.plan != nil {
		if t := a.current(); t != nil && a.flags[a.shape.pos(t)]&(isRunning|isAside) == isRunning {
			a.abort(t, a.plan)
			a.waiting = a.is(t, isAborting)
		}
	}
	a.release(&h.light)
	if a.plan != nil && !a.waiting {
		a.commit()
	}
}

// search returns the plan for the pending request, or nil if it was rolled back.
func (a *Agent) search() *plan {
	h := a.host
	p := h.newPlan(&a.pending)
	h.search = p
	a.unwind(p)
	a.walk(p)
	h.search = nil
	if p.postponed {
		a.rollBack(p)
		return nil
	}
	a.pending.why = noRequest
	// The limit is read only now, since requests made meanwhile widen it.
	if t := p.task; t != nil && (a.shape.pos(t) >= a.pending.limit || t.option != nil && a.ignoresRestart(t)) {
		a.rollBack(p)
		return nil
	}
	return p
}

// ignoresRestart holds only while a task runs whose end will move the tree on.
func (a *Agent) ignoresRestart(t *site) bool {
	current := a.current()
	return a.is(t, isRunning) && t.option.Bool(Context{a, t}) &&
		current != nil && a.flags[a.shape.pos(current)]&(isRunning|isAside) == isRunning
}

// unwind leaves branches from the deepest current task up to the anchor.
func (a *Agent) unwind(p *plan) {
	anchor := p.anchor
	p.travelling = p.result
	if p.jumps() {
		p.travelling = Aborted
	}
	unentered := a.current() == nil
	if unentered && anchor == a.level.root {
		p.travelling = Failed
		a.enterBranch(p, anchor)
	} else {
		if unentered {
			p.exits = append(p.exits, exit{a.level, Aborted})
		}
		for b := a.task; b != anchor && !p.postponed; b = b.up() {
			a.leaveBranch(p, b)
			if p.unwound = b; b.parent == nil {
				p.exits = append(p.exits, exit{b.place, Aborted})
			}
		}
	}
	switch {
	case p.jumps():
		pastServices := a.shape.pos(anchor) + 1 + int32(len(anchor.services))
		a.sweep(p, max(p.origin, pastServices), noLimit)
		a.forget(anchor)
		p.travelling = Failed
	case p.result == Failed:
		a.sweep(p, p.origin+1, noLimit)
	}
}

// walk goes from the anchor to the next task, or out of the tree.
func (a *Agent) walk(p *plan) {
	c, previous := p.anchor, p.unwound
	if p.jumps() {
		previous = nil
	}
	for !p.postponed {
		a.pass(c)
		b := a.choose(p, c, previous)
		if p.postponed {
			return
		}
		if b == nil {
			if previous = a.leaveComposite(p, c); previous == nil {
				return
			}
			c = previous.parent
			continue
		}
		pass := len(b.decorators) == 0 || a.gate(b)
		if b.main {
			a.setWord(a.link(c, linkRefused), boolWord(!pass))
		}
		if !pass {
			if a.traced {
				a.emitRefusal(b, nil)
			}
			a.refuseBranch(p, b)
			if a.monitored() {
				a.tell(Decision{Kind: Refused, Node: b.node, Result: p.travelling})
			}
			previous = b
			continue
		}
		a.enterBranch(p, b)
		if b.kind == Task {
			if p.task = b; b.main && a.is(b, isRunning) {
				a.mark(p, b, markAbort)
			}
			return
		}
		c, previous = b, nil
	}
}

func boolWord(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// leaveComposite leaves one that has chosen nothing, and the subtree task above
// a root. It returns the branch last left, or nil if the walk is over.
func (a *Agent) leaveComposite(p *plan, c *site) *site {
	a.leaveBranch(p, c)
	if c.parent != nil {
		return c
	}
	level := c.place
	if level.task == nil || p.postponed {
		return nil
	}
	a.clear(p, a.shape.begin(level), a.shape.end(level))
	p.exits = append(p.exits, exit{level, p.travelling})
	a.leaveBranch(p, level.task)
	return level.task
}

func (a *Agent) enterBranch(p *plan, b *site) {
	a.pass(b)
	if a.monitored() {
		a.tell(Decision{Kind: Entered, Node: b.node})
	}
	for _, d := range b.decorators {
		if d.hooks.Enter != nil {
			d.hooks.Enter(Context{a, d})
		}
		if d.aborts&AbortSelf != 0 {
			a.mark(p, d, markOn)
		} else if d.aborts == AbortLowerPriority {
			a.mark(p, d, markOff)
		}
	}
	if b.kind == Composite {
		a.forget(b)
		for _, s := range b.services {
			a.mark(p, s, markOn)
			a.searchStart(s)
		}
		if b.form == formHooks && b.hooks.Enter != nil {
			b.hooks.Enter(Context{a, b})
		}
	}
	if c := b.parent; c != nil && c.tracks {
		a.setWord(a.link(c, linkLast), uint64(b.index)+1)
	}
}

// link returns the index of one of the words that a composite keeps.
func (a *Agent) link(c *site, which int32) int32 { return a.shape.word(c, c.links) + which }

// forget clears a composite's last child and repeat mark.
func (a *Agent) forget(c *site) {
	if c.tracks {
		a.setWord(a.link(c, linkLast), 0)
		a.setWord(a.link(c, linkRepeat), 0)
	}
}

func (a *Agent) refuseBranch(p *plan, b *site) {
	a.pass(b)
	p.travelling = Failed
	for _, d := range b.decorators {
		if d.hooks.Process != nil {
			p.travelling = d.hooks.Process(Context{a, d}, p.travelling)
		}
		if d.aborts&AbortLowerPriority != 0 {
			a.mark(p, d, markOn)
		}
	}
}

func (a *Agent) leaveBranch(p *plan, b *site) {
	a.pass(b)
	if b.form == formParallel {
		a.leaveParallel(p, b)
	}
	for _, s := range b.services {
		a.mark(p, s, markOff)
	}
	if b.hasAttachments && (b.form == formParallel || b.option != nil && b.option.Bool(Context{a, b})) {
		a.clear(p, a.shape.pos(b), a.shape.past(b))
	}
	if a.monitored() {
		a.tell(Decision{Kind: Left, Node: b.node, Result: p.travelling})
	}
	if len(b.decorators) == 0 {
		return
	}
	// Nothing inside a branch that was given up can change what it counts as.
	if p.why == givenUp && b == p.by.branch && b != p.unwound {
		p.travelling = Failed
	}
	if a.is(b, isAside) { // its decorators are told when it ends
		return
	}
	for _, d := range b.decorators {
		if d.hooks.Process != nil && p.travelling != Aborted {
			p.travelling = d.hooks.Process(Context{a, d}, p.travelling)
		}
		if d.hooks.Leave != nil {
			d.hooks.Leave(Context{a, d}, p.travelling)
		}
		switch {
		case p.travelling == Aborted:
		case d.aborts == AbortSelf || a.shape.pos(b) >= a.shape.end(p.anchor.place):
			a.mark(p, d, markOff)
		case d.aborts == AbortLowerPriority:
			a.mark(p, d, markOn)
		}
	}
}
