package host

import (
	"iter"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/seam"
	"github.com/btlua/btlua/internal/wire"
)

// Internals opens a host to btlua's other packages. It is not for games, and may change.
func Internals(seam.Key) internals { return internals{} } //nolint:revive // the type stays out of the documentation

type internals struct{}

// Making a host.

func (internals) Compile(sources ast.Sources[*Type]) (*Library, diag.List) {
	return compileLibrary(sources)
}

func (internals) New(l *Library, o Options) (*Host, error) { return newHost(l, o) }

// AllowStubs makes agents a little larger and slower, so that Stub works.
func (internals) AllowStubs(o *Options) { o.stubs = true }

// OnMade has prepare given the host as soon as it is made, before any script runs.
func (internals) OnMade(o *Options, prepare func(*Host)) {
	earlier := o.prepare
	o.prepare = func(h *Host) {
		if prepare(h); earlier != nil {
			earlier(h)
		}
	}
}

// Witnessed returns the options with a witness for all agents.
func (internals) Witnessed(o Options, w witness) Options {
	o.witness = w
	return o
}

// Saving, reloading and recording.

func (internals) NewForRestore(l *Library, o Options) (*Host, error) { return newForRestore(l, o) }

func (internals) BeginSave(h *Host, strings *wire.Strings) (*saving, error) {
	return h.beginSave(strings)
}

func (internals) BeginRestore(h *Host, r *wire.Reader) *restoring { return h.beginRestore(r) }

func (internals) Reload(h *Host, l *Library, swap func(), rebind func(to Context, memory any) any) (seam.Moved, error) {
	return h.reload(l, swap, rebind)
}

// Replaying tells a host the version of the recording that it is to replay. Where btlua
// has changed since, the host must do as it did then.
func (internals) Replaying(o *Options, version int) { o.replays = version }

// Replays returns that version, or 0.
func (internals) Replays(h *Host) int { return h.options.replays }

// SetConditionVersion gives what must change for a reload or a restore to test a decorator
// of the type again. Without it that is the type's Version.
func (internals) SetConditionVersion(t *Type, version string) { t.conditionVersion = version }

func (internals) NewMemory(c Context) any { return c.newMemory() }

func (internals) StartAfresh(c Context) { c.startAfresh() }

// Tap has each input told before it takes effect. inFrame marks one that came from
// the function given to StepWith.
func (internals) Tap(h *Host, tap func(in input, inFrame bool)) { h.tap = tap }

func (internals) Repeat(h *Host, in input, a *Agent) (*Agent, error) { return h.repeat(in, a) }

// HasRun tells whether a tree is the agent's own, or has been.
func (internals) HasRun(a *Agent, t *Tree) bool {
	return a.host.catalog.find(a.shape, placeKey{tree: t}) != nil
}

// Scripts and their tests.

// Handle returns the place where the scripts keep their own value for an agent.
func (internals) Handle(a *Agent) *any { return &a.handle }

// Work returns a running count of the watchers told and the conditions tested,
// with which a script can be charged for what it sets off.
func (internals) Work(h *Host) int64 { return h.work }

// Rationed tells whether the host has a WorkPerFrame, and heeds ExemptCondition.
func (internals) Rationed(h *Host) bool { return h.rationed }

// ExemptCondition keeps the running condition from counting against WorkPerFrame, as
// KeepAnswer does. It is for an answer that a host with another past might have kept.
func (internals) ExemptCondition(c Context) { c.agent.host.exempt = c.site }

// Size counts a tree's nodes, with those of its static subtrees.
func (internals) Size(t *Tree) int { return t.size }

// HearsOnlyUntilAlarm says that a task's Message does nothing while it has no alarm
// set, and so can end no abort then.
func (internals) HearsOnlyUntilAlarm(hooks *Hooks) { hooks.hearsOnlyUntilAlarm = true }

func (internals) Held(h *Host) iter.Seq[blackboard.Value] { return h.held() }

func (internals) Stub(h *Host, n *Node, hooks Hooks) error { return h.stub(n, hooks) }

func (internals) Witness(h *Host) witness { return h.options.witness }
