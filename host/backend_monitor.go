package host

// A Monitor is told of the executor's decisions, most of which the trace leaves
// out. Having one changes nothing that agents do.
type Monitor interface {
	// Saw must change nothing in the host.
	Saw(Decision)
}

// Decision is one step of the executor.
type Decision struct {
	Kind DecisionKind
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
