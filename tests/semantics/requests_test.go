package semantics

import "testing"

func TestWhichRequestIsServed(t *testing.T) {
	hollow := func(key string) string {
		return node("Sequence", when(key, "lower_priority"), children(fail("never", when("count", "none"))))
	}
	check(t, []scenario{{
		name: "a claim beats a finish of the same frame, and aborts nothing", frames: 3, show: "start abort end",
		root:   guard(succeed("rest")),
		inputs: inputs{2: {raise("alarm")}},
		want:   "1 start rest\n2 start fight",
	}, {
		name: "a claim that finds nothing may then start the finished task again", frames: 3, show: "start abort end",
		root:   selector(hollow("alarm"), succeed("rest")),
		inputs: inputs{2: {raise("alarm")}},
		want:   "1 start rest\n2 start rest\n3 end succeeded",
	}, {
		name: "a claim that lost widens the winner's limit", frames: 3, show: "start abort",
		root:   selector(hollow("alarm"), node("Busy look", when("noise", "both")), node("Busy rest")),
		inputs: inputs{2: {raise("alarm"), raise("noise")}},
		want:   "1 start rest\n2 abort rest; start look",
	}, {
		name: "a claim needs the whole gate", frames: 4, show: "start abort",
		root:   selector(node("Busy fight", decorators(isSet("alarm", "both"), isSet("noise", "both"))), node("Busy rest")),
		inputs: inputs{2: {raise("alarm")}, 4: {raise("noise")}},
		want:   "1 start rest\n4 abort rest; start fight",
	}, {
		name: "a claim needs the gates above it", frames: 3, show: "start abort",
		root: selector(
			node("Selector", unless("noise", "none"), children(node("Busy fight", when("alarm", "both")))),
			node("Busy rest")),
		inputs: inputs{2: {raise("noise"), raise("alarm")}},
		want:   "1 start rest",
	}, {
		name: "an Or keeps its branch while one operand passes", frames: 4, show: "start abort end",
		root:   selector(node("Busy fight", decorators(node("Or", of(isSet("alarm", "self"), isSet("noise", "self")))))),
		inputs: inputs{1: {raise("alarm"), raise("noise")}, 2: {lower("alarm")}, 4: {lower("noise")}},
		want:   "1 start fight\n4 abort fight; end failed",
	}})
}
