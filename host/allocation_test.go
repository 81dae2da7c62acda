package host_test

import (
	"testing"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
)

const busyTree = `
root = { type = "Selector", children = ["flee", "fight", "rest", "patrol"] }

[blackboard]
alarm = { type = "bool", shared = true }
enemy = "vector"
health = "int"
most = { type = "int", default = 3 }
mood = { type = "enum", values = ["calm", "angry"] }
word = "string"
delay = { type = "float", default = 0.2 }

[nodes.flee]
type = "RunBehavior"
tree = "sub"
with = { steps = "$health" }
decorators = [{ type = "And", aborts = "both", of = [
  { type = "Blackboard", key = "alarm" },
  { type = "Not", of = [{ type = "Blackboard", key = "word", op = "contains", value = "brave" }] },
] }]

[nodes.fight]
type = "SimpleParallel"
decorators = [
  { type = "ConeCheck", origin = [0, 0], direction = [1, 0], observed = "$enemy", aborts = "both" },
  { type = "KeepInCone", origin = [0, 0], observed = "$enemy" },
  { type = "SetTagCooldown", tag = "rest", seconds = 0.3 },
]
children = [{ type = "Wait", seconds = 0.5, deviation = 0.2 }, { type = "SetKey", key = "mood", value = "angry" }]

[nodes.rest]
type = "Sequence"
decorators = [
  { type = "Cooldown", seconds = 2, aborts = "lower_priority" },
  { type = "TagCooldown", tag = "rest", seconds = 1 },
]
children = [
  { type = "SetKey", key = "word", value = "tired" },
  { type = "SetKey", key = "word" },
  { type = "SetKey", key = "mood" },
  { type = "SetTagCooldown", tag = "other" },
  { type = "Log", text = "$health", decorators = [{ type = "ConditionalLoop", key = "mood" }] },
  { type = "FinishWithResult", decorators = [{ type = "LoopUntil" }, { type = "CompareBBEntries", a = "health", b = "most", op = "!=" }] },
]

[nodes.patrol]
type = "RunBehaviorDynamic"
tag = "patrol"
tree = "sub"
decorators = [{ type = "TimeLimit", seconds = 0.6 }, { type = "ForceSuccess" }]
`

const busySubtree = `
blackboard = { steps = "int", delay = "float" }
root = { type = "Sequence", children = [
  { type = "Increment", key = "steps", decorators = [{ type = "Loop" }] },
  { type = "WaitBlackboardTime", key = "delay" },
] }
`

// busyRound returns 200 frames of 20 agents, with writes from outside.
func busyRound(t *testing.T, tracer func(*trace.Event)) func() {
	mods, err := loadTrees(busyTree, busySubtree)
	must(t, err)
	h, err := backend.New(mods.Library(), host.Options{Hz: 10, Trace: tracer})
	must(t, err)
	agents := make([]*host.Agent, 20)
	for i := range agents {
		agents[i], err = h.Spawn(host.Spawning{Tree: mods.Library().Trees()[0]})
		must(t, err)
	}
	return func() {
		for frame := range 200 {
			must(t, agents[0].Set("alarm", blackboard.BoolValue(frame%50 > 42)))
			for i, a := range agents {
				must(t, a.Set("enemy", blackboard.VectorValue(blackboard.Vec{X: float64((frame+i)%40 - 30)})))
			}
			h.Step()
		}
	}
}

func TestSteadyFramesAllocateNothing(t *testing.T) {
	started, aborts := map[string]bool{}, 0
	busyRound(t, func(e *trace.Event) {
		switch e.Kind {
		case trace.TaskStart:
			started[e.Type] = true
		case trace.Abort:
			aborts++
		}
	})()
	if len(started) != 9 || aborts < 100 {
		t.Fatalf("the round is too dull to prove much: %d aborts, and only %v start", aborts, started)
	}

	round := busyRound(t, nil)
	for range 3 { // lists grow to their working size
		round()
	}
	// One long run, since the average over several would be rounded down.
	if n := testing.AllocsPerRun(1, round); n != 0 {
		t.Errorf("200 frames allocate %v times", n)
	}
}
