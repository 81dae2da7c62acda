package arena

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/btlua/btlua/host/world"
)

var rooms = []string{
	".....@..",
	".@@@.@..",
	"...@.@..",
}

func TestAWalkIsSmoothAndStopsWithin(t *testing.T) {
	r := newRig(t, field(9)...)
	id := r.put(0, 0)
	move := r.BeginMove(id, world.Move{To: point(8, 6), Within: 1.1})
	equal(t, r.Path(id), "[{8 6 0}]")
	r.run(10)
	about(t, r.get(id).Position, xy(2.4, 1.8))
	about(t, r.get(id).Forward, xy(0.8, 0.6))
	equal(t, r.heard, "[]")
	equal(t, r.finish(id, move, world.Arrived), 20)
	about(t, r.get(id).Position, xy(7.12, 5.34))
	equal(t, r.get(id).Position.Distance(xy(8, 6)) <= 1.1, true)
	equal(t, r.heard, "[wake 1]")
	equal(t, r.Path(id), "[]")
}

func TestAWalkKeepsItsSpeedRoundCorners(t *testing.T) {
	r := newRig(t, rooms...)
	id := r.put(2, 2)
	move := r.BeginMove(id, world.Move{To: point(4, 2)})
	equal(t, r.Path(id), "[{0 2 0} {0 0 0} {4 0 0} {4 2 0}]")
	equal(t, r.finish(id, move, world.Arrived), 34) // 10 m
	equal(t, r.get(id).Position, xy(4, 2))
}

func TestReplacingAndCancelling(t *testing.T) {
	r := newRig(t, rooms...)
	id := r.put(0, 0)
	first := r.BeginMove(id, world.Move{To: point(4, 0)})
	for _, to := range []world.Place{point(7, 0), point(1, 1), point(math.NaN(), 0), point(math.Inf(1), 0), {Actor: 9}} {
		equal(t, r.BeginMove(id, world.Move{To: to}), 0)
	}
	equal(t, r.Path(id), "[{4 0 0}]")
	next := r.BeginMove(id, world.Move{To: point(0, 2)})
	r.CancelMove(id, first)
	equal(t, r.MoveStatus(id, first), world.MoveFailed)
	equal(t, r.MoveStatus(id, next), world.Moving)
	equal(t, r.heard, "[wake 1]")
	r.CancelMove(id, next)
	r.run(3)
	equal(t, r.MoveStatus(id, next), world.MoveFailed)
	equal(t, r.get(id).Position, xy(0, 0))
	equal(t, r.MoveStatus(id, r.BeginMove(id, world.Move{To: point(1, 1), Within: 2})), world.Arrived)
	equal(t, r.heard, "[wake 1 wake 1 wake 1]")
}

func TestBlockedMoves(t *testing.T) {
	for _, c := range []struct {
		move   world.Move
		status world.MoveStatus
		end    world.Vec
	}{
		{world.Move{To: point(7, 2), Partial: true}, world.Arrived, xy(4, 2)},
		{world.Move{To: point(1e300, 0), Partial: true}, world.Arrived, xy(4, 0)},
		{world.Move{To: point(4, 0), Straight: true}, world.Arrived, xy(4, 0)},
		{world.Move{To: point(7, 0), Straight: true}, world.MoveFailed, xy(4.499, 0)},
		{world.Move{To: point(1e300, 0), Straight: true}, world.MoveFailed, xy(4.499, 0)},
		{world.Move{To: point(7, 0), Straight: true, Partial: true}, world.Arrived, xy(4.499, 0)},
		{world.Move{To: point(7, 0), Straight: true, Within: 3}, world.Arrived, xy(4, 0)},
	} {
		r := newRig(t, rooms...)
		id := r.put(0.05, 0)
		r.finish(id, r.BeginMove(id, c.move), c.status)
		about(t, r.get(id).Position, c.end)
		equal(t, r.heard, "[wake 1]")
	}
}

func TestTeleportDuringAMove(t *testing.T) {
	r := newRig(t, rooms...)
	id := r.put(0, 0)
	move := r.BeginMove(id, world.Move{To: point(4, 0)})
	refused(t, r.Teleport(id, xy(1, 1)), "inside a wall")
	refused(t, r.Teleport(id, xy(-1, 1)), "off the map")
	equal(t, r.Teleport(id, xy(2, 2)), nil)
	equal(t, r.Path(id), "[{0 2 0} {0 0 0} {4 0 0}]")
	equal(t, r.Teleport(id, xy(7, 2)), nil)
	equal(t, r.MoveStatus(id, move), world.MoveFailed)
	equal(t, r.heard, "[wake 1]")
	equal(t, r.Near(xy(7, 2), 0, nil), "[1]")
}

func TestFollowingSparesThePathFinder(t *testing.T) {
	r := newRig(t, field(40)...)
	hunter, prey := r.put(0, 0), r.spawn(world.Spawn{At: xy(30, 0), Speed: new(1.0)})[0]
	r.BeginMove(prey, world.Move{To: point(30, 39)})
	chase := r.BeginMove(hunter, world.Move{To: world.Place{Actor: prey}, Within: 0.6})
	plans := map[float64]bool{}
	for range 130 {
		r.run(1)
		plans[r.actors.get(hunter).move.planned] = true
	}
	equal(t, r.MoveStatus(hunter, chase), world.Arrived)
	if len(plans) < 3 || len(plans) > 15 {
		t.Errorf("the chase took %d paths", len(plans))
	}
}

