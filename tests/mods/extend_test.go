package mods_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/modfiles"
	"github.com/btlua/btlua/tests/internal/rig"
)

// kennel gives the mod "base", with blackboards and a tree, and two unrelated mods that depend on it.
func kennel(more rig.Files) rig.Files {
	files := rig.Files{
		"base/blackboards/creature.toml": "[blackboard]\ncall = { type = 'string', default = 'hum' }\nspare = 'int'",
		"base/blackboards/wolf.toml":     "parent = 'creature'\n[blackboard]\ncall = { default = 'howl' }",
		"base/trees/wolf.toml": "blackboards = ['wolf']\n" + `root = { type = "Sequence", name = "day", children = [
			{ type = "Log", name = "call", text = "$call" }, { type = "Log", name = "hunt", text = "hunt" }] }`,
		"extra/mod.toml": onBase, "more/mod.toml": onBase,
	}
	maps.Copy(files, more)
	return files
}

func loadFaults(files rig.Files) fault.List { return fault.List(faultsOf(btlua.Load(files.FS()))) }

// expectOneFault wants the fault's line to begin with at, and to have the words.
func expectOneFault(t *testing.T, files rig.Files, at, words string) {
	t.Helper()
	if faults := loadFaults(files); len(faults) != 1 || !strings.HasPrefix(faults[0].String(), at) || !strings.Contains(faults[0].String(), words) {
		t.Errorf("got:\n%.2000s\nwant %s ... %s", faults, at, words)
	}
}

func TestATreeExtendsItsPatchedParent(t *testing.T) {
	mods := rig.Load(t, kennel(rig.Files{
		"base/trees/dog.toml": "extends = 'wolf'\nblackboard = { call = { default = 'bark' } }\n" +
			edits(`node = "hunt", replace = "follow"`) + "\n[nodes.follow]\ntype = 'Log'\ntext = 'follow'",
		"base/trees/a_puppy.toml":    "extends = 'dog'\n" + edits(`node = "follow", insert_before = { type = "Log", text = "trip" }`),
		"extra/patches/dog.toml":     "tree = 'dog'\nblackboards = ['pet']\n" + edits(`node = "follow", set = { text = "$trick" }`),
		"extra/blackboards/pet.toml": "parent = 'creature'\nblackboard = { trick = { type = 'string', default = 'sit' } }",
		"more/patches/wolf.toml":     "tree = 'wolf'\n" + edits(`node = "day", append_child = { type = "Log", text = "sleep" }`),
	}))
	expectFaults(t, mods.Warnings())
	for tree, want := range map[string]string{"wolf": "howl, hunt, sleep", "dog": "bark, sit, sleep", "a_puppy": "bark, trip, sit, sleep"} {
		expect(t, spoken(run(t, mods, tree)), want)
	}
}

func TestAKeyBelongsToTheModThatFirstDeclaresIt(t *testing.T) {
	var faults fault.List
	var defs modfiles.Definitions
	depends := map[string][]string{"base": nil, "extra": {"base"}, "more": {"base"}}
	for _, mod := range modfiles.FromFS(kennel(rig.Files{
		"extra/patches/p.toml": "tree = 'wolf'\nblackboard = { fear = 'int', call = 'string' }",
		"extra/patches/q.toml": "file = 'blackboards/creature'\n" + edits(`path = "blackboard", set = { age = "int", spare = "bool" }`),
		"more/trees/dog.toml":  "extends = 'wolf'\nblackboard = { own = 'int', fear = 'int' }",
	}).FS(), &faults) {
		defs.Read(mod, &modfiles.Manifest{Name: mod.Folder, Depends: depends[mod.Folder]}, &faults)
	}
	trees := modfiles.NewPatchPlan(&defs, depends, &faults).Apply(&faults).Trees(func(string) bool { return false }).All
	expect(t, fmt.Sprint(trees[0].KeyMods), "map[age:extra fear:extra]")
	expect(t, fmt.Sprint(trees[1].KeyMods), "map[age:extra call:base fear:extra spare:base]")
}

