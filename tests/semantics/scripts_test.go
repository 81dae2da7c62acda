package semantics

import "testing"

func TestHowAScriptedTaskFinishes(t *testing.T) {
	a := node("A")
	check(t, []scenario{{
		name: "with neither a start nor a tick it fails at once", frames: 1, root: a,
		want: "1 start A; finish A failed",
	}, {
		name: "the last result wins, once the callback has returned", frames: 1, root: a,
		lua: `function A:ReceiveExecute()
				self:FinishExecute(false) self:FinishExecute(true) self:FinishAbort()
				print(tostring(self:IsTaskExecuting()))
			end`,
		want: "1 start A; log A true; finish A succeeded",
	}, {
		name: "or waits, and then it never resumes", frames: 3, root: a,
		lua:  `function A:ReceiveExecute() self:FinishExecute(true) bt.wait(0) print("resumed") end`,
		want: "1 start A; finish A succeeded\n2 end succeeded",
	}, {
		name: "an aborting task can only end its abort", frames: 4, root: a, inputs: inputs{2: {stop}}, show: "log finish",
		lua: `function A:ReceiveAbort() print(tostring(self:IsTaskExecuting()) .. "/" .. tostring(self:IsTaskAborting())) end
			function A:ReceiveTick()
				if bt.frame() == 2 then self:FinishExecute(true) return false end
				if bt.frame() == 3 then return true end
			end`,
		want: "2 log A false/true\n3 finish A aborted",
	}, {
		name: "memory is initialised once, between the event and the first callback", frames: 3, root: a, loop: true, show: "start log",
		lua:  `function A:InitializeMemory() print("init") end function A:ReceiveExecute() print("run") return true end`,
		want: "1 start A; log A init; log A run\n3 start A; log A run",
	}})
}

func TestScriptedDecorators(t *testing.T) {
	const asks = `function D:PerformConditionCheck() print("asked") return true end
		`
	under := func(mode string) string {
		return selector(node("Busy a", decorators(node("D", "aborts = '"+mode+"'"))))
	}
	check(t, []scenario{{
		name: "self is not checked in the commit's tick", frames: 2, root: under("self"), show: "log start",
		lua:  asks + `function D:ReceiveTick() print("tick") end`,
		want: "1 log D asked; log D tick; start a\n2 log D tick; log D asked",
	}, {
		name: "both is", frames: 2, root: under("both"), lua: asks, show: "log start",
		want: "1 log D asked; log D asked; start a\n2 log D asked",
	}, {
		name: "one that does not observe never ticks", frames: 2, root: under("none"), show: "log",
		lua:  asks + `function D:ReceiveTick() print("tick") end`,
		want: "1 log D asked",
	}, {
		name: "a check that passes claims", frames: 4, show: "start",
		root: selector(node("Busy a", decorators(node("D", "aborts = 'lower_priority'"))), node("Busy rest")),
		lua:  `function D:PerformConditionCheck() return bt.frame() >= 3 end`,
		want: "1 start rest\n3 start a",
	}, {
		name: "RequestExecution ends a branch whose condition holds", frames: 3, root: under("self"), show: "log abort end",
		lua: `function D:ReceiveTick()
				print(tostring(self:IsDecoratorObserverActive()) .. "/" .. tostring(self:IsDecoratorExecutionActive()))
				if bt.frame() == 2 then self:RequestExecution() end
			end`,
		want: "1 log D true/false\n2 log D true/true; abort a; end failed",
	}})
}

