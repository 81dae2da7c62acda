package semantics

import "testing"

func TestWhenEachModeObserves(t *testing.T) {
	for mode, want := range map[string]string{
		"none":           "1 start a\n2 start b",
		"self":           "1 on alarm?; start a\n2 off alarm?; start b",
		"lower_priority": "1 start a\n2 on alarm?; start b\n3 off alarm?",
		"both":           "1 on alarm?; start a\n2 start b\n3 off alarm?",
	} {
		check(t, []scenario{{
			name: mode, frames: 3, show: "on off start", want: want,
			root: selector(fail("a", unless("alarm", mode)), succeed("b")),
		}})
	}
}

func TestWhatObserversDo(t *testing.T) {
	counted := func(notify string) string {
		return selector(node("Busy a", decorators(isSet("count", "self", "notify = '"+notify+"'"))))
	}
	check(t, []scenario{{
		name: "one outlives its parent", frames: 3, show: "start",
		root:   sequence(guard(succeed("rest")), node("Busy later")),
		inputs: inputs{3: {raise("alarm")}},
		want:   "1 start rest\n2 start later\n3 start fight",
	}, {
		name: "result_change lets a passing change be", frames: 3, root: counted("result_change"), show: "start",
		inputs: inputs{1: {count(1)}, 2: {count(2)}},
		want:   "1 start a",
	}, {
		name: "value_change restarts the branch", frames: 3, root: counted("value_change"), show: "start",
		inputs: inputs{1: {count(1)}, 2: {count(2)}},
		want:   "1 start a\n2 start a",
	}, {
		name: "a key that flips and flips back restarts the branch", frames: 3, root: counted("result_change"), show: "start",
		inputs: inputs{1: {count(1)}, 2: {count(0), count(1)}},
		want:   "1 start a\n2 start a",
	}, {
		name: "a closed gate prunes the observers behind it", frames: 3, show: "on off start",
		root: selector(
			node("Selector", unless("noise", "both"), children(node("Busy fight", when("alarm", "both")))),
			node("Busy rest")),
		inputs: inputs{2: {raise("noise")}, 3: {raise("alarm")}},
		want:   "1 on noise?; on alarm?; start rest\n2 off alarm?",
	}, {
		name: "a leaf under Not signals the other way round", frames: 3, show: "start",
		root:   selector(node("Busy rest", decorators(node("Not", of(isSet("alarm", "both"))))), node("Busy fight")),
		inputs: inputs{2: {raise("alarm")}, 3: {lower("alarm")}},
		want:   "1 start rest\n2 start fight\n3 start rest",
	}})
}
