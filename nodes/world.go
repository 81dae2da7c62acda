package nodes

import (
	"fmt"
	"reflect"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/world"
)

// need returns the world as the interface T, or an error that says how to get one.
func need[T any](c host.Context) (T, error) {
	w := c.Host().World()
	ability, offered := w.(T)
	if offered {
		return ability, nil
	}
	node, name := c.Node().TypeName, reflect.TypeFor[T]().Name()
	if w == nil {
		return ability, fmt.Errorf("%s needs a world with %s, but there is no world; run a scene", node, name)
	}
	return ability, fmt.Errorf("%s needs a world with %s, but %s; implement world.%[2]s, or run a scene", node, name, world.WhyNot[T](w))
}

// needWithPawn is need for a node that acts through the agent's pawn.
func needWithPawn[T any](c host.Context) (T, world.ActorID, error) {
	ability, err := need[T](c)
	pawn := c.Agent().Pawn()
	if err == nil && pawn == 0 {
		err = fmt.Errorf("%s needs a pawn, but the agent has none; spawn it with one, or run a scene", c.Node().TypeName)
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
