package host

import (
	"cmp"
	"slices"

	"github.com/btlua/btlua/host/world"
)

// claimTable is an index of what the agents' Claim nodes hold and wait for. It is never saved:
// rebuildClaims makes it anew from their words. A host has none until it lays out such a node.
type claimTable struct {
	targets map[target]*holding
	// queues has the waiters for each target, and under the zero target those with a query.
	queues map[target][]*waiter
	// freed and shaken are the news that tellClaims has yet to pass on: targets with a
	// new free slot, and agents whose target was destroyed. freedAt indexes freed.
	freed   []freeing
	freedAt map[target]int
	shaken  []*Agent
	// round counts the batches of news, from 1.
	round    int64
	previews []preview
}

func newClaimTable() *claimTable {
	return &claimTable{targets: map[target]*holding{}, queues: map[target][]*waiter{}, freedAt: map[target]int{}, round: 1}
}

// holding counts a target's records by agent, since an agent fills one slot however
// often it claims, and by their number of slots, of which the lowest counts.
type holding struct {
	agents map[*Agent]int
	limits map[uint64]int
}

func (g *holding) limit() uint64 {
	lowest := uint64(maxSlots)
	for slots := range g.limits {
		lowest = min(lowest, slots)
	}
	return lowest
}

// hasRoom tells whether a target has a slot for an agent, which may be nil. t may be nil too.
func (t *claimTable) hasRoom(at target, a *Agent, slots uint64) bool {
	if t == nil || t.targets[at] == nil {
		return slots > 0
	}
	g := t.targets[at]
	return uint64(len(g.agents)-min(g.agents[a], 1)) < min(slots, g.limit())
}

// A hold is a record as the table has it.
type hold struct {
	target  target
	slots   uint64
	offered bool
}

func (r *claimRecord) hold() hold {
	if r.state() < claimOffered {
		return hold{}
	}
	return hold{r.target(), r.slots(), r.state() == claimOffered}
}

func (t *claimTable) add(a *Agent, h hold) {
	if h.target.kind == 0 {
		return
	}
	g := t.targets[h.target]
	if g == nil {
		g = &holding{map[*Agent]int{}, map[uint64]int{}}
		t.targets[h.target] = g
	}
	g.agents[a]++
	g.limits[h.slots]++
}

// remove tells whether that can have made room.
func (t *claimTable) remove(a *Agent, h hold) bool {
	if h.target.kind == 0 {
		return false
	}
	g := t.targets[h.target]
	agentLeft, limitLeft := countDown(g.agents, a), countDown(g.limits, h.slots)
	if len(g.agents) == 0 {
		delete(t.targets, h.target)
	}
	return agentLeft || limitLeft
}

func countDown[K comparable](counts map[K]int, key K) (last bool) {
	if counts[key]--; counts[key] > 0 {
		return false
	}
	delete(counts, key)
	return true
}

// A ticket is a place in line: by the frame of joining it, and then by agent.
type ticket struct {
	since        uint64
	agent, index int
}

func (t ticket) compare(u ticket) int {
	return cmp.Or(cmp.Compare(t.since, u.since), t.agent-u.agent, t.index-u.index)
}

func (c claim) ticket() ticket { return ticket{c.words()[sinceAt], c.agent.id, c.site.node.order} }

type waiter struct {
	claim
	at     ticket
	target target // zero with a query
	// releasedIn is the round in which the node itself last let go of a slot.
	releasedIn int64
}

func compareWaiters(v, w *waiter) int { return v.at.compare(w.at) }

func (t *claimTable) join(w *waiter) {
	queue := t.queues[w.target]
	i, _ := slices.BinarySearchFunc(queue, w, compareWaiters)
	t.queues[w.target] = slices.Insert(queue, i, w)
}

func (t *claimTable) quit(w *waiter) {
	queue := t.queues[w.target]
	i, _ := slices.BinarySearchFunc(queue, w, compareWaiters)
	i += slices.Index(queue[i:], w)
	if t.queues[w.target] = slices.Delete(queue, i, i+1); len(queue) == 1 {
		delete(t.queues, w.target)
	}
}

// claimEntry is what the table has of one claim.
type claimEntry struct {
	holds  [3]hold
	waiter *waiter
}

// updateClaims brings the table up to date with an agent.
func (a *Agent) updateClaims() {
	i := 0
	a.eachClaim(func(c claim) {
		rare := a.more()
		if i == len(rare.claims) {
			rare.claims = append(rare.claims, claimEntry{})
		}
		c.expire()
		c.updateWaiter(&rare.claims[i])
		c.updateHolds(&rare.claims[i])
		i++
	})
}

func (c claim) updateHolds(e *claimEntry) {
	a, t := c.agent, c.agent.host.claims
	was := e.holds
	if e.holds = [...]hold{c.record(heldAt).hold(), c.record(nextAt).hold(), c.record(lastAt).hold()}; e.holds == was {
		return
	}
	for _, h := range e.holds {
		t.add(a, h)
	}
	for _, h := range was {
		if !t.remove(a, h) {
			continue
		}
		news := freeing{target: h.target}
		if e.waiter != nil {
			if e.waiter.releasedIn = t.round; h.offered {
				news.after = e.waiter.at
			}
		}
		t.announce(news)
	}
}

// line tells whether the node waits, and in which queue.
func (c claim) line() (at target, waits bool) {
	if waits = c.waits(); !waits || c.args().find != nil {
		return at, waits
	}
	at = c.named()
	return at, at.kind != 0
}