func TestFaultsOfBlackboardsAndExtensions(t *testing.T) {
	const dog, pet, patch = "base/trees/dog.toml", "base/blackboards/pet.toml", "extra/patches/p.toml"
	for _, c := range []struct {
		files     rig.Files
		at, words string
	}{
		{rig.Files{dog: "extends = 'wolff'"}, dog + ":1:11: error", `did you mean "wolf"?`},
		{rig.Files{dog: "extends = 'dog'"}, dog + ":1:11: error", "extends itself"},
		{rig.Files{dog: "extends = 'fox'", "base/trees/fox.toml": "extends = 'dog'", "base/trees/cub.toml": "extends = 'dog'"},
			dog + ":1:11: error", `"base:dog" -> "base:fox" -> "base:dog"`},
		{rig.Files{dog: "extends = 'wolf'\n" + says("x")}, dog + ":2:1: error", "not both"},
		{rig.Files{dog: "extends = 'wolf'\n" + edits(`node = "hnut", remove = true`)}, dog + ":3:10: error", `did you mean "hunt"?`},
		{rig.Files{dog: "extends = 'wolf'\n" + edits(`node = "hunt", set = { type = "Wait" }`)}, dog + ":3:18: error", "after this change, at base/trees/wolf.toml:3"},
		{rig.Files{dog: "extends = 'wolf'\n" + edits(`node = "hunt", remove = true`), patch: "tree = 'wolf'\n" + edits(`node = "hunt", remove = true`)},
			patch + ":3:18: error", "after this change, at " + dog + ":3:10"},
		{rig.Files{dog: "extends = 'wolf'\nblackboard = { call = 'int' }"}, dog + ":2:23: error", "base/blackboards/creature.toml:2:1"},
		{rig.Files{dog: "blackboards = ['wlof']\n" + says("$call")}, dog + ":1:16: error", `unknown blackboard "wlof"; did you mean "wolf"?`},
		{rig.Files{dog: "blackboards = ['wolf', 'pet']\n" + says("$call"), pet: "blackboard = { call = { type = 'string', default = 'purr' } }"},
			pet + ":1:52: warning", "another at base/blackboards/wolf.toml:3"},
		{rig.Files{pet: "parent = 'pet'"}, pet + ":1:10: error", "derives from itself"},
		{rig.Files{pet: "parent = 'none'"}, pet + ":1:10: error", `unknown blackboard "none"`},
		{rig.Files{pet: "blackboard = { tame = 'boool' }"}, pet + ":1:23: error", `did you mean "bool"?`},
		{rig.Files{pet: "tame = 'bool'"}, pet + ":1:1: error", "below the header [blackboard]"},
		{rig.Files{"base/blackboards/z/wolf.toml": "parent = 'creature'"}, "base/blackboards/z/wolf.toml:1:1: error", "already taken"},
		{rig.Files{patch: "file = 'blackboards/wolf'\n" + edits(`path = "blackboard.call", set = { type = "int" }`)}, patch + ":3:", `but "string"`},
		{rig.Files{
			patch:                 "tree = 'wolf'\nblackboard = { fear = 'int' }\n" + edits(`node = "hunt", set = { text = "$fear" }`),
			"more/patches/p.toml": "tree = 'wolf'\nblackboard = { fear = 'int' }",
		}, "more/patches/p.toml:2:16: warning", `"extra" (at extra/patches/p.toml:2:16) and "more" both patch the key "fear"`},
	} {
		expectOneFault(t, kennel(c.files), c.at, c.words)
	}
}

func TestChainsAndCopiesAreBounded(t *testing.T) {
	trees, parents, copies, keys := rig.Files{"trees/t0.toml": says("x")}, rig.Files{"blackboards/b0.toml": ""}, rig.Files{}, rig.Files{}
	for i := 1; i <= 130; i++ {
		trees[fmt.Sprintf("trees/t%d.toml", i)] = fmt.Sprintf("extends = 't%d'", i-1)
		parents[fmt.Sprintf("blackboards/b%d.toml", i)] = fmt.Sprintf("parent = 'b%d'", i-1)
		keys[fmt.Sprintf("trees/t%03d.toml", i)] = "blackboards = ['large']\n" + says("x")
	}
	expectOneFault(t, trees, "trees/t65.toml:1:11: error", "more than 64")
	expectOneFault(t, parents, "blackboards/b65.toml:1:10: error", "more than 64")

	for i := 1; i <= 6; i++ { // with many more, the bound on memory refuses them first
		copies[fmt.Sprintf("trees/t%03d.toml", i)] = "extends = 'large'"
	}
	copies["trees/large.toml"] = "root = 'n14'\n[nodes]\nn0 = { type = 'Wait' }\n"
	for i := 1; i <= 14; i++ {
		copies["trees/large.toml"] += fmt.Sprintf("n%d = { type = 'Sequence', children = ['n%d', 'n%[2]d'] }\n", i, i-1)
	}
	expectOneFault(t, copies, "trees/t005.toml:1:11: error", "more than 150000 nodes")
	lines := []string{"[blackboard]"}
	for i := range 4000 {
		lines = append(lines, fmt.Sprintf("k%d = 'int'", i))
	}
	keys["blackboards/large.toml"] = strings.Join(lines, "\n")
	expectOneFault(t, keys, "trees/t125.toml:1:16: error", "500000 keys and values")
}

func FuzzExtensions(f *testing.F) {
	f.Add("extends = 'wolf'\nblackboards = ['pet']\n"+edits(`node = "hunt", remove = true`), "parent = 'wolf'\nblackboard = { call = { default = 'x' } }")
	f.Fuzz(func(t *testing.T, tree, keys string) {
		loadsSoundly(t, kennel(rig.Files{"extra/trees/dog.toml": tree, "extra/blackboards/pet.toml": keys}))
	})
}
