package sandbox

import (
	"cmp"
	"encoding/binary"
	"hash/fnv"
	"iter"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/lua/compile"
)

// Each load makes its objects anew, so they are matched by name. A name is the hash of a way to the
// object from a root or from a file-level local. An edit can add a way, remove one, or point it
// elsewhere, so an object has several names, and goes to the candidate that fits them best.

const maxNames = 8

func nameBelow(parent uint64, step string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write(append(binary.LittleEndian.AppendUint64(make([]byte, 0, 64), parent), step...))
	return hash.Sum64()
}

// naming is one name of an object, and the name that it was made from.
type naming struct {
	object *loadObject
	name   uint64
	from   int // an index among the namings, or -1
}

// giveNames goes by the initial fields alone, so that names do not depend on what has been played.
func (l *Loaded) giveNames() {
	if l.byName != nil {
		return
	}
	l.byName = make(map[uint64]*loadObject, 2*len(l.list))
	var queue []naming
	give := func(x *loadObject, name uint64, from int) {
		if l.byName[name] == nil {
			l.byName[name], x.names, queue = x, append(x.names, name), append(queue, naming{x, name, from})
		}
	}
	for _, x := range l.list {
		x.names = nil
		for _, name := range x.roots {
			give(x, name, -1)
		}
	}
	// A local with a name of its own keeps one way through a function, in case it gets a namesake.
	room := map[*loadObject]int{}
	for name, x := range l.fileLevelLocals() {
		give(x, name, -1)
		room[x] = len(x.names) + 1
	}
	for i := 0; i < len(queue); i++ {
		for step, x := range l.stepsFrom(queue[i].object) {
			if x.roots == nil && len(x.names) < cmp.Or(room[x], maxNames) && !leadsBack(queue, i, x) {
				give(x, compile.Mix(queue[i].name, step), i)
			}
		}
	}
}

// leadsBack finds short cycles, such as T.__index, whose names would crowd out useful ones.
func leadsBack(queue []naming, from int, x *loadObject) bool {
	for steps := 0; from >= 0 && steps < maxNames; from, steps = queue[from].from, steps+1 {
		if queue[from].object == x {
			return true
		}
	}
	return false
}

// fileLevelLocals names each by its file, and also without, so that it can move to another. A name
// that would fit two variables is left out.
func (l *Loaded) fileLevelLocals() iter.Seq2[uint64, *loadObject] {
	var names []uint64
	owners := map[uint64]*loadObject{}
	for _, x := range l.list {
		fn, _ := x.object.(*lua.LFunction)
		if fn == nil || !isScript(fn) {
			continue
		}
		for i, u := range fn.Upvalues {
			variable, info := l.objects[u], compile.InfoOf(fn.Proto)
			if variable == nil || !info.FileLevel[i] {
				continue
			}
			inMod := nameBelow(nameBelow(1, envOf(fn).mod), fn.Proto.DbgUpvalues[i])
			for _, name := range [...]uint64{nameBelow(inMod, info.File), inMod} {
				if owner, taken := owners[name]; !taken {
					owners[name], names = variable, append(names, name)
				} else if owner != variable {
					owners[name] = nil
				}
			}
		}
	}
	return func(yield func(uint64, *loadObject) bool) {
		for _, name := range names {
			if owners[name] != nil && !yield(name, owners[name]) {
				return
			}
		}
	}
}

// stepsFrom yields the objects that x leads to. What has only a position is also known by its
// content, since an edit can insert something before it.
func (l *Loaded) stepsFrom(x *loadObject) iter.Seq2[uint64, *loadObject] {
	return func(yield func(uint64, *loadObject) bool) {
		more := true
		step := func(v any, name uint64, byPosition bool) {
			to := l.find(v)
			if more = more && (to == nil || yield(name, to)); more && to != nil && byPosition {
				more = yield(to.fingerprint(), to)
			}
		}
		if fn, _ := x.object.(*lua.LFunction); fn != nil && isScript(fn) {
			for i, u := range fn.Upvalues {
				step(u, nameBelow(0, fn.Proto.DbgUpvalues[i]), false)
			}
		}
		var objectKeys uint64
		for _, f := range x.initial {
			if isObject(f.key) {
				objectKeys++
				step(f.key, compile.Mix(1, objectKeys), true)
				step(f.value, compile.Mix(2, objectKeys), true)
			} else if isObject(f.value) {
				step(f.value, hashValue(f.key), f.key.Type() == lua.LTNumber)
			}
		}
	}
}

// hashValue tells objects apart only by their type.
func hashValue(v lua.LValue) uint64 {
	if isObject(v) {
		return uint64(v.Type())
	}
	return nameBelow(uint64(v.Type()), v.String())
}

// fingerprint is a hash of the object as loading left it, without the objects within it.
func (x *loadObject) fingerprint() uint64 {
	if x.print == 0 {
		switch object := x.object.(type) {
		case *lua.LFunction:
			if !object.IsG {
				x.print = compile.InfoOf(object.Proto).Deep
			}
		default:
			for _, f := range x.initial {
				x.print += compile.Mix(hashValue(f.key), hashValue(f.value))
			}
		}
		x.print = x.print<<kindBits | uint64(kindOf(x.object))
	}
	return x.print
}

// The kinds of load-time object. They are the low bits of a fingerprint, which saves hold.
const (
	kindTable = iota + 1
	kindView
	kindFunction
	kindUserData
	kindVariable

	kindBits = 3
	kindMask = 1<<kindBits - 1
)

func kindOf(object any) int {
	switch object := object.(type) {
	case *lua.LTable:
		return pick(viewBehind(object) == nil, kindTable, kindView)
	case *lua.LFunction:
		return kindFunction
	case *lua.LUserData:
		return kindUserData
	}
	return kindVariable
}

// identity is what is known of an object of an earlier load.
type identity struct {
	names       []uint64
	fingerprint uint64
}

func (l *Loaded) identityOf(x *loadObject) identity {
	l.giveNames()
	return identity{x.names, x.fingerprint()}
}

// match returns the object of this load that each earlier one has become, or nil. Of those that
// share a name, it prefers one that is unchanged, and then one with few names that are another's.
func (l *Loaded) match(earlier []identity) []*loadObject {
	l.giveNames()
	type candidate struct {
		earlier, changed, shared int
		object                   *loadObject
	}
	var candidates []candidate
	for i, id := range earlier {
		first := len(candidates)
		for _, name := range id.names {
			x := l.byName[name]
			if x == nil || x.fingerprint()&kindMask != id.fingerprint&kindMask {
				continue
			}
			if known := slices.IndexFunc(candidates[first:], func(c candidate) bool { return c.object == x }); known >= 0 {
				candidates[first+known].shared++
			} else {
				candidates = append(candidates, candidate{i, pick(x.fingerprint() == id.fingerprint, 0, 1), 1, x})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int {
		return cmp.Or(a.changed-b.changed, b.shared*len(a.object.names)-a.shared*len(b.object.names), b.shared-a.shared)
	})
	matches, taken := make([]*loadObject, len(earlier)), map[*loadObject]bool{}
	for _, c := range candidates {
		if matches[c.earlier] == nil && !taken[c.object] {
			matches[c.earlier], taken[c.object] = c.object, true
		}
	}
	return matches
}
