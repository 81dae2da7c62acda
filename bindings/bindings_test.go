package bindings_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
)

const keys = `
[blackboard]
n = "int"
mood = { type = "enum", values = ["calm", "angry"] }
spot = "vector"
tags = "tags"
route = "table"
thing = "object"
`

func load(script, task string, files ...string) (*btlua.Mods, error) {
	mod := fstest.MapFS{
		"nodes/t.lua":     {Data: []byte(script)},
		"trees/main.toml": {Data: []byte("root = " + task + "\n" + keys)},
	}
	for i := 0; i < len(files); i += 2 {
		mod[files[i]] = &fstest.MapFile{Data: []byte(files[i+1])}
	}
	return btlua.Load(mod)
}

// run returns the logs and errors of a tree of one task.
func run(t *testing.T, script, task string, files ...string) []string {
	t.Helper()
	mods, err := load(script, task, files...)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	h, err := mods.NewHost(btlua.Options{Hz: 10, Trace: func(e *trace.Event) {
		if e.Text != "" {
			lines = append(lines, e.Words())
		}
	}})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := h.Host.Spawn(host.Spawning{Tree: mods.Library().Trees()[0], Once: true}); err != nil {
		t.Fatal(err)
	}
	for range 10 {
		h.Step()
	}
	return lines
}

func execute(body string) string {
	return `local T = bt.task("T") function T:ReceiveExecute(agent) local bb = agent.bb ` + body + ` end`
}

func TestValues(t *testing.T) {
	for body, want := range map[string]string{
		`print(bb.n, bb.mood, bb.spot, bb.tags, bb.route, bb.thing)`:                         "0\tcalm\tnil\tnil\tnil\tnil",
		`bb.mood = "angry" bb.mood = nil print(bb.mood)`:                                     "calm",
		`bb.spot = {1, 2} print(bb.spot, bb.spot == bt.vec(1, 2, 0))`:                        "(1, 2, 0)\ttrue",
		`bb.tags = {"b", "a", "b"} print(#bb.tags, bb.tags[1], bb.tags[2])`:                  "2\ta\tb",
		`local t = {1, {k = 2}} bb.route = t t[1] = 9 print(bb.route[1], bb.route[2].k)`:     "1\t2",
		`local t = {} bb.thing = t print(bb.thing == t)`:                                     "true",
		`bb.route = {agent} print(bb.route[1] == agent, agent)`:                              "true\tagent 1",
		`local v = bt.vec(3, 4) print(v:Length(), v:Normalized(), v:Dot(v), v:Distance(-v))`: "5\t(0.6, 0.8, 0)\t25\t10",
		`local v = bt.vec(2, 4, 6) print(v + v, v - v, 2 * v, v / 2, v * v)`:                 "(4, 8, 12)\t(0, 0, 0)\t(4, 8, 12)\t(1, 2, 3)\t(4, 16, 36)",
		`bt.wait(0.3) print(bt.frame(), bt.time())`:                                          "3\t0.3",
		`print(type(self), getmetatable(self), next(self))`:                                  "table\tfalse\tnil",
	} {
		if diff := cmp.Diff([]string{want}, run(t, execute(body), `{ type = "T" }`)); diff != "" {
			t.Errorf("%s\n%s", body, diff)
		}
	}
}

