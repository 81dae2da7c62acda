package host

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/world"
)

// ClaimHooks makes the hooks of a Claim, whose type has the parameters target, with, into,
// slots and check_every. find runs its query, and is nil for a node with a target.
func (Backend) ClaimHooks(args *Args, find func(Context) ([]world.Item, error)) Hooks {
	own := &claimArgs{target: args.Arg("target"), into: args.Arg("into"), slots: args.Arg("slots"), checkEvery: args.Arg("check_every"), find: find}
	args.node.claim = own
	hooks := Hooks{
		Numbers:   claimWords,
		Watch:     append([]*Arg{own.target, own.slots, args.Arg("query")}, args.Arg("with").Fields...),
		Condition: func(c Context) (bool, error) { return claimOf(c).test() },
		Enter:     func(c Context) { claimOf(c).enter() },
		Leave:     func(c Context, _ Status) { claimOf(c).leave() },
		Process: func(c Context, result Status) Status {
			claimOf(c).leave()
			return result
		},
		KeyChanged: func(c Context) Status {
			if held := claimOf(c).record(heldAt); held.taken() {
				held.setSlots(claimOf(c).slots())
			}
			claimOf(c).react()
			return Running
		},
		Describe: func(c Context) string { return claimOf(c).describe() },
	}
	if find != nil {
		hooks.Activate = func(c Context) { c.agent.setNextTick(c.site, never) }
		hooks.Tick = func(c Context, _ float64) Status {
			claimOf(c).poll()
			return Running
		}
	}
	return hooks
}

// HasFreeSlot tells whether the agent could claim an item that has so many slots.
func (Backend) HasFreeSlot(c Context, item world.Place, slots int) bool {
	if c.site != nil && c.site.node.claim != nil { // the query is a Claim's, which is to hear of this item
		return claimOf(c).consider(targetAt(item), uint64(max(slots, 0)))
	}
	return c.agent.host.claims.hasRoom(targetAt(item), c.agent, uint64(max(slots, 0)))
}

// Claimed is an actor or a point of which a slot is held.
type Claimed struct {
	Target world.Place
	// Name is the actor's name, or the point as a tree file spells it.
	Name string
	// Slots is the lowest number that any holder has given.
	Slots int
	// Holders are in the order of their ids, and include those for whom a slot is kept until
	// their branch starts. Waiters would be asked for a free slot, in this order.
	Holders, Waiters []*Agent
}

// Claims lists what is claimed, actors first.
func (Backend) Claims(h *Host) []Claimed {
	if h.claims == nil {
		return nil
	}
	var list []Claimed
	for _, at := range slices.SortedFunc(maps.Keys(h.claims.targets), func(t, u target) int {
		return slices.Compare([]uint64{t.kind, t.x, t.y, t.z}, []uint64{u.kind, u.x, u.y, u.z})
	}) {
		list = append(list, h.claimed(at))
	}
	return list
}

func (h *Host) claimed(at target) Claimed {
	g := h.claims.targets[at]
	entry := Claimed{Target: at.place(), Name: h.targetName(at), Slots: int(g.limit()), Holders: g.holders()}
	listed := map[*Agent]bool{}
	for _, w := range h.claims.waitersFor(at) {
		if g.agents[w.agent] == 0 && !listed[w.agent] {
			listed[w.agent], entry.Waiters = true, append(entry.Waiters, w.agent)
		}
	}
	return entry
}

func (g *holding) holders() []*Agent {
	return slices.SortedFunc(maps.Keys(g.agents), func(a, b *Agent) int { return a.id - b.id })
}

func (h *Host) targetName(t target) string {
	if t.kind == actorTarget {
		return h.ActorName(t.place().Actor)
	}
	p := t.place().Point
	if p.Z == 0 {
		return fmt.Sprintf("[%.6g, %.6g]", p.X, p.Y)
	}
	return fmt.Sprintf("[%.6g, %.6g, %.6g]", p.X, p.Y, p.Z)
}

// maxNamed bounds the holders that one sentence names.
const maxNamed = 3

// heldBy says who, other than an agent, holds a target: "bed2 is held by Anna".
func (h *Host) heldBy(t target, except *Agent) string {
	var names []string
	others := 0
	if g := h.claims.targets[t]; g != nil {
		for _, a := range g.holders() {
			if a == except {
				continue
			}
			if others++; others <= maxNamed {
				actor, _ := h.Actor(a.pawn)
				names = append(names, cmp.Or(actor.Name, fmt.Sprintf("agent %d", a.id)))
			}
		}
	}
	if others > maxNamed {
		names = append(names, fmt.Sprintf("%d more", others-maxNamed))
	}
	switch last := len(names) - 1; last {
	case -1:
		return h.targetName(t) + " is held by nobody else"
	case 0:
		return h.targetName(t) + " is held by " + names[0]
	default:
		return h.targetName(t) + " is held by " + strings.Join(names[:last], ", ") + " and " + names[last]
	}
}

func (c claim) describe() string {
	h, held, next := c.agent.host, c.record(heldAt), c.record(nextAt)
	switch {
	case held.target().kind != 0:
		return "holds " + h.targetName(held.target())
	case next.target().kind != 0:
		return "is about to take " + h.targetName(next.target())
	case c.record(lastAt).target().kind != 0:
		return "holds " + h.targetName(c.record(lastAt).target()) + " until an abort ends"
	case c.args().find != nil && !c.refused():
		return ""
	}
	return c.obstacle()
}

// obstacle says what keeps the node from a slot, if anything does.
func (c claim) obstacle() string {
	h, t := c.agent.host, c.record(answerAt).target()
	if c.args().find == nil {
		t = c.named()
	}
	switch {
	case c.slots() == 0:
		return "there are no slots"
	case t.kind == 0 && c.args().find == nil:
		return "there is no target"
	case t.kind == 0:
		return "the query found nothing"
	case h.claims.hasRoom(t, c.agent, c.slots()):
		return ""
	case c.args().find != nil:
		return h.heldBy(t, c.agent) + ", and no other item is free"
	}
	return h.heldBy(t, c.agent)
}

// claimDetail says why a decorator has refused its branch, if it is a Claim.
func (a *Agent) claimDetail(d *site) string {
	c := claim{a, d}
	if d.node.claim == nil || c.stubbed() || !c.refused() {
		return ""
	}
	return c.obstacle()
}

// cause says why a Claim has its running branch aborted.
func (c claim) cause() string {
	why := "it has another target"
	switch held := c.record(heldAt); {
	case held.state() == claimGone || c.agent.host.targetGone(held.target()):
		why = "what it held was destroyed"
	case held.state() == claimLost:
		why = "it has lost its slot"
	}
	return fmt.Sprintf("%s gave up %s, since %s", c.site.node.Label(), c.site.branch.node.Label(), why)
}
