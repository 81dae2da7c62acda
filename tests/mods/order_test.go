package mods_test

import (
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tests/internal/rig"
)

func TestModsLoadByDependenciesAndThenByName(t *testing.T) {
	expect(t, names(rig.Load(t, rig.Files{
		"a/mod.toml": `depends = ["z"]`, "b/mod.toml": `optional_depends = ["c", "absent"]`,
		"c/trees/c.toml": says("c"), "0/MOD.TOML": `name = "z"`,
	})), "c b z a")
}

func TestThreePatchesGiveOneTraceInEveryOrder(t *testing.T) {
	files := rig.Files{"base/trees/guard.toml": guard}
	for _, name := range []string{"a", "b", "c"} {
		files[name+"/mod.toml"] = onBase
		files[name+"/patches/p.toml"] = `tree = "guard"
			edit = [{ node = "rest", append_child = { type = "Log", text = "` + name + `" } }]`
	}
	files["a/mod.toml"] = `depends = ["base", "b"]`
	onDisk(t, files)
	want := run(t, must(btlua.LoadDirs([]string{"."})), "guard")
	expect(t, spoken(want), "yawn, b, a, c")
	var permute func(chosen, left []string)
	permute = func(chosen, left []string) {
		if len(left) == 0 {
			got := run(t, must(btlua.LoadDirs(chosen)), "guard")
			expect(t, strings.Join(rig.Lines(got), "\n"), strings.Join(rig.Lines(want), "\n"))
		}
		for i, next := range left {
			permute(append(chosen, next), append(left[:i:i], left[i+1:]...))
		}
	}
	permute(nil, []string{"base", "a", "b", "c"})
}

func TestNamesAndLibrariesOfADependency(t *testing.T) {
	mods := rig.Load(t, rig.Files{
		"base/lib/words.lua": `return "hello"`, "base/trees/wave.toml": says("wave"),
		"extra/mod.toml":        onBase,
		"extra/nodes/n.lua":     `local word = require("base:words") bt.task("Say").ReceiveExecute = function(self) print(word) return true end`,
		"extra/trees/main.toml": `root = { type = "Sequence", children = [{ type = "Say" }, { type = "RunBehavior", tree = "wave" }] }`,
	})
	expect(t, spoken(run(t, mods, "main")), "hello, wave")
}

