package nodes

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

var isAtLocation = &host.Type{
	Kind: host.Decorator, Name: "IsAtLocation", Modes: neverObserves,
	Doc: "Passes if the pawn is near a place.",
	Params: []host.Param{
		required("target", blackboard.Place, "Where the pawn must be."),
		amount("radius", 0.5, "Metres from the target that count as being there."),
		choice("distance", "How to measure: in space, on the ground, or by height alone. The arena has no heights.", "3d", "2d", "z"),
		moveOverlap,
	},
	Build: func(args *host.Args) host.Hooks {
		target, radius, distance, overlap := args.Arg("target"), args.Arg("radius"), args.Arg("distance"), args.Arg("overlap")
		return host.Hooks{
			Condition: func(c host.Context) (bool, error) {
				pawn, err := locatePawn(c)
				goal := placeOf(c, target.Value(c))
				if err != nil || !pawn.found || !goal.found {
					return false, err
				}
				way := backend.Way(c.Host(), pawn.Point, goal.Point)
				switch distance.Text(c) {
				case "2d":
					way = way.Flat()
				case "z":
					way = blackboard.Vec{Z: way.Z}
				}
				return way.Length() <= reach(pawn, goal, radius.Number(c), overlap.Bool(c)), nil
			},
			Describe: func(c host.Context) string { return describeWayTo(c, target.Value(c)) },
		}
	},
}
