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
	"github.com/btlua/btlua/internal/fault"
)

// Bounds on a plan, so that a typing mistake is refused at once.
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
	// Origin, if it has a save or a recording, takes the place of those three.
	Origin Origin
	// Frames is the number of the last frame. Endless says that it is only a bound, which the user did not set.
	Frames  int64
	Endless bool
	// KeepRunning keeps a scene going when its agents have all stopped, unless Once is set.
	KeepRunning bool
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
	// written has the shared keys that the plan has given a value.
	written map[sharedKey]bool
	// agents holds those on the plan's Tree. A removed one keeps its keys, and is
	// still written to.
	agents []*host.Agent
	// known has the agents up to the id lastNoted. It stays empty if the plan has a Tree.
	known     map[int]agentInfo
	lastNoted int
	traced    func(agent int) bool
	replay    *btlua.Replay
}

// Start makes a host with a plan's agents. options must have a Trace. If ctx ends
// first it spawns no more, and [Run.Finish] reports the interruption.
func Start(ctx context.Context, mods *btlua.Mods, plan Plan, options btlua.Options) (*Run, error) {
	r := &Run{plan: plan, pending: slices.Clone(plan.Writes), traced: options.Traced, known: map[int]agentInfo{}, written: map[sharedKey]bool{}}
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
	if plan.Origin.Save != nil { // its trees have started, so the first writes come before its next frame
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
	r.noteFirstAgents()
	if plan.Scene != nil && plan.Origin.Save == nil {
		r.noteFirstWrites()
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
	sceneIsOver := r.plan.HasScene() && !r.plan.KeepRunning && r.Spawned() > 0
	return r.Host.Running() == 0 && (r.plan.Once || sceneIsOver)
}

func (r *Run) step() (err error) {
	if r.replay != nil {
		r.replay.Step()
		r.noteNewAgents()
		return nil
	}
	if due := r.takeDue(r.Host.Frame() + 1); len(due) == 0 {
		r.Host.Step()
	} else {
		backend.StepWith(r.Host.Host, func() { r.writeAll(due) })
	}
	for _, agent := range r.noteNewAgents() {
		err = cmp.Or(err, r.applyPlan(agent))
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
		r.noteWritten(ref.Key())
		value, err := findActor(ref.Key(), w.Value, r.Host.World())
		if err == nil {
			err = ref.Set(value)
		}
		if err != nil && !warned {
			warned = true
			cause := fault.Of(fmt.Errorf("--set %s: %w", w.Key, err))
			r.Host.Emit(trace.Event{Kind: trace.Warning, Agent: agent.ID(), Code: cmp.Or(cause.Code, "bad-argument"), Text: cause.Text, Hint: cause.Hint})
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

// Origin is where a run comes from if it is not a new one: a save or a recording.
type Origin struct {
	Save      []byte
	Recording *btlua.Recording
	// Scene is the scene's full name, or empty if the run had none.
	Scene string
	// Title names a run that has no scene.
	Title string
	// Frame is the frame after which the run goes on.
	Frame int64
}

// HasScene tells whether the run has a world, and agents that go by their pawns' names.
func (p Plan) HasScene() bool { return p.Scene != nil || p.Origin.Scene != "" }

// Title gives the full name of the scene or the tree.
func (p Plan) Title() string {
	switch {
	case p.Scene != nil:
		return p.Scene.String()
	case p.Tree != nil:
		return p.Tree.String()
	}
	return cmp.Or(p.Origin.Scene, p.Origin.Title)
}

// begin makes the host.
func (r *Run) begin(mods *btlua.Mods, b btlua.Beginning) (err error) {
	switch b.Save = r.plan.Origin.Save; {
	case r.plan.Origin.Recording != nil:
		if r.replay, err = mods.Replay(r.plan.Origin.Recording, b.Options); err == nil {
			r.Host = r.replay.Host
		}
	case r.plan.Record:
		r.Host, err = mods.Record(b)
	default:
		r.Host, err = backend.Begin(mods, b)
	}
	return err
}

// Difference returns the error of a replay that has left its recording.
func (r *Run) Difference() error {
	if r.replay == nil {
		return nil
	}
	return r.replay.Err()
}
