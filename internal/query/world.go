package query

import (
	"reflect"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/fault"
)

// need returns the world as the interface T, or an error that says why it is none.
func need[T any](c host.Context, step string) (T, error) {
	w := c.Host().World()
	ability, offered := w.(T)
	if !offered {
		return ability, fault.New("world-lacks", "%s needs a world with %s, but %s", step, reflect.TypeFor[T]().Name(), world.WhyNot[T](w))
	}
	return ability, nil
}
