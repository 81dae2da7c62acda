package main

import (
	"errors"
	"fmt"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/world"
)

// Courier is a component. Scripts see it as pawn.courier.
type Courier struct {
	At    Point `btlua:"at"`
	Coins int   `btlua:"coins"`
}

// Actor is for world.Actors. Once it returns false, the host removes the courier's agent.
func (r *Room) Actor(id btlua.ActorID) (world.Actor, bool) {
	c := r.couriers.find(id)
	if c == nil {
		return world.Actor{}, false
	}
	return world.Actor{Name: fmt.Sprint("courier ", id), Position: btlua.Vec{X: c.At.X, Y: c.At.Y}}, true
}

// findPath is game.find_path. It takes a Call, so the script waits while the room goes on.
func (r *Room) findPath(call *btlua.Call, from, to Point) {
	r.asking.Add(1)
	select {
	case r.paths <- pathRequest{call, from, to, r.asking.Done}:
	default: // a full queue must not stall the frame
		call.Fail(errors.New("the path service is busy"))
		r.asking.Done()
	}
}

// clockOff is game.clock_off. It takes a courier out of the room, which moves another in storage.
func (r *Room) clockOff(id btlua.ActorID) {
	if c := r.couriers.find(id); c != nil {
		r.log.Info("clocked off", "courier", id, "coins", c.Coins)
		r.couriers.remove(id)
	}
}
