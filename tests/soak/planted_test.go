package soak_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/host/world"
)

func wantBreaches(t *testing.T, g *game, checks ...string) {
	t.Helper()
	if !slices.Equal(slices.Sorted(maps.Keys(g.failures)), checks) {
		t.Errorf("the breaches are %q, want %q", g.failures, checks)
	}
}

func TestAPlantedLeakIsCaught(t *testing.T) {
	s := tiny
	s.warmUp, s.stretchSeconds = 1, 2
	g := soak(t, s, func(g *game) {
		for agent := range g.host.Agents() {
			for range 3 {
				check(t, g.host.Send(agent, "hoard", nil))
			}
		}
		for range 5 {
			go func() { <-t.Context().Done() }()
		}
	})
	wantBreaches(t, g, "goroutines", "heap", "save")
}

func TestAPlantedFaultIsCaught(t *testing.T) {
	for name, plant := range map[string]func(*testing.T, *game, *btlua.Agent){
		"actors": func(t *testing.T, g *game, _ *btlua.Agent) {
			_, err := g.arena().Spawn(world.Spawn{Name: "stray"})
			check(t, err)
		},
		"agents":   func(t *testing.T, _ *game, agent *btlua.Agent) { check(t, agent.Remove()) },
		"errors":   func(_ *testing.T, g *game, _ *btlua.Agent) { g.trips++ },
		"messages": func(t *testing.T, g *game, agent *btlua.Agent) { check(t, g.host.Set(agent, "mail", 7)) },
		"problems": func(_ *testing.T, g *game, _ *btlua.Agent) { g.host.Emit(trace.Event{Kind: trace.Warning}) },
		"progress": func(t *testing.T, g *game, agent *btlua.Agent) { check(t, g.host.Set(agent, "busy", -maxIdle-1)) },
		"trace": func(_ *testing.T, g *game, agent *btlua.Agent) {
			g.host.Emit(trace.Event{Kind: trace.TaskFinish, Agent: agent.ID(), Node: "unstarted"})
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := newGame(t, 10)
			g.audit()
			wantBreaches(t, g)
			plant(t, g, g.host.Agent(2))
			g.audit()
			wantBreaches(t, g, name)
		})
	}
}
