package mods_test

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tests/internal/rig"
)

const strike = `local Strike = bt.task("Strike", { force = bt.int(1, { max = 9 }) })
function Strike:ReceiveExecute(agent) print("strike " .. self.force) return true end
`

// stacked gives the mod "base" with a script and a tree, and the add-ons "m1", "m2" and so on. The tree
// belongs to "top", which depends on all.
func stacked(root, base string, addOns ...string) rig.Files {
	files, depends := rig.Files{"base/nodes/n.lua": base, "base/mod.toml": ""}, `"base"`
	for i, script := range addOns {
		mod := fmt.Sprint("m", i+1)
		files[mod+"/mod.toml"], files[mod+"/nodes/n.lua"] = onBase, script
		depends += fmt.Sprintf(", %q", mod)
	}
	files["top/mod.toml"] = "depends = [" + depends + "]"
	files["top/trees/main.toml"] = "blackboard = { n = \"int\", bag = \"table\" }\nroot = " + root
	return files
}

func wrapOf(class, callback, body string) string {
	return fmt.Sprintf("bt.wrap(%q, %q, function(inner, self, agent, ...) %s end)\n", class, callback, body)
}

func onStrike(body string) string { return wrapOf("base:Strike", "ReceiveExecute", body) }

// told gives the logs, the results of tasks, and each error's or warning's mod and code.
func told(events []trace.Event) string {
	var lines []string
	for _, e := range events {
		switch e.Kind {
		case trace.Log:
			lines = append(lines, e.Text)
		case trace.TaskFinish:
			lines = append(lines, e.Result)
		case trace.Error, trace.Warning:
			lines = append(lines, e.Mod+"!"+e.Code)
		}
	}
	return strings.Join(lines, ", ")
}

func runOnce(t *testing.T, files rig.Files) *rig.Rig {
	t.Helper()
	mods, err := btlua.Load(files.FS())
	if err != nil {
		t.Fatal(err)
	}
	r := rig.New(t, mods, btlua.Options{})
	r.Start("main", true)
	r.StepTo(10)
	return r
}

func TestWraps(t *testing.T) {
	const pass = `print("out") return inner(self, agent)`
	for body, want := range map[string]string{
		`print("in") return inner(self, agent)`:      "out, in, strike 1, succeeded",
		`bt.wait(0.2) return not inner(self, agent)`: "out, strike 1, failed",
		`return false`:                                              "out, failed",
		`error("before")`:                                           "out, m1!script-error, strike 1, succeeded",
		`inner(self, agent) error("after")`:                         "out, strike 1, m1!script-error, succeeded",
		`inner(self, agent) bt.wait(0.2) return nil + 1`:            "out, strike 1, m1!lua-error, succeeded",
		`return inner(agent)`:                                       "out, m1!bad-argument, strike 1, succeeded",
		`return "yes"`:                                              "out, m1!bad-result, strike 1, succeeded",
		`pcall(function() while true do end end)`:                   "out, m1!overrun, strike 1, succeeded",
		`inner(self, agent) while true do end`:                      "out, strike 1, m1!overrun, succeeded",
		`bt.wait(0.2) while true do end`:                            "out, m1!overrun, strike 1, succeeded",
		`local function f() return 1 + f() end f()`:                 "out, m1!lua-error, strike 1, succeeded",
		`local t = {} while true do t[#t + 1] = ("x"):rep(1e5) end`: "out, m1!overrun, strike 1, succeeded",
	} {
		t.Run(body, func(t *testing.T) {
			expect(t, told(runOnce(t, stacked(`{ type = "Strike" }`, strike, onStrike(body), onStrike(pass))).Events), want)
		})
	}
}

func TestAFaultWithinAWrapIsItsOwnModsOnly(t *testing.T) {
	base := func(body string) string {
		return `local Strike = bt.task("Strike") function Strike:ReceiveExecute() ` + body + ` end`
	}
	for _, c := range [][3]string{
		{`print("once") error("x")`, `return inner(self, agent)`, "once, base!script-error, failed"},
		{`print("once") error("x")`, `return not pcall(inner, self, agent)`, "once, succeeded"},
		{`print("once") error("x")`, `pcall(inner, self, agent) error("y")`, "once, m1!script-error, base!script-error, failed"},
		{`while true do end`, `pcall(inner, self, agent) bt.wait(0.1) return true`, "base!overrun, failed"},
		{`return true`, `while true do inner(self, agent) end`, "m1!overrun, succeeded"},
		{`for i = 1, 3e6 do end return true`, `for i = 1, 3e6 do end return inner(self, agent)`, "succeeded"},
	} {
		r := runOnce(t, stacked(`{ type = "Strike" }`, base(c[0]), onStrike(c[1])))
		expect(t, told(r.Events), c[2])
		for _, e := range r.Events {
			if e.Kind == trace.Error && (e.TreeMod != "top" || !strings.HasPrefix(e.Text, e.Mod+"/nodes/n.lua:1: ")) {
				t.Errorf("%+v", e)
			}
		}
	}
}

