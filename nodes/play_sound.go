package nodes

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
)

var playSound = &host.Type{
	Kind: host.Task, Name: "PlaySound",
	Doc:    "Plays a sound at the pawn, and succeeds without waiting for it.",
	Params: []host.Param{required("sound", blackboard.String, "The sound's name. If it is empty, the task fails.")},
	Build: func(args *host.Args) host.Hooks {
		sound := args.Arg("sound")
		return host.Hooks{Execute: func(c host.Context) host.Status {
			effects, pawn, err := needWithPawn[world.Effects](c)
			switch {
			case err != nil:
				return c.Error(err)
			case sound.Text(c) == "":
				return host.Failed
			}
			effects.PlaySound(pawn, sound.Text(c))
			return host.Succeeded
		}}
	},
}
