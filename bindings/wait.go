package bindings

import (
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/sandbox"
)

// maxWaits bounds the callbacks of one node that wait at once. Only
// ReceiveMessage can be waiting more than once.
const maxWaits = 256

// wait is a callback that is suspended in bt.wait.
type wait struct {
	until     host.Deadline
	callback  callback
	suspended *sandbox.Suspended
}

// wait is bt.wait.
func (rt *runtime) wait(L *lua.LState) int {
	n := rt.waiter(L, "bt.wait")
	rt.call.until = n.context.Countdown(rt.numberArgument(L, 1, "bt.wait"))
	return rt.vm.Suspend(L)
}

// waiter returns the running node, or raises an error if it may not wait now.
func (rt *runtime) waiter(L *lua.LState, function string) *node {
	n, cb := rt.call.node, rt.call.callback
	switch {
	case n == nil:
		rt.vm.Raise(L, "%s works only in a callback of a task or a service", function)
	case !callbacks[cb].waitIn.has(n.class.kind):
		rt.vm.Raise(L, "%s is not allowed in a %s's %s, which must answer at once", function, n.class.kind, cb)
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
		if next == 0 || w.until < next {
			next = w.until
		}
	}
	return next
}

// resumeWaits goes on with the callbacks that are due, oldest first, until one
// of them ends the task.
func (n *node) resumeWaits() host.Status {
	rt := n.rt
	for !n.finishing {
		i := slices.IndexFunc(n.waits, func(w wait) bool { return n.context.Remaining(w.until) <= 0 })
		if i < 0 {
			break
		}
		w := n.waits[i]
		n.waits = slices.Delete(n.waits, i, i+1)
		var result lua.LValue
		if n.barred() {
			w.suspended.Drop()
		} else {
			outer := rt.call
			rt.call = call{node: n, callback: w.callback}
			value, suspended, err := rt.vm.Resume(w.suspended, lua.LNil)
			result = n.returned(outer, value, suspended, err)
		}
		if status := n.status(w.callback, result); status != host.Running && n.class.kind == host.Task {
			return status
		}
	}
	n.context.SetAlarm(n.nextDeadline())
	return host.Running
}

func (n *node) dropWaits() {
	n.finishing = false
	for _, w := range n.waits {
		w.suspended.Drop()
	}
	clear(n.waits)
	n.waits = n.waits[:0]
}
