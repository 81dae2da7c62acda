package sandbox

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"
)

// This file is for reading saves, and replaying recordings, of version 1.

// NamesV1 names load-time objects as version 1 of saves does: each by the first way to it that a
// breadth-first walk finds. So the order of the calls matters.
type NamesV1 struct {
	objects map[uint64]any
	names   map[any]uint64
	pending []any
}

// NewNamesV1 returns the names of the sandbox's own functions.
func NewNamesV1() *NamesV1 {
	n := &NamesV1{objects: map[uint64]any{}, names: map[any]uint64{}}
	for name, fn := range builtinFunctions() {
		n.Add(name, fn)
	}
	return n
}

func (n *NamesV1) add(object any, name uint64) {
	if _, named := n.names[object]; isObject(object) && !named && n.objects[name] == nil {
		n.objects[name], n.names[object], n.pending = object, name, append(n.pending, object)
	}
}

// Add names a root.
func (n *NamesV1) Add(name string, v lua.LValue) { n.add(v, nameBelow(0, name)) }

// AddEnv names a mod's globals and its library tables.
func (n *NamesV1) AddEnv(name string, e *Env) {
	n.Add(name, e.globals)
	for library := range entries(libraryTemplates) {
		n.Add(name+" "+library.String(), rawGet(e.globals, library))
	}
}

// AddState names a table and, ahead of any other way to them, the tables within it.
func (n *NamesV1) AddState(name string, v lua.LValue) {
	first := len(n.pending)
	n.Add(name, v)
	for i := first; i < len(n.pending); i++ {
		eachStepV1(n.pending[i], func(step string, f field) {
			if f.value.Type() == lua.LTTable && f.key != lua.LNil {
				n.add(f.value, nameBelow(n.names[n.pending[i]], step))
			}
		})
	}
}

// follow passes the names of the objects that a load has given up to those that it has kept.
func (n *NamesV1) follow(l *Loaded) {
	for made, kept := range l.replaced {
		if name, named := n.names[made]; named {
			n.names[kept], n.objects[name] = name, kept
		}
	}
}

// Walk names all that the roots so far lead to.
func (n *NamesV1) Walk() {
	for ; len(n.pending) > 0; n.pending = n.pending[1:] {
		object := n.pending[0]
		name := n.names[object]
		if fn, _ := object.(*lua.LFunction); fn != nil && isScript(fn) {
			for i, u := range fn.Upvalues {
				n.add(u, nameBelow(name, fn.Proto.DbgUpvalues[i]))
			}
		}
		eachStepV1(object, func(step string, f field) {
			n.add(f.value, nameBelow(name, step))
			n.add(f.key, nameBelow(name, "key of "+step))
		})
	}
}

func eachStepV1(object any, visit func(step string, f field)) {
	for f := range fieldsOf(object) {
		switch table, isTable := object.(*lua.LTable); {
		case !isTable:
			visit("value", f)
		case f.key == lua.LNil:
			visit("metatable", f)
		case isObject(f.key):
			place, _ := layoutOf(table).placeOf(f.key)
			visit(fmt.Sprint("entry", place), f)
		default:
			visit(f.key.Type().String()+f.key.String(), f)
		}
	}
}

// keptV1 takes a field that the saved table lacks for removed, if it is of its list or was ever there.
func keptV1(table *lua.LTable, x *loadObject) *kept {
	k := &kept{object: table, hasState: true, state: true, length: -1}
	for _, f := range x.initial {
		if _, known := layoutOf(table).placeOf(f.key); (known || f.key.Type() == lua.LTNumber) && rawGet(table, f.key) == lua.LNil {
			k.removed = append(k.removed, f.key)
		}
	}
	return k
}

// SucceedV1 is Succeed as it was in version 1, for a replay. It keeps only the tables of bt.shared.
// relink then makes a table of the game's state, and the tables within it, refer to the new load's
// objects in place of the old ones. isHosts tells those whose metatables it must leave alone.
func (l *Loaded) SucceedV1(previous *Loaded, before, now *NamesV1, isHosts func(*lua.LTable) bool) (relink func(lua.LValue)) {
	keep := map[*loadObject]*kept{}
	for _, x := range l.list {
		if was := previous.find(before.objects[now.names[x.object]]); x.state && was != nil && was.state {
			keep[x] = was.keep()
			keep[x].length = -1
		}
	}
	previous.Close()
	l.keep(keep)
	now.follow(l)
	seen := map[any]bool{}
	return func(root lua.LValue) {
		for pending := []any{root}; len(pending) > 0; pending = pending[1:] {
			table, isTable := pending[0].(*lua.LTable)
			if !isTable || seen[table] {
				continue
			}
			seen[table] = true
			for f := range fieldsOf(table) {
				if !isObject(f.value) || f.key == lua.LNil && isHosts(table) {
					continue
				}
				name, named := before.names[f.value]
				if x := previous.find(f.value); !named || x != nil && x.state {
					pending = append(pending, f.value)
				} else if fresh, _ := now.objects[name].(lua.LValue); fresh != nil && fresh.Type() == f.value.Type() {
					setField(table, f.key, fresh)
				}
			}
		}
	}
}
