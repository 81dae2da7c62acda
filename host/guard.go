package host

import (
	"errors"
	"fmt"

	"github.com/btlua/btlua/host/blackboard"
)

// guarded wraps the hooks of a type that is not trusted. A panic becomes an
// error of the node, and finishes wait until the outermost hook has returned.
func guarded(hooks Hooks) Hooks {
	g := hooks
	for _, hook := range []*func(Context) Status{&g.Execute, &g.Abort, &g.Alarm, &g.Await, &g.KeyChanged} {
		if f := *hook; f != nil {
			*hook = func(c Context) (status Status) {
				defer c.leaveHook(c.enterHook(), &status)
				return f(c)
			}
		}
	}
	for _, hook := range []*func(Context){&g.Activate, &g.Deactivate, &g.SearchStart, &g.Enter, &g.Poll, &g.Cleanup} {
		if f := *hook; f != nil {
			*hook = func(c Context) {
				defer c.leaveHook(c.enterHook(), nil)
				f(c)
			}
		}
	}
	for _, hook := range []*func(Context, Status){&g.Finished, &g.Leave} {
		if f := *hook; f != nil {
			*hook = func(c Context, result Status) {
				defer c.leaveHook(c.enterHook(), nil)
				f(c, result)
			}
		}
	}
	g.Reclaims, g.Describe = guardQuestion(g.Reclaims), guardQuestion(g.Describe)
	g.Score, g.IdleUntil = guardQuestion(g.Score), guardQuestion(g.IdleUntil)
	if hooks.Tick != nil {
		g.Tick = func(c Context, dt float64) (status Status) {
			defer c.leaveHook(c.enterHook(), &status)
			return hooks.Tick(c, dt)
		}
	}
	if hooks.Message != nil {
		g.Message = func(c Context, name string, payload blackboard.Value) (status Status) {
			defer c.leaveHook(c.enterHook(), &status)
			return hooks.Message(c, name, payload)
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
		return f(c)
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
	if cause := recover(); cause != nil {
		h.changed, h.nesting = outer.changed, outer.nesting
		c.Error(fmt.Errorf("the Go code of %s panicked: %v", c.site.node.TypeName, cause))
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
