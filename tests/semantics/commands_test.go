package semantics

import (
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua/host/trace"
)

func TestStartAndEnd(t *testing.T) {
	check(t, []scenario{{
		name: "a looping tree of one instant task runs it every second frame", frames: 4, loop: true, show: "start end",
		root: succeed("a"),
		want: "1 start a\n2 end succeeded\n3 start a\n4 end succeeded",
	}, {
		name: "a single run ends once, though its main task is still aborting", frames: 7, show: "start finish end",
		root:   sequence(node("SimpleParallel", unless("alarm", "self"), children(node("Slow main"), node("Busy back")))),
		inputs: inputs{3: {raise("alarm")}, 4: {lower("alarm"), restart}},
		want: `
			1 start main
			2 start back
			3 finish back aborted; end failed
			4 finish main aborted
			5 start main
			6 start back`,
	}})
}

func TestStop(t *testing.T) {
	check(t, []scenario{{
		name: "each level, from the deepest: attachments, main tasks, the current task", frames: 6,
		root: node("Sequence", services(node("Quiet outer")), children(subtree("sub", monitor("w1")))),
		trees: trees{"sub": tree(node("SimpleParallel", services(node("Quiet inner")),
			children(node("Busy main"), node("Busy back", monitor("w2"), services(node("Quiet own"))))))},
		inputs: inputs{4: {stop}, 5: {stop}},
		want: `
			0 on outer
			1 log w1 entered; start sub; on inner
			2 start main
			3 log w2 entered; on own; start back
			4 off inner; off own; abort main; finish main aborted; abort back; finish back aborted
			4 off outer; abort sub; finish sub aborted; log w2 aborted; log w1 aborted; end aborted`,
	}, {
		name: "it waits for a latent abort", frames: 5,
		root:   sequence(node("Slow a", monitor("w"), services(node("Quiet q")))),
		inputs: inputs{2: {stop}, 3: {stop}},
		want:   "1 log w entered; on q; start a\n2 off q; abort a\n3 finish a aborted\n4 log w aborted; end aborted",
	}, {
		name: "it drops a plan, and does not repeat the abort", frames: 5, show: "start abort end",
		root:   guard(node("Slow rest")),
		inputs: inputs{2: {raise("alarm")}, 3: {stop}},
		want:   "1 start rest\n2 abort rest\n4 end aborted",
	}, {
		name: "it resets cooldowns, but keeps keys, tag cooldowns and self", frames: 5, show: "log start",
		root: sequence(
			node("A", decorators(node("Cooldown"))),
			selector(succeed("tagged", decorators(node("TagCooldown", "tag = 't'"))), node("Busy cooling")),
			node("Busy rest")),
		lua: `function A:ReceiveExecute(agent)
				self.runs, agent.bb.count = (self.runs or 0) + 1, agent.bb.count + 10
				print(self.runs + agent.bb.count)
				return true
			end`,
		inputs: inputs{4: {stop, restart}},
		want:   "1 start A; log A 11\n2 start tagged\n3 start rest\n4 start A; log A 22\n5 start cooling",
	}})
}

func TestRestartAndRun(t *testing.T) {
	others := trees{
		"other": tree(node("Log b", "text = '$word'"), "word = { type = 'string', default = 'new' }"),
		"third": tree(node("Busy c")),
	}
	check(t, []scenario{{
		name: "a restart keeps a composite's service on", frames: 3,
		root:   sequence(node("Sequence", services(node("Quiet q")), children(node("Busy a")))),
		inputs: inputs{2: {restart}},
		want:   "1 on q; start a\n2 abort a; finish a aborted; start a",
	}, {
		name: "a restart of a stopped agent keeps its mode", frames: 8, root: succeed("a"), show: "start",
		inputs: inputs{4: {restart}},
		want:   "1 start a\n4 start a",
	}, {
		name: "running the same tree does nothing", frames: 3, root: node("Busy a"),
		inputs: inputs{2: {runOnce("main")}},
		want:   "1 start a",
	}, {
		name: "a new tree brings its keys", frames: 5, root: node("Busy a"), trees: others, loop: true, show: "start log end",
		inputs: inputs{2: {runOnce("other")}},
		want:   "1 start a\n2 end aborted; start b; log b new\n3 end succeeded",
	}, {
		name: "but leaves the values of those that exist", frames: 2, root: node("Busy a"), trees: others, show: "log",
		keys:   "word = { type = 'string', default = 'old' }",
		inputs: inputs{2: {runOnce("other")}},
		want:   "2 log b old",
	}, {
		name: "commands that wait for a stop are given again in order", frames: 5, root: node("Slow a"), trees: others,
		inputs: inputs{2: {runOnce("other")}, 3: {runOnce("third")}},
		want:   "1 start a\n2 abort a\n3 finish a aborted\n4 end aborted; end aborted; start c",
	}, {
		name: "a stopping agent may be given the tree that it is leaving", frames: 5, root: node("Slow a"), show: "start end",
		inputs: inputs{2: {stop, runOnce("main")}},
		want:   "1 start a\n4 end aborted; start a",
	}})
}