func TestAGoalThatLeavesForAnotherRoom(t *testing.T) {
	r := newRig(t, rooms...)
	hunter, prey := r.put(0, 0), r.put(4, 2)
	chase := r.BeginMove(hunter, world.Move{To: world.Place{Actor: prey}})
	equal(t, r.Teleport(prey, xy(7, 2)), nil)
	equal(t, r.finish(hunter, chase, world.MoveFailed), 3)
}

func TestRandomWalksArriveAndKeepOutOfWalls(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		rows := make([]string, 14)
		for y := range rows {
			for range 14 {
				rows[y] += string("....@"[random.IntN(5)])
			}
		}
		r := newRig(t, rows...)
		anywhere := func() world.Vec { // often on an edge or a corner
			for {
				if p := xy(float64(random.IntN(56))/4-0.5, float64(random.IntN(56))/4-0.5); r.Walkable(p) {
					return p
				}
			}
		}
		for range 40 {
			from, to, speed := anywhere(), anywhere(), []float64{2.5, 3, 5 * math.Sqrt2, 40}[random.IntN(4)]
			id := r.spawn(world.Spawn{At: from, Speed: &speed})[0]
			length, joined := r.PathLength(from, to)
			move := r.BeginMove(id, world.Move{To: world.Place{Point: to}})
			equal(t, move != 0, joined)
			for walked := 0.0; r.MoveStatus(id, move) == world.Moving; walked += speed / 10 {
				before := r.get(id).Position
				r.run(1)
				if at := r.get(id).Position; !r.Walkable(at) || at.Distance(before) > speed/10+1e-6 || walked > length+1.5 {
					t.Fatalf("from %v to %v: at %v after %v, on %q", from, to, at, before, rows)
				}
			}
			if joined {
				equal(t, r.get(id).Position, to)
			}
		}
	}
}

func TestTurning(t *testing.T) {
	r := newRig(t, field(9)...)
	id, other := r.put(4, 4), r.put(0, 4)
	r.SetFocus(id, world.DefaultFocus, point(4, 0))
	r.run(1)
	about(t, r.get(id).Forward, xy(math.Cos(math.Pi/5), -math.Sin(math.Pi/5)))
	r.run(2)
	equal(t, r.get(id).Forward, xy(0, -1))
	equal(t, len(r.active), 0)

	stale := r.SetFocus(id, world.TaskFocus, point(8, 4))
	task := r.SetFocus(id, world.TaskFocus, world.Place{Actor: other})
	r.ClearFocus(id, world.TaskFocus, stale)
	r.run(3)
	equal(t, r.get(id).Forward, xy(-1, 0))
	equal(t, r.Teleport(other, xy(4, 8)), nil)
	r.run(3)
	equal(t, r.get(id).Forward, xy(0, 1))
	r.Destroy(other)
	r.run(5)
	equal(t, r.get(id).Forward, xy(0, -1))

	r.ClearFocus(id, world.TaskFocus, task)
	r.finish(id, r.BeginMove(id, world.Move{To: point(4, 8)}), world.Arrived)
	equal(t, r.get(id).Forward, xy(0, -1)) // it has walked backwards
}

func TestDirection(t *testing.T) {
	for degrees := -725.0; degrees < 725; degrees += 2.5 {
		sin, cos := math.Sincos(degrees * math.Pi / 180)
		if got := direction(degrees); got.Distance(xy(cos, sin)) > 1e-14 {
			t.Errorf("%v degrees: got %v", degrees, got)
		}
	}
	equal(t, []world.Vec{direction(0), direction(180), direction(-90)}, "[{1 0 0} {-1 0 0} {0 -1 0}]")
}

func TestStepVisitsOnlyTheBusyInOrder(t *testing.T) {
	r := newRig(t, field(40)...)
	r.spawn(world.Spawn{Count: 1000})
	for _, id := range []world.ActorID{7, 3, 5} {
		r.BeginMove(id, world.Move{To: world.Place{Point: r.get(id).Position.Add(xy(0.1, 0))}})
	}
	before := r.Work()
	r.run(10)
	equal(t, r.heard, "[wake 3 wake 5 wake 7]")
	equal(t, r.Work()-before, 3)
}

func TestAWarmArenaAllocatesNothing(t *testing.T) {
	r := newRig(t, rooms...)
	r.Notify(nil)
	hunter, prey := r.put(2, 2), r.put(4, 2)
	r.SetFocus(hunter, world.DefaultFocus, world.Place{Actor: prey})
	var found []world.ActorID
	round := func() {
		_, _ = r.Teleport(hunter, xy(2, 2)), r.Teleport(prey, xy(4, 2))
		r.BeginMove(prey, world.Move{To: point(2, 0)})
		r.BeginMove(hunter, world.Move{To: world.Place{Actor: prey}})
		for range 300 {
			r.run(1)
			r.MakeNoise(world.Noise{By: prey, Loudness: 1})
			r.Hear(hunter, 5, 0)
			found = r.Near(xy(1, 1), 5, found[:0])
		}
	}
	equal(t, testing.AllocsPerRun(5, round), 0)
}
