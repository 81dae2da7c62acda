package semantics

import "testing"

func TestSelectorsAndSequences(t *testing.T) {
	check(t, []scenario{{
		name: "a Selector stops at a success", frames: 4, show: "start end",
		root: selector(fail("a"), succeed("b"), succeed("c")),
		want: "1 start a\n2 start b\n3 end succeeded",
	}, {
		name: "a Sequence stops at a failure", frames: 4, show: "start end",
		root: sequence(succeed("a"), fail("b"), succeed("c")),
		want: "1 start a\n2 start b\n3 end failed",
	}, {
		name: "one without children passes on the result before it", frames: 3, show: "start end",
		root: sequence(succeed("a"), selector(), succeed("b")),
		want: "1 start a\n2 start b\n3 end succeeded",
	}})
}

func TestParallels(t *testing.T) {
	check(t, []scenario{{
		name: "the background repeats whatever its result", frames: 5, show: "start end",
		root: parallel("immediate", wait("main", 0.3), fail("back")),
		want: "1 start main\n2 start back\n3 start back\n4 end succeeded",
	}, {
		name: "a background with nothing to run is retried each frame", frames: 5, show: "start",
		root:   parallel("immediate", node("Busy main"), node("Busy back", when("alarm", "none"))),
		inputs: inputs{4: {raise("alarm")}},
		want:   "1 start main\n4 start back",
	}, {
		name: "delayed lets the background end its pass", frames: 6, show: "start abort end",
		root: parallel("delayed", wait("main", 0.2), sequence(wait("one", 0.2), fail("two"))),
		want: "1 start main\n2 start one\n4 start two\n5 end succeeded",
	}, {
		name: "after an instant main task a delayed background runs once", frames: 4, show: "start end",
		root: parallel("delayed", succeed("main"), fail("back")),
		want: "1 start main\n2 start back\n3 end succeeded",
	}, {
		name: "the main task's decorators are told once, as it ends", frames: 4, show: "log finish",
		root: parallel("immediate", wait("main", 0.3, monitor("w")), node("Busy back")),
		want: "1 log w entered\n3 log w succeeded; finish main succeeded\n4 finish back aborted",
	}, {
		name: "a new task starts beside a main task that is still aborting", frames: 5, show: "start abort finish",
		root:   guard(parallel("immediate", node("Slow main"), node("Busy back"))),
		inputs: inputs{3: {raise("alarm")}},
		want: `
			1 start main
			2 start back
			3 abort back; finish back aborted; abort main; start fight
			4 finish main aborted`,
	}})
}
