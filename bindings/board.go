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
		rt.vm.Raise(L, "the name of a key is a string, not a %s", typeName(L.Get(2)))
	}
	ref, err := rt.findKey(b.Agent, string(name))
	if err != nil {
		rt.vm.Charge(L, missCost, 0)
		rt.vm.Raise(L, "%v", err)
	}
	return ref
}

func (rt *runtime) newBoardMeta() *lua.LTable {
	return rt.table(map[string]lua.LGFunction{
		"__index": func(L *lua.LState) int {
			ref := rt.keyArgument(L)
			if n, _ := ref.Number(); ref.Key().Type&blackboard.Number != 0 {
				return give(L, luaNumber(n))
			}
			return give(L, rt.read(L, ref.Get()))
		},
		"__newindex": func(L *lua.LState) int {
			ref := rt.keyArgument(L)
			before := rt.work()
			if n, isNumber := L.Get(3).(lua.LNumber); isNumber {
				rt.check(L, ref.SetNumber(float64(n)))
				rt.chargeSince(L, before)
				return 0
			}
			value, err := rt.fromLua(L, L.Get(3), ref.Key().Type)
			if err != nil {
				rt.vm.Raise(L, "cannot write the key %q, which is %s: %v", ref.Key().Name, ref.Key().Describe(), err)
			}
			rt.check(L, ref.Set(value))
			rt.chargeSince(L, before)
			return 0
		},
		"__tostring": func(L *lua.LState) int { return give(L, lua.LString("blackboard")) },
	})
}
