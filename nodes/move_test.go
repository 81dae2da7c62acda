package nodes_test

import (
	"slices"
	"testing"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
)

func TestMoves(t *testing.T) {
	elsewhere := func(s *stage) { s.BeginMove(guard, world.Move{To: world.Place{Point: world.Vec{Y: 9}}}) }
	expectScenes(t, []scene{
		{node(`MoveTo target = [3, 0]`), nil, "1 walk {3 0 0}; 5 succeeded"},
		{node(`MoveTo target = [0.3, 0]`), nil, "2 succeeded"},
		{node(`MoveTo target = [0.3, 0], overlap = false`), nil, "1 walk {0.3 0 0}; 3 succeeded"},
		{node(`MoveTo target = "$foe", radius = 3.25`), nil, "2 succeeded"},
		{node(`MoveTo target = "$foe", radius = 1.25`), nil, "1 walk thief; 4 succeeded"},
		{node(`MoveTo target = "$foe"`), cues{2: put(thief, 7, 0)}, "1 walk thief; 9 succeeded"},
		{node(`MoveTo target = "$foe", track = false`), cues{2: put(thief, 7, 0)}, "1 walk {4 0 0}; 6 succeeded"},
		{node(`MoveTo target = "$foe"`), cues{2: destroy(thief)}, "1 walk thief; 4 failed"},
		{node(`MoveTo target = "$nowhere"`), nil, "2 failed"},
		{node(`MoveTo target = "$nobody"`), nil, "2 failed"},
		{node(`MoveTo target = [101, 0]`), nil, "2 failed"},
		{node(`MoveTo target = [25, 0]`), nil, "1 walk {25 0 0}; 22 succeeded"},
		{node(`MoveTo target = [25, 0], partial_path = false`), nil, "1 walk {25 0 0}; 22 failed"},
		{node(`MoveTo target = [9, 0]`), cues{3: elsewhere}, "1 walk {9 0 0}; 3 walk {0 9 0}; 4 failed"},
		{node(`MoveTo target = [9, 0]`, "TimeLimit seconds = 0.3"), nil, "1 walk {9 0 0}; 3 halt; 3 failed"},
		{node(`MoveTo target = [9, 0]`), cues{3: stop}, "1 walk {9 0 0}; 3 halt; 3 aborted"},

		{node(`MoveDirectlyToward target = "$pet"`), nil, "1 dash dog; 5 succeeded"},
		{node(`MoveDirectlyToward target = [25, 0]`), nil, "1 dash {25 0 0}; 22 failed"},
		{node(`MoveDirectlyToward target = "$nobody"`), nil, "2 failed"},
		{node(`MoveDirectlyToward target = [9, 0]`), cues{3: stop}, "1 dash {9 0 0}; 3 halt; 3 aborted"},
	})
}

func TestAMoveObservesItsKey(t *testing.T) {
	const toSpot = `MoveTo target = "$spot", radius = 1, overlap = false`
	shift := func(x float64) cues { return cues{1: set("spot", point(6, 0)), 3: set("spot", point(x, 0))} }
	creep := shift(6.5)
	creep[4] = set("spot", point(7, 0))
	expectScenes(t, []scene{
		{node(toSpot), shift(9), "1 walk {6 0 0}; 7 succeeded"},
		{node(toSpot + `, observe = "$on"`), shift(9), "1 walk {6 0 0}; 7 succeeded"},
		{node(toSpot + ", observe = true"), shift(9), "1 walk {6 0 0}; 3 walk {9 0 0}; 10 succeeded"},
		{node(toSpot + ", observe = true"), shift(6.9), "1 walk {6 0 0}; 7 succeeded"},
		{node(toSpot + ", observe = true"), creep, "1 walk {6 0 0}; 4 walk {7 0 0}; 8 succeeded"},
		{node(toSpot + ", observe = true"), shift(2), "1 walk {6 0 0}; 3 halt; 3 succeeded"},
		{node(toSpot + ", observe = true"), shift(101), "1 walk {6 0 0}; 3 halt; 3 failed"},
		{node(`MoveTo target = "$foe", observe = true`), cues{2: unset("foe")}, "1 walk thief; 2 halt; 2 failed"},
		{node(`MoveTo target = "$foe"`), cues{2: unset("foe")}, "1 walk thief; 6 succeeded"},
		{node(`MoveTo target = "$foe", observe = true`), cues{2: set("foe", blackboard.ActorValue(dog))}, "1 walk thief; 2 walk dog; 6 succeeded"},
	})
}

// The search finds nothing better than the running move, and is rolled back.
func TestARedirectionOutlivesASearch(t *testing.T) {
	meddle := &host.Type{Kind: host.Decorator, Name: "Meddle", Build: func(*host.Args) host.Hooks {
		return host.Hooks{Condition: func(c host.Context) (bool, error) {
			return false, c.Agent().Set("spot", point(float64(c.Host().Frame()+3), 0))
		}}
	}}
	root := node(composite("Selector",
		node(idle, `Blackboard key = "n", aborts = "lower_priority"`, "Meddle"),
		serving(`MoveTo target = "$spot", observe = true`, `DefaultFocus key = "spot"`)))
	bothWorlds(func(w *fakeWorld, offered any) {
		got := newStage(t, root, w, offered, guard, meddle).play(30, cues{3: set("n", blackboard.IntValue(1))})
		const want = "1 spot=[4 0 0]; 1 watch {4 0 0}; 1 walk {4 0 0}; 3 spot=[6 0 0]; 3 walk {6 0 0}; 3 watch {6 0 0}; 8 watch nothing; 8 succeeded"
		if got != want {
			t.Errorf("in a %T\n got: %s\nwant: %s", offered, got, want)
		}
	})
}

// visitsOf returns the frames, up to the 8th, in which a task's agent is awake.
func visitsOf(t *testing.T, w *fakeWorld, offered any, task string, decorators ...string) []int64 {
	var visits []int64
	probe := &host.Type{Kind: host.Decorator, Name: "Probe", Build: func(*host.Args) host.Hooks {
		return host.Hooks{
			Poll:      func(c host.Context) { visits = append(visits, c.Host().Frame()) },
			IdleUntil: func(host.Context) float64 { return 1000 },
		}
	}}
	root := node(composite("Selector", node(task, append(decorators, `Probe aborts = "self"`)...)))
	newStage(t, root, w, offered, guard, probe).play(8, nil)
	return visits
}

func TestAWalkingAgentSleepsIfTheWorldWillWakeIt(t *testing.T) {
	bothWorlds(func(w *fakeWorld, offered any) {
		want := []int64{1, 2, 3, 4, 5, 6, 7, 8}
		if _, wakes := offered.(world.Notifier); wakes {
			want = []int64{1, 7, 8}
		}
		if got := visitsOf(t, w, offered, "MoveTo target = [6, 0]"); !slices.Equal(got, want) {
			t.Errorf("in a %T it is awake in frames %v, want %v", offered, got, want)
		}
	})
}

func TestAnAgentSleepsWithoutAWorld(t *testing.T) {
	const cone = `origin = [0, 0], observed = "$spot"`
	got := visitsOf(t, newFakeWorld(), nil, `WaitForMessage message = "go"`, `ConeCheck aborts = "self", direction = [1, 0], `+cone, "KeepInCone "+cone)
	if !slices.Equal(got, []int64{1}) {
		t.Errorf("it is awake in frames %v, want only the first", got)
	}
}
