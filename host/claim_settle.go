package host

import "slices"

// eachClaim calls f for the agent's Claim nodes, always in the same order.
func (a *Agent) eachClaim(f func(claim)) {
	for _, p := range a.shape.parts {
		for _, s := range p.claims {
			f(claim{a, s})
		}
	}
}

// forgetPicks begins a search. What an earlier one picked went with its plan.
func (a *Agent) forgetPicks() {
	a.eachClaim(func(c claim) {
		if next := c.record(nextAt); next.taken() {
			*next = claimRecord{}
		}
	})
}

// lapseClaims is for a parallel whose background finds no task. Its searches are rolled back, so
// the flow stays in the branch that ran last, perhaps for good. That must not keep its slot.
func (a *Agent) lapseClaims(parallel *site) {
	a.eachClaim(func(c claim) {
		b := c.site.branch
		if b == parallel || !parallel.holds(b) || c.record(heldAt).state() == claimNone {
			return
		}
		for _, t := range a.activeTasks(nil) {
			if b.holds(t) && a.is(t, isRunning) && c.mustLeave() {
				a.abort(t, &plan{request: request{why: withdrawn, by: c.site}})
				a.waiting = a.anyAborting()
			}
		}
		if !slices.ContainsFunc(a.activeTasks(nil), b.holds) {
			*c.record(heldAt) = newRecord(claimLapsed, target{}, 0)
		}
	})
}

// lacksSlot tells whether a plan would go on within a branch whose slot has lapsed. The
// branch must then be entered anew.
func (a *Agent) lacksSlot(p *plan) (lacks bool) {
	a.eachClaim(func(c claim) {
		if held := c.record(heldAt); held.state() == claimLapsed && c.site.branch.holds(p.task) && !c.record(nextAt).taken() {
			held.setState(claimLost)
			lacks = true
		}
	})
	return lacks
}

// takeClaims begins a commit: the branches that the plan enters take their slots.
func (a *Agent) takeClaims(p *plan) {
	a.eachClaim(func(c claim) {
		next := *c.record(nextAt)
		if *c.record(nextAt) = (claimRecord{}); !next.taken() || !c.site.branch.holds(p.task) {
			return
		}
		held := c.record(heldAt)
		if held.target() != next.target() {
			c.words()[sinceAt] = uint64(a.host.frame)
		}
		*c.record(lastAt), *held = *held, next
		if into := c.args().into; into.Key != nil && next.target().kind != 0 {
			c.context().reportIf(into.Set(c.context(), c.valueOf(next.target())))
		}
	})
}

// settleClaims is called as the last hold ends, so it follows whatever is done for an agent.
func (a *Agent) settleClaims() {
	if a.removed {
		return
	}
	if a.plan != nil && (a.waiting || a.paused) {
		a.eachClaim(claim.checkPlan)
	}
	a.updateClaims()
	acted := false
	a.eachClaim(func(c claim) {
		if c.words()[retestAt] != 0 || c.mustLeave() {
			acted = true
			c.react()
		}
	})
	if a.runQueue(); acted && !a.removed {
		a.updateClaims()
	}
}

// checkPlan drops a plan whose target has changed or gone while it waited.
func (c claim) checkPlan() {
	next := c.record(nextAt)
	if !next.taken() || next.target().kind == 0 || c.agent.plan == nil || !c.site.branch.holds(c.agent.plan.task) {
		return
	}
	if next.state() == claimGone || c.args().find == nil && c.named() != next.target() {
		c.agent.searchAgain()
	}
}

// expire drops the records that no longer stand.
func (c claim) expire() {
	a, held, next := c.agent, c.record(heldAt), c.record(nextAt)
	if held.state() != claimNone && !c.runs() {
		if c.mainAborts() {
			*c.record(lastAt) = *held
		}
		*held = claimRecord{}
	}
	if last := c.record(lastAt); last.state() != claimNone && !c.mainAborts() {
		*last = claimRecord{}
	}
	switch {
	case next.state() == claimNone:
	case next.taken() && a.plan != nil && c.site.branch.holds(a.plan.task):
	case next.state() == claimOffered && a.pending.jumps() && !a.paused:
	case next.state() == claimTaken && a.pending.why == claimed && a.pending.by.branch.holds(c.site.branch) && !a.paused:
		next.setState(claimOffered) // the branch was claimed again while its plan waited
	default:
		if *next = (claimRecord{}); a.paused {
			c.words()[retestAt] = 1
		}
	}
}

// react acts on news: a waiter tries for its branch, and a holder that must leave does.
func (c claim) react() {
	a, h, b := c.agent, c.agent.host, c.site.branch
	c.words()[retestAt] = 0
	switch {
	case h.full > 0 || h.search != nil: // the agent is between two places
		c.words()[retestAt] = 1
	case c.waits():
		c.record(answerAt).setState(claimNone)
		first := a.shape.first(b)
		outranked := a.pending.why != noRequest && a.pending.origin < first || a.plan != nil && (a.plan.task == nil || a.planOutranks(claimed, first))
		if a.paused || outranked {
			c.words()[retestAt] = 1
		} else {
			a.signal(c.site, Pass) // which tests the whole gate, in its order
		}
	case !c.mustLeave() || !c.runs():
	case a.plan != nil && a.plan.by == c.site:
	case a.pending.why == givenUp && a.pending.by.branch.holds(b):
	case a.pending.why != withdrawn || a.pending.by != c.site:
		// The search comes to the branch anew, which fails unless there is another slot for it.
		a.fileRequest(withdrawn, c.site, Running)
	}
}

// byClaim tells whether a Claim has asked to leave its running branch.
func (r *request) byClaim() bool { return r.why == withdrawn && r.by.node.claim != nil }

// poll is the Tick of a node with a query, since no world tells of items that appear or move.
func (c claim) poll() {
	if c.schedulePoll(); c.waits() && c.record(nextAt).state() == claimNone {
		c.react()
	}
}

func (c claim) schedulePoll() {
	ticks := int64(never)
	if c.waits() {
		ticks = max(c.agent.host.ticks(c.args().checkEvery.Number(c.context())), 1)
	}
	c.agent.setNextTick(c.site, ticks)
}
