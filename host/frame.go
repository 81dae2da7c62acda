package host

import (
	"math"
)

// Step runs one frame.
func (h *Host) Step() { backend.StepWith(h, nil) }

// StepWith runs one frame. It first calls inputs, which may be nil, already
// with that frame's number and time.
func (Backend) StepWith(h *Host, inputs func()) {
	if h.stepping || h.active != nil {
		panic("host: Step was called from inside a frame")
	}
	h.stepping = true
	replies := h.takeReplies()
	if h.frame++; h.frame == 1 {
		h.tell(Listener.Started, &h.nobody)
	}
	h.stepWorld()
	h.answerCalls(replies)
	if inputs != nil {
		inputs()
	}
	h.announceAgents()
	awake := h.scheduler.begin(h.frame)
	h.visiting = true
	switch {
	case h.budgeted:
		h.visitWithinBudget(awake)
	case h.options.WorkPerFrame > 0:
		h.visitAsInVersion1(awake)
	default:
		h.visitAll(awake)
	}
	h.visiting, h.done = false, h.frame
	h.deliver()
	h.stepping = false
	if h.removed > 64 && h.removed > len(h.agents)/2 {
		h.compact()
	}
}

// fetchAhead is how many turns it takes for an agent to arrive from memory.
const fetchAhead = 4

func (h *Host) visitAll(awake *agentSet) {
	fetched := int32(none)
	for n := 0; n < fetchAhead && fetched != pastAll; n++ {
		fetched = h.fetchAfter(awake, fetched)
	}
	for i := awake.take(0); i >= 0; i = awake.take(i) {
		fetched = h.fetchAfter(awake, fetched)
		if next := awake.after(i); next != pastAll {
			h.agents[next].fetchState()
		}
		h.agents[i].visit()
	}
}

// fetchAfter fetches the next agent that is awake, and returns its index.
func (h *Host) fetchAfter(awake *agentSet, i int32) int32 {
	if i = awake.after(i); i != pastAll {
		h.agents[i].fetch()
	}
	return i
}

// compact forgets removed agents, so that memory follows the living ones.
func (h *Host) compact() {
	old := h.scheduler
	h.scheduler = scheduler{}
	h.scheduler.init()
	living := make([]*Agent, 0, len(h.agents)-h.removed)
	for _, a := range h.agents {
		if a.removed {
			continue
		}
		due := old.dueOf(a.index, h.done)
		a.index = h.scheduler.add()
		h.scheduler.wakeAt(a.index, due, h.done)
		living = append(living, a)
	}
	for _, s := range h.sharedKeys {
		s.audience.renumber(h.agents)
	}
	h.agents, h.removed = living, 0
}

// visit is an agent's turn in a frame.
func (a *Agent) visit() {
	if a.stopped {
		if a.rare != nil {
			a.rare.messages = nil // nobody is there to take them
		}
		return
	}
	if a.skips > 0 {
		if a.skipsFrame() {
			return
		}
		a.overdue = false
	}
	h := a.host
	h.active = a
	a.catchUp(h.frame - 1)
	a.seen = h.frame
	a.syncShared()

	if a.rare != nil && len(a.rare.messages) > 0 {
		h.light++
		a.deliverMessages()
		a.release(&h.light)
	}
	if a.ticking > 0 {
		h.light++
		for _, pos := range a.live {
			if s := a.shape.site(pos); s.ticks {
				a.tickAttachment(s)
			}
		}
		a.release(&h.light)
	}
	if a.waiting && !a.anyAborting() {
		a.endWaiting()
	}
	switch {
	case a.waiting || a.paused:
	case a.plan != nil:
		a.commit()
	case a.task != nil && a.task.reviewer != nil:
		a.serveWithReviews()
	case a.pending.why != noRequest:
		a.serve(&a.pending)
	}
	a.tickTasks()

	a.closeGaps()
	a.sleep()
	h.active = nil
}

func (a *Agent) endWaiting() {
	a.waiting = false
	a.pending.limit = noLimit
	if a.stopping {
		a.host.full++
		a.completeStop()
		a.release(&a.host.full)
	}
}

