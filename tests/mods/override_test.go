package mods_test

import (
	"testing"

	"github.com/btlua/btlua/tests/internal/rig"
)

func TestADottedKeyChangesOneFieldOfANode(t *testing.T) {
	files := rig.Files{
		"base/nodes/n.lua": `bt.task("Loot", { loot = bt.table({}) }).ReceiveExecute = function(self)
			print(self.loot.gold .. self.loot.gems .. self.loot.bag.size .. self.loot.bag.kind) return true end`,
		"base/trees/t.toml":    `root = { type = "Loot", name = "n", loot = { gold = 1, gems = 2, bag = { size = 3, kind = "x" } } }`,
		"extra/mod.toml":       onBase,
		"more/mod.toml":        onBase,
		"extra/patches/p.toml": "tree = 't'\n" + edits(`node = "n", set = { loot.gold = 7 }`),
		"more/patches/p.toml":  "tree = 't'\n" + edits(`node = "n", set = { loot.bag.size = 9 }`),
	}
	mods := rig.Load(t, files)
	expectFaults(t, mods.Warnings())
	expect(t, spoken(run(t, mods, "t")), "729x")
	for _, clash := range []string{`loot.gold = 8`, `loot = { gold = 8 }`} {
		files["more/patches/p.toml"] = "tree = 't'\n" + edits(`node = "n", set = { `+clash+` }`)
		expectOneFault(t, files, "more/patches/p.toml:3", "loads later")
	}
}

func TestDottedKeysAndNewFieldsOfData(t *testing.T) {
	const at = "more/patches/p.toml"
	for edit, words := range map[string]string{
		`set = { wolf.eats = [] }`:                           "",
		`set = { wolf.speed2 = 1, bear = 1, boar = 2 }`:      "",
		`path = "wolf", optional = true, set = { seed = 1 }`: "",
		`set = { wolf.speed = 5 }`:                           `both set "wolf.speed"`,
		`set = { wolf = {} }`:                                `both set "wolf"`,
		`set = { packs.north.size = 1 }`:                     "with path",
		`path = "wolf", set = { east = 1 }`:                  `did you mean "eats"?`,
		`set = { wlof.speed = 1 }`:                           `did you mean "wolf"?`,
	} {
		files := farm(rig.Files{"extra/patches/p.toml": patchOf("data/wild/species", `set = { wolf.speed = 4 }`), at: patchOf("data/wild/species", edit)})
		if words == "" {
			expectFaults(t, faultsOf(rig.Load(t, files), nil))
		} else {
			expectOneFault(t, files, at+":3", words)
		}
	}
}

func TestADottedKeyKeepsTheTypeOfAKey(t *testing.T) {
	mods := rig.Load(t, kennel(rig.Files{
		"more/patches/b.toml": patchOf("blackboards/creature", `set = { blackboard.spare.default = 3 }`),
		"more/patches/t.toml": "tree = 'wolf'\n" + edits(`node = "hunt", set = { text = "$spare" }`),
	}))
	expect(t, spoken(run(t, mods, "wolf")), "howl, 3")
}

const pack = "blackboards = ['wolf']\nroot = { type = 'RunBehavior', name = 'member', tree = 'wolf' }"

func TestAnOverriddenDefaultCountsInSubtrees(t *testing.T) {
	const bark = "\nblackboard = { call = { default = 'bark' } }"
	for _, files := range []rig.Files{
		{"extra/trees/top.toml": "extends = 'pack'" + bark},
		{"extra/trees/top.toml": "extends = 'middle'", "extra/trees/middle.toml": "extends = 'pack'" + bark},
		{"extra/trees/top.toml": "extends = 'pack'\nblackboards = ['dog']", "extra/blackboards/dog.toml": "parent = 'wolf'" + bark},
		{"extra/trees/top.toml": "root = { type = 'RunBehavior', tree = 'pack' }", "extra/patches/p.toml": "tree = 'pack'" + bark},
	} {
		files["base/trees/pack.toml"] = pack
		mods := rig.Load(t, kennel(files))
		expectFaults(t, mods.Warnings())
		expect(t, spoken(run(t, mods, "top")), "bark, hunt")
	}
}

func TestTheWarningOfTwoDefaultsSaysWhichCounts(t *testing.T) {
	const both = "root = { type = 'Sequence', children = [{ type = 'RunBehavior', tree = 'deep' }, { type = 'RunBehavior', tree = 'dog' }] }"
	for _, c := range []struct{ top, words, heard string }{
		{"blackboards = ['wolf']\n" + both, "that default counts, as its tree runs this one", "howl, hunt, howl, hunt"},
		{both, "that default counts, as its tree comes first", "howl, hunt, howl, hunt"},
		{"blackboard = { call = 'string' }\n" + both, "neither default counts", ", hunt, , hunt"},
	} {
		files := kennel(rig.Files{
			"extra/trees/top.toml":  c.top,
			"extra/trees/deep.toml": "root = { type = 'RunBehavior', tree = 'wolf' }",
			"extra/trees/dog.toml":  "extends = 'wolf'\nblackboard = { call = { default = 'bark' } }",
		})
		expectOneFault(t, files, "extra/trees/dog.toml:2", c.words)
		expect(t, spoken(run(t, rig.Load(t, files), "top")), c.heard)
	}
}

func TestAMissInASubtreeOfATreeThatExtends(t *testing.T) {
	expectOneFault(t, kennel(rig.Files{
		"base/trees/pack.toml": pack,
		"extra/trees/top.toml": "extends = 'pack'\n" + edits(`node = "hunt", remove = true`),
	}), "extra/trees/top.toml:3", `"base:wolf" has one, so extend that too`)
}