func TestThe33rdStartInAFrameIsRefused(t *testing.T) {
	r := scenario{
		frames: 3, inputs: inputs{3: {restart}},
		root: node("Sequence root", services(node("S")), children(node("Busy a"))),
		lua:  `function S:ReceiveActivation(agent) if bt.frame() == 0 then agent:Stop() agent:Restart() end end`,
	}.play(t)
	r.Expect(strings.Repeat("0 on S; off S; end aborted\n", 32) + "0 error root ...more than 32 times...\n3 on S; start a")
}

// Each callback stops its agent, and then logs to show that it ran to its end.
func TestStopFromEachCallback(t *testing.T) {
	const stops = ` agent:Stop() print("asked") `
	const ends = "abort t; end aborted"
	served := node("Ticker t", services(node("S", "interval = 0"), everyFrame("Pulse p")))
	watched := sequence(node("Ticker t", decorators(node("D", "aborts = 'self'"))))
	second := func(task string) string { return sequence(succeed("first"), task) }
	alarm := inputs{2: {raise("alarm")}}
	scenarios := []scenario{{
		name: "a service going on", root: served,
		lua:  `function S:ReceiveActivation(agent)` + stops + `end`,
		want: "1 log S asked; log p 0.1; start t; " + ends,
	}, {
		name: "a service going off", root: sequence(succeed("first", services(node("S"))), node("Ticker t")),
		lua:  `function S:ReceiveDeactivation(agent)` + stops + `end`,
		want: "1 start first\n2 log S asked; start t; " + ends,
	}, {
		name: "a service's first tick", root: served,
		lua:  `function S:ReceiveTick(agent)` + stops + `end`,
		want: "1 log S asked; log p 0.1; start t; " + ends,
	}, {
		name: "a later tick, with a search pending", root: guard(served), inputs: alarm,
		lua:  `function S:ReceiveTick(agent) if bt.frame() == 2 then` + stops + `end end`,
		want: "1 log p 0.1; start t; log t tick\n2 log S asked; log p 0.1; " + ends,
	}, {
		name: "a message", root: served, inputs: inputs{2: {send("one"), send("two")}},
		lua:  `function S:ReceiveMessage(agent)` + stops + `end`,
		want: "1 log p 0.1; start t; log t tick\n2 log S asked; log S asked; " + ends,
	}, {
		name: "an observer going on", root: watched,
		lua:  `function D:ReceiveObserverActivated(agent)` + stops + `end`,
		want: "1 log D asked; start t; " + ends,
	}, {
		name: "a check after a write from outside", inputs: alarm,
		root: sequence(node("Ticker t", decorators(node("D", "aborts = 'self'", "key = 'alarm'")))),
		lua:  `function D:PerformConditionCheck(agent) if agent.bb.alarm then` + stops + `end return true end`,
		want: "1 start t; log t tick\n2 log D asked; " + ends,
	}, {
		name: "a task's start", root: node("A t"),
		lua:  `function A:ReceiveExecute(agent)` + stops + `end function A:ReceiveTick() print("tick") end`,
		want: "1 start t; log t asked; " + ends,
	}, {
		name: "a main task's tick", root: parallel("immediate", node("A main"), node("Ticker t")),
		lua:  `function A:ReceiveTick(agent) if bt.frame() == 2 then` + stops + `end end`,
		want: "1 start main\n2 start t; log main asked; log t tick; abort main; " + ends,
	}, {
		name: "an abort", root: guard(node("A t")), inputs: alarm,
		lua:  `function A:ReceiveExecute() end function A:ReceiveAbort(agent)` + stops + `return true end`,
		want: "1 start t\n2 abort t; log t asked; end aborted",
	}, {
		name: "a latent abort", root: guard(node("A t")), inputs: alarm,
		lua:  `function A:ReceiveExecute() end function A:ReceiveAbort(agent)` + stops + `bt.wait(0.2) return true end`,
		want: "1 start t\n2 abort t; log t asked\n4 end aborted",
	}, {
		name: "the finish of an instant abort", root: guard(node("A t")), inputs: alarm,
		lua:  `function A:ReceiveExecute() end function A:ReceiveFinished(agent)` + stops + `end`,
		want: "1 start t\n2 abort t; log t asked; end aborted",
	}, {
		name: "a condition", root: second(node("Busy never", decorators(node("D"), node("Monitor w")))),
		lua:  `function D:PerformConditionCheck(agent)` + stops + `return true end`,
		want: "1 start first\n2 log D asked; log w entered; end aborted",
	}, {
		name: "the entry of a branch that claimed", inputs: alarm,
		root: selector(node("Busy never", decorators(isSet("alarm", "both"), node("D"))), node("Busy t")),
		lua:  `function D:ReceiveExecutionStart(agent)` + stops + `end`,
		want: "1 start t\n2 log D asked; " + ends,
	}, {
		name: "a search start", root: second(node("Sequence", services(node("S")), children(node("Busy never")))),
		lua:  `function S:ReceiveSearchStart(agent)` + stops + `end`,
		want: "1 start first\n2 log S asked; end aborted",
	}, {
		name: "a root's service as the tree starts", root: node("Sequence", services(node("S")), children(node("Busy never"))),
		lua:  `function S:ReceiveActivation(agent)` + stops + `end`,
		want: "0 log S asked; end aborted",
	}}
	// Remove and Run are held just as Stop is, and begin with the same stop.
	for _, command := range []string{"Stop()", "Remove()", "Run('other')"} {
		t.Run(command, func(t *testing.T) {
			for _, s := range scenarios {
				if command == "Remove()" && s.name == "a latent abort" {
					s.want = "1 start t\n2 abort t; log t asked; end aborted"
				}
				s.frames, s.show = 5, "start abort log end"
				s.lua = strings.ReplaceAll(s.lua, "Stop()", command)
				s.trees = trees{"other": tree(node("Busy"))}
				t.Run(s.name, func(t *testing.T) {
					r := s.play(t)
					if command == "Run('other')" {
						if agent := r.Agent(1); agent.Stopped() || agent.Tree().Name != "other" {
							t.Errorf("the agent is on %s, stopped: %v", agent.Tree(), agent.Stopped())
						}
						r.Events = slices.DeleteFunc(r.Events, func(e trace.Event) bool { return e.Tree == "other" })
					}
					r.Expect(s.want, strings.Fields(s.show)...)
				})
			}
		})
	}
}