func TestMistakesInCallbacks(t *testing.T) {
	for body, want := range map[string]string{
		`bb.mod = 1`:                        `undeclared key "mod"; did you mean "mood"?`,
		`bb.n = 1.5`:                        `the key "n" takes an int, not 1.5`,
		`bb.n = 0/0`:                        `the key "n" takes an int, not nan`,
		`bb.mood = "angri"`:                 `did you mean "angry"?`,
		`bb.route = {} bb.route[1] = 1`:     `read-only`,
		`local t = {} t.t = t bb.route = t`: `contains itself`,
		`bb.route = {print}`:                `a function is not plain data`,
		`bb.route = {[{}] = 1}`:             `cannot have a table as a table's key`,
		`bb.route = {1} for i = 1, 30 do bb.route = {bb.route, bb.route} end`: `more than 16 MiB`,
		`print(agent.mood)`:        `did you mean agent.bb.mood?`,
		`agent.x = 1`:              `keep state in self`,
		`agent.Stop()`:             `call it with a colon`,
		`self.FinishExecute(true)`: `call it with a colon`,
		`agent:Stpo()`:             `did you mean "Stop"?`,
		`agent:Run("mian")`:        `unknown tree "mian"; did you mean "main"?`,
		`bt:wait(1)`:               `call it with a dot, as in bt.wait(...)`,
		`bt.wait("long")`:          `bad argument #1 to bt.wait (number expected, got string)`,
		`bt.vec(1, 2).x = 3`:       `a vector cannot be changed`,
		`print(bt.vec(1, 2) + 1)`:  `cannot add a vector and a number`,
		`bt.task("Late")`:          `only while the mod loads`,
		`count = 1`:                `use self or bt.shared`,
		`require("../nodes/t")`:    `not found`,
	} {
		got := run(t, execute(body), `{ type = "T" }`)
		if len(got) != 1 || !strings.HasPrefix(got[0], "nodes/t.lua:1: ") || !strings.Contains(got[0], want) {
			t.Errorf("%s\n got %q\nwant %s", body, got, want)
		}
	}
}

// A tool must be able to tell, by code alone, a tree that only lacks a world from a broken one.
func TestErrorsHaveCodesAndHints(t *testing.T) {
	type Farm struct {
		Rain float64 `btlua:"rain"`
	}
	for _, c := range []struct{ script, code, hint string }{
		{execute(`world:Find("x")`), "no-world", "run a scene"},
		{execute(`print(world.rain)`), "no-world", ""},
		{execute(`world.rain = 1`), "no-world", ""},
		{execute(`agent:MoveTo(bt.vec(1, 2))`), "no-world", "run a scene"},
		{`function T:ReceiveExecuteAI() end`, "no-pawn", "run a scene, or define ReceiveExecute too"},
		{execute(`print(world.Fnd)`), "unknown-field", `did you mean "Find"?`},
		{execute(`print(bb.mod)`), "unknown-key", `did you mean "mood"?`},
		{execute(`bb.route = { print }`), "wrong-type", "only an object key can hold one"},
		{execute(`bt.wait("long")`), "bad-argument", ""},
		{execute(`error("needs a world; truly")`), "script-error", ""},
		{execute(`while true do end`), "overrun", "(from now on it fails at once for this agent)"},
	} {
		if !strings.HasPrefix(c.script, "local T") {
			c.script = `local T = bt.task("T") ` + c.script
		}
		mods, err := btlua.Load(fstest.MapFS{
			"nodes/t.lua":     {Data: []byte(c.script)},
			"trees/main.toml": {Data: []byte(`root = { type = "T" }` + keys)},
		}, btlua.Expose[*Farm]())
		if err != nil {
			t.Fatal(err)
		}
		var got trace.Event
		h, err := mods.NewHost(btlua.Options{Trace: func(e *trace.Event) {
			if e.Text != "" && e.Kind != trace.Quarantine {
				got = *e
			}
		}})
		if err == nil {
			_, err = h.Host.Spawn(host.Spawning{Tree: mods.Library().Trees()[0], Once: true})
		}
		if err != nil {
			t.Fatal(err)
		}
		if h.Step(); got.Code != c.code || !strings.HasSuffix(got.Hint, c.hint) || c.hint != "" && strings.Contains(got.Text, c.hint) {
			t.Errorf("%s\n got %s: %q, hint %q\nwant %s, hint %q", c.script, got.Code, got.Text, got.Hint, c.code, c.hint)
		}
	}
}

