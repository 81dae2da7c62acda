package nodes

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
)

// place is where a vector or an actor is at this moment.
type place struct {
	world.Place
	// forward and radius are zero for a vector.
	forward blackboard.Vec
	radius  float64
	// found is false for a missing place: an unset key, or an actor that is gone.
	found bool
}

func placeOf(c host.Context, v blackboard.Value) place {
	if v.Type() == blackboard.Vector {
		return place{Place: world.Place{Point: v.Vec()}, found: true}
	}
	actor, found := c.Host().Actor(v.Actor())
	return place{world.Place{Actor: v.Actor(), Point: actor.Position}, actor.Forward, actor.Radius, found}
}

func pawnPlace(c host.Context) place { return placeOf(c, blackboard.ActorValue(c.Agent().Pawn())) }

// locatePawn is pawnPlace with an error if there is no pawn, or no way to find it.
func locatePawn(c host.Context) (place, error) {
	_, _, err := needWithPawn[world.Actors](c)
	return pawnPlace(c), err
}

// locate finds the place that an argument gives, or the pawn if it was left out.
func locate(c host.Context, arg *host.Arg) (place, error) {
	if !arg.Given {
		return locatePawn(c)
	}
	if !isVector(arg) {
		if _, err := need[world.Actors](c); err != nil {
			return place{}, err
		}
	}
	return placeOf(c, arg.Value(c)), nil
}

func locateBoth(c host.Context, from, to *host.Arg) (start, end place, err error) {
	if start, err = locate(c, from); err == nil {
		end, err = locate(c, to)
	}
	return start, end, err
}

// isVector tells whether a place argument can be read without a world.
func isVector(arg *host.Arg) bool {
	return arg.Given && (arg.Key == nil || arg.Key.Type == blackboard.Vector)
}

// reach returns how far apart the centres of a pawn and its target may be for
// the pawn to be at the target.
func reach(pawn, target place, radius float64, overlap bool) float64 {
	if overlap {
		return radius + pawn.radius + target.radius
	}
	return radius
}

// faces tells whether a point is within some degrees of the way that an actor
// faces. A point that the actor stands on always is.
func (p place) faces(point blackboard.Vec, degrees float64) bool {
	way := point.Sub(p.Point).Flat()
	return way == (blackboard.Vec{}) || degrees >= 180 || p.forward.Angle(way) <= degrees
}