func (c claim) updateWaiter(e *claimEntry) {
	h, words := c.agent.host, c.words()
	at, waits := c.line()
	if e.waiter != nil && (!waits || e.waiter.target != at) {
		h.claims.quit(e.waiter)
		e.waiter, words[waitsAt] = nil, 0
	}
	if !waits {
		words[waitsAt] = 0
		return
	}
	if words[waitsAt] == 0 {
		words[waitsAt], words[sinceAt] = 1, uint64(h.frame)
		if c.schedulePoll(); c.refused() && words[testedAt] != uint64(h.frame) {
			words[retestAt] = 1 // its plan waited for an abort, and it heard nothing meanwhile
		}
	}
	if e.waiter == nil {
		e.waiter = &waiter{claim: c, at: c.ticket(), target: at}
		h.claims.join(e.waiter)
	}
}

// A freeing is the news that a target may have room. If a waiter has let its offer pass, after
// is its ticket, so that the offer goes down the line once and not round and round.
type freeing struct {
	target target
	after  ticket
}

func (t *claimTable) announce(news freeing) {
	switch i, known := t.freedAt[news.target]; {
	case len(t.queues) == 0:
	case !known:
		t.freedAt[news.target], t.freed = len(t.freed), append(t.freed, news)
	case news.after.compare(t.freed[i].after) < 0:
		t.freed[i] = news
	}
}

func (t *claimTable) hasNews() bool { return t != nil && len(t.freed)+len(t.shaken) > 0 }

// tellClaims passes on all the news, so that a save never has any to keep.
func (h *Host) tellClaims() {
	for t := h.claims; t.hasNews(); {
		freed, shaken, round := t.freed, t.shaken, t.round
		t.freed, t.shaken, t.freedAt = nil, nil, map[target]int{}
		t.round++
		slices.SortFunc(shaken, func(a, b *Agent) int { return a.id - b.id })
		for _, a := range slices.Compact(shaken) {
			if !a.removed {
				a.enter()
				a.exit() // which settles its claims
			}
		}
		for _, news := range freed {
			h.handOn(news, round)
		}
	}
}

// handOn offers a target's free slots to its waiters in turn, until none is left.
func (h *Host) handOn(news freeing, round int64) {
	t, at := h.claims, news.target
	if h.targetGone(at) {
		return
	}
	ask := func(w *waiter) bool {
		// A branch that has just failed must not take its own slot again and again.
		hadItsTurn := w.releasedIn == round || w.at.compare(news.after) <= 0
		return !w.agent.removed && (!hadItsTurn || w.refused()) && w.offer(at)
	}
	full := !t.hasRoom(at, nil, maxSlots)
	if !full {
		full = slices.ContainsFunc(t.waitersFor(at), func(w *waiter) bool { return ask(w) && !t.hasRoom(at, nil, maxSlots) })
	}
	if !full {
		return
	}
	// A holder needs no further slot, so it may now pass a Claim that allows fewer.
	for _, a := range t.targets[at].holders() {
		for i := 0; !a.removed && i < len(a.rare.claims); i++ {
			if w := a.rare.claims[i].waiter; w != nil && w.refused() && w.wants(at) {
				w.offer(at)
			}
		}
	}
}

func (w *waiter) wants(at target) bool {
	word, bit := at.filterBit()
	return w.target == at || w.target.kind == 0 && w.offered()[word]&bit != 0
}

// waitersFor lists, in their order, the waiters that may want a target.
func (t *claimTable) waitersFor(at target) []*waiter {
	named := t.queues[at]
	list := slices.Clone(named)
	for _, w := range t.queues[target{}] {
		if w.wants(at) {
			list = append(list, w)
		}
	}
	if len(named) > 0 && len(list) > len(named) {
		slices.SortStableFunc(list, compareWaiters)
	}
	return list
}

// offer has a waiter try for its branch if the target has room for it. What it picks is kept
// for it until its search, so that nobody else need be woken. It tells whether it picked.
func (c claim) offer(at target) (picked bool) {
	a := c.agent
	if !c.waits() || c.record(nextAt).state() != claimNone || !a.host.claims.hasRoom(at, a, c.slots()) {
		return false
	}
	a.enter()
	c.react()
	answer := c.record(answerAt)
	if picked = answer.state() == claimPassed && a.pending.why == claimed && a.pending.by == c.site; picked {
		*c.record(nextAt) = newRecord(claimOffered, answer.target(), answer.slots())
	}
	a.exit()
	return picked
}

// targetDestroyed marks the records of an actor, for their agents to act on.
func (h *Host) targetDestroyed(at target) {
	g := h.claims.targets[at]
	if g == nil {
		return
	}
	for a := range g.agents {
		a.eachClaim(func(c claim) {
			for _, r := range [...]*claimRecord{c.record(heldAt), c.record(nextAt)} {
				if r.state() == claimTaken && r.target() == at {
					r.setState(claimGone)
					h.claims.shaken = append(h.claims.shaken, a)
				}
			}
		})
	}
}

// dropClaimsOn is for an actor that was destroyed, or with 0 for all that the world no longer has.
func (h *Host) dropClaimsOn(actor world.ActorID) {
	switch {
	case h.claims == nil:
		return
	case actor != 0:
		h.targetDestroyed(targetAt(world.Place{Actor: actor}))
	default:
		for at := range h.claims.targets {
			if h.targetGone(at) {
				h.targetDestroyed(at)
			}
		}
	}
	if h.claims.hasNews() && h.active == nil && !h.visiting {
		h.deliver()
	}
}
