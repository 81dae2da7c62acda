package host

import (
	"fmt"
	"maps"
	"slices"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
)

// sharedName has the key's type in it, since during a reload the old and the new
// declaration are both in use.
func sharedName(key *blackboard.Key) string {
	return fmt.Sprintf("%q %v %q", key.Name, key.Type, key.Values)
}

// sharedSlot returns the host's one slot for a shared key.
func (h *Host) sharedSlot(key *blackboard.Key) *slot {
	name := sharedName(key)
	if s := h.sharedKeys[name]; s != nil {
		return s
	}
	s := &slot{key: key, typ: key.Type, shared: true, bit: sharedBit, initial: key.Default}
	if words, _ := key.Size(); words > 0 {
		s.at = int32(len(h.shared.Words))
		h.shared.Words = append(h.shared.Words, make([]uint64, words)...)
	} else {
		s.at = int32(len(h.shared.Refs))
		h.shared.Refs = append(h.shared.Refs, nil)
	}
	h.shared.Put(key, s.at, key.Default)
	h.sharedKeys[name] = s
	return s
}

// sharedKey returns the declaration of a shared key, or nil.
func (l *Library) sharedKey(name string) *blackboard.Key {
	for _, t := range l.trees {
		if i, declared := t.keyIndex[name]; declared && t.Keys[i].Shared {
			return t.Keys[i]
		}
	}
	return nil
}

func (h *Host) sharedValues() (values []KeyValue) {
	for _, name := range slices.Sorted(maps.Keys(h.sharedKeys)) {
		s := h.sharedKeys[name]
		values = append(values, KeyValue{s.key.Name, h.shared.Load(s.key, s.at)})
	}
	return values
}

// dropSharedKeys forgets those that the library no longer declares as they were,
// and returns their values. Their room stays, since a removed agent may use it.
func (h *Host) dropSharedKeys() (values []KeyValue) {
	for _, name := range slices.Sorted(maps.Keys(h.sharedKeys)) {
		s := h.sharedKeys[name]
		if key := h.library.sharedKey(s.key.Name); key == nil || !key.Agrees(s.key) {
			values = append(values, KeyValue{s.key.Name, h.shared.Load(s.key, s.at)})
			h.shared.Put(s.key, s.at, s.key.Empty())
			delete(h.sharedKeys, name)
		}
	}
	return values
}

// restoreShared gives shared keys the values that they had before a migration.
func (h *Host) restoreShared(values []KeyValue) {
	for _, was := range values {
		text := fmt.Sprintf("the shared key %q is gone, so its value is dropped", was.Key)
		if key := h.library.sharedKey(was.Key); key != nil {
			if s := h.sharedSlot(key); fits(s, was.Value) {
				value, _ := key.Convert(was.Value)
				h.shared.Put(s.key, s.at, value)
				continue
			}
			text = fmt.Sprintf("the shared key %q is now %s, so it is reset", was.Key, key.Describe())
		}
		h.Emit(trace.Event{Kind: trace.Warning, Text: text})
	}
}
