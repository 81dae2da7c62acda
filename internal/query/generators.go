package query

import (
	"math"
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/fault"
)

var (
	aroundParam = placeParam("around", "The centre; by default the pawn.")
	radiusParam = host.Param{Name: "radius", Type: blackboard.Float, Min: new(0.0), Max: new(1e9), Doc: "Metres from the centre."}
)

var grid = &Step{
	Name: "Grid", builtin: true,
	Doc: "Offers the points of a square grid that lie within a radius, row by row. The centre is one of them.",
	Params: []host.Param{aroundParam, radiusParam, {
		Name: "spacing", Type: blackboard.Float, Default: blackboard.FloatValue(1), Min: new(0.001), Max: new(1e9),
		Doc: "Metres between neighbouring points.",
	}},
	checkSize: checkGridSize,
	Generate: func(c host.Context, args []blackboard.Value) ([]world.Place, error) {
		if err := checkGridSize(args); err != nil {
			return nil, err
		}
		centre, found, err := pointOf(c, "Grid", args[0])
		if !found {
			return nil, err
		}
		s, spacing, reach := hostScratchOf(c), args[2].Number(), gridReach(args)
		s.places = s.places[:0]
		for y := -int(reach); y <= int(reach); y++ {
			half := halfRow(reach, y)
			for x := -half; x <= half; x++ {
				s.places = append(s.places, world.Place{Point: centre.Add(world.Vec{X: float64(x), Y: float64(y)}.Scale(spacing))})
			}
		}
		return s.places, nil
	},
}

// gridReach gives the radius in spacings, and a little more, so that rounding loses
// no point on the rim.
func gridReach(args []blackboard.Value) float64 { return args[1].Number()/args[2].Number() + 1e-9 }

// halfRow counts the points of a row on one side of its middle.
func halfRow(reach float64, y int) int {
	return int(math.Sqrt(float64(reach*reach) - float64(y*y)))
}

func checkGridSize(args []blackboard.Value) error {
	if args[1].Type() == 0 || args[2].Type() == 0 {
		return nil
	}
	reach, count := min(gridReach(args), MaxItems), 0
	for y := -int(reach); y <= int(reach) && count <= MaxItems; y++ {
		count += 2*halfRow(reach, y) + 1
	}
	if count > MaxItems {
		return fault.New("limit", "a Grid with a radius of %s and a spacing of %s has more than %d points, which is the limit; shrink the radius or widen the spacing",
			args[1], args[2], MaxItems)
	}
	return nil
}

var ring = &Step{
	Name: "Ring", builtin: true,
	Doc: "Offers points spread evenly round a circle, beginning at +x and turning towards +y.",
	Params: []host.Param{aroundParam, radiusParam, {
		Name: "count", Type: blackboard.Int, Default: blackboard.IntValue(8), Min: new(1.0), Max: new(float64(MaxItems)),
		Doc: "How many points.",
	}},
	Generate: func(c host.Context, args []blackboard.Value) ([]world.Place, error) {
		centre, found, err := pointOf(c, "Ring", args[0])
		if !found {
			return nil, err
		}
		s, radius, count := hostScratchOf(c), args[1].Number(), int(args[2].Number())
		s.places = s.places[:0]
		for i := range count {
			s.places = append(s.places, world.Place{Point: centre.Add(spoke(i, count).Scale(radius))})
		}
		return s.places, nil
	},
}

// spoke returns the direction that is i/count of a turn from +x. It sums a series
// itself, because the last bit of math.Sincos depends on the processor, and so
// that quarter turns are exact.
func spoke(i, count int) world.Vec {
	angle := math.Pi / 2 * float64(4*i%count) / float64(count)
	square, sin, cos := angle*angle, 1.0, 1.0
	for n := 22; n > 0; n -= 2 {
		sin = 1 - float64(sin*square/float64(n*(n+1)))
		cos = 1 - float64(cos*square/float64(n*(n-1)))
	}
	direction := world.Vec{X: cos, Y: sin * angle}
	for range 4 * i / count {
		direction = world.Vec{X: -direction.Y, Y: direction.X}
	}
	return direction
}

var actors = &Step{
	Name: "Actors", builtin: true,
	Doc: "Offers the actors within a radius, nearest first, but never the pawn.",
	Params: []host.Param{
		aroundParam, radiusParam,
		{Name: "tags", Type: blackboard.Tags, Optional: true, Doc: "Tags that an actor must all have."},
		{Name: "class", Type: blackboard.Class, Optional: true, Doc: "A class that an actor must be of, or derive from."},
	},
	Generate: func(c host.Context, args []blackboard.Value) ([]world.Place, error) {
		h := c.Host()
		proximity, err := need[world.Proximity](c, "the generator Actors")
		if err != nil {
			return nil, err
		}
		centre, found, err := pointOf(c, "Actors", args[0])
		if !found {
			return nil, err
		}
		s, tags, class := hostScratchOf(c), args[2].Tags(), args[3].Text()
		if err := h.CheckClass(class); err != nil {
			c.Warn(err)
		}
		s.near, s.places = proximity.Near(centre, args[1].Number(), s.near[:0]), s.places[:0]
		for _, id := range s.near {
			actor, exists := h.Actor(id)
			lacks := func(tag string) bool { return !blackboard.HasTag(actor.Tags, tag) }
			if exists && id != c.Agent().Pawn() && !slices.ContainsFunc(tags, lacks) && (class == "" || h.IsA(actor.Class, class)) {
				s.places = append(s.places, world.Place{Actor: id, Point: actor.Position})
			}
		}
		return s.places, nil
	},
}

func placeParam(name, doc string) host.Param {
	return host.Param{Name: name, Type: blackboard.Place, Optional: true, Doc: doc}
}

// pointOf tells where the place given to a built-in step is. Unset means the pawn.
func pointOf(c host.Context, step string, place blackboard.Value) (at world.Vec, found bool, err error) {
	id := place.Actor()
	switch place.Type() {
	case blackboard.Vector:
		return place.Vec(), true, nil
	case 0:
		if id = c.Agent().Pawn(); id == 0 {
			return at, false, fault.New("no-pawn", "%s was given no place, and the agent has no pawn to stand for one", step)
		}
	}
	actor, exists := c.Host().Actor(id)
	if !exists {
		_, err = need[world.Actors](c, step)
	}
	return actor.Position, exists, err
}
