package sandbox

import (
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// stringLibrary is gopher-lua's own but for rep. The stock functions are not metered.
func stringLibrary() library {
	members := stockLibrary(lua.OpenString,
		"byte", "char", "find", "format", "gmatch", "gsub", "len", "lower", "match", "reverse", "sub", "upper")
	members["rep"] = goFunction(stringRep)
	return members
}

func stringRep(L *lua.LState) int {
	text, count := checkString(L, 1), max(checkInt(L, 2), 0)
	reserveString(L, truncate(float64(len(text))*float64(count)))
	L.Push(lua.LString(strings.Repeat(text, count)))
	return 1
}
