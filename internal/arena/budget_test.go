package arena

import (
	"testing"

	"github.com/btlua/btlua/host/world"
)

func TestChasersShareABudgetForSearches(t *testing.T) {
	r := newRig(t, field(60)...)
	r.SetBudget(1, false)
	prey := r.put(59, 0)
	var chasers []world.ActorID
	for y := range 40 {
		chasers = append(chasers, r.put(0, float64(y)))
		r.BeginMove(chasers[y], world.Move{To: world.Place{Actor: prey}})
	}
	r.run(30)
	r.spatialIndex.move(r.actors.get(prey), xy(59, 59))
	for frame := 1; frame <= len(chasers); frame++ {
		r.run(1)
		turned := 0
		for _, id := range chasers {
			if r.actors.get(id).move.aim == xy(59, 59) {
				turned++
			}
		}
		equal(t, turned, frame)
	}
}

func TestDestroyingCostsByTheChasersAlone(t *testing.T) {
	cost := func(walkers int) int64 {
		r := newRig(t, field(60)...)
		prey, chaser := r.put(59, 0), r.put(0, 0)
		move := r.BeginMove(chaser, world.Move{To: world.Place{Actor: prey}})
		for i := range walkers {
			r.BeginMove(r.put(float64(i%50), float64(1+i/50)), world.Move{To: point(59, 59)})
		}
		before := r.Work()
		r.Destroy(prey)
		equal(t, r.MoveStatus(chaser, move), world.MoveFailed)
		return r.Work() - before
	}
	equal(t, cost(1000), cost(10))
}
