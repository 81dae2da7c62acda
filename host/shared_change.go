package host

import "slices"

// An audience has the agents that a write of one shared key may concern. They add
// themselves, and a write drops those that it turns out not to concern any more.
type audience struct {
	// readers have kept an answer, or gone to sleep, on the strength of the key's value.
	readers agentSet
	// watchers have begun to watch the key.
	watchers agentSet
}

// dependOnShared notes that a decorator's answer depends on a shared key.
func (a *Agent) dependOnShared(d *site, key *slot) {
	if !slices.Contains(d.sharedReads, key) {
		d.sharedReads = append(d.sharedReads, key)
	}
	key.audience.readers.include(a.index)
}

// idleOnShared has the agent woken by the shared keys that a node's Poll can read.
func (a *Agent) idleOnShared(s *site) {
	if !s.hooks.pollsOnlyArgs {
		for _, p := range a.shape.parts {
			for _, key := range p.sharedSlots {
				key.audience.readers.include(a.index)
			}
		}
		return
	}
	for _, arg := range s.node.Args {
		if arg.Key != nil && s.slots[arg.key].shared {
			s.slots[arg.key].audience.readers.include(a.index)
		}
	}
}

// shareChange arranges for the other agents to hear of a write to a shared key.
func (a *Agent) shareChange(s *slot) {
	h := a.host
	heard := a // the one agent that need not be told again, if any
	if h.active != nil && h.active != a {
		heard = nil
	}
	if s.unheard && s.writer != heard {
		heard = nil // two agents wrote the key, so both must be told
	}
	if !s.unheard {
		h.posted = append(h.posted, posting{nil, job{kind: jobNotify, key: s}})
	}
	s.unheard, s.writer = true, heard
	if h.options.replays == 1 {
		h.wakeAsInVersion1(s)
		return
	}
	readers := &s.audience.readers
	for i := readers.take(0); i >= 0; i = readers.take(i) {
		h.agents[i].sharedChanged(s)
	}
}

// sharedChanged has a reader of a shared key look at it again in its next turn.
func (a *Agent) sharedChanged(key *slot) {
	for _, pos := range a.live {
		if slices.Contains(a.shape.site(pos).sharedReads, key) {
			a.flags[pos] &^= isAnswered
		}
	}
	if a.ticking > 0 && a != a.host.active {
		a.wake()
	}
}

// notifyAll tells the watchers of a shared key of its change.
func (h *Host) notifyAll(s *slot) {
	writer := s.writer
	s.unheard, s.writer = false, nil
	if h.options.replays == 1 {
		h.notifyAsInVersion1(s, writer)
		return
	}
	watchers := &s.audience.watchers
	for i := watchers.after(none); i != pastAll; i = watchers.after(i) {
		if a := h.agents[i]; a.removed || !a.hasWatcher(s) {
			watchers.remove(i)
		} else if a != writer {
			_ = a.act(job{kind: jobNotify, key: s}) // cannot fail between agents' turns
		}
	}
}

// renumber follows a compaction. was lists the agents by the indices that they had.
func (au *audience) renumber(was []*Agent) {
	for _, set := range [...]*agentSet{&au.readers, &au.watchers} {
		old := *set
		*set = agentSet{}
		for i := old.take(0); i >= 0; i = old.take(i) {
			if !was[i].removed {
				set.include(was[i].index)
			}
		}
	}
}
