package arena

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/btlua/btlua/host/world"
)

// actorTable finds actors by id, in memory that follows the number alive.
type actorTable struct {
	// entries is in the order of ids. Removal leaves a hole, until half are holes.
	entries []entry
	living  int
	// quick is indexed by an id's low bits. Where two ids share them, it holds the newer.
	quick []*actor
}

type entry struct {
	id    world.ActorID
	actor *actor
}

func (r *actorTable) get(id world.ActorID) *actor {
	if len(r.quick) > 0 {
		if found := *r.quickSlot(id); found != nil && found.id == id {
			return found
		}
	}
	if i, found := r.search(id); found {
		return r.entries[i].actor
	}
	return nil
}

func (r *actorTable) quickSlot(id world.ActorID) **actor {
	return &r.quick[id&world.ActorID(len(r.quick)-1)]
}

func (r *actorTable) search(id world.ActorID) (int, bool) {
	return slices.BinarySearchFunc(r.entries, id, func(e entry, id world.ActorID) int { return cmp.Compare(e.id, id) })
}

// add takes an actor whose id is higher than all before it.
func (r *actorTable) add(who *actor) {
	r.entries = append(r.entries, entry{who.id, who})
	if r.living++; r.living > len(r.quick) {
		r.rebuild()
	}
	*r.quickSlot(who.id) = who
}

func (r *actorTable) remove(who *actor) {
	i, _ := r.search(who.id)
	r.entries[i].actor = nil
	if slot := r.quickSlot(who.id); *slot == who {
		*slot = nil
	}
	if r.living--; len(r.entries) > 2*r.living+32 {
		r.rebuild()
	}
}

func (r *actorTable) rebuild() {
	old := r.entries
	r.entries = make([]entry, 0, r.living)
	r.quick = make([]*actor, 2<<bits.Len(uint(r.living)))
	for _, e := range old {
		if e.actor != nil {
			r.entries = append(r.entries, e)
			*r.quickSlot(e.id) = e.actor
		}
	}
}
