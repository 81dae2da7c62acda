package bindings

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

// newBT makes a mod's table bt.
func (rt *runtime) newBT(m *modState) *lua.LTable {
	bt := rt.table(map[string]lua.LGFunction{
		"task":       rt.classMaker(m, host.Task),
		"decorator":  rt.classMaker(m, host.Decorator),
		"service":    rt.classMaker(m, host.Service),
		"generator":  rt.classMaker(m, generator),
		"query_test": rt.classMaker(m, queryTest),

		"bool":   rt.declarer(blackboard.Bool),
		"int":    rt.declarer(blackboard.Int),
		"float":  rt.declarer(blackboard.Float),
		"string": rt.declarer(blackboard.String),
		"vector": rt.declarer(blackboard.Vector),
		"actor":  rt.declarer(blackboard.Actor),
		"table":  rt.declarer(blackboard.Table),
		"enum":   rt.declareEnum,
		"key":    rt.declareKey,

		"wait":         rt.wait,
		"wait_message": rt.waitMessage,
		"copy":         rt.copy,
		// Files load alike in every host, so for them it is always the beginning.
		"time": func(L *lua.LState) int {
			if rt.vm.NoteGame(); rt.loading {
				return give(L, lua.LNumber(0))
			}
			return give(L, lua.LNumber(rt.host.Time()))
		},
		"frame": func(L *lua.LState) int {
			if rt.vm.NoteGame(); rt.loading {
				return give(L, lua.LNumber(0))
			}
			return give(L, luaNumber(float64(rt.host.Frame())))
		},
	})
	bt.RawSetString("vec", rt.vm.Pure(rt.vec))
	rt.loaded.AddFixed(m.name, "bt", bt)
	rt.loaded.AddMembers(m.name, "bt.", bt)
	bt.RawSetString("shared", rt.vm.Table(0, 0))
	return bt
}
