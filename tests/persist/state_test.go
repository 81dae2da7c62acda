package persist_test

import (
	"bytes"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tests/internal/rig"
)

// acrossAnEdit runs an agent for two frames, takes the edited files by a reload or a restore, and
// runs two more. It returns what was printed, warned of and raised after the edit.
func acrossAnEdit(t *testing.T, files, edited rig.Files, restore bool, game ...btlua.Option) string {
	t.Helper()
	var said []string
	options := btlua.Options{Hz: 10, World: &stable{}, Trace: func(e *trace.Event) {
		switch e.Kind {
		case trace.Log:
			said = append(said, strings.ReplaceAll(e.Text, "\t", " "))
		case trace.Warning, trace.Error:
			said = append(said, fmt.Sprint(e.Kind, ": ", e.Words()))
		default:
		}
	}}
	h := must(rig.Load(t, files, game...).NewHost(options))
	must(h.Spawn("main", nil, nil))
	h.Step()
	h.Step()
	said = nil
	if mods := rig.Load(t, edited, game...); restore {
		h = must(mods.Restore(bytes.NewReader(saved(t, h)), options))
	} else {
		must(h.Reload(mods, nil))
	}
	h.Step()
	h.Step()
	return strings.Join(said, "; ")
}

func with(files rig.Files, more ...string) rig.Files {
	files = maps.Clone(files)
	for i := 0; i < len(more); i += 2 {
		if files[more[i]] = more[i+1]; more[i+1] == "" {
			delete(files, more[i])
		}
	}
	return files
}

func ticking(top, body string) rig.Files {
	return rig.Files{
		"trees/main.toml": `root = { type = "T" }`,
		"nodes/t.lua":     top + "\nlocal T = bt.task(\"T\")\nfunction T:ReceiveTick(agent)\n" + body + "\nend",
	}
}

func expectBothWays(t *testing.T, files, edited rig.Files, want string) {
	t.Helper()
	for _, restore := range []bool{false, true} {
		if got := acrossAnEdit(t, files, edited, restore); got != want {
			t.Errorf("with restore = %v:\n got %s\nwant %s", restore, got, want)
		}
	}
}

