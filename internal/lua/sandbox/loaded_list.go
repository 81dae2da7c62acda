package sandbox

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// A list cannot be merged field by field: once callbacks or an edit have moved its items, that
// would double some, lose others and leave holes.

// listOf returns the values of the keys 1, 2, 3 and so on, up to the first that is missing.
func listOf(fields []field) (list []lua.LValue) {
	for _, f := range fields {
		if f.key == lua.LNumber(len(list)+1) {
			list = append(list, f.value)
		}
	}
	return list
}

// isItem tells whether a key is that of an item of a list with that length.
func isItem(key lua.LValue, length int) bool {
	index, whole := wholeKey(key)
	return whole && index <= length
}

// lengthIfList returns the length of a table whose whole keys are just those of a list, or else -1.
func lengthIfList(object any) (length int) {
	for f := range fieldsOf(object) {
		if index, whole := wholeKey(f.key); whole {
			if length++; index != length {
				return -1
			}
		}
	}
	return length
}

// mergeList gives a table the list that results from the kept one and the files' present one. It
// returns how many keys, from 1 on, it has dealt with.
func mergeList(k *kept, now []lua.LValue, fromFiles map[lua.LValue]bool, state bool) int {
	if k.length < 0 || len(k.list)+len(now) == 0 {
		return 0
	}
	var mine []lua.LValue
	changed := false
	for i := range k.length {
		mine = append(mine, getField(k.object, integer(i+1)))
		changed = changed || i < len(k.list) && !sameValue(mine[i], k.list[i])
	}
	merged := mine
	added, gone := without(now, k.list), without(k.list, now)
	switch shorter := len(mine) < len(k.list); {
	case state: // it only gains what it lacks
		if lacks := min(len(now)-len(mine), len(added)); !shorter && lacks > 0 {
			merged = slices.Concat(mine, added[len(added)-lacks:])
		}
	case shorter, changed && len(mine) > len(k.list), changed && len(without(mine, k.list)) == 0: // callbacks have moved items
		merged = append(without(mine, gone), added...)
	default:
		merged = fillAround(mine, now, len(k.list), fromFiles)
	}
	merged = slices.DeleteFunc(merged, func(v lua.LValue) bool { return v == lua.LNil })
	length := max(len(merged), k.length, len(now), len(k.list))
	for i := range length {
		if i < len(merged) {
			setField(k.object, integer(i+1), merged[i])
		} else {
			setField(k.object, integer(i+1), lua.LNil)
		}
	}
	return length
}

// fillAround leaves the items that callbacks wrote where they are, and gives the other places to
// the files' items. One that callbacks wrote among the first so many takes the place of the files'.
func fillAround(mine, now []lua.LValue, first int, fromFiles map[lua.LValue]bool) (merged []lua.LValue) {
	for i, item := range mine {
		switch {
		case i >= first || !fromFiles[integer(i+1)]:
			merged = append(merged, item)
		case i < len(now):
			merged = append(merged, now[i])
		}
	}
	return append(merged, now[min(first, len(now)):]...)
}

// without returns a list less some items, each of which is taken out once.
func without(list, items []lua.LValue) []lua.LValue {
	count := map[lua.LValue]int{}
	for _, item := range items {
		count[item]++
	}
	return slices.DeleteFunc(slices.Clone(list), func(item lua.LValue) bool {
		count[item]--
		return count[item] >= 0
	})
}
