package host

import (
	"errors"
	"math"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/fault"
)

// Context is one node of one agent. Hooks are given it, and may keep it. A task's stands
// for one run: once that is over it is not Running, and Finish does nothing.
//
// After a reload, a kept one is good for Finish, Signal, SetNextTickTime, Running, Aborting and Live.
type Context struct {
	agent *Agent
	site  *site
	run   uint32
}

// Agent returns the agent.
func (c Context) Agent() *Agent { return c.agent }

// Host returns the agent's host.
func (c Context) Host() *Host { return c.agent.host }

// Node returns the node.
func (c Context) Node() *Node { return c.site.node }

// Time returns the simulated seconds.
func (c Context) Time() float64 { return c.agent.host.Time() }

// Running tells whether a task is running, and not aborting.
func (c Context) Running() bool { return c.is(isRunning) }

// Aborting tells whether a task is in a latent abort.
func (c Context) Aborting() bool { return c.is(isAborting) }

// Live tells whether a service is on, or a decorator observes.
func (c Context) Live() bool { return c.is(isLive) }

// Occupied tells whether the node's branch holds the current task.
func (c Context) Occupied() bool { return c.agent.occupied(c.site.branch) }

// Describe says in a few words how the node stands, or nothing. Any further lines
// give details.
func (c Context) Describe() string {
	text := ""
	if c.site.hooks.Describe != nil {
		text = c.site.hooks.Describe(c)
	}
	if text == "" && c.agent.hasCall(c.site) {
		return "waits for the game"
	}
	return text
}

// Number returns one of the numbers that Hooks.Numbers asked for. They are 0 at
// first and after a stop, and a search that is rolled back undoes its changes.
func (c Context) Number(i int) float64 {
	return math.Float64frombits(c.agent.store.Words[c.numberAt(i)])
}

// SetNumber changes one of the node's numbers.
func (c Context) SetNumber(i int, value float64) {
	c.agent.setWord(c.numberAt(i), math.Float64bits(value))
}

func (c Context) numberAt(i int) int32 {
	if uint(i) >= uint(c.site.hooks.Numbers) {
		panic("host: the node has fewer Numbers than that")
	}
	return c.agent.shape.word(c.site, c.site.numbers) + int32(i)
}

// Memory returns the place of the value that Hooks.Remembers asked for. It is
// nil at first, and is kept until the agent is removed. The pointer holds only
// during the hook.
func (c Context) Memory() *any {
	a := c.agent
	if h := a.host; h.pinnedFor == c.site && h.active == a {
		return h.pinned
	}
	return &a.store.Refs[a.shape.memory(c.site)]
}

// pinMemory is for an agent that is about to grow during a hook. That may hold the result of
// Memory, which must stay good until it returns.
func (a *Agent) pinMemory() {
	if h := a.host; h.active == a && h.pinnedFor == nil && h.caller != nil && h.caller.memory != none {
		h.pinned, h.pinnedFor = Context{agent: a, site: h.caller}.Memory(), h.caller
	}
}

// newMemory returns what Hooks.NewMemory does, or nil if the node has none.
func (c Context) newMemory() any {
	if blank := c.site.node.hooks.NewMemory; blank != nil {
		return blank(c)
	}
	return nil
}

// Cache returns a place that all of a host's agents share for this node, for
// what the node can work out again at any time.
func (c Context) Cache() *any { return &c.site.cache }

// CooldownEnd returns the simulated time at which the agent's cooldown for a tag
// ends, if it has one.
func (a *Agent) CooldownEnd(tag string) (end float64, known bool) {
	if a.rare == nil {
		return 0, false
	}
	return findTag(a.rare.cooldowns, tag)
}

// SetCooldownEnd sets the end of the agent's cooldown for a tag.
func (c Context) SetCooldownEnd(tag string, end float64) error {
	return setTag(&c.agent.more().cooldowns, tag, end)
}

