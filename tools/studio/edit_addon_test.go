package studio

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

const baseTree = `root = { type = "Sequence", name = "top", children = [
  { type = "Wait", name = "rest", seconds = 2, note = "calm", decorators = [{ type = "Cooldown", seconds = 3 }] },
  { type = "Log", name = "say", text = "hi" },
  { type = "Wait", seconds = 7 },
] }
`

// addonRig has the tree m:t, a mod "addon" that depends on m, and more files.
func addonRig(t *testing.T, files map[string]string) (r *editRig, dir string) {
	dir = t.TempDir()
	putEditedFile(t, filepath.Join(dir, "m", "trees", "t.toml"), baseTree)
	putEditedFile(t, filepath.Join(dir, "addon", "mod.toml"), "depends = ['m']")
	for name, text := range files {
		putEditedFile(t, filepath.Join(dir, name), text)
	}
	return editRigOn(t, dir), dir
}

func setting(node, field, value string) string {
	return fmt.Sprintf(`{"op": "set", "node": %q, "field": %q, "value": %s}`, node, field, value)
}

func TestClearingAFieldTakesThePatchsSettingBack(t *testing.T) {
	r, _ := addonRig(t, nil)
	r.in("addon", "m:t", setting("top/rest", "seconds", `"9"`))
	r.in("addon", "m:t", setting("top/rest", "note", `"'wild'"`))
	fields := r.in("addon", "m:t", setting("top/rest", "seconds", "null")).Tree.Root.Children[0].Fields
	if fields["seconds"] != "2" || !strings.Contains(fields["note"], "wild") {
		t.Errorf("the fields are %v", fields)
	}
	if view := r.in("addon", "m:t", setting("top/rest", "note", "null")); view.Dirty || view.Tree.Root.Children[0].Note != "calm" || view.Select != "top/rest" {
		t.Errorf("the drafts are %v, and the node is %+v", view.Files, view.Tree.Root.Children[0])
	}
}

func restoring(node string, index int) string {
	return fmt.Sprintf(`{"op": "restore", "node": %q, "index": %d}`, node, index)
}

func TestARemovedBranchIsRestored(t *testing.T) {
	r, _ := addonRig(t, nil)
	r.in("addon", "m:t", `{"op": "delete", "node": "top/rest/Cooldown"}`)
	if view := r.in("addon", "m:t", restoring("top/rest", 0)); view.Dirty || view.Select != "top/rest/Cooldown" {
		t.Errorf("the drafts are %v, and %q is selected", view.Files, view.Select)
	}
	r.in("addon", "m:t", `{"op": "delete", "node": "top/say"}`)
	old := r.in("addon", "m:t", `{"op": "delete", "node": "top/Wait"}`)
	r.refuses(restoring("top", 0), 400, `work in the mod \"addon\"`)
	r.refuses(restoring("top", 2), 400, "index 2")
	r.refuses(restoring("top", -1), 400, "index -1")
	if view := r.in("addon", "m:t", restoring("top", 0)); view.Select != "top/say" || len(view.Tree.Root.Children) != 2 {
		t.Errorf("%q is selected, among %d children", view.Select, len(view.Tree.Root.Children))
	}
	r.wantConflict(r.postOn(old, "%s", restoring("top", 0)), "changed meanwhile")
	if view := r.in("addon", "m:t", restoring("top", 0)); view.Dirty {
		t.Errorf("the drafts are %v", view.Files)
	}
}

func TestAReplacedBranchIsRestoredBesideWhatThePatchAdds(t *testing.T) {
	const beside = "\n[[edit]]\nnode = %q\ninsert_after = { type = \"Wait\", name = \"after\" }\n"
	r, dir := addonRig(t, map[string]string{
		"addon/trees/heir.toml": "extends = 't'\n",
		"addon/patches/t.toml": `tree = "t"

[[edit]]
node = "say"
replace = { type = "Log", name = "shout", text = "HI" }

[[edit]]
node = "shout"
set = { text = "HO" }
` + fmt.Sprintf(beside, "shout"),
	})
	reply := r.send("POST", "", `{"tree": "addon:heir", "action": "edit", "edit": `+restoring("top/shout", 0)+`}`)
	if !strings.Contains(reply.Body.String(), "a tree that this one extends") {
		t.Errorf("got %d %.300s", reply.Code, reply.Body)
	}
	if view := r.in("addon", "m:t", restoring("top/shout", 0)); view.Select != "top/say" {
		t.Errorf("%q is selected", view.Select)
	}
	r.do("save")
	r.wantOnDisk(filepath.Join(dir, "addon/patches/t.toml"), "tree = \"t\"\n"+fmt.Sprintf(beside, "say"))
}

