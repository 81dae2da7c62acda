package nodes

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
)

// Backend lets scripts move a pawn as MoveTo does. Like host.Backend it is not promised, and
// nor is anything else in this file.
type Backend struct{}

var moves Backend

// MoveOptions says how a pawn goes to a place.
type MoveOptions struct {
	// Radius is how many metres from the target count as having arrived.
	Radius float64
	// Overlap adds the radii of the pawn and of a target actor to Radius.
	Overlap bool
	// PartialPath approaches a target that cannot be reached as nearly as possible,
	// and counts that as arriving. A straight move ignores it.
	PartialPath bool
	// Track follows a target actor, in place of going to where it was.
	Track bool
	// Straight goes in a line, without finding a path.
	Straight bool
}

// DefaultMoveOptions returns the defaults of MoveTo.
func (Backend) DefaultMoveOptions() MoveOptions {
	return MoveOptions{Radius: 0.05, Overlap: true, PartialPath: true, Track: true}
}

// BeginMove sends the agent's pawn to a vector or an actor, and returns Running
// with the move's id. It returns Succeeded if the pawn is there already, and
// Failed if the target is missing or no move can begin; any earlier move then
// goes on. The error, which is for the caller to report, says that the pawn or an
// interface of the world is lacking.
func (Backend) BeginMove(c host.Context, target blackboard.Value, o MoveOptions) (world.MoveID, host.Status, error) {
	movement, pawn, err := needWithBody[world.Movement](c)
	goal := placeOf(c, target)
	if err != nil || !pawn.found || !goal.found {
		return 0, host.Failed, err
	}
	move := world.Move{
		To:       goal.Place,
		Within:   reach(pawn, goal, max(o.Radius, 0), o.Overlap),
		Straight: o.Straight,
		Partial:  o.PartialPath && !o.Straight,
	}
	if backend.Distance(c.Host(), pawn.Point, goal.Point) <= move.Within {
		return 0, host.Succeeded, nil
	}
	if !o.Track {
		move.To.Actor = 0
	}
	if id := backend.BeginMove(c.Agent(), movement, move); id != 0 {
		return id, host.Running, nil
	}
	return 0, host.Failed, nil
}

// PollMove tells how a move of the agent's pawn stands: Running, Succeeded or Failed.
func (Backend) PollMove(c host.Context, id world.MoveID) host.Status {
	if movement, offered := c.Host().World().(world.Movement); offered && id != 0 {
		switch backend.MoveStatus(c.Agent(), movement, id) {
		case world.Moving:
			return host.Running
		case world.Arrived:
			return host.Succeeded
		}
	}
	return host.Failed
}

// CancelMove stops a move of the agent's pawn, if it is still under way.
func (Backend) CancelMove(c host.Context, id world.MoveID) {
	if movement, offered := c.Host().World().(world.Movement); offered && id != 0 {
		backend.CancelMove(c.Agent(), movement, id)
	}
}
