package host

// Step runs one frame.
func (h *Host) Step() { h.StepWith(nil) }

// StepWith runs one frame. It first calls inputs, which may be nil, already
// with that frame's number and time.
func (h *Host) StepWith(inputs func()) {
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
	if h.options.WorkPerFrame > 0 {
		h.visitRationed(awake)
	} else {
		h.visitAll(awake)
	}
	h.visiting, h.done = false, h.frame
	h.deliver()
	h.stepping = false
	if h.removed > 64 && h.removed > len(h.agents)/2 {
		h.compact()
	}
}

func (h *Host) visitAll(awake *agentSet) {
	for i, fetched := awake.take(0), int32(none); i >= 0; i = awake.take(i) {
		if i >= fetched {
			fetched = h.fetchFrom(awake, i)
		}
		h.agents[i].visit()
	}
}

// fetchFrom brings the next few agents that are awake into the cache together,
// which takes little longer than one alone. It returns the index of the last.
func (h *Host) fetchFrom(awake *agentSet, from int32) int32 {
	var batch [16]int32
	for _, from = range awake.peek(from, batch[:0]) {
		h.fetched += h.agents[from].fetch()
	}
	return from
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
