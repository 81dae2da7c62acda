package bindings

import (
	"math"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/lua/sandbox"
	"github.com/btlua/btlua/nodes"
)

// maxWaits bounds the callbacks of one node that wait at once. Only
// ReceiveMessage can be waiting more than once.
const maxWaits = 256

// awaited is what a callback waits for: a deadline, a move, one of some messages
// before a deadline, or the game. That has a deadline once it has answered.
type awaited struct {
	until    host.Deadline
	move     world.MoveID
	messages []string
	game     *gameCall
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
	rt.call.awaited = awaited{until: n.context.Countdown(rt.args(L, "bt.wait").Number(1))}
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
		rt.vm.Fail(L, "cannot-wait", "%s works only in a callback of a task or a service%s", function, hint)
	case !callbacks[cb].waitIn.has(n.class.kind):
		rt.vm.Fail(L, "cannot-wait", "%s is not allowed in a %s's %s, which must answer at once", function, kindName(n.class.kind), cb)
	case n.class.kind == host.Service && !n.context.Live():
		rt.vm.Fail(L, "cannot-wait", "%s is not allowed in a service that is not on, as in the tick of tick_on_search_start", function)
	case len(n.waits) >= maxWaits:
		rt.vm.Fail(L, "limit", "%d callbacks of this node are waiting already, which is the limit", maxWaits)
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
	results := given[:]
	if w.game != nil {
		var sound bool
		if results, sound = w.game.results(w); !sound {
			w.suspended.Drop()
			return nil
		}
	} else if given[1] == nil {
		results = given[:1]
	}
	rt := n.rt
	outer := rt.call
	rt.call = call{node: n, callback: w.callback}
	result, suspended, err := rt.vm.Resume(w.suspended, results...)
	return n.returned(outer, result, suspended, err)
}

func (n *node) dropWaits() {
	n.finishing = false
	for _, w := range n.waits {
		w.game.cancel()
		if w.suspended.Drop(); w.move != 0 {
			moves.CancelMove(n.context, w.move)
		}
	}
	clear(n.waits)
	n.waits = n.waits[:0]
}

// maxAwaitedNames bounds the names in one call of bt.wait_message.
const maxAwaitedNames = 64

// waitMessage is bt.wait_message(names, seconds).
func (rt *runtime) waitMessage(L *lua.LState) int {
	const function = "bt.wait_message"
	n, names, seconds := rt.waiter(L, function), rt.messageNames(L, function), math.Inf(1)
	if L.Get(2) != lua.LNil {
		seconds = rt.args(L, function).Number(2)
	}
	rt.call.awaited = awaited{until: n.context.Countdown(seconds), messages: names}
	return rt.vm.Suspend(L)
}

func (rt *runtime) messageNames(L *lua.LState, function string) (names []string) {
	add := func(item lua.LValue) {
		name, isText := item.(lua.LString)
		switch {
		case !isText:
			rt.args(L, function).Wrong(1, "name or list of names")
		case len(names) == maxAwaitedNames || len(name) > ast.MaxNameBytes:
			rt.vm.Fail(L, "limit", "%s takes at most %d names, of at most %d bytes", function, maxAwaitedNames, ast.MaxNameBytes)
		}
		rt.vm.Charge(L, 2, 16+int64(len(name)))
		names = append(names, string(name))
	}
	for _, item := range Entries(ContentOf(L.Get(1))) {
		add(item)
	}
	if names == nil {
		add(L.Get(1))
	}
	return names
}

// message gives a message to the callbacks that wait for it, and then to ReceiveMessage.
func (s *luaType) message(c host.Context, name string, payload blackboard.Value) host.Status {
	if n := s.site(c).own(c); n != nil && len(n.waits) > 0 {
		status := n.resumeWhere(func(w wait) (answer, bool) {
			if !slices.Contains(w.messages, name) {
				return answer{}, false
			}
			return answer{lua.LString(name), n.rt.toLua(payload)}, true
		})
		if c.SetAlarm(n.nextDeadline()); status != host.Running || n.finishing {
			return status
		}
	}
	if !s.has[receiveMessage] {
		return host.Running
	}
	n := s.node(c)
	return n.status(receiveMessage, n.run(receiveMessage, lua.LString(name), n.rt.toLua(payload)))
}

var moves nodes.Backend

var moveOptions = []host.Param{
	{Name: "radius", Type: blackboard.Float, Min: new(0.0)},
	{Name: "overlap", Type: blackboard.Bool},
	{Name: "partial_path", Type: blackboard.Bool},
	{Name: "track", Type: blackboard.Bool},
	{Name: "straight", Type: blackboard.Bool},
}

// moveTo is agent:MoveTo(target, options).
func (rt *runtime) moveTo(L *lua.LState) int {
	const function = "agent:MoveTo"
	a := Receiver[*agent](rt.vm, L, "agent", "MoveTo")
	n := rt.waiter(L, function)
	if n.class.kind != host.Task || n.context.Agent() != a.Agent {
		rt.vm.Fail(L, "cannot-wait", "%s works only in a task of that agent", function)
	}
	options, given := moves.DefaultMoveOptions(), rt.args(L, function).Options(3, moveOptions)
	if radius, has := given["radius"]; has {
		options.Radius = radius.Number()
	}
	for name, flag := range map[string]*bool{
		"overlap": &options.Overlap, "partial_path": &options.PartialPath, "track": &options.Track, "straight": &options.Straight,
	} {
		if value, has := given[name]; has {
			*flag = value.Bool()
		}
	}
	var target blackboard.Value // nil is a missing place, and the move fails
	if L.Get(2) != lua.LNil {
		place, _ := rt.placeArgument(L, 2, function)
		if target = blackboard.ActorValue(place.Actor); place.Actor == 0 {
			target = blackboard.VectorValue(place.Point)
		}
	}
	rt.vm.CheckSuspend(L) // before the pawn sets off
	work := rt.work()
	move, status, err := moves.BeginMove(n.context, target, options)
	rt.check(L, err)
	rt.call.awaited = awaited{move: move}
	rt.chargeSince(L, work)
	if status != host.Running {
		return give(L, lua.LBool(status == host.Succeeded))
	}
	return rt.vm.Suspend(L)
}

// resumeMoves goes on with the callbacks whose move has ended.
func (n *node) resumeMoves() host.Status {
	status := n.resumeWhere(func(w wait) (answer, bool) {
		if w.move == 0 {
			return answer{}, false
		}
		status := moves.PollMove(n.context, w.move)
		return answer{lua.LBool(status == host.Succeeded)}, status != host.Running
	})
	if !slices.ContainsFunc(n.waits, func(w wait) bool { return w.move != 0 }) {
		n.context.AwaitWorld(false)
	}
	return status
}