func restored(t *testing.T, r *rig.Rig, mods *btlua.Mods) *btlua.Host {
	t.Helper()
	var save bytes.Buffer
	r.Must(r.Save(&save))
	h, err := mods.Restore(&save, btlua.Options{Trace: func(e *trace.Event) { r.Events = append(r.Events, *e) }})
	r.Must(err)
	return h
}

func TestAQuarantinedWrapIsLeftOut(t *testing.T) {
	mods := rig.Load(t, stacked(`{ type = "Sequence", children = [{ type = "Strike" }, { type = "Wait", seconds = 0.5 }] }`, strike, onStrike(`while true do end`)))
	r := rig.New(t, mods, btlua.Options{})
	for range 5 {
		r.Start("main", false)
	}
	r.StepTo(8)
	r.Host = restored(t, r, mods)
	r.StepTo(30)
	got := told(r.Events)
	expect(t, strings.Count(got, "m1!overrun"), 3)
	expect(t, strings.Count(got, "!quarantined"), 1)
	expect(t, strings.Contains(got, "failed") || strings.Count(got, "strike") < 20, false)
}

func TestAWrapThatHoardsIsBlamed(t *testing.T) {
	for _, place := range []string{"bt.shared", "self"} {
		files := stacked(`{ type = "Strike" }`, strike, onStrike(place+`[bt.frame()] = ("x"):rep(1e5) .. bt.frame() return inner(self, agent)`))
		r := rig.New(t, rig.Load(t, files, btlua.WithLimits(btlua.Limits{KeptBytes: 1 << 20})), btlua.Options{})
		r.Start("main", false)
		r.StepTo(100)
		got := told(r.Events)
		expect(t, fmt.Sprint(strings.Count(got, "!"), strings.Count(got, "m1!overrun"), strings.Count(got, "failed")), "1 1 0")
	}
}

func TestWrapsWaitAcrossChanges(t *testing.T) {
	const slow = `local Strike, count = bt.task("Strike"), 0
function Strike:ReceiveExecute() count = count + 1 bt.wait(0.3) print("strike " .. count) return true end`
	waits := onStrike(`print("a") bt.wait(0.3) local ok = inner(self, agent) bt.wait(0.3) print("b") return ok`)
	other := onStrike(`print("new") return inner(self, agent)`)
	const root = `{ type = "Strike" }`
	for name, c := range map[string]struct {
		before, after rig.Files
		frames        []int
		want          string
	}{
		"same":        {stacked(root, slow, waits), stacked(root, slow, waits), []int{1, 4, 7}, "a, strike 1, b, succeeded, a"},
		"mod added":   {stacked(root, slow, waits), stacked(root, slow, waits, other), []int{1, 4, 7}, "a, strike 1, b, succeeded, new, a"},
		"first wrap":  {stacked(root, slow), stacked(root, slow, other), []int{1}, "strike 1, succeeded, new, strike 2"},
		"wrap before": {stacked(root, slow, waits), stacked(root, slow, other+waits), []int{1, 4, 7}, "a, strike 1, b, succeeded, a, new"},
	} {
		for _, frame := range c.frames {
			for _, how := range []string{"restore", "reload", "both"} {
				t.Run(fmt.Sprint(name, frame, how), func(t *testing.T) {
					r, after := rig.New(t, rig.Load(t, c.before), btlua.Options{}), rig.Load(t, c.after)
					r.Start("main", false)
					r.StepTo(frame)
					if how != "restore" {
						_, err := r.Reload(after, nil)
						r.Must(err)
					}
					if how != "reload" {
						r.Host = restored(t, r, after)
					}
					r.StepTo(20)
					if got := told(r.Events); !strings.HasPrefix(got, c.want) || strings.Contains(got, "!") {
						t.Errorf("got %s", got)
					}
				})
			}
		}
	}
}

