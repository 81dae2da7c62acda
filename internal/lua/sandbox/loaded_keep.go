package sandbox

import (
	"cmp"
	"iter"
	"reflect"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/lua/compile"
)

// A reload and a restore both end the same way: each object of the earlier load takes the place of
// the one that it has become, and is given that one's code. So whatever held it still does, as a
// value, as a key or in Go, and no state has to be searched.

// kept is an object of an earlier load.
type kept struct {
	object any
	// hasState is false if it was all code, and the rest is then empty.
	hasState bool
	// fromFiles lists the fields that no callback has written, and removed those that one has set to nil.
	fromFiles, removed []lua.LValue
	// list is the list that loading gave it, and length that of the one that it has, as lengthIfList tells.
	list   []lua.LValue
	length int
	state  bool
	madeBy uint64
	// lost is for the warning if it has become nothing. It is empty if no callback has written it.
	lost Lost
}

// Lost is state that had its place in code that is gone.
type Lost struct{ Mod, Path string }

func (x *loadObject) keep() *kept {
	k := &kept{object: x.object, hasState: x.hasState(), state: x.state, madeBy: x.madeBy}
	if !k.hasState {
		return k
	}
	k.list, k.length = listOf(x.initial), lengthIfList(x.object)
	for _, f := range x.initial {
		switch now := getField(x.object, f.key); {
		case now == lua.LNil && x.written[f.key]:
		case now == lua.LNil:
			k.removed = append(k.removed, f.key)
		case !x.state && !x.written[f.key] && sameValue(now, f.value):
			k.fromFiles = append(k.fromFiles, f.key)
		}
	}
	first := len(k.removed)
	for key, written := range x.written {
		if written && getField(x.object, key) == lua.LNil {
			k.removed = append(k.removed, key)
		}
	}
	slices.SortFunc(k.removed[first:], compareKeys) // so that equal games give equal saves
	if x.written != nil {
		k.lost = Lost{x.mod, x.path()}
	}
	return k
}

func compareKeys(a, b lua.LValue) int { return cmp.Compare(hashValue(a), hashValue(b)) }

// Succeed carries the state of the previous load of a VM over to this one, which is finished.
// A waiting call whose function has changed runs to its end on the old code.
func (l *Loaded) Succeed(previous *Loaded, waiting iter.Seq[*Suspended]) (lost []Lost) {
	identities := make([]identity, len(previous.list))
	for i, x := range previous.list {
		identities[i] = previous.identityOf(x)
	}
	keep, oldCode := map[*loadObject]*kept{}, map[*lua.LFunction]*lua.LFunction{}
	for i, x := range l.match(identities) {
		k := previous.list[i].keep()
		if x == nil || !canStandFor(k.object, x.object) {
			lost = l.addLost(lost, k)
			continue
		}
		keep[x] = k
		if fn, _ := k.object.(*lua.LFunction); fn != nil && !fn.IsG && !sameCode(fn, x.object.(*lua.LFunction)) {
			oldCode[fn] = new(*fn)
		}
	}
	for s := range waiting {
		for i, f := range s.frames {
			s.frames[i].Fn = cmp.Or(oldCode[f.Fn], f.Fn)
		}
	}
	previous.Close()
	l.keep(keep)
	return lost
}

func sameCode(a, b *lua.LFunction) bool {
	return !b.IsG && compile.InfoOf(a.Proto).Code == compile.InfoOf(b.Proto).Code
}

// canStandFor refuses a userdata with another value, such as a vector that was edited: who holds
// the old one has that value.
func canStandFor(old, now any) bool {
	if data, isData := old.(*lua.LUserData); isData {
		other, _ := now.(*lua.LUserData)
		return other != nil && reflect.DeepEqual(data.Value, other.Value)
	}
	return kindOf(old) == kindOf(now)
}

func (l *Loaded) addLost(lost []Lost, k *kept) []Lost {
	if k.lost == (Lost{}) || l.ran[k.madeBy] {
		return lost
	}
	return append(lost, k.lost)
}

// Current returns what has taken the place of a value that this load made, or the value itself.
func Current[T lua.LValue](l *Loaded, v T) T {
	if isObject(v) && l.replaced[v] != nil {
		return l.replaced[v].(T)
	}
	return v
}

