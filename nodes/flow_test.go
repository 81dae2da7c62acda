package nodes_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

func pause(name string, seconds float64, decorators ...string) string {
	return node(fmt.Sprintf("Wait name = %q, seconds = %v", name, seconds), decorators...)
}

func failure(name string, decorators ...string) string {
	return node(fmt.Sprintf(`FinishWithResult name = %q, result = "failed"`, name), decorators...)
}

func switched(on bool) host.KeyValue {
	return host.KeyValue{Key: "on", Value: blackboard.BoolValue(on)}
}

func TestRetryAndStopOnFailure(t *testing.T) {
	thirdTime := composite("Sequence", node(`Increment key = "n"`), pause("done", 0, `Blackboard key = "n", op = "==", value = 5`))
	for _, c := range []struct{ branch, want string }{
		{failure("a", "Retry count = 2"), "1 a failed; 2 a failed; 3 failed"},
		{pause("a", 0, "Retry"), "1 a succeeded; 2 succeeded"},
		{node(thirdTime, "Retry count = 9"), "1 n=3; 2 n=4; 3 n=5; 4 done succeeded; 5 succeeded"},
		{node(composite("Sequence", pause("a", 9, "TimeLimit seconds = 0.2")), "Retry count = 1"), "2 a aborted; 2 failed"},
		{failure("a", "Loop stop_on_failure = true"), "1 a failed; 2 failed"},
		{failure("a", "Loop infinite = true, stop_on_failure = true"), "1 a failed; 2 failed"},
		{pause("a", 0, "Loop count = 2, stop_on_failure = true"), "1 a succeeded; 2 a succeeded; 3 succeeded"},
	} {
		expect(t, node(composite("Sequence", c.branch)), nil, c.want)
	}
}

func TestResumingSequence(t *testing.T) {
	// The alarm runs once when on is set, and fails, so that the steps are entered again.
	alarm := node(composite("Sequence", node(`SetKey key = "on"`), failure("alarm")), `Blackboard key = "on", aborts = "lower_priority"`)
	tree := func(steps ...string) string {
		return node(composite("Selector", alarm, node(composite("ResumingSequence", steps...))))
	}
	expect(t, tree(pause("a", 0), pause("b", 0.5), pause("c", 0)), writes{4: switched(true)},
		"1 a succeeded; 4 b aborted; 4 on=false; 5 alarm failed; 10 b succeeded; 11 c succeeded; 12 succeeded")

	// A step that had ended is not done twice, however deep its last task lies.
	for _, first := range []string{pause("a", 0), node(composite("Sequence", pause("a", 0)), "Retry"), failure("a", "Invert")} {
		got := run(t, tree(first, pause("b", 0)), writes{2: switched(true)}, 1)
		if !strings.HasSuffix(got, "2 on=false; 3 alarm failed; 4 b succeeded; 5 succeeded") {
			t.Errorf("%s: %s", first, got)
		}
	}
	expect(t, tree(pause("a", 0, "Loop count = 2"), pause("b", 0)), writes{2: switched(true)},
		"1 a succeeded; 2 on=false; 3 alarm failed; 4 a succeeded; 5 a succeeded; 6 b succeeded; 7 succeeded")
	expect(t, tree(pause("a", 0), failure("b")), writes{3: switched(true)},
		"1 a succeeded; 2 b failed; 3 on=false; 4 alarm failed; 5 a succeeded; 6 b failed; 7 failed")

	twice := node(composite("Sequence", node(composite("ResumingSequence", pause("a", 0), failure("b")), "Loop count = 2")))
	expect(t, twice, nil, "1 a succeeded; 2 b failed; 3 a succeeded; 4 b failed; 5 failed")
}

func TestRescore(t *testing.T) {
	const byN, two = `Score value = "$n"`, "Score value = 2.5"
	tree := func(children ...string) string {
		return node(composite("UtilitySelector", children...) + ", rescore = 0.5, inertia = 0.5")
	}
	work, rises := pause("work", 2, two), writes{3: number("n", 4)}
	const undisturbed, takesOver = "20 work succeeded; 21 succeeded", "6 work aborted; 6 eat succeeded; 7 succeeded"
	expect(t, tree(work, pause("eat", 0, byN)), rises, takesOver)
	expect(t, tree(pause("eat", 0, byN), work), rises, takesOver)
	expect(t, tree(work, pause("eat", 0, byN)), writes{3: number("n", 3)}, undisturbed)

	// A child that cannot run disturbs nothing, and hides no other.
	refused := pause("sleep", 0, "Score value = 9", `Blackboard key = "on"`)
	empty := node(composite("Sequence", pause("sleep", 0, `Blackboard key = "on"`)), "Score value = 9")
	for _, best := range []string{refused, empty} {
		expect(t, tree(work, best), nil, undisturbed)
		expect(t, tree(work, best, pause("eat", 0, byN)), rises, takesOver)
		expect(t, tree(work, best), writes{7: switched(true)}, "11 work aborted; 11 sleep succeeded; 12 succeeded")
	}

	expect(t, tree(work, failure("eat", byN, "Cooldown")), rises, "6 work aborted; 6 eat failed; 26 work succeeded; 27 succeeded")
	expect(t, tree(pause("work", 0.5, two), pause("eat", 0, byN)), rises, "5 work succeeded; 6 succeeded")
	expect(t, tree(node("Wait seconds = 0", two, "Loop infinite = true"), pause("eat", 0, byN)), rises, "6 eat succeeded; 7 succeeded")

	inner := node(composite("UtilitySelector", work, pause("rest", 0, byN))+", rescore = 0.5", two)
	expect(t, tree(inner, pause("eat", 0, byN)), rises, takesOver)
	expect(t, tree(inner, pause("eat", 0)), rises, "6 work aborted; 6 rest succeeded; 7 succeeded")
}