func TestErrorsInCallbacks(t *testing.T) {
	const runs = "function A:ReceiveExecute() end\n"
	const boom = " ...probes.lua:...boom"
	falls, alarm := selector(node("A"), node("Busy next")), inputs{2: {raise("alarm")}}
	scenarios := []scenario{{
		name: "a start fails the task, even after FinishExecute", root: falls,
		lua:  `function A:ReceiveExecute() self:FinishExecute(true) error("boom") end`,
		want: "1 start A; error A" + boom + "; finish A failed\n2 start next",
	}, {
		name: "so does InitializeMemory", root: falls,
		lua:  `function A:InitializeMemory() error("boom") end function A:ReceiveExecute() return true end`,
		want: "1 start A; error A" + boom + "; finish A failed\n2 start next",
	}, {
		name: "and a tick", root: falls,
		lua:  `function A:ReceiveTick() error("boom") end`,
		want: "1 start A; error A" + boom + "; finish A failed\n2 start next",
	}, {
		name: "and the code after a wait", root: falls,
		lua:  `function A:ReceiveExecute() bt.wait(0.2) error("boom") end`,
		want: "1 start A\n2 error A" + boom + "; finish A failed\n3 start next",
	}, {
		name: "and a message", root: falls, inputs: inputs{2: {send("hello")}},
		lua:  runs + `function A:ReceiveMessage() error("boom") end`,
		want: "1 start A\n2 error A" + boom + "; finish A failed; start next",
	}, {
		name: "an abort is over at once", root: guard(node("A")), inputs: alarm,
		lua:  runs + `function A:ReceiveAbort() error("boom") end`,
		want: "1 start A\n2 error A" + boom + "; finish A aborted; start fight",
	}, {
		name: "a tick ends a latent abort", root: guard(node("A")), inputs: alarm,
		lua:  `function A:ReceiveAbort() end function A:ReceiveTick() if self:IsTaskAborting() then error("boom") end end`,
		want: "1 start A\n2 error A" + boom + "; finish A aborted\n3 start fight",
	}, {
		name: "a finished task keeps its result", root: falls,
		lua:  `function A:ReceiveExecute() return true end function A:ReceiveFinished() error("boom") end`,
		want: "1 start A; finish A succeeded; error A" + boom + "\n2 end succeeded",
	}, {
		name: "a condition fails, inverted or not",
		root: selector(node("Busy", decorators(node("D plain"))), node("Busy", decorators(node("D inverted", "invert = true")))),
		lua:  `function D:PerformConditionCheck() error("boom") end`,
		want: "1 error plain" + boom + "; error inverted" + boom + "; end failed",
	}, {
		name: "a watcher's error ends its branch, not the writer's callback", root: watchers("A", "D:alarm"),
		lua: onChangeOnly + `function D:PerformConditionCheck(agent) return not agent.bb.alarm or error("boom") end
			function A:ReceiveTick(agent) agent.bb.alarm = true print("written") end`,
		want: "1 start A; error D" + boom + "; log A written\n2 finish A aborted; end failed",
	}, {
		name: "other callbacks of attachments harm nothing",
		root: sequence(succeed("a", decorators(node("D")), services(node("S")))),
		lua: `function D:ReceiveExecutionStart() error("enter") end
			function D:ReceiveExecutionFinish() error("leave") end
			function S:ReceiveActivation() error("on") end
			function S:ReceiveTick() error("tick") end
			function S:ReceiveDeactivation() error("off") end`,
		want: `
			1 error D ...enter; error S ...on; error S ...tick; start a; finish a succeeded
			2 error D ...leave; error S ...off; end succeeded`,
	}, {
		name: "writes and commands from before the error stand", root: falls,
		lua:  `function A:ReceiveExecute(agent) agent:Stop() error("boom") end`,
		want: "1 start A; error A" + boom + "; finish A failed; end aborted",
	}, {
		name: "a repeat is reported the 1st, 10th and 100th time", root: node("Busy a", services(everyFrame("S"))),
		lua:  `function S:ReceiveTick() error("boom") end`,
		want: "1 error S" + boom + "; start a\n10 error S" + boom + "...\n100 error S" + boom + "...",
	}}
	for i := range scenarios {
		scenarios[i].frames, scenarios[i].show = 120, "start finish log end"
	}
	check(t, scenarios)
}
