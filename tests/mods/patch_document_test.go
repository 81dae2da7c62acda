package mods_test

import (
	"fmt"
	"maps"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/modfiles"
	"github.com/btlua/btlua/tests/internal/rig"
)

const species = `wolf = { speed = 3, eats = ["hen", "hare"] }
packs = [{ name = "north", size = 2 }, { name = "1", size = 4 }]
"a.b" = { c = 1 }`

// farm gives the mod "base", with a file of each kind, and two mods that depend on it.
func farm(more rig.Files) rig.Files {
	files := rig.Files{
		"base/data/wild/species.toml": species,
		"base/trees/act.toml":         "blackboard = { word = { type = 'string', default = 'base' } }\n" + says("$word"),
		"base/scenes/main.toml":       "rows = ['....']\nactors = [{ name = 'hen', at = [0, 0], tree = 'act' }, { name = 'cow', at = [1, 0], tree = 'act' }]",
		"base/queries/near.toml":      "params = { far = 2 }\ngenerator = { type = 'Ring', radius = '$far' }",
		"extra/mod.toml":              onBase, "more/mod.toml": onBase,
	}
	maps.Copy(files, more)
	return files
}

func patchOf(file string, list ...string) string { return "file = '" + file + "'\n" + edits(list...) }

func plain(value ast.Literal) (parts string) {
	switch data := value.Data.(type) {
	case []ast.Field:
		for _, f := range data {
			parts += " " + f.Name + "=" + plain(f.Value)
		}
	case []ast.Literal:
		for _, item := range data {
			parts += " " + plain(item)
		}
	default:
		return fmt.Sprint(data)
	}
	return "(" + (parts + " ")[1:max(1, len(parts))] + ")"
}

func TestEditsOfData(t *testing.T) {
	const wolf, packs, dotted = "wolf=(speed=3 eats=(hen hare)) ", "packs=((name=north size=2) (name=1 size=4)) ", "a.b=(c=1)"
	for edit, want := range map[string]string{
		`set = { bear = 1 }`:                                  wolf + packs + dotted + " bear=1",
		`path = "wolf", set = { speed = 4, eats = [] }`:       "wolf=(speed=4 eats=()) " + packs + dotted,
		`set = { wolf.speed = 4, wolf.den.size = 2 }`:         "wolf=(speed=4 eats=(hen hare) den=(size=2)) " + packs + dotted,
		`set = { wolf = { speed = 4 } }`:                      "wolf=(speed=4) " + packs + dotted,
		`path = "wolf.speed", replace = 5`:                    "wolf=(speed=5 eats=(hen hare)) " + packs + dotted,
		`path = "wolf.eats", append = "cow"`:                  "wolf=(speed=3 eats=(hen hare cow)) " + packs + dotted,
		`path = "wolf.eats.hare", insert_before = "cow"`:      "wolf=(speed=3 eats=(hen cow hare)) " + packs + dotted,
		`path = "wolf.eats.2", insert_after = "cow"`:          "wolf=(speed=3 eats=(hen hare cow)) " + packs + dotted,
		`path = "wolf", remove = true`:                        packs + dotted,
		`path = "packs.north", remove = true`:                 wolf + "packs=((name=1 size=4)) " + dotted,
		`path = "packs.1.size", remove = true`:                wolf + "packs=((name=north size=2) (name=1)) " + dotted,
		`path = '"a.b"', set = { c = 2 }`:                     wolf + packs + "a.b=(c=2)",
		`path = "packs.south", optional = true, set.size = 1`: wolf + packs + dotted,
	} {
		var faults fault.List
		var defs modfiles.Definitions
		files := rig.Files{"data/wild/species.toml": species, "patches/p.toml": patchOf("data/wild/species", edit)}
		defs.Read(modfiles.FromFS(files.FS(), &faults)[0], &modfiles.Manifest{Name: "m"}, &faults)
		patched := modfiles.NewPatchPlan(&defs, map[string][]string{"m": nil}, &faults).Apply(&faults)
		for range 2 { // the original is left as it was
			expect(t, plain(ast.Literal{Data: patched.Documents(modfiles.Data)[0].Fields}), "("+want+")")
		}
		expect(t, faults.String(), "")
	}
}

