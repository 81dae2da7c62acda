package nodes

import (
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/fault"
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
		amount("lose_range", 0, "Metres out to which an actor that is seen stays seen; with 0, as far as range."),
		optionalKey("all_into", blackboard.Table, "A key for the list of all who are seen, nearest first. It is cleared when there are none."),
	},
	Build: func(args *host.Args) host.Hooks {
		e := &eyes{
			into: args.Arg("into"), tags: args.Arg("tags"), reach: args.Arg("range"), halfAngle: args.Arg("half_angle"),
			lastSeen: args.Arg("last_seen"), forgetAfter: args.Arg("forget_after"),
			loseRange: args.Arg("lose_range"), allInto: args.Arg("all_into"),
		}
		if far := e.loseRange.Literal().Number(); e.loseRange.Key == nil && e.reach.Key == nil && far > 0 && far < e.reach.Literal().Number() {
			args.Warnf(e.loseRange, "%v", fault.New("no-effect", `"lose_range" of Sight is less than its "range", so it has no effect`))
		}
		hooks := host.Hooks{Numbers: sightNumbers, Tick: e.look, Describe: describeKey(e.into)}
		if e.loseRange.Given {
			hooks.Remembers, hooks.NewMemory = true, newMemory[sighting]
			hooks.Activate = func(c host.Context) { held[sighting](c.Memory()).comeBack(c) }
			hooks.Deactivate = func(c host.Context) { held[sighting](c.Memory()).left = departNow(c) }
		}
		return hooks
	},
}

// The numbers that Sight keeps: the actor that it knows of, and the time of its last news.
const (
	knownAt = iota
	knownActor
	sightNumbers = knownActor + actorNumbers
)

// eyes is one Sight.
type eyes struct{ into, tags, reach, halfAngle, lastSeen, forgetAfter, loseRange, allInto *host.Arg }

// sighting is the Memory of a Sight that has a lose_range. Saves hold its fields by name.
type sighting struct {
	// seen has those of the last look, sorted by id.
	seen []world.ActorID
	left departure
}

// comeBack forgets who was seen, if that was before a long time away.
func (s *sighting) comeBack(c host.Context) {
	if s.left != 0 && !s.left.isRecent(c) {
		s.seen = s.seen[:0]
	}
	s.left = 0
}

func (e *eyes) look(c host.Context, _ float64) host.Status {
	proximity, pawn, err := needWithBody[world.Proximity](c)
	if err != nil || !pawn.found {
		report(c, err)
		return host.Running
	}
	all := e.visible(c, proximity, pawn)
	if len(all) == 0 {
		e.list(c, nil)
		e.forget(c)
		return host.Running
	}
	seen := placeOf(c, blackboard.ActorValue(all[0]))
	e.list(c, all)
	know(c, seen.Actor)
	if e.lastSeen.Given { // first, so that the observers of into find it written
		report(c, e.lastSeen.Set(c, blackboard.VectorValue(seen.Point)))
	}
	report(c, e.into.Set(c, blackboard.ActorValue(seen.Actor)))
	return host.Running
}

// visible returns the actors that are seen, nearest first, or just the first if no more are
// needed. They hold until a key is written. The cheap tests come first.
func (e *eyes) visible(c host.Context, proximity world.Proximity, pawn place) []world.ActorID {
	vision, hasWalls := c.Host().World().(world.Vision)
	tags, halfAngle, reach := e.tags.Value(c).Tags(), e.halfAngle.Number(c), e.reach.Number(c)
	var last *sighting
	if e.loseRange.Given {
		last = held[sighting](c.Memory())
		last.comeBack(c) // a search can tick it before it goes on
	}
	// The actor in into counts as seen, since the Sight of another branch may have put it there.
	inRange := func(id world.ActorID, at world.Vec) bool {
		if last == nil || pawn.Point.Distance(at) <= reach || id == e.into.Value(c).Actor() {
			return true
		}
		_, wasSeen := slices.BinarySearch(last.seen, id)
		return wasSeen
	}
	near := held[[]world.ActorID](c.Cache())
	*near = proximity.Near(pawn.Point, max(reach, e.loseRange.Number(c)), (*near)[:0])
	seen := (*near)[:0]
	for _, id := range *near {
		if id == pawn.Actor {
			continue
		}
		actor, exists := c.Host().Actor(id)
		wanted := exists && (len(tags) == 0 || hasAnyTag(actor.Tags, tags)) && inRange(id, actor.Position)
		if wanted && pawn.faces(actor.Position, halfAngle) && (!hasWalls || vision.CanSee(pawn.Point, actor.Position)) {
			if seen = append(seen, id); last == nil && !e.allInto.Given {
				break
			}
		}
	}
	if last != nil {
		last.seen = append(last.seen[:0], seen...)
		slices.Sort(last.seen)
	}
	return seen
}

// list writes all_into, unless it holds those actors already.
func (e *eyes) list(c host.Context, seen []world.ActorID) {
	if !e.allInto.Given {
		return
	}
	if len(seen) == 0 {
		report(c, e.allInto.Set(c, blackboard.Value{}))
		return
	}
	is := func(v blackboard.Value, id world.ActorID) bool { return v.Actor() == id }
	if old := e.allInto.Value(c).Data(); old != nil && len(old.Entries) == 0 && slices.EqualFunc(old.List, seen, is) {
		return
	}
	list := make([]blackboard.Value, len(seen))
	for i, id := range seen {
		list[i] = blackboard.ActorValue(id)
	}
	report(c, e.allInto.Set(c, blackboard.TableValue(list, nil)))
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
