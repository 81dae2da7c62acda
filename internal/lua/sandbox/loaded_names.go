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

const maxNames = 12

// byPosition is the bit of a name whose way passes a position in a list. Such a name counts half.
const byPosition = 1

func weight(name uint64) int { return 2 - int(name&byPosition) }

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
		x.names, x.print, x.labels = nil, 0, l.labelsOf(x)
		for _, name := range x.roots {
			give(x, name&^byPosition, -1)
		}
	}
	// A local with a name of its own keeps one way through a function, in case it gets a namesake.
	room := map[*loadObject]int{}
	for name, x := range l.namedVariables() {
		give(x, name&^byPosition, -1)
		room[x] = len(x.names) + 1
	}
	follow := func(from int, s step) {
		if x := s.to; x.roots == nil && len(x.names) < cmp.Or(room[x], maxNames) && !leadsBack(queue, from, x) {
			give(x, compile.Mix(queue[from].name, s.name)&^byPosition|(queue[from].name|s.name)&byPosition, from)
		}
	}
	steps := map[*loadObject][]step{}
	for next, keyed := 0, 0; next < len(queue); {
		for ; next < len(queue); next++ {
			x := queue[next].object
			if _, known := steps[x]; !known {
				steps[x] = l.stepsFrom(x)
			}
			for _, s := range steps[x] {
				follow(next, s)
			}
		}
		// What lies under an object as its key goes by that one's names, which are known only now.
		for ; keyed < next; keyed++ {
			for _, s := range l.stepsByKey(queue[keyed].object) {
				follow(keyed, s)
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

// namedVariables names a file-level local by its file, and also without, so that it can move to
// another. A closure's own variable goes by the closure's code. A name that fits two is left out.
func (l *Loaded) namedVariables() iter.Seq2[uint64, *loadObject] {
	var names []uint64
	owners := map[uint64]*loadObject{}
	for _, x := range l.list {
		fn, _ := x.object.(*lua.LFunction)
		if !hasEnv(fn) {
			continue
		}
		for i, u := range fn.Upvalues {
			variable, info := l.objects[u], compile.InfoOf(fn.Proto)
			if variable == nil {
				continue
			}
			inMod := nameBelow(nameBelow(1, envOf(fn).mod), fn.Proto.DbgUpvalues[i])
			fitting := []uint64{nameBelow(inMod, info.File), inMod}
			if !info.FileLevel[i] {
				fitting = []uint64{compile.Mix(inMod, info.Deep)}
			}
			for _, name := range fitting {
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

// A step leads from one object to another. Its name has the bit byPosition.
type step struct {
	to   *loadObject
	name uint64
}

func (l *Loaded) stepsFrom(x *loadObject) (steps []step) {
	var items []*loadObject
	if fn, _ := x.object.(*lua.LFunction); hasEnv(fn) {
		for i, u := range fn.Upvalues {
			steps = append(steps, step{l.find(u), nameBelow(0, fn.Proto.DbgUpvalues[i]) &^ byPosition})
		}
	}
	length := len(listOf(x.initial))
	for _, f := range x.initial {
		switch {
		case isObject(f.key):
			items = append(items, cmp.Or(l.find(f.key), l.find(f.value)))
		case isItem(f.key, length):
			items = append(items, l.find(f.value))
		default:
			to := l.find(f.value)
			if to != nil && to.standsFor != nil {
				to = to.standsFor
			}
			steps = append(steps, step{to, hashValue(f.key) &^ byPosition})
		}
	}
	return slices.DeleteFunc(append(steps, stepsToItems(items)...), func(s step) bool { return s.to == nil })
}

// stepsToItems is for what has no name of its own. An edit can insert, remove and move such items,
// so each goes by a string that only it has, such as name = "inn", and by its content. Its position
// counts only while their number stays the same.
func stepsToItems(items []*loadObject) (steps []step) {
	owners, twins := map[uint64]int{}, map[uint64]uint64{}
	for _, x := range items {
		for i := 0; x != nil && i < len(x.labels); i++ {
			owners[x.labels[i]]++
		}
	}
	for i, x := range items {
		if x == nil {
			continue
		}
		if own := slices.IndexFunc(x.labels, func(label uint64) bool { return owners[label] == 1 }); own >= 0 {
			steps = append(steps, step{x, x.labels[own] &^ byPosition})
		}
		twins[x.fingerprint()]++
		steps = append(steps, step{x, compile.Mix(x.fingerprint(), twins[x.fingerprint()]) &^ byPosition},
			step{x, compile.Mix(uint64(i), uint64(len(items))) | byPosition})
	}
	return steps
}

func (l *Loaded) stepsByKey(x *loadObject) (steps []step) {
	for _, f := range x.initial {
		if key, value := l.find(f.key), l.find(f.value); key != nil && value != nil {
			for _, name := range key.names[:min(len(key.names), 2)] {
				steps = append(steps, step{value, name})
			}
		}
	}
	return steps
}

// labelsOf hashes the strings that tell a table or a closure from others of its kind, the likeliest first.
func (l *Loaded) labelsOf(x *loadObject) (labels []uint64) {
	if fn, _ := x.object.(*lua.LFunction); hasEnv(fn) {
		for i, u := range fn.Upvalues {
			if v := l.find(u); v != nil && !compile.InfoOf(fn.Proto).FileLevel[i] && len(v.initial) > 0 && v.initial[0].value.Type() == lua.LTString {
				labels = append(labels, hashValue(v.initial[0].value))
			}
		}
		return append(labels, nameBelow(nameBelow(0, envOf(fn).mod), compile.InfoOf(fn.Proto).File))
	}
	for _, f := range x.initial {
		if label := compile.Mix(hashValue(f.key), hashValue(f.value)); f.key == lua.LString("name") || f.key == lua.LString("id") {
			labels = slices.Insert(labels, 0, label)
		} else if f.value.Type() == lua.LTString && len(labels) < maxNames {
			labels = append(labels, label)
		}
	}
	return labels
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
			for _, label := range x.labels {
				x.print += label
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

func (x *loadObject) weight() (sum int) {
	for _, name := range x.names {
		sum += weight(name)
	}
	return sum
}

// match returns the object of this load that each earlier one has become, or nil. Of those that
// share a name, it prefers one that is unchanged, and then one with few names that are another's.
func (l *Loaded) match(earlier []identity) []*loadObject {
	l.giveNames()
	type candidate struct {
		earlier, changed, shared, all int
		object                        *loadObject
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
				candidates[first+known].shared += weight(name)
			} else {
				candidates = append(candidates, candidate{i, pick(x.fingerprint() == id.fingerprint, 0, 1), weight(name), x.weight(), x})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int {
		return cmp.Or(a.changed-b.changed, b.shared*a.all-a.shared*b.all, b.shared-a.shared)
	})
	matches, taken := make([]*loadObject, len(earlier)), map[*loadObject]bool{}
	for _, c := range candidates {
		if matches[c.earlier] == nil && !taken[c.object] {
			matches[c.earlier], taken[c.object] = c.object, true
		}
	}
	return matches
}
