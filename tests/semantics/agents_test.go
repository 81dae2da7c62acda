package semantics

import (
	"slices"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/tests/internal/rig"
)

const sharedSiren = "siren = { type = 'bool', shared = true }"

// In frame 3 another agent acts on the target. Whether its turn comes before or
// after the target's must make no difference to what the target does.
func TestActingOnAnotherAgent(t *testing.T) {
	const ticked = "1 start t; log t tick\n2 log t tick\n3 log t tick\n"
	ticker := node("Ticker t")
	for _, c := range []struct{ name, root, act, want string }{
		{"a write is told as the frame ends", guard(node("Busy rest")), `target.bb.alarm = true assert(target.bb.alarm)`,
			"1 start rest\n4 abort rest; start fight"},
		{"so is one to a shared key", selector(node("Busy fight", when("siren", "both")), node("Busy rest")), `agent.bb.siren = true`,
			"1 start rest\n4 abort rest; start fight"},
		{"or to the target's shared key", selector(node("Busy fight", when("siren", "both")), node("Busy rest")), `target.bb.siren = true`,
			"1 start rest\n4 abort rest; start fight"},
		{"a message arrives in the next frame", node("B"), `target:Send("hello")`, "1 start B\n4 log S hello"},
		{"a stop", ticker, `target:Stop()`, ticked + "3 abort t; end aborted"},
		{"a removal, after which commands are ignored", ticker, `target:Remove() target:Restart() target:Send("late")`,
			ticked + "3 abort t; end aborted"},
		{"a pause", ticker, `target:Pause()`, ticked},
		{"a restart", node("Busy a"), `target:Restart()`, "1 start a\n4 abort a; start a"},
		{"another tree", ticker, `target:Run("other")`, ticked + "3 abort t; end aborted\n4 start b"},
		{"a stop drops the messages before it", node("Busy a"),
			`target:Send("lost") target:Stop() target:Restart() target:Send("kept")`,
			"1 start a\n3 abort a; end aborted\n4 log S kept; start a"},
		{"a dynamic subtree", node("RunBehaviorDynamic job", "tag = 'job'", "tree = 'other'"), `target:SetDynamicSubtree("job", "third")`,
			"1 start job\n2 start b\n4 abort b; start job\n5 start c"},
		{"a finish through its self", sequence(node("B"), node("Busy next")), `bt.shared.task:FinishExecute(true)`,
			"1 start B\n4 start next"},
		{"a sleeper's wait is not disturbed", guard(wait("w", 0.4)), `target.bb.noise = true target:Send("hello")`,
			"1 start w\n4 log S hello\n5 end succeeded"},
	} {
		s := scenario{
			root: node("Sequence", services(node("S")), children(c.root)), keys: sharedSiren,
			trees: trees{"actor": tree(node("A"), sharedSiren), "other": tree(node("Busy b")), "third": tree(node("Busy c"))},
			lua: `function S:ReceiveActivation(agent) bt.shared.target = agent end
				function B:ReceiveExecute() bt.shared.task = self end
				function S:ReceiveMessage(agent, name) print(name) end
				function A:ReceiveExecute(agent) bt.wait(0.3) local target = bt.shared.target ` + c.act + ` end`,
		}
		for _, order := range [][]string{{"actor", "main"}, {"main", "actor"}} {
			t.Run(c.name+"/"+order[0]+" first", func(t *testing.T) {
				r := s.start(t, btlua.Options{})
				for _, name := range order {
					r.Start(name, true)
				}
				r.StepTo(6)
				rig.Compare(t, linesOf(r, slices.Index(order, "main")+1, "start", "abort", "log", "end"), c.want)
				if r.Errors() > 0 {
					t.Errorf("errors: %q", rig.Lines(r.Events, "error"))
				}
			})
		}
	}
}

// linesOf gives one agent's events as if it were the only agent.
func linesOf(r *rig.Rig, agent int, kinds ...string) []string {
	events := r.Events[:0:0]
	for _, e := range r.Events {
		if e.Agent == agent {
			e.Agent = 1
			events = append(events, e)
		}
	}
	return rig.Lines(events, kinds...)
}

