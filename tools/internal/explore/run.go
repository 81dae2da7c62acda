package explore

import (
	"errors"
	"fmt"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/seam"
	"github.com/btlua/btlua/tools/internal/cover"
)

// What the parts of a run cost, in Lua instructions.
const (
	startCost = 2000
	turnCost  = 10
)

// run plays a script on a host of its own, and is that host's witness. As a scripted
// test does, it ends with the first error.
type run struct {
	*cover.Recorder
	host  *btlua.Host
	agent *host.Agent
	keys  []host.Ref

	// failure is the text of the error, and taken counts the steps that were done before it.
	failure string
	taken   int
	// moves counts the starts of the agent's tasks.
	moves int
	// work is what the run has cost apart from Lua.
	work int64
	comparisons
	aborts
}

func (e *explorer) start(seed uint64) (r *run, err error) {
	r = &run{Recorder: cover.NewRecorder(), comparisons: newComparisons(), work: startCost}
	options := host.Internals(seam.Key{}).Witnessed(btlua.Options{Hz: hz, Seed: seed, Trace: r.hear}, r)
	if e.Scene == nil {
		if r.host, err = e.mods.NewHost(options); err == nil {
			r.agent, err = r.host.Host.Spawn(host.Spawning{Tree: e.Tree})
		}
	} else if r.host, err = e.Scene.Start(btlua.SceneOptions{Options: options}); err == nil {
		r.agent, err = firstOn(e.Tree, r.host)
	}
	if err == nil {
		r.keys = r.agent.Keys()
	}
	return r, err
}

func firstOn(tree *host.Tree, h *btlua.Host) (*host.Agent, error) {
	for agent := range h.Agents() {
		if agent.Tree() == tree && agent.Pawn() != 0 {
			return agent, nil
		}
	}
	return nil, fmt.Errorf("no actor of the scene runs the tree %q", tree.Name)
}

func (e *explorer) play(s script) *run {
	r, err := e.start(s.seed)
	if err != nil { // scripts can fail to load with one seed and not with another
		r.failure = err.Error()
	}
	for _, next := range s.steps {
		if r.take(next); r.failure == "" {
			r.taken++
		}
	}
	e.work += r.cost()
	return r
}

func (r *run) take(s step) {
	for i := 0; i < s.frames && r.failure == ""; i++ {
		r.host.Step()
		r.work += turnCost * int64(r.host.Running())
	}
	if s.frames == 0 && r.failure == "" {
		r.streak = nil
		clear(r.sinceWrite)
		_ = r.write(s.key, s.value) // one that is refused is pruned as idle
	}
}

func (r *run) write(key *blackboard.Key, value blackboard.Value) error {
	if r.agent.Removed() {
		return errors.New("the agent is gone")
	}
	if directory, ok := r.host.World().(world.Directory); ok && key.Type == blackboard.Actor && value.IsSet() {
		value = blackboard.ActorValue(directory.Find(value.Text()))
	}
	return r.agent.Set(key.Name, value)
}

func (r *run) cost() int64 {
	work := r.work
	for _, f := range r.Functions {
		for _, runs := range f.Runs {
			work += runs
		}
	}
	if r.host != nil {
		if meter, ok := r.host.World().(world.Meter); ok {
			work += meter.Work()
		}
	}
	return work
}

func (r *run) hear(e *trace.Event) {
	own := r.agent != nil && e.Agent == r.agent.ID()
	switch {
	case r.failure != "":
	case e.Kind == trace.Error, e.Kind == trace.Warning && lacksPawn(e.Text):
		r.failure = e.Text
	case own && e.Kind == trace.TaskStart:
		r.moves++
	case own && e.Kind == trace.Abort:
		r.note(e)
	}
}
