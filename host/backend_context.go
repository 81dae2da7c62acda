package host

// Nobody returns a Context with no node and an agent of the id 0, for what is done outside any agent.
func (Backend) Nobody(h *Host) Context { return Context{agent: &h.nobody} }

// HasNode is false for the Context of Nobody, and for those that a Listener is given.
func (Backend) HasNode(c Context) bool { return c.site != nil }

// Stopping tells whether a stop of the agent has begun, and is not yet complete.
func (Backend) Stopping(a *Agent) bool { return a.stopping }

// FramesPerTurn is 1 unless the agent is slowed.
func (Backend) FramesPerTurn(a *Agent) int { return int(a.skips) + 1 }
