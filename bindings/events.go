package bindings

import (
	"cmp"
	"fmt"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// A handler is a class of its own, with one callback and one node for all agents. So it has a
// budget, a quarantine and a share of memory as any class does.

const (
	// maxEventDepth bounds the events that handlers raise within one another.
	maxEventDepth = 16
	// handlerCost is how many instructions a script is charged for each handler that it sets off.
	handlerCost = 20
)

var builtinEvents = []string{"start", "agent_added", "agent_removed", "migrate"}

// events has the handlers of a load.
type events struct {
	// handlers are in the order of their mods, and then of their definitions.
	handlers map[string][]*class
	// lists has each mod's functions for each event, by which they are known in the next load.
	lists map[[2]string]*lua.LTable
}

func checkEventName(name string, raised bool) error {
	switch {
	case name == "" || len(name) > ast.MaxNameBytes:
		return fault.New("bad-name", "the name of an event needs from 1 to %d bytes", ast.MaxNameBytes)
	case raised && slices.Contains(builtinEvents, name):
		return fault.New("bad-name", "only btlua raises the event %q; give yours another name", name)
	}
	return nil
}

// on makes a mod's bt.on.
func (rt *runtime) on(m *modState) lua.LGFunction {
	return func(L *lua.LState) int {
		name := rt.args(L, "bt.on").Text(1)
		fn, isFunction := L.Get(2).(*lua.LFunction)
		switch rt.check(L, checkEventName(name, false)); {
		case !isFunction:
			rt.args(L, "bt.on").Wrong(2, "function")
		case !rt.loading || rt.rerunning:
			rt.vm.Fail(L, "bad-call", "bt.on works only while the mod loads; call it at the top of a file in nodes/")
		case len(rt.classes) >= maxClasses:
			rt.vm.Fail(L, "limit", "there are more than %d classes and handlers, which is the limit", maxClasses)
		}
		rt.vm.Charge(L, int64(100+len(rt.handlers[name])/4), 1000)
		c := &class{index: len(rt.classes), rt: rt, mod: m, kind: handler, name: fmt.Sprintf("bt.on(%q)", name), table: rt.vm.Table(0, 1)}
		c.pos.File, c.pos.Line = rt.vm.Where(L)
		sandbox.FillField(c.table, handleEvent.String(), fn)
		list := rt.lists[[2]string{m.name, name}]
		if list == nil {
			list = rt.vm.Table(1, 0)
			rt.lists[[2]string{m.name, name}] = list
			rt.loaded.AddFixed(m.name, c.name, list)
		}
		if list.Append(fn); list.Len() > 1 {
			c.name += fmt.Sprint("#", list.Len())
		}
		// A library of an earlier mod can be the first to run only now.
		at := len(rt.handlers[name])
		for at > 0 && rt.handlers[name][at-1].mod.order > m.order {
			at--
		}
		rt.classes, rt.handlers[name] = append(rt.classes, c), slices.Insert(rt.handlers[name], at, c)
		return 0
	}
}

// raise is bt.raise.
func (rt *runtime) raise(L *lua.LState) int {
	name := rt.args(L, "bt.raise").Text(1)
	switch rt.check(L, checkEventName(name, true)); {
	case rt.call.node == nil || rt.loading:
		rt.vm.Fail(L, "bad-call", "bt.raise works only in a callback or a handler")
	case rt.eventDepth == maxEventDepth || rt.inEventCycle:
		rt.inEventCycle = true // or each handler on the way out would go round again
		rt.vm.Fail(L, "cycle", "the event %.80q is raised within %d others, which is the limit; do handlers raise each other's events?", name, maxEventDepth)
	}
	rt.vm.NoteGame()
	rt.vm.Charge(L, int64(handlerCost*(1+len(rt.handlers[name]))), 0)
	payload := rt.copyPayload(L, L.Get(2))
	if observer := rt.eventObserver(); observer != nil {
		by := rt.call.node
		observer(Raised{name, by.class.mod.name, by.context.Agent().ID(), func() string { return Show(payload) }, rt.handlers[name]})
	}
	rt.handle(rt.handlers[name], rt.call.node.context, payload)
	return give(L, payload)
}

// copyPayload makes a payload that handlers may change. Instances keep their identity and their methods.
func (rt *runtime) copyPayload(L *lua.LState, v lua.LValue) lua.LValue {
	if v == lua.LNil {
		v = rt.vm.Table(0, 0)
	}
	return rt.deepCopy(L, v, "the payload", true, 1)
}

// handle runs handlers. Their logs and errors are told of as c's.
func (rt *runtime) handle(handlers []*class, c host.Context, payload lua.LValue) {
	run := func() {
		for _, class := range handlers {
			if s := rt.stepOf(class); !class.quarantined() {
				outer := s.context
				s.context, s.quarantined = c, false
				s.start(handleEvent, class.plain[handleEvent], []lua.LValue{payload})
				s.context = cmp.Or(outer, c)
			}
		}
	}
	if rt.eventDepth++; rt.eventDepth == 1 {
		rt.vm.Apart(run) // the raiser does not pay for other mods' work
	} else {
		run()
	}
	rt.eventDepth--
	rt.inEventCycle = rt.inEventCycle && rt.eventDepth > 0
}

// Raise gives the handlers an event of the game's, and returns its payload.
func (s *Scripts) Raise(h *host.Host, name string, payload blackboard.Value) (blackboard.Value, error) {
	if err := checkEventName(name, true); err != nil {
		return payload, err
	}
	rt := s.runtimeOf(h)
	if observer := rt.eventObserver(); observer != nil {
		observer(Raised{Name: name, Payload: func() string { return showPayload(payload) }, handlers: rt.handlers[name]})
	}
	if len(rt.handlers[name]) == 0 {
		return payload, nil
	}
	return backend.Raise(h, name, payload)
}

// listener is a runtime as a host.Listener.
type listener struct{ *runtime }

func (rt listener) Raised(c host.Context, name string, payload blackboard.Value) (result blackboard.Value, err error) {
	if rt.eventDepth == maxEventDepth {
		return result, fault.New("cycle", "it is raised within %d others, which is the limit", maxEventDepth)
	}
	var value lua.LValue
	if err = rt.convert(func(L *lua.LState) { value = rt.copyPayload(L, rt.toLua(payload)) }); err != nil {
		return result, err
	}
	rt.handle(rt.handlers[name], c, value)
	failure := rt.convert(func(L *lua.LState) { result, err = rt.fromLua(L, value, blackboard.Any) })
	return result, cmp.Or(failure, err)
}

// convert runs Go code that needs a Lua stack, with a budget of its own.
func (rt *runtime) convert(f func(*lua.LState)) (err error) {
	rt.vm.Apart(func() {
		if _, failure := rt.vm.Call(rt.vm.Function(func(L *lua.LState) int { f(L); return 0 })); failure != nil {
			err = fault.New(failure.Code, "%s", failure.Message)
		}
	})
	return err
}

func (rt listener) Started(c host.Context)      { rt.tell("start", c) }
func (rt listener) AgentAdded(c host.Context)   { rt.tell("agent_added", c) }
func (rt listener) AgentRemoved(c host.Context) { rt.tell("agent_removed", c) }

func (rt listener) tell(name string, c host.Context) {
	if len(rt.handlers[name]) == 0 {
		return
	}
	payload := rt.vm.Table(0, 1)
	if c.Agent().ID() != 0 {
		sandbox.FillField(payload, "agent", rt.agentValue(c.Agent()))
	}
	rt.handle(rt.handlers[name], c, payload)
}

// agents is bt.agents.
func (rt *runtime) agents(L *lua.LState) int {
	list := rt.vm.Table(0, 0)
	if rt.vm.NoteGame(); !rt.loading {
		rt.vm.Charge(L, 2*int64(rt.host.Len()), 96+32*int64(rt.host.Len()))
		for a := range rt.host.Agents() {
			list.Append(rt.agentValue(a))
		}
	}
	return give(L, list)
}
