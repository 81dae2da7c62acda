package host

import (
	"iter"
	"strings"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/wire"
)

// Backend is the door through which btlua's own packages compile, save, reload and
// watch a host. A game has no use for it: it is not promised, and nor is anything else
// in the files backend*.go. Its zero value is ready to use.
type Backend struct{}

var backend Backend

// Moved counts the running agents of a reload or a restore.
type Moved struct {
	// Kept go on from where they were. The others search again, or were removed
	// because their tree is gone.
	Kept, Lost int
}

// Making a host.

// Compile checks and compiles trees. The library is nil if there is an error among the faults.
func (Backend) Compile(sources ast.Sources[*Type]) (*Library, fault.List) {
	return compileLibrary(sources)
}

// New returns a host with no agents, in frame 0.
func (Backend) New(l *Library, o Options) (*Host, error) { return newHost(l, o) }

// AllowStubs makes agents a little larger and slower, so that Stub works.
func (Backend) AllowStubs(o *Options) { o.stubs = true }

// OnMade has prepare given the host as soon as it is made, before any script runs.
func (Backend) OnMade(o *Options, prepare func(*Host)) {
	earlier := o.prepare
	o.prepare = func(h *Host) {
		if prepare(h); earlier != nil {
			earlier(h)
		}
	}
}

// Monitored returns the options with a monitor for all agents.
func (Backend) Monitored(o Options, w Monitor) Options {
	o.monitor = w
	return o
}

// Saving, reloading and recording.

// NewForRestore is New for a host that BeginRestore will fill.
func (Backend) NewForRestore(l *Library, o Options) (*Host, error) { return newForRestore(l, o) }

// BeginSave starts a save, between frames.
func (Backend) BeginSave(h *Host, strings *wire.Strings) (*Saving, error) {
	return h.beginSave(strings)
}

// BeginRestore starts to read a host's part of a save.
func (Backend) BeginRestore(h *Host, r *wire.Reader) *Restoring { return h.beginRestore(r) }

// Reload moves every agent to the trees of another library; see Host.reload.
func (Backend) Reload(h *Host, l *Library, swap func(), rebind func(to Context, memory any) any) (Moved, error) {
	return h.reload(l, swap, rebind)
}

// Replaying tells a host the version of the recording that it is to replay. Where btlua
// has changed since, the host must do as it did then.
func (Backend) Replaying(o *Options, version int) { o.replays = version }

// Replays returns that version, or 0.
func (Backend) Replays(h *Host) int { return h.options.replays }

// SetVersion gives what changes with the code of a type, if that can change while a game runs.
func (Backend) SetVersion(t *Type, version string) { t.version = version }

// SetConditionVersion gives what must change for a reload or a restore to test a decorator
// of the type again. Without it that is the type's version.
func (Backend) SetConditionVersion(t *Type, version string) { t.conditionVersion = version }

// NewMemory returns what the node's Hooks.NewMemory does, or nil if it has none.
func (Backend) NewMemory(c Context) any { return c.newMemory() }

// StartAfresh aborts a running task so that it starts again, or switches a service off and on.
func (Backend) StartAfresh(c Context) { c.startAfresh() }

// SetInputHook has each input told before it takes effect. inFrame marks one that came from
// the function given to StepWith.
func (Backend) SetInputHook(h *Host, hook func(in Input, inFrame bool)) { h.inputHook = hook }

// Repeat gives a recorded input again. A spawn returns the new agent.
func (Backend) Repeat(h *Host, in Input, a *Agent) (*Agent, error) { return h.repeat(in, a) }

// HasRun tells whether a tree is the agent's own, or has been.
func (Backend) HasRun(a *Agent, t *Tree) bool {
	return a.host.catalog.find(a.shape, placeKey{tree: t}) != nil
}

// Scripts and their tests.

// Handle returns the place where the scripts keep their own value for an agent.
func (Backend) Handle(a *Agent) *any { return &a.handle }

// Work returns a running count of the watchers told and the conditions tested,
// with which a script can be charged for what it sets off.
func (Backend) Work(h *Host) int64 { return h.work }

// HasWorkBudget tells whether the host has a WorkPerFrame, and heeds ExemptCondition.
func (Backend) HasWorkBudget(h *Host) bool { return h.budgeted }

// ExemptCondition keeps the running condition from counting against WorkPerFrame, and from beginning
// a rest, as KeepAnswer does. It is for an answer that a host with another past might have kept.
func (Backend) ExemptCondition(c Context) { c.agent.host.exempt = c.site }

// Size counts a tree's nodes, with those of its static subtrees.
func (Backend) Size(t *Tree) int { return t.size }

// HearsOnlyUntilAlarm says that a task's Message does nothing while it has no alarm
// set, and so can end no abort then.
func (Backend) HearsOnlyUntilAlarm(hooks *Hooks) { hooks.hearsOnlyUntilAlarm = true }

// Held yields the values of variable size in keys and messages, so that their memory can be counted.
func (Backend) Held(h *Host) iter.Seq[blackboard.Value] { return h.held() }

// Stub gives a node other hooks in this host, for a test.
func (Backend) Stub(h *Host, n *Node, hooks Hooks) error { return h.stub(n, hooks) }

// Monitor returns the host's monitor, or nil.
func (Backend) Monitor(h *Host) Monitor { return h.options.monitor }

// Gate is And, Or or Not with its operands, or else one decorator.
type Gate struct {
	// Operator is "And", "Or" or "Not", or empty if there is a Leaf.
	Operator string
	Invert   bool
	Operands []*Gate
	Leaf     *Node
}

// Gate returns a node's decorators as they were written, if there is an operator among them.
func (Backend) Gate(n *Node) *Gate { return n.gate }

// Order returns a node's index in Tree.Nodes.
func (Backend) Order(n *Node) int { return n.order }

// Span returns the range of Tree.Nodes that a branch takes.
func (Backend) Span(n *Node) (first, past int) { return n.first, n.past }

// SetRecall gives a decorator a way to know its answer without calling its Condition. An
// answer that it finds is kept, as by KeepAnswer. It must change nothing and never panic.
func (Backend) SetRecall(hooks *Hooks, recall func(Context) (answer, found bool)) {
	hooks.recall = recall
}

// SetReads names the keys that a Condition may read besides those of the node's arguments,
// for the trace to show. Names that are no key are ignored.
func (Backend) SetReads(hooks *Hooks, names []string) { hooks.reads = names }

// SetWrappedBy names the mods that wrap a type's callbacks, for the trace's outlines.
func (Backend) SetWrappedBy(t *Type, mods []string) { t.wrappedBy = strings.Join(mods, ", ") }

// SetChangedBy gives a decorator a way to name the mod whose wrap changed its last answer.
func (Backend) SetChangedBy(hooks *Hooks, mod func(Context) string) { hooks.changedBy = mod }

// AddLocals gives a failure the locals of a script, which are asked for only if it is written.
func (Backend) AddLocals(f *Failure, locals func() []trace.Local) { f.locals = locals }

// ReportAlways has every repeat of a failure written to the trace. It is for one that cannot repeat often.
func (Backend) ReportAlways(f *Failure) { f.always = true }

// LastTask returns the task that the agent started last, or nil. Even once that has
// finished, the agent is in its branch until the next search.
func (Backend) LastTask(a *Agent) *Node {
	if t := a.current(); t != nil {
		return t.node
	}
	return nil
}
