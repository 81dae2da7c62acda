package bindings

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/lua/sandbox"
)

// difference is the first place at which two values are not the same.
type difference struct {
	path          string
	expected, got lua.LValue
}

func (t *tester) same(L *lua.LState, a, b lua.LValue) bool { return t.compare(L, a, b) == nil }

// compare goes through tables by their content. It returns nil if all is the same.
func (t *tester) compare(L *lua.LState, expected, got lua.LValue) *difference {
	c := comparer{tester: t, L: L}
	return c.compare(expected, got, 0)
}

type comparer struct {
	*tester
	L *lua.LState
	// begun holds the pairs of tables that were met before, which ends cycles.
	begun map[[2]*lua.LTable]bool
}

func (c *comparer) compare(expected, got lua.LValue, depth int) *difference {
	const deepest = 200
	c.vm.Charge(c.L, 4, 0)
	a, b := contentOf(expected), contentOf(got)
	switch pair := [2]*lua.LTable{a, b}; {
	case a == nil || b == nil:
		if c.L.Equal(expected, got) {
			return nil
		}
		return &difference{expected: expected, got: got}
	case a == b || c.begun[pair]:
		return nil
	case depth == deepest:
		c.vm.Raise(c.L, "cannot compare tables that are nested more than %d deep", deepest)
	case c.begun == nil:
		c.begun = map[[2]*lua.LTable]bool{pair: true}
	default:
		c.begun[pair] = true
	}
	for key, item := range sandbox.Pairs(c.L, a) {
		if d := c.compare(item, sandbox.RawGet(b, key), depth+1); d != nil {
			d.path = "[" + show(key) + "]" + d.path
			return d
		}
	}
	for key, item := range sandbox.Pairs(c.L, b) {
		if sandbox.RawGet(a, key) == lua.LNil {
			return &difference{"[" + show(key) + "]", lua.LNil, item}
		}
	}
	return nil
}
