package nodes_test

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/btlua/btlua/host/world"
)

// The actors of the fake world. The ids need all of their 64 bits.
const (
	guard world.ActorID = 1<<63 + 1 + iota
	thief
	dog
)

// wallX is a wall that blocks sight and moves. Nothing beyond edgeX is ground.
const wallX, edgeX = 20, 100

// A frame takes a pawn a metre further, and turns it by up to a quarter.
const stride = 1

type body struct {
	world.Actor
	move   world.Move
	moveID world.MoveID
	status world.MoveStatus
	focus  [2]world.Place
	// focusID is 0 for an empty slot.
	focusID [2]world.FocusID
}

// fakeWorld must be polled; notifyingWorld is the same world as a Notifier.
type fakeWorld struct {
	bodies   map[world.ActorID]*body
	noises   []world.Noise
	lastID   uint32
	listener world.Listener
	// tell, if set, is given what the nodes do to the world.
	tell func(string)
}

type notifyingWorld struct{ *fakeWorld }

func (w notifyingWorld) Notify(l world.Listener) { w.listener = l }

func newFakeWorld() *fakeWorld {
	east := world.Vec{X: 1}
	return &fakeWorld{bodies: map[world.ActorID]*body{
		guard: {Actor: world.Actor{Name: "guard", Class: "Guard", Forward: east, Radius: 0.25, Tags: []string{"law.guard", "armed"}}},
		thief: {Actor: world.Actor{Name: "thief", Class: "Thief", Position: world.Vec{X: 4}, Forward: east, Radius: 0.5, Tags: []string{"foe.thief"}}},
		dog:   {Actor: world.Actor{Name: "dog", Class: "Dog", Position: world.Vec{Y: 3}, Forward: world.Vec{Y: -1}}},
	}}
}

func (w *fakeWorld) Actor(id world.ActorID) (world.Actor, bool) {
	if b := w.bodies[id]; b != nil {
		return b.Actor, true
	}
	return world.Actor{}, false
}

func (w *fakeWorld) Derives(class, ancestor string) bool {
	return ancestor == "Person" && (class == "Guard" || class == "Thief")
}

func (w *fakeWorld) destroy(id world.ActorID) {
	delete(w.bodies, id)
	if w.listener != nil {
		w.listener.Destroyed(id)
	}
}

func (w *fakeWorld) where(p world.Place) (world.Vec, bool) {
	if p.Actor == 0 {
		return p.Point, true
	}
	actor, exists := w.Actor(p.Actor)
	return actor.Position, exists
}

func (w *fakeWorld) name(p world.Place) string {
	if actor, exists := w.Actor(p.Actor); exists {
		return actor.Name
	}
	return fmt.Sprint(p.Point)
}

func (w *fakeWorld) Step(float64) {
	for id, b := range w.bodies {
		if b.moveID != 0 && b.status == world.Moving {
			w.walk(id, b)
		}
		slot := world.DefaultFocus
		if b.focusID[world.TaskFocus] != 0 {
			slot = world.TaskFocus
		}
		if at, exists := w.where(b.focus[slot]); exists && b.focusID[slot] != 0 {
			b.turn(at.Sub(b.Position).Normalized())
		}
	}
}

func (b *body) turn(way world.Vec) {
	if b.Forward.Dot(way) < 0 {
		way = world.Vec{X: -b.Forward.Y, Y: b.Forward.X}
	}
	b.Forward = way
}

func (w *fakeWorld) walk(id world.ActorID, b *body) {
	goal, exists := w.where(b.move.To)
	way := goal.Sub(b.Position)
	next := b.Position.Add(way.Normalized().Scale(min(stride, way.Length())))
	switch blocked := !w.CanSee(b.Position, next); {
	case exists && blocked && b.move.Partial:
		w.endMove(id, world.Arrived)
	case !exists || blocked:
		w.endMove(id, world.MoveFailed)
	default:
		if b.Position = next; next.Distance(goal) <= b.move.Within {
			w.endMove(id, world.Arrived)
		}
	}
}

func (w *fakeWorld) endMove(pawn world.ActorID, status world.MoveStatus) {
	w.bodies[pawn].status = status
	if w.listener != nil {
		w.listener.Wake(pawn)
	}
}

