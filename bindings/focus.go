package bindings

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/fault"
)

// setFocus is agent:SetFocus(place). Nil, as from a key that is unset, or an actor that is gone clears it.
func (rt *runtime) setFocus(L *lua.LState, a *host.Agent) error {
	const function = "agent:SetFocus"
	needWorld[world.Focus](rt, L, function)
	if a.Pawn() == 0 {
		return fault.New("no-pawn", "%s needs a pawn, but the agent has none; spawn it with one, or run a scene", function)
	}
	var at *world.Place
	if L.GetTop() < 2 || L.Get(2) != lua.LNil {
		if place, found := rt.placeArgument(L, 2, function); found {
			at = &place
		}
	}
	backend.Aim(a, at)
	return nil
}
