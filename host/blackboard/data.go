package blackboard

import (
	"cmp"
	"slices"
	"strings"
)

// Data is the content of a table value: a list and further entries, as a Lua
// table has. Nobody may change it once it is in a Value.
type Data struct {
	List []Value
	// Entries are in the order of their keys, which are bools, numbers, strings
	// or actors.
	Entries []Entry

	size, depth int
}

// valueBytes is what Size counts for a value, apart from its text.
const valueBytes = 48

// Size estimates the bytes that the value would take if it were copied in full.
// Tables can share their parts, so it can be far more than it does take.
func (v Value) Size() int {
	size := valueBytes + len(v.Text())
	for _, tag := range v.Tags() {
		size += valueBytes + len(tag)
	}
	if data := v.Data(); data != nil {
		size += data.size
	}
	return size
}

// Depth tells how deep tables are nested in the value; 0 if it is no table.
func (v Value) Depth() int {
	if data := v.Data(); data != nil {
		return data.depth + 1
	}
	return 0
}

// Entry is a value in a table, with its key.
type Entry struct{ Key, Value Value }

// TableValue returns a table, which takes over both slices.
func TableValue(list []Value, entries []Entry) Value {
	slices.SortFunc(entries, func(a, b Entry) int { return compareKeys(a.Key, b.Key) })
	data := &Data{List: list, Entries: entries}
	for _, item := range list {
		data.count(item)
	}
	for _, e := range entries {
		data.count(e.Key)
		data.count(e.Value)
	}
	return Value{typ: Table, ref: data}
}

func (d *Data) count(part Value) {
	d.depth = max(d.depth, part.Depth())
	if inner := part.Data(); inner != nil {
		d.size += valueBytes + inner.size
	} else {
		d.size += part.Size()
	}
}

// Get returns the entry with a string key, or unset.
func (d *Data) Get(name string) Value {
	i, found := slices.BinarySearchFunc(d.Entries, StringValue(name), func(e Entry, key Value) int {
		return compareKeys(e.Key, key)
	})
	if !found {
		return Value{}
	}
	return d.Entries[i].Value
}

func compareKeys(a, b Value) int {
	switch {
	case a.typ != b.typ && (a.typ|b.typ)&^Number != 0:
		return cmp.Compare(a.typ, b.typ)
	case a.typ == String:
		return strings.Compare(a.Text(), b.Text())
	case a.typ == Actor:
		return cmp.Compare(a.Actor(), b.Actor())
	}
	return cmp.Compare(a.x, b.x)
}

func (d *Data) equal(e *Data) bool {
	return d == e || slices.EqualFunc(d.List, e.List, Value.Equal) &&
		slices.EqualFunc(d.Entries, e.Entries, func(a, b Entry) bool {
			return a.Key.Equal(b.Key) && a.Value.Equal(b.Value)
		})
}
