package host

import (
	"math"

	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/wire"
)

// Built-in nodes and scripts order a pawn about through these methods, so that it stands
// while its agent is paused. Each does what the world's method of that name does.

// BeginMove replaces the move of the agent's pawn.
func (Backend) BeginMove(a *Agent, w world.Movement, move world.Move) world.MoveID {
	id := w.BeginMove(a.pawn, move)
	if id != 0 && a.host.pauser == nil {
		o := a.ownOrders()
		if o.move = (moveOrder{Move: move, id: id, now: id}); a.holdsOrders() {
			a.takeBack(o)
		}
	}
	return id
}

// moveOf returns the order that a node knows by an id, or nil.
func (a *Agent) moveOf(id world.MoveID) *moveOrder {
	if o := a.host.orders[a]; o != nil && o.move.id == id {
		return &o.move
	}
	return nil
}

// MoveStatus gives Moving for a move that waits for a pause to end.
func (Backend) MoveStatus(a *Agent, w world.Movement, id world.MoveID) world.MoveStatus {
	switch m := a.moveOf(id); {
	case m == nil:
	case m.held:
		return world.Moving
	case m.now == 0:
		return world.MoveFailed
	default:
		id = m.now
	}
	return w.MoveStatus(a.pawn, id)
}

// CancelMove stops a move, if it is under way or waits.
func (Backend) CancelMove(a *Agent, w world.Movement, id world.MoveID) {
	if m := a.moveOf(id); m != nil {
		id, m.held = m.now, false
	}
	if id != 0 {
		w.CancelMove(a.pawn, id)
	}
}

// SetFocus fills a slot for a node.
func (Backend) SetFocus(a *Agent, w world.Focus, slot world.FocusSlot, at world.Place) world.FocusID {
	id := w.SetFocus(a.pawn, slot, at)
	if slot == world.TaskFocus || a.host.pauser == nil {
		o := a.ownOrders()
		if o.focus[slot] = (focusOrder{at, id, id}); slot == world.TaskFocus {
			o.aim.now = 0 // the world has dropped it
		}
		if a.holdsOrders() {
			a.takeBack(o)
		}
	}
	return id
}

// ClearFocus empties a slot, unless it has been set again since.
func (Backend) ClearFocus(a *Agent, w world.Focus, slot world.FocusSlot, id world.FocusID) {
	o := a.host.orders[a]
	if o == nil || o.focus[slot].id != id {
		w.ClearFocus(a.pawn, slot, id)
		return
	}
	a.withdrawFocus(slot, &o.focus[slot])
	o.focus[slot] = focusOrder{}
	a.giveAim(o)
}

// Aim sets a script's focus, or with nil clears it. It ranks between DefaultFocus and a
// task's, and lasts until the agent is removed.
func (Backend) Aim(a *Agent, at *world.Place) {
	if a.removed || at == nil && a.host.orders[a] == nil {
		return
	}
	o := a.ownOrders()
	a.withdrawFocus(world.TaskFocus, &o.aim)
	if o.aim = (focusOrder{}); at != nil {
		o.aim = focusOrder{at: *at, id: 1}
		a.giveAim(o)
	}
}

// PlayAnimation replaces the pawn's animation.
func (Backend) PlayAnimation(a *Agent, w world.Effects, name string, looping bool) (seconds float64, known bool) {
	seconds, known = w.PlayAnimation(a.pawn, name, looping)
	if known && a.host.pauser == nil {
		o := a.ownOrders()
		if o.animation = (animationOrder{name: name, ends: a.host.Time() + seconds, looping: looping}); a.holdsOrders() {
			a.takeBack(o)
		}
	}
	return seconds, known
}

// StopAnimation stops an animation, if it plays or waits.
func (Backend) StopAnimation(a *Agent, w world.Effects, name string) {
	if o := a.host.orders[a]; o != nil && o.animation.name == name {
		o.animation = animationOrder{}
	}
	w.StopAnimation(a.pawn, name)
}

// Distance measures between two points as the world does.
func (b Backend) Distance(h *Host, from, to world.Vec) float64 { return b.Way(h, from, to).Length() }

// Way leads from one point to another, without the height if the world ignores that.
func (Backend) Way(h *Host, from, to world.Vec) world.Vec {
	way := to.Sub(from)
	if way.Z != 0 && h.options.replays != 1 {
		if flat, ok := h.options.World.(world.Flat); ok && flat.IgnoresHeights() {
			return way.Flat()
		}
	}
	return way
}

// WriteOrders ends a save with the orders of the agents that have any.
func (s *Saving) WriteOrders(w *wire.Writer) {
	for a := range s.host.Agents() {
		o := s.host.orders[a]
		if o == nil || *o == (orders{}) {
			continue
		}
		s.Agent(w, a)
		writeOrder(w, o.move.To, uint32(o.move.id), uint32(o.move.now))
		for _, f := range append(o.focus[:], o.aim) {
			writeOrder(w, f.at, uint32(f.id), uint32(f.now))
		}
		w.Float(o.move.Within)
		w.Text(o.animation.name)
		w.Float(o.animation.ends)
		for _, on := range o.switches() {
			w.Bool(*on)
		}
	}
}

// switches lists the bools in the order in which they are saved.
func (o *orders) switches() [5]*bool {
	return [...]*bool{&o.move.Straight, &o.move.Partial, &o.move.held, &o.animation.looping, &o.animation.held}
}

func writeOrder(w *wire.Writer, at world.Place, id, now uint32) {
	w.Uint(uint64(at.Actor))
	w.Float(at.Point.X)
	w.Float(at.Point.Y)
	w.Float(at.Point.Z)
	w.Int(int64(id))
	w.Int(int64(now))
}

func readOrder[ID ~uint32](r *wire.Reader) (at world.Place, id, now ID) {
	at = world.Place{Actor: world.ActorID(r.Uint()), Point: world.Vec{X: r.Float(), Y: r.Float(), Z: r.Float()}}
	return at, ID(r.Between(0, math.MaxUint32)), ID(r.Between(0, math.MaxUint32))
}

// ReadOrders reads what WriteOrders wrote, after ReadAgents.
func (s *Restoring) ReadOrders(r *wire.Reader) {
	for r.Version() > 1 && r.Err() == nil && !r.Done() {
		a, o := s.Agent(r), &orders{}
		o.move.To, o.move.id, o.move.now = readOrder[world.MoveID](r)
		for _, f := range [...]*focusOrder{&o.focus[world.DefaultFocus], &o.focus[world.TaskFocus], &o.aim} {
			f.at, f.id, f.now = readOrder[world.FocusID](r)
		}
		o.move.Within, o.animation.name, o.animation.ends = r.Float(), r.Text(), r.Float()
		for _, on := range o.switches() {
			*on = r.Bool()
		}
		if a != nil && a.pawn != 0 {
			s.host.orders[a] = o
		}
	}
}

// RestorePawns tells the restored world which pawns are paused. One that was not in the save is
// also given the scripts' foci again.
func (s *Restoring) RestorePawns(worldWasSaved bool) {
	for _, a := range s.agents {
		o := s.host.orders[a]
		switch {
		case a.removed && o != nil: // its tree is gone
			a.releasePawn()
		case !a.removed:
			a.pausePawn()
		}
		if o != nil && !a.removed && !worldWasSaved {
			o.aim.now = 0
			a.giveAim(o)
		}
	}
}
