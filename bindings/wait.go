package bindings

import (
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// maxWaits bounds the callbacks of one node that wait at once. Only
// ReceiveMessage can be waiting more than once.
const maxWaits = 256

// awaited is what a callback waits for: a deadline, a move, or one of some messages
// before a deadline.
type awaited struct {
	until    host.Deadline
	move     world.MoveID
	messages []string
}

// wait is a callback that is suspended.
type wait struct {
	awaited
	callback  callback
	suspended *sandbox.Suspended
}

// wait is bt.wait.
func (rt *runtime) wait(L *lua.LState) int {
	n := rt.waiter(L, "bt.wait")
	rt.call.awaited = awaited{until: n.context.Countdown(rt.numberArgument(L, 1, "bt.wait"))}
	return rt.vm.Suspend(L)
}

// waiter returns the running node, or raises an error if it may not wait now.
func (rt *runtime) waiter(L *lua.LState, function string) *node {
	n, cb := rt.call.node, rt.call.callback
	switch {
	case n == nil:
		hint := ""
		if rt.driver != nil && !rt.loading {
			hint = rt.driver.WaitHint
		}
		rt.vm.Raise(L, "%s works only in a callback of a task or a service%s", function, hint)
	case !callbacks[cb].waitIn.has(n.class.kind):
		rt.vm.Raise(L, "%s is not allowed in a %s's %s, which must answer at once", function, kindName(n.class.kind), cb)
	case n.class.kind == host.Service && !n.context.Live():
		rt.vm.Raise(L, "%s is not allowed in a service that is not on, as in the tick of tick_on_search_start", function)
	case len(n.waits) >= maxWaits:
		rt.vm.Raise(L, "%d callbacks of this node are waiting already, which is the limit", maxWaits)
	}
	return n
}

// nextDeadline returns the earliest of the waits, or 0.
func (n *node) nextDeadline() (next host.Deadline) {
	for _, w := range n.waits {
		if w.until != 0 && (next == 0 || w.until < next) {
			next = w.until
		}
	}
	return next
}

// resumeWaits goes on with the callbacks whose deadline is due.
func (n *node) resumeWaits() host.Status {
	status := n.resumeWhere(func(w wait) (answer, bool) { return answer{}, w.until != 0 && n.context.Remaining(w.until) <= 0 })
	n.context.SetAlarm(n.nextDeadline())
	return status
}

// answer is what the function that waited returns. The first value is always given.
type answer [2]lua.LValue

// resumeWhere goes on with the callbacks that are ready, oldest first, until one
// of them ends the task. One that waits anew is left for the next tick.
func (n *node) resumeWhere(ready func(wait) (answer, bool)) host.Status {
	for i, left := 0, len(n.waits); left > 0 && i < len(n.waits) && !n.finishing; left-- {
		w := n.waits[i]
		given, ok := ready(w)
		if !ok {
			i++
			continue
		}
		n.waits = slices.Delete(n.waits, i, i+1)
		if status := n.status(w.callback, n.resume(w, given)); status != host.Running && n.class.kind == host.Task {
			return status
		}
	}
	return host.Running
}

func (n *node) resume(w wait, given answer) lua.LValue {
	if n.barred() || w.suspended.Dropped() {
		w.suspended.Drop()
		return nil
	}
	rt := n.rt
	outer := rt.call
	rt.call = call{node: n, callback: w.callback}
	results := given[:]
	if given[1] == nil {
		results = given[:1]
	}
	result, suspended, err := rt.vm.Resume(w.suspended, results...)
	return n.returned(outer, result, suspended, err)
}

func (n *node) dropWaits() {
	n.finishing = false
	for _, w := range n.waits {
		if w.suspended.Drop(); w.move != 0 {
			moves.CancelMove(n.context, w.move)
		}
	}
	clear(n.waits)
	n.waits = n.waits[:0]
}
