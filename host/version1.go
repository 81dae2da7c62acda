package host

import (
	"slices"
)

// visitAsInVersion1 is visitWithinBudget for replaying a recording of version 1. Then every
// turn counted, needed or not, as did all of executor.work and every condition.
func (h *Host) visitAsInVersion1(awake *agentSet) {
	at, _ := slices.BinarySearchFunc(h.agents, h.nextInLine, func(a *Agent, id int) int { return a.id - id })
	first, before := int32(at), h.work+h.spent
	h.nextInLine = 0
	offer := func(a *Agent) {
		slowed := a.skips > 0 && !a.stopped
		switch {
		case slowed && a.skipsFrame(): // no turn, so no work and no place in the line
		case h.work+h.spent-before < h.options.WorkPerFrame:
			h.spent += turnCost
			a.visit()
		default:
			a.overdue = slowed
			if h.scheduler.next.add(a.index); h.nextInLine == 0 {
				h.nextInLine = a.id
			}
		}
	}
	var queued []int32
	for i := awake.take(0); i >= 0; i = awake.take(i) {
		if i < first {
			queued = append(queued, i)
		} else {
			offer(h.agents[i])
		}
	}
	for _, i := range queued {
		offer(h.agents[i])
	}
	for i := awake.take(0); i >= 0; i = awake.take(i) { // woken by those last ones
		h.scheduler.next.add(i)
	}
}

// wakeAsInVersion1 takes a write of a shared key to concern every agent, and every kept
// answer that depends on any shared key. The work that a recording has counted depends on it.
func (h *Host) wakeAsInVersion1(s *slot) {
	if h.sharedWrites++; h.active != nil {
		h.active.syncShared()
	}
	if h.visiting && s.wokeIn != h.frame {
		s.wokeIn = h.frame
		for _, a := range h.agents {
			h.wakeIfTicking(a)
		}
	}
}

// notifyAsInVersion1 is notifyAll to go with wakeAsInVersion1.
func (h *Host) notifyAsInVersion1(s *slot, writer *Agent) {
	for _, a := range h.agents {
		if a != writer && (len(a.watchers) > 0 || a.ticking > 0) {
			_ = a.act(job{kind: jobNotify, key: s}) // cannot fail between agents' turns
		}
	}
}

// search is catalog.find with byOrder.
func (s *shape) search(at placeKey) *place {
	for _, in := range s.parts {
		if p := in.places[0]; p.task == at.task && p.tree == at.tree {
			return p
		}
	}
	return nil
}

// numberBitsAfter counts on from a shape's keys, so that a write drops the same
// kept answers as it did in version 1.
func (p *part) numberBitsAfter(before *shape) {
	n := 0
	for _, in := range before.parts {
		for _, s := range in.slots {
			n += int(boolWord(before.holder(s) == s))
		}
	}
	for _, s := range p.slots {
		s.bit = 1 << (n % 63)
		n += int(boolWord(before.holder(s) == s || before.holder(s) == nil))
	}
}

// leavesOutLaterParam tells whether an argument is the default of a parameter that a built-in
// decorator has gained since version 1. It must not make an old save's tree look edited.
func (n *Node) leavesOutLaterParam(arg *Arg) bool {
	return !arg.Given && n.Type.Mod == "" && n.Type.Name == "Loop" && arg.Name == "stop_on_failure"
}
