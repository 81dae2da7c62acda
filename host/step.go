package host

// Step runs one frame.
func (h *Host) Step() { backend.StepWith(h, nil) }

// StepWith runs one frame. It first calls inputs, which may be nil, already
// with that frame's number and time.
func (Backend) StepWith(h *Host, inputs func()) {
	if h.stepping || h.active != nil {
		panic("host: Step was called from inside a frame")
	}
	h.stepping = true
	h.frame++
	h.stepWorld()
	if inputs != nil {
		inputs()
	}
	awake := h.scheduler.begin(h.frame)
	h.visiting = true
	switch {
	case h.rationed:
		h.visitRationed(awake)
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
	h.agents, h.removed = living, 0
}