func TestParameters(t *testing.T) {
	got := run(t, `
		local Base = { greet = function(self) return "hi " .. self.who end }
		local T = setmetatable(bt.task("T", {
			who = "you", count = bt.int(2), live = bt.float(), into = bt.key("int"),
			gait = bt.enum({"walk", "run"}, "run"), at = bt.vector({1, 2}), route = bt.table(),
			spare = bt.string(nil, { optional = true }),
		}), { __index = Base })
		function T:ReceiveExecute(agent)
			print(self:greet(), self.count, self.live, self.into, self.gait, self.at, self.route[2].x, self.spare)
			agent.bb[self.into] = 7
			print(self.live)
		end`,
		`{ type = "T", who = "$$me", live = "$n", into = "n", route = [1, { x = 5 }] }`)
	if diff := cmp.Diff([]string{"hi $me\t2\t0\tn\trun\t(1, 2, 0)\t5\tnil", "7"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestRequireRunsALibraryOnce(t *testing.T) {
	got := run(t, execute(`print(require("util.a") == require("util/a"), pcall(require, "loop"))`), `{ type = "T" }`,
		"lib/util/a.lua", `print("ran") return {}`, "lib/loop.lua", `require("loop")`)
	if len(got) != 2 || got[0] != "ran" || !strings.HasPrefix(got[1], "true\tfalse\t") || !strings.Contains(got[1], "requires itself") {
		t.Errorf("got %q", got)
	}
}

func TestRequireSuggestsTheModulesName(t *testing.T) {
	got := run(t, execute(`require("lib/util.lua")`), `{ type = "T" }`, "lib/util.lua", `return {}`)
	if len(got) != 1 || !strings.HasSuffix(got[0], `did you mean "util"?`) {
		t.Errorf("got %q", got)
	}
}

func TestAHelperMayHaveTheNameOfAGoHook(t *testing.T) {
	mods, err := load(execute(`pcall(function() self:Tick() end)`)+` function T:Tick() end function T:Execute() end`, `{ type = "T" }`)
	if err != nil {
		t.Fatal(err)
	}
	for _, w := range mods.Warnings() {
		if strings.Contains(w.Message, "never called") {
			t.Error(w)
		}
	}
}

func TestFaultsInClasses(t *testing.T) {
	const class = `local T = bt.task("T") `
	for script, want := range map[string]string{
		class + `function T:RecieveTick() end`:                        `warning: RecieveTick is not a callback of a task, so it is never called; did you mean "ReceiveTick"?`,
		class + `function T:ReceiveActivation() end`:                  `warning: T is a task, and a task has no callback ReceiveActivation`,
		class + `function T.ReceiveExecute(agent) agent.bb.n = 1 end`: `warning: T.ReceiveExecute is given self first`,
		class + `function T:Execute() end`:                            `warning: Execute is a name from Go or C++, so it is never called; in Lua it is ReceiveExecute`,
		class + `bt.service("S").OnBecomeRelevant = function() end`:   `in Lua it is ReceiveActivation`,
		class + `T.ReceiveTick = 1`:                                   `error: T.ReceiveTick must be a function`,
		class + `bt.task("T")`:                                        `error: there is already a task called "T"`,
		class + `bt.wait(1)`:                                          `error: bt.wait works only in a callback`,
		class + `bt.service("S", { interval = 1 })`:                   `error: a service cannot have a parameter called "interval"`,
		class + `bt.task("U", { x = {} })`:                            `error: the parameter "x" is a table`,
		class + `bt.task("U", { x = bt.int(1.5) })`:                   `error: wrong default: bt.int takes an int, not 1.5`,
		class + `bt.float(-1, { min = 0 })`:                           `error: wrong default: bt.float must be at least 0`,
		class + `bt.float(1, { mni = 0 })`:                            `did you mean "min"?`,
		class + `bt.key("vectr")`:                                     `did you mean "vector"?`,
		class + `bt.enum({"a", "b"}, "c")`:                            `takes "a" or "b"`,
	} {
		mods, err := load(script, `{ type = "T" }`)
		if err == nil {
			err = mods.Warnings()
		}
		if got := err.Error(); !strings.Contains(got, want) || !strings.HasPrefix(got, "nodes/t.lua:1") {
			t.Errorf("%s\n got %s\nwant %s", script, got, want)
		}
	}
}
