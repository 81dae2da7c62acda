package mods_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/tests/internal/rig"
)

func edits(list ...string) string { return "edit = [\n{ " + strings.Join(list, " },\n{ ") + " }]" }

func guardOf(mods *btlua.Mods) *host.Tree { return must(mods.Library().Tree("base", "guard")) }

// outline lists the labels below the root, in execution order.
func outline(tree *host.Tree) string {
	var labels []string
	for _, n := range tree.Nodes[1:] {
		labels = append(labels, n.Label())
	}
	return strings.Join(labels, " ")
}

func TestEdits(t *testing.T) {
	const (
		fight    = "Blackboard fight Wait Wait "
		log      = `{ type = "Log", name = "new", text = "" }`
		cooldown = `{ type = "Cooldown", name = "new", seconds = 1 }`
		service  = `{ type = "OnMessage", name = "new", message = "m", into = "alarm" }`
	)
	for edit, want := range map[string]string{
		`node = "yawn", insert_before = ` + log:                         fight + "tired Cooldown rest OnMessage new yawn",
		`node = "rest/yawn", insert_after = ` + log:                     fight + "tired Cooldown rest OnMessage yawn new",
		`node = "brain/rest", append_child = ` + log:                    fight + "tired Cooldown rest OnMessage yawn new",
		`node = "rest", replace = ` + log:                               fight + "new",
		`node = "brain", replace = ` + log:                              "new",
		`node = "rest", remove = true`:                                  strings.TrimSpace(fight),
		`node = "yawn", add_decorator = ` + cooldown:                    fight + "tired Cooldown rest OnMessage new yawn",
		`node = "rest", add_service = ` + service:                       fight + "tired Cooldown rest OnMessage new yawn",
		`node = "rest", service = "OnMessage", replace = ` + service:    fight + "tired Cooldown rest new yawn",
		`node = "rest", decorator = "tired", remove = true`:             fight + "Cooldown rest OnMessage yawn",
		`node = "rest", decorator = "Cooldown#1", remove = true`:        fight + "tired rest OnMessage yawn",
		`node = "rest", decorator = "Or", append_child = ` + cooldown:   fight + "tired Cooldown new rest OnMessage yawn",
		`node = "brain/rest/tired", insert_before = ` + cooldown:        fight + "new tired Cooldown rest OnMessage yawn",
		`node = "Wait#2", set = { name = "new" }`:                       "Blackboard fight Wait new tired Cooldown rest OnMessage yawn",
		`node = "Wait", optional = true, remove = true`:                 fight + "tired Cooldown rest OnMessage yawn",
		`node = "rest", service = "No", optional = true, remove = true`: fight + "tired Cooldown rest OnMessage yawn",
	} {
		t.Run(edit, func(t *testing.T) { expect(t, outline(guardOf(rig.Load(t, patched(edits(edit))))), want) })
	}
}

func TestAnEditFindsWhatEarlierOnesLeft(t *testing.T) {
	mods := rig.Load(t, patched(edits(
		`node = "yawn", set = { name = "sigh" }`,
		`node = "fight", replace = { type = "Log", name = "yawn", text = "" }`,
		`node = "rest", decorator = "Or", append_child = { type = "Cooldown", name = "late", seconds = 1 }`,
		`node = "brain/rest/late", set = { name = "later" }`,
		`node = "tired", remove = true`,
		`node = "yawn", add_decorator = { type = "Cooldown", name = "tired", seconds = 1 }`,
		`node = "brain/yawn/tired", insert_after = { type = "Cooldown", name = "last", seconds = 1 }`,
		`node = "rest/sigh", insert_before = { type = "Wait" }`,
		`node = "Wait", set = { name = "nap" }`)))
	expect(t, outline(guardOf(mods)), "tired last yawn Cooldown later rest OnMessage nap sigh")
}

func TestEveryPathFindsItsNode(t *testing.T) {
	files := patched("")
	files["base/trees/guard.toml"] = `[root]
		type = "Sequence"
		decorators = [{ type = "ForceSuccess", name = "a" }]
		children = [
			{ type = "Wait", name = "a", decorators = [{ type = "Not", of = [{ type = "Cooldown" }] }, { type = "Cooldown" }] },
			{ type = "Wait", name = "a" }, { type = "Wait", name = "a#2" }, { type = "Wait", name = 'x/y\z' }]`
	mods := rig.Load(t, files)
	for i, n := range guardOf(mods).Nodes {
		patch := "tree = 'guard'\n" + edits("node = '"+n.Path()+"', set = { note = 'here' }")
		expect(t, guardOf(must(mods.With(map[string]string{"patches/p.toml": patch}))).Nodes[i].Note, "here")
	}
}

