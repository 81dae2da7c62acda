package host

import (
	"math"
	"slices"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
)

// All that a Claim knows lies in its agent's words, so a save or a reload carries it like any
// node's numbers. Nothing is released by a hook, since hooks do not come in pairs: settleClaims
// works out from where the agent stands what it still holds.

// claimArgs is what a Claim node was given. It has a target, or else find and into.
type claimArgs struct {
	target, into, slots, checkEvery *Arg
	find                            func(Context) ([]world.Item, error)
}

// A target is an actor or a point, in a form that fits words and can be a map's key.
// The zero value is none.
type target struct{ kind, x, y, z uint64 }

const (
	actorTarget = 1 + iota
	pointTarget
)

func targetAt(p world.Place) target {
	if p.Actor != 0 {
		return target{kind: actorTarget, x: uint64(p.Actor)}
	}
	bits := func(n float64) uint64 { return math.Float64bits(n + 0) } // adding 0 turns -0 into 0
	return target{pointTarget, bits(p.Point.X), bits(p.Point.Y), bits(p.Point.Z)}
}

func (t target) place() world.Place {
	if t.kind == actorTarget {
		return world.Place{Actor: world.ActorID(t.x)}
	}
	return world.Place{Point: world.Vec{X: math.Float64frombits(t.x), Y: math.Float64frombits(t.y), Z: math.Float64frombits(t.z)}}
}

func (h *Host) targetGone(t target) bool { return t.kind == actorTarget && h.Gone(t.place().Actor) }

// The states of a claimRecord. Saves hold these numbers.
const (
	claimNone    = iota
	claimRefused // the condition's last answer was no
	claimPassed  // it was yes
	claimOffered // kept for a waiter until its search
	claimTaken   // without a target if an Or let the branch in by another operand
	claimGone    // taken, and the actor has been destroyed since
	claimLost    // taken, but there is no room for it, as after a reload
	claimLapsed  // given back, though the flow has not left the branch; see lapseClaims
)

// A claimRecord is one slot of a target, which has that many slots by the node's account.
type claimRecord [6]uint64

func newRecord(state uint64, t target, slots uint64) claimRecord {
	return claimRecord{state, slots, t.kind, t.x, t.y, t.z}
}

func (r *claimRecord) state() uint64  { return r[0] }
func (r *claimRecord) slots() uint64  { return r[1] }
func (r *claimRecord) target() target { return target{r[2], r[3], r[4], r[5]} }
func (r *claimRecord) taken() bool    { return r[0] >= claimTaken }

func (r *claimRecord) setState(state uint64) { r[0] = state }
func (r *claimRecord) setSlots(slots uint64) { r[1] = slots }

// Where a Claim's words lie among its numbers.
const (
	recordWords = len(claimRecord{})

	// The slot of the running branch, the one for its next run, and the one of its last run
	// while a main task of that is still aborting.
	heldAt, nextAt, lastAt = 0, recordWords, 2 * recordWords
	// answerAt has the item that the condition last picked, or else found full.
	answerAt = 3 * recordWords
	// sinceAt has the frame in which the node began to hold or to wait.
	sinceAt   = 4 * recordWords
	waitsAt   = sinceAt + 1 // 1 while it waits
	retestAt  = sinceAt + 2 // 1 if it has missed news
	testedAt  = sinceAt + 3 // the frame of the last answer
	offeredAt = sinceAt + 4 // an itemFilter

	claimWords = offeredAt + len(itemFilter{})
)

// An itemFilter is a Bloom filter of the items that a query last offered. It spares a waiter
// the news of other targets, in words of a fixed number.
type itemFilter [4]uint64

func (t target) filterBit() (word int, bit uint64) {
	hash := scramble(t.x + scramble(t.y+scramble(t.z+t.kind)))
	return int(hash>>6) % len(itemFilter{}), 1 << (hash & 63)
}

// A claim is one Claim node of one agent.
type claim struct {
	agent *Agent
	site  *site
}

func claimOf(c Context) claim { return claim{c.agent, c.site} }

func (c claim) context() Context { return Context{agent: c.agent, site: c.site} }
func (c claim) args() *claimArgs { return c.site.node.claim }

// words must not be kept across a hook, which can grow the agent. They are written without
// setWord: a roll-back must not bring back a slot that another agent has by then.
func (c claim) words() []uint64 {
	return c.agent.store.Words[c.agent.shape.word(c.site, c.site.numbers):][:claimWords]
}

func (c claim) record(at int) *claimRecord { return (*claimRecord)(c.words()[at:]) }
func (c claim) offered() *itemFilter       { return (*itemFilter)(c.words()[offeredAt:]) }
func (c claim) refused() bool              { return c.record(answerAt).state() == claimRefused }
func (c claim) stubbed() bool              { return c.agent.host.stubOf[c.site.node] != nil }

// maxSlots keeps a number of slots from overflowing.
const maxSlots = 1 << 30

func (c claim) slots() uint64 {
	return uint64(min(max(c.args().slots.Number(c.context()), 0), maxSlots))
}

// named returns what the argument "target" stands for now.
func (c claim) named() target {
	switch v := c.args().target.Value(c.context()); {
	case v.Type() == blackboard.Vector:
		return targetAt(world.Place{Point: v.Vec()})
	case v.Actor() != 0:
		return targetAt(world.Place{Actor: v.Actor()})
	}
	return target{}
}

// runs tells whether the node's branch is running, or its current task aborting.
func (c claim) runs() bool {
	switch a, b := c.agent, c.site.branch; {
	case a.stopped:
		return false
	case a.stopping:
		return a.occupied(b) && a.is(a.task, isActive) || c.mainAborts()
	case b.main && a.is(b, isAside):
		return a.is(b, isActive)
	default:
		return a.occupied(b)
	}
}

