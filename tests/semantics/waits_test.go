package semantics

import "testing"

func TestWaitingInACallback(t *testing.T) {
	a, served := node("A"), sequence(wait("w", 0.3, services(everyFrame("S"))), node("Busy next"))
	check(t, []scenario{{
		name: "it resumes ahead of the tick, which a finish skips", frames: 5, root: a, show: "log finish",
		lua: `function A:ReceiveExecute() bt.wait(0.2) print("resumed") bt.wait(0.2) return true end
			function A:ReceiveTick() print("tick") end`,
		want: "1 log A tick\n2 log A resumed; log A tick\n3 log A tick\n4 finish A succeeded",
	}, {
		name: "no time at all is one tick", frames: 3, root: a, show: "log",
		lua:  `function A:ReceiveExecute() bt.wait(0) print("zero") bt.wait(-5) print("less") end`,
		want: "1 log A zero\n2 log A less",
	}, {
		name: "one begun in a tick counts from the next, and holds other ticks back", frames: 5, root: a, show: "log",
		lua:  `function A:ReceiveTick() print("begun") bt.wait(0.2) print("done") end`,
		want: "1 log A begun\n3 log A done; log A begun\n5 log A done; log A begun",
	}, {
		name: "several messages may wait at once", frames: 6, root: a, show: "log",
		lua: `function A:ReceiveExecute() end
			function A:ReceiveMessage(agent, name) bt.wait(tonumber(name)) print(name) end`,
		inputs: inputs{2: {send("0.4"), send("0.1")}, 3: {send("0.3")}},
		want:   "2 log A 0.1\n5 log A 0.4; log A 0.3",
	}, {
		name: "an abort drops it, and a new run waits in full", frames: 7, root: a, show: "log",
		lua:    `function A:ReceiveExecute() local began = bt.frame() bt.wait(0.4) print(began) end`,
		inputs: inputs{3: {restart}},
		want:   "6 log A 3",
	}, {
		name: "an abort frees a tick that was waiting", frames: 4, root: a, show: "log finish",
		lua: `function A:ReceiveAbort() end
			function A:ReceiveTick() if self:IsTaskAborting() then return true end bt.wait(0.2) print("resumed") end`,
		inputs: inputs{2: {stop}},
		want:   "2 finish A aborted",
	}, {
		name: "a service waits until it goes off", frames: 9, root: served, show: "log off",
		lua:  `function S:ReceiveActivation() for i = 1, 9 do bt.wait(0.2) print(i) end end`,
		want: "2 log S 1\n4 log S 2; off S",
	}, {
		name: "a service's wait does not heed its interval", frames: 7, show: "log",
		root: node("Busy", services(node("S", "interval = 0.5"))),
		lua:  `function S:ReceiveTick() print("begun") bt.wait(0.1) print("done") end`,
		want: "1 log S begun\n2 log S done\n6 log S begun\n7 log S done",
	}})
}

func TestWaitingIsRefusedWhereTheAnswerIsNeededAtOnce(t *testing.T) {
	root := sequence(node("Sequence", services(node("S")), children(node("A", decorators(node("D", "aborts = 'self'"))))))
	for callback, frame := range map[string]string{
		"A:InitializeMemory": "1", "A:ReceiveFinished": "1",
		"D:PerformConditionCheck": "1", "D:ReceiveExecutionStart": "1", "D:ReceiveExecutionFinish": "2",
		"D:ReceiveObserverActivated": "1", "D:ReceiveObserverDeactivated": "2", "D:ReceiveTick": "1",
		"S:ReceiveSearchStart": "1", "S:ReceiveDeactivation": "2",
	} {
		check(t, []scenario{{
			name: callback, frames: 4, root: root, show: "log",
			lua:  `function A:ReceiveExecute() return true end function ` + callback + `() bt.wait(0) print("resumed") end`,
			want: frame + " error " + callback[:1] + " ...bt.wait is not allowed...",
		}})
	}
	check(t, []scenario{{
		name: "the tick of a service that is not yet on", frames: 2, show: "log",
		root: sequence(node("Sequence", services(node("S", "tick_on_search_start = true")), children(node("Busy")))),
		lua:  `function S:ReceiveTick() bt.wait(0) print("resumed") end`,
		want: "1 error S ...bt.wait is not allowed...",
	}})
}

func TestSetNextTickTime(t *testing.T) {
	check(t, []scenario{{
		name: "it puts off one tick, whose dt is the whole gap", frames: 7, root: node("A"), show: "log",
		lua: `function A:ReceiveExecute() self:SetNextTickTime(0.3) end
			function A:ReceiveTick(agent, dt) print(dt) if bt.frame() == 4 then self:SetNextTickTime(0.2) end end`,
		want: "3 log A 0.3\n4 log A 0.1\n6 log A 0.2\n7 log A 0.1",
	}, {
		name: "a message can bring the tick forward", frames: 2001, root: node("A"), show: "log",
		lua: `function A:ReceiveTick(agent, dt) print(dt) self:SetNextTickTime(math.huge) end
			function A:ReceiveMessage() self:SetNextTickTime(0) end`,
		inputs: inputs{2001: {send("wake")}},
		want:   "1 log A 0.1\n2001 log A 200",
	}, {
		name: "it does not hold up a wait", frames: 5, root: node("A"), show: "log",
		lua: `function A:ReceiveExecute() self:SetNextTickTime(0.4) bt.wait(0.2) print("resumed") end
			function A:ReceiveTick(agent, dt) print(dt) end`,
		want: "2 log A resumed\n4 log A 0.4\n5 log A 0.1",
	}, {
		name: "it does not reach into the next run", frames: 4, root: node("A"), show: "log",
		lua:    `function A:ReceiveTick(agent, dt) print(dt) self:SetNextTickTime(9) end`,
		inputs: inputs{4: {restart}},
		want:   "1 log A 0.1\n4 log A 0.1",
	}, {
		name: "a pause is no part of the gap", frames: 9, root: node("A"), show: "log",
		lua:    `function A:ReceiveTick(agent, dt) print(dt) self:SetNextTickTime(0.3) end`,
		inputs: inputs{3: {pause}, 7: {resume}},
		want:   "1 log A 0.1\n8 log A 0.3",
	}, {
		name: "for a service it replaces one interval", frames: 8, show: "log",
		root: node("Busy", services(node("S", "interval = 0.2"))),
		lua:  `function S:ReceiveTick(agent, dt) print(dt) if bt.frame() == 1 then self:SetNextTickTime(0.5) end end`,
		want: "1 log S 0.1\n6 log S 0.5\n8 log S 0.2",
	}, {
		name: "an observer may use it too", frames: 7, show: "log",
		root: sequence(node("Busy", decorators(node("D", "aborts = 'self'")))),
		lua:  `function D:ReceiveTick(agent, dt) print(dt) self:SetNextTickTime(0.3) end`,
		want: "1 log D 0.1\n4 log D 0.3\n7 log D 0.3",
	}})
}
