package nodes

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
)

var hearing = &host.Type{
	Kind: host.Service, Name: "Hearing",
	Doc: "Writes the place of the last noise that reached the pawn to a key. It hears noises made between its ticks, but not the pawn's own.",
	Params: []host.Param{
		key("into", blackboard.Vector, "The key for the place. Silence leaves it as it is."),
		amount("range", 10, "Metres within which the pawn hears a noise."),
	},
	Build: func(args *host.Args) host.Hooks {
		const heardUpTo = 0
		into, reach := args.Arg("into"), args.Arg("range")
		return host.Hooks{
			Numbers: 1,
			Activate: func(c host.Context) {
				ears, _, err := needWithPawn[world.Hearing](c)
				if err != nil {
					c.Error(err)
					return
				}
				c.SetNumber(heardUpTo, float64(ears.LatestNoise()))
			},
			Tick: func(c host.Context, _ float64) host.Status {
				ears, pawn, err := needWithPawn[world.Hearing](c)
				// An error was reported as the service went on, and a search can tick it before that.
				if err != nil || !c.Live() {
					return host.Running
				}
				noise, heard := ears.Hear(pawn, reach.Number(c), world.NoiseID(c.Number(heardUpTo)))
				c.SetNumber(heardUpTo, float64(ears.LatestNoise()))
				if heard {
					report(c, into.Set(c, blackboard.VectorValue(noise.At)))
				}
				return host.Running
			},
			Describe: describeKey(into),
		}
	},
}
