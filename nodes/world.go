package nodes

import (
	"reflect"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/fault"
)

var backend host.Backend

// replaysVersion1 tells whether the host replays a recording of that version, and must do as it did.
func replaysVersion1(c host.Context) bool { return backend.Replays(c.Host()) == 1 }

// need returns the world as the interface T, or an error that says how to get one.
func need[T any](c host.Context) (T, error) {
	w := c.Host().World()
	ability, offered := w.(T)
	if offered {
		return ability, nil
	}
	node, name := c.Node().TypeName, reflect.TypeFor[T]().Name()
	if w == nil {
		return ability, fault.New("no-world", "%s needs a world with %s, but there is no world; run a scene", node, name)
	}
	return ability, fault.New("world-lacks", "%s needs a world with %s, but %s; implement world.%s, or run a scene", node, name, world.WhyNot[T](w), name)
}

// needWithPawn is need for a node that acts through the agent's pawn.
func needWithPawn[T any](c host.Context) (T, world.ActorID, error) {
	ability, err := need[T](c)
	pawn := c.Agent().Pawn()
	if err == nil && pawn == 0 {
		err = fault.New("no-pawn", "%s needs a pawn, but the agent has none; spawn it with one, or run a scene", c.Node().TypeName)
	}
	return ability, pawn, err
}

// needWithBody is needWithPawn for a node that must also know how the pawn stands.
func needWithBody[T any](c host.Context) (T, place, error) {
	ability, err := need[T](c)
	if err != nil {
		return ability, place{}, err
	}
	pawn, err := locatePawn(c)
	return ability, pawn, err
}
