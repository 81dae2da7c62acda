package mods_test

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tests/internal/rig"
)

// hearing keeps the logs of a run, and the codes and places of its errors and warnings.
type hearing struct{ said []string }

func (r *hearing) options() btlua.Options {
	return btlua.Options{Hz: 10, Trace: func(e *trace.Event) {
		switch place, _, _ := strings.Cut(e.Text, " "); e.Kind {
		case trace.Log:
			r.said = append(r.said, strings.ReplaceAll(e.Text, "\t", " "))
		case trace.Error, trace.Warning:
			r.said = append(r.said, e.Code+" "+place)
		default:
		}
	}}
}

func (r *hearing) expect(t *testing.T, want string) {
	t.Helper()
	if got := strings.Join(r.said, "; "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	r.said = nil
}

func ok[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func raising(body string) rig.Files {
	return rig.Files{
		"base/trees/main.toml": `blackboard = { n = "int" }` + "\n" + `root = { type = "T" }`,
		"base/nodes/t.lua":     "local T = bt.task(\"T\")\nfunction T:ReceiveTick(agent) " + body + " end",
	}
}

func plus(files rig.Files, more ...string) rig.Files {
	files = maps.Clone(files)
	for i := 0; i < len(more); i += 2 {
		files[more[i]] = more[i+1]
	}
	return files
}

func TestHandlers(t *testing.T) {
	const hit = `local own = { n = { 1 } } print(bt.raise("hit", own).n[1], own.n[1])`
	const double = `bt.on("hit", function(e) e.n[1] = e.n[1] * 2 end)`
	for name, c := range map[string]struct{ body, first, second, want string }{
		"in order, on one copy": {hit, double + `bt.on("hit", function(e) e.n[1] = e.n[1] + 1 end)`, double, "6 1; 6 1"},
		"an error":              {hit, `bt.on("hit", function() error("no") end)`, double, "script-error a/nodes/n.lua:1:; 2 1; 2 1"},
		"a wait":                {hit, `bt.on("hit", function() bt.wait(1) end)`, double, "cannot-wait a/nodes/n.lua:1:; 2 1; 2 1"},
		"an overrun":            {hit, `bt.on("hit", function() print("a") while true do end end)`, double, "a; overrun a/nodes/n.lua:1:; 2 1; 2 1"},
		"much work":             {`for _ = 1, 3 do bt.raise("hit") end print("on")`, `bt.on("hit", function() for _ = 1, 2e6 do end end)`, ``, "on; on"},
		"a cycle": {
			`bt.raise("a") print("on")`, `for _ = 1, 9 do bt.on("a", function() pcall(bt.raise, "b") end) end`,
			`bt.on("b", function() bt.raise("a") end)`, "cycle z/nodes/n.lua:1:; on; on",
		},
		"a self keeps its methods": {`bt.raise("hit", { by = self })`, `bt.on("hit", function(e) print(e.by:IsTaskExecuting()) end)`, ``, "true; true"},
		"its own bt.shared": {
			`bt.raise("hit") print(bt.shared.n)`, `bt.on("hit", function() bt.shared.n = (bt.shared.n or 0) + 1 print(bt.shared.n) end)`, ``, "1; nil; 2; nil",
		},
		"not in a callback":      {`if bt.frame() == 1 then bt.on("hit", print) end`, ``, ``, "bad-call base/nodes/t.lua:2:"},
		"not a built-in event's": {`if bt.frame() == 1 then bt.raise("start") end`, ``, ``, "bad-name base/nodes/t.lua:2:"},
	} {
		t.Run(name, func(t *testing.T) {
			var r hearing
			h := ok(rig.Load(t, plus(raising(c.body), "a/nodes/n.lua", c.first, "z/nodes/n.lua", c.second)).NewHost(r.options()))
			ok(h.Spawn("main", nil, nil))
			h.Step()
			h.Step()
			r.expect(t, c.want)
		})
	}
}

const census = `bt.on("start", function() print("start", #bt.agents(), bt.mods.base == "", bt.mods.other) end)
bt.on("agent_added", function(e) e.agent.bb.n = math.random(1000) print("added", e.agent.id) end)
bt.on("agent_removed", function(e) print("removed", e.agent.id, e.agent.bb.n > 0, #bt.agents()) end)
bt.on("storm", function(e) for _, agent in ipairs(bt.agents()) do agent.bb.n = math.random(e.force) end e.hit = #bt.agents() end)`

func TestBuiltInEventsComeOnceEach(t *testing.T) {
	var r hearing
	mods := rig.Load(t, plus(raising(`print("runs", agent.id, agent.bb.n > 0) bt.wait(9)`), "census/nodes/n.lua", census))
	h := ok(mods.NewHost(r.options()))
	first := ok(h.Spawn("main", nil, nil))
	h.Step()
	r.expect(t, "start 1 true nil; added 1; runs 1 true")

	ok(h.Spawn("main", nil, nil))
	ok(0, first.Remove())
	r.expect(t, "removed 1 true 1")
	var save bytes.Buffer
	ok(0, h.Save(&save))
	h = ok(mods.Restore(&save, r.options()))
	ok(h.Reload(mods.Reread()))
	h.Step()
	r.expect(t, "added 2; runs 2 true")
}

func TestTheGamesEventsAreRecorded(t *testing.T) {
	var played, replayed hearing
	mods := rig.Load(t, plus(raising(`print(agent.bb.n)`), "census/nodes/n.lua", census))
	h := ok(mods.Record(btlua.Beginning{SceneOptions: btlua.SceneOptions{Options: played.options()}}))
	ok(h.Spawn("main", nil, nil))
	for range 3 {
		h.Step()
		if got := ok(h.Raise("storm", map[string]int{"force": 99})); !reflect.DeepEqual(got, map[string]any{"force": 99.0, "hit": 1.0}) {
			t.Errorf("the payload is %v", got)
		}
	}
	var file bytes.Buffer
	ok(0, h.WriteRecording(&file))
	replay := ok(mods.Replay(ok(btlua.ReadRecording(&file)), replayed.options()))
	for !replay.Done() {
		replay.Step()
	}
	ok(0, replay.Err())
	replayed.expect(t, strings.Join(played.said, "; "))
}

func TestOnlyAModThatIsNewOrOfAnotherVersionMigrates(t *testing.T) {
	const tells = `bt.on("migrate", function(e) print("%s", e.from, e.to) end) `
	before := plus(raising(`self.n = 1`), "base/mod.toml", `version = "1.0.0"`, "same/mod.toml", `version = "x"`, "same/nodes/n.lua", fmt.Sprintf(tells, "same"))
	after := plus(before, "base/mod.toml", `version = "1.1.0"`, "new/nodes/n.lua", fmt.Sprintf(tells, "new"),
		"base/nodes/t.lua", before["base/nodes/t.lua"]+"\n"+fmt.Sprintf(tells, "base")+`function T:MigrateMemory(agent, from) print(self.n, agent.id, from) end`)
	for _, restore := range []bool{false, true} {
		var r hearing
		h := ok(rig.Load(t, before).NewHost(r.options()))
		ok(h.Spawn("main", nil, nil))
		h.Step()
		for _, want := range []string{"base 1.0.0 1.1.0; 1 1 1.0.0; new nil ", ""} {
			h = carry(h, rig.Load(t, after), restore, r.options())
			r.expect(t, want)
		}
	}
}

// carry takes a host over to other mods, by a save or by a reload.
func carry(h *btlua.Host, mods *btlua.Mods, restore bool, options btlua.Options) *btlua.Host {
	if !restore {
		ok(h.Reload(mods, nil))
		return h
	}
	var save bytes.Buffer
	ok(0, h.Save(&save))
	return ok(mods.Restore(&save, options))
}

func TestEachModMigratesItsOwnPartOfASubclass(t *testing.T) {
	files := plus(raising(`self.n = 1`), "base/mod.toml", `version = "2.0.0"`, "sub/mod.toml", "depends = [\"base\"]\nversion = \"1\"",
		"sub/nodes/n.lua", `bt.task("Sub", {}, { extends = "T" })`, "sub/trees/own.toml", `root = { type = "Sub" }`)
	files["base/nodes/t.lua"] += ` function T:MigrateMemory(_, from) print("base", from) end`
	for _, restore := range []bool{false, true} {
		var r hearing
		h := ok(rig.Load(t, files).NewHost(r.options()))
		ok(h.Spawn("own", nil, nil))
		h.Step()
		h = carry(h, rig.Load(t, plus(files, "sub/mod.toml", `depends = ["base"]`)), restore, r.options())
		r.expect(t, "")
		carry(h, rig.Load(t, plus(files, "base/mod.toml", `version = "1.9.0"`)), restore, r.options())
		r.expect(t, "older-version the; base 2.0.0")
	}
}

func TestPartsOfADataFileKeepTheirIdentityAndTakeEdits(t *testing.T) {
	files := plus(raising(`self.own = self.own or wolf herds[wolf].n = herds[wolf].n + 1
		print(self.own == bt.data("species").wolf, self.own.speed, SPEED, herds[wolf].n, require("late").speed)`),
		"base/data/species.toml", `wolf = { speed = 1 }`, "base/lib/late.lua", `return { speed = 2 * bt.data("base:species").wolf.speed }`)
	files["base/nodes/t.lua"] = `local wolf = bt.data("species").wolf local SPEED, herds = wolf.speed, { [wolf] = { n = 0 } } ` + files["base/nodes/t.lua"]
	for _, restore := range []bool{false, true} {
		var r hearing
		h := ok(rig.Load(t, files).NewHost(r.options()))
		ok(h.Spawn("main", nil, nil))
		for _, data := range []string{`wolf = { speed = 1 } # the same`, "bear = {}\nwolf = { speed = 5 }"} {
			h.Step()
			h = carry(h, rig.Load(t, plus(files, "base/data/species.toml", data)), restore, r.options())
		}
		h.Step()
		r.expect(t, "true 1 1 1 2; true 1 1 2 2; true 5 5 3 10")
	}
}
