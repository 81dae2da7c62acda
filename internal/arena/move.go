package arena

import (
	"slices"

	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/arena/internal/grid"
)

// move is an actor's latest move, if its id is not 0.
type move struct {
	id     world.MoveID
	status world.MoveStatus
	order  world.Move
	// path holds the points to walk through, and passed counts those already reached.
	// A straight move has none.
	path   []world.Vec
	passed int
	// next repeats path[passed], since reading that in every step would miss the cache.
	next world.Vec
	// aim is where the goal was, and planned the time, when the path was found.
	aim     world.Vec
	planned float64
}

// pass notes that so many points of the path are reached.
func (m *move) pass(points int) {
	if m.passed = points; points < len(m.path) {
		m.next = m.path[points]
	}
}

func (who *actor) moving() bool { return who.move.id != 0 && who.move.status == world.Moving }

// BeginMove replaces the pawn's move. It returns 0, and changes nothing, if the
// pawn or the goal is gone, or if a path is needed and there is none.
func (a *Arena) BeginMove(pawn world.ActorID, order world.Move) world.MoveID {
	who := a.actors.get(pawn)
	goal, exists := a.locate(order.To)
	if who == nil || !exists {
		return 0
	}
	if !(order.Within > 0) {
		order.Within = 0
	}
	if !a.findRoute(who.Position, goal, order) {
		return 0
	}
	a.endMove(who, world.MoveFailed)
	a.lastMove = max(a.lastMove+1, 1)
	id := a.lastMove
	who.move = move{id: id, order: order, path: who.move.path}
	a.noteChaser(who)
	a.takeRoute(who, goal)
	a.tellEnded()
	return id
}

// MoveStatus gives MoveFailed for any move but the pawn's latest.
func (a *Arena) MoveStatus(pawn world.ActorID, id world.MoveID) world.MoveStatus {
	if who := a.actors.get(pawn); who != nil && id != 0 && who.move.id == id {
		return who.move.status
	}
	return world.MoveFailed
}

// CancelMove stops the pawn, if that move is under way.
func (a *Arena) CancelMove(pawn world.ActorID, id world.MoveID) {
	if who := a.actors.get(pawn); who != nil && who.move.id == id {
		a.endMove(who, world.MoveFailed)
		a.tellEnded()
	}
}

// Path returns the points that an actor has still to walk through, or nil if it
// is not moving. The slice is the caller's.
func (a *Arena) Path(id world.ActorID) []world.Vec {
	who := a.actors.get(id)
	if who == nil || !who.moving() {
		return nil
	}
	if who.move.order.Straight {
		goal, _ := a.locate(who.move.order.To)
		return []world.Vec{goal}
	}
	return slices.Clone(who.move.path[who.move.passed:])
}

// endMove does nothing to an actor that is not moving. tellEnded must follow.
func (a *Arena) endMove(who *actor, status world.MoveStatus) {
	if who.moving() {
		who.move.status = status
		a.ended = append(a.ended, who.id)
		who.leaveChasers()
	}
}

// noteChaser follows the beginning of a move.
func (a *Arena) noteChaser(who *actor) {
	if goal := a.actors.get(who.move.order.To.Actor); goal != nil && who.moving() && who.chaserLink == nil {
		if who.nextChaser = goal.firstChaser; who.nextChaser != nil {
			who.nextChaser.chaserLink = &who.nextChaser
		}
		goal.firstChaser, who.chaserLink = who, &goal.firstChaser
	}
}

func (who *actor) leaveChasers() {
	if who.chaserLink == nil {
		return
	}
	if *who.chaserLink = who.nextChaser; who.nextChaser != nil {
		who.nextChaser.chaserLink = who.chaserLink
	}
	who.nextChaser, who.chaserLink = nil, nil
}

// replan finds a new path for a move under way, which may end it.
func (a *Arena) replan(who *actor) {
	if goal, exists := a.locate(who.move.order.To); exists && a.findRoute(who.Position, goal, who.move.order) {
		a.takeRoute(who, goal)
	} else {
		a.endMove(who, world.MoveFailed)
	}
}

func (a *Arena) takeRoute(who *actor, goal world.Vec) {
	m := &who.move
	m.path, m.aim, m.planned = append(m.path[:0], a.route...), goal, a.now
	m.pass(0)
	if who.Position.Distance(goal) <= m.order.Within {
		a.endMove(who, world.Arrived)
	} else {
		a.activate(who)
	}
}

// findRoute leaves the points to walk through in a.route.
func (a *Arena) findRoute(from, goal world.Vec, order world.Move) bool {
	a.route = a.route[:0]
	if order.Straight || from.Distance(goal) <= order.Within {
		return true
	}
	start, end := grid.CellAt(from), grid.CellAt(goal)
	if !a.grid.Connected(start, end, false) {
		if !order.Partial {
			return false
		}
		_, rows := a.grid.Size()
		a.chargeVisits(rows)
		end = a.grid.Nearest(end, start)
		goal = centre(end)
	}
	if a.clear(from, goal) {
		a.route = append(a.route, goal)
		return true
	}
	if _, found := a.findPath(start, end); !found {
		return false
	}
	// Each point can be walked to from the one before, and is kept only if the
	// one after cannot be.
	anchor, candidate := from, centre(start)
	consider := func(next world.Vec) {
		if next == candidate {
			return
		}
		if candidate != anchor && !a.clear(anchor, next) {
			a.route, anchor = append(a.route, candidate), candidate
		}
		candidate = next
	}
	for _, corner := range a.corners {
		consider(centre(corner))
	}
	consider(goal)
	a.route = append(a.route, candidate)
	return true
}
