package sandbox

import (
	"iter"

	lua "github.com/yuin/gopher-lua"
)

// Pairs yields a table's entries in the order of pairs, and charges the running call for the walk.
func Pairs(L *lua.LState, table *lua.LTable) iter.Seq2[lua.LValue, lua.LValue] {
	return func(yield func(key, value lua.LValue) bool) {
		key, value := nextEntry(L, table, lua.LNil)
		for key != lua.LNil && yield(key, value) {
			key, value = nextEntry(L, table, key)
		}
	}
}

// Entries is Pairs without a charge.
func Entries(table *lua.LTable) iter.Seq2[lua.LValue, lua.LValue] { return entries(table) }

// RawGet is table[key] without metamethods. The table's own methods miss sparse keys.
func RawGet(table *lua.LTable, key lua.LValue) lua.LValue { return rawGet(table, key) }

// Fill is RawSet without a charge, for a table that the host is building.
func Fill(table *lua.LTable, key, value lua.LValue) { rawSet(table, key, value) }
