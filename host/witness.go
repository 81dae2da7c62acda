package host

// A Witness is told of the executor's decisions, most of which the trace leaves
// out. Having one changes nothing that agents do.
type Witness interface {
	// Saw must change nothing in the host.
	Saw(Decision)
}

// Decision is one step of the executor.
type Decision struct {
	Kind  DecisionKind
	Agent *Agent
	// Node is nil for Searched.
	Node *Node
	// Passed is the answer of a Tested condition, with its invert. For Searched it
	// tells that the search stands; if not, what it entered and left is undone.
	Passed bool
	// InSearch is false for a condition that is tested because its decorator
	// observes, or to weigh a claim.
	InSearch bool
	// Result is what a branch was Refused with, was Left with before its decorators
	// had their say, or what a task Ended with.
	Result Status
}

// DecisionKind says what the executor did.
type DecisionKind uint8

// The kinds of decision.
const (
	// Tested is for a decorator's condition, even if the answer was a kept one.
	Tested DecisionKind = iota
	// Entered, Refused and Left are for a composite or a task that a search passes.
	Entered
	Refused
	Left
	// Searched ends each search. A plain task that follows another in a Sequence
	// may be Started without one.
	Searched
	// Started is for a task, a service that goes on, or a decorator that begins to observe.
	Started
	// Ended is for a task.
	Ended
)

// Witness returns Options.Witness.
func (h *Host) Witness() Witness { return h.options.Witness }

// HasCondition tells whether the node is a decorator that can be Tested.
func (n *Node) HasCondition() bool { return n.hooks.Condition != nil }

// Implicit tells whether the node is the Sequence that is put above a task that
// was given as the root, and so stands in no file.
func (n *Node) Implicit() bool { return n.implicit }

func (a *Agent) witnessed() bool { return a.host.options.Witness != nil }

func (a *Agent) tell(d Decision) {
	d.Agent, d.InSearch = a, a.host.search != nil
	a.host.options.Witness.Saw(d)
}

// witnessedGate is gate for a branch without operators.
func (a *Agent) witnessedGate(branch *site) bool {
	for _, d := range branch.decorators {
		if !a.witnessedCondition(d) {
			a.host.lastTested = d.pos
			return false
		}
	}
	return true
}

func (a *Agent) witnessedCondition(d *site) (passed bool) {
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
