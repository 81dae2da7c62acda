package host

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
)

// A key with shared = "squad" has one value for each squad. The key that it names is its
// selector. The agent's own store has the value for when the selector is empty.

// maxEmptySquads is how many values are sure to be kept for squads that have no members left.
const maxEmptySquads = 4096

// squadName is a selector's value, in a form that can be the key of a map.
type squadName struct {
	text    string
	bits    uint64
	isActor bool
}

func squadNameOf(v blackboard.Value) squadName {
	if v.Type() == blackboard.Actor {
		return squadName{bits: uint64(v.Actor()), isActor: true}
	}
	if text := v.Text(); text != "" {
		return squadName{text: text}
	}
	return squadName{bits: math.Float64bits(numberOf(v))}
}

func numberOf(v blackboard.Value) float64 {
	if v.Bool() {
		return 1
	}
	return v.Number()
}

type squadID struct {
	key  *sharedKey
	name squadName
}

// A squadValue is what one key holds for one squad.
type squadValue struct {
	key             *sharedKey
	selector, value blackboard.Value
	members         []*Agent // by id
	// serial orders the values by when they were made, or last left by everyone.
	serial int64

	// writes counts the changes. The last was by the node by of the agent writer; either may be missing.
	writes uint32
	writer int
	by     *site
	// untold lists the members to whom no change was posted in the round of delivery postedIn.
	untold   []*Agent
	postedIn int64
}

// squads is a host's share of all this.
type squads struct {
	squadValues map[squadID]*squadValue
	emptySquads int
	squadSerial int64
}

// A membership ties one of an agent's keys, given as its holder, to a squad's value.
type membership struct {
	slot *slot
	*squadValue
	// seen is the last of the writes that the agent's kept answers and its trace have allowed for.
	seen uint32
}

// membership returns nil while the agent has the key to itself.
func (a *Agent) membership(s *slot) *membership {
	if s.selector == nil || a.rare == nil {
		return nil
	}
	s = a.shape.holder(s)
	for i := range a.rare.squads {
		if m := &a.rare.squads[i]; m.slot == s {
			return m
		}
	}
	return nil
}

func (h *Host) squadValue(key *sharedKey, selector blackboard.Value) *squadValue {
	id := squadID{key, squadNameOf(selector)}
	v := h.squadValues[id]
	if v == nil {
		if h.squadValues == nil {
			h.squadValues = map[squadID]*squadValue{}
		}
		h.squadSerial++
		h.emptySquads++
		v = &squadValue{key: key, selector: selector, value: key.key().Default, serial: h.squadSerial, postedIn: none}
		h.squadValues[id] = v
	}
	return v
}

func byID(a, b *Agent) int { return a.id - b.id }

func (a *Agent) joinSquad(s *slot, selector blackboard.Value) {
	h := a.host
	v := h.squadValue(s.common, selector)
	if len(v.members) == 0 {
		h.emptySquads--
		v.value = h.unlessGone(v.value)
		h.holders.noteSquad(v)
	}
	at, _ := slices.BinarySearchFunc(v.members, a, byID)
	v.members = slices.Insert(v.members, at, a)
	if v.postedIn == h.round {
		v.untold = append(v.untold, a)
	}
	a.more().squads = append(a.more().squads, membership{s, v, v.writes})
}

func (a *Agent) leaveSquad(s *slot) {
	h, v := a.host, a.membership(s).squadValue
	a.rare.squads = slices.DeleteFunc(a.rare.squads, func(m membership) bool { return m.slot == s })
	at, _ := slices.BinarySearchFunc(v.members, a, byID)
	if v.members = slices.Delete(v.members, at, at+1); len(v.members) > 0 {
		return
	}
	if v.value.Equal(v.key.key().Default) || !h.unlessGone(v.selector).IsSet() {
		delete(h.squadValues, squadID{v.key, squadNameOf(v.selector)})
		return
	}
	h.squadSerial++
	v.serial, v.members, v.untold, v.postedIn = h.squadSerial, nil, nil, none
	if h.emptySquads++; h.emptySquads == 2*maxEmptySquads {
		for _, old := range h.allSquadValues() {
			if len(old.members) == 0 && h.emptySquads > maxEmptySquads {
				delete(h.squadValues, squadID{old.key, squadNameOf(old.selector)})
				h.emptySquads--
			}
		}
	}
}

func (a *Agent) leaveSquads() {
	for a.rare != nil && len(a.rare.squads) > 0 {
		a.leaveSquad(a.rare.squads[0].slot)
	}
}

func (h *Host) allSquadValues() []*squadValue {
	return slices.SortedFunc(maps.Values(h.squadValues), func(a, b *squadValue) int { return cmp.Compare(a.serial, b.serial) })
}

