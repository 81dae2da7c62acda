package bindings

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

// missCost is how many instructions a script is charged for a wrong name, since
// finding a suggestion takes time.
const missCost = 2000

// findKey gives a node its own agent's keys as they are named where it stands.
func (rt *runtime) findKey(a *host.Agent, name string) (host.Ref, error) {
	if n := rt.call.node; n != nil && n.context.Agent() == a {
		return n.context.Key(name)
	}
	return a.Key(name)
}

// keyArgument finds the key that an __index or __newindex of agent.bb asks for.
func (rt *runtime) keyArgument(L *lua.LState) host.Ref {
	b, _ := userValue[*board](L.Get(1))
	name, isName := L.Get(2).(lua.LString)
	if !isName {
		rt.vm.Fail(L, "wrong-type", "the name of a key is a string, not a %s", typeName(L.Get(2)))
	}
	return rt.mustFindKey(L, b.Agent, string(name))
}

func (rt *runtime) mustFindKey(L *lua.LState, a *host.Agent, name string) host.Ref {
	ref, err := rt.findKey(a, name)
	if err != nil {
		rt.vm.Charge(L, missCost, 0)
		rt.vm.Fail(L, "unknown-key", "%v", err)
	}
	return ref
}

func (rt *runtime) newBoardMeta() *lua.LTable {
	return rt.table(map[string]lua.LGFunction{
		"__index": func(L *lua.LState) int { return give(L, rt.readKey(L, rt.keyArgument(L))) },
		"__newindex": func(L *lua.LState) int {
			rt.writeKey(L, rt.keyArgument(L), L.Get(3))
			return 0
		},
		"__tostring": func(L *lua.LState) int { return give(L, lua.LString("blackboard")) },
	})
}

// running returns the agent whose callback runs, and its handle, or two nils.
func (rt *runtime) running() (*host.Agent, *agent) {
	if rt.call.node == nil {
		return nil, nil
	}
	a := rt.call.node.context.Agent()
	handle, _ := (*backend.Handle(a)).(*agent)
	return a, handle
}

// getField is the sandbox's short cut to agent.bb and its keys. It knows the running
// agent's by their addresses, since in a crowd looking into them would miss the cache.
func (rt *runtime) getField(L *lua.LState, object *lua.LUserData, name string) lua.LValue {
	switch a, own := rt.running(); {
	case own == nil:
	case object == &own.storage[1]:
		return rt.readKey(L, rt.mustFindKey(L, a, name))
	case object == &own.storage[0] && name == "bb":
		return &own.storage[1]
	}
	return nil
}

// setField is the sandbox's short cut to writing one of the running agent's keys.
func (rt *runtime) setField(L *lua.LState, object *lua.LUserData, name string, value lua.LValue) bool {
	a, own := rt.running()
	if own == nil || object != &own.storage[1] {
		return false
	}
	rt.writeKey(L, rt.mustFindKey(L, a, name), value)
	return true
}

func (rt *runtime) readKey(L *lua.LState, ref host.Ref) lua.LValue {
	if n, _ := ref.Number(); ref.Key().Type&blackboard.Number != 0 {
		return luaNumber(n)
	}
	return rt.read(L, ref.Get())
}

func (rt *runtime) writeKey(L *lua.LState, ref host.Ref, v lua.LValue) {
	before := rt.work()
	if n, isNumber := v.(lua.LNumber); isNumber {
		rt.check(L, ref.SetNumber(float64(n)))
	} else {
		value, err := rt.fromLua(L, v, ref.Key().Type)
		if err != nil {
			rt.vm.Fail(L, "wrong-type", "cannot write the key %q, which is %s: %v", ref.Key().Name, ref.Key().Describe(), err)
		}
		rt.check(L, ref.Set(value))
	}
	rt.chargeSince(L, before)
}
