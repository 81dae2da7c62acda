package host

// NeverSleep has the host visit every agent in every frame.
func (h *Host) NeverSleep() { h.neverSleeps = true }

// Slept tells whether the last frame passed a running agent over.
func (a *Agent) Slept() bool { return !a.stopped && a.seen < a.host.frame }

// Places counts the agents that the host keeps, removed ones included.
func (h *Host) Places() int { return len(h.agents) }

// Woken tells whether the agent is to be visited in the next frame.
func (a *Agent) Woken() bool { return a.host.scheduler.next.has(a.index) }
