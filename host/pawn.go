package host

import "github.com/btlua/btlua/host/world"

// orders is what the host remembers having asked of the world for one agent's pawn.
//
// A world.Pauser holds a paused pawn itself. Any other world has the orders taken back
// as a pause begins and given again as it ends, and then gives them new ids. So each
// order has the id that its node knows, and the one that the world knows now.
type orders struct {
	move moveOrder
	// focus is by slot. The TaskFocus is remembered in every world, since aim shares that slot.
	focus [world.TaskFocus + 1]focusOrder
	// aim is a script's focus, which gives way to a task's. Its id only tells that it is set.
	aim       focusOrder
	animation animationOrder
}

type moveOrder struct {
	world.Move
	id, now world.MoveID
	// held is set if the move was under way as it was taken back.
	held bool
}

type focusOrder struct {
	at      world.Place
	id, now world.FocusID
}

type animationOrder struct {
	name          string
	ends          float64 // simulated seconds
	looping, held bool
}

// pawnState is the host's side of its pawns.
type pawnState struct {
	pauser world.Pauser
	// orders lies outside the agents, so that a reload leaves it alone.
	orders map[*Agent]*orders
}

func (a *Agent) ownOrders() *orders {
	h := a.host
	o := h.orders[a]
	if o == nil {
		o = &orders{}
		h.orders[a] = o
	}
	return o
}

// holdsOrders tells whether the agent's orders are to be kept from the world just now.
func (a *Agent) holdsOrders() bool {
	return a.paused && a.host.pauser == nil && a.host.options.replays != 1
}

// pausePawn has the pawn stand or go on, as a.paused says. In version 1 it never stood.
func (a *Agent) pausePawn() {
	switch h := a.host; {
	case a.pawn == 0 || h.options.replays == 1:
	case h.pauser != nil:
		h.pauser.PausePawn(a.pawn, a.paused)
	case h.orders[a] == nil:
	case a.paused:
		a.takeBack(h.orders[a])
	default:
		a.giveAgain(h.orders[a])
	}
}

// takeBack leaves alone what it has taken back before.
func (a *Agent) takeBack(o *orders) {
	w := a.host.options.World
	if movement, ok := w.(world.Movement); ok && o.move.now != 0 && movement.MoveStatus(a.pawn, o.move.now) == world.Moving {
		id := o.move.now
		o.move.now, o.move.held = 0, true
		movement.CancelMove(a.pawn, id)
	}
	for slot := range o.focus {
		a.withdrawFocus(world.FocusSlot(slot), &o.focus[slot])
	}
	a.withdrawFocus(world.TaskFocus, &o.aim)
	playing := &o.animation
	if effects, ok := w.(world.Effects); ok && !playing.held && (playing.looping || playing.ends-Tolerance > a.host.Time()) {
		playing.held = true
		effects.StopAnimation(a.pawn, playing.name)
	}
}

func (a *Agent) giveAgain(o *orders) {
	h := a.host
	if movement, ok := h.options.World.(world.Movement); ok && o.move.held {
		o.move.held, o.move.To = false, h.locate(o.move.To)
		if o.move.now = movement.BeginMove(a.pawn, o.move.Move); o.move.now == 0 {
			listener{h}.Wake(a.pawn)
		}
	}
	for slot := range o.focus {
		a.giveFocus(world.FocusSlot(slot), &o.focus[slot])
	}
	a.giveAim(o)
	if effects, ok := h.options.World.(world.Effects); ok && o.animation.held {
		o.animation.held = false
		backend.PlayAnimation(a, effects, o.animation.name, o.animation.looping)
	}
}

// locate brings an actor's point up to date.
func (h *Host) locate(place world.Place) world.Place {
	if actor, exists := h.Actor(place.Actor); exists {
		place.Point = actor.Position
	}
	return place
}

func (a *Agent) withdrawFocus(slot world.FocusSlot, f *focusOrder) {
	if focus, ok := a.host.options.World.(world.Focus); ok && f.now != 0 {
		focus.ClearFocus(a.pawn, slot, f.now)
	}
	f.now = 0
}

func (a *Agent) giveFocus(slot world.FocusSlot, f *focusOrder) {
	if focus, ok := a.host.options.World.(world.Focus); ok && f.id != 0 && f.now == 0 {
		f.now = focus.SetFocus(a.pawn, slot, a.host.locate(f.at))
	}
}

// giveAim gives the world a script's focus, unless a task has the slot.
func (a *Agent) giveAim(o *orders) {
	if o.focus[world.TaskFocus].id == 0 && !a.holdsOrders() {
		a.giveFocus(world.TaskFocus, &o.aim)
	}
}

// releasePawn leaves the pawn of a removed agent free for another.
func (a *Agent) releasePawn() {
	h := a.host
	if o := h.orders[a]; o != nil {
		a.withdrawFocus(world.TaskFocus, &o.aim)
		delete(h.orders, a)
	}
	if a.paused && a.pawn != 0 && h.pauser != nil {
		h.pauser.PausePawn(a.pawn, false)
	}
}
