package soak_test

import (
	"fmt"
	"strings"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tests/randmod"
)

var backend host.Backend

// maxIdle is more seconds than an agent can take from one rest to the next.
const maxIdle = 45

// sampled agents are traced, and change as agents come and go. The others are not,
// so that the run covers both kinds.
func sampled(agent int) bool { return agent%2 == 0 }

// citizen is what the game knows of a living agent.
type citizen struct{ id, letters int }

// ledger is the game's own account of the run. It holds nothing of agents that are
// gone, or it would be a leak itself.
type ledger struct {
	citizens []citizen
	checkers map[int]*randmod.Checker
	// failures has the first of each check, by the check's name.
	failures  map[string]string
	restoring bool

	// started is the last agent that has had a frame, and so can hear a message.
	started, spawns           int
	events, letters           int
	trips, pastErrors         int
	refusals, saves, restores int
}

func newBooks() ledger {
	return ledger{checkers: map[int]*randmod.Checker{}, failures: map[string]string{}}
}

func (b *ledger) breach(check, format string, args ...any) {
	if b.failures[check] == "" {
		b.failures[check] = fmt.Sprintf(format, args...)
	}
}

func (b *ledger) observe(e *trace.Event) {
	switch {
	case e.Kind == trace.Log && e.Text == "trip":
		b.trips++
	case e.Kind == trace.Warning && b.restoring && strings.Contains(e.Text, "starts afresh"):
		// A save cannot hold a callback that still waits in the code from before a reload.
	case e.Code == "state-lost" && strings.Contains(e.Text, "/rest_"): // the edits rename that node
	case e.Kind == trace.Error && !strings.Contains(e.Text, "has tripped"),
		e.Kind == trace.Warning:
		b.breach("problems", "frame %d, agent %d: %s", e.Frame, e.Agent, e.Text)
	}
	if e.Agent > 0 && sampled(e.Agent) {
		if b.checkers[e.Agent] == nil {
			b.checkers[e.Agent] = &randmod.Checker{}
		}
		b.checkers[e.Agent].Observe(e)
		b.events++
	}
}

// audit holds the host to the ledger, between frames.
func (g *game) audit() {
	h, crates, actors := g.host, 0, 0
	for id, checker := range g.checkers {
		if checker.Compare(h.Host); checker.Err() != nil {
			g.breach("trace", "%v", checker.Err())
		}
		if h.Agent(id) == nil {
			delete(g.checkers, id)
		}
	}
	for _, c := range g.citizens {
		if agent := g.auditCitizen(c); agent != nil && get[btlua.ActorID](g, agent, "crate") != 0 {
			crates++
		}
	}
	if want := len(g.citizens); h.Len() != want || h.Running() != want || backend.Spawned(h.Host) != g.spawns {
		g.breach("agents", "frame %d: %d live and %d run, not %d; %d were spawned, of %d", h.Frame(), h.Len(), h.Running(), want, backend.Spawned(h.Host), g.spawns)
	}
	for range g.arena().All() {
		actors++
	}
	if actors != len(g.citizens)+crates {
		g.breach("actors", "frame %d: %d actors for %d agents and %d crates", h.Frame(), actors, len(g.citizens), crates)
	}
	if counted := g.pastErrors + h.Errors(); counted != g.trips {
		g.breach("errors", "frame %d: %d were counted, and %d raised", h.Frame(), counted, g.trips)
	}
}

func (g *game) auditCitizen(c citizen) *btlua.Agent {
	agent, frame := g.host.Agent(c.id), g.host.Frame()
	if agent == nil {
		g.breach("agents", "frame %d: agent %d is gone", frame, c.id)
		return nil
	}
	if read := get[int](g, agent, "mail"); read != c.letters {
		g.breach("messages", "frame %d: agent %d has read %d of %d", frame, c.id, read, c.letters)
	}
	if idle := g.host.Time() - get[float64](g, agent, "busy"); idle > maxIdle {
		g.breach("progress", "frame %d: agent %d has begun no rest for %.0f s", frame, c.id, idle)
	}
	return agent
}

func get[T any](g *game, agent *btlua.Agent, key string) T {
	value, err := btlua.Get[T](agent, key)
	check(g.t, err)
	return value
}
