package sandbox

import (
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/fault"
)

// view describes an empty table that shows the contents of another. It is attached to the empty
// table's metatable.
type view struct {
	backing    *lua.LTable
	writeError string
	tag        any
	env        *Env // set for _G, which can be written while a file runs
}

var viewAssign = goFunction(func(L *lua.LState) int {
	viewBehind(L.Get(1)).write(L, L.Get(2), L.Get(3))
	return 0
})

// Changing is the tag of a view whose backing the host may change.
type Changing interface{ Changes() }

// View returns a read-only table that shows backing. Any write raises writeError, which may end with
// "; " and a hint. Tables within backing are shown as they are, so make views of those too.
// The tag is for ViewOf.
func (vm *VM) View(backing *lua.LTable, writeError string, tag any) lua.LValue {
	return newView(&view{backing: backing, writeError: writeError, tag: tag})
}

// Redirect makes a view show another table.
func Redirect(v lua.LValue, backing *lua.LTable, tag any) {
	*v.(*lua.LTable) = *newView(&view{backing: backing, writeError: viewBehind(v).writeError, tag: tag})
}

// ViewOf returns what View was given, if v is a view. The table _G is one, with a nil tag.
func ViewOf(v lua.LValue) (backing *lua.LTable, tag any, ok bool) {
	if view := viewBehind(v); view != nil {
		return view.backing, view.tag, true
	}
	return nil, nil, false
}

func newView(v *view) *lua.LTable {
	meta := &lua.LTable{}
	// Nothing iterates over this table, so it needs no record of its keys' order.
	layoutOf(meta).strdict = map[string]lua.LValue{
		"__index":     v.backing,
		"__newindex":  viewAssign,
		"__metatable": lua.LFalse,
	}
	attach(meta, v)
	return &lua.LTable{Metatable: meta}
}

func viewBehind(v lua.LValue) *view {
	if table, ok := v.(*lua.LTable); ok {
		return attachment[view](table.Metatable)
	}
	return nil
}

func (v *view) write(L *lua.LState, key, value lua.LValue) {
	if v.env == nil {
		v.refuse(L)
	}
	v.env.assign(L, key, value)
}

func (v *view) refuse(L *lua.LState) {
	text, hint, _ := strings.Cut(v.writeError, "; ")
	raise(L, &fault.Error{Code: "read-only", Text: text, Hint: hint})
}
