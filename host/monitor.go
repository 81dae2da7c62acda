package host

// HasCondition tells whether the node is a decorator that tests something.
func (Backend) HasCondition(n *Node) bool { return n.hooks.Condition != nil }

// Implicit tells whether the node is the Sequence that is put above a task that
// was given as the root, and so stands in no file.
func (Backend) Implicit(n *Node) bool { return n.implicit }

func (a *Agent) monitored() bool { return a.host.options.monitor != nil }

func (a *Agent) tell(d Decision) {
	d.InSearch = a.host.search != nil
	a.host.options.monitor.Saw(d)
}

// monitoredGate is gate for a branch without operators.
func (a *Agent) monitoredGate(branch *site) bool {
	for _, d := range branch.decorators {
		if !a.monitoredCondition(d) {
			a.host.lastTested = d
			return false
		}
	}
	return true
}

func (a *Agent) monitoredCondition(d *site) (passed bool) {
	if d.rangeAt == none {
		passed = a.callCondition(d)
	} else {
		passed = a.inRange(d)
	}
	if d.hooks.Condition != nil {
		a.tell(Decision{Kind: Tested, Node: d.node, Passed: passed})
	}
	return passed
}
