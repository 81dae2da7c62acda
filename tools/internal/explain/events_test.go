package explain_test

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tools/internal/explain"
)

func townFiles(idler string) fstest.MapFS {
	return fstest.MapFS{
		"trees/main.toml": {Data: []byte(`
blackboard = { alarm = { type = "bool", shared = true }, coins = "int", debt = "int", age = "int" }
root = { type = "Selector", children = [
  { type = "Wait", name = "hide", seconds = 99, decorators = [{ type = "Blackboard", key = "alarm", aborts = "both" }] },
  { type = "Wait", name = "shop", seconds = 99, decorators = [{ type = "Rich" }] },
  { type = "Wait", name = "` + idler + `", seconds = 99 },
] }`)},
		"trees/crier.toml": {Data: []byte(`
blackboard = { alarm = { type = "bool", shared = true } }
root = { type = "Sequence", children = [{ type = "Wait", seconds = 0.5 }, { type = "Cry" }, { type = "Wait", seconds = 99 }] }`)},
		"nodes/town.lua": {Data: []byte(`
local books = {}
function books.owed(agent) return agent.bb.debt end
local Rich = bt.decorator("Rich")
function Rich:owned(agent) return agent.bb["coins"] end
function Rich:PerformConditionCheck(agent) return self:owned(agent) > books.owed(agent) + math.random() end
local Cry = bt.task("Cry")
function Cry:ReceiveExecute(agent) agent.bb.alarm = true return true end`)},
	}
}

// town runs a townsman and a crier for a second.
func town(traced func(int) bool) (*btlua.Host, *[]trace.Event) {
	mods, events := must(btlua.Load(townFiles("idle"))), new([]trace.Event)
	h := must(mods.NewHost(btlua.Options{Hz: 10, Traced: traced, Trace: func(e *trace.Event) { *events = append(*events, *e) }}))
	keys := []host.KeyValue{{Key: "debt", Value: blackboard.IntValue(3)}}
	must(h.Host.Spawn(host.Spawning{Tree: must(mods.Library().Tree("", "main")), Keys: keys}))
	must(h.Host.Spawn(host.Spawning{Tree: must(mods.Library().Tree("", "crier"))}))
	for range 10 {
		h.Step()
	}
	return h, events
}

func TestUntracedAgentsCauseNoEvents(t *testing.T) {
	if _, events := town(func(int) bool { return false }); len(*events) > 0 {
		t.Errorf("got %+v", *events)
	}
}

func TestAPolledConditionShowsTheKeysOfItsHelpers(t *testing.T) {
	_, events := town(nil)
	at := slices.IndexFunc(*events, func(e trace.Event) bool { return e.Kind == trace.Refused && e.Name == "shop" })
	if got, want := (*events)[at].Reads, []trace.Read{{Key: "coins", Value: 0.0}, {Key: "debt", Value: 3.0}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheWriterOfASharedKeyIsFound(t *testing.T) {
	_, events := town(nil)
	got := text(must(explain.Why(*events, explain.Question{Agent: 1, Node: "idle", Frame: -1})))
	if !strings.Contains(got, "alarm was true, written by Cry of agent 2 in frame 6.") {
		t.Error(got)
	}
}

func TestAReloadOutlinesTheTreesThatItChanges(t *testing.T) {
	h, events := town(nil)
	before := len(*events)
	h.Step()
	must(h.Reload(must(btlua.Load(townFiles("loaf"))), nil))
	outlines := slices.DeleteFunc(slices.Clone((*events)[before:]), func(e trace.Event) bool { return e.Kind != trace.Outline })
	if len(outlines) != 1 || outlines[0].Tree != "main" {
		t.Errorf("got %+v", outlines)
	}
	for frame, gone := range map[int64]string{10: "loaf", 11: "idle"} {
		for _, node := range []string{"idle", "loaf"} {
			if _, err := explain.Why(*events, explain.Question{Agent: 1, Node: node, Frame: frame}); (err != nil) != (node == gone) {
				t.Errorf("%s in frame %d: %v", node, frame, err)
			}
		}
	}
}
