package host_test

import (
	"slices"
	"testing"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

func TestASharedWriteLeavesAloneThoseItDoesNotConcern(t *testing.T) {
	r := newRig(t, `root = { type = "Selector", children = [
			{ type = "Wait", seconds = 99, decorators = [{ type = "Blackboard", key = "role", op = "==", value = 1 },
				{ type = "Blackboard", key = "bell", op = "==", value = 0, aborts = "self" }] },
			{ type = "Wait", seconds = 99, decorators = [{ type = "Blackboard", key = "role", op = "==", value = 2 },
				{ type = "KeepInCone", origin = [0, 0], observed = "$spot" }] },
			{ type = "Wait", seconds = 99, decorators = [{ type = "TimeLimit", seconds = 50 },
				{ type = "Blackboard", key = "role", op = "==", value = 0, aborts = "self" }] } ] }
		[blackboard]
		role = "int"
		bell = { type = "int", shared = true }
		spot = { type = "vector", shared = true }`)
	roles := map[int]int{150: 1, 170: 2}
	for id := 1; id <= 200; id++ {
		r.spawn(host.KeyValue{Key: "role", Value: blackboard.IntValue(roles[id])})
	}
	r.Step()
	for id := 1; id <= 120; id++ { // so that the others are renumbered
		must(t, r.Agent(id).Remove())
	}
	r.Step()
	for _, c := range []struct {
		key   string
		value blackboard.Value
		id    int
	}{{"spot", blackboard.VectorValue(blackboard.Vec{Y: 1}), 170}, {"bell", blackboard.IntValue(1), 150}} {
		r.Step()
		writer := r.Agent(200)
		must(t, writer.Set(c.key, c.value))
		var touched []int
		for a := range r.Agents() {
			if a != writer && (!a.Slept() || a.Woken()) && !a.Stopped() {
				touched = append(touched, a.ID())
			}
		}
		if r.Step(); !slices.Equal(touched, []int{c.id}) || !r.Agent(c.id).Stopped() {
			t.Errorf("a write of %s touched the agents %v, want only %d, and its tree to fail", c.key, touched, c.id)
		}
	}
}
