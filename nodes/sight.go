package nodes

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
)

var sight = &host.Type{
	Kind: host.Service, Name: "Sight",
	Doc: "Keeps the nearest actor that the pawn can see in a key. Walls hide actors if the world has Vision.",
	Params: []host.Param{
		key("into", blackboard.Actor, "The key for the actor. It is cleared when there is none."),
		optional("tags", blackboard.Tags, "Sees only actors with any of these tags; with none, any actor."),
		amount("range", 10, "How many metres the pawn sees."),
		upTo(180, "half_angle", 60, "Degrees to either side of the pawn's facing; 180 sees all round."),
		optionalKey("last_seen", blackboard.Vector, "A key for the actor's position, written while it is seen and never cleared."),
		amount("forget_after", 0, "Seconds for which into keeps an actor that is no longer seen."),
	},
	Build: func(args *host.Args) host.Hooks {
		e := &eyes{
			into: args.Arg("into"), tags: args.Arg("tags"), reach: args.Arg("range"), halfAngle: args.Arg("half_angle"),
			lastSeen: args.Arg("last_seen"), forgetAfter: args.Arg("forget_after"),
		}
		return host.Hooks{Numbers: sightNumbers, Tick: e.look, Describe: describeKey(e.into)}
	},
}

// The numbers that Sight keeps: the actor that it knows of, and the time of its last news.
const (
	knownAt = iota
	knownActor
	sightNumbers = knownActor + actorNumbers
)

// eyes is one Sight.
type eyes struct{ into, tags, reach, halfAngle, lastSeen, forgetAfter *host.Arg }

func (e *eyes) look(c host.Context, _ float64) host.Status {
	proximity, pawn, err := needWithBody[world.Proximity](c)
	if err != nil || !pawn.found {
		report(c, err)
		return host.Running
	}
	seen := e.nearest(c, proximity, pawn)
	if seen.Actor == 0 {
		e.forget(c)
		return host.Running
	}
	know(c, seen.Actor)
	if e.lastSeen.Given { // first, so that the observers of into find it written
		report(c, e.lastSeen.Set(c, blackboard.VectorValue(seen.Point)))
	}
	report(c, e.into.Set(c, blackboard.ActorValue(seen.Actor)))
	return host.Running
}

// nearest returns the nearest visible actor, or the zero Place. The cheap tests come first.
func (e *eyes) nearest(c host.Context, proximity world.Proximity, pawn place) world.Place {
	vision, hasWalls := c.Host().World().(world.Vision)
	tags, halfAngle := e.tags.Value(c).Tags(), e.halfAngle.Number(c)
	near := held[[]world.ActorID](c.Cache())
	*near = proximity.Near(pawn.Point, e.reach.Number(c), (*near)[:0])
	for _, id := range *near {
		if id == pawn.Actor {
			continue
		}
		actor, exists := c.Host().Actor(id)
		wanted := exists && (len(tags) == 0 || hasAnyTag(actor.Tags, tags))
		if wanted && pawn.faces(actor.Position, halfAngle) && (!hasWalls || vision.CanSee(pawn.Point, actor.Position)) {
			return world.Place{Actor: id, Point: actor.Position}
		}
	}
	return world.Place{}
}

// forget clears into once its actor has gone unseen for long enough. An actor
// that something else put there, such as a message, gets that long from now.
func (e *eyes) forget(c host.Context) {
	kept := e.into.Value(c).Actor()
	if kept != notedActor(c, knownActor) {
		know(c, kept)
	}
	if kept != 0 && c.Time()-c.Number(knownAt) >= e.forgetAfter.Number(c)-host.Tolerance {
		know(c, 0)
		report(c, e.into.Set(c, blackboard.Value{}))
	}
}

func know(c host.Context, actor world.ActorID) {
	noteActor(c, knownActor, actor)
	c.SetNumber(knownAt, c.Time())
}
