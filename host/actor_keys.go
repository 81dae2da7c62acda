package host

import (
	"slices"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
)

// holders knows which agents may have an actor in a key of their own. It is made when an
// actor is destroyed, only added to, and dropped once most of it may be stale.
type holders struct {
	agents map[world.ActorID][]int
	// squads has the same for the values that squads share, whose members come and go.
	squads map[world.ActorID][]*squadValue
	room   int
}

func (index *holders) noteSquad(v *squadValue) {
	if id := v.value.Actor(); id != 0 && index.agents != nil {
		index.squads[id] = append(index.squads[id], v)
		index.useRoom()
	}
}

func (index *holders) useRoom() {
	if index.room--; index.room < 0 {
		*index = holders{}
	}
}

// unlessGone returns a value, or unset for an actor that is gone.
func (h *Host) unlessGone(v blackboard.Value) blackboard.Value {
	if v.Type() == blackboard.Actor && h.Gone(v.Actor()) {
		return blackboard.Value{}
	}
	return v
}

// noteActorKey lets the part find its keys that can hold an actor.
func (p *part) noteActorKey(key *slot) {
	if key.key.Type == blackboard.Actor && !slices.Contains(p.actorSlots, key) {
		p.actorSlots = append(p.actorSlots, key)
	}
}

// put stores a key's value, and tells nobody.
func (a *Agent) put(s *slot, v blackboard.Value) {
	index := &a.host.holders
	if s.shared {
		a.host.shared.Put(s.key, s.at, v)
	} else if m := a.membership(s); m != nil {
		m.value = v
		index.noteSquad(m.squadValue)
	} else if a.store.Put(s.key, a.shape.at(s), v); v.Type() == blackboard.Actor && index.agents != nil {
		index.agents[v.Actor()] = append(index.agents[v.Actor()], a.id)
		index.useRoom()
	}
}

func (a *Agent) actorIn(s *slot) world.ActorID {
	if s.apart {
		return a.load(s).Actor()
	}
	return world.ActorID(a.store.Words[a.shape.at(s)])
}

func (h *Host) indexHolders() {
	h.holders = holders{agents: map[world.ActorID][]int{}, squads: map[world.ActorID][]*squadValue{}, room: 64 + 2*len(h.squadValues)}
	for _, v := range h.squadValues {
		h.holders.noteSquad(v)
	}
	for a := range h.Agents() {
		h.holders.room++
		for _, p := range a.shape.parts {
			for _, s := range p.actorSlots {
				if id := a.actorIn(s); id != 0 && !s.shared && a.membership(s) == nil {
					h.holders.agents[id] = append(h.holders.agents[id], a.id)
					h.holders.room++
				}
			}
		}
	}
}

// mayHold lists, in order, at least those agents that have a destroyed actor in a key.
func (h *Host) mayHold(actor world.ActorID) (agents []*Agent) {
	if !h.Gone(actor) { // then a watcher can still write it into any key
		h.countLooks(h.Len())
		return h.agents
	}
	if h.holders.agents == nil {
		h.indexHolders()
	}
	ids := h.holders.agents[actor]
	for _, s := range h.sharedKeys {
		if s.typ == blackboard.Actor && world.ActorID(h.shared.Words[s.at]) == actor {
			ids = append(ids, h.firstWith(s)) // one write clears it for all
		}
	}
	for _, v := range h.holders.squads[actor] {
		if len(v.members) > 0 && v.value.Actor() == actor {
			ids = append(ids, v.members[0].id) // one write clears it for all
		}
	}
	delete(h.holders.agents, actor)
	delete(h.holders.squads, actor)
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if a := h.Agent(id); a != nil {
			agents = append(agents, a)
		}
	}
	return agents
}

// firstWith returns the id of the first agent that has a shared key for actors, or 0.
func (h *Host) firstWith(shared *slot) (id int) {
	var lacks *shape
	looks := 0
	defer func() { h.countLooks(looks) }()
	for a := range h.Agents() {
		if looks++; a.shape == lacks {
			continue
		}
		for _, p := range a.shape.parts {
			if slices.ContainsFunc(p.actorSlots, func(s *slot) bool { return s.shared && s.at == shared.at }) {
				return a.id
			}
		}
		lacks = a.shape
	}
	return 0
}

// looksPerUnit is how many looks at agents are a unit of work, as one write is.
const looksPerUnit = 16

// countLooks counts looks at agents as work. Version 1 counted one at each, in forget.
func (h *Host) countLooks(agents int) {
	if h.options.replays != 1 {
		h.work += int64(agents) / looksPerUnit
	}
}

// forget clears every key of some agents that holds an actor which is gone.
func (h *Host) forget(agents []*Agent, gone func(world.ActorID) bool) {
	nesting := h.nesting
	h.nesting = min(nesting, maxNesting-1) // these writes must not be refused
	if h.options.replays == 1 {
		h.work += int64(len(h.agents)) / looksPerUnit
	}
	for _, a := range agents {
		for _, p := range a.shape.parts {
			for _, s := range p.actorSlots {
				if id := a.actorIn(s); id == 0 || a.removed || !gone(id) {
					continue
				}
				if h.countLooks(looksPerUnit); a.write(s, blackboard.Value{}, nil) != nil {
					a.forgetAnswers(a.shape.holder(s).bit)
					a.put(s, blackboard.Value{}) // the limit on posts refused the write, so no watcher is told
				}
			}
		}
	}
	h.nesting = nesting
}