// regroup puts the agent in the squads that its selectors name. It tells nobody, and
// returns the keys whose values differ now.
func (a *Agent) regroup() (changed []*slot) {
	for _, p := range a.shape.parts {
		for _, s := range p.squadSlots {
			if a.removed || a.shape.holder(s) != s {
				continue
			}
			selector, m, was := a.load(s.selector), a.membership(s), a.load(s)
			if m != nil && selector.IsSet() && squadNameOf(m.selector) == squadNameOf(selector) {
				continue
			}
			missed := m != nil && m.seen != m.writes
			if m != nil {
				a.leaveSquad(s)
			}
			if selector.IsSet() {
				a.joinSquad(s, selector)
			} else {
				a.put(s, a.host.unlessGone(a.load(s))) // nothing cleared it while it was out of sight
			}
			if missed || !a.load(s).Equal(was) {
				changed = append(changed, s)
			}
		}
	}
	return changed
}

// selectorChanged is Agent.changed for a selector. All the keys have their new values
// before any watcher is told.
func (a *Agent) selectorChanged(selector *slot, by *site) (err error) {
	keys := slices.Insert(a.regroup(), 0, selector)
	for _, s := range keys {
		a.noteChange(s, by)
	}
	for _, s := range keys {
		err = cmp.Or(err, a.tellWatchers(s))
	}
	return err
}

// tellSquad arranges for the other members to hear of a write, as the frame ends. However
// many of them write, each is posted the change once.
func (a *Agent) tellSquad(m *membership, by *site) {
	h, v := a.host, m.squadValue
	v.writes++
	m.seen, v.writer, v.by = v.writes, 0, by
	h.sharedWrites++
	if h.active != nil {
		v.writer = h.active.id
		h.active.syncShared()
	}
	if v.postedIn != h.round {
		v.postedIn, v.untold = h.round, append(v.untold[:0], v.members...)
	}
	v.untold = slices.DeleteFunc(v.untold, func(other *Agent) bool {
		if other == a || other.rare == nil { // changed sees to the one whose key was written
			return other != a
		}
		if i := slices.IndexFunc(other.rare.squads, func(its membership) bool { return its.squadValue == v }); i >= 0 {
			h.wakeIfTicking(other)
			h.posted = append(h.posted, posting{other, job{kind: jobNotify, key: other.rare.squads[i].slot}})
		}
		return true
	})
}

// syncSquads catches up with what other members have written. The trace gets only the
// values that the agent could have seen, so a squad's events do not grow with its square.
func (a *Agent) syncSquads() {
	for i := range a.rare.squads {
		m := &a.rare.squads[i]
		if m.seen == m.writes {
			continue
		}
		if m.seen = m.writes; a.keeps&m.slot.bit != 0 {
			a.forgetAnswers(m.slot.bit)
		}
		if a.traced {
			e := a.setEvent(m.slot, m.value, m.by)
			if m.writer != a.id {
				e.Writer = m.writer
			}
			a.host.options.Trace(e)
		}
	}
}

// label names a squad in a trace.
func (v *squadValue) label(h *Host) string { return fmt.Sprint(v.selector.Plain(h.ActorName)) }

// savedSquad is a squadValue with what a migration needs to find its key again.
type savedSquad struct {
	lineage
	selectorName    string
	selector, value blackboard.Value
}

func (h *Host) savedSquads() (list []savedSquad) {
	for _, v := range h.allSquadValues() {
		list = append(list, savedSquad{v.key.lineage, v.key.key().Squad, v.selector, v.value})
	}
	return list
}

// restoreSquads gives the library's keys the values that squads had before a migration.
// The agents join them afterwards.
func (h *Host) restoreSquads(saved []savedSquad) {
	h.squads, h.holders = squads{}, holders{}
	heirs := map[[3]string]*sharedKey{}
	for _, was := range saved {
		name := [3]string{was.mod, was.name, was.selectorName}
		heir, known := heirs[name]
		if !known {
			heir = h.library.squadHeir(&was)
			text := fmt.Sprintf("no squad shares the key %q any more, so their values are dropped", was.name)
			if heir != nil && !fitsKey(heir.key(), was.value) {
				heir, text = nil, fmt.Sprintf("the key %q is now %s, so it is reset", heir.name, heir.key().Describe())
			}
			if heirs[name] = heir; heir == nil {
				h.Emit(trace.Event{Kind: trace.Warning, Code: "state-lost", Text: text})
			}
		}
		if heir != nil && was.selector.IsSet() && fitsKey(heir.key(), was.value) {
			h.squadValue(heir, was.selector).value, _ = heir.key().Convert(was.value)
		}
	}
}

// squadHeir returns the key that takes a squad's old value, or nil. The name counts for more
// than the mod, and that for more than the selector, which may have been renamed.
func (l *Library) squadHeir(was *savedSquad) (heir *sharedKey) {
	best := 0
	for _, k := range l.squadKeys {
		renamed := slices.Contains(k.former, was.name) && !slices.Contains(was.former, k.name)
		if k.name != was.name && !renamed || !l.relations.related(k.mod, was.mod) {
			continue
		}
		if score := 1 + int(4*boolWord(k.name == was.name)+2*boolWord(k.mod == was.mod)+boolWord(k.key().Squad == was.selectorName)); score > best {
			heir, best = k, score
		}
	}
	return heir
}
