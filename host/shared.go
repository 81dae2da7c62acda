package host

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
)

// sharedName has the key's type in it, since during a reload the old and the new
// declaration are both in use.
func sharedName(k *sharedKey) string {
	return fmt.Sprintf("%q %v %q %q", k.name, k.key().Type, k.key().Values, k.mod)
}

// sharedSlot returns the host's one slot for a shared key.
func (h *Host) sharedSlot(d *declared) *slot {
	key, common := d.key, d.shared
	if h.options.replays == 1 {
		common = d.sharedV1
	}
	name := sharedName(common)
	if s := h.sharedKeys[name]; s != nil {
		return s
	}
	s := &slot{key: key, typ: key.Type, shared: true, apart: true, bit: sharedBit, initial: common.defaultOf(d), common: common, audience: &audience{}}
	if words, _ := blackboard.StoreSize(key); words > 0 {
		s.at = int32(len(h.shared.Words))
		h.shared.Words = append(h.shared.Words, make([]uint64, words)...)
	} else {
		s.at = int32(len(h.shared.Refs))
		h.shared.Refs = append(h.shared.Refs, nil)
	}
	h.shared.Put(key, s.at, s.initial)
	h.sharedKeys[name] = s
	return s
}

func (h *Host) sharedOf(l *Library) sharedKeys {
	if h.options.replays == 1 {
		return l.sharedV1
	}
	return l.shared
}

// sorted lists the keys in the order of their sharedName.
func (keys sharedKeys) sorted() []*sharedKey {
	byName := make(map[string]*sharedKey, len(keys))
	for _, k := range keys {
		byName[sharedName(k)] = k
	}
	list := make([]*sharedKey, 0, len(keys))
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		list = append(list, byName[name])
	}
	return list
}

// sharedValue is a shared key's value, with what a migration needs to find that key again.
type sharedValue struct {
	lineage
	mods  []string // as in a sharedKey
	value blackboard.Value
	// heirs are the keys of the present library that take the value.
	heirs []*sharedKey
}

// sharedValues lists a library's keys that are in use. It lists all that are renamed, or they
// would later take the value of a key that uses their old name again.
func (h *Host) sharedValues(l *Library) (values []sharedValue) {
	for _, k := range h.sharedOf(l).sorted() {
		if s := h.sharedKeys[sharedName(k)]; s != nil && s.common == k {
			values = append(values, sharedValue{lineage: k.lineage, mods: k.mods, value: h.shared.Load(s.key, s.at)})
		} else if len(k.former) > 0 {
			values = append(values, sharedValue{lineage: k.lineage, mods: k.mods, value: k.key().Default})
		}
	}
	return values
}

// moveSharedKeys takes the shared keys from an old library to the host's, and returns their values.
// The room of one that is gone stays, since a removed agent may use it.
func (h *Host) moveSharedKeys(old *Library) []sharedValue {
	values := h.sharedValues(old)
	for name, s := range h.sharedKeys {
		s.unheard, s.writer = false, nil // until it is posted again
		switch k := h.sharedOf(h.library)[qualified{s.common.mod, s.common.name}]; {
		case k == nil || sharedName(k) != name:
			h.shared.Put(s.key, s.at, s.key.Empty())
			delete(h.sharedKeys, name)
			*s.audience = audience{} // a game's Ref can outlast the key
		case k != s.common:
			s.common = k
			h.shared.Put(s.key, s.at, k.key().Default)
		}
	}
	h.findHeirs(values)
	h.restoreShared(values)
	return values
}

// findHeirs matches old values with the library's keys. Keys that have parted each get the
// value. Keys that have joined get that of the mod to which they now belong.
func (h *Host) findHeirs(values []sharedValue) {
	keys := h.sharedOf(h.library).sorted()
	old, now, byName := make([]lineage, len(values)), make([]lineage, len(keys)), map[string][]int{}
	for i, was := range values {
		old[i], byName[was.name] = was.lineage, append(byName[was.name], i)
	}
	for i, k := range keys {
		now[i] = k.lineage
	}
	find := func(heir int, name string) int {
		best, closest := none, 0
		for _, i := range byName[name] {
			if c := h.library.closeness(&values[i], keys[heir]); c > closest {
				best, closest = i, c
			}
		}
		return best
	}
	for heir, from := range inherit(old, now, find) {
		if from != none {
			values[from].heirs = append(values[from].heirs, keys[heir])
		}
	}
}

// closeness tells how surely an old value is that of a key, by their mods. It is 0 if they are unrelated.
func (l *Library) closeness(was *sharedValue, k *sharedKey) int {
	switch {
	case len(was.mods) == 0 || len(k.mods) == 0 || slices.Contains(was.mods, k.mod):
		return 3
	case slices.ContainsFunc(was.mods, func(mod string) bool { return slices.Contains(k.mods, mod) }):
		return 2
	case l.shared[qualified{was.mod, was.name}] == nil && l.relations.related(was.mod, k.mod): // the declaration has moved
		return 1
	}
	return 0
}

// restoreShared gives shared keys the values that they had before a migration.
func (h *Host) restoreShared(values []sharedValue) {
	for _, was := range values {
		var text string
		if len(was.heirs) == 0 {
			text = h.whyDropped(was, values)
		}
		kept := false
		for _, k := range was.heirs {
			if s := h.sharedSlot(k.declared[0]); fitsKey(s.key, was.value) {
				value, _ := s.key.Convert(was.value)
				h.shared.Put(s.key, s.at, value)
				kept = true
			} else {
				text = cmp.Or(text, fmt.Sprintf("the shared key %q is now %s, so it is reset", k.name, k.key().Describe()))
			}
		}
		if text != "" && !kept {
			h.Emit(trace.Event{Kind: trace.Warning, Code: "state-lost", Text: text})
		}
	}
}

// whyDropped words the warning for a value that no key takes. It returns "" if nothing is lost.
func (h *Host) whyDropped(was sharedValue, values []sharedValue) string {
	if namesakes := h.library.sharedV1[qualified{"", was.name}]; namesakes != nil {
		for _, d := range namesakes.declared {
			if !slices.Contains(was.mods, d.mod) || d.shared.mod == was.mod {
				continue
			}
			if slices.ContainsFunc(values, func(v sharedValue) bool { return slices.Contains(v.heirs, d.shared) && v.value.Equal(was.value) }) {
				return ""
			}
			return fmt.Sprintf("the shared key %q of the mod %q is now one with that of %q, so its own value is dropped", was.name, was.mod, d.shared.mod)
		}
	}
	return fmt.Sprintf("the shared key %q is gone, so its value is dropped", was.name)
}

// repostShared posts again the change of a shared key, for the keys that have taken its value.
func (h *Host) repostShared(p postingSnapshot, values []sharedValue) {
	at := slices.IndexFunc(values, func(v sharedValue) bool { return p.shared == qualified{v.mod, v.name} })
	if at < 0 {
		return
	}
	for _, k := range values[at].heirs {
		if s := h.sharedSlot(k.declared[0]); !s.unheard {
			s.unheard, s.writer = true, p.writer
			h.posted = append(h.posted, posting{nil, job{kind: jobNotify, key: s}})
		}
	}
}
