package explain_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tools/internal/explain"
)

func TestWhyGivesTheScoresOfALiveUtilitySelector(t *testing.T) {
	mods := must(btlua.Load(fstest.MapFS{"trees/main.toml": {Data: []byte(`
		blackboard = { hunger = "float", night = "bool" }
		root = { type = "UtilitySelector", rescore = 0.1, children = [
			{ type = "Wait", name = "work", seconds = 9, decorators = [{ type = "Score", value = 4 }] },
			{ type = "Wait", name = "eat", seconds = 9, decorators = [{ type = "Score", value = "$hunger" }] },
			{ type = "Wait", name = "sleep", decorators = [{ type = "Score", value = 9 }, { type = "Blackboard", key = "night" }] },
		] }`)}}))
	var events []trace.Event
	h := must(mods.NewHost(btlua.Options{Hz: 10, Trace: func(e *trace.Event) { events = append(events, *e) }}))
	agent := must(h.Spawn("main", nil, nil))
	ask := func(node, want string) {
		t.Helper()
		h.Step()
		h.Step()
		answer := must(explain.Why(events, explain.Question{Agent: 1, Node: node, Frame: h.Frame()}))
		if got := fmt.Sprint(answer); !strings.Contains(got, want) {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
	ask("eat", "the scores were: sleep 9, work 4, eat 0.")
	if err := h.Set(agent, "hunger", 5); err != nil {
		t.Fatal(err)
	}
	ask("work", "eat outscored work (sleep 9 but refused, eat 5, work 4)")
}
