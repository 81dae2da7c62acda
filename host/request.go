package host

import (
	"math"
	"slices"
)

// reason says why a request was filed. Saves hold these numbers.
type reason uint8

const (
	noRequest reason = iota
	// These go on from the anchor: at its start, or after the branch that has ended.
	treeStarts
	taskEnded
	givenUp // an observer sent Fail for its occupied branch
	// The rest are jumps, which drop what is running and go to the origin.
	claimed   // an observer sent Pass, or a dynamic subtree has a new tree
	withdrawn // during a latent abort, an observer sent Fail for an unoccupied branch
	restarted
	// reloaded searches again from a composite whose running child is gone.
	reloaded
	// outscored is for a child that takes over in its composite's review.
	outscored
)

const noLimit = math.MaxInt32

// request is what the next search is to do.
type request struct {
	why    reason
	result Status
	// Both are positions. origin is the request's priority: the lower wins. If the
	// search finds a task at limit or later, it is rolled back.
	origin, limit int32
	// anchor is the composite where the search begins.
	anchor *site
	// by is the node that asked, and key the key whose change made it ask.
	by  *site
	key *slot
}

func (r *request) jumps() bool { return r.why >= claimed }

// fileRequest puts a new request through the tests that decide between it and the
// pending one. by is a root, a task or a decorator, as the reason has it.
func (a *Agent) fileRequest(why reason, by *site, result Status) {
	h := a.host
	if h.full > 0 {
		h.queue = append(h.queue, job{kind: jobRequest, why: why, site: by, result: result})
		return
	}
	branch := by.branch
	// home is the composite that is to choose a child.
	origin, limit, home := a.shape.pos(by), int32(noLimit), branch.parent
	switch why {
	case treeStarts, restarted:
		home = by
	case claimed:
		origin, limit = a.shape.first(branch), a.shape.past(branch)
	}

	treeIsEnding := a.waiting && a.plan != nil && a.plan.task == nil
	if a.stopped || a.stopping || treeIsEnding {
		return
	}
	if len(h.queue) > h.head && a.beingPruned(branch, origin) {
		return
	}
	if a.pending.why != noRequest && a.pending.origin < origin {
		a.pending.limit = max(a.pending.limit, limit)
		return
	}
	if a.plan != nil && a.planOutranks(why, origin) {
		return
	}
	anchor := home
	switch {
	case why >= claimed: // a jump, which needs the gates on its way to be open
		anchor = a.anchorFor(home)
		if why == claimed && !a.occupied(branch) && !a.gate(branch) {
			a.claimRefused(branch)
			return
		}
		for c := home; c != anchor; c = c.up() {
			if !a.gate(c) {
				a.claimRefused(c)
				return
			}
		}
	case why == givenUp && branch.gate != nil && a.gate(branch):
		return // one operand has failed, but the gate as a whole is still open
	case why == taskEnded && !home.holds(a.task):
		return // a script finished a task that the flow had left already
	}

	if a.pending.why != noRequest {
		limit = max(limit, a.pending.limit)
	}
	if h.search != nil {
		h.search.postponed = true
	}
	if a.plan != nil {
		limit = noLimit
		a.dropPlan()
	}
	a.pending = request{why, result, origin, limit, anchor, by, h.changed}
}

// planOutranks tells whether the held plan drops a request: one from the branch that
// the plan is about to leave, or a claim of lower priority than its task.
func (a *Agent) planOutranks(why reason, origin int32) bool {
	p := a.plan
	if b := p.unwound; b != nil {
		inBranch := a.shape.first(b) <= origin && origin < a.shape.past(b)
		inSubtree := origin >= a.shape.end(b.place)
		if inBranch || inSubtree {
			return true
		}
	}
	return why == claimed && p.task != nil && a.shape.pos(p.task) < origin
}

// anchorFor returns the nearest composite that holds both a jump's home and the
// point from which the agent would go on without the jump.
func (a *Agent) anchorFor(home *site) *site {
	from := a.task
	if a.pending.why != noRequest {
		from = a.pending.anchor
	}
	for from != nil && !home.holds(from) {
		home = home.up()
	}
	return home
}

// maxNesting bounds writes and signals that cause one another.
const maxNesting = 32

// signal turns an observer's Pass or Fail into a request, if it calls for one.
func (a *Agent) signal(d *site, signal Signal) {
	h := a.host
	if !a.is(d, isLive) {
		return
	}
	if h.full > 0 {
		h.queue = append(h.queue, job{kind: jobSignal, site: d, signal: signal, key: h.changed})
		return
	}
	branch := d.branch
	occupied := a.occupied(branch)
	switch {
	case occupied && signal == Pass:
		justGaveUp := a.pending.why == givenUp && a.pending.by == d
		if a.waiting || justGaveUp || d.hooks.Reclaims != nil && d.hooks.Reclaims(Context{agent: a, site: d}) {
			a.fileRequest(claimed, d, Running)
		}
	case occupied: // and Fail
		a.fileRequest(givenUp, d, Failed)
	case signal == Fail: // and not occupied
		if a.waiting {
			a.fileRequest(withdrawn, d, Running)
		}
		if branch.hasAttachments {
			branch.prunes++
			h.queue = append(h.queue, job{kind: jobPrune, site: branch})
		}
	case d.aborts != AbortSelf: // Pass, and not occupied
		a.fileRequest(claimed, d, Running)
	}
}

// prune switches off what is live inside a composite whose gate has closed.
func (a *Agent) prune(c *site) {
	a.host.full++
	a.switchOffRange(a.shape.pos(c), a.shape.past(c))
	a.release(&a.host.full)
}

// switchOffRange switches off the live attachments in a range of positions. It
// walks a copy of the live list, since switching off changes that.
func (a *Agent) switchOffRange(from, to int32) {
	h := a.host
	h.positions = slices.DeleteFunc(append(h.positions[:0], a.liveAround(from, to)...), func(pos uint16) bool {
		return int32(pos) < from || int32(pos) >= to
	})
	for _, pos := range h.positions {
		a.switchOff(a.shape.site(pos))
	}
}

// abortCause says in words why a plan aborts a task.
func (a *Agent) abortCause(p *plan) string {
	switch {
	case p.why == outscored:
		return a.outscoredCause(p)
	case p.byClaim():
		return claim{a, p.by}.cause()
	}
	return p.cause()
}