func (l *Loaded) keep(keep map[*loadObject]*kept) {
	l.keepSharedTables(keep)
	l.replaced = make(map[any]any, len(keep))
	for x, k := range keep {
		if k.object != x.object {
			l.replaced[x.object] = k.object
		}
	}
	l.Close()
	clear(l.objects)
	for _, x := range l.list {
		k := keep[x]
		if k == nil {
			k = &kept{object: x.object}
		}
		l.update(x, k)
		x.object, l.objects[k.object] = k.object, x
	}
	for _, e := range l.envs {
		e.globals = Current(l, e.globals)
	}
	l.vm.watched.add(l.list)
}

// keepSharedTables is for a table that this load puts in bt.shared where a callback had made one.
func (l *Loaded) keepSharedTables(keep map[*loadObject]*kept) {
	taken := map[any]bool{}
	for _, k := range keep {
		taken[k.object] = true
	}
	queue := slices.DeleteFunc(slices.Clone(l.list), func(x *loadObject) bool { return !x.state || keep[x] == nil })
	for ; len(queue) > 0; queue = queue[1:] {
		for _, f := range queue[0].initial {
			x, there := l.find(f.value), getField(keep[queue[0]].object, f.key)
			if x != nil && x.state && keep[x] == nil && kindOf(there) == kindTable && !taken[there] && l.find(there) == nil {
				keep[x], taken[there], queue = &kept{object: there, hasState: true, state: true, length: -1}, true, append(queue, x)
			}
		}
	}
}

// update gives k's object the code of x's. They may be the same, and shared with other VMs.
func (l *Loaded) update(x *loadObject, k *kept) {
	newKeys := false
	for i, f := range x.initial {
		x.initial[i] = field{Current(l, f.key), Current(l, f.value)}
		newKeys = newKeys || isObject(f.key) && x.initial[i].key != f.key
	}
	switch made := x.object.(type) {
	case *lua.LFunction:
		l.updateFunction(k.object.(*lua.LFunction), made)
		return
	case *lua.LTable:
		table := k.object.(*lua.LTable)
		switch v := viewBehind(made); {
		case v != nil:
			v.backing = Current(l, v.backing)
			*table = *newView(v)
		case !k.hasState && newKeys:
			*table = lua.LTable{Metatable: made.Metatable}
		case !k.hasState:
			*table = *made
		case made.Metatable.Type() == lua.LTUserData: // the globals' link to their Env
			table.Metatable = made.Metatable
		}
	case *lua.Upvalue:
		if !k.hasState {
			k.object.(*lua.Upvalue).SetValue(made.Value())
		}
	}
	if k.hasState {
		l.merge(x, k)
		return
	}
	for _, f := range x.initial {
		setField(k.object, f.key, f.value)
	}
}

func (l *Loaded) updateFunction(fn, made *lua.LFunction) {
	if hasEnv(made) {
		made.Env = Current(l, made.Env)
		for i, u := range made.Upvalues {
			if old := l.replaced[u]; old != nil {
				made.Upvalues[i] = old.(*lua.Upvalue)
			}
		}
	}
	if fn != made {
		*fn = *made
	}
}

// merge gives an object the fields that the files now have, but for those that callbacks wrote.
func (l *Loaded) merge(x *loadObject, k *kept) {
	x.state = x.state || k.state && x.mayBeState()
	frozen := l.ran[k.madeBy]
	fromFiles, removed, now := setOf(k.fromFiles), setOf(k.removed), map[lua.LValue]bool{}
	merged := 0
	if !frozen {
		merged = mergeList(k, listOf(x.initial), fromFiles, x.state)
	}
	x.touch()
	for _, key := range k.removed {
		x.written[key] = true
	}
	for _, f := range x.initial {
		now[f.key] = true
		switch isThere := getField(k.object, f.key) != lua.LNil; {
		case removed[f.key] || isThere && !fromFiles[f.key]:
			x.written[f.key] = true
		case !frozen && !isItem(f.key, merged) && (!x.state || !isThere):
			setField(k.object, f.key, f.value)
		}
	}
	for _, key := range k.fromFiles {
		if !now[key] && !frozen && !x.state && !isItem(key, merged) {
			setField(k.object, key, lua.LNil)
		}
	}
	if x.state {
		x.written = nil
	}
}

func setOf(keys []lua.LValue) map[lua.LValue]bool {
	set := make(map[lua.LValue]bool, len(keys))
	for _, key := range keys {
		set[key] = true
	}
	return set
}