func TestAPatchUsesTheNamesOfItsOwnMod(t *testing.T) {
	files := patched(edits(`node = "first", set = { tree = "act" }`, `node = "second", set = { type = "Say" }`, `node = "third", insert_after = "own"`) +
		"\n[nodes.own]\ntype = 'RunBehavior'\ntree = 'act'")
	maps.Copy(files, rig.Files{
		"base/trees/guard.toml": `root = { type = "Sequence", children = [{ type = "RunBehavior", name = "first", tree = "act" },
			{ type = "Log", name = "second", text = "hi" }, { type = "RunBehavior", name = "third", tree = "act" }] }`,
		"base/trees/act.toml": says("base"), "extra/trees/act.toml": says("extra"),
		"extra/nodes/say.lua": `bt.task("Say", { text = "" }).ReceiveExecute = function(self) print(self.text .. "!") return true end`,
	})
	expect(t, spoken(run(t, rig.Load(t, files), "guard")), "extra, hi!, base, extra")
}

func TestTheLaterModWinsWithAWarning(t *testing.T) {
	files := patched(edits(`node = "yawn", set = { text = "extra" }`) + "\nblackboard = { alarm = { type = 'bool', default = true } }")
	files["more/mod.toml"] = onBase
	files["more/patches/p.toml"] = "tree = 'guard'\n" + edits(`node = "yawn", set = { text = "$alarm" }`, `node = "fight", remove = true`) +
		"\nblackboard = { alarm = 'bool' }"
	mods := rig.Load(t, files)
	expect(t, spoken(run(t, mods, "guard")), "true")
	expectFaults(t, mods.Warnings(), `more/patches/p.toml:3:26: warning: the mods "extra" (at extra/patches/p.toml:3:26) and "more" `+
		`both set "text" of "brain/rest/yawn"; "more" loads later, so it wins`)
}

func TestPatchesOfASubtreesArguments(t *testing.T) {
	files := func(edit string) rig.Files {
		files := patched(edits(edit))
		files["base/trees/guard.toml"] = `root = { type = "RunBehavior", name = "call", tree = "act", with = { a = "one", b = "two" } }`
		files["base/trees/act.toml"] = `blackboard = { a = { type = "string", default = "none" }, b = "string" }
			root = { type = "Sequence", children = [{ type = "Log", name = "first", text = "$a" }, { type = "Log", text = "$b" }] }`
		return files
	}
	both := files(`node = "call", set.with.b = "three"`)
	expect(t, spoken(run(t, rig.Load(t, both), "guard")), "one, three")
	both["more/mod.toml"], both["more/patches/p.toml"] = onBase, "tree = 'guard'\n"+edits(`node = "call", set.with.a = "four"`)
	mods := rig.Load(t, both)
	expect(t, spoken(run(t, mods, "guard")), "four, three")
	expectFaults(t, mods.Warnings())

	expect(t, spoken(run(t, rig.Load(t, files(`node = "call", set = { tree = "act", with.b = "three" }`)), "guard")), "none, three")
	expectFaults(t, faultsOf(btlua.Load(files(`node = "first", remove = true`).FS())),
		`extra/patches/p.toml:3:10: error: the tree "base:guard" has no node "first"; the tree "base:act" has one, and needs a patch of its own`)
}

func TestWhichTreesAPatchMayTouch(t *testing.T) {
	files := patched("")
	files["extra/mod.toml"] = ""
	expectFaults(t, faultsOf(btlua.Load(files.FS())), `extra/patches/p.toml:1:8: error: the tree "guard" is in the mod "base", which ...`)
	expectFaults(t, faultsOf(btlua.Load(rig.Files{
		"mod.toml":       `optional_depends = ["base"]`,
		"patches/a.toml": "tree = 'guard'\n" + edits(`node = "x", replace = { type = "OfBase" }`),
		"patches/b.toml": "tree = 'base:guard'", "patches/c.toml": "tree = 'other:guard'",
	}.FS())), `patches/c.toml:1:8: error: unknown tree "other:guard": no mod "other" is loaded`)
}

