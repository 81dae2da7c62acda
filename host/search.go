package host

import (
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
)

// serve makes the search for a request, aborts the running task if the plan needs it, and
// commits unless that abort is latent. It returns false if the search was rolled back.
func (a *Agent) serve(r *request) bool {
	h := a.host
	if r.why == taskEnded && r.result == Succeeded && r.by.follower != nil {
		// The commonest search of all would find this task, and nothing else to do.
		r.why = noRequest
		h.full++
		a.startTask(r.by.follower)
		a.release(&h.full)
		return true
	}
	h.light++
	a.plan = a.search(r)
	found := a.plan != nil
	if a.monitored() {
		a.tell(Decision{Kind: Searched, Passed: found})
	}
	if found {
		if t := a.foregroundTask(); t != nil {
			a.abort(t, a.plan)
			a.waiting = a.is(t, isAborting)
		}
	}
	a.release(&h.light)
	if a.plan != nil && !a.waiting {
		a.commit()
	}
	return found
}

// search returns the plan for a request, or nil if it was rolled back. A plan ends the pending request.
func (a *Agent) search(r *request) *plan {
	h := a.host
	p := h.newPlan(r)
	if h.search = p; h.claims != nil {
		a.forgetPicks()
	}
	a.unwind(p)
	a.walk(p)
	if h.search = nil; h.claims != nil {
		a.endPreviews(0)
		p.postponed = p.postponed || a.lacksSlot(p)
	}
	if p.postponed {
		if a.rollBack(p); p.circled != nil && h.claims != nil {
			a.lapseClaims(p.circled)
		}
		return nil
	}
	a.pending.why = noRequest
	// The limit is read only now, since requests made meanwhile widen it.
	if t := p.task; t != nil && (a.shape.pos(t) >= r.limit || t.option != nil && !p.byClaim() && a.ignoresRestart(t)) {
		a.rollBack(p)
		return nil
	}
	return p
}

// ignoresRestart tells whether t is running and has ignore_restart_self. That counts
// only while there is a foreground task, whose end will move the tree on.
func (a *Agent) ignoresRestart(t *site) bool {
	return a.is(t, isRunning) && t.option.Bool(Context{agent: a, site: t}) && a.foregroundTask() != nil
}

