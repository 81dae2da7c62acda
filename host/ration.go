package host

import (
	"fmt"
	"slices"
)

// turnCost is the work that a turn counts for, apart from what its nodes spend.
const turnCost = 10

// Spend counts work against Options.WorkPerFrame. A unit is about one instruction
// of a script.
func (c Context) Spend(work int64) { c.agent.host.spent += work }

// visitRationed gives turns until the frame's work is spent. The agents that are
// left go first in the next frame, so none starves.
func (h *Host) visitRationed(awake *agentSet) {
	h.queued = h.queued[:0]
	for i := awake.take(0); i >= 0; i = awake.take(i) {
		h.queued = append(h.queued, i)
	}
	first, _ := slices.BinarySearchFunc(h.queued, h.nextInLine, func(i int32, id int) int { return h.agents[i].id - id })
	limit := h.work + h.spent + h.options.WorkPerFrame
	h.nextInLine = 0
	for n := range h.queued {
		a := h.agents[h.queued[(first+n)%len(h.queued)]]
		if h.work+h.spent < limit {
			h.spent += turnCost
			a.visit()
			continue
		}
		if h.scheduler.next.add(a.index); h.nextInLine == 0 {
			h.nextInLine = a.id
		}
	}
	for i := awake.take(0); i >= 0; i = awake.take(i) { // woken meanwhile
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
	a.skips = uint16(n - 1)
	a.wake()
	return nil
}

// putOff tells whether this frame is not one of a slowed agent's, and if so has
// it woken for the next that is.
func (a *Agent) putOff() bool {
	h, every := a.host, int64(a.skips)+1
	past := (h.frame + int64(a.id)) % every
	if past != 0 {
		h.scheduler.wakeAt(a.index, h.frame+every-past, h.frame)
	}
	return past != 0
}