func TestAPatchOfASceneUsesTheNamesOfItsOwnMod(t *testing.T) {
	const patch = "extra/patches/p.toml"
	files := farm(rig.Files{
		"extra/trees/act.toml":  says("extra"),
		"extra/scenes/wide.map": "type octile\nheight 1\nwidth 6\nmap\n......\n",
		patch: patchOf("base:scenes/main", `path = "classes", set = { Bear = "" }`, `path = "rows", remove = true`, `set = { map = "wide.map" }`,
			`path = "actors", append = { name = "bruin", class = "Bear", at = [5, 0], tree = "act" }`, `path = "actors.hen", remove = true`),
		"more/patches/p.toml": patchOf("scenes/main", `path = "actors.cow.blackboard", set = { word = "moo" }`),
	})
	mods := rig.Load(t, files)
	expectFaults(t, mods.Warnings())
	r := &rig.Rig{}
	r.Host = must(must(mods.Scene("main")).Start(btlua.SceneOptions{Once: true, Options: btlua.Options{
		Trace: func(e *trace.Event) { r.Events = append(r.Events, *e) },
	}}))
	r.StepTo(5)
	expect(t, spoken(r.Events), "moo, extra")
	reloaded := must(r.Reload(mods.With(map[string]string{patch: files[patch] + "\n"})))
	expect(t, fmt.Sprint(reloaded.Scenes), "["+patch+"]")
}

func TestPatchesOfQueriesAndBlackboardsUseTheirOwnNames(t *testing.T) {
	mods := rig.Load(t, kennel(rig.Files{
		"base/queries/near.toml":       "generator = { type = 'Ring', radius = 2 }",
		"extra/nodes/n.lua":            `bt.query_test("Smell").TestItem = function() return 1 end`,
		"extra/patches/q.toml":         patchOf("queries/near", `path = "tests", append = { type = "Smell", weight = 1 }`),
		"extra/blackboards/beast.toml": "parent = 'creature'\nblackboard = { call = { default = 'growl' } }",
		"extra/patches/b.toml":         patchOf("blackboards/wolf", `set = { parent = "beast" }`, `path = "blackboard.call", remove = true`),
		"more/patches/b.toml":          patchOf("blackboards/creature", `path = "blackboard.spare", set = { default = 3 }`),
		"more/patches/t.toml":          "tree = 'wolf'\n" + edits(`node = "hunt", set = { text = "$spare" }`),
	}))
	expect(t, spoken(run(t, mods, "wolf")), "growl, 3")
}

