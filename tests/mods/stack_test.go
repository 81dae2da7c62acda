package mods_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tests/internal/rig"
)

// arena returns a game and three add-ons, each of which wraps its class, patches its scene
// and hears its event. The wraps of two of them wait.
func arena() map[string]rig.Files {
	mods := map[string]rig.Files{"game": {
		"trees/fight.toml": `root = { type = "Strike" }`,
		"scenes/main.toml": `rows = ["...."]` + "\n" + `actors = [{ name = "hero", at = [0, 0], tree = "fight" }]`,
		"nodes/strike.lua": `local Strike = bt.task("Strike")
			function Strike:ReceiveExecute(agent)
				self.blows = (self.blows or 0) + 1
				bt.wait(0.2)
				print(agent.pawn.name, self.blows, bt.raise("hit", { by = "game" }).by)
				print(math.random(1000))
				return true
			end`,
	}}
	for i, addOn := range []struct{ name, before, after string }{
		{"axes", "bt.wait(0.3)", ""}, {"bows", "", ""}, {"clubs", "", "bt.wait(0.2)"},
	} {
		mods[addOn.name] = rig.Files{
			"mod.toml": `depends = ["game"]`,
			"patches/main.toml": patchOf("game:scenes/main",
				fmt.Sprintf(`path = "actors", append = { name = %q, at = [%d, 0], tree = "fight" }`, addOn.name, i+1)),
			"nodes/add.lua": fmt.Sprintf(`local name, heard = %q, 0
				bt.on("hit", function(hit)
					heard = heard + 1
					hit.by = hit.by .. " " .. name .. heard
				end)
				bt.wrap("game:Strike", "ReceiveExecute", function(inner, self, agent)
					%s
					local result = inner(self, agent)
					%s
					print(agent.pawn.name, "leaves", name)
					return result
				end)`, addOn.name, addOn.before, addOn.after),
		}
	}
	return mods
}

// installed writes each mod into a new folder, both as a folder and as a zip.
func installed(t *testing.T, mods map[string]rig.Files) string {
	t.Helper()
	dir := t.TempDir()
	for name, files := range mods {
		var entries []zipEntry
		for path, text := range files {
			entries = append(entries, entryOf(path, text))
		}
		ok(0, os.CopyFS(filepath.Join(dir, name), files.FS()))
		ok(0, os.WriteFile(filepath.Join(dir, name+".zip"), zipOf(t, entries...), 0o600))
	}
	return dir
}

func everyOrder(names []string) (orders [][]string) {
	if len(names) == 0 {
		return [][]string{nil}
	}
	for _, rest := range everyOrder(names[1:]) {
		for i := range len(rest) + 1 {
			orders = append(orders, append(append(rest[:i:i], names[0]), rest[i:]...))
		}
	}
	return orders
}

// transcript keeps a whole trace, but for the notice of a reload.
type transcript struct{ events []trace.Event }

func (r *transcript) options() btlua.Options {
	return btlua.Options{Hz: 10, Seed: 7, Trace: func(e *trace.Event) {
		if e.Kind != trace.Reload {
			r.events = append(r.events, *e)
		}
	}}
}

func (r *transcript) record(mods *btlua.Mods) *btlua.Host {
	return ok(mods.Record(btlua.Beginning{Scene: ok(mods.Scene("main")), SceneOptions: btlua.SceneOptions{Options: r.options()}}))
}

func (r *transcript) String() string {
	var text strings.Builder
	for _, e := range r.events {
		fmt.Fprintln(&text, e.Agent, rig.Line(e))
	}
	return text.String()
}

func runUntil(h *btlua.Host, frame int64) *btlua.Host {
	for h.Frame() < frame {
		h.Step()
	}
	return h
}

