package host

// LastTask returns the task that the agent started last, or nil. Even once that has
// finished, the agent is in its branch until the next search.
func (Backend) LastTask(a *Agent) *Node {
	if t := a.current(); t != nil {
		return t.node
	}
	return nil
}