func TestWrappedConditions(t *testing.T) {
	const base = `local Ready = bt.decorator("Ready") function Ready:PerformConditionCheck(agent) return agent.bb.n > 0 end`
	const root = `{ type = "Selector", children = [{ type = "Wait", name = "go", seconds = 9, decorators = [{ type = "Ready", aborts = "both" }] }, { type = "Wait", seconds = 9 }] }`
	mods := rig.Load(t, stacked(root, base, wrapOf("Ready", "PerformConditionCheck", `return inner(self, agent) and agent.bb.n ~= 2`)))
	r := rig.New(t, mods, btlua.Options{})
	key, err := r.Start("main", false).Key("n")
	r.Must(err)
	for n := range 4 {
		r.Must(key.SetNumber(float64(n)))
		r.StepTo(3 * (n + 1))
	}
	var got []string
	for _, e := range r.Events {
		switch e.Kind {
		case trace.Abort:
			got = append(got, e.Name+"/"+e.ByWrap)
		case trace.Outline:
			expect(t, slices.ContainsFunc(e.Nodes, func(n trace.Node) bool { return n.Type == "Ready" && n.WrappedBy == "m1" }), true)
		}
	}
	expect(t, strings.Join(got, " "), "/ go/m1 /")
}

func TestTwins(t *testing.T) {
	const plain, ai = `function T:ReceiveExecute() print("plain") return true end `, `function T:ReceiveExecuteAI(_, pawn) print("ai " .. pawn.name) return true end `
	const class, parent = `local T = bt.task("T") `, `local Class = bt.task("T") local T = {} `
	wrapPlain := wrapOf("T", "ReceiveExecute", `print("wrap") return inner(self, agent)`)
	wrapAI := wrapOf("T", "ReceiveExecuteAI", `print("wrap " .. (...).name) return inner(self, agent, ...)`)
	for _, c := range [][3]string{
		{class + ai, wrapPlain, "wrap, ai ann"},
		{class + plain, wrapAI, "wrap ann, plain"},
		{class + plain + ai, wrapPlain + wrapAI, "wrap ann, wrap, ai ann"},
		{class + plain + `function T:ReceiveExecuteAI(agent) return self:ReceiveExecute(agent) end`, wrapPlain, "wrap, plain"},
		{class + plain, wrapOf("T", "ReceiveFinished", `print(inner(self, agent, ...), ...)`), "plain, nil\tsucceeded"},
		{parent + ai + `setmetatable(Class, { __index = T }) T = Class ` + plain, "", "plain"},
		{parent + plain + `setmetatable(Class, { __index = T }) T = Class ` + ai, "", "ai ann"},
		{parent + ai + `local P = setmetatable({}, { __index = T }) T = P ` + plain + `setmetatable(Class, { __index = function(_, k) return P[k] end })`, "", "plain"},
		{parent + ai + plain + `setmetatable(Class, { __index = function(_, k) return T[k] or error("strict") end })`, wrapPlain, "wrap, ai ann"},
	} {
		files := stacked(`{ type = "T" }`, c[0], c[1])
		files["top/scenes/main.toml"] = "rows = [\".\"]\nactors = [{ name = \"ann\", at = [0, 0], tree = \"main\" }]"
		mods, err := btlua.Load(files.FS())
		if err != nil {
			t.Fatal(err)
		}
		var logs []trace.Event
		scene, err := mods.Scene("main")
		if err != nil {
			t.Fatal(err)
		}
		h, err := scene.Start(btlua.SceneOptions{Options: btlua.Options{Trace: func(e *trace.Event) {
			if e.Text != "" {
				logs = append(logs, *e)
			}
		}}})
		if err != nil {
			t.Fatal(err)
		}
		h.Step()
		expect(t, told(logs), c[2])
	}
}

func TestSubclasses(t *testing.T) {
	for script, want := range map[string]string{
		`bt.task("Sub", { force = 3 }, { extends = "base:Strike" })`:                                    "wrap, strike 3, succeeded",
		`bt.task("Sub", {}, { extends = "Mid" }) bt.task("Mid", { force = 4 }, { extends = "Strike" })`: "wrap, strike 4, succeeded",
		`local Sub = bt.task("Sub", { extra = 2 }, { extends = "Strike" })
		function Sub:ReceiveExecute(agent) print(self.extra) return Sub.super.ReceiveExecute(self, agent) end`: "2, wrap, strike 1, succeeded",
	} {
		expect(t, told(runOnce(t, stacked(`{ type = "Sub" }`, strike, script, onStrike(`print("wrap") return inner(self, agent)`))).Events), want)
	}
}

func faultsInLua(files rig.Files) diag.List {
	return slices.DeleteFunc(faultsOf(btlua.Load(files.FS())), func(f diag.Fault) bool { return !strings.HasSuffix(f.File, ".lua") })
}

