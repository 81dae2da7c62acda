package semantics

import "testing"

func TestTheSearch(t *testing.T) {
	check(t, []scenario{{
		name: "a gate stops at its first failure, and a refused branch is not entered", frames: 1,
		root: sequence(node("Busy", decorators(node("D first"), node("Monitor w"), node("E"), node("D last")))),
		lua: `function D:PerformConditionCheck() print("asked") return true end
			function E:PerformConditionCheck() print("asked") return false end`,
		want: "1 log first asked; log E asked; end failed",
	}, {
		name: "decorators see the result as it stands at their place", frames: 2, show: "log finish end",
		root: sequence(fail("a", decorators(node("Monitor before"), node("ForceSuccess"), node("Monitor after")))),
		want: `
			1 log before entered; log after entered; finish a failed
			2 log before failed; log after succeeded; end succeeded`,
	}, {
		name: "nothing inside a branch that is given up can save it", frames: 2, show: "abort end",
		root: sequence(node("Sequence", unless("alarm", "self"),
			children(node("Busy a", decorators(node("ForceSuccess")))))),
		inputs: inputs{2: {raise("alarm")}},
		want:   "2 abort a; end failed",
	}, {
		name: "a jump passes over the earlier children of a Sequence", frames: 4, show: "start",
		root: selector(
			sequence(succeed("draw"), selector(node("Busy fight", when("alarm", "lower_priority")))),
			node("Busy rest")),
		inputs: inputs{3: {raise("alarm")}},
		want:   "1 start draw\n2 start rest\n3 start fight",
	}, {
		name: "a rolled-back search calls back, but switches and aborts nothing", frames: 3,
		root: selector(
			node("Sequence", when("alarm", "both"), services(node("Quiet q")), children(fail("never", when("noise", "none")))),
			node("Busy rest", monitor("w"))),
		inputs: inputs{2: {raise("alarm")}},
		want: `
			1 log w entered; on alarm?; start rest
			2 set alarm true; log w aborted; log w entered`,
	}, {
		name: "a request made during the search postpones it", frames: 3, show: "start set",
		root: guard(sequence(succeed("a"), node("Busy b", decorators(node("D"))))),
		lua:  `function D:ReceiveExecutionStart(agent) agent.bb.alarm = true end`,
		want: "1 start a\n2 set alarm true\n3 start fight",
	}, {
		name: "a task that ignores restarts runs on", frames: 3,
		root:   node("Busy a", "ignore_restart_self = true"),
		inputs: inputs{2: {restart}},
		want:   "1 start a",
	}})
}
