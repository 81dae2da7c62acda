package nodes

import (
	"math"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
)

// FindRandomPoint draws from the whole circle at first. Then the circle shrinks with each
// draw, so that a pawn in a corridor or a small room still finds a point.
const (
	wideDraws, maxDraws = 32, 64
	shrinkage           = 0.8
)

var findRandomPoint = &host.Type{
	Kind: host.Task, Name: "FindRandomPoint",
	Doc: "Writes a random point that the pawn can reach, and succeeds. If 64 draws find none, it fails and leaves the key as it is.",
	Params: []host.Param{
		key("into", blackboard.Vector, "The key for the point."),
		amount("radius", 5, "How far the point may be from the centre, in a straight line."),
		optional("around", blackboard.Place, "The centre; the pawn if left out."),
	},
	Build: func(args *host.Args) host.Hooks {
		into, radius, around := args.Arg("into"), args.Arg("radius"), args.Arg("around")
		return host.Hooks{
			Execute: func(c host.Context) host.Status {
				pawn, err := locatePawn(c)
				if err != nil {
					return c.Error(err)
				}
				centre, err := locate(c, around)
				if err != nil {
					return c.Error(err)
				}
				within := max(radius.Number(c), 0)
				for draw := 0; draw < maxDraws && pawn.found && centre.found; draw++ {
					if draw >= wideDraws {
						within *= shrinkage
					}
					point := drawPoint(c, centre.Point, within)
					switch reachable, err := canReach(c, pawn.Point, point); {
					case err != nil:
						return c.Error(err)
					case reachable:
						return outcome(c, into.Set(c, blackboard.VectorValue(point)))
					}
				}
				return host.Failed
			},
			Describe: describeKey(into),
		}
	},
}

// drawPoint gives every part of a level circle the same chance.
func drawPoint(c host.Context, centre blackboard.Vec, radius float64) blackboard.Vec {
	distance := radius * math.Sqrt(c.Random())
	sin, cos := math.Sincos(2 * math.Pi * c.Random())
	return blackboard.Vec{X: centre.X + distance*cos, Y: centre.Y + distance*sin, Z: centre.Z}
}

// canReach asks a world that has Paths or Distances, and first its Ground, if it has that.
func canReach(c host.Context, from, to blackboard.Vec) (bool, error) {
	w := c.Host().World()
	if ground, has := w.(world.Ground); has && !ground.Walkable(to) {
		return false, nil
	}
	_, hasPaths := w.(world.Paths)
	if distances, has := w.(world.Distances); has && !hasPaths {
		_, joined := distances.PathLength(from, to)
		return joined, nil
	}
	paths, err := need[world.Paths](c)
	if err != nil {
		return false, err
	}
	return paths.PathExists(from, to, world.AnyPath, "")
}
