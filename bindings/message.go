package bindings

import (
	"math"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/ast"
)

// maxAwaitedNames bounds the names in one call of bt.wait_message.
const maxAwaitedNames = 64

// waitMessage is bt.wait_message(names, seconds).
func (rt *runtime) waitMessage(L *lua.LState) int {
	const function = "bt.wait_message"
	n, names, seconds := rt.waiter(L, function), rt.messageNames(L, function), math.Inf(1)
	if L.Get(2) != lua.LNil {
		seconds = rt.numberArgument(L, 2, function)
	}
	rt.call.awaited = awaited{until: n.context.Countdown(seconds), messages: names}
	return rt.vm.Suspend(L)
}

func (rt *runtime) messageNames(L *lua.LState, function string) (names []string) {
	add := func(item lua.LValue) {
		name, isText := item.(lua.LString)
		switch {
		case !isText:
			rt.wrongArgument(L, 1, function, "name or list of names")
		case len(names) == maxAwaitedNames || len(name) > ast.MaxNameBytes:
			rt.vm.Raise(L, "%s takes at most %d names, of at most %d bytes", function, maxAwaitedNames, ast.MaxNameBytes)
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
