package bindings

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/lua/sandbox"
)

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
		rt.vm.Raise(L, "bt.copy: %v", errTableTooDeep)
	}
	rt.vm.Charge(L, 8, 128)
	to := rt.vm.Table(0, 0)
	for key, item := range sandbox.Pairs(L, from) {
		sandbox.RawSet(L, to, key, rt.deepCopy(L, item, depth+1))
	}
	return to
}
