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
