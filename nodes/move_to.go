package nodes

import (
	"fmt"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
)

// minShift is the part of the radius by which an observed vector must shift
// for the move to be redirected.
const minShift = 0.95

var (
	moveTarget  = required("target", blackboard.Place, "Where to go. It is read once, unless observe is set.")
	moveRadius  = amount("radius", moves.DefaultMoveOptions().Radius, "Metres from the target that count as having arrived.")
	moveOverlap = flag("overlap", moves.DefaultMoveOptions().Overlap, "Adds the radii of the pawn and of a target actor to radius.")
	moveTrack   = flag("track", moves.DefaultMoveOptions().Track, "Follows a target actor as it moves, in place of going to where it was.")
	moveObserve = flag("observe", false, "Redirects the move when the target's key changes, and fails if that is cleared.")
)

var moveTo = &host.Type{
	Kind: host.Task, Name: "MoveTo",
	Doc: "Walks the pawn to a place along a path, and succeeds when it arrives.",
	Params: []host.Param{
		moveTarget, moveRadius, moveOverlap,
		flag("partial_path", moves.DefaultMoveOptions().PartialPath, "Goes as near as it can to a target that cannot be reached, and succeeds there."),
		moveTrack, moveObserve,
	},
	Build: func(args *host.Args) host.Hooks { return moveHooks(args, args.Arg("partial_path")) },
}

var moveDirectlyToward = &host.Type{
	Kind: host.Task, Name: "MoveDirectlyToward",
	Doc:    "Walks the pawn to a place in a straight line, and succeeds when it arrives.",
	Params: []host.Param{moveTarget, moveRadius, moveOverlap, moveTrack, moveObserve},
	Build:  func(args *host.Args) host.Hooks { return moveHooks(args, nil) },
}

// mover is one MoveTo or MoveDirectlyToward.
type mover struct {
	target, radius, overlap, track, observe *host.Arg
	// partialPath is nil for a straight move.
	partialPath *host.Arg
	// watches is set if the move may be redirected. That can happen inside a search,
	// whose rollback would lose a Number, so the move is then kept in Memory.
	watches bool
}

// journey is the move under way, for a mover that watches. Saves hold its fields by name.
type journey struct {
	id   world.MoveID
	goal blackboard.Value
}

// moveNumber holds the id of the move under way. One that watches keeps it too, so
// that the move outlasts a reload which changes observe.
const moveNumber = 0

func moveHooks(args *host.Args, partialPath *host.Arg) host.Hooks {
	m := &mover{
		target: args.Arg("target"), radius: args.Arg("radius"), overlap: args.Arg("overlap"),
		track: args.Arg("track"), observe: args.Arg("observe"), partialPath: partialPath,
	}
	m.watches = m.target.Key != nil && (m.observe.Key != nil || m.observe.Literal().Bool())
	hooks := host.Hooks{Numbers: 1, Execute: m.begin, Await: m.poll, Finished: m.end, Describe: m.describe}
	if m.watches {
		hooks.Remembers, hooks.Watch, hooks.KeyChanged = true, []*host.Arg{m.target}, m.redirect
		hooks.NewMemory = newMemory[journey]
	}
	return hooks
}

func (m *mover) move(c host.Context) world.MoveID {
	if m.watches && *c.Memory() != nil {
		return held[journey](c.Memory()).id
	}
	return world.MoveID(c.Number(moveNumber))
}

func (m *mover) keep(c host.Context, j journey) {
	if m.watches {
		*held[journey](c.Memory()) = j
	}
	c.SetNumber(moveNumber, float64(j.id))
}

func (m *mover) begin(c host.Context) host.Status {
	goal := m.target.Value(c)
	id, status, err := moves.BeginMove(c, goal, MoveOptions{
		Radius:      m.radius.Number(c),
		Overlap:     m.overlap.Bool(c),
		PartialPath: m.partialPath != nil && m.partialPath.Bool(c),
		Track:       m.track.Bool(c),
		Straight:    m.partialPath == nil,
	})
	if err != nil {
		return c.Error(err)
	}
	if status == host.Running {
		m.keep(c, journey{id, goal})
		c.AwaitWorld(true)
	}
	return status
}

func (m *mover) poll(c host.Context) host.Status {
	status := moves.PollMove(c, m.move(c))
	if status != host.Running {
		m.keep(c, journey{}) // there is nothing left to cancel
	}
	return status
}

func (m *mover) redirect(c host.Context) host.Status {
	if *c.Memory() == nil { // it has watched only since a reload
		m.keep(c, journey{id: m.move(c)})
	}
	was, now := held[journey](c.Memory()).goal, m.target.Value(c)
	slight := now.Type() == blackboard.Vector && backend.Distance(c.Host(), was.Vec(), now.Vec()) <= minShift*m.radius.Number(c)
	if slight || !m.observe.Bool(c) {
		return host.Running
	}
	return m.begin(c)
}

func (m *mover) end(c host.Context, _ host.Status) {
	id := m.move(c)
	m.keep(c, journey{})
	moves.CancelMove(c, id)
}

func (m *mover) describe(c host.Context) string {
	if !c.Running() {
		return ""
	}
	return describeWayTo(c, m.target.Value(c))
}

// describeWayTo gives "3.50 m from thief".
func describeWayTo(c host.Context, target blackboard.Value) string {
	pawn, goal := pawnPlace(c), placeOf(c, target)
	if !pawn.found || !goal.found {
		return ""
	}
	return fmt.Sprintf("%.2f m from %s", backend.Distance(c.Host(), pawn.Point, goal.Point), show(c, target))
}