func TestThreeAddOnsGiveOneTrace(t *testing.T) {
	const frames = 30
	dir := installed(t, arena())
	load := func(suffix string, names ...string) *btlua.Mods {
		var paths []string
		for _, name := range names {
			paths = append(paths, filepath.Join(dir, name+suffix))
		}
		mods := ok(btlua.LoadDirs(paths))
		expectFaults(t, mods.Warnings())
		return mods
	}
	names := []string{"game", "axes", "bows", "clubs"}
	folders, zips := load("", names...), load(".zip", "clubs", "bows", "axes", "game")

	var whole transcript
	expect(t, runUntil(whole.record(folders), frames).Errors(), 0)
	var hero []string
	for _, e := range whole.events {
		if words := strings.Fields(e.Text); e.Kind == trace.Log && words[0] == "hero" {
			hero = append(hero, strings.Join(words[1:], " "))
		}
	}
	// Four agents strike in each round, so the handlers have counted to 5 at the hero's second blow.
	expect(t, strings.Join(hero[:5], "; "),
		"1 game axes1 bows1 clubs1; leaves axes; leaves bows; leaves clubs; 2 game axes5 bows5 clubs5")

	for _, suffix := range []string{"", ".zip"} {
		t.Run("in any order"+suffix, func(t *testing.T) {
			for _, order := range everyOrder(names) {
				var got transcript
				runUntil(got.record(load(suffix, order...)), frames)
				expect(t, got.String(), whole.String())
			}
		})
	}
	// A round is shorter than 10 frames, so a cut falls in each of its waits.
	for cut := range int64(10) {
		for _, restore := range []bool{false, true} {
			t.Run(fmt.Sprintf("cut at %d, restore %t", cut, restore), func(t *testing.T) {
				var got transcript
				h := runUntil(got.record(folders), cut)
				runUntil(carry(h, load(".zip", "clubs", "bows", "axes", "game"), restore, got.options()), frames)
				expect(t, got.String(), whole.String())
			})
		}
	}
	t.Run("replayed", func(t *testing.T) {
		var recorded, got transcript
		var file bytes.Buffer
		ok(0, runUntil(recorded.record(folders), frames).WriteRecording(&file))
		replay := ok(zips.Replay(ok(btlua.ReadRecording(&file)), got.options()))
		for !replay.Done() {
			replay.Step()
		}
		ok(0, replay.Err())
		expect(t, got.String(), whole.String())
	})
}

// mine returns a version of a mod. The second renames a key and a node, and the third renames
// both again and adds a field to self. Its task takes five frames, and a Log follows it.
func mine(version int) rig.Files {
	key := []string{"rocks", "stones", "ore"}[version-1]
	keyWas := []string{"", `, renamed_from = "rocks"`, `, renamed_from = ["stones", "rocks"]`}[version-1]
	node := []string{`"dig"`, `"hew", renamed_from = "dig"`, `"quarry", renamed_from = ["hew", "dig"]`}[version-1]
	script := `local Dig = bt.task("Dig")
		function Dig:ReceiveTick(agent)
			self.swings = (self.swings or 0) + 1
			agent.bb.` + key + ` = agent.bb.` + key + ` + 10
			if self.wear then self.wear = self.wear + 2 end
			print(self.swings, agent.bb.` + key + `, self.wear)
			if self.swings % 5 == 0 then self:FinishExecute(true) end
		end
		function Dig:ReceiveExecute() print("begins") end
		bt.on("migrate", function(event) print(event.from, "to", event.to) end)`
	if version == 3 {
		script += "\nfunction Dig:MigrateMemory() self.wear = self.swings * 2 end"
	}
	return rig.Files{
		"mine/mod.toml":      fmt.Sprintf(`version = "%d.0.0"`, version),
		"mine/nodes/dig.lua": script,
		"mine/trees/main.toml": fmt.Sprintf(`blackboard = { %s = { type = "int"%s } }
			root = { type = "Sequence", children = [{ type = "Dig", name = %s }, { type = "Log", text = "done" }] }`, key, keyWas, node),
	}
}

func TestASaveGoesThroughThreeVersionsOfAMod(t *testing.T) {
	for name, route := range map[string]struct {
		versions []int
		want     string
	}{
		"step by step": {[]int{1, 2, 3}, "begins; 1 10 nil; 2 20 nil; 1.0.0 to 2.0.0; 3 30 nil; 4 40 nil; 2.0.0 to 3.0.0; 5 50 10; done"},
		"straight":     {[]int{1, 1, 3}, "begins; 1 10 nil; 2 20 nil; 3 30 nil; 4 40 nil; 1.0.0 to 3.0.0; 5 50 10; done"},
	} {
		for _, restore := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s, restore %t", name, restore), func(t *testing.T) {
				var r hearing // it hears warnings too
				h := ok(rig.Load(t, mine(1)).NewHost(r.options()))
				ok(h.Spawn("main", nil, nil))
				for i, version := range route.versions {
					if i > 0 {
						mods := rig.Load(t, mine(version))
						expectFaults(t, mods.Warnings())
						h = carry(h, mods, restore, r.options())
					}
					runUntil(h, h.Frame()+2)
				}
				r.expect(t, route.want)
			})
		}
	}
}