func TestWhatCallbacksWroteIsKeptAndTheRestComesFromTheFiles(t *testing.T) {
	const on = `local function on(name) local n = 0 t[#t + 1] = function() n = n + 1 return name .. n end end`
	const first = "if bt.frame() == 1 then %s elseif bt.frame() == 4 then print(%s) end"
	for name, c := range map[string]struct{ top, edited, write, show, want string }{
		"locals":                        {`local n, SPEED = 0, 3`, `local SPEED, n = 4, 50`, `n = n + 1`, `n, SPEED`, "1 4"},
		"the same value":                {`local n, t = 5, { n = 5 }`, `local n, t = 6, { n = 6 }`, `n, t.n = 5, 5`, `n, t.n`, "5 5"},
		"nil":                           {`local n, t = 5, { n = 5 }`, `local n, t = 6, { n = 6 }`, `n, t.n = nil`, `n, t.n`, "nil nil"},
		"fields":                        {`t = { a = 1, b = 1, c = 1 }`, `t = { a = 2, b = 2, d = 2 }`, `t.a, t.e = 7, 8`, `t.a, t.b, t.c, t.d, t.e`, "7 2 nil 2 8"},
		"a longer list":                 {`t = { "a" }`, `t = { "A" }`, `table.insert(t, "x")`, `table.concat(t)`, "Ax"},
		"a shorter list":                {`t = { "a", "b" }`, `t = { "a", "b", "c" }`, `table.remove(t, 1)`, `table.concat(t)`, "bc"},
		"fewer before an appended item": {`t = { "a", "b" }`, `t = { "a" }`, `t[#t + 1] = "x"`, `table.concat(t)`, "ax"},
		"more before an appended item":  {`t = { "a", "b" }`, `t = { "n", "a", "b" }`, `t[#t + 1] = "x"`, `table.concat(t)`, "naxb"},
		"a sorted list":                 {`t = { "c", "b", "a" }`, `t = { "d", "c", "a" }`, `table.sort(t)`, `table.concat(t)`, "acd"},
		"an item written":               {`t = { 0, 0, 1 }`, `t = { 2, 2, 2, 2 }`, `t[2] = 5`, `table.concat(t)`, "2522"},
		"a list in bt.shared":           {`bt.shared.t = { "a", "b" }`, `bt.shared.t = { "n", "a", "b" }`, ``, `table.concat(bt.shared.t)`, "abn"},
		"inside an item that moves": {
			`t = { { id = "a", price = 1, sold = {} }, { id = "b", sold = {} } }`, `t = { { id = "z", sold = {} }, { id = "b", sold = {} }, { id = "a", price = 2, sold = {} } }`,
			`t[1].sold.n = 1`, `t[1].sold.n, t[3].sold.n`, "nil 1",
		},
		"items that swap":           {`t = { { 1, {} }, { 2, {} } }`, `t = { { 2, {} }, { 1, {} } }`, `t[1][2].n = 1`, `t[1][2].n, t[2][2].n`, "nil 1"},
		"items that are all edited": {`t = { { hp = 1 }, { hp = 2 } }`, `t = { { hp = 3 }, { hp = 4 } }`, `t[2].n = 1`, `t[2].hp, t[2].n`, "4 1"},
		"an item that is deleted": {
			`t = { { name = "axe" }, { name = "bow" } }`, `t = { { name = "bow" } }`, `t[1].n = 7`, `t[1].n`,
			`warning: the mod "main": _G.t[1] is gone, so what callbacks wrote there is dropped; nil`,
		},
		"closures in a list": {
			`t = {} ` + on + ` on("hit")`, `t = {} ` + on + ` on("spawn") on("hit")`, `t[1]()`, `t[1]() .. t[2]()`, "spawn1hit2",
		},
		"under an object": {
			`K = { a = {}, b = {} } t = { [K.a] = {}, [K.b] = {} }`, `K = { a = {}, b = {} } t = { [K.b] = {}, [K.a] = {} }`,
			`t[K.b].n = 1`, `t[K.a].n, t[K.b].n`, "nil 1",
		},
		"a metatable":          {`t, m = {}, { __index = { n = 1 } }`, `t, m = {}, { __index = { n = 2 } }`, `setmetatable(t, m)`, `t.n`, "2"},
		"bt.shared":            {`bt.shared.a, bt.shared.b = { n = 1 }, 1`, `bt.shared.a, bt.shared.b = { n = 2, m = 2 }, 2`, `bt.shared.b = nil`, `bt.shared.a.n, bt.shared.a.m, bt.shared.b`, "1 2 nil"},
		"now set at load":      {``, `bt.shared.a = bt.shared.a or { n = 0 } a = bt.shared.a`, `bt.shared.a = { n = 5 }`, `bt.shared.a.n, rawget(_G, "a") == bt.shared.a`, "5 true"},
		"a function":           {`function f() return 1 end`, `function f() return 2 end`, `self.f = f`, `self.f(), self.f == f`, "2 true"},
		"a renamed function":   {`M = {} function M.f() return 1 end`, `M = {} function M.g() return 1 end`, `self.f = M.f`, `self.f()`, "1"},
		"a vector is a value":  {`local HOME = bt.vec(1, 0)`, `local HOME = bt.vec(2, 0)`, `self.at = HOME`, `self.at.x, HOME.x`, "1 2"},
		"another library name": {`local round = math.floor`, `local round = math.ceil`, `self.f = round`, `self.f(0.5), round(0.5), math.floor(0.5)`, "0 1 0"},
		"a name that moves": {
			`I = { axe = {}, bow = {} } local PICK = I.axe`, `I = { axe = {}, bow = {} } local PICK = I.bow`,
			`self.has, PICK.used = PICK, true`, `self.has == I.axe, I.axe.used, PICK.used`, "true true nil",
		},
		"an item before it": {
			`t = { { name = "inn" }, { name = "mill" } }`, `t = { { name = "gate" }, { name = "inn" }, { name = "mill" } }`,
			`self.at, t[2].seen = t[1], true`, `self.at == t[2], t[2].seen, t[3].seen`, "true nil true",
		},
	} {
		t.Run(name, func(t *testing.T) {
			body := fmt.Sprintf(first, c.write, c.show)
			expectBothWays(t, ticking(c.top, body), ticking(c.edited, body), c.want)
		})
	}
}

