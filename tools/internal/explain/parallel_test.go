package explain_test

import (
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tools/internal/explain"
)

func TestAParallelIsNotAbortedByItsOwnEnd(t *testing.T) {
	mods := must(btlua.Load(fstest.MapFS{"trees/main.toml": {Data: []byte(`root = { type = "Sequence", children = [
		{ type = "Selector", name = "fight", children = [{ type = "SimpleParallel", name = "attack", children = [
			{ type = "Wait", name = "hit", seconds = 0.1 }, { type = "Wait", name = "swing", seconds = 9 }] }] },
		{ type = "Wait", seconds = 9 }] }`)}}))
	for node, want := range map[string]string{
		"fight":  "fight is not running: the main task hit succeeded in frame 6, which ended attack.",
		"attack": "attack is not running: the main task hit succeeded in frame 6, which ended attack.",
		"swing":  "swing was aborted in frame 7: the main task hit ended.",
	} {
		if got := headlineAfter(mods, 30, node); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnObserverThatFailsWhileAMainTaskAborts(t *testing.T) {
	mods := must(btlua.Load(fstest.MapFS{
		"nodes/hit.lua": {Data: []byte(`local Hit = bt.task("Hit")
			function Hit:ReceiveExecute(agent) bt.wait(0.1) agent.bb.go = true end
			function Hit:ReceiveAbort(agent) bt.wait(0.1) agent.bb.hp = 90 bt.wait(0.1) return true end`)},
		"trees/main.toml": {Data: []byte(`blackboard = { hp = { type = "int", default = 100 }, go = "bool" }
			root = { type = "Selector", children = [
			{ type = "Wait", name = "die", decorators = [{ type = "Blackboard", name = "dead", key = "hp", op = "not_set", aborts = "both" }] },
			{ type = "Wait", name = "summon", decorators = [{ type = "Blackboard", key = "go", aborts = "both" }, { type = "Cooldown" }] },
			{ type = "SimpleParallel", children = [{ type = "Hit" }, { type = "Wait" }] }] }`)},
	}))
	const want = "summon was aborted in frame 19: dead failed during an abort, and had the search begin again at die when hp changed."
	if got := headlineAfter(mods, 30, "summon"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func headlineAfter(mods *btlua.Mods, frames int, node string) string {
	var events []trace.Event
	h := must(mods.NewHost(btlua.Options{Trace: func(e *trace.Event) { events = append(events, *e) }}))
	must(h.Spawn("main", nil, nil))
	for range frames {
		h.Step()
	}
	return must(explain.Why(events, explain.Question{Agent: 1, Node: node, Frame: -1})).Headline
}
