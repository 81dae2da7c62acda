package arena

import (
	"cmp"
	"iter"
	"slices"

	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/fault"
)

// actor is plain data down to its links, and names other actors only by id.
type actor struct {
	id world.ActorID
	world.Actor
	props     []world.Argument // sorted by name
	move      move
	focus     [world.TaskFocus + 1]focus
	animation animation
	paused    bool
	pausedAt  float64 // on the arena's clock

	// Its links into the arena's indexes.
	bucket         int
	previous, next *actor
	active         bool
	// Those that are moving to an actor form a list. chaserLink is what points to this one there.
	firstChaser, nextChaser *actor
	chaserLink              **actor
}

func byID(p, q *actor) int { return cmp.Compare(p.id, q.id) }

var errGone = fault.New("destroyed-actor", "the actor no longer exists")

// Actor returns how an actor stands, or false if it does not exist.
func (a *Arena) Actor(id world.ActorID) (world.Actor, bool) {
	if who := a.actors.get(id); who != nil {
		return who.Actor, true
	}
	return world.Actor{}, false
}

// Find returns the living actor that has a name, or 0.
func (a *Arena) Find(name string) world.ActorID { return a.named[name] }

// All yields the living actors in the order of their ids. The loop may destroy
// and spawn actors; it does not meet those that it spawns.
func (a *Arena) All() iter.Seq[world.ActorID] {
	return func(yield func(world.ActorID) bool) {
		r, last := &a.actors, a.lastActor
		for i := 0; i < len(r.entries) && r.entries[i].id <= last; {
			e := r.entries[i]
			if e.actor != nil && !yield(e.id) {
				return
			}
			if i < len(r.entries) && r.entries[i].id == e.id {
				i++
			} else {
				i, _ = r.search(e.id + 1) // the holes have been closed meanwhile
			}
		}
	}
}

// SetSpeed sets how fast an actor walks, in metres a second.
func (a *Arena) SetSpeed(id world.ActorID, speed float64) error {
	who := a.actors.get(id)
	if who == nil {
		return errGone
	}
	if err := checkAmount("a speed", speed); err != nil {
		return err
	}
	who.Speed = speed
	return nil
}

// Teleport puts an actor on open ground elsewhere. Its move goes on from there,
// or fails if it cannot.
func (a *Arena) Teleport(id world.ActorID, to world.Vec) error {
	who := a.actors.get(id)
	if who == nil {
		return errGone
	}
	if err := a.checkPlace(to); err != nil {
		return err
	}
	a.spatialIndex.move(who, to.Flat())
	a.activate(who) // its focus now lies in another direction
	if who.moving() {
		a.replan(who)
	}
	a.tellEnded()
	return nil
}

// Destroy removes an actor. Its move fails, as do those that lead to it.
func (a *Arena) Destroy(id world.ActorID) {
	who := a.actors.get(id)
	if who == nil {
		return
	}
	a.actors.remove(who)
	a.spatialIndex.remove(who)
	delete(a.named, who.Name)
	a.held = a.held.plus(who.usage(), -1)
	a.endMove(who, world.MoveFailed)
	told := len(a.ended)
	for who.firstChaser != nil {
		a.endMove(who.firstChaser, world.MoveFailed)
	}
	chasers := a.ended[told:]
	slices.Sort(chasers)
	*who = actor{id: id} // with nothing to do, it drops out of the next step
	if a.version1 {
		a.chargeVisits(len(a.active))
	} else {
		a.work += 1 + int64(len(chasers))
	}
	a.tellEnded()
	if a.listener != nil {
		a.listener.Destroyed(id)
	}
}
