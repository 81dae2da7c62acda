package host

import (
	"fmt"
	"slices"

	"github.com/btlua/btlua/internal/seam"
)

// turnCost is the work that a turn counts for, apart from what its nodes spend.
const turnCost = 10

// Spend counts work against Options.WorkPerFrame. A unit is about one instruction
// of a script.
func (c Context) Spend(work int64) { c.agent.host.spent += work }

// visitRationed gives turns until the frame's work is spent. The agents that are
// left go first in the next frame, so none starves. While none is left, the
// order is that of a host without a ration.
func (h *Host) visitRationed(awake *agentSet) {
	at, _ := slices.BinarySearchFunc(h.agents, h.nextInLine, func(a *Agent, id int) int { return a.id - id })
	first, before := int32(at), h.work+h.spent
	h.nextInLine = 0
	offer := func(a *Agent) {
		slowed := a.skips > 0 && !a.stopped
		switch {
		case slowed && a.putOff(): // no turn, so no work and no place in the line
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
	h.queued = h.queued[:0]
	for i := awake.take(0); i >= 0; i = awake.take(i) {
		if i < first {
			h.queued = append(h.queued, i)
		} else {
			offer(h.agents[i])
		}
	}
	for _, i := range h.queued {
		offer(h.agents[i])
	}
	for i := awake.take(0); i >= 0; i = awake.take(i) { // woken by those last ones
		h.scheduler.next.add(i)
	}
}

// maxSlowdown is the most frames that can lie between an agent's turns.
const maxSlowdown = 1 << 15

// SetSlowdown gives the agent a turn only in every nth frame, as suits one that is
// far from the player; 1 is the normal pace. Its clock runs on, so what falls due
// between turns happens late, and a tick's dt is the whole gap. Slowed agents are
// spread over the frames by their ids.
func (a *Agent) SetSlowdown(n int) error {
	if n < 1 || n > maxSlowdown {
		return fmt.Errorf("a slowdown must be from 1 to %d frames, not %d", maxSlowdown, n)
	}
	if a.host.tapped() {
		a.tellInput(input{Kind: seam.InputSlowdown, Number: int64(n)})
	}
	a.skips, a.overdue = uint16(n-1), a.overdue && n > 1
	a.wake()
	return nil
}

// putOff tells whether this frame is not one of a slowed agent's, and if so has
// it woken for the next that is. An overdue turn can be taken in any frame.
func (a *Agent) putOff() bool {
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