// unwind leaves branches from the deepest current task up to the anchor.
func (a *Agent) unwind(p *plan) {
	anchor := p.anchor
	p.carried = p.result
	if p.jumps() {
		p.carried = Aborted
	}
	if a.task != nil && a.task.resumes && (p.why != taskEnded || p.by != a.task) {
		a.tellInterrupted(p)
	}
	unentered := a.current() == nil
	if unentered && anchor == a.level.root {
		p.carried = Failed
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
		p.carried = Failed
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
				a.tell(Decision{Kind: Refused, Node: b.node, Result: p.carried})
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
	p.exits = append(p.exits, exit{level, p.carried})
	a.leaveBranch(p, level.task)
	return level.task
}

func (a *Agent) enterBranch(p *plan, b *site) {
	if a.monitored() {
		a.tell(Decision{Kind: Entered, Node: b.node})
	}
	for _, d := range b.decorators {
		if d.hooks.Enter != nil {
			d.hooks.Enter(Context{agent: a, site: d})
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
			b.hooks.Enter(Context{agent: a, site: b})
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
	p.carried = Failed
	for _, d := range b.decorators {
		if d.hooks.Process != nil {
			p.carried = d.hooks.Process(Context{agent: a, site: d}, p.carried)
		}
		if d.aborts&AbortLowerPriority != 0 {
			a.mark(p, d, markOn)
		}
	}
}

func (a *Agent) leaveBranch(p *plan, b *site) {
	if b.form == formParallel {
		a.leaveParallel(p, b)
	}
	for _, s := range b.services {
		a.mark(p, s, markOff)
	}
	if b.hasAttachments && (b.form == formParallel || b.option != nil && b.option.Bool(Context{agent: a, site: b})) {
		a.clear(p, a.shape.pos(b), a.shape.past(b))
	}
	if a.monitored() {
		a.tell(Decision{Kind: Left, Node: b.node, Result: p.carried})
	}
	if len(b.decorators) == 0 {
		return
	}
	// Nothing inside a branch that was given up can change what it counts as.
	if p.why == givenUp && b == p.by.branch && b != p.unwound {
		p.carried = Failed
	}
	if a.is(b, isAside) { // its decorators are told when it ends
		return
	}
	for _, d := range b.decorators {
		if d.hooks.Process != nil && p.carried != Aborted {
			p.carried = d.hooks.Process(Context{agent: a, site: d}, p.carried)
		}
		if d.hooks.Leave != nil {
			d.hooks.Leave(Context{agent: a, site: d}, p.carried)
		}
		switch {
		case p.carried == Aborted:
		case d.aborts == AbortSelf || a.shape.pos(b) >= a.shape.end(p.anchor.place):
			a.mark(p, d, markOff)
		case d.aborts == AbortLowerPriority:
			a.mark(p, d, markOn)
		}
	}
}

// nextFailed is what a guarded Next gives if it panics.
const nextFailed = -2

// choose returns the child that a composite tries next, or nil. previous has
// just ended or been refused, and is nil at the first choice.
func (a *Agent) choose(p *plan, c, previous *site) *site {
	if p.jumps() && !p.landed {
		if c.tracks {
			a.setWord(a.link(c, linkRepeat), 0)
		}
		if p.why == outscored && c == p.anchor {
			if b, chosen := a.chooseChallenger(p, previous); chosen {
				return b
			}
		}
		if previous == nil && a.shape.pos(c) < p.origin && p.origin < a.shape.past(c) {
			b := p.by.branch
			for b.parent != c {
				b = b.parent
			}
			c.seenIn, p.landed = p.serial, p.byClaim() && b == p.by.branch
			return b
		}
	}
	if c.tracks {
		if c.form == formParallel {
			return a.chooseInParallel(p, c, previous)
		}
		if b := a.takeRepeat(c); b != nil {
			return b
		}
	}
	if c.form == formHooks {
		return a.chooseByHook(p, c, previous)
	}
	next := 0
	if previous != nil {
		// A Selector goes on after a failure, and a Sequence after anything else.
		if (c.form == formSelector) != (p.carried == Failed) {
			return nil
		}
		next = int(previous.index) + 1
	}
	if next >= len(c.children) {
		return nil
	}
	return c.children[next]
}

// takeRepeat uses up a composite's repeat mark, and returns the marked child.
func (a *Agent) takeRepeat(c *site) *site {
	repeat := a.store.Words[a.link(c, linkRepeat)]
	if repeat == 0 {
		return nil
	}
	a.setWord(a.link(c, linkRepeat), 0)
	return c.children[repeat-1]
}

func (a *Agent) chooseByHook(p *plan, c, previous *site) *site {
	from := none
	if previous != nil {
		from = int(previous.index)
	}
	next := c.hooks.Next(Context{agent: a, site: c}, from, p.carried)
	switch {
	case next == none:
		return nil
	case next >= 0 && next < len(c.children) && p.countStep():
		return c.children[next]
	case next >= 0 && next < len(c.children):
		Context{agent: a, site: c}.Error(errEndlessSearch)
	case next != nextFailed:
		Context{agent: a, site: c}.Error(fault.New("bad-result", "%s chose child %d, but has %d", c.node.TypeName, next, len(c.children)))
	}
	p.carried = Failed
	return nil
}

// maxSteps bounds the repeats and the choices of a game's composites in one
// search. Only these can make a search visit a node twice.
const maxSteps = 4 * ast.MaxNodes

var errEndlessSearch = fault.New("limit", "one search went round more than %d times without finding a task, which is the limit", maxSteps)

func (p *plan) countStep() bool {
	p.steps++
	return p.steps <= maxSteps
}

// Repeat has the parent of a decorator's branch choose that branch again when it
// next ends. It is for the Enter and Leave hooks. A parallel's background is
// repeated anyway, so there it does nothing.
func (c Context) Repeat() {
	b := c.site.branch
	parent := b.parent
	if parent == nil || !parent.tracks || parent.form == formParallel && !b.main {
		return
	}
	if p := c.agent.host.search; p != nil && !p.countStep() {
		c.Error(errEndlessSearch)
		return
	}
	c.agent.setWord(c.agent.link(parent, linkRepeat), uint64(b.index)+1)
}

// Fresh tells a decorator's Enter hook that the entry is not a repeat.
func (c Context) Fresh() bool {
	b := c.site.branch
	if b.parent == nil || !b.parent.tracks {
		return true
	}
	last := c.agent.store.Words[c.agent.link(b.parent, linkLast)]
	return last == 0 || last != uint64(b.index)+1 && b.parent.form != formParallel
}

// FirstInSearch is true the first time that a node asks in one search, and
// always outside a search.
func (c Context) FirstInSearch() bool {
	p := c.agent.host.search
	if p == nil {
		return true
	}
	first := c.site.seenIn != p.serial
	c.site.seenIn = p.serial
	return first
}

// ChildScore asks the first decorator of a composite's child that has a Score
// hook. Without one it returns false.
func (c Context) ChildScore(child int) (float64, bool) {
	for _, d := range c.site.children[child].decorators {
		if d.hooks.Score != nil {
			return d.hooks.Score(Context{agent: c.agent, site: d}), true
		}
	}
	return 0, false
}
