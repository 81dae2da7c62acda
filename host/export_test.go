package host

// NeverSleep has the host visit every agent in every frame.
func (h *Host) NeverSleep() { h.neverSleeps = true }

// Slept tells whether the last frame passed a running agent over.
func (a *Agent) Slept() bool { return !a.stopped && a.seen < a.host.frame }

// Places counts the agents that the host keeps, removed ones included.
func (h *Host) Places() int { return len(h.agents) }

// SetCrowd sets how many agents it takes for the host to learn shortcuts.
func (h *Host) SetCrowd(agents int) { h.crowd = agents }

// Shortcuts counts the outcomes that the host has learnt.
func (h *Host) Shortcuts() int {
	if h.shortcuts == nil {
		return 0
	}
	return len(h.shortcuts.outcomes)
}
