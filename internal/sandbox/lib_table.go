package sandbox

import (
	lua "github.com/yuin/gopher-lua"
)

// tableLibrary is gopher-lua's own, made to respect views. The stock functions are not metered.
func tableLibrary() library {
	members := stockLibrary(lua.OpenTable, "concat", "getn", "insert", "maxn", "remove", "sort")
	for _, name := range []string{"concat", "getn", "maxn"} {
		members[name] = withListArgument(members[name], checkReadable)
	}
	for _, name := range []string{"insert", "remove", "sort"} {
		members[name] = withListArgument(members[name], checkWritable)
	}
	return members
}

func withListArgument(stock lua.LValue, check func(*lua.LState, int) *lua.LTable) *lua.LFunction {
	call := stock.(*lua.LFunction).GFunction
	return goFunction(func(L *lua.LState) int {
		table := check(L, 1)
		length(L, table) // the stock functions mistake trailing nils for items
		L.Replace(1, table)
		return call(L)
	})
}
