package query

import (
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
		return blackboard.FloatValue(place.Distance(item.Point)), nil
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
