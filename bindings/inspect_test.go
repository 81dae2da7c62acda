package bindings_test

import (
	"log/slog"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
)

func TestLookingAtValues(t *testing.T) {
	for body, want := range map[string]string{
		`print(bt.inspect(), bt.inspect("a\n"), bt.inspect(0/0), bt.inspect(print), bt.inspect(agent))`:                                  "nil\t\"a\\n\"\tnan\tfunction\tagent 1",
		`print(bt.inspect({1, {}, z = bt.vec(1, 2), ["end"] = true, [9] = 0}))`:                                                          `{ 1, {}, [9] = 0, z = vector (1, 2, 0), ["end"] = true }`,
		`local t, u = {}, {1} t.t, t.a, t.b = t, u, u print(bt.inspect(t):match("<cycle>"), select(2, bt.inspect(t):gsub("{ 1 }", "")))`: "<cycle>\t2",
		`print(bt.inspect(setmetatable({1}, {__tostring = error, __index = error})))`:                                                    "{ 1 }",
		`local t = {} for i = 1, 50 do t = {t, t} end print(#bt.inspect(t) < 8010)`:                                                      "true",
		`local t = {} for i = 1, 50 do t = {t} end print(bt.inspect(t):match("{ %.%.%. }"))`:                                             "{ ... }",
		`bb.route = {1, a = {2}} bb.tags = {"x"} print(bt.inspect(bb.route), bt.inspect(bb))`:                                            "{ 1, a = { 2 } }\t" + `{ mood = "calm", n = 0, route = { 1, a = { 2 } }, tags = { "x" } }`,
		`bb.thing = {bb} print(bt.inspect(bb))`:                                                                                          `{ mood = "calm", n = 0, thing = { <cycle> } }`,

		`bb.spot = {1, 2} local s = "" for k, v in pairs(bb) do s = s .. k .. "=" .. v .. " " bt.wait(0.1) end print(s)`: "mood=calm n=0 spot=(1, 2, 0) ",
		`print(next(bb, "mood")) `: "n\t0",
		`print(next(bb, "n")) `:    "nil",
		`print(pcall(ipairs, bb))`: "false\tnodes/t.lua:1: bad argument #1 to '?' (table expected, got blackboard)",

		`local v = bt.vec(1, 2) print(v .. "a" .. v .. v .. 3)`:                                              "(1, 2, 0)a(1, 2, 0)(1, 2, 0)3",
		`print(bt.vec(1, 2) .. setmetatable({}, {__concat = function(v) return v.y end}))`:                   "2",
		`local v, none = bt.vec(1, 2) print(select(2, pcall(function() return v .. none end)):match("nil"))`: "nil",
	} {
		if got := strings.Join(run(t, execute(body), `{ type = "T" }`), "\n"); got != want {
			t.Errorf("%s\n got %q\nwant %q", body, got, want)
		}
	}
}

func TestInspectShowsSelfWithItsParameters(t *testing.T) {
	got := run(t, `local T = bt.task("T", { size = bt.int(1), reach = bt.int(2) })
		function T:ReceiveExecute() self.used = true print(bt.inspect(self)) end`, `{ type = "T", size = "$n" }`)
	if diff := cmp.Diff([]string{"T { used = true, size = 0, reach = 2 }"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestInspectIsCharged(t *testing.T) {
	got := run(t, execute(`local t = {} for i = 1, 1000 do t[i] = i end for i = 1, 1000 do bt.inspect(t) end`), `{ type = "T" }`)
	if len(got) == 0 || !strings.Contains(got[0], "exceeded the budget") {
		t.Errorf("got %q", got)
	}
}

func TestAConditionThatLoopsOverKeysSeesThemChange(t *testing.T) {
	got := run(t, execute(`bt.wait(0.2) bb.spot = {1, 2} bt.wait(0.3) print("not aborted")`)+`
		function T:ReceiveAbort() print("aborted") return true end
		local D = bt.decorator("D")
		function D:PerformConditionCheck(agent)
			for _, value in pairs(agent.bb) do if type(value) == "userdata" then return false end end
			return true
		end`, `{ type = "Selector", children = [{ type = "T", decorators = [{ type = "D", aborts = "self" }] }] }`)
	if diff := cmp.Diff([]string{"aborted"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAnErrorHasTheLocalsOfItsLine(t *testing.T) {
	const self = "self = T {}, agent = agent 1, "
	const bb = `bb = { mood = "calm", n = 0 }`
	for body, want := range map[string]string{
		`local a = 1 do local gone = 2 end local a, t = "x", {{{}}} bt.wait(0.1) local late = t.no.more`: self + bb + `, a = "x", t = { { { ... } } }`,
		`local function f(n) local twice = 2 * n error("no") end f(4)`:                                   "n = 4, twice = 8",
		"local function f(n) error('no', 2) end\nf(4)":                                                   self + bb + ", f = function",
		`for i = 7, 8 do while i do bb = bb end end`:                                                     self + bb + ", i = 7",
		`local function f(s) error("no") end f(("x"):rep(999))`:                                          `s = "` + strings.Repeat("x", 119) + "...",
	} {
		mods, err := load(execute(body), `{ type = "T" }`)
		if err != nil {
			t.Fatal(err)
		}
		var log strings.Builder
		h, err := mods.NewHost(btlua.Options{Hz: 10, Logger: slog.New(slog.NewTextHandler(&log, nil))})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := h.Host.Spawn(host.Spawning{Tree: mods.Library().Trees()[0], Once: true}); err != nil {
			t.Fatal(err)
		}
		for range 3 {
			h.Step()
		}
		if !strings.Contains(log.String(), " locals="+strconv.Quote(want)+" ") {
			t.Errorf("%s\nlogged %s\nwant the locals %s", body, &log, want)
		}
	}
}
