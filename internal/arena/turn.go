package arena

import (
	"math"

	"github.com/btlua/btlua/host/world"
)

const (
	turnRate = 360 // degrees a second
	// horizon, in metres, is as far off as a goal or a focus is taken to be, so that
	// the squares of distances stay finite.
	horizon = 1e9
)

// focus is an empty slot if its id is 0.
type focus struct {
	id world.FocusID
	at world.Place
}

// SetFocus turns a pawn towards a place until the slot is cleared or set again.
func (a *Arena) SetFocus(pawn world.ActorID, slot world.FocusSlot, at world.Place) world.FocusID {
	a.lastFocus = max(a.lastFocus+1, 1)
	if who := a.actors.get(pawn); who != nil && slot <= world.TaskFocus {
		who.focus[slot] = focus{a.lastFocus, at}
		a.activate(who)
	}
	return a.lastFocus
}

// ClearFocus empties a slot, unless it has been set again since.
func (a *Arena) ClearFocus(pawn world.ActorID, slot world.FocusSlot, id world.FocusID) {
	if who := a.actors.get(pawn); who != nil && slot <= world.TaskFocus && who.focus[slot].id == id {
		who.focus[slot] = focus{}
		a.activate(who) // the other slot may take over
	}
}

// locate returns false for an actor that is gone, or a point that is none.
func (a *Arena) locate(place world.Place) (world.Vec, bool) {
	if place.Actor == 0 {
		point := place.Point.Flat()
		if far := max(math.Abs(point.X), math.Abs(point.Y)); far > horizon {
			point = point.Scale(horizon / far)
		}
		return point, finitePoint(point)
	}
	if who := a.actors.get(place.Actor); who != nil {
		return who.Position, true
	}
	return world.Vec{}, false
}

// turn turns an actor towards its focus, or else the way that it has walked, by
// no more than the angle that most makes with +x. It tells whether the focus
// needs another step.
func (a *Arena) turn(who *actor, walked, most world.Vec) bool {
	for slot := len(who.focus) - 1; slot >= 0; slot-- {
		if f := &who.focus[slot]; f.id != 0 {
			if at, exists := a.locate(f.at); exists {
				facing := who.turnTo(at.Sub(who.Position).Normalized(), most)
				return !facing || f.at.Actor != 0 // an actor may move at any time
			}
		}
	}
	who.turnTo(walked, most)
	return false
}

// turnTo tells whether the turn is complete.
func (who *actor) turnTo(want, most world.Vec) bool {
	forward := who.Forward
	if want == (world.Vec{}) {
		return true
	}
	if forward.Dot(want) >= most.X-1e-12 {
		who.Forward = want
		return true
	}
	side := world.Vec{X: -forward.Y, Y: forward.X}
	if side.Dot(want) < 0 {
		side = side.Scale(-1)
	}
	who.Forward = forward.Scale(most.X).Add(side.Scale(most.Y)).Normalized()
	return false
}

// direction returns the unit vector at an angle from +x towards +y. It sums the
// series itself, since math.Sincos differs in its last bit between processors.
func direction(degrees float64) world.Vec {
	degrees = math.Mod(degrees, 360)
	quarters := math.Round(degrees / 90)
	x := float64((degrees - float64(quarters*90)) * (math.Pi / 180))
	square := float64(x * x)
	cos, sin := 1.0, 1.0
	for n := 18.0; n > 0; n -= 2 {
		cos = 1 - float64(cos*square)/(n*(n-1))
		sin = 1 - float64(sin*square)/(n*(n+1))
	}
	v := world.Vec{X: cos, Y: float64(sin * x)}
	for range int(quarters) & 3 {
		v = world.Vec{X: 0 - v.Y, Y: v.X} // -v.Y would make a negative zero
	}
	return v
}
