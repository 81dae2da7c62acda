package query

import (
	"cmp"
	"math"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
)

// What the built-in tests cost, from cheap to costly.
const (
	costArithmetic = iota
	costLine
	costSearch
)

var distance = &Step{
	Name: "Distance", builtin: true, cost: costArithmetic, gives: blackboard.Float,
	Doc:    "Gives the metres in a straight line between an item and a place.",
	Params: []host.Param{placeParam("to", "The place; by default the pawn.")},
	Measure: func(c host.Context, args []blackboard.Value, item world.Place) (blackboard.Value, error) {
		place, found, err := pointOf(c, "Distance", args[0])
		if !found {
			return blackboard.Value{}, err
		}
		return blackboard.FloatValue(backend.Distance(c.Host(), item.Point, place)), nil
	},
}

var pathLength = &Step{
	Name: "PathLength", builtin: true, cost: costSearch, gives: blackboard.Float,
	Doc:    "Gives the metres of the path between a place and an item, and drops an item that cannot be reached.",
	Params: []host.Param{placeParam("to", "The place; by default the pawn.")},
	Measure: func(c host.Context, args []blackboard.Value, item world.Place) (blackboard.Value, error) {
		distances, err := need[world.Distances](c, "the test PathLength")
		if err != nil {
			return blackboard.Value{}, err
		}
		place, found, err := pointOf(c, "PathLength", args[0])
		if !found {
			return blackboard.Value{}, err
		}
		if length, reachable := distances.PathLength(place, item.Point); reachable {
			return blackboard.FloatValue(length), nil
		}
		return blackboard.Value{}, nil
	},
}

var visible = &Step{
	Name: "Visible", builtin: true, cost: costLine, gives: blackboard.Bool,
	Doc:    "Tells whether an item can be seen from a place.",
	Params: []host.Param{placeParam("from", "The place; by default the pawn.")},
	Measure: func(c host.Context, args []blackboard.Value, item world.Place) (blackboard.Value, error) {
		vision, err := need[world.Vision](c, "the test Visible")
		if err != nil {
			return blackboard.Value{}, err
		}
		place, found, err := pointOf(c, "Visible", args[0])
		if !found {
			return blackboard.Value{}, err
		}
		return blackboard.BoolValue(vision.CanSee(place, item.Point)), nil
	},
}

var dot = &Step{
	Name: "Dot", builtin: true, cost: costArithmetic, gives: blackboard.Float,
	Doc: "Gives 1 for an item that lies straight ahead, 0 for one to the side or on the spot, and -1 for one behind: the cosine of the angle.",
	Params: []host.Param{
		placeParam("from", "The place to look from; by default the pawn."),
		placeParam("to", "A place that lies ahead. By default ahead is the way that from faces, or the pawn if from is a vector."),
		{Name: "absolute", Type: blackboard.Bool, Default: blackboard.BoolValue(false), Doc: "Drops the sign, so that behind counts as ahead."},
	},
	Measure: func(c host.Context, args []blackboard.Value, item world.Place) (blackboard.Value, error) {
		from, found, err := pointOf(c, "Dot", args[0])
		if !found {
			return blackboard.Value{}, err
		}
		ahead, found, err := wayAhead(c, from, args[0].Actor(), args[1])
		if !found {
			return blackboard.Value{}, err
		}
		cosine := max(-1, min(ahead.Normalized().Dot(backend.Way(c.Host(), from, item.Point).Normalized()), 1))
		if args[2].Bool() {
			cosine = math.Abs(cosine)
		}
		return blackboard.FloatValue(cosine), nil
	},
}

// wayAhead is the direction from a point to a place or, with none, the way that an actor or else the pawn faces.
func wayAhead(c host.Context, from world.Vec, viewer world.ActorID, to blackboard.Value) (way world.Vec, found bool, err error) {
	if to.Type() == 0 && cmp.Or(viewer, c.Agent().Pawn()) != 0 {
		actor, exists := c.Host().Actor(cmp.Or(viewer, c.Agent().Pawn()))
		return actor.Forward, exists, nil
	}
	point, found, err := pointOf(c, "Dot", to)
	return backend.Way(c.Host(), from, point), found, err
}

var random = &Step{
	Name: "Random", builtin: true, cost: costArithmetic, gives: blackboard.Float,
	Doc: "Gives each item a number from 0 up to 1, drawn anew in each run. It follows the run's seed.",
	Measure: func(c host.Context, _ []blackboard.Value, _ world.Place) (blackboard.Value, error) {
		return blackboard.FloatValue(c.Random()), nil
	},
}