// mainAborts tells whether a main task in the branch is aborting, which the flow does not wait for.
func (c claim) mainAborts() bool {
	return slices.ContainsFunc(c.agent.mains(), func(t *site) bool { return c.agent.is(t, isAborting) && c.site.branch.holds(t) })
}

// waits tells whether the node observes in order to take its branch.
func (c claim) waits() bool {
	return c.site.aborts&AbortLowerPriority != 0 && c.agent.is(c.site, isLive) && !c.runs() && !c.stubbed()
}

// mustLeave tells whether the running branch has no right to its slot any more.
func (c claim) mustLeave() bool {
	held := c.record(heldAt)
	if held.state() == claimLost {
		return true
	}
	if !held.taken() || held.target().kind == 0 || c.site.aborts&AbortSelf == 0 {
		return false
	}
	return held.state() == claimGone || c.args().find == nil && c.named() != held.target()
}

// test is the node's condition. It takes nothing.
func (c claim) test() (bool, error) {
	h := c.agent.host
	switch held := c.record(heldAt); {
	case h.search != nil && c.site.seenIn == h.search.serial && c.record(nextAt).taken():
		return true, nil
	case h.search == nil && held.taken() && c.runs():
		return held.target().kind != 0 && !c.mustLeave(), nil
	}
	slots := c.slots()
	*c.record(answerAt), *c.offered() = newRecord(claimRefused, target{}, slots), itemFilter{}
	c.words()[testedAt] = uint64(h.frame)
	var pick target
	if c.args().find == nil {
		if t := c.named(); t.kind != 0 && !h.targetGone(t) && c.consider(t, slots) {
			pick = t
		}
	} else {
		items, err := c.args().find(c.context())
		if err != nil {
			return false, err
		}
		pick = c.best(items, slots)
	}
	if pick.kind == 0 {
		return false, nil
	}
	if *c.record(answerAt) = newRecord(claimPassed, pick, slots); h.search != nil {
		c.site.seenIn = h.search.serial
	}
	return true, nil
}

// best returns the item with the highest score that has a free slot; of equals, the first.
func (c claim) best(items []world.Item, slots uint64) (pick target) {
	var score float64
	for _, item := range items {
		if t := targetAt(item.Place); c.consider(t, slots) && (pick.kind == 0 || item.Score > score) {
			pick, score = t, item.Score
		}
	}
	return pick
}

// consider tells whether a target has a free slot, and notes that the node has an interest in it.
func (c claim) consider(t target, slots uint64) bool {
	word, bit := t.filterBit()
	c.offered()[word] |= bit
	free := c.agent.host.claims.hasRoom(t, c.agent, slots)
	if answer := c.record(answerAt); !free && answer.target().kind == 0 {
		*answer = newRecord(claimRefused, t, slots)
	}
	return free
}

// A preview is the pick of a query, shown in its key to the rest of the search. Nobody is told,
// and it is taken back, so a search that comes to nothing leaves the key as it was.
type preview struct {
	site       *site
	slot       *slot
	was, shown blackboard.Value
}

func (c claim) enter() {
	a, h := c.agent, c.agent.host
	next := newRecord(claimTaken, target{}, 0)
	if answer := c.record(answerAt); answer.state() == claimPassed && c.site.seenIn == h.search.serial {
		next = newRecord(claimTaken, answer.target(), answer.slots())
	}
	*c.record(nextAt), c.site.seenIn = next, h.search.serial
	if into := c.args().into; into.Key != nil && next.target().kind != 0 {
		s := c.site.slots[into.key]
		if v, err := convert(s.key, c.valueOf(next.target())); err == nil {
			h.claims.previews = append(h.claims.previews, preview{c.site, s, a.load(s), v})
			a.putQuietly(s, v)
		}
	}
}

// leave forgets a pick whose branch was refused, or left again within the search.
func (c claim) leave() {
	h := c.agent.host
	if h.search == nil {
		return
	}
	if c.site.seenIn = 0; c.record(nextAt).taken() {
		*c.record(nextAt) = claimRecord{}
	}
	if i := slices.IndexFunc(h.claims.previews, func(p preview) bool { return p.site == c.site }); i >= 0 {
		c.agent.endPreviews(i)
	}
}

func (a *Agent) endPreviews(from int) {
	table := a.host.claims
	for _, p := range slices.Backward(table.previews[from:]) {
		if a.load(p.slot).Equal(p.shown) { // or else a script has written the key meanwhile
			a.putQuietly(p.slot, a.host.unlessGone(p.was))
		}
	}
	table.previews = table.previews[:from]
}

func (a *Agent) putQuietly(s *slot, v blackboard.Value) {
	a.put(s, v)
	a.forgetAnswers(a.shape.holder(s).bit)
}

// valueOf gives a target as the key "into" holds it.
func (c claim) valueOf(t target) blackboard.Value {
	place := t.place()
	actor, exists := c.agent.host.Actor(place.Actor)
	switch {
	case place.Actor == 0:
		return blackboard.VectorValue(place.Point)
	case !exists:
		return blackboard.Value{}
	case c.args().into.Key.Type == blackboard.Vector:
		return blackboard.VectorValue(actor.Position)
	}
	return blackboard.ActorValue(place.Actor)
}

// checkClaims refuses a Claim that would let its branch run just when it can hold nothing.
func (c *compiler) checkClaims() {
	for _, tree := range c.library.trees {
		for _, n := range tree.Nodes {
			if n.claim != nil && (n.Invert || n.negated) {
				c.faults.Errorf("bad-parameter", n.Pos, "%s cannot be inverted or stand under a Not, since it would then hold nothing; "+
					"put what is to happen without a slot in the next child of a Selector", n.TypeName)
			}
		}
	}
}
