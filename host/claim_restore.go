package host

import (
	"cmp"
	"maps"
	"slices"
)

// rebuildClaims makes the table after a reload or a restore. Where the trees now leave too few
// slots, those who have held theirs longest keep them. It calls no hook.
func (h *Host) rebuildClaims(followUps []followUp) {
	if h.claims == nil {
		return
	}
	var all []claim
	for _, u := range followUps {
		if u.agent.rare != nil {
			u.agent.rare.claims = nil
		}
		u.agent.eachClaim(func(c claim) {
			c.revise(u.with.gateChanged[c.agent.shape.pos(c.site.branch)])
			all = append(all, c)
		})
	}
	slices.SortStableFunc(all, func(c, d claim) int { return c.ticket().compare(d.ticket()) })
	trial := newClaimTable()
	fits := func(c claim, r *claimRecord) bool {
		room := r.target().kind == 0 || trial.hasRoom(r.target(), c.agent, r.slots())
		if room {
			trial.add(c.agent, r.hold())
		}
		return room
	}
	for _, c := range all {
		if held := c.record(heldAt); held.taken() && held.state() != claimLost && !fits(c, held) {
			held.setState(claimLost)
		}
	}
	for _, c := range all { // these count until their aborts end
		trial.add(c.agent, c.record(heldAt).hold())
		trial.add(c.agent, c.record(lastAt).hold())
	}
	for _, c := range all {
		if a, next := c.agent, c.record(nextAt); next.state() != claimNone && !fits(c, next) {
			if next.taken() {
				a.searchAgain()
			}
			*next = claimRecord{}
		}
	}
	h.claims = newClaimTable()
	for _, u := range followUps {
		u.agent.updateClaims()
	}
}

// searchAgain turns a held plan back into its request.
func (a *Agent) searchAgain() {
	if a.plan != nil {
		a.pending = a.plan.request
		a.pending.limit = noLimit
		a.dropPlan()
	}
}

// revise fits a node's records to its tree as it is now. edited tells that its gate has changed.
func (c claim) revise(edited bool) {
	c.expire()
	held, next := c.record(heldAt), c.record(nextAt)
	for _, r := range [...]*claimRecord{held, next, c.record(lastAt)} {
		if r.state() != claimNone && c.args().slots.Key == nil {
			r.setSlots(c.slots())
		}
		if r.state() == claimTaken && c.agent.host.targetGone(r.target()) {
			r.setState(claimGone)
		}
	}
	if !edited || c.stubbed() {
		return
	}
	if c.runs() && (!held.taken() || !c.keyNames(held.target())) {
		held.setState(claimLost) // the node is new, or has another key
	}
	if next.taken() {
		c.agent.searchAgain()
		*next = claimRecord{}
	}
}

// keyNames tells whether the node's target or into stands for what it holds.
func (c claim) keyNames(held target) bool {
	if c.args().find == nil {
		return c.named() == held
	}
	return held.kind == 0 || c.args().into.Value(c.context()).Equal(c.valueOf(held))
}

// resumeClaims follows rebuildClaims once hooks may be called. If nothing has changed since
// the save, it does nothing.
func (h *Host) resumeClaims() {
	t := h.claims
	if t == nil {
		return
	}
	for a := range h.Agents() {
		a.eachClaim(func(c claim) {
			if c.mustLeave() {
				t.shaken = append(t.shaken, a)
			}
		})
	}
	h.tellClaims()
	waiters := slices.Concat(slices.Collect(maps.Values(t.queues))...)
	slices.SortFunc(waiters, func(v, w *waiter) int {
		return cmp.Or(compareWaiters(v, w), int(v.agent.shape.pos(v.site)-w.agent.shape.pos(w.site)))
	})
	for _, w := range waiters {
		if w.target.kind != 0 && !w.agent.removed && w.refused() {
			w.offer(w.target) // its holder's branch may be gone
		}
	}
	h.tellClaims()
}
