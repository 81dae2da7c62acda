// Package drive takes a host through a planned run: it spawns the agents, writes
// keys when they are due, steps, and decides when the run is over. It knows
// nothing of flags and prints nothing.
package drive

import (
	"cmp"
	"context"
	"slices"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
)

// Bounds on a plan, so that a slip of the finger is refused at once.
const (
	MaxAgents = 1_000_000
	MaxFrames = 1_000_000_000
)

// Plan says what to run.
type Plan struct {
	Tree   *host.Tree
	Agents int
	// Frames is the number of the last frame.
	Frames int64
	// Once runs the tree a single time, and ends the run when every agent has stopped.
	Once bool
	// Writes of one frame are made in the order of this list.
	Writes []Write
}

// Ending tells why a run is over.
type Ending uint8

// The ways in which a run ends.
const (
	OutOfFrames Ending = iota
	AllStopped
	Interrupted
)

// Run is a plan under way.
type Run struct {
	host *btlua.Host
	plan Plan
	// pending holds the writes that are yet to be made, by frame.
	pending []Write
	// agents holds the plan's own. A removed one keeps its keys, and is still written to.
	agents []*host.Agent
}

// Start spawns a plan's agents on a host that has run no frame. If ctx ends
// first it spawns no more, and [Run.Finish] reports the interruption.
func Start(ctx context.Context, h *btlua.Host, plan Plan) (*Run, error) {
	r := &Run{host: h, plan: plan, pending: slices.Clone(plan.Writes)}
	slices.SortStableFunc(r.pending, func(a, b Write) int { return cmp.Compare(a.Frame, b.Frame) })

	spawning := host.Spawning{Tree: plan.Tree, Once: plan.Once}
	for _, w := range r.takeDue(0) {
		spawning.Keys = append(spawning.Keys, w.KeyValue)
	}
	for i := 0; i < plan.Agents && ctx.Err() == nil; i++ {
		agent, err := h.Host.Spawn(spawning)
		if err != nil {
			return nil, err
		}
		r.agents = append(r.agents, agent)
	}
	return r, nil
}

// Finish steps until the run is over or ctx ends. It calls afterFrame between
// frames, and gives up on its first error.
func (r *Run) Finish(ctx context.Context, afterFrame func() error) (Ending, error) {
	for {
		switch {
		case ctx.Err() != nil:
			return Interrupted, nil
		case r.plan.Once && r.host.Running() == 0:
			return AllStopped, nil
		case r.host.Frame() >= r.plan.Frames:
			return OutOfFrames, nil
		}
		if err := cmp.Or(r.step(), afterFrame()); err != nil {
			return Interrupted, err
		}
	}
}

func (r *Run) step() (err error) {
	due := r.takeDue(r.host.Frame() + 1)
	if len(due) == 0 {
		r.host.Step()
		return nil
	}
	r.host.StepWith(func() { err = r.write(due) })
	return err
}

func (r *Run) write(writes []Write) (err error) {
	for _, w := range writes {
		for _, agent := range r.agents {
			err = cmp.Or(err, agent.Set(w.Key, w.Value))
		}
	}
	return err
}

func (r *Run) takeDue(frame int64) []Write {
	n := 0
	for n < len(r.pending) && r.pending[n].Frame <= frame {
		n++
	}
	due := r.pending[:n]
	r.pending = r.pending[n:]
	return due
}