func TestAChanceIsDrawnOnceForATakeover(t *testing.T) {
	root := node(composite("UtilitySelector", pause("work", 2, "Score value = 3"), pause("eat", 0, `Score value = "$n"`, "Chance")) + ", rescore = 0.5")
	first := 0
	for seed := range uint64(200) {
		if strings.HasPrefix(run(t, root, writes{3: number("n", 4)}, seed), "6 work aborted") {
			first++
		}
	}
	if first < 80 || first > 120 {
		t.Errorf("a chance of a half came up %d times in 200", first)
	}
}

func TestSendMessageToItself(t *testing.T) {
	root := composite("Sequence", node(`SendMessage message = "hi", payload = 7`), pause("a", 0))
	expect(t, node(root+`, services = [{ type = "OnMessage", message = "hi", into = "n" }]`), nil, "2 n=7; 2 a succeeded; 3 succeeded")
}

func TestWarningsOfFlow(t *testing.T) {
	send := node(`SendMessage message = "helo"`)
	for _, c := range []struct{ branch, script, want string }{
		{pause("a", 1, "Loop count = -1"), "", "infinite = true"},
		{pause("a", 1, "Loop count = 0"), "", "infinite = true"},
		{pause("a", 1, "Loop timeout = 4"), "", "only an infinite Loop"},
		{pause("a", 1, "Loop infinite = true, timeout = 0"), "", "only once"},
		{pause("a", -1), "", "ends at once"},
		{pause("a", 1, "TimeLimit seconds = 0"), "", "for no limit"},
		{pause("a", 1, "Cooldown seconds = -1"), "", "never refuses"},
		{node(`WaitForMessage message = "x", timeout = 0`), "", "fails at once"},
		{pause("a", 1, "Loop", "LoopUntil"), "", "Loop and LoopUntil"},
		{pause("a", 1, "LoopUntil", "Loop"), "", "LoopUntil and Loop"},
		{pause("a", 1, "ForceSuccess", "Retry"), "", "never sees a failure"},
		{pause("a", 1, "ForceSuccess", "Loop stop_on_failure = true"), "", "never sees a failure"},
		{pause("a", 1, "Retry", "ForceSuccess"), "", ""},
		{pause("a", 1, "Loop timeout = -1"), "", ""},
		{node(composite("UtilitySelector", pause("a", 1))), "", "has a score"},
		{node(composite("UtilitySelector", pause("a", 1, "Score value = 1")) + ", inertia = 1"), "", "without rescore"},
		{send, "", `nothing handles the message "helo"`},
		{send + "," + node(`WaitForMessage message = "hello"`), "", `"hello"`},
		{send + "," + node(`WaitForMessage message = "helo"`), "", ""},
		{send + "," + node("T"), `function T:ReceiveExecute() return true end`, "nothing handles"},
		{send + "," + node("T"), `function T:ReceiveExecute() bt.wait_message("he" .. "lo") return true end`, ""},
		{send + "," + node("T"), `function T:ReceiveExecute() end function T:ReceiveMessage() self:FinishExecute(true) end`, ""},
	} {
		files := fstest.MapFS{"trees/main.toml": {Data: []byte("root = " + node(composite("Sequence", c.branch)))}}
		if c.script != "" {
			files["nodes/t.lua"] = &fstest.MapFile{Data: []byte(`local T = bt.task("T") ` + c.script)}
		}
		mods, err := btlua.Load(files)
		if err != nil {
			t.Fatal(err)
		}
		if got := mods.Warnings(); (len(got) == 0) != (c.want == "") || !strings.Contains(fmt.Sprint(got), c.want) {
			t.Errorf("%s\n got: %v\nwant: %s", c.branch, got, c.want)
		}
	}
}

func TestSendMessageToAnother(t *testing.T) {
	send := func(to string) string { return node(`SendMessage message = "hi", payload = 7, to = "$` + to + `"`) }
	expectScenes(t, []scene{{send("nobody"), nil, "2 failed"}, {send("pet"), nil, "2 failed"}})

	// The dog has no pet, so it waits.
	w := newFakeWorld()
	s := newStage(t, node(composite("Selector", send("pet"), node(`WaitForMessage message = "hi", into = "n"`))), w, w, guard)
	_, err := s.host.Spawn(host.Spawning{Tree: s.host.Library().Trees()[0], Pawn: dog, Once: true})
	s.must(err)
	s.must(s.agent.Pause())
	if got := s.play(4, cues{3: func(s *stage) { s.must(s.agent.Resume()) }}); !strings.Contains(got, "4 n=7") {
		t.Errorf("got %s", got)
	}
}
