package semantics

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tests/internal/rig"
)

func TestTheStepsOfAFrame(t *testing.T) {
	check(t, []scenario{{
		name: "one task starts a frame, and composites and refusals take no time", frames: 4, show: "start end",
		root: sequence(sequence(sequence(succeed("a"))), selector(succeed("never", when("alarm", "none")), succeed("b"))),
		want: "1 start a\n2 start b\n3 end succeeded",
	}, {
		name: "messages, attachments, the search, main tasks, the current task", frames: 2, show: "log start",
		root: node("SimpleParallel", services(everyFrame("S")), children(node("Ticker main"), node("Ticker back"))),
		lua: `function S:ReceiveMessage(agent, name) print(name) end
			function S:ReceiveTick() print("tick") end`,
		inputs: inputs{2: {send("hello")}},
		want: `
			1 log S tick; start main; log main tick
			2 log S hello; log S tick; start back; log main tick; log back tick`,
	}, {
		name: "a request from an attachment's tick is served in that frame", frames: 4, show: "start",
		root: guard(node("Busy rest", services(everyFrame("S")))),
		lua:  `function S:ReceiveTick(agent) agent.bb.alarm = bt.frame() >= 3 end`,
		want: "1 start rest\n3 start fight",
	}, {
		name: "a request from a task's tick is served in the next", frames: 4, show: "start",
		root: guard(node("A rest")),
		lua:  `function A:ReceiveTick(agent) agent.bb.alarm = bt.frame() >= 3 end`,
		want: "1 start rest\n4 start fight",
	}, {
		name: "the tree starts in frame 0, and the clock is the frame's", frames: 2, show: "log",
		root: node("Sequence", services(node("S")), children(node("A"))),
		lua: `function S:ReceiveActivation() print(bt.frame() .. "/" .. bt.time()) end
			function A:ReceiveTick(agent, dt) print(bt.frame() .. "/" .. bt.time() .. "/" .. dt) end`,
		want: "0 log S 0/0\n1 log A 1/0.1/0.1\n2 log A 2/0.2/0.1",
	}})
}

func TestAnAgentFinishesItsFrameBeforeTheNextBegins(t *testing.T) {
	r := scenario{root: node("Ticker t", services(everyFrame("Pulse p")))}.start(t, btlua.Options{})
	r.Start("main", true)
	r.Start("main", true)
	r.StepTo(2)
	r.Expect(`
		1 log p 0.1; log t tick; @2 log p 0.1; @2 log t tick
		2 log p 0.1; log t tick; @2 log p 0.1; @2 log t tick`, "log")
}

func TestACountdownIsDueOnItsExactFrame(t *testing.T) {
	for _, c := range []struct {
		hz      int
		seconds float64
		frame   int
	}{
		{10, 0, 1}, {10, 0.1, 1}, {10, 0.3, 3}, {10, 0.3000009, 3}, {10, 0.300002, 4}, {10, 0.25, 3}, {60, 0.1, 6}, {1, 0.01, 1},
		// A sleeping agent is woken in other ways from about a thousand frames on.
		{10, 102.3, 1023}, {10, 102.4, 1024}, {10, 102.5, 1025}, {10, 102.6, 1026}, {10, 204.9, 2049},
		{60, 3600, 216000},
	} {
		t.Run(fmt.Sprintf("%g s at %d Hz", c.seconds, c.hz), func(t *testing.T) {
			r := scenario{root: wait("w", c.seconds)}.start(t, btlua.Options{Hz: c.hz})
			r.Start("main", true)
			r.StepTo(c.frame + 2)
			r.Expect(fmt.Sprintf("1 start w\n%d finish w succeeded\n%d end succeeded", c.frame, c.frame+1))
		})
	}
}

func TestVeryLongWaits(t *testing.T) {
	check(t, []scenario{{
		name: "one beyond any clock never ends, but can be aborted", frames: 3000, show: "start finish",
		root:   guard(wait("w", 1e300)),
		inputs: inputs{2999: {raise("alarm")}},
		want:   "1 start w\n2999 finish w aborted; start fight",
	}, {
		name: "so does an endless bt.wait", frames: 3000, root: node("A"),
		lua:  `function A:ReceiveExecute() bt.wait(math.huge) return true end`,
		want: "1 start A",
	}, {
		name: "being woken on the way does not shift the end", frames: 3001, show: "finish",
		root:   guard(wait("w", 300)),
		inputs: inputs{7: {raise("noise")}, 1500: {send("nothing")}, 2500: {count(1)}, 2999: {count(2)}},
		want:   "3000 finish w succeeded",
	}, {
		name: "a slow service ticks during one", frames: 3501, show: "log finish",
		root: node("Sequence", services(node("Pulse p", "interval = 150")), children(wait("w", 350))),
		want: "1500 log p 150\n3000 log p 150\n3500 finish w succeeded",
	}, {
		name: "an aborted one leaves no alarm behind", frames: 4100, show: "finish",
		root:   wait("w", 200),
		inputs: inputs{1000: {restart}},
		want:   "1000 finish w aborted\n2999 finish w succeeded",
	}})
}

func TestDeviationIsDrawnEvenlyFromTheSeed(t *testing.T) {
	finishes := func(seed uint64) (lines []string, frames []int64) {
		r := scenario{root: wait("w", 0.2, "deviation = 0.3")}.start(t, btlua.Options{Seed: seed})
		for range 200 {
			r.Start("main", true)
		}
		r.StepTo(9)
		seen := map[int64]bool{}
		for _, e := range r.Events {
			if e.Name == "w" && e.Result != "" {
				seen[e.Frame] = true
			}
		}
		return rig.Lines(r.Events, "finish"), slices.Sorted(maps.Keys(seen))
	}
	first, frames := finishes(1)
	if want := []int64{1, 2, 3, 4, 5}; len(first) != 200 || !slices.Equal(frames, want) {
		t.Errorf("%d waits of 0 to 0.5 s ended in frames %v, want 200 in %v", len(first), frames, want)
	}
	if again, _ := finishes(1); !slices.Equal(first, again) {
		t.Error("one seed gave two traces")
	}
	if other, _ := finishes(2); slices.Equal(first, other) {
		t.Error("two seeds gave one trace")
	}
}
