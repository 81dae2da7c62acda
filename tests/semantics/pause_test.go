package semantics

import "testing"

func TestPause(t *testing.T) {
	check(t, []scenario{{
		name: "a Wait stands still", frames: 9, root: wait("w", 0.3),
		inputs: inputs{2: {pause}, 6: {resume}},
		want:   "1 start w\n7 finish w succeeded\n8 end succeeded",
	}, {
		name: "also when the agent was asleep, and for long", frames: 3100, root: wait("w", 10), show: "finish",
		inputs: inputs{51: {pause}, 3001: {resume}},
		want:   "3050 finish w succeeded",
	}, {
		name: "so does a main task's bt.wait", frames: 11, show: "finish",
		root:   parallel("immediate", node("A main"), node("Busy back")),
		lua:    `function A:ReceiveExecute() bt.wait(0.5) return true end`,
		inputs: inputs{4: {pause}, 9: {resume}},
		want:   "10 finish main succeeded\n11 finish back aborted",
	}, {
		name: "pauses do not nest", frames: 4, root: node("Ticker t"), show: "log",
		inputs: inputs{2: {pause, pause}, 3: {resume}, 4: {resume}},
		want:   "1 log t tick\n3 log t tick\n4 log t tick",
	}, {
		name: "services tick and messages arrive, but no search is made", frames: 6, show: "log start finish",
		root:   sequence(node("A", services(node("Pulse p", "interval = 0.2"))), node("Busy next")),
		lua:    `function A:ReceiveExecute() end function A:ReceiveMessage() self:FinishExecute(true) end`,
		inputs: inputs{2: {pause, send("go")}, 6: {resume}},
		want:   "1 log p 0.1; start A\n2 finish A succeeded\n3 log p 0.2\n5 log p 0.2\n6 start next",
	}, {
		name: "a time limit runs out, and is acted on afterwards", frames: 9, show: "abort end",
		root:   sequence(node("Busy a", decorators(node("TimeLimit", "seconds = 0.3")))),
		inputs: inputs{2: {pause}, 8: {resume}},
		want:   "8 abort a; end failed",
	}, {
		name: "each changed key is told once, in the order of first change", frames: 4, show: "set log",
		root: sequence(node("Busy", decorators(node("D", "aborts = 'self'", "key = 'alarm'"), node("E", "aborts = 'self'", "key = 'count'")))),
		lua: `D.CheckOnlyOnBlackboardChange, E.CheckOnlyOnBlackboardChange = true, true
			function D:PerformConditionCheck(agent) print(tostring(agent.bb[self.key])) return true end
			E.PerformConditionCheck = D.PerformConditionCheck`,
		inputs: inputs{2: {pause, count(1), raise("alarm"), count(2), lower("alarm")}, 4: {resume, resume}},
		want: `
			1 log D false; log E 0
			2 set count 1; set alarm true; set count 2; set alarm false
			4 log E 2; log D false`,
	}, {
		name: "a search under way goes through to its commit", frames: 3, show: "start log",
		root:   sequence(node("Ticker t", decorators(node("D")))),
		lua:    `function D:ReceiveExecutionStart(agent) agent:Pause() end`,
		inputs: inputs{3: {resume}},
		want:   "1 start t\n3 log t tick",
	}, {
		name: "a main task that pauses keeps the background from its tick", frames: 4, show: "log",
		root: parallel("immediate", node("A"), node("Ticker back")),
		lua:  `function A:ReceiveTick(agent) if bt.frame() == 3 then agent:Pause() end end`,
		want: "2 log back tick",
	}, {
		name: "a service may resume, and the frame goes on", frames: 5, show: "start",
		root:   guard(node("Busy rest", services(node("S", "interval = 0.3")))),
		lua:    `function S:ReceiveTick(agent) agent:Resume() end`,
		inputs: inputs{2: {pause, raise("alarm")}},
		want:   "1 start rest\n4 start fight",
	}, {
		name: "a plan that is released waits for the resume", frames: 9, root: guard(node("Slow rest")), show: "start finish",
		inputs: inputs{2: {raise("alarm")}, 4: {pause}, 8: {resume}},
		want:   "1 start rest\n3 finish rest aborted\n8 start fight",
	}, {
		name: "a latent abort stands still", frames: 9, root: node("Slow a"), show: "abort finish end",
		inputs: inputs{2: {pause, stop}, 6: {resume}},
		want:   "2 abort a\n7 finish a aborted\n8 end aborted",
	}, {
		name: "a pause outlives a stop", frames: 5, root: node("Busy a"), show: "start end",
		inputs: inputs{2: {pause, stop, restart}, 5: {resume}},
		want:   "1 start a\n2 end aborted\n5 start a",
	}})
}
