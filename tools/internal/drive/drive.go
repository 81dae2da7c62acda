// Package drive takes a host through a planned run: it spawns the agents, writes
// keys when they are due, steps, and decides when the run is over. It knows
// nothing of flags and prints nothing.
package drive

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
)

// Bounds on a plan, so that a slip of the finger is refused at once.
const (
	MaxAgents = 1_000_000
	MaxFrames = 1_000_000_000
)

// Plan says what to run.
type Plan struct {
	// Scene brings its own agents. If it is nil, Agents of them run Tree, without a world.
	Scene  *btlua.Scene
	Tree   *host.Tree
	Agents int
	// Past, if it has a save or a recording, takes the place of those three.
	Past Past
	// Frames is the number of the last frame. Endless says that nobody chose it.
	Frames  int64
	Endless bool
	// Patient keeps a scene going when its agents have all stopped, unless Once is set.
	Patient bool
	// Record makes the host with Mods.Record.
	Record bool
	// Once runs each tree a single time.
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
	// Matched and Differed end a replay.
	Matched
	Differed
)

// Run is a plan under way.
type Run struct {
	Host *btlua.Host

	plan Plan
	// first holds the writes that come before a tree starts, and pending those that
	// are yet to be made, by frame.
	first, pending []Write
	// agents holds those on the plan's Tree. A removed one keeps its keys, and is
	// still written to.
	agents []*host.Agent
	// cast has the agents up to the id enrolled, unless they are all on the plan's Tree.
	cast     map[int]member
	enrolled int
	traced   func(agent int) bool
	replay   *btlua.Replay
}

// Start makes a host with a plan's agents. options must have a Trace. If ctx ends
// first it spawns no more, and [Run.Finish] reports the interruption.
func Start(ctx context.Context, mods *btlua.Mods, plan Plan, options btlua.Options) (*Run, error) {
	r := &Run{plan: plan, pending: slices.Clone(plan.Writes), traced: options.Traced, cast: map[int]member{}}
	slices.SortStableFunc(r.pending, func(a, b Write) int { return cmp.Compare(a.Frame, b.Frame) })
	r.first = r.takeDue(0)
	var keys []host.KeyValue
	for _, w := range r.first {
		keys = append(keys, w.KeyValue)
	}
	if r.traced == nil || plan.Record {
		r.traced = func(int) bool { return true }
	}

	sceneOptions := btlua.SceneOptions{Options: options, Once: plan.Once, Keys: keys}
	if err := r.begin(mods, btlua.Beginning{Scene: plan.Scene, SceneOptions: sceneOptions}); err != nil {
		return nil, err
	}
	if plan.Past.Save != nil { // its trees have started, so the first writes come before its next frame
		r.takeDue(r.Host.Frame())
		r.pending = slices.Concat(r.first, r.pending)
	}
	for i := 0; plan.Tree != nil && i < plan.Agents && ctx.Err() == nil; i++ {
		agent, err := r.Host.Host.Spawn(host.Spawning{Tree: plan.Tree, Once: plan.Once, Keys: keys})
		if err != nil {
			return nil, err
		}
		r.agents = append(r.agents, agent)
	}
	r.enrolFirst()
	return r, nil
}

// Finish steps until the run is over or ctx ends. It calls afterFrame between
// frames, and gives up on its first error.
func (r *Run) Finish(ctx context.Context, afterFrame func() error) (Ending, error) {
	for {
		switch {
		case ctx.Err() != nil:
			return Interrupted, nil
		case r.Difference() != nil:
			return Differed, nil
		case r.replay != nil && r.replay.Done():
			return Matched, nil
		case r.replay == nil && r.allStopped():
			return AllStopped, nil
		case r.Host.Frame() >= r.plan.Frames:
			return OutOfFrames, nil
		}
		if err := cmp.Or(r.step(), afterFrame()); err != nil {
			return Interrupted, err
		}
	}
}

func (r *Run) allStopped() bool {
	return r.Host.Running() == 0 && (r.plan.Once || r.plan.HasScene() && !r.plan.Patient && r.Spawned() > 0)
}

func (r *Run) step() (err error) {
	if r.replay != nil {
		r.replay.Step()
		r.enrol()
		return nil
	}
	if due := r.takeDue(r.Host.Frame() + 1); len(due) == 0 {
		r.Host.Step()
	} else {
		backend.StepWith(r.Host.Host, func() { r.writeAll(due) })
	}
	for _, agent := range r.enrol() {
		err = cmp.Or(err, r.admit(agent))
	}
	return err
}

func (r *Run) writeAll(writes []Write) {
	agents := r.agents
	if r.plan.Tree == nil {
		agents = slices.Collect(r.Host.Agents())
	}
	for _, w := range writes {
		r.write(w, agents...)
	}
}

// write passes over agents without the key. What could not be checked before the
// run, such as whether an actor is still there, gives one warning.
func (r *Run) write(w Write, agents ...*host.Agent) {
	warned := false
	for _, agent := range agents {
		ref, err := agent.Key(w.Key)
		if err != nil {
			continue
		}
		value, err := findActor(ref.Key(), w.Value, r.Host.World())
		if err == nil {
			err = ref.Set(value)
		}
		if err != nil && !warned {
			warned = true
			r.Host.Emit(trace.Event{Kind: trace.Warning, Agent: agent.ID(), Text: fmt.Sprintf("--set %s: %v", w.Key, err)})
		}
	}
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
