package host

import (
	"iter"
	"maps"
	"slices"

	"github.com/btlua/btlua/host/blackboard"
)

func (a *Agent) held() iter.Seq[blackboard.Value] {
	return func(yield func(blackboard.Value) bool) {
		for _, p := range a.shape.parts {
			for _, s := range p.slots {
				if _, refs := s.key.Size(); refs > 0 && a.shape.holder(s) == s && !yield(a.load(s)) {
					return
				}
			}
		}
		if a.rare != nil {
			for _, m := range a.rare.messages {
				if !yield(m.payload) || !yield(blackboard.StringValue(m.name)) {
					return
				}
			}
		}
	}
}

// held yields the values of variable size in every agent's keys and waiting
// messages, so that their memory can be counted.
func (h *Host) held() iter.Seq[blackboard.Value] {
	return func(yield func(blackboard.Value) bool) {
		for _, name := range slices.Sorted(maps.Keys(h.sharedKeys)) {
			if s := h.sharedKeys[name]; !yield(h.shared.Load(s.key, s.at)) {
				return
			}
		}
		for _, p := range h.posted {
			if p.kind == jobSend && !yield(p.message.payload) {
				return
			}
		}
		for a := range h.Agents() {
			for v := range a.held() {
				if !yield(v) {
					return
				}
			}
		}
	}
}
