package explain_test

import (
	"bytes"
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

const guardTree = `
blackboard = { alarm = "bool", health = { type = "int", default = 100 }, armed = "bool", bored = "bool", tired = "bool" }

[root]
type = "Selector"
name = "guard"
children = [
  { type = "Wait", name = "flee", seconds = 99, decorators = [{ type = "Hurt", name = "hurt", aborts = "both" }] },
  { type = "Wait", name = "fight", seconds = 99, decorators = [
    { type = "Blackboard", name = "alarmed", key = "alarm", aborts = "both" },
    { type = "Blackboard", name = "has_sword", key = "armed" },
  ] },
  { type = "Sequence", name = "rest", children = [{ type = "Wait", name = "nap", seconds = 99 }], decorators = [
    { type = "Or", of = [{ type = "Blackboard", name = "dull", key = "bored" }, { type = "Blackboard", name = "weary", key = "tired" }] },
  ] },
  { type = "RunBehavior", name = "patrol", tree = "round" },
]
`

const roundTree = `
blackboard = { armed = "bool" }
root = { type = "Sequence", name = "lap", children = [
  { type = "Wait", name = "walk", seconds = 1 },
  { type = "Arm", name = "take_sword" },
  { type = "Wait", name = "look", seconds = 99 },
  { type = "Wait", name = "turn", seconds = 1 },
] }
`

const guardNodes = `
local function low(agent) return agent.bb.health < 30 end
local Hurt = bt.decorator("Hurt")
function Hurt:PerformConditionCheck(agent) return low(agent) end

local Arm = bt.task("Arm")
function Arm:ReceiveExecute(agent) agent.bb.armed = true return true end
`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// guardStory returns 60 frames of a guard, as they are read back from a file.
func guardStory(t *testing.T) ([]trace.Event, *host.Library) {
	t.Helper()
	mods, err := btlua.Load(fstest.MapFS{
		"trees/main.toml": {Data: []byte(guardTree)}, "trees/round.toml": {Data: []byte(roundTree)},
		"trees/unused.toml": {Data: []byte(`root = { type = "Wait", name = "spare" }`)}, "nodes/guard.lua": {Data: []byte(guardNodes)},
	})
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	w := trace.NewWriter(&file)
	h := must(mods.NewHost(btlua.Options{Hz: 10, Trace: w.Write}))
	a := must(h.Host.Spawn(host.Spawning{Tree: must(mods.Library().Tree("", "main"))}))
	for h.Frame() < 60 && err == nil {
		switch h.Step(); h.Frame() {
		case 3, 20:
			err = a.Set("alarm", blackboard.BoolValue(true))
		case 6, 40:
			err = a.Set("alarm", blackboard.BoolValue(false))
		case 30:
			err = a.Set("health", blackboard.IntValue(10))
		case 50:
			err = a.Stop()
		}
	}
	if err != nil || w.Flush() != nil {
		t.Fatal(err, w.Err())
	}
	return must(explain.Read("guard", &file)), mods.Library()
}

func text(answer explain.Answer) string {
	lines := []string{answer.Headline}
	for _, reason := range answer.Reasons {
		lines = append(lines, reason.Text)
	}
	return strings.Join(lines, "\n")
}

func TestAnswers(t *testing.T) {
	events, _ := guardStory(t)
	for _, c := range []struct {
		node    string
		frame   int64
		running bool
		want    []string // the headline, then parts of reasons
	}{
		{"walk", 0, false, []string{"Nothing is known of walk yet"}},
		{"walk", 2, true, []string{"walk is running, since frame 2.", "Ahead of it, hurt refused flee in frame 1 (health was 100)."}},
		{"guard", 25, true, []string{"guard is running, since frame 1.", "Within it, fight is running, since frame 21."}},
		{"fight", 25, true, []string{
			"fight is running, since frame 21.", "It took over when look was aborted in frame 21", "alarmed observes, and aborts fight",
		}},
		{"flee", 2, false, []string{"flee is not running: hurt refused it in frame 1.", "health was 100; the trace has no earlier write", "hurt observes, and takes the agent to flee"}},
		{"fight", 2, false, []string{"fight is not running: alarmed refused it in frame 1.", "Blackboard (key = alarm)", "alarm was false"}},
		{"fight", 15, false, []string{
			"fight is not running: has_sword refused it in frame 3.", "because alarm changed", "Since then armed has become true, written by take_sword",
		}},
		{"nap", 2, false, []string{
			"nap is not running: it lies within rest, which Or(dull, weary) refused in frame 1.", "bored was false", "tired was false", "No decorator observes",
		}},
		{"look", 2, false, []string{"look is not reached yet: lap is still at walk"}},
		{"walk", 15, false, []string{"walk is not running: it succeeded in frame 11.", "The agent is running look"}},
		{"look", 25, false, []string{
			"look was aborted in frame 21: alarmed claimed fight when alarm changed.", "alarm was true, written from outside the tree in frame 20.",
		}},
		{"patrol", 25, false, []string{"patrol was aborted in frame 21"}},
		{"fight", 35, false, []string{"fight was aborted in frame 31: hurt claimed flee", "health was 10, written from outside the tree in frame 30."}},
		{"turn", 25, false, []string{"turn is not running: fight, a branch of higher priority, holds the agent", "alarmed observes, and gives up fight"}},
		{"flee", -1, false, []string{"flee is not running: the agent was stopped in frame 50.", "It last ran until flee was aborted"}},
		{"spare", 2, false, []string{"spare is not running: the agent runs"}},
		{"alarmed", 2, true, []string{"alarmed is observing, since frame 1.", "alarmed refused it"}},
		{"has_sword", 4, false, []string{"has_sword refused fight in frame 3, and is not observing."}},
		{"guard/rest", 2, false, []string{"rest is not running: Or(dull, weary) refused it"}},
		{"Arm", 2, false, []string{"take_sword is not reached yet"}},
	} {
		answer, err := explain.Why(events, explain.Question{Agent: 1, Node: c.node, Frame: c.frame})
		lacks := func(part string) bool { return !strings.Contains(text(answer), part) }
		if err != nil || answer.Running != c.running || !strings.HasPrefix(answer.Headline, c.want[0]) || slices.ContainsFunc(c.want, lacks) {
			t.Errorf("%s in frame %d: %v, running %v\n%s\nwant: %q", c.node, c.frame, err, answer.Running, text(answer), c.want)
		}
	}
}

func TestAReasonLeadsToTheWriter(t *testing.T) {
	events, _ := guardStory(t)
	answer := must(explain.Why(events, explain.Question{Agent: 1, Node: "fight", Frame: 15}))
	if !slices.ContainsFunc(answer.Reasons, func(r explain.Reason) bool {
		return r.Place != nil && strings.HasSuffix(r.Place.Tree, "round") && r.Place.Node == "lap/take_sword" && *r.Frame > 10
	}) {
		t.Errorf("no reason points at take_sword:\n%s", text(answer))
	}
}

func TestATraceThatBeginsInTheMiddle(t *testing.T) {
	events, library := guardStory(t)
	events = slices.DeleteFunc(events, func(e trace.Event) bool { return e.Frame < 18 })
	for _, c := range []struct {
		node, want string
		frame      int64
		library    *host.Library
	}{
		{"look", "look is running, and has been since before the trace begins.", 19, library},
		{"turn", "turn is not reached yet: lap is still at look", 19, library},
		{"nap", "nap is not running: guard had passed it before the trace begins, and is at patrol.", 19, library},
		{"look", "look was aborted in frame 21", 25, nil},
		{"fight", "fight is running, since frame 21.", 25, nil},
	} {
		answer, err := explain.Why(events, explain.Question{Agent: 1, Node: c.node, Frame: c.frame, Library: c.library})
		if err != nil || !strings.HasPrefix(answer.Headline, c.want) {
			t.Errorf("%s in frame %d: %v\n%s\nwant: %s", c.node, c.frame, err, text(answer), c.want)
		}
	}
}

func TestUnknownNodes(t *testing.T) {
	events, _ := guardStory(t)
	for want, q := range map[string]explain.Question{
		`there is no node "figth"; did you mean "fight"?`: {Node: "figth"},
		`did you mean "guard/flee"?`:                      {Node: "guard/fle"},
		`"Wait" fits 6 nodes`:                             {Node: "Wait"},
		`there is no tree "rund"; did you mean "round"?`:  {Node: "walk", Tree: "rund"},
		`there is no node "flee"`:                         {Node: "flee", Tree: "round"},
	} {
		q.Agent, q.Frame = 1, -1
		if _, err := explain.Why(events, q); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v, want %s", q, err, want)
		}
	}
}

func TestAFailureNamesItsError(t *testing.T) {
	mods := must(btlua.Load(fstest.MapFS{
		"trees/main.toml": {Data: []byte(`root = { type = "Sequence", name = "all", children = [{ type = "Trip", name = "trip" }] }`)},
		"nodes/trip.lua":  {Data: []byte("local Trip = bt.task('Trip')\nfunction Trip:ReceiveExecute() error('a loose stone') end")},
	}))
	var events []trace.Event
	h := must(mods.NewHost(btlua.Options{Trace: func(e *trace.Event) { events = append(events, *e) }}))
	must(h.Spawn("main", nil, nil))
	for range 12 {
		h.Step()
	}
	for _, node := range []string{"trip", "all"} {
		got := text(must(explain.Why(events, explain.Question{Agent: 1, Node: node, Frame: -1})))
		if !strings.Contains(got, "nodes/trip.lua:2: a loose stone") {
			t.Errorf("of %s it says: %s", node, got)
		}
	}
}