func TestFaultsOfManifestsAndFolders(t *testing.T) {
	for want, files := range map[string]rig.Files{
		`b/mod.toml:1:12: error: the mod "b" depends on the mod "bsae", which is not loaded; did you mean "base"?`: {
			"base/mod.toml": "", "b/mod.toml": `depends = ["bsae"]`,
		},
		`mod.toml:1:12: error: the mod "main" depends on the mod "base", which is not loaded; give its folder too`: {
			"mod.toml": onBase, "trees/t.toml": `root = { type = "Strike" }`,
			"patches/p.toml": `tree = "guard"`, "nodes/n.lua": `require("base:words")`,
		},
		`b/mod.toml:1:12: error: the mods depend on each other, in a cycle: b -> c -> b`: {
			"a/mod.toml": `depends = ["b"]`, "b/mod.toml": `depends = ["c"]`, "c/mod.toml": `optional_depends = ["b"]`,
		},
		`b/mod.toml:1:8: error: there is already a mod called "a", at a/mod.toml:1:1; ...`: {"a/mod.toml": "", "b/mod.toml": `name = "a"`},
		`mod.toml:1:12: error: the mod "main" cannot depend on itself`:                     {"mod.toml": `depends = ["main"]`},
		`mod.toml:1:8: error: a mod's name cannot have a colon, which divides "mod:name"`:  {"mod.toml": `name = "a:b"`},
		`a:b: error: the mod is named after its folder, "a:b", but ...`:                    {"a:b/trees/t.toml": says("t")},
		`mod.toml:1:1: error: a mod's manifest has no setting "depend"; did you mean ...`:  {"mod.toml": `depend = []`},
		`mod.toml: error: the mod already has a manifest, Mod.toml`:                        {"mod.toml": "", "Mod.toml": ""},
		`.: error: this folder is neither a mod nor a folder of mods; a mod has ...`:       {"docs/readme.md": ""},
		`.: error: this folder is neither ...; it has "guard.toml": move it into trees/`:   {"guard.toml": guard},
		`.: error: this folder is neither ...; it has "tree": rename it to trees/`:         {"tree/guard.toml": guard},
		`art: warning: this folder is skipped, since it is not a mod; ...`:                 {"a/mod.toml": "", "art/x.png": ""},
		`tree: warning: this is not read: rename it to trees/`:                             {"mod.toml": "", "tree/t.toml": guard},
		`mod.toml.txt: warning: this is not read: rename it to mod.toml`:                   {"mod.toml.txt": "", "trees/t.toml": says("t")},
		`hit.lua: warning: this is not read: move it into nodes/`:                          {"mod.toml": "", "hit.lua": `bt.task("Hit")`, "taplo.toml": "a = 1"},
		`trees/t.toml.txt: warning: this file is not read: ...; rename it to t.toml`:       {"trees/t.toml.txt": guard},
		`trees/n.lua: warning: this file is not read: scripts belong in nodes/, ...`:       {"trees/n.lua": ""},
		`lib/a/b.lua: error: there is already a module called "a.b", in lib/a.b.lua`:       {"lib/a.b.lua": "", "lib/a/b.lua": ""},
	} {
		expectFaults(t, faultsOf(btlua.Load(files.FS())), want)
	}
}

func TestFoldersOfMods(t *testing.T) {
	files := rig.Files{"assets/mods/a/trees/t.toml": says("a"), "assets/mods/lib/mod.toml": ""}
	expect(t, names(rig.Load(t, files)), "a lib")
	expect(t, names(rig.Load(t, rig.Files{"guards/trees/t.toml": says("a")})), "guards")
	expect(t, names(rig.Load(t, rig.Files{"trees/t.toml": says("a")})), "main")
	onDisk(t, files)
	expect(t, names(must(btlua.LoadDirs([]string{"assets/mods/a/", "assets/mods", "./assets/mods/a"}))), "a lib")
}

func TestFoldersOfOneNameAreToldApart(t *testing.T) {
	onDisk(t, rig.Files{"x/mod/mod.toml": "", "y/mod/mod.toml": ""})
	expectFaults(t, faultsOf(btlua.LoadDirs([]string{"y/mod", "x/mod"})),
		`y/mod/mod.toml:1:1: error: there is already a mod called "mod", at x/mod/mod.toml:1:1; ...`)
}

func TestOnePassFindsEveryFaultOnce(t *testing.T) {
	faults := faultsOf(btlua.Load(rig.Files{
		"nodes/a.lua":       "local Hit = bt.task('Hit')\r\nlocal x = = 1\r\n",
		"nodes/b.lua":       "error('no')\nbt.decorator('Late') bt.generator('Spots')",
		"queries/q.toml":    `generator = { type = "Spots" }`,
		"trees/t.toml":      "[root]\ntype = 'Hit'\ndecorators = [{ type = 'Late' },\n{ type = 'Nonesuch' }]",
		"trees/broken.toml": "root = ",
		"scenes/s.toml": `rows = [".."]
actors = [{ name = "a", at = [0, 0], tree = "t", blackboard = { x = 1 } }, { name = "b", at = [1, 0], tree = "broken", blackboard = { x = 1 } }]`,
	}.FS()))
	expectFaults(t, faults, "nodes/a.lua:2:...", "nodes/b.lua:1...", "scenes/s.toml:2:65: error: ...", "trees/broken.toml:1:...",
		`trees/t.toml:4:10: error: unknown decorator "Nonesuch"...`)
	expect(t, faults[0].Source, "local x = = 1")
}
