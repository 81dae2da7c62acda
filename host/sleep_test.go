package host_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

const waitingTree = `blackboard = { delay = "float" }
	root = { type = "Wait", seconds = "$delay" }`

func delay(seconds float64) host.KeyValue {
	return host.KeyValue{Key: "delay", Value: blackboard.FloatValue(seconds)}
}

func TestAWaitingAgentIsVisitedOnlyWhenItsWaitIsDue(t *testing.T) {
	for _, frames := range []int64{5, 1024, 1025, 1026, 5000} { // on both sides of the wheel's reach
		r := newRig(t, waitingTree)
		a := r.spawn(delay(float64(frames) / 10))
		var visits []int64
		for r.Frame() < frames {
			if r.Step(); !a.Slept() {
				visits = append(visits, r.Frame())
			}
		}
		if want := []int64{1, frames}; !slices.Equal(visits, want) || len(a.Tasks()) != 0 {
			t.Errorf("visited in frames %v with %d tasks left, want %v and none", visits, len(a.Tasks()), want)
		}
	}
}

func TestCompactionKeepsIdsAndAlarms(t *testing.T) {
	r := newRig(t, waitingTree)
	survivors := map[int]float64{7: 200, 70: 0.3, 130: 5, 199: 1e30}
	for id := 1; id <= 200; id++ {
		r.spawn(delay(max(survivors[id], 0.3)))
	}
	r.Step()
	for a := range r.Agents() {
		if survivors[a.ID()] == 0 {
			must(t, a.Remove())
		}
	}
	r.account = nil
	r.expect(2, "")
	if r.Places() != 4 || r.Len() != 4 || r.Agent(130).ID() != 130 || r.Agent(131) != nil {
		t.Errorf("%d places for %d agents; agent 131 is %v", r.Places(), r.Len(), r.Agent(131))
	}
	if id := r.spawn(delay(1)).ID(); id != 201 {
		t.Errorf("the next id is %d, want 201", id)
	}
	r.expect(3000, "3 Wait succeeded; 4 tree succeeded; 12 Wait succeeded; 13 tree succeeded; "+
		"50 Wait succeeded; 51 tree succeeded; 2000 Wait succeeded; 2001 tree succeeded")
	if r.Running() != 1 {
		t.Errorf("%d agents run, want 1", r.Running())
	}
}

// An agent that never slept would poll the new value in its very next turn.
func TestASleeperPollsWhatAnotherAgentWrites(t *testing.T) {
	for _, c := range []struct {
		shared         bool
		writer, target int
		frame          int64
	}{{false, 1, 2, 5}, {false, 2, 1, 6}, {true, 1, 1, 5}, {true, 2, 2, 6}} {
		r := newRig(t, fmt.Sprintf(`blackboard = { writes = "bool", spot = { type = "vector", shared = %t } }
			root = { type = "Selector", children = [
				{ type = "Turn", decorators = [{ type = "Blackboard", key = "writes" }] },
				{ type = "Wait", decorators = [{ type = "KeepInCone", origin = [0, 0], observed = "$spot" }] } ] }`, c.shared),
			own(host.Task, "Turn", host.Hooks{Tick: func(node host.Context, _ float64) host.Status {
				if h := node.Host(); h.Frame() == 5 {
					must(t, h.Agent(c.target).Set("spot", blackboard.VectorValue(blackboard.Vec{Y: 1})))
				}
				return host.Running
			}}))
		for id := 1; id <= 2; id++ {
			r.spawn(host.KeyValue{Key: "writes", Value: blackboard.BoolValue(id == c.writer)})
		}
		r.expect(9, fmt.Sprintf("%d Wait aborted; %[1]d tree failed", c.frame))
	}
}

func TestASleeperClaimsInTheFrameInWhichItsCooldownEnds(t *testing.T) {
	r := newRig(t, `root = { type = "Selector", children = [
		{ type = "FinishWithResult", result = "failed", decorators = [{ type = "Cooldown", seconds = 1, aborts = "lower_priority" }] },
		{ type = "Wait" } ] }`)
	a := r.spawn()
	if r.expect(11, "1 FinishWithResult failed"); !a.Slept() {
		t.Error("the agent is awake")
	}
	r.expect(12, "12 Wait aborted; 12 FinishWithResult failed")
}