// guarded wraps the hooks of a type that is not trusted. A panic becomes an
// error of the node, and finishes wait until the outermost hook has returned.
func guarded(hooks Hooks) Hooks {
	g := hooks
	for _, hook := range []*func(Context) Status{&g.Execute, &g.Abort, &g.Alarm, &g.Await, &g.KeyChanged} {
		if f := *hook; f != nil {
			*hook = func(c Context) (status Status) {
				defer c.leaveHook(c.enterHook(), &status)
				return f(c.ofRun())
			}
		}
	}
	for _, hook := range []*func(Context){&g.Activate, &g.Deactivate, &g.SearchStart, &g.Enter, &g.Poll, &g.Cleanup} {
		if f := *hook; f != nil {
			*hook = func(c Context) {
				defer c.leaveHook(c.enterHook(), nil)
				f(c.ofRun())
			}
		}
	}
	for _, hook := range []*func(Context, Status){&g.Finished, &g.Leave} {
		if f := *hook; f != nil {
			*hook = func(c Context, result Status) {
				defer c.leaveHook(c.enterHook(), nil)
				f(c.ofRun(), result)
			}
		}
	}
	g.Reclaims, g.Describe = guardQuestion(g.Reclaims), guardQuestion(g.Describe)
	g.Score, g.IdleUntil = guardQuestion(g.Score), guardQuestion(g.IdleUntil)
	if hooks.Tick != nil {
		g.Tick = func(c Context, dt float64) (status Status) {
			defer c.leaveHook(c.enterHook(), &status)
			return hooks.Tick(c.ofRun(), dt)
		}
	}
	if hooks.Message != nil {
		g.Message = func(c Context, name string, payload blackboard.Value) (status Status) {
			defer c.leaveHook(c.enterHook(), &status)
			return hooks.Message(c.ofRun(), name, payload)
		}
	}
	if hooks.Condition != nil {
		g.Condition = func(c Context) (pass bool, err error) {
			defer c.leaveHook(c.enterHook(), nil)
			err = ErrReported // stays if the hook panics
			return hooks.Condition(c)
		}
	}
	if hooks.Process != nil {
		g.Process = func(c Context, result Status) (status Status) {
			defer c.leaveHook(c.enterHook(), &status)
			if hooks.Process(c, result) == Succeeded {
				return Succeeded
			}
			return Failed
		}
	}
	g.ReviewAt = guardQuestion(g.ReviewAt)
	if hooks.Repeats != nil {
		g.Repeats = func(c Context, result Status) bool {
			defer c.leaveHook(c.enterHook(), nil)
			return hooks.Repeats(c, result)
		}
	}
	if hooks.Interrupted != nil {
		g.Interrupted = func(c Context, next int) {
			defer c.leaveHook(c.enterHook(), nil)
			hooks.Interrupted(c, next)
		}
	}
	if hooks.Review != nil {
		g.Review = func(c Context, running, refused int) (child int) {
			defer c.leaveHook(c.enterHook(), nil)
			child = none // stays if the hook panics
			return hooks.Review(c, running, refused)
		}
	}
	if hooks.Next != nil {
		g.Next = func(c Context, previous int, result Status) (next int) {
			defer c.leaveHook(c.enterHook(), nil)
			next = nextFailed // stays if the hook panics
			return hooks.Next(c, previous, result)
		}
	}
	return g
}

func guardQuestion[T any](f func(Context) T) func(Context) T {
	if f == nil {
		return nil
	}
	return func(c Context) T {
		defer c.leaveHook(c.enterHook(), nil)
		return f(c.ofRun())
	}
}

// ErrReported is an error for a hook to give when the cause has been reported
// already. It writes no event.
var ErrReported = errors.New("reported already")

// outerHook is what a guarded hook interrupted.
type outerHook struct {
	caller  *site
	changed *slot
	nesting int
}

func (c Context) enterHook() outerHook {
	h := c.agent.host
	outer := outerHook{h.caller, h.changed, h.nesting}
	h.caller = c.site
	return outer
}

// leaveHook must be deferred, since it recovers.
func (c Context) leaveHook(outer outerHook, status *Status) {
	h := c.agent.host
	h.caller = outer.caller
	if h.pinnedFor == c.site && outer.caller != c.site {
		h.pinnedFor = nil
		*c.Memory(), h.pinned = *h.pinned, nil
	}
	if cause := recover(); cause != nil {
		h.changed, h.nesting = outer.changed, outer.nesting
		c.Error(fault.New("go-panic", "the Go code of %s panicked: %v", c.site.node.TypeName, cause))
		if status != nil {
			*status = Failed
		}
	}
	if len(h.finishes) > 0 && h.caller == nil {
		c.applyFinishes(status)
	}
}

// finishing is a result that waits for the running hook to return.
type finishing struct {
	task   *site
	result Status
}

// applyFinishes hands the hook's own result to status, unless it returned one,
// and ends the other tasks that it finished.
func (c Context) applyFinishes(status *Status) {
	h := c.agent.host
	for len(h.finishes) > 0 {
		f := h.finishes[0]
		h.finishes = h.finishes[:copy(h.finishes, h.finishes[1:])]
		switch {
		case f.task != c.site || status == nil:
			c.agent.conclude(f.task, f.result)
		case *status == Running:
			*status = f.result
		}
	}
}
