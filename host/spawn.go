package host

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
)

// Spawning describes a new agent.
type Spawning struct {
	Tree *Tree
	// Pawn is the actor that the agent controls, or 0. When that is destroyed, the
	// agent is removed.
	Pawn world.ActorID
	// Once runs the tree a single time in place of looping it.
	Once bool
	// Keys are written before the tree starts, in order, as Tree.FirstValue has them.
	Keys []KeyValue
}

// KeyValue is a value for a key.
type KeyValue struct {
	Key   string
	Value blackboard.Value
}

// Spawn adds an agent and starts its tree; the first search is made in the next
// frame. If another agent's hook spawns it, it starts as the frame ends.
func (h *Host) Spawn(s Spawning) (*Agent, error) {
	if err := cmp.Or(h.checkTree(s.Tree), h.checkPawn(s.Pawn)); err != nil {
		return nil, err
	}
	layout, err := h.catalog.first(s.Tree)
	if err != nil {
		return nil, err
	}
	a := &Agent{host: h, top: layout.sites[0].place, id: h.lastID + 1, seen: h.done, stopped: true, once: s.Once, pawn: s.Pawn}
	a.grow(layout, 0)
	values := make([]blackboard.Value, len(s.Keys))
	for i, first := range s.Keys {
		if values[i], err = backend.FirstValue(s.Tree, first, h.options.World); err != nil {
			return nil, err
		}
	}
	if err := h.roomToPost(); err != nil {
		return nil, err
	}
	if h.tapped() {
		h.tellSpawn(s)
	}
	defer h.leaveInside(h.goInside())
	h.lastID++
	a.random = seedStream(h.options.Seed, a.id)
	if a.traced = h.traces(a.id); a.traced && !h.outlined {
		h.emitOutlines(nil)
	}
	a.index = h.scheduler.add()
	h.agents = append(h.agents, a)
	h.considerShortcuts()
	if a.pawn != 0 {
		h.pawns[a.pawn] = a
	}
	for i, first := range s.Keys {
		err = errors.Join(err, a.Set(first.Key, values[i]))
	}
	return a, errors.Join(err, a.act(job{kind: jobRun, tree: s.Tree, once: s.Once}))
}

func (h *Host) checkTree(t *Tree) error {
	if t == nil {
		return errors.New("no tree was given")
	}
	if own, _ := h.library.Tree(t.Mod, t.Name); own != t {
		return fmt.Errorf("the tree %q is not from this host's library", t.Name)
	}
	return nil
}
