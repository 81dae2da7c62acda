package nodes

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
)

var defaultFocus = &host.Type{
	Kind: host.Service, Name: "DefaultFocus",
	Doc:    "Keeps the pawn turned towards the place in a key, unless a task turns it elsewhere. It never ticks.",
	Params: []host.Param{key("key", blackboard.Place, "The key with the place to face. Clearing it clears the focus.")},
	Build: func(args *host.Args) host.Hooks {
		key := args.Arg("key")
		// The key can change inside a search, whose rollback would lose a Number.
		setting := func(c host.Context) *world.FocusID { return held[world.FocusID](c.Memory()) }
		release := func(c host.Context) {
			id := *setting(c)
			*setting(c) = 0
			clearFocus(c, world.DefaultFocus, id)
		}
		return host.Hooks{
			Remembers: true,
			NewMemory: newMemory[world.FocusID],
			Watch:     []*host.Arg{key},
			Activate: func(c host.Context) {
				focus, pawn, err := needWithBody[world.Focus](c)
				report(c, err)
				if at := placeOf(c, key.Value(c)); pawn.found && at.found {
					*setting(c) = backend.SetFocus(c.Agent(), focus, world.DefaultFocus, at.Place)
				}
			},
			KeyChanged: func(c host.Context) host.Status {
				focus, pawn, _ := needWithBody[world.Focus](c) // reported as the service went on
				if !pawn.found {
					return host.Running
				}
				if at := placeOf(c, key.Value(c)); at.found {
					*setting(c) = backend.SetFocus(c.Agent(), focus, world.DefaultFocus, at.Place)
					return host.Running
				}
				// Only whoever set the slot last can clear it, so take it first.
				*setting(c) = backend.SetFocus(c.Agent(), focus, world.DefaultFocus, pawn.Place)
				release(c)
				return host.Running
			},
			Deactivate: release,
			Describe:   describeKey(key),
		}
	},
}
