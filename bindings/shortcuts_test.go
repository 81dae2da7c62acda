package bindings_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua"
)

func TestAStepWithVectorsAllocatesLittle(t *testing.T) {
	w := watch(t, `
		local Drift = bt.task("Drift", { speed = 2 })
		local FAR = bt.vec(1e6, 5e5)
		function Drift:ReceiveExecute(agent) agent.bb.spot = bt.vec(0.5, 0.5) end
		function Drift:ReceiveTick(agent, dt)
			local bb = agent.bb
			local ahead = FAR - bb.spot
			bb.spot = bb.spot + ahead * (self.speed * dt / ahead:Length())
			bb.f = bb.spot:Distance(FAR)
			bt.shared.steps = (bt.shared.steps or 0) + 1
		end`, `root = { type = "Drift" }`, btlua.Options{Traced: func(int) bool { return false }})
	const agents = 30
	w.spawn(make([]btlua.Keys, agents)...)
	w.expect(5, strings.TrimSpace(strings.Repeat("Drift ", agents)))
	if each := testing.AllocsPerRun(20, w.Step) / agents; each > 5 || w.Errors() > 0 {
		t.Errorf("a step makes %.1f allocations; logs: %q", each, w.logs)
	}
}

func TestShortcutsToKeysAndFields(t *testing.T) {
	for body, want := range map[string]string{
		// Vectors that share a block, or come from one key, are still values of their own.
		`bb.spot = bt.vec(1, 2) local a, b = bb.spot, bb.spot bb.spot = a * 2 print(a, b, bb.spot, rawequal(a, b))`: "(1, 2, 0)\t(1, 2, 0)\t(2, 4, 0)\tfalse",
		`bb.spot = bt.vec(0, 0) bb.spot = bt.vec(0, 1) * bt.vec(-1, 0) print(1 / bb.spot.x)`:                        "inf",
		`bb.spot = bt.vec(1, 2) bb.spot = nil print(bb.spot)`:                                                       "nil",
		`print(pcall(function() bb.spot = bt.vec(1, 2) / 0 end), bb.spot)`:                                          "false\tnil",
		`print(pcall(function() bb.n = bt.vec(1, 2) end), bb.n)`:                                                    "false\t0",
		// More computed names than a node remembers.
		`for i = 1, 40 do bb[("mood!"):sub(1, 4)] = "angry" bb[("n!"):sub(1, 1)] = i end print(bb.mood, bb.n)`:     "angry\t40",
		`local v = bt.vec(1, 2, 3) print(v.x, v.y, v.z, agent.id, agent.pawn, (pcall(function() return v.w end)))`: "1\t2\t3\t1\tnil\tfalse",
	} {
		if got := run(t, execute(body+" return true"), `{ type = "T" }`); !slices.Equal(got, []string{want}) {
			t.Errorf("%s\n got %q\nwant %q", body, got, want)
		}
	}
}

// The memo has room for few of these values, so each agent remembers for itself that it is polled.
func TestAConditionIsPolledOnlyWhileItsKeysSaySo(t *testing.T) {
	const agents = 40
	w := watch(t, condition(`return bb.f > 100 and bt.time() > 2`), guardedTree, btlua.Options{Profile: true})
	for i := range agents {
		w.spawn(btlua.Keys{"f": 100.5 + float64(i)})
	}
	all := func(task string) string { return strings.TrimSpace(strings.Repeat(fmt.Sprint(task, " "), agents)) }
	w.expect(10, all("no"))
	w.expect(20, all("yes"))
	for a := range w.Agents() {
		w.ok(w.Set(a, "f", float64(a.ID())+0.5))
	}
	w.expect(2, all("no"))
	before := w.profileOf("C").Calls
	if w.expect(20, all("no")); w.profileOf("C").Calls != before {
		t.Errorf("called %d more times, though the answer could be kept", w.profileOf("C").Calls-before)
	}
}