func TestALateSettingInAPatchIsRefusedWithTheOtherValue(t *testing.T) {
	r, _ := addonRig(t, nil)
	old := r.in("addon", "m:t", setting("top/say", "note", `"'loud'"`))
	late := func(edit string) string {
		return fmt.Sprintf(`{"tree": "m:t", "mod": "addon", "revision": %d, "action": "edit", "edit": %s}`, old.Revision, edit)
	}
	r.in("addon", "m:t", setting("top/rest", "seconds", `"9"`))
	r.in("addon", "m:t", setting("top/say", "note", "null"))
	r.wantConflict(r.send("POST", "", late(setting("top/rest", "seconds", `"4"`))), "has been set to 9 meanwhile")
	r.wantConflict(r.send("POST", "", late(setting("top/say", "note", `"'soft'"`))), "has been cleared meanwhile")
	if rest := r.draftOf(r.send("POST", "", late(setting("top/rest", "note", `"'wild'"`)))).Tree.Root.Children[0]; rest.Fields["seconds"] != "9" {
		t.Errorf("the fields are %v", rest.Fields)
	}
}

func TestASubtreeWithAnErrorCanBeOpened(t *testing.T) {
	r, _ := addonRig(t, map[string]string{
		"addon/trees/fixed.toml":   `root = { type = "RunBehavior", tree = "t" }`,
		"addon/trees/dynamic.toml": `root = { type = "RunBehaviorDynamic", tag = "job", tree = "t" }`,
	})
	r.do(setting("top/rest", "secnds", `"1"`))
	for _, caller := range []string{"addon:fixed", "addon:dynamic"} {
		if view := r.draftOf(r.send("GET", caller, "")); !view.Blocked || view.Tree.Root.Subtree != "m:t" {
			t.Errorf("with the faults %v the subtree of %s is %q", view.Faults, caller, view.Tree.Root.Subtree)
		}
	}
}

func TestASaveTellsWrittenFilesFromDeletedOnes(t *testing.T) {
	r, _ := addonRig(t, map[string]string{"m/trees/spare.toml": baseTree})
	r.in("m", "m:spare", `{"op": "rename-tree", "to": "extra"}`)
	r.do(setting("top/rest", "seconds", `"1"`))
	if got := r.do("save").Notice; got != "Saved m/trees/extra.toml, m/trees/t.toml. Deleted m/trees/spare.toml. The game has reloaded the mods." {
		t.Errorf("the notice is %q", got)
	}
	r.in("m", "m:extra", `{"op": "delete-tree"}`)
	if got := r.do("save").Notice; got != "Deleted m/trees/extra.toml. The game has reloaded the mods." {
		t.Errorf("the notice is %q", got)
	}
}

func TestEditsFollowANodeThatGetsAnotherLabel(t *testing.T) {
	files := func(rest string) map[string]string {
		edit := func(node, what string) string { return fmt.Sprintf("\n[[edit]]\nnode = %q\n%s\n", node, what) }
		return map[string]string{
			"addon/patches/t.toml":    "tree = 't'\n" + edit(rest, "set = { seconds = 9 }") + edit("say", "set = { text = 'ho' }") + edit("top/Wait", "remove = true"),
			"addon/trees/second.toml": "extends = 'm:heir'\n" + edit(rest, "decorator = \"Cooldown\"\nremove = true"),
			"addon/patches/heir.toml": "tree = 'heir'\n" + edit(rest, "optional = true\nset = { note = 'n' }"),
			"m/trees/heir.toml":       "extends = 't'\n" + edit(rest, "set = { seconds = 1 }"),
			"m/trees/stranger.toml":   baseTree,
			"addon/patches/s.toml":    "tree = 'stranger'\n" + edit("rest", "remove = true"),
		}
	}
	r, dir := addonRig(t, files("rest"))
	view := r.do(setting("top/rest", "name", `"'nap'"`))
	if view.Blocked || view.Select != "top/nap" || len(view.Files) != 5 || !strings.Contains(view.Notice, "addon/trees/second.toml") {
		t.Errorf("%q is selected, with the drafts %v, the faults %v and the notice %q", view.Select, view.Files, view.Faults, view.Notice)
	}
	if view := r.do("undo"); view.Dirty {
		t.Errorf("undo left %v", view.Files)
	}
	r.do("redo")
	r.do("save")
	for name, want := range files("nap") {
		r.wantOnDisk(filepath.Join(dir, name), want)
	}
}

func TestEditsFollowANodeThatAPatchRenamesOrThatIsRetyped(t *testing.T) {
	const heir = "extends = 't'\n[[edit]]\nnode = %q\nremove = true\n[[edit]]\nnode = %q\nremove = true\n"
	r, dir := addonRig(t, map[string]string{"addon/trees/heir.toml": fmt.Sprintf(heir, "say", "top/Wait")})
	r.do(`{"op": "retype", "node": "top/Wait", "type": "Sequence"}`)
	r.in("addon", "m:t", setting("top/say", "name", `"'shout'"`))
	r.do("save")
	r.wantOnDisk(filepath.Join(dir, "addon/trees/heir.toml"), fmt.Sprintf(heir, "shout", "top/Sequence"))
	r.in("addon", "m:t", setting("top/shout", "name", "null"))
	r.do("save")
	r.wantOnDisk(filepath.Join(dir, "addon/trees/heir.toml"), fmt.Sprintf(heir, "say", "top/Sequence"))
}
