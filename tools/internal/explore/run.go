package explore

import (
	"fmt"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/tools/internal/cover"
)

var backend host.Backend

// What the parts of a run cost, in Lua instructions.
const (
	startCost = 2000
	turnCost  = 10
)

// badInput is the failure of a run that the explorer's own input has spoilt. It is no finding.
const badInput = "the input made no sense"

// run plays a scenario on a host of its own, and is that host's monitor. As a scripted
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
	// stepping is set during a frame, when writes and messages are the mod's own. guessing
	// is set from a message with a guessed payload until the agent has reacted to it.
	stepping, guessing bool
	comparisons
	sampler
	timeline
	aborts
}

func (e *explorer) start(seed uint64) (r *run, err error) {
	r = &run{Recorder: cover.NewRecorder(), comparisons: newComparisons(), work: startCost}
	r.looked, r.met = map[sampleSource]int{}, map[eventID]bool{}
	options := backend.Monitored(btlua.Options{Hz: hz, Seed: seed, Trace: r.handleEvent}, r)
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

func (e *explorer) play(s scenario) *run {
	r, err := e.start(s.seed)
	if err != nil { // Lua files can fail to load with one seed and not with another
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
		r.stepping = true
		r.host.Step()
		r.stepping, r.guessing = false, false
		r.sampleDue()
		r.work += turnCost * int64(r.host.Running())
	}
	if s.frames == 0 && r.failure == "" {
		r.streak = nil
		clear(r.sinceWrite)
		r.give(s)
	}
}

// give writes a key or sends a message. One that is refused is pruned as idle.
func (r *run) give(s step) {
	value, whole := r.resolve(s.value)
	switch {
	case r.agent.Removed():
	case !whole && (s.key == nil || s.key.Type != blackboard.Actor):
		r.failure = badInput
	case s.message != nil:
		r.guessing = r.guessing || s.guessed
		_ = r.agent.Send(s.message.name, value)
	default:
		_ = r.agent.Set(s.key.Name, value)
	}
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

func (r *run) handleEvent(e *trace.Event) {
	own := r.agent != nil && e.Agent == r.agent.ID()
	switch {
	case r.failure != "":
	case e.Kind == trace.Error, e.Kind == trace.Warning && lacksPawn(e.Text):
		if r.failure = e.Text; own && r.guessing {
			r.failure = badInput
		}
	case r.stepping && (e.Kind == trace.Set || e.Kind == trace.Message):
		if r.await(e); own && e.Kind == trace.Set {
			r.mark(e)
		}
	case own && e.Kind == trace.TaskStart:
		r.moves, r.guessing = r.moves+1, false
		r.mark(e)
	case own && e.Kind == trace.TaskFinish:
		r.mark(e)
	case own && e.Kind == trace.Abort:
		r.note(e)
	}
}