func TestALocalKeepsItsValueInARenamedFile(t *testing.T) {
	files := ticking(`local n = 0`, `n = n + 1 print(n)`)
	expectBothWays(t, files, with(files, "nodes/t.lua", "", "nodes/u.lua", files["nodes/t.lua"]), "3; 4")
}

func TestAnEditReachesALibraryThatWasRequiredLate(t *testing.T) {
	const lib = `bt.shared.bank = bt.shared.bank or { gold = 0 } local bank, n, RATE = bt.shared.bank, 0, %d
		return function() n, bank.gold = n + 1, bank.gold + RATE return "%s", n end`
	files := with(ticking(``, `local word, n = require("bank")() print(word, n, bt.shared.bank.gold)`), "lib/bank.lua", fmt.Sprintf(lib, 1, "old"))
	expectBothWays(t, files, with(files, "lib/bank.lua", fmt.Sprintf(lib, 10, "new")), "new 3 12; new 4 22")

	files = with(ticking(``, `print(require("speed")())`), "lib/tuning.lua", `return 1`,
		"lib/speed.lua", `local speed = require("tuning") * 2 return function() return speed end`)
	expectBothWays(t, files, with(files, "lib/tuning.lua", `return 4`), "8; 8")
}

func TestALateLibraryKeepsWhatItSawOfTheGame(t *testing.T) {
	const lib = `local since, shop, sold, PRICE = bt.time(), world:Find("shop"), 0, %d
		return function() sold = sold + 1 return since, shop ~= nil, sold, PRICE end`
	files := with(ticking(``, `print(require("shop")())`), "lib/shop.lua", fmt.Sprintf(lib, 3))
	expectBothWays(t, files, with(files, "lib/shop.lua", fmt.Sprintf(lib, 4)), "0.1 true 3 4; 0.1 true 4 4")
}

func TestItemsOfAnEditedParameterKeepTheirIdentity(t *testing.T) {
	files := rig.Files{"trees/main.toml": `root = { type = "T", stops = [{ n = 1 }, { n = 2 }] }`, "nodes/t.lua": `
		local T = bt.task("T", { stops = bt.table() })
		function T:ReceiveTick()
			self.done = self.done or {}
			for _, stop in ipairs(self.stops) do
				if not self.done[stop] then self.done[stop] = print(stop.n) or true break end
			end
		end`}
	expectBothWays(t, files, with(files, "trees/main.toml", `root = { type = "T", stops = [{ n = 0 }, { n = 1 }, { n = 2 }, { n = 3 }] }`), "0; 3")
}

func TestStateWhoseCodeIsGoneIsReported(t *testing.T) {
	expectBothWays(t, ticking(`local n = 0`, `n = n + 1`), ticking(``, ``),
		`warning: the mod "main": nodes/t.lua: n is gone, so what callbacks wrote there is dropped`)

	idle := with(ticking(``, `self.n = 1 return true`), "trees/main.toml", `root = { type = "Sequence", children = [{ type = "T", name = "a" }, { type = "Wait" }] }`)
	expectBothWays(t, idle, with(idle, "trees/main.toml", strings.Replace(idle["trees/main.toml"], `"a"`, `"b"`, 1)),
		`warning: the node "main:main/Sequence/a" is gone or has another type, so what its self held is dropped`)

	files := rig.Files{
		"town/trees/main.toml": `root = { type = "Wait" }`, "idle/nodes/n.lua": `local n = 0`,
		"bank/nodes/n.lua": `bt.shared.gold = 1`, "zoo/mod.toml": `version = "1"`,
	}
	expectBothWays(t, files, with(files, "bank/nodes/n.lua", "", "idle/nodes/n.lua", ""), `warning: the mod "bank" is no longer loaded, so its state is dropped`)
}

