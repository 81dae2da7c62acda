// Package soak_test runs a busy town for a long time, as a game would, and checks that
// nothing grows and nothing is lost. By default the town is tiny. For 10,000 agents and
// a simulated hour:
//
//	BTLUA_SOAK=1 go test ./tests/soak -run TestSoak -v -timeout 1h
package soak_test

import (
	"math"
	"os"
	"runtime"
	"testing"
)

// size says how large a run is.
type size struct {
	agents int
	// A round is some stretches, and ends with an audit and a save. The heap is
	// measured after each stretch.
	stretches, stretchSeconds int
	// warmUp and phase are in rounds.
	warmUp, phase int
	// allowed is the part by which memory may grow.
	allowed float64
}

var (
	full = size{agents: 10_000, stretches: 5, stretchSeconds: 10, warmUp: 9, phase: 21, allowed: 0.05}
	tiny = size{agents: 200, stretches: 1, stretchSeconds: 10, warmUp: 9, phase: 3, allowed: 0.25}
)

// A reload rebuilds every agent and a restore the whole host, which would hide a
// leak. So the first phase has neither, and the second no restores.
var phases = []struct {
	name              string
	reloads, restores bool
}{
	{"calm", false, false},
	{"edited", true, false},
	{"restored", true, true},
}

func (g *game) round(s size, reloads, restores bool) sample {
	if restores {
		g.restore(g.save())
		g.audit()
	}
	result := sample{heap: math.MaxInt}
	for stretch := range s.stretches {
		for frame := range s.stretchSeconds*hz - 1 {
			if reloads && stretch == 0 && frame == hz {
				g.reload()
			}
			g.frame()
		}
		if stretch == s.stretches-1 {
			result.withViews = liveHeap()
		}
		g.evictViews()
		g.frame()
		result.heap = min(result.heap, liveHeap())
	}
	g.audit()
	result.save, result.goroutines = len(g.save()), runtime.NumGoroutine()
	return result
}

// soak returns the game at its end. meddle is called as each round after the warm-up begins.
func soak(t *testing.T, s size, meddle func(*game)) *game {
	g := newGame(t, s.agents)
	for n := range s.warmUp {
		g.round(s, n == 0, false)
	}
	var all []sample
	for _, phase := range phases {
		for range s.phase {
			meddle(g)
			all = append(all, g.round(s, phase.reloads, phase.restores))
			t.Logf("%4.0f s %+v", g.host.Time(), all[len(all)-1])
		}
		g.auditGrowth(phase.name, all[len(all)-s.phase:], s.allowed)
	}
	g.auditGrowth("whole run", all, s.allowed)
	return g
}

func TestSoak(t *testing.T) {
	s := tiny
	if os.Getenv("BTLUA_SOAK") != "" {
		s = full
	}
	g := soak(t, s, func(*game) {})
	for check, breach := range g.failures {
		t.Errorf("%s: %s", check, breach)
	}
	t.Logf("%d agents for %d frames", s.agents, g.host.Frame())
	for what, count := range map[string]int{
		"removals": g.spawns - s.agents, "letters": g.letters, "script errors": g.trips, "events checked": g.events,
		"reloads": g.edition, "broken edits": g.refusals, "saves": g.saves, "restores": g.restores,
	} {
		if t.Logf("%d %s", count, what); count == 0 {
			t.Errorf("the run had no %s", what)
		}
	}
}
