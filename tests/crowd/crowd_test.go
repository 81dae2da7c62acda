package crowd_test

import (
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
func BenchmarkCrowd(b *testing.B) {
	b.Run("1000", small.benchmark)
	b.Run("10000", large.benchmark)
}

func (t town) benchmark(b *testing.B) {
	const seconds = 60
	scene := t.load(b)
	var spent, worst time.Duration
	for b.Loop() {
		b.StopTimer()
		h := start(b, scene, btlua.Options{})
		b.StartTimer()
		before := processorTime()
		for range seconds * hz {
			h.Step()
			now := processorTime()
			spent, worst, before = spent+now-before, max(worst, now-before), now
		}
		if h.Errors() > 0 || h.Running() != t.agents {
			b.Fatalf("%d errors, and %d agents still running", h.Errors(), h.Running())
		}
	}
	b.ReportMetric(spent.Seconds()/float64(b.N*seconds), "of-real-time")
	b.ReportMetric(worst.Seconds(), "s/worst-frame")
}
