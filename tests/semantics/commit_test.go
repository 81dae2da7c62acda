package semantics

import "testing"

func TestTheCommit(t *testing.T) {
	check(t, []scenario{{
		name: "abort, marks in order, services, missed ticks, the task's services, the task", frames: 2,
		root: selector(
			node("Sequence", when("alarm", "lower_priority"), services(everyFrame("Pulse outer")), children(
				node("Busy fight", unless("noise", "self"), services(everyFrame("Pulse one"), everyFrame("Pulse two"))))),
			node("Busy rest", services(node("Quiet q")))),
		inputs: inputs{2: {raise("alarm")}},
		want: `
			1 on alarm?; on q; start rest
			2 set alarm true; abort rest; finish rest aborted; off q; off alarm?; on noise?; on outer; log outer 0.1
			2 on one; on two; log one 0.1; log two 0.1; start fight`,
	}, {
		name: "a service that spoils the condition cannot cancel it", frames: 2, show: "start log abort end",
		root: sequence(node("Ticker t", unless("alarm", "self"), services(node("S")))),
		lua:  `function S:ReceiveActivation(agent) agent.bb.alarm = true end`,
		want: "1 start t; log t tick\n2 abort t; end failed",
	}, {
		name: "an event comes before its callback, and attachments hear of a finish later", frames: 2,
		root: sequence(node("A", services(node("S")), monitor("w"))),
		lua: `function S:ReceiveActivation() print("activated") end
			function S:ReceiveDeactivation() print("deactivated") end
			function A:ReceiveExecute() print("executed") return true end
			function A:ReceiveFinished(agent, result) print(result) end`,
		want: `
			1 log w entered; on S; log S activated; start A; log A executed; finish A succeeded; log A succeeded
			2 log w succeeded; off S; log S deactivated; end succeeded`,
	}, {
		name: "the last live attachment takes the place of one that goes off", frames: 3, show: "log",
		root: selector(
			node("Selector", when("alarm", "both"), children(node("Busy", when("noise", "both")))),
			node("Sequence", services(everyFrame("Pulse one"), everyFrame("Pulse two")), children(node("Busy")))),
		inputs: inputs{1: {raise("alarm")}, 3: {lower("alarm")}},
		want:   "1 log one 0.1; log two 0.1\n2 log one 0.1; log two 0.1\n3 log two 0.1; log one 0.1",
	}})
}
