package worlds

import (
	"maps"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tests/internal/rig"
)

// In the yard a wall stands between anna and the hen, and nothing reaches (8, 0).
const yard = `
rows = [
  "..@....@.",
  "..@....@@",
  ".........",
]
classes = { Guard = "Human", Hen = "" }

[[actors]]
name = "anna"
class = "Guard"
at = [0, 0]
facing = 90
speed = 10
radius = 0.25
tags = ["Faction.Town"]
props = { health = 100, bag = ["key"] }
tree = "main"

[[actors]]
name = "hen"
class = "Hen"
at = [4, 0]

[[actors]]
name = "bert"
at = [0, 2]
tree = "watch"
blackboard = { ward = "hen" }
`

const watchTree = `
blackboard = { ward = "actor" }
root = { type = "Selector", children = [
  { type = "Wait", name = "guarding", seconds = 600, decorators = [{ type = "Blackboard", key = "ward", aborts = "self" }] },
  { type = "Wait", name = "idle", seconds = 600 },
] }`

// run is a scene under way.
type run struct {
	*btlua.Host
	events []trace.Event
	t      testing.TB
}

// start runs each tree of the yard once, at 10 Hz. files add to the mod, or replace.
func start(t testing.TB, files rig.Files, options ...btlua.Option) *run {
	t.Helper()
	all := rig.Files{
		"scenes/yard.toml": yard, "trees/watch.toml": watchTree,
		"trees/main.toml": `root = { type = "Try" }` + "\n" + `blackboard = { foe = "actor", bag = "table" }`,
	}
	maps.Copy(all, files)
	r := &run{t: t}
	record := func(e *trace.Event) {
		r.events = append(r.events, *e)
		kept := &r.events[len(r.events)-1]
		kept.Text, kept.Hint = strings.ReplaceAll(e.Words(), "\t", " "), ""
	}
	var err error
	r.Host, err = rig.Load(t, all, options...).Scenes()[0].Start(btlua.SceneOptions{Options: btlua.Options{Hz: 10, Trace: record}, Once: true})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// task makes code the body of anna's task, from line 2.
func task(code string) rig.Files {
	return rig.Files{"nodes/try.lua": `local Try = bt.task("Try") function Try:ReceiveExecuteAI(agent, anna) ` +
		`local hen, bert, vec = world:Find("hen"), world:Find("bert"), bt.vec` + "\n" + code + "\nend"}
}

func (r *run) stepTo(frame int64) *run {
	for r.Frame() < frame {
		r.Step()
	}
	return r
}

func (r *run) expect(want string, kinds ...string) {
	r.t.Helper()
	rig.Compare(r.t, rig.Lines(r.events, kinds...), want)
}

// said gives all that was printed or raised.
func (r *run) said() string {
	var lines []string
	for _, e := range r.events {
		if e.Text != "" {
			lines = append(lines, e.Words())
		}
	}
	return strings.Join(lines, "\n")
}

func expectPrints(t *testing.T, cases map[string]string) {
	t.Helper()
	for code, want := range cases {
		if got := start(t, task(code)).stepTo(30).said(); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", code, got, want)
		}
	}
}

func expectErrors(t *testing.T, cases map[string]string) {
	t.Helper()
	for code, cause := range cases {
		got := start(t, task(code)).stepTo(2).said()
		if !strings.HasPrefix(got, "nodes/try.lua:2: ") || !strings.Contains(got, cause) {
			t.Errorf("%s\ngot  %s\nwant %s", code, got, cause)
		}
	}
}