func TestFaultsOfClasses(t *testing.T) {
	for script, want := range map[string]string{
		`bt.task("A", {}, { extends = "Strik" })`:                                    `unknown-type: did you mean "Strike"?`,
		`bt.task("A", {}, { extends = "m2:Other" })`:                                 "missing-dependency",
		`bt.task("A", {}, { extends = "Other" })`:                                    "unknown-type",
		`bt.service("A", {}, { extends = "Strike" })`:                                "wrong-kind",
		`bt.task("A", {}, { extends = "A" })`:                                        "cycle",
		`bt.task("A", {}, { extends = "B" }) bt.task("B", {}, { extends = "A" })`:    "cycle",
		`bt.task("A", { force = 1.5 }, { extends = "Strike" })`:                      "bad-parameter",
		`bt.task("A", { force = 10 }, { extends = "Strike" })`:                       "bad-parameter",
		`bt.task("A", { force = bt.string() }, { extends = "Strike" })`:              "bad-parameter",
		wrapOf("Strike", "ReceiveExecut", ""):                                        `bad-class: did you mean "ReceiveExecute"?`,
		wrapOf("m2:Other", "ReceiveExecute", ""):                                     "missing-dependency",
		`for i = 1, 101 do ` + onStrike("") + ` end`:                                 "limit",
		`setmetatable(bt.task("A"), { __index = function() while true do end end })`: "overrun",
	} {
		faults := faultsInLua(stacked(`{ type = "Strike" }`, strike, script, `bt.task("Other")`))
		if len(faults) != 1 || !strings.HasPrefix(faults[0].Code+": "+faults[0].Hint, want) || faults[0].File != "m1/nodes/n.lua" || faults[0].Line != 1 {
			t.Errorf("%s\ngot %#v", script, faults)
		}
	}
}

func TestOrdinaryLibraries(t *testing.T) {
	files := stacked(`{ type = "T" }`, `local T = bt.task("T")
function T:ReceiveExecute(agent) print(require("pack").name) agent.bb.bag = { setmetatable({}, {}) } return true end`)
	maps.Copy(files, rig.Files{
		"base/lib/pack/init.lua": `return { name = require(... .. ".part"), trace = debug and debug.traceback }`,
		"base/lib/pack/part.lua": "return ...",
	})
	r := runOnce(t, files)
	expect(t, told(r.Events), "pack.part, top!state-lost, succeeded")
	warnings := faultsInLua(files)
	expect(t, len(warnings) == 1 && warnings[0].OnlyInCheck, true)
}

func TestHabitsOfLaterLuas(t *testing.T) {
	for text, word := range map[string]string{
		`print(math.log(8, 2))`:                                       "math.log",
		`local log = math.log print(log(8, 2))`:                       "math.log",
		`print(math.atan(1, 2))`:                                      "atan2",
		`print("a", "\x41")`:                                          `\x`,
		`print('\u{41}')`:                                             `\u`,
		`print(("a"):rep(3, ","))`:                                    "separator",
		`xpcall(print, print, 1)`:                                     "xpcall",
		`print(("a"):match("%g"))`:                                    "%g",
		`local M = {} function M.__len() end`:                         "__len",
		`setmetatable({}, { __pairs = next })`:                        "__pairs",
		`print(math.log(math.max(1, 2)), "\\x41")`:                    "",
		`print([[\x41]], ("%g"):format(1)) -- "\x41"`:                 "",
		`xpcall(function() local a, b = 1, 2 return a, b end, print)`: "",
		`local math = { log = print } math.log(1, 2)`:                 "",
	} {
		faults := faultsInLua(stacked(`{ type = "Wait" }`, text))
		if word == "" && len(faults) > 0 || word != "" && (len(faults) != 1 || !strings.Contains(faults[0].Message, word)) {
			t.Errorf("%s\ngot %v", text, faults)
		}
	}
}

func TestAWrappedConditionIsCached(t *testing.T) {
	// Each test of the condition takes a fifth of what its mod may spend in a frame.
	const base = `local Ready = bt.decorator("Ready") function Ready:PerformConditionCheck(agent) for i = 1, 5e4 do end return agent.bb.n > 0 end`
	const root = `{ type = "Selector", children = [{ type = "Wait", decorators = [{ type = "Ready", aborts = "both" }] }, { type = "Wait", seconds = 9 }] }`
	files := stacked(root, base, wrapOf("Ready", "PerformConditionCheck", `return inner(self, agent)`))
	r := rig.New(t, rig.Load(t, files, btlua.WithLimits(btlua.Limits{FrameInstructions: 250_000})), btlua.Options{})
	for range 20 {
		r.Start("main", false)
	}
	r.StepTo(3)
	expect(t, told(r.Events), "")
}
