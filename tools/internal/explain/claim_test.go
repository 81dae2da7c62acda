package explain_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tools/internal/explain"
)

// The branch is entered in frame 1, and fails in frame 3.
const stallTree = `
blackboard = { offer = { type = "int", default = 1 }, asked = { type = "int", default = 1 }, shut = "bool" }
root = { type = "Selector", children = [
  { type = "Sequence", name = "sell", decorators = [%s], children = [
    { type = "Log", text = "a" }, { type = "Log", text = "b" }, { type = "FinishWithResult", result = "failed" },
  ] },
  { type = "Wait", name = "idle", seconds = 9 },
] }
`

func TestAnObserverThatWaitsForAChange(t *testing.T) {
	const (
		lower   = `{ type = "Blackboard", key = "offer", aborts = "lower_priority" }`
		both    = `{ type = "Blackboard", key = "offer", aborts = "both" }`
		already = "only when offer changes, even if the conditions there pass already."
		plain   = "takes the agent to sell when the conditions there pass."
	)
	for name, c := range map[string]struct {
		decorators string
		after      int64
		offer      int
		want       string
	}{
		"written before it observed": {lower, 3, 2, already + "\noffer is 2, written from outside the tree in frame 3.\n" +
			"That write came before Blackboard began to observe, in frame 4, so it claimed nothing."},
		"written within the branch": {both, 1, 2, "That write came while the agent was in sell, so it claimed nothing."},
		"never written":             {lower, -1, 0, already},
		"another one refused":       {lower + `, { type = "Blackboard", key = "shut" }`, -1, 0, already},
		"two keys":                  {`{ type = "CompareBBEntries", a = "offer", b = "asked", aborts = "both" }`, -1, 0, "only when offer or asked changes"},
		"a key as the value": {`{ type = "Blackboard", key = "asked", op = "<", value = "$offer", aborts = "both" }`, 4, 2,
			"Blackboard observes only asked, so the write of offer claimed nothing."},
		"seen to fail": {lower, 6, 0, plain},
		"given up":     {both, 1, 0, plain},
	} {
		mods := must(btlua.Load(fstest.MapFS{"trees/main.toml": {Data: fmt.Appendf(nil, stallTree, c.decorators)}}))
		var events []trace.Event
		h := must(mods.NewHost(btlua.Options{Trace: func(e *trace.Event) { events = append(events, *e) }}))
		must(h.Spawn("main", nil, nil))
		for range 10 {
			if h.Step(); h.Frame() != c.after {
				continue
			}
			if err := h.Host.Agent(1).Set("offer", blackboard.IntValue(c.offer)); err != nil {
				t.Fatal(err)
			}
		}
		if got := text(must(explain.Why(events, explain.Question{Agent: 1, Node: "sell", Frame: -1}))); !strings.Contains(got, c.want) {
			t.Errorf("%s:\n%s\nwant: %s", name, got, c.want)
		}
	}
}
