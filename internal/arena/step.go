package arena

import (
	"cmp"
	"math"
	"slices"

	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/arena/internal/grid"
)

const (
	// epsilon, in metres or seconds, is above rounding errors and below all that matters.
	epsilon = 1e-9

	// A path to an actor is found again once it is replanSeconds old, and the actor
	// has strayed from its end by replanShare of the distance and by replanMetres.
	replanSeconds = 0.25
	replanShare   = 0.25
	replanMetres  = 0.5
)

// activate has Step visit an actor until it has nothing to do.
func (a *Arena) activate(who *actor) {
	if who.active {
		return
	}
	if n := len(a.active); n > 0 && a.active[n-1].id > who.id {
		a.unsorted = true
	}
	who.active, a.active = true, append(a.active, who)
}

// Step lets dt seconds pass. Actors walk and turn in the order of their ids.
func (a *Arena) Step(dt float64) {
	a.stepped, a.spawned, a.searched = true, 0, 0
	if dt <= 0 || !finite(dt) {
		return
	}
	a.now += dt
	a.noises.forget(a.now - noiseSeconds)
	if a.unsorted {
		slices.SortFunc(a.active, byID)
		a.unsorted = false
	}
	a.work += int64(len(a.active))
	maxTurn := direction(min(float64(turnRate*dt), 180))
	busy := a.active[:0]
	for _, who := range a.active {
		var walked world.Vec
		if who.moving() && !who.paused {
			walked = a.walk(who, float64(who.Speed*dt))
		}
		// A paused move stays listed, so that it can go on.
		if who.active = !who.paused && a.turn(who, walked, maxTurn) || who.moving(); who.active {
			busy = append(busy, who)
		}
	}
	clear(a.active[len(busy):])
	a.active = busy
	a.replanWithinBudget()
	a.tellEnded()
}

// askForPath replans a move at once and returns true, unless searches have a bound.
func (a *Arena) askForPath(who *actor) bool {
	if a.maxSearched == 0 {
		a.replan(who)
	} else if n := len(a.lost); n == 0 || a.lost[n-1] != who {
		a.lost = append(a.lost, who)
	}
	return a.maxSearched == 0
}

// replanWithinBudget renews the oldest paths first, so that none waits for ever. The others ask again.
func (a *Arena) replanWithinBudget() {
	slices.SortFunc(a.lost, func(p, q *actor) int { return cmp.Or(cmp.Compare(p.move.planned, q.move.planned), byID(p, q)) })
	before := a.Work()
	for i := 0; i < len(a.lost) && a.searched < a.maxSearched; i++ {
		if a.lost[i].moving() {
			a.replan(a.lost[i])
		}
		a.searched = a.Work() - before
	}
	clear(a.lost)
	a.lost = a.lost[:0]
}

// walk takes an actor up to stride metres on, and returns the way that it last went.
func (a *Arena) walk(who *actor, stride float64) (heading world.Vec) {
	m := &who.move
	goal, _ := a.locate(m.order.To) // Destroy has ended the moves whose goal is gone
	if who.Position.Distance(goal) <= m.order.Within {
		a.endMove(who, world.Arrived)
		return heading
	}
	if m.order.Straight {
		return a.walkStraight(who, goal, stride)
	}
	if goal != m.aim && a.now-m.planned >= replanSeconds-epsilon &&
		goal.Distance(m.aim) >= max(replanMetres, replanShare*who.Position.Distance(goal)) {
		a.askForPath(who)
	}
	for who.moving() {
		if m.passed == len(m.path) {
			if goal == m.aim {
				a.endMove(who, world.Arrived) // as near as it can come
			} else if !a.askForPath(who) {
				break
			}
			continue
		}
		l := planLeg(who.Position, m.next, goal, m.order.Within, stride)
		if l.length > 0 {
			heading = l.heading
			if grid.CellAt(l.end) == grid.CellAt(who.Position) { // it stands on open ground, so the map need not be read
				a.spatialIndex.move(who, l.end)
			} else {
				a.spatialIndex.move(who, a.ontoGround(l.end, who.Position))
			}
		}
		if l.arrives {
			a.endMove(who, world.Arrived)
		} else if l.end != m.next {
			break
		}
		m.pass(m.passed + 1)
		stride = max(stride-l.length, 0)
	}
	return heading
}

func (a *Arena) walkStraight(who *actor, goal world.Vec, stride float64) (heading world.Vec) {
	order := &who.move.order
	l := planLeg(who.Position, goal, goal, order.Within, stride)
	switch {
	case !a.clear(who.Position, l.end):
		l.end = a.ontoGround(a.grid.Reach(who.Position, l.end), who.Position)
		if order.Partial {
			a.endMove(who, world.Arrived)
		} else {
			a.endMove(who, world.MoveFailed)
		}
	case l.arrives:
		a.endMove(who, world.Arrived)
	}
	a.spatialIndex.move(who, l.end)
	return l.heading
}

// leg is a straight part of one step.
type leg struct {
	heading, end world.Vec
	length       float64
	arrives      bool
}

// planLeg goes from one point towards another, for at most stride metres, and
// stops on coming within a distance of the goal.
func planLeg(from, to, goal world.Vec, within, stride float64) leg {
	l := leg{heading: to.Sub(from).Normalized(), end: to, length: from.Distance(to)}
	if l.length > stride+epsilon {
		l.end, l.length = from.Add(l.heading.Scale(stride)), stride
	}
	// Aim just inside the circle, so that whoever measures again agrees.
	if radius := within - epsilon; radius > 0 {
		offset := goal.Sub(from)
		along := offset.Dot(l.heading)
		aside := offset.Sub(l.heading.Scale(along))
		if room := float64(radius*radius) - aside.Dot(aside); along > 0 && room >= 0 {
			if entry := max(along-math.Sqrt(room), 0); entry < l.length {
				l.end, l.length, l.arrives = from.Add(l.heading.Scale(entry)), entry, true
			}
		}
	}
	l.arrives = l.arrives || l.end.Distance(goal) <= within
	return l
}

// ontoGround mends a point of a clear line that rounding has put just inside a
// blocked cell.
func (a *Arena) ontoGround(p, otherwise world.Vec) world.Vec {
	if a.Walkable(p) {
		return p
	}
	for _, nudge := range [...]world.Vec{{X: epsilon, Y: epsilon}, {X: -epsilon, Y: epsilon}, {X: epsilon, Y: -epsilon}, {X: -epsilon, Y: -epsilon}} {
		if a.Walkable(p.Add(nudge)) {
			return p.Add(nudge)
		}
	}
	return otherwise
}
