package bindings

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/lua/sandbox"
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

// copy is bt.copy(table).
func (rt *runtime) copy(L *lua.LState) int {
	if ContentOf(L.Get(1)) == nil {
		rt.wrongArgument(L, 1, "bt.copy", "table")
	}
	return give(L, rt.deepCopy(L, L.Get(1), 1))
}

func (rt *runtime) deepCopy(L *lua.LState, v lua.LValue, depth int) lua.LValue {
	from := ContentOf(v)
	if from == nil {
		return v
	}
	if depth > maxTableDepth {
		rt.vm.Fail(L, "limit", "bt.copy: %v", errTableTooDeep)
	}
	rt.vm.Charge(L, 8, 128)
	to := rt.vm.Table(0, 0)
	for key, item := range sandbox.Pairs(L, from) {
		sandbox.RawSet(L, to, key, rt.deepCopy(L, item, depth+1))
	}
	return to
}
