package host

import "github.com/btlua/btlua/host/blackboard"

// Hooks is what one node does. All are optional, and an agent sleeps unless one
// of its nodes has a hook that is due. docs/hooks.md says what each costs.
//
// A task ends itself by returning a Status other than Running from any hook
// that has one; while it is aborting, that ends the abort. For other kinds the
// Status is ignored.
type Hooks struct {
	// Numbers is how many numbers the node keeps per agent (Context.Number).
	Numbers int
	// Remembers gives the node a value of its own per agent (Context.Memory).
	Remembers bool
	// NewMemory returns a blank value of the type that the node keeps there, usually
	// a pointer, for a restore to fill. Without it a node that has Memory fails a save.
	NewMemory func(Context) any
	// Watch lists the arguments whose keys the node watches while it is live or
	// running. Literals among them are ignored.
	Watch []*Arg
	// Outcome tells how a task, or a decorator's branch, is sure to end.
	Outcome Outcome

	// Execute starts a task. One with neither Execute nor Tick fails at once.
	Execute func(Context) Status
	// Abort begins a task's abort, which lasts while it returns Running. Without
	// it the abort is instant.
	Abort func(Context) Status
	// Finished tells a task its result, however it ended.
	Finished func(Context, Status)

	// Tick is called every frame for a running task or an observing decorator,
	// and every interval for a live service, unless Context.SetNextTickTime puts
	// it off. dt is the simulated seconds since the last call.
	Tick func(c Context, dt float64) Status
	// Alarm is called, ahead of Tick, when the deadline of Context.SetAlarm is due.
	Alarm func(Context) Status
	// Await is called, ahead of Alarm, for a node that waits for a move or a query
	// to end (Context.AwaitWorld).
	Await func(Context) Status
	// Message gives a running task or a live service a message for its agent.
	Message func(c Context, name string, payload blackboard.Value) Status
	// KeyChanged is called when a watched key changes. Without it, a decorator
	// evaluates its condition and sends Pass or Fail.
	KeyChanged func(Context) Status

	// Activate and Deactivate are called as a service goes on and off, and as a
	// decorator begins and ends observing.
	Activate, Deactivate func(Context)
	// SearchStart is called for a service when a search enters its composite.
	SearchStart func(Context)

	// Condition tells whether a decorator lets its branch run, before invert. An
	// error is reported, and counts as false whatever invert says.
	Condition func(Context) (bool, error)
	// Range, if set, says all that Condition does, so that the host can save the call.
	Range *Range
	// Checks makes an observing decorator evaluate its condition in every frame, if
	// the answer could matter to its abort mode, and give up or claim its branch as
	// the answer says. Its agent does not sleep meanwhile.
	Checks bool
	// Enter is called when a search enters a composite, or a decorator's branch.
	Enter func(Context)
	// Leave is called when a decorator's branch is left. A search that is rolled
	// back does not undo Enter or Leave, so they need not come in pairs.
	Leave func(Context, Status)
	// Repeats tells whether Leave would call Context.Repeat for a result. It must change nothing.
	Repeats func(Context, Status) bool
	// Process lets a decorator change the result of its branch, as that is left
	// or refused. It is not asked about Aborted.
	Process func(Context, Status) Status
	// Reclaims tells whether Pass restarts the decorator's running branch.
	Reclaims func(Context) bool
	// Score rates a decorator's branch for its composite (Context.ChildScore).
	Score func(Context) float64
	// Poll is called every frame for an observing decorator, after Tick and Checks.
	Poll func(Context)
	// IdleUntil lets the agent sleep in spite of Poll. It returns the simulated
	// time before which Poll will do nothing, so long as no key changes and
	// nothing else happens to the agent. It must change nothing itself.
	IdleUntil func(Context) float64
	// See Backend.PollsOnlyArgs.
	pollsOnlyArgs bool

	// Next chooses a composite's next child by index, or none with -1. previous
	// is the child that has just ended with result, or -1 on entry.
	Next func(c Context, previous int, result Status) int
	// Interrupted tells a composite that a search is leaving its child from outside. next is
	// that child if it is cut short. If its last task had ended just before, next is the one
	// that would have followed, or -1; to find out, Next of a Trusted type may be asked early.
	Interrupted func(c Context, next int)
	// Review lets a composite name a child to take over from the running one, or none with -1.
	// refused is -1 at first. If the child has no task that may run, Review is asked again with it.
	Review func(c Context, running, refused int) int
	// ReviewAt returns the simulated time at which Review is next due; a composite needs both or
	// neither. It must change nothing, and depend only on the node's Numbers.
	ReviewAt func(Context) float64

	// Cleanup is called for a node that has Memory when its agent is removed.
	Cleanup func(Context)
	// Describe says in a few words how the node stands, for a debugger. It must
	// change nothing.
	Describe func(Context) string

	// These serve only for warnings. Sends names a message that the node sends, and Hears the only
	// one that its Message takes. NeedsScores marks a composite that is pointless without scores.
	Sends, Hears *Arg
	NeedsScores  bool

	// See the methods of Backend that set these.
	reads               []string
	changedBy           func(Context) string
	recall              func(Context) (answer, found bool)
	hearsOnlyUntilAlarm bool
}

// Range is a condition that passes if Arg.Number of a key lies from Min to Max,
// or with Outside, if it does not.
type Range struct {
	Key      *Arg
	Min, Max float64
	Outside  bool
}
