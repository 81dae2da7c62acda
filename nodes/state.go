package nodes

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/world"
)

// held returns the T in a node's Memory or Cache, which it makes on first use.
func held[T any](at *any) *T {
	value, made := (*at).(*T)
	if !made {
		value = new(T)
		*at = value
	}
	return value
}

// newMemory is the Hooks.NewMemory of a node whose Memory is held.
func newMemory[T any](host.Context) any { return new(T) }

// An ActorID has more bits than a number holds, so it takes two.
const (
	actorNumbers = 2
	halfIDBits   = 32
)

func noteActor(c host.Context, at int, id world.ActorID) {
	c.SetNumber(at, float64(id>>halfIDBits))
	c.SetNumber(at+1, float64(uint32(id)))
}

func notedActor(c host.Context, at int) world.ActorID {
	return world.ActorID(c.Number(at))<<halfIDBits | world.ActorID(c.Number(at+1))
}