func TestFaultsOfPatchesOfDocuments(t *testing.T) {
	const patch, data = "extra/patches/p.toml", "data/wild/species"
	for text, want := range map[string][2]string{
		patchOf(data, `path = "wolf.sped", remove = true`):                                           {"3:10", `"wolf" has no "sped"; did you mean "speed"?`},
		patchOf(data, `path = "packs.3", remove = true`):                                             {"3:10", "this list has 2"},
		patchOf(data, `path = "wolf.speed.x", remove = true`):                                        {"3:10", "it is the number 3"},
		patchOf(data, `path = "wolf..x", remove = true`):                                             {"3:10", "an empty part"},
		patchOf(data, `path = "wolf", remove = true`, `path = "wolf", set.a = 1`):                    {"4:10", "an earlier edit removed it"},
		patchOf(data, `path = "wolf.eats", append = "hen"`, `path = "wolf.eats.hen", remove = true`): {"4:10", "matches 2 items"},
		patchOf(data, `path = "wolf", append = 1`):                                                   {"3:18", "not a list"},
		patchOf(data, `path = "packs", set.a = 1`):                                                   {"3:19", "not a table"},
		patchOf(data, `path = "wolf.speed", set = 1`):                                                {"3:30", "use replace"},
		patchOf(data, `remove = true`):                                                               {"3:3", "needs the path"},
		patchOf(data, `path = "packs", append_child = 1`):                                            {"3:19", `did you mean "append"?`},
		"file = 'scenes/mian'":                                                                       {"1:8", `did you mean "scenes/main"?`},
		"file = 'base:scenes/main.toml'":                                                             {"1:8", "without .toml"},
		"file = 'trees/act'":                                                                         {"1:8", `write tree = "NAME"`},
		"file = 'scenes/main'\ntree = 'act'":                                                         {"1:8", "not both"},
		patchOf("scenes/main", `path = "actors.hen", set = { tree = "nap" }`):                        {"3:39", `unknown tree "nap"`},
		patchOf("scenes/main", `set.note = ""`, `set.rows = ["."]`, `set.note = ""`):                 {"4:3", "after this change, at base/scenes/main.toml:2"},
		patchOf("queries/near", `path = "params.far", remove = true`):                                {"3:24", "after this change, at base/queries/near.toml:2"},
	} {
		expectOneFault(t, farm(rig.Files{patch: text}), patch+":"+want[0]+": error", want[1])
	}
	expect(t, len(loadFaults(farm(rig.Files{"extra/mod.toml": "optional_depends = ['zoo']", patch: patchOf("zoo:data/x", `set.a = 1`)}))), 0)
}

func TestAPatchOfDataIsBlamedForBreakingAScript(t *testing.T) {
	const patch = "extra/patches/p.toml"
	expectOneFault(t, farm(rig.Files{
		"base/nodes/n.lua": `assert(bt.data("wild/species").wolf.speed == 3)`,
		patch:              patchOf("data/wild/species", `set.bear = {}`, `path = "wolf", remove = true`),
	}), patch+":4:18: error", "after this change, at base/nodes/n.lua:1")
	// A script that needs the patch keeps its own faults.
	expectOneFault(t, farm(rig.Files{
		"extra/nodes/n.lua": "assert(bt.data('wild/species').bear)\nerror('oops')",
		patch:               patchOf("data/wild/species", `set.bear = {}`),
	}), "extra/nodes/n.lua:2", "oops")
}

func TestTwoModsThatSetOneValueAreWarned(t *testing.T) {
	both := func(first, second string) rig.Files {
		return farm(rig.Files{"extra/patches/p.toml": patchOf("data/wild/species", first), "more/patches/p.toml": patchOf("data/wild/species", second)})
	}
	const speed, at, words = `path = "wolf", set.speed = 4`, "more/patches/p.toml:3:", `warning: the mods "extra" (at extra/patches/p.toml:3:`
	expectOneFault(t, both(speed, speed), at, words)
	expectOneFault(t, both(speed, `set.wolf = {}`), at, words)
	expectOneFault(t, both(`path = "wolf.eats", append = "a"`, `path = "wolf.eats", replace = []`), at, words)
	expect(t, len(loadFaults(both(speed, `path = "wolf", set.size = 4`))), 0)
	expect(t, len(loadFaults(both(`path = "wolf.eats", append = "a"`, `path = "wolf.eats", append = "b"`))), 0)
}

func FuzzPatchesOfDocuments(f *testing.F) {
	f.Add(patchOf("scenes/main", `path = "actors.1.props", set.a = 1`, `path = "actors.cow", insert_after = { at = [2, 0] }`))
	f.Add(patchOf("data/wild/species", `path = '"a.b".c', replace = [1]`, `path = "packs.north", remove = true`))
	f.Fuzz(func(t *testing.T, patch string) { loadsSoundly(t, farm(rig.Files{"extra/patches/p.toml": patch})) })
}