func (a *Agent) tickTasks() {
	h := a.host
	h.light++
	if len(a.mains()) > 0 {
		h.tasks = a.activeTasks(h.tasks[:0])
		for _, t := range h.tasks {
			a.tickTask(t)
		}
	} else if a.task != nil {
		a.tickTask(a.task) // a subtree task has no timer
	}
	a.release(&h.light)
}

// activeTasks appends the main tasks and the current task, if they are running
// or aborting, in the order in which they tick.
func (a *Agent) activeTasks(list []*site) []*site {
	list = append(list, a.mains()...)
	if t := a.current(); t != nil && a.is(t, isActive) && !a.is(t, isAside) {
		list = append(list, t)
	}
	return list
}

func (a *Agent) anyAborting() bool {
	for _, t := range a.mains() {
		if a.is(t, isAborting) {
			return true
		}
	}
	return a.task != nil && a.is(a.task, isAborting)
}

// catchUp counts the frames that the agent has slept through, up to and
// including frame. Nothing was due in them.
func (a *Agent) catchUp(frame int64) {
	if frame > a.seen {
		a.skip(frame - a.seen)
	}
}

func (a *Agent) skip(frames int64) {
	a.seen += frames
	if !a.paused {
		// The first timer is the current task's. If that has none, nobody reads it.
		a.timerAt(0).advance(frames)
		for _, t := range a.mains() {
			if t.timer != none {
				a.timerOf(t).advance(frames)
			}
		}
	}
	if a.ticking > 0 {
		for _, pos := range a.live {
			if s := a.shape.site(pos); s.timer != none {
				a.timerOf(s).advance(frames)
			}
		}
	}
}

// sleep arranges the agent's next visit.
func (a *Agent) sleep() {
	h := a.host
	frames := int64(1)
	if (a.pending.why == noRequest || a.paused) && !h.neverSleeps {
		frames = a.idleFrames(isLive)
	}
	h.scheduler.wakeAt(a.index, a.seen+frames, a.seen)
}

// idleFrames tells in how many frames something is due, at least 1. An observer's check
// counts as due only if the observer has one of the flags in tested.
func (a *Agent) idleFrames(tested siteFlags) int64 {
	// Waiting is rare and bounded, so a waiting agent simply stays awake.
	if a.waiting || a.plan != nil && !a.paused || a.rare != nil && len(a.rare.messages) > 0 {
		return 1
	}
	frames := int64(never)
	if !a.paused {
		if t := a.task; t != nil && a.is(t, isActive) {
			frames = a.nextDue(t)
		}
		if a.task != nil && a.task.reviewer != nil {
			frames = min(frames, a.nextReview())
		}
		for _, t := range a.mains() {
			frames = min(frames, a.nextDue(t))
		}
	}
	if a.ticking > 0 {
		for _, pos := range a.live {
			if s := a.shape.site(pos); s.ticks && frames > 1 {
				frames = min(frames, a.nextDue(s), a.nextPoll(s, tested))
			}
		}
	}
	return max(frames, 1)
}

// nextPoll tells in how many frames an attachment's check or Poll may do something.
func (a *Agent) nextPoll(s *site, tested siteFlags) int64 {
	frames, polls := int64(never), s.hooks.Poll != nil
	if s.checks && a.is(s, tested) && !a.checkIsSilent(s) || polls && s.hooks.IdleUntil == nil {
		frames = min(max(a.restsUntil(s), a.seen+1)-a.seen, never)
	}
	if !polls || s.hooks.IdleUntil == nil || frames == 1 {
		return frames
	}
	if len(a.host.sharedKeys) > 0 {
		a.idleOnShared(s)
	}
	until := s.hooks.IdleUntil(Context{agent: a, site: s})
	if math.IsInf(until, 1) {
		return frames
	}
	// Twice the tolerance: a frame too early is harmless, a frame too late is not.
	return min(frames, a.host.ticks(until-Tolerance)-a.seen)
}
