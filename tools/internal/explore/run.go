package explore

import (
	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/arena"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/tools/internal/cover"
)

var backend host.Backend

// What the parts of a run cost, in Lua instructions.
const (
	startCost = 2000
	turnCost  = 10
)

// badInput is the failure of a run that the explorer's own input or seed has spoilt. It is no finding.
const badInput = "the input made no sense"

// run plays a scenario on a host of its own, and is that host's monitor. As a scripted
// test does, it ends with the first error.
type run struct {
	*cover.Recorder
	host  *btlua.Host
	agent *host.Agent
	keys  []host.Ref
	// began counts the frames that passed before there was an agent to drive.
	began int
	// alone is set if there is no scene.
	alone bool

	// failure and code are the error's, and taken counts the steps that were done before it.
	failure, code string
	taken         int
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

// starter makes the host of a run, and the agent to drive if that is there yet.
type starter func(btlua.Options) (*btlua.Host, *host.Agent, error)

func (e *explorer) start(seed uint64, begin starter) (r *run, err error) {
	r = &run{Recorder: cover.NewRecorder(), comparisons: newComparisons(), work: startCost, alone: e.Scene == nil}
	r.looked, r.met, r.decorators = map[sampleSource]int{}, map[eventID]bool{}, e.decorators
	if r.host, r.agent, err = begin(backend.Monitored(btlua.Options{Hz: hz, Seed: seed, Trace: r.handleEvent}, r)); err != nil {
		return r, err
	}
	if r.awaitAgent(e.Tree, e.patience); r.agent != nil {
		r.keys = r.agent.Keys()
	}
	return r, nil
}

// startAsAsked starts the scene or, without one, a lone agent.
func (e *explorer) startAsAsked(options btlua.Options) (*btlua.Host, *host.Agent, error) {
	if e.Scene == nil {
		return e.startAlone(options, 0)
	}
	h, err := e.Scene.Start(btlua.SceneOptions{Options: options})
	if err != nil {
		return nil, nil, err
	}
	return h, agentOn(h.Host, e.Tree), nil
}

// startWithPawn gives a lone agent a pawn, in an arena of one cell.
func (e *explorer) startWithPawn(options btlua.Options) (*btlua.Host, *host.Agent, error) {
	cell := arena.New(arena.Setup{Map: arena.MapOfRows([]string{"."}, nil, new(fault.List))})
	pawns, err := cell.Spawn(world.Spawn{Name: "pawn"})
	if err != nil {
		return nil, nil, err
	}
	options.World = cell
	return e.startAlone(options, pawns[0])
}

func (e *explorer) startAlone(options btlua.Options, pawn world.ActorID) (h *btlua.Host, agent *host.Agent, err error) {
	if h, err = e.mods.NewHost(options); err == nil {
		agent, err = h.Host.Spawn(host.Spawning{Tree: e.Tree, Pawn: pawn})
	}
	return h, agent, err
}

func (e *explorer) play(s scenario) *run { return e.playOn(s, e.startAsAsked) }

func (e *explorer) playOn(s scenario, begin starter) *run {
	r, err := e.start(s.seed, begin)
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
	case e.Kind == trace.Error, e.Kind == trace.Warning && e.Code == "no-pawn" && r.alone:
		if r.failure, r.code = e.Words(), e.Code; own && r.guessing {
			r.failure = badInput
		}
	case r.stepping && (e.Kind == trace.Set || e.Kind == trace.Message):
		if r.await(e); own && e.Kind == trace.Set {
			r.mark(e, r.began)
		}
	case own && e.Kind == trace.TaskStart:
		r.moves, r.guessing = r.moves+1, false
		r.mark(e, r.began)
	case own && e.Kind == trace.TaskFinish:
		r.mark(e, r.began)
	case own && e.Kind == trace.Abort:
		r.note(e)
	}
}