func TestCommandsWhileATreeEnds(t *testing.T) {
	check(t, []scenario{{
		name: "a restart from the last commit of a single run starts it again", frames: 3, show: "start end",
		root: succeed("a", services(node("S"))),
		lua:  `function S:ReceiveDeactivation(agent) agent:Restart() end`,
		want: "1 start a\n2 end succeeded\n3 start a",
	}, {
		name: "a restart from a stop waits for its latent abort", frames: 5, show: "start end",
		root: node("Slow a", services(node("S"))), inputs: inputs{2: {stop}},
		lua:  `function S:ReceiveDeactivation(agent) agent:Restart() end`,
		want: "1 start a\n4 end aborted; start a",
	}, {
		name: "a removal from a stop's last callback follows it", frames: 5, show: "log end",
		root: sequence(node("Slow a", decorators(node("D")))), inputs: inputs{2: {stop}},
		lua: `function D:ReceiveExecutionFinish(agent) agent:Remove() print("asked") end
			function D:CleanupMemory() print("cleaned") end`,
		want: "4 log D asked; end aborted; log D cleaned",
	}, {
		name: "nothing brings a removed agent back", frames: 4, show: "start end",
		root: node("A"), inputs: inputs{2: {remove}},
		lua: `function A:ReceiveExecute() end
			function A:ReceiveAbort(agent) agent:Restart() agent:Send("one") return true end
			function A:CleanupMemory(agent) agent:Run("main") agent:Send("two") agent.bb.alarm = true end`,
		want: "1 start A\n2 end aborted",
	}})
}
