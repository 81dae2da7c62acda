package studio

import (
	"math"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
)

// gameTrace gives a game's own Trace the events that it would have had without a studio.
type gameTrace struct {
	host   *host.Host
	trace  func(*trace.Event)
	traced func(agent int) bool
	// askedIn is the library in which the last agent came, if the game does not trace that one.
	askedIn *host.Library
	// withheld is set while the host writes outlines only for the studio. It writes the
	// first ones as its first traced agent is spawned, and from then on at each reload.
	withheld bool
}

func newGameTrace(game btlua.Options) *gameTrace {
	return &gameTrace{trace: game.Trace, traced: game.Traced}
}

func (g *gameTrace) begin(h *host.Host) { g.host, g.askedIn, g.withheld = h, nil, false }

func (g *gameTrace) wants(agent int) bool {
	return g.trace != nil && (g.traced == nil || g.traced(agent))
}

// admit is wants for an agent that is being added.
func (g *gameTrace) admit(agent int) bool {
	if !g.wants(agent) {
		g.askedIn = g.host.Library()
		return false
	}
	if g.askedIn = nil; g.withheld {
		g.withheld = false
		for _, e := range outlinesOf(g.host.Library()) {
			e.Frame, e.Time = g.host.Frame(), math.Round(g.host.Time()*1e9)/1e9
			g.trace(&e)
		}
	}
	return true
}

// pass takes any event. studioOnly tells that its agent is traced only for the studio.
func (g *gameTrace) pass(e *trace.Event, studioOnly bool) {
	switch {
	case g.trace == nil:
	case e.Kind == trace.Outline:
		if g.withheld = g.withheld || g.askedIn == g.host.Library(); !g.withheld {
			g.trace(e)
		}
	case !studioOnly || isLine(e.Kind) || e.Kind == trace.Quarantine:
		if e.Kind == trace.Reload {
			g.askedIn = nil
		}
		g.trace(e)
	}
}

func outlinesOf(library *host.Library) (events []trace.Event) {
	for _, t := range library.Trees() {
		events = append(events, trace.Event{Kind: trace.Outline, Mod: t.Mod, Tree: t.Name, Nodes: backend.Outline(t)})
	}
	return events
}