func TestFaultsOfPatches(t *testing.T) {
	const harmless, after = `node = "yawn", set = { text = "" }`, "error: after this change, at base/trees/guard.toml:"
	for edit, want := range map[string]string{
		`node = "rset", remove = true`:                         `10: error: the tree "base:guard" has no node "rset"; did you mean "rest"?`,
		`node = "fight/yawn", remove = true`:                   `10: error: ...; did you mean "brain/rest/yawn"?`,
		`node = "Wait", remove = true`:                         `10: error: "Wait" matches 2 nodes ...: "brain/fight/Wait" or "brain/fight/Wait#2"`,
		`node = "rest", decorator = "Cooldown", remove = true`: `30: error: "Cooldown" matches 2 ... "tired#1" or "Cooldown#1"`,
		`node = "rest", service = "Sight", remove = true`:      `28: error: "brain/rest" has no service "Sight"; it has "OnMessage"`,
		`node = "brain", remove = true`:                        `19: error: remove cannot be used on "brain": it is the root, ...`,
		`node = "rest"`:                                        `10: error: this edit does nothing; ...`,
		`node = "rest", remvoe = true`:                         `18: error: an edit has no setting "remvoe"; did you mean "remove"?`,
		`node = "rest", set = {}, remove = true`:               `28: error: an edit does one thing, ...`,
		`node = "rest", set = { children = [] }`:               `26: error: "children" cannot be set, ...`,
		`node = "yawn", set = { txet = "" }`:                   `26: error: Log has no parameter "txet"; did you mean "text"?`,
		`node = "Wait#2", remove = true`:                       "20: " + after + "7:...this one has 1",
		`node = "yawn", set = { type = "Wait" }`:               "18: " + after + "15:...",
		`node = "brain", set = { type = "Sequence" }`:          "19: " + after + "9:...put the branch under a Selector",
	} {
		faults := faultsOf(btlua.Load(patched(edits(`node = "rest", set = { note = "" }`, edit, `node = "tired", set = { seconds = 3 }`)).FS()))
		expectFaults(t, faults, "extra/patches/p.toml:4:"+want)
	}
	expectFaults(t, faultsOf(btlua.Load(patched("blackboard = { alarm = 'int' }").FS())),
		`extra/patches/p.toml:2:24: error: the key "alarm" has the type "int" here, but "bool" at base/trees/guard.toml:3:1; ...`)

	files := patched(edits(harmless))
	files["base/trees/guard.toml"] = strings.Replace(guard, "seconds = 2 }]", "secnds = 2 }]", 1)
	expectFaults(t, faultsOf(btlua.Load(files.FS())), `base/trees/guard.toml:10:...did you mean "seconds"?`)
}

func TestAPatchIsBlamedForBreakingAnother(t *testing.T) {
	files := patched(edits(`node = "brain", append_child = { type = "Wait", name = "nap", seconds = 1 }`))
	files["more/mod.toml"] = onBase
	files["more/patches/p.toml"] = "tree = 'guard'\n" + edits(`node = "nap", set = { type = "Log", text = "" }`)
	expectFaults(t, faultsOf(btlua.Load(files.FS())), "more/patches/p.toml:3:17: error: after this change, at extra/patches/p.toml:3:...")
}

func TestLimitsHoldAfterPatching(t *testing.T) {
	doubling := "tree = 'guard'\n" + edits(`node = "rest", append_child = "n14"`) + "\n[nodes]\nn0 = { type = 'Wait' }\n"
	for i := 1; i <= 14; i++ {
		doubling += fmt.Sprintf("n%d = { type = 'Sequence', children = ['n%d', 'n%[2]d'] }\n", i, i-1)
	}
	files := patched("")
	files["extra/patches/p.toml"], files["extra/patches/q.toml"] = doubling, doubling
	expectFaults(t, faultsOf(btlua.Load(files.FS())), `extra/patches/q.toml:3:18: error: with this edit the tree "base:guard" has more than 65000 nodes, ...`)

	nesting := []string{`node = "rest", append_child = { type = "Sequence", name = "n0" }`}
	for i := range ast.MaxDepth - 2 {
		nesting = append(nesting, fmt.Sprintf(`node = "n%d", append_child = { type = "Sequence", name = "n%d" }`, i, i+1))
	}
	nesting = append(nesting, `node = "n198", append_child = { type = "Wait" }`)
	expectFaults(t, faultsOf(btlua.Load(patched(edits(nesting...)).FS()))[:1], "extra/patches/p.toml:201:...more than 200 deep, which is the limit")

	many := slices.Repeat([]string{`node = "rest", set = { note = "" }`}, 2001)
	expectFaults(t, faultsOf(btlua.Load(patched(edits(many...)).FS())), "extra/patches/p.toml:1:8: ...more than 2000 edits, which is the limit")
}

func TestBriberyChangesTheHeist(t *testing.T) {
	story := func(dirs ...string) string {
		mods := must(btlua.LoadDirs(dirs))
		expectFaults(t, mods.Warnings())
		r := &rig.Rig{}
		r.Host = must(must(mods.Scene("main")).Start(btlua.SceneOptions{Options: btlua.Options{
			Seed: 1, Trace: func(e *trace.Event) { r.Events = append(r.Events, *e) },
		}}))
		r.StepTo(3600)
		return spoken(r.Events)
	}
	honest, bribed := story("../../scripts/heist"), story("../../scripts/bribery", "../../scripts/heist")
	for _, line := range []string{"Fifty crowns say", "It must have been a cat"} {
		if strings.Contains(honest, line) || !strings.Contains(bribed, line) {
			t.Errorf("only the patched story should have %q:\n%s\n%s", line, honest, bribed)
		}
	}
}
