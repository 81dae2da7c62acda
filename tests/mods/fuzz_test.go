package mods_test

import (
	"io/fs"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tests/internal/rig"
)

// loadsSoundly demands a verdict that agrees with the faults, a file for each
// fault, and trees that can run if there was no error.
func loadsSoundly(t *testing.T, files rig.Files) {
	mods, err := btlua.Load(files.FS())
	faults := faultsOf(mods, err)
	expect(t, faults.HasErrors(), err != nil)
	for _, fault := range faults {
		if fault.File == "" {
			t.Errorf("no file is named: %v", fault)
		}
	}
	if err == nil {
		for _, tree := range mods.Library().Trees() {
			run(t, mods, tree.String())
		}
	}
}

func FuzzManifests(f *testing.F) {
	f.Add(`depends = ["base"]`, "name = 'c'\nversion = '1'\noptional_depends = ['extra', 'x']")
	f.Add(`depends = ["more", "extra"]`, `depends = ["extra"]`)
	f.Fuzz(func(t *testing.T, extra, more string) {
		files := patched("")
		files["extra/mod.toml"], files["more/mod.toml"] = extra, more
		loadsSoundly(t, files)
	})
}

func FuzzPatches(f *testing.F) {
	f.Add(edits(`node = "fight/Wait#2", remove = true`, `node = "rest", decorator = "Or", append_child = "n"`) + "\n[nodes.n]\ntype = 'Loop'")
	f.Add(edits(`node = "yawn", set = { type = "Wait", name = "a" }`, `node = "brain", optional = true, replace = { type = "Wait" }`))
	f.Add("blackboard = { alarm = { default = true }, n = 'int' }\n" + edits(`node = "rest", service = "OnMessage", insert_after = { type = "Sight" }`))
	f.Fuzz(func(t *testing.T, patch string) { loadsSoundly(t, patched(patch)) })
}

func FuzzLoader(f *testing.F) {
	f.Add("base/trees/guard.toml", guard)
	f.Add("base/nodes/n.lua", `bt.task("Log", { text = "" }) error("x")`)
	f.Add("extra/scenes/s.toml", "rows = ['..']\nactors = [{ name = 'a', at = [0, 0], tree = 'guard', blackboard = { alarm = true } }]")
	f.Add("extra/queries/q.toml", "[generator]\ntype = 'Ring'")
	f.Add("more/Tree/x.toml.txt", "\xff\xfea\x00")
	f.Fuzz(func(t *testing.T, path, text string) {
		if !fs.ValidPath(path) || path == "." {
			t.Skip()
		}
		files := patched(edits(`node = "yawn", set = { text = "$alarm" }`))
		files[path] = text
		loadsSoundly(t, files)
	})
}
