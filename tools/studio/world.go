package studio

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/arena"
)

// Only the arena can list its actors. Those of a game's own world are the agents' pawns,
// and what Proximity finds around them.

const (
	// maxRemembered is how many actors a world may have for the history to hold them all.
	maxRemembered = 100
	// surrounding is how far beyond the pawns other actors are looked for, in metres.
	surrounding = 50
	// maxSpread is how far from their middle the pawns may be for one search to cover them all.
	maxSpread = 200
	// crowdedFrames is how long a world that had too many actors is left alone.
	crowdedFrames = 60
	// maxGroundCells bounds each side of a piece of ground.
	maxGroundCells = 100
)

// hasMap tells whether the world is drawn as of now.
func hasMap(h *host.Host) bool {
	if _, inArena := h.World().(*arena.Arena); inArena {
		return true
	}
	_, hasActors := h.World().(world.Actors)
	return hasActors && watchingOf(h) != nil
}

func viewOfActor(h *host.Host, id world.ActorID) actorView {
	actor, exists := h.Actor(id)
	if !exists {
		return actorView{}
	}
	view := actorView{
		ID: id, Name: label(actor.Name), Class: label(actor.Class),
		At: originOf(h).point(actor.Position), Facing: finite(math.Atan2(actor.Forward.Y, actor.Forward.X)),
	}
	if agent := h.AgentOf(id); agent != nil {
		view.Agent = agent.ID()
	}
	return view
}

func viewsOfActors(h *host.Host, ids []world.ActorID) []actorView {
	actors := make([]actorView, 0, len(ids))
	for _, id := range ids {
		if view := viewOfActor(h, id); view.ID != 0 {
			actors = append(actors, view)
		}
	}
	return actors
}

func allActors(h *host.Host, ground *arena.Arena) []actorView {
	return viewsOfActors(h, slices.Collect(ground.All()))
}

// pawnsOf also gives the middle of the pawns, and how far from it they may be.
func pawnsOf(h *host.Host) (pawns []world.ActorID, middle world.Vec, spread float64) {
	var low, high world.Vec
	for agent := range h.Agents() {
		pawn, exists := h.Actor(agent.Pawn())
		if !exists {
			continue
		}
		at := pawn.Position
		if pawns = append(pawns, agent.Pawn()); len(pawns) == 1 {
			low, high = at, at
		}
		low = world.Vec{X: min(low.X, at.X), Y: min(low.Y, at.Y), Z: min(low.Z, at.Z)}
		high = world.Vec{X: max(high.X, at.X), Y: max(high.Y, at.Y), Z: max(high.Z, at.Z)}
	}
	return pawns, world.Vec{X: (low.X + high.X) / 2, Y: (low.Y + high.Y) / 2, Z: (low.Z + high.Z) / 2}, low.Distance(high) / 2
}

// withNear adds the actors around a place, and puts all in the order of their ids.
func withNear(h *host.Host, ids []world.ActorID, at world.Vec, radius float64) []world.ActorID {
	if proximity, ok := h.World().(world.Proximity); ok && finite(at.Length()) == at.Length() {
		near, _ := firstOf(proximity.Near(at, radius, nil), maxActors)
		ids = append(ids, near...)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// actorsNow is for one request. agent may be nil.
func actorsNow(h *host.Host, agent *host.Agent) []actorView {
	if ground, inArena := h.World().(*arena.Arena); inArena {
		return allActors(h, ground)
	}
	pawns, middle, spread := pawnsOf(h)
	if !(spread <= maxSpread) {
		if agent == nil {
			return viewsOfActors(h, pawns)
		}
		pawn, _ := h.Actor(agent.Pawn())
		middle, spread = pawn.Position, maxSpread
	}
	return viewsOfActors(h, withNear(h, pawns, middle, spread+surrounding))
}

// fewActors is nil for a crowd, which would cost too much to remember in every frame.
func fewActors(h *host.Host, last []actorView) []actorView {
	if !hasMap(h) || h.Len() > maxRemembered {
		return nil
	}
	if ground, inArena := h.World().(*arena.Arena); inArena {
		count := 0
		for range ground.All() {
			if count++; count > maxRemembered {
				return nil
			}
		}
		return shared(allActors(h, ground), last)
	}
	w := watchingOf(h)
	if h.Frame() < w.crowdedUntil {
		return nil
	}
	if pawns, middle, spread := pawnsOf(h); spread <= maxSpread {
		if ids := withNear(h, pawns, middle, spread+surrounding); len(ids) <= maxRemembered {
			return shared(viewsOfActors(h, ids), last)
		}
	}
	w.crowdedUntil = h.Frame() + crowdedFrames
	return nil
}

// ground asks a game's world where a pawn can stand, in the middle of each of some
// cells and at the height of an agent. It gives nil if the world is no Ground.
func (l *live) ground(ctx context.Context, q params) (any, error) {
	var fault error
	number := func(name string, low, high float64) float64 {
		n, err := strconv.ParseFloat(q.Get(name), 64)
		if err != nil || !(n >= low && n <= high) {
			fault = fmt.Errorf("%s takes a number from %v to %v, not %.40q", name, low, high, q.Get(name))
		}
		return n
	}
	const far = 1e9
	left, top, cell := number("left", -far, far), number("top", -far, far), number("cell", 0.01, 1000)
	columns, lines := int(number("columns", 1, maxGroundCells)), int(number("rows", 1, maxGroundCells))
	if fault != nil {
		return nil, fault
	}
	var rows []string
	err := l.between(ctx, func(h *btlua.Host) (err error) {
		ground, ok := h.World().(world.Ground)
		if _, inArena := ground.(*arena.Arena); !ok || inArena { // which has its own route
			return nil
		}
		defer func() { // no node may ever have asked about these places
			if cause := recover(); cause != nil {
				err = fmt.Errorf("the world's Walkable panicked: %v", cause)
			}
		}()
		var pawn world.Actor
		if agent := h.Agent(q.agent); agent != nil {
			pawn, _ = h.Actor(agent.Pawn())
		}
		row := make([]byte, columns)
		for y := range lines {
			for x := range row {
				at := world.Vec{X: left + (float64(x)+0.5)*cell, Y: top + (float64(y)+0.5)*cell, Z: pawn.Position.Z}
				if row[x] = '#'; ground.Walkable(at) {
					row[x] = '.'
				}
			}
			rows = append(rows, string(row))
		}
		return nil
	})
	return rows, err
}
