package soak_test

import (
	"runtime"
	"slices"
	"strings"
)

// sample is how large things were in a round. heap is its lowest; withViews is the
// heap before the last evictViews, and is only reported.
type sample struct{ heap, withViews, save, goroutines int }

func liveHeap() int {
	runtime.GC()
	runtime.GC() // a sync.Pool lets go in two steps
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// bulk counts for a MiB, and takes far less, since its strings are one.
var bulk = slices.Repeat([]string{strings.Repeat("x", 16<<10)}, 64)

// evictViews makes the next frame empty the host's cache of tables that Lua has read.
// That cache fills to a bound and starts again, a swing which would hide a leak. If it
// had no bound, this would not empty it.
func (g *game) evictViews() {
	for _, c := range g.citizens[:24] {
		if agent := g.host.Agent(c.id); agent != nil {
			check(g.t, g.host.Send(agent, "bulk", bulk))
		}
	}
}

// growth compares the lows of the first and the last third. The host sweeps up after
// dead actors now and then, so its heap is a sawtooth, whose floor only a leak raises.
func growth(samples []sample, of func(sample) int) (from, to int) {
	low := func(samples []sample) int {
		return of(slices.MinFunc(samples, func(a, b sample) int { return of(a) - of(b) }))
	}
	third := len(samples) / 3
	return low(samples[:third]), low(samples[len(samples)-third:])
}

// auditGrowth allows a part of the first size, which is for chance.
func (g *game) auditGrowth(span string, samples []sample, allowed float64) {
	for _, m := range []struct {
		name string
		of   func(sample) int
		// slack is for the runtime's own goroutines, which come and go.
		slack int
	}{
		{"heap", func(s sample) int { return s.heap }, 0},
		{"save", func(s sample) int { return s.save }, 0},
		{"goroutines", func(s sample) int { return s.goroutines }, 4},
	} {
		from, to := growth(samples, m.of)
		g.t.Logf("%-9s %-10s %9d to %9d (%+.2f%%)", span, m.name, from, to, 100*float64(to-from)/float64(from))
		if float64(to-m.slack) > float64(from)*(1+allowed) {
			g.breach(m.name, "%s: it grew from %d to %d", span, from, to)
		}
	}
}
