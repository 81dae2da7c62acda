package semantics

import "testing"

func TestHolds(t *testing.T) {
	check(t, []scenario{{
		name: "a signal from a commit is judged against the new task, ahead of its finish", frames: 3, show: "start finish",
		root: selector(node("A", unless("alarm", "self")), node("Busy next")),
		lua:  `function A:ReceiveExecute(agent) agent.bb.alarm = true return true end`,
		want: "1 start A; finish A succeeded\n2 start next",
	}, {
		name: "a queued signal is dropped once its decorator is off", frames: 3, show: "start abort",
		root: sequence(
			node("Selector", "decorator_scope = true", children(
				node("Busy fight", when("alarm", "both")), succeed("rest", services(node("S"))))),
			node("Busy later")),
		lua:  `function S:ReceiveDeactivation(agent) agent.bb.alarm = true end`,
		want: "1 start rest\n2 start later",
	}, {
		name: "a pruning waits for the other attachments' ticks", frames: 2, show: "set log off",
		root: selector(
			node("Selector", unless("noise", "both"), children(node("Busy", when("alarm", "both")))),
			node("Busy", services(everyFrame("S"), everyFrame("Pulse p")))),
		lua:  `function S:ReceiveTick(agent) agent.bb.noise = bt.frame() == 2 end`,
		want: "1 log p 0.1\n2 set noise true; log p 0.1; off alarm?",
	}, {
		name: "a claim from inside what is about to be pruned is dropped", frames: 3, show: "start off",
		root: selector(
			node("Selector", unless("noise", "both"), children(node("Busy fight", when("alarm", "both")))),
			node("A rest")),
		lua: `function A:ReceiveTick(agent)
				if bt.frame() == 2 then agent.bb.noise = true agent.bb.alarm = true end
			end`,
		want: "1 start rest\n2 off alarm?",
	}, {
		name: "commands keep their order", frames: 3, show: "start end",
		root: sequence(node("A"), node("B")),
		lua: `function A:ReceiveExecute(agent) agent:Stop() agent:Restart() agent:Stop() agent:Run("other") end
			function B:ReceiveExecute() end`,
		trees: trees{"other": tree(node("Busy b"))},
		want:  "1 start A; end aborted; end aborted\n2 start b",
	}, {
		name: "a queued request does not survive a stop and a new start", frames: 3, show: "start end",
		root: sequence(node("A"), node("Busy later")),
		lua: `function A:ReceiveExecute(agent)
				if self.again then return end
				self.again = true
				agent:Stop() agent:Restart()
				return true
			end`,
		want: "1 start A; end aborted\n2 start A",
	}})
}
