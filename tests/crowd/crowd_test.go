package crowd_test

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
)

func TestTheCrowdMovesSeesAndHears(t *testing.T) {
	village := town{agents: 60, rooms: 3} // as dense as the others
	trips, saw, heard := map[int]int{}, map[int]bool{}, map[int]bool{}
	h := start(t, village.load(t), btlua.Options{Trace: func(e *trace.Event) {
		switch {
		case e.Kind == trace.Error, e.Kind == trace.Warning, e.Result == "failed":
			t.Errorf("something went wrong: %+v", *e)
		case e.Kind == trace.TaskFinish && e.Name == "walk":
			trips[e.Agent]++
		case e.Kind == trace.Set && e.Key == "seen" && e.Value != nil:
			saw[e.Agent] = true
		case e.Kind == trace.Set && e.Key == "heard":
			heard[e.Agent] = true
		}
	}})
	const seconds, speed = 60, 3
	walked, last := map[int]float64{}, map[int]btlua.Vec{}
	for frame := range seconds*hz + 1 {
		for agent := range h.Agents() {
			pawn, _ := h.Actor(agent.Pawn())
			if frame > 0 {
				walked[agent.ID()] += distance(last[agent.ID()], pawn.Position)
			}
			last[agent.ID()] = pawn.Position
		}
		h.Step()
	}
	for id := 1; id <= village.agents; id++ {
		if walked[id] < 0.98*seconds*speed || trips[id] < 2 || !saw[id] || !heard[id] {
			t.Errorf("agent %d walked %.1f m of %d, ended %d trips, saw: %v, heard: %v",
				id, walked[id], seconds*speed, trips[id], saw[id], heard[id])
		}
	}
}

// BenchmarkCrowd runs a simulated minute from the start, when everyone looks for a
// path in the same frame. "of-real-time" is the processor time that it took, as a
// fraction of that minute. The goals are under 0.25 for the small town, and at most
// 15 times the small town's figure for the large, whose trips are also longer.
// Those called "budget" have a WorkPerFrame in proportion to the town.
func BenchmarkCrowd(b *testing.B) {
	for _, t := range []town{small, large} {
		b.Run(fmt.Sprint(t.agents), func(b *testing.B) { t.benchmark(b, 0) })
		b.Run(fmt.Sprint(t.agents, "-budget"), func(b *testing.B) { t.benchmark(b, workPerAgent*int64(t.agents)) })
	}
}

const workPerAgent = 30

func (t town) benchmark(b *testing.B, workPerFrame int64) {
	const seconds = 60
	scene := t.load(b)
	var frames []time.Duration
	var spent time.Duration
	for b.Loop() {
		b.StopTimer()
		h := start(b, scene, btlua.Options{WorkPerFrame: workPerFrame})
		runtime.GC() // the garbage of setting up is not the frames'
		b.StartTimer()
		before := processorTime()
		for range seconds * hz {
			h.Step()
			now := processorTime()
			frames, spent, before = append(frames, now-before), spent+now-before, now
		}
		if h.Errors() > 0 || h.Running() != t.agents {
			b.Fatalf("%d errors, and %d agents still running", h.Errors(), h.Running())
		}
	}
	slices.Sort(frames)
	b.ReportMetric(spent.Seconds()/float64(b.N*seconds), "of-real-time")
	b.ReportMetric(1000*spent.Seconds()/float64(len(frames)), "ms/mean-frame")
	b.ReportMetric(1000*frames[len(frames)*99/100].Seconds(), "ms/p99-frame")
	b.ReportMetric(1000*frames[len(frames)-1].Seconds(), "ms/worst-frame")
}

func TestTheWorldsWorkCountsAgainstTheBudget(t *testing.T) {
	worst := func(workPerFrame int64) (most int64) {
		h := start(t, small.load(t), btlua.Options{WorkPerFrame: workPerFrame})
		for range 3 * hz {
			before := arenaOf(h.Host).Work()
			h.Step()
			most = max(most, arenaOf(h.Host).Work()-before)
		}
		for agent := range h.Agents() {
			if goal, _ := agent.Get("goal"); !goal.IsSet() {
				t.Fatalf("agent %d has not set off", agent.ID())
			}
		}
		return most
	}
	// A unit of the world's is 10 of the budget. Walking is one for each, and the last turn goes over.
	if free, bounded := worst(0), worst(40_000); bounded > 4000+1000+1000 || free < 10*bounded {
		t.Errorf("the world's worst frame took %d units, and %d without a budget", bounded, free)
	}
}
