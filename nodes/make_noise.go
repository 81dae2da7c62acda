package nodes

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/world"
)

var makeNoise = &host.Type{
	Kind: host.Task, Name: "MakeNoise",
	Doc:    "Makes a noise at the pawn for others to hear, and succeeds.",
	Params: []host.Param{amount("loudness", 1, "The part of a listener's range over which the noise carries.")},
	Build: func(args *host.Args) host.Hooks {
		loudness := args.Arg("loudness")
		return host.Hooks{Execute: func(c host.Context) host.Status {
			effects, pawn, err := needWithPawn[world.Effects](c)
			if err == nil {
				effects.MakeNoise(world.Noise{By: pawn, At: pawnPlace(c).Point, Loudness: loudness.Number(c)})
			}
			return outcome(c, err)
		}}
	},
}
