package sandbox

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// The hash part holds every key outside the list part, in gopher-lua's own fields. A removed key
// keeps its place in the order, so that next can go on from it, and has that place again if it comes
// back. A place that holds nil belongs to no key.
const (
	hashKeyCost = 8 // instructions, for a new key

	// maxSearchedKeys is how many short keys are quicker to compare than to keep a map of their places.
	maxSearchedKeys = 8

	// maxDeadKeys is how many more removed keys than present ones a table may remember when it gains one.
	maxDeadKeys = 32

	// maxKeysOfEmpty is how many removed keys a hash part may remember when it has no others.
	maxKeysOfEmpty = 1024
)

func (l *tableLayout) hashed(key lua.LValue) lua.LValue {
	if name, isString := key.(lua.LString); isString {
		return orNil(l.strdict[string(name)])
	}
	if len(l.dict) == 0 {
		return lua.LNil
	}
	return orNil(l.dict[key])
}

func (l *tableLayout) hashedCount() int { return len(l.strdict) + len(l.dict) }

// setHashed stores or removes a key. It starts each map small, where gopher-lua would make room for 32.
func (l *tableLayout) setHashed(key, value lua.LValue) {
	before := l.hashedCount()
	switch name, isString := key.(lua.LString); {
	case isString && value == lua.LNil:
		delete(l.strdict, string(name))
	case value == lua.LNil:
		delete(l.dict, key)
	case isString && l.strdict == nil:
		l.strdict = map[string]lua.LValue{string(name): value}
	case isString:
		l.strdict[string(name)] = value
	case l.dict == nil:
		l.dict = map[lua.LValue]lua.LValue{key: value}
	default:
		l.dict[key] = value
	}
	if l.hashedCount() > before {
		if place, live := l.place(key), l.liveKeys(); live != nil && live.find(place) == nil {
			live.add(place, nil)
		}
	} else if value == lua.LNil && l.hashedCount() == 0 && len(l.keys) > maxKeysOfEmpty {
		l.releaseKeys()
	}
}

// placeOf finds a key's place in the order.
func (l *tableLayout) placeOf(key lua.LValue) (place int, known bool) {
	if l.k2i != nil {
		place, known = l.k2i[key]
		return place, known
	}
	place = slices.Index(l.keys, key)
	return max(place, 0), place >= 0
}

// place returns a key's place in the order, and gives it the last if it has none.
func (l *tableLayout) place(key lua.LValue) int {
	place, known := l.placeOf(key)
	if !known {
		place = len(l.keys)
		l.addPlace(key)
	}
	return place
}

// addPlace adds the last place, which with nil belongs to no key.
func (l *tableLayout) addPlace(key lua.LValue) {
	if l.keys == nil {
		l.keys = make([]lua.LValue, 0, 2)
	}
	l.keys = append(l.keys, key)
	from := len(l.keys) - 1
	if l.k2i == nil {
		if name, _ := key.(lua.LString); len(l.keys) <= maxSearchedKeys && len(name) < copiedPerInstruction {
			return
		}
		l.k2i, from = map[lua.LValue]int{}, 0
	}
	for place := from; place < len(l.keys); place++ {
		if l.keys[place] != lua.LNil {
			l.k2i[l.keys[place]] = place
		}
	}
}

// forgetKey frees the place of a removed key that now belongs to the list part.
func (l *tableLayout) forgetKey(key lua.LValue) {
	if place, known := l.placeOf(key); known {
		l.keys[place] = lua.LNil
		delete(l.k2i, key)
	}
}

func (l *tableLayout) mostlyDead() bool { return len(l.keys) > 2*l.hashedCount()+maxDeadKeys }

// dropDeadKeys forgets removed keys. It is done only when a table gains a key, because from then on
// Lua allows next to fail on a removed one.
func (l *tableLayout) dropDeadKeys() {
	old := *l
	l.keys, l.k2i, l.strdict, l.dict = nil, nil, nil, nil
	if extra := l.extra(); extra != nil {
		extra.liveKeys = nil
	}
	if old.hashedCount() == 0 {
		return
	}
	for _, key := range old.keys {
		if value := old.hashed(key); value != lua.LNil {
			l.setHashed(key, value)
		}
	}
}

// releaseKeys frees a hash part that has become empty. A loop may be at any of its keys, so an empty
// place stays, to tell next that keys were forgotten. Sparse keys above maxSparseIndex prevent it,
// since next could not tell a forgotten key from one of those.
func (l *tableLayout) releaseKeys() {
	if l.sparse().ceiling(maxSparseIndex+1) == nil {
		l.dropDeadKeys()
		l.addPlace(lua.LNil)
	}
}

func (l *tableLayout) released() bool { return len(l.keys) > 0 && l.keys[0] == lua.LNil }

func (l *tableLayout) liveKeys() *sortedMap {
	if extra := l.extra(); extra != nil {
		return extra.liveKeys
	}
	return nil
}

// nextKey returns the first entry from a place on, or LNil. Its work counts the keys that it looked at.
//
// Emptying a set by next(t) would pass all the removed keys each time. So after a few, a large table
// turns to an index of the places that may be in use. The index is not saved, so its upkeep is not
// charged here: it is a fixed amount for each store, which has paid.
func (l *tableLayout) nextKey(from int) (place int, value lua.LValue, work int) {
	const maxSearched, minIndexed = 8, 64
	for place = from; place < len(l.keys); place++ {
		if place-from == maxSearched && len(l.keys) >= minIndexed {
			if place, value = l.nextIndexedKey(place); value != lua.LNil {
				work += keyCost(l.keys[place])
			}
			return place, value, work
		}
		work += 2 + keyCost(l.keys[place])
		if value = l.hashed(l.keys[place]); value != lua.LNil {
			return place, value, work
		}
	}
	return place, lua.LNil, work
}

func (l *tableLayout) nextIndexedKey(from int) (place int, value lua.LValue) {
	live := l.liveKeys()
	if live == nil {
		live = &sortedMap{}
		for place, key := range l.keys {
			if l.hashed(key) != lua.LNil {
				live.add(place, nil)
			}
		}
		l.needExtra().liveKeys = live
	}
	for item := live.ceiling(from); item != nil; item = live.ceiling(from) {
		if value := l.hashed(l.keys[item.key]); value != lua.LNil {
			return item.key, value
		}
		live.remove(item.key)
	}
	return len(l.keys), lua.LNil
}
