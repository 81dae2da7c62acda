package keys_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tests/internal/rig"
)

const alert = `blackboard = { alert = { type = "int", shared = true } }` + "\n"

var strangers = rig.Files{"wolves/trees/wolf.toml": alert + idle, "guards/trees/guard.toml": alert + idle}

func TestOnlyRelatedModsShareAKey(t *testing.T) {
	for name, c := range map[string]struct {
		files rig.Files
		want  string
	}{
		"unrelated":    {nil, "1 0"},
		"dependent":    {rig.Files{"guards/mod.toml": `depends = ["wolves"]`}, "1 1"},
		"indirectly":   {rig.Files{"guards/mod.toml": `depends = ["mid"]`, "mid/mod.toml": `depends = ["wolves"]`}, "1 1"},
		"silent base":  {rig.Files{"guards/mod.toml": `depends = ["base"]`, "wolves/mod.toml": `depends = ["base"]`, "base/trees/b.toml": idle}, "1 0"},
		"base has it":  {rig.Files{"guards/mod.toml": `depends = ["base"]`, "wolves/mod.toml": `depends = ["base"]`, "base/trees/b.toml": alert + idle}, "1 1"},
		"user of both": {rig.Files{"town/mod.toml": `depends = ["wolves", "guards"]`, "town/trees/t.toml": alert + idle}, "1 0"},
	} {
		t.Run(name, func(t *testing.T) {
			g := start(t, with(strangers, c.files), "wolf", "guard")
			g.set(1, "alert", 1)
			expect(t, g.get("alert"), c.want)
		})
	}
}

func TestOneAgentHasTheKeysOfBothStrangers(t *testing.T) {
	const say = `root = { type = "Log", text = "$alert" }`
	files := rig.Files{
		"wolves/trees/wolf.toml":  alert + say,
		"guards/trees/guard.toml": strings.Replace(alert, "int", "string", 1) + say,
		"town/mod.toml":           `depends = ["wolves", "guards"]`,
		"town/trees/both.toml": `root = { type = "Sequence", children = [
			{ type = "RunBehavior", tree = "wolf" }, { type = "RunBehavior", tree = "guard" }, { type = "Wait", seconds = 99 }] }`,
	}
	eachWay(t, func(t *testing.T, update func(*game, rig.Files)) {
		g := start(t, files, "both")
		g.set(1, "alert", 3)
		g.set(1, "guards:alert", "halt")
		g.mustReplay()
		update(g, files)
		g.steps(8)
		expect(t, g.heard(), "3, halt")
	})
}

func TestKeysJoinAndPart(t *testing.T) {
	joined := with(strangers, rig.Files{"guards/mod.toml": `depends = ["wolves"]`})
	eachWay(t, func(t *testing.T, update func(*game, rig.Files)) {
		g := start(t, joined, "wolf", "guard")
		g.set(2, "alert", 5)
		update(g, strangers)
		expect(t, g.get("alert"), "5 5")
		g.set(2, "alert", 6)
		update(g, strangers)
		expect(t, g.get("alert")+g.heard(), "5 6")
		update(g, joined)
		expect(t, g.get("alert"), "5 5")
		expect(t, g.heard(), `the shared key "alert" of the mod "guards" is now one with that of "wolves", so its own value is dropped`)
	})
}

func TestANewStrangerGetsNothing(t *testing.T) {
	eachWay(t, func(t *testing.T, update func(*game, rig.Files)) {
		g := start(t, with(strangers, rig.Files{"guards/trees/guard.toml": idle}), "wolf", "guard")
		g.set(1, "alert", 5)
		update(g, strangers)
		expect(t, g.get("alert")+g.heard(), "5 0")
	})
}

// The last release with version 1 wrote these samples, when strangers still shared a key.
// Neither they nor their mods may ever change.
func TestStrangersOfVersion1(t *testing.T) {
	mods, g := must(btlua.LoadDirs([]string{"testdata/v1/mods"})), &game{}
	replay := must(mods.Replay(must(btlua.ReadRecording(bytes.NewReader(must(os.ReadFile("testdata/v1/town.rec"))))), g.options()))
	for !replay.Done() {
		replay.Step()
	}
	check(replay.Err())
	expect(t, g.heard(), "8")

	g.Host = must(mods.Restore(bytes.NewReader(must(os.ReadFile("testdata/v1/town.save"))), g.options()))
	expect(t, g.get("alert"), "8 8")
	g.set(1, "alert", 1)
	expect(t, g.get("alert")+", "+g.heard(), "1 8, 8")
}

func TestWarningsOfKeys(t *testing.T) {
	const own, use = `blackboard = { alert = "int" }` + "\n", `root = { type = "Log", text = "$alert" }`
	first := func(value, more string) string {
		return `blackboard = { alert = { type = "int", default = ` + value + more + " } }\n"
	}
	run := func(a, b string) string {
		return `root = { type = "Sequence", children = [{ type = "RunBehavior", tree = "a"` + a + ` }, { type = "RunBehavior", tree = "b"` + b + ` }] }`
	}
	two := rig.Files{"trees/a.toml": first("1", "") + use, "trees/b.toml": first("2", "") + use}
	for name, c := range map[string]struct {
		files rig.Files
		want  []string // in the one warning
	}{
		"no flag":             {rig.Files{"trees/a.toml": alert + use, "trees/b.toml": own + use}, []string{"b.toml:1", "not shared here", "a.toml:1"}},
		"no flag in the base": {rig.Files{"x/trees/a.toml": alert + use, "x/mod.toml": `depends = ["y"]`, "y/trees/b.toml": own + use}, []string{"a.toml:1", "is shared here", "b.toml:1"}},
		"a stranger's own":    {rig.Files{"x/trees/a.toml": alert + use, "y/trees/b.toml": own + use}, nil},
		"always an argument":  {rig.Files{"trees/a.toml": own + use, "trees/b.toml": alert + use, "trees/m.toml": alert + run(`, with = { alert = "$alert" }`, "")}, nil},
		"two subtrees":        {with(two, rig.Files{"trees/m.toml": run("", ""), "trees/n.toml": run("", "")}), []string{"a.toml:1", "default", "b.toml:1"}},
		"tree and subtree":    {with(two, rig.Files{"trees/m.toml": first("2", "") + `root = { type = "RunBehaviorDynamic", tag = "t", tree = "a" }`}), []string{"a.toml:1", "default", "m.toml:1"}},
		"two agents":          {two, nil},
		"one has an argument": {with(two, rig.Files{"trees/m.toml": run(", with = { alert = 3 }", "")}), nil},
		"strangers' defaults": {rig.Files{"x/trees/a.toml": first("1", ", shared = true") + use, "y/trees/b.toml": first("2", ", shared = true") + use}, nil},
		"two owners": {
			rig.Files{"x/trees/a.toml": alert + use, "y/trees/b.toml": alert + use, "z/trees/c.toml": alert + use, "z/mod.toml": `depends = ["x", "y"]`},
			[]string{"c.toml:1", "is the one at x/trees/a.toml:1", "b.toml:1"},
		},
	} {
		warnings := rig.Load(t, c.files).Warnings()
		if len(warnings) != min(len(c.want), 1) {
			t.Errorf("%s: got %v", name, warnings)
			continue
		}
		for _, want := range c.want {
			if !strings.Contains(warnings[0].String(), want) {
				t.Errorf("%s: %v lacks %q", name, warnings[0], want)
			}
		}
	}
}
