package semantics

import "testing"

func TestLatentAborts(t *testing.T) {
	three := selector(node("Busy fight", when("alarm", "both")), node("Busy look", when("noise", "both")), node("Slow rest"))
	check(t, []scenario{{
		name: "decorators are told before the abort, and switching comes after it", frames: 4,
		root:   guard(node("Slow rest", monitor("w"), services(node("Quiet q")))),
		inputs: inputs{2: {raise("alarm")}},
		want: `
			1 log w entered; on alarm?; on q; start rest
			2 set alarm true; log w aborted; abort rest
			3 finish rest aborted
			4 off q; start fight`,
	}, {
		name: "an earlier claim replaces the plan without a second abort", frames: 5, root: three, show: "start abort",
		inputs: inputs{2: {raise("noise")}, 3: {raise("alarm")}},
		want:   "1 start rest\n2 abort rest\n4 start fight",
	}, {
		name: "a later claim does not", frames: 5, root: three, show: "start abort",
		inputs: inputs{2: {raise("alarm")}, 3: {raise("noise")}},
		want:   "1 start rest\n2 abort rest\n4 start fight",
	}, {
		name: "a doomed branch is not won back", frames: 6, show: "start abort",
		root:   selector(node("Slow fight", when("alarm", "both")), node("Busy rest")),
		inputs: inputs{1: {raise("alarm")}, 2: {lower("alarm")}, 3: {raise("alarm")}},
		want:   "1 start fight\n2 abort fight\n4 start rest",
	}, {
		name: "a claim from an instant abort is served in the next frame", frames: 4, show: "start finish",
		root: selector(node("Busy fight", when("alarm", "both")), node("Busy look", when("noise", "both")), node("A rest")),
		lua: `function A:ReceiveExecute() end
			function A:ReceiveAbort(agent) agent.bb.alarm = true return true end`,
		inputs: inputs{2: {raise("noise")}},
		want:   "1 start rest\n2 finish rest aborted\n3 start fight",
	}})
}

func TestAbortsThatDoNotEndByThemselves(t *testing.T) {
	const runs = "function A:ReceiveExecute() end\n"
	root, alarm := guard(node("A")), inputs{2: {raise("alarm")}}
	check(t, []scenario{{
		name: "one that nothing could end is ended at once", frames: 3, root: root, inputs: alarm, show: "start finish",
		lua:  runs + `function A:ReceiveAbort() end`,
		want: "1 start A\n2 warning A ...nothing could ever end...; finish A aborted; start fight",
	}, {
		name: "or as soon as its last wait is over", frames: 5, root: root, inputs: alarm, show: "start finish",
		lua:  runs + `function A:ReceiveAbort() bt.wait(0.2) end`,
		want: "1 start A\n3 warning A ...nothing could ever end...; finish A aborted\n4 start fight",
	}, {
		name: "a wait from before the abort gives no hope", frames: 3, root: root, inputs: alarm, show: "start finish",
		lua: `function A:ReceiveExecute() bt.wait(1) self:FinishAbort() end
			function A:ReceiveAbort() end`,
		want: "1 start A\n2 warning A ...nothing could ever end...; finish A aborted; start fight",
	}, {
		name: "a message may end one", frames: 9, root: root, show: "start finish",
		lua: runs + `function A:ReceiveAbort() end
			function A:ReceiveMessage() self:FinishAbort() end`,
		inputs: inputs{2: {raise("alarm")}, 8: {send("enough")}},
		want:   "1 start A\n8 finish A aborted; start fight",
	}, {
		name: "30 seconds are allowed", frames: 305, root: root, inputs: alarm, show: "start finish",
		lua:  `function A:ReceiveAbort() end function A:ReceiveTick() if bt.frame() == 302 then return true end end`,
		want: "1 start A\n302 finish A aborted\n303 start fight",
	}, {
		name: "a longer one is ended by force", frames: 305, root: root, inputs: alarm, show: "start finish log",
		lua:  runs + `function A:ReceiveAbort() bt.wait(30.3) print("too late") end`,
		want: "1 start A\n303 error A ...over 30 seconds...; finish A aborted\n304 start fight",
	}, {
		name: "also when it holds up a stop", frames: 305, root: node("A"), inputs: inputs{2: {stop}},
		lua:  runs + `function A:ReceiveAbort() end function A:ReceiveMessage() end`,
		want: "1 start A\n2 abort A\n303 error A ...over 30 seconds...; finish A aborted\n304 end aborted",
	}})
}
