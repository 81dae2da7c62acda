package host

import (
	"slices"

	"github.com/btlua/btlua/internal/fault"
)

// turnCost is the work that a turn counts for, apart from what its nodes spend.
const turnCost = 10

// worldCost is the work that a unit of a world.Meter counts for: about the instructions that take as long.
const worldCost = 10

// Spend counts work against Options.WorkPerFrame. A unit is about one instruction
// of a script.
func (c Context) Spend(work int64) { c.agent.host.spent += work }

// A restore or a reload wakes every agent and empties the caches, and must not change
// the run. So work is never counted for what sleep or a kept answer could have saved.

// visitWithinBudget gives turns until the frame's work is spent. The agents that are
// left go first in the next frame, so none starves. While none is left, the
// order is that of a host without a work budget.
func (h *Host) visitWithinBudget(awake *agentSet) {
	at, _ := slices.BinarySearchFunc(h.agents, h.nextInLine, func(a *Agent, id int) int { return a.id - id })
	h.firstInLine, h.nextInLine, h.spent, h.putOff = int32(at), 0, 0, 0
	if h.searcher != nil { // the last search can go far over, and must not starve the agents
		h.spent = min(h.searcher.Searched()*worldCost, h.options.WorkPerFrame/2)
	}
	for _, span := range [...][2]int32{{h.firstInLine, pastAll}, {0, h.firstInLine}} {
		for i := awake.after(span[0] - 1); i < span[1]; i = awake.after(i) {
			awake.remove(i)
			h.agents[i].offerTurn()
		}
	}
}

func (a *Agent) offerTurn() {
	h, slowed := a.host, a.skips > 0 && !a.stopped
	if slowed && a.skipsFrame() { // no turn, so no work and no place in the line
		return
	}
	busy := a.busy()
	if h.spent < h.options.WorkPerFrame {
		if busy {
			h.spent += turnCost
		}
		h.metered = h.worldWork()
		a.visit()
		h.spent += (h.worldWork() - h.metered) * worldCost
		return
	}
	if !busy {
		a.checkObservers()
		busy = a.busy()
	}
	if a.overdue = slowed && busy; !busy {
		return
	}
	h.putOff++
	h.totalPutOff++
	if h.scheduler.next.add(a.index); h.nextInLine == 0 {
		h.nextInLine = a.id
	}
}

// worldWork reads the world's meter. It is 0 without one, or without a work budget.
func (h *Host) worldWork() int64 {
	if h.meter == nil {
		return 0
	}
	return h.meter.Work()
}

// searchBudget gives the world's own step half of a frame's work, in the units of its meter.
func (h *Host) searchBudget() int64 {
	if !h.budgeted {
		return 0
	}
	return max(h.options.WorkPerFrame/2/worldCost, 1)
}

// busy tells whether the agent has more to do in this frame than to test conditions
// whose answers could have been kept.
func (a *Agent) busy() bool {
	if a.stopped {
		return a.rare != nil && len(a.rare.messages) > 0
	}
	return a.pending.why != noRequest && !a.paused || a.seen+a.idleFrames(isPolled) <= a.host.frame
}

// checkObservers finds out whether an agent that is not busy needs a turn after all.
func (a *Agent) checkObservers() {
	if a.stopped {
		return
	}
	a.enter()
	for _, pos := range a.live {
		if d := a.shape.site(pos); d.checks && !a.rests(d) {
			a.check(d)
		}
	}
	a.exit()
}

// countCondition follows the call of a condition. before is what Host.spent was ahead of
// the call, and is put back if the call is free.
func (a *Agent) countCondition(d *site, before int64, free bool) {
	h := a.host
	if a.flags[a.shape.pos(d)] &^= isPolled; free {
		h.spent = before
	} else if a.is(d, isLive) {
		a.flags[a.shape.pos(d)] |= isPolled
	}
}

// turnIsToCome tells whether another agent comes after the active one in this frame.
func (h *Host) turnIsToCome(a *Agent) bool {
	// Turns begin at firstInLine and wrap around, as unsigned subtraction does.
	return h.visiting && uint32(a.index-h.firstInLine) > uint32(h.active.index-h.firstInLine)
}

// maxSlowdown is the most frames that can lie between an agent's turns.
const maxSlowdown = 1 << 15

// SetSlowdown gives the agent a turn only in every nth frame, as suits one that is
// far from the player; 1 is the normal pace. Its clock runs on, so what falls due
// between turns happens late, and a tick's dt is the whole gap. Slowed agents are
// spread over the frames by their ids.
func (a *Agent) SetSlowdown(n int) error {
	if a == nil {
		return errNoAgent
	}
	if n < 1 || n > maxSlowdown {
		return fault.New("out-of-range", "a slowdown must be from 1 to %d frames, not %d", maxSlowdown, n)
	}
	if a.host.isInput() {
		a.tellInput(Input{Kind: InputSlowdown, Number: int64(n)})
	}
	a.skips, a.overdue = uint16(n-1), a.overdue && n > 1
	a.wake()
	return nil
}

// skipsFrame tells whether this frame is not one of a slowed agent's, and if so has
// it woken for the next that is. An overdue turn can be taken in any frame.
func (a *Agent) skipsFrame() bool {
	if a.overdue {
		return false
	}
	h, every := a.host, int64(a.skips)+1
	past := (h.frame + int64(a.id)) % every
	if past != 0 {
		h.scheduler.wakeAt(a.index, h.frame+every-past, h.frame)
	}
	return past != 0
}

// pace is the agent's slowdown and whether it is overdue, as one number for a save.
func (a *Agent) pace() uint64 {
	if a.overdue {
		return uint64(a.skips) + maxSlowdown
	}
	return uint64(a.skips)
}

func (a *Agent) setPace(pace uint64) {
	a.skips = uint16(pace % maxSlowdown)
	a.overdue = pace > maxSlowdown && a.skips > 0
}
