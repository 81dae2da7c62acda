package sandbox

import lua "github.com/yuin/gopher-lua"

// Relinker carries a game's state over from one load to the next, in one VM.
type Relinker struct {
	old, fresh *Fixtures
	seen       map[*lua.LTable]bool
	pending    []*lua.LTable
}

// Succeed puts the previous load's state tables in the place of those that this load has made, so
// that old and new code share them. They keep their content, and gain only the fields that this
// load is the first to set. It must come after Walk.
func (f *Fixtures) Succeed(previous *Fixtures) *Relinker {
	kept := map[lua.LValue]lua.LValue{}
	for _, x := range f.list {
		if was := previous.names[x.name]; x.state && was != nil && was.state {
			kept[x.object.(*lua.LTable)] = was.object.(*lua.LTable)
		}
	}
	swap := func(v lua.LValue) lua.LValue {
		if old := kept[v]; isObject(v) && old != nil {
			return old
		}
		return v
	}
	for _, x := range f.list {
		for i, v := range x.initial {
			x.initial[i] = swap(v)
		}
		switch object := x.object.(type) {
		case *lua.Upvalue:
			object.SetValue(swap(object.Value()))
		case *lua.LTable:
			replaceValues(object, swap)
			if old, isKept := kept[object].(*lua.LTable); isKept {
				addNewFields(old, object, previous.names[x.name].initial)
				delete(f.objects, object)
				x.object, f.objects[old] = old, x
			}
		}
	}
	return &Relinker{old: previous, fresh: f, seen: map[*lua.LTable]bool{}}
}

// addNewFields passes over a field that the old load also set, since a script has removed that.
func addNewFields(to, from *lua.LTable, setBefore []lua.LValue) {
	known := map[lua.LValue]bool{}
	for i := 0; i < len(setBefore); i += 2 {
		known[setBefore[i]] = true
	}
	eachEntry(from, func(key, value lua.LValue, _ func() string) {
		if !known[key] && rawGet(to, key) == lua.LNil {
			rawSet(to, key, value)
		}
	})
}

func replaceValues(table *lua.LTable, replace func(lua.LValue) lua.LValue) {
	if viewBehind(table) != nil {
		return
	}
	for key, v := range entries(table) {
		if other := replace(v); isObject(v) && other != v {
			rawSet(table, key, other)
		}
	}
}

// Relink makes a table of the game's state, and the tables within it, refer to the new load's
// functions and tables in place of the old ones, as a save and a restore would. skip tells the
// tables that are the host's own, whose metatables are left alone.
func (r *Relinker) Relink(table *lua.LTable, skip func(*lua.LTable) bool) {
	for r.pending = append(r.pending, table); len(r.pending) > 0; {
		table, r.pending = r.pending[len(r.pending)-1], r.pending[:len(r.pending)-1]
		replaceValues(table, r.replace)
		if _, has := table.Metatable.(*lua.LTable); has && viewBehind(table) == nil && !skip(table) {
			table.Metatable = r.replace(table.Metatable)
		}
	}
}

func (r *Relinker) replace(v lua.LValue) lua.LValue {
	if !isObject(v) {
		return v
	}
	if was := r.old.objects[v]; was != nil && !was.state {
		if now := r.fresh.names[was.name]; now != nil {
			if fresh, ok := now.object.(lua.LValue); ok && fresh.Type() == v.Type() {
				return fresh
			}
		}
		return v
	}
	if table, ok := v.(*lua.LTable); ok && !r.seen[table] {
		r.seen[table], r.pending = true, append(r.pending, table)
	}
	return v
}