func TestACallThatWaitsInChangedCode(t *testing.T) {
	const script = `local function say() print("%s") end
		local S = bt.service("S")
		function S:ReceiveActivation() print("on") while true do bt.wait(0.1) print("%s") say() end end
		function S:ReceiveDeactivation() print("off") end`
	files := rig.Files{"trees/main.toml": `root = { type = "Wait", services = [{ type = "S" }] }`, "nodes/s.lua": fmt.Sprintf(script, "a", "b")}
	expectBothWays(t, files, with(files, "nodes/s.lua", fmt.Sprintf(script, "A", "b")), "b; A; b; A")

	edited := with(files, "nodes/s.lua", fmt.Sprintf(script, "a", "B"))
	for restore, want := range map[bool]string{
		false: "b; a; b; a",
		true:  "warning: nodes/s.lua:3: S:ReceiveActivation was waiting, and its code has changed since the save, so the service is activated anew; off; on; B; a; B; a",
	} {
		if got := acrossAnEdit(t, files, edited, restore); got != want {
			t.Errorf("with restore = %v: %s", restore, got)
		}
	}
}

func TestAQuarantineEndsWhenTheCodeChanges(t *testing.T) {
	files := rig.Files{"trees/main.toml": `root = { type = "T", steps = 1e9 }`, "nodes/t.lua": `local T = bt.task("T", { steps = 1 })
		function T:ReceiveExecute() self.runs = (self.runs or 0) + 1 for _ = 1, self.steps do end print(self.runs) bt.wait(9) end`}
	expectBothWays(t, files, with(files, "nodes/t.lua", strings.Replace(files["nodes/t.lua"], "self.steps", "1", 1)), "2")
	expectBothWays(t, files, with(files, "trees/main.toml", `root = { type = "T" }`), "2")

	commented := with(files, "nodes/t.lua", files["nodes/t.lua"]+" -- still slow")
	for restore, want := range map[bool]string{
		false: "",
		true:  "warning: nodes/t.lua:1: the task main:T is still quarantined for agent 1, as it was in the save; that ends when the code changes",
	} {
		if got := acrossAnEdit(t, files, commented, restore); got != want {
			t.Errorf("with restore = %v: %s", restore, got)
		}
	}
}

// stable is a world that hands out an object of the game's.
type stable struct{ horse horse }

type horse struct{ _ int }

func (*stable) Find(string) btlua.ActorID { return 7 }

func (s *stable) Horse() *horse { return &s.horse }

func TestAGamesObjectAtFileLevelIsLeftOut(t *testing.T) {
	files := ticking(`local cache, one, n = { hits = 0 }, "none", 0`, `
		if bt.frame() == 1 then cache.entry, one, cache[world:Horse()], self.get = { horse = world:Horse() }, world:Horse(), 1, world.Horse end
		cache.hits, n = cache.hits + 1, n + 1
		if bt.frame() == 4 then print(cache.entry, next(cache, "hits"), cache.hits, one, n, self.get(world)) end`)
	got := acrossAnEdit(t, files, files, true, btlua.Expose[*stable]("Horse"))
	const why = " is left out of the save: it is an object of the game's, which cannot be saved; keep an id or an actor in its place; "
	if want := `warning: the mod "main": nodes/t.lua: one` + why + `warning: the mod "main": nodes/t.lua: cache[userdata]` + why + "nil nil 4 none 4 object"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestAGamesObjectInStateFailsTheSave(t *testing.T) {
	for write, path := range map[string]string{
		`self.ride = { world:Horse() }`:                       `the mod "main": agent 1, the node "T": self.ride[1]: `,
		`bt.shared.stalls.first = world:Horse()`:              `the mod "main": bt.shared.stalls.first: `,
		`cache.a = { world:Horse() } bt.shared.a = cache.a`:   `the mod "main": bt.shared.a[1]: `,
		`local h = world:Horse() self.f = function() h() end`: `self.f.(the variable h): `,
	} {
		mods := rig.Load(t, ticking(`local cache = {} bt.shared.stalls = {}`, write), btlua.Expose[*stable]("Horse"))
		h := must(mods.NewHost(btlua.Options{World: &stable{}}))
		must(h.Spawn("main", nil, nil))
		h.Step()
		if err := h.Save(new(bytes.Buffer)); err == nil || !strings.Contains(err.Error(), path+"it is an object of the game's") {
			t.Errorf("%s: %v", write, err)
		}
	}
}

func TestAnExposedMethodOutlastsAReload(t *testing.T) {
	files := ticking(``, `self.get = self.get or world.Horse print(self.get(world), self.get == world.Horse)`)
	if got := acrossAnEdit(t, files, files, false, btlua.Expose[*stable]("Horse")); got != "object true; object true" {
		t.Error(got)
	}
}
