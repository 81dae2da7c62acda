package host

// Status is how a task or a branch stands.
type Status uint8

// A task is Running until it has one of the three results.
const (
	Running Status = iota
	Succeeded
	Failed
	Aborted
)

// String gives "running", "succeeded", "failed" or "aborted".
func (s Status) String() string {
	return [...]string{"running", "succeeded", "failed", "aborted"}[s&3]
}

// Kind is one of the four kinds of node.
type Kind uint8

// The kinds. Composites and tasks share a namespace; the others have their own.
const (
	Task Kind = iota
	Composite
	Decorator
	Service
)

// String gives "task", "composite", "decorator" or "service".
func (k Kind) String() string {
	return [...]string{"task", "composite", "decorator", "service"}[k&3]
}

// AbortMode says what a decorator may interrupt, and so when it observes.
type AbortMode uint8

// The abort modes.
const (
	// AbortNone never observes.
	AbortNone AbortMode = iota
	// AbortSelf ends the decorator's own branch.
	AbortSelf
	// AbortLowerPriority takes over from later branches.
	AbortLowerPriority
	// AbortBoth does both.
	AbortBoth
)

var abortModeNames = []string{"none", "self", "lower_priority", "both"}

var allAbortModes = []AbortMode{AbortNone, AbortSelf, AbortLowerPriority, AbortBoth}

// String spells the mode as a tree file does.
func (m AbortMode) String() string { return abortModeNames[m&3] }

// Signal is what an observing decorator sends to act on its branch.
type Signal uint8

// The signals.
const (
	// Pass claims the branch if it is not running.
	Pass Signal = iota
	// Fail gives the branch up if it is running.
	Fail
	// Interrupt does whichever of the two applies.
	Interrupt
)