func (w *fakeWorld) BeginMove(pawn world.ActorID, move world.Move) world.MoveID {
	b := w.bodies[pawn]
	if b == nil || move.To.Point.X > edgeX {
		return 0
	}
	if b.moveID != 0 && b.status == world.Moving {
		w.endMove(pawn, world.MoveFailed)
	}
	if w.tell != nil {
		w.tell(map[bool]string{false: "walk ", true: "dash "}[move.Straight] + w.name(move.To))
	}
	w.lastID++
	b.move, b.moveID, b.status = move, world.MoveID(w.lastID), world.Moving
	return b.moveID
}

func (w *fakeWorld) MoveStatus(pawn world.ActorID, id world.MoveID) world.MoveStatus {
	if b := w.bodies[pawn]; b != nil && b.moveID == id {
		return b.status
	}
	return world.MoveFailed
}

func (w *fakeWorld) CancelMove(pawn world.ActorID, id world.MoveID) {
	if w.MoveStatus(pawn, id) != world.Moving {
		return
	}
	if w.tell != nil {
		w.tell("halt")
	}
	w.endMove(pawn, world.MoveFailed)
}

// PathExists lets a path round the wall, and a rough one over the edge.
func (w *fakeWorld) PathExists(from, to world.Vec, kind world.PathKind, filter string) (bool, error) {
	switch {
	case filter != "" && filter != "flying":
		return false, fmt.Errorf("no filter %q", filter)
	case filter == "flying" || kind == world.RoughPath:
		return true, nil
	case kind == world.StraightPath:
		return w.CanSee(from, to), nil
	}
	return max(from.X, to.X) <= edgeX, nil
}

func (w *fakeWorld) SetFocus(pawn world.ActorID, slot world.FocusSlot, at world.Place) world.FocusID {
	w.lastID++
	if b := w.bodies[pawn]; b != nil {
		b.focus[slot], b.focusID[slot] = at, world.FocusID(w.lastID)
	}
	if w.tell != nil && at.Actor != pawn {
		w.tell(slotNames[slot] + " " + w.name(at))
	}
	return world.FocusID(w.lastID)
}

var slotNames = [...]string{world.DefaultFocus: "watch", world.TaskFocus: "face"}

func (w *fakeWorld) ClearFocus(pawn world.ActorID, slot world.FocusSlot, id world.FocusID) {
	if b := w.bodies[pawn]; b != nil && b.focusID[slot] == id {
		b.focusID[slot] = 0
		if w.tell != nil {
			w.tell(slotNames[slot] + " nothing")
		}
	}
}

func (w *fakeWorld) CanSee(from, to world.Vec) bool { return (from.X < wallX) == (to.X < wallX) }

func (w *fakeWorld) Near(at world.Vec, radius float64, found []world.ActorID) []world.ActorID {
	start := len(found)
	for id, b := range w.bodies {
		if b.Position.Distance(at) <= radius {
			found = append(found, id)
		}
	}
	slices.SortFunc(found[start:], func(a, b world.ActorID) int {
		return cmp.Or(cmp.Compare(w.bodies[a].Position.Distance(at), w.bodies[b].Position.Distance(at)), cmp.Compare(a, b))
	})
	return found
}

func (w *fakeWorld) LatestNoise() world.NoiseID { return world.NoiseID(len(w.noises)) }

func (w *fakeWorld) Hear(listener world.ActorID, reach float64, after world.NoiseID) (world.Noise, bool) {
	ears, _ := w.Actor(listener)
	for _, noise := range slices.Backward(w.noises[after:]) {
		if noise.By != listener && noise.At.Distance(ears.Position) <= reach*noise.Loudness {
			return noise, true
		}
	}
	return world.Noise{}, false
}

func (w *fakeWorld) MakeNoise(noise world.Noise) {
	w.noises = append(w.noises, noise)
	if w.tell != nil && noise.By != 0 {
		w.tell(fmt.Sprint("noise ", noise.Loudness, " by ", w.name(world.Place{Actor: noise.By}), " at ", noise.At))
	}
}

func (w *fakeWorld) PlaySound(_ world.ActorID, sound string) {
	if w.tell != nil {
		w.tell("sound " + sound)
	}
}

var animationSeconds = map[string]float64{"wave": 0.3, "red fox": 1, "blink": 0}

func (w *fakeWorld) PlayAnimation(_ world.ActorID, animation string, looping bool) (float64, bool) {
	seconds, known := animationSeconds[animation]
	if known && w.tell != nil {
		w.tell(map[bool]string{false: "play ", true: "loop "}[looping] + animation)
	}
	return seconds, known
}

func (w *fakeWorld) StopAnimation(_ world.ActorID, animation string) {
	if w.tell != nil {
		w.tell("stop " + animation)
	}
}