func TestSharedKeys(t *testing.T) {
	listener := scenario{
		root: watchers("A", "D:siren"), keys: sharedSiren,
		lua: onChangeOnly + `
			function D:PerformConditionCheck(agent) if bt.frame() > 1 then print(tostring(agent.bb.siren)) end return true end
			function A:ReceiveTick(agent)
				if bt.frame() == 2 and agent.id == 2 then agent.bb.siren = true end
				if bt.frame() == 2 then print(agent.bb.siren and "loud" or "quiet") end
			end`,
	}
	three := func(t *testing.T) *rig.Rig {
		r := listener.start(t, btlua.Options{})
		for range 3 {
			r.Start("main", true)
		}
		return r
	}
	t.Run("the value changes at once, and the others are told as the frame ends", func(t *testing.T) {
		r := three(t)
		r.StepTo(3)
		r.Expect(`2 log A quiet; @2 set siren true; @2 log D true; @2 log A loud; @3 log A loud; log D true; @3 log D true`, "set", "log")
	})
	t.Run("between frames all are told at once, but a paused agent on resuming", func(t *testing.T) {
		r := three(t)
		r.StepTo(3)
		r.Events = nil
		r.Must(r.Agent(1).Pause())
		r.Must(r.Agent(3).Set("siren", blackboard.BoolValue(false)))
		r.StepTo(5)
		r.Must(r.Agent(1).Resume())
		r.Expect("3 @3 set siren false; @3 log D false; @2 log D false\n5 log D false")
	})
	t.Run("a newcomer finds the value, and another host has its own", func(t *testing.T) {
		r := three(t)
		r.StepTo(2)
		here, err := r.Start("main", true).Get("siren")
		r.Must(err)
		elsewhere, err := three(t).Agent(1).Get("siren")
		r.Must(err)
		if !here.Equal(blackboard.BoolValue(true)) || !elsewhere.Equal(blackboard.BoolValue(false)) {
			t.Errorf("siren is %v here and %v elsewhere, want true and false", here, elsewhere)
		}
	})
}

func TestAnAgentSpawnedInAFrameStartsAsItEnds(t *testing.T) {
	summon := &host.Type{Kind: host.Task, Name: "Summon", Build: func(*host.Args) host.Hooks {
		return host.Hooks{Execute: func(c host.Context) host.Status {
			minion, err := c.Host().Library().Tree("", "minion")
			if err == nil {
				_, err = c.Host().Spawn(host.Spawning{Tree: minion, Keys: []host.KeyValue{{Key: "count", Value: blackboard.IntValue(1)}}})
			}
			if err != nil {
				return c.Error(err)
			}
			return host.Succeeded
		}}
	}}
	r := scenario{
		root: node("Summon"),
		trees: trees{
			"bystander": tree(node("Log by", "text = 'passing'")),
			"minion": tree(node("Sequence", services(node("Pulse p", "interval = 0.6")),
				children(node("Wait w", "seconds = '$count'")))),
		},
	}.start(t, btlua.Options{}, summon)
	r.Start("main", true)
	r.Start("bystander", true)
	r.StepTo(11)
	r.Expect(`
		1 start Summon; finish Summon succeeded; @2 start by; @2 log by passing; @2 finish by succeeded; @3 on p
		2 @3 start w
		7 @3 log p 0.6
		11 @3 finish w succeeded`, "start", "finish", "log", "on")
}

func TestAgentsThatAnswerEachOtherCannotStallAFrame(t *testing.T) {
	r := scenario{
		root: watchers("A", "D:count"),
		lua: onChangeOnly + `
			function A:ReceiveExecute(agent) bt.shared[agent.id] = agent end
			function D:PerformConditionCheck(agent)
				local count = agent.bb.count
				if count > 0 and count < 100 then bt.shared[3 - agent.id].bb.count = count + 1 end
				return true
			end`,
	}.start(t, btlua.Options{})
	first, second := r.Start("main", true), r.Start("main", true)
	r.StepTo(1)
	r.Must(first.Set("count", blackboard.IntValue(1)))
	if n := len(rig.Lines(r.Events, "set")); n >= 100 {
		t.Errorf("all %d writes were made at once; a chain must be spread over frames", n)
	}
	r.StepTo(10)
	if got, _ := second.Get("count"); !got.Equal(blackboard.IntValue(100)) || r.Errors() > 0 {
		t.Errorf("the chain ended at %v with %d errors, want 100 and none", got, r.Errors())
	}
}

// A node that looks at a key every frame needs no notification, so it sees the
// write in the target's next turn, even if the target was asleep.
func TestAPolledKeyIsSeenInTheNextTurn(t *testing.T) {
	for _, shared := range []string{"false", "true"} {
		keys := "spot = { type = 'vector', default = [1, 0], shared = " + shared + " }"
		s := scenario{
			root: sequence(node("B", decorators(node("KeepInCone", "origin = [0, 0]", "observed = '$spot'")))),
			keys: keys, trees: trees{"actor": tree(node("A"), keys)},
			lua: `function B:ReceiveExecute(agent) bt.shared.target = agent end
				function A:ReceiveExecute() bt.wait(0.5) bt.shared.target.bb.spot = bt.vec(-1, 0) end`,
		}
		for want, order := range map[string][]string{"5 abort B": {"actor", "main"}, "6 abort B": {"main", "actor"}} {
			t.Run("shared "+shared+"/"+order[0]+" first", func(t *testing.T) {
				r := s.start(t, btlua.Options{})
				for _, name := range order {
					r.Start(name, true)
				}
				r.StepTo(8)
				rig.Compare(t, linesOf(r, slices.Index(order, "main")+1, "abort"), want)
			})
		}
	}
}
