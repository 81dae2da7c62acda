package studio

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua"
)

// modsRig is an editor of a copy of the demo and its add-on.
func modsRig(t *testing.T) *editRig {
	r, dir := &editRig{t: t}, t.TempDir()
	for _, mod := range []string{"heist", "bribery"} {
		if err := os.CopyFS(filepath.Join(dir, mod), os.DirFS("../../scripts/"+mod)); err != nil {
			t.Fatal(err)
		}
	}
	var err error
	if r.mods, err = btlua.LoadDirs([]string{filepath.Join(dir, "heist"), filepath.Join(dir, "bribery")}); err == nil {
		r.host, err = r.mods.NewHost(btlua.Options{})
	}
	if err != nil {
		t.Fatal(err)
	}
	r.editor = newEditor(r)
	return r
}

// in takes an action or an edit on a tree, for a mod.
func (r *editRig) in(mod, tree, step string) draftView {
	r.t.Helper()
	action := `"action": "edit", "edit": ` + step
	if !strings.HasPrefix(step, "{") {
		action = `"action": "` + step + `"`
	}
	return r.draftOf(r.send("POST", "", `{"tree": "`+tree+`", "mod": "`+mod+`", `+action+`}`))
}

func findView(n *nodeView, name string) *nodeView {
	if n.Name == name {
		return n
	}
	for _, below := range slices.Concat(n.Decorators, n.Services, n.Children) {
		if found := findView(below, name); found != nil {
			return found
		}
	}
	return nil
}

func TestPatchedDraftsAreDrawnAsTheyRun(t *testing.T) {
	r := modsRig(t)
	for _, tree := range r.mods.Library().Trees() {
		got := drawnRows(r.draftOf(r.send("GET", tree.String(), "")).Tree.Root, true)
		if want := drawnRows(viewOf(tree).Root, true); !slices.Equal(got, want) {
			t.Fatalf("%s is drawn as\n%s\nbut compiles to\n%s", tree, got, want)
		}
	}
	root := r.in("bribery", "heist:steal", `{"op": "set", "node": "`+findView(r.draftOf(r.send("GET", "heist:steal", "")).Tree.Root, "size_up").Path+
		`", "field": "txet", "value": "1"}`).Tree.Root
	if faults := findView(root, "size_up").Faults; len(faults) != 1 || !strings.HasPrefix(faults[0].File, "bribery/") {
		t.Errorf("the patched node has the faults %v", faults)
	}
	n := findView(root, "turn_the_key")
	if n.Mod != "bribery" || n.Locked != "" || len(n.Displaced) != 1 {
		t.Fatalf("with an error, the patch's node is %+v", n)
	}
	if lost := n.Displaced[0]; lost.By != "bribery" || lost.How != "replaced" || lost.Node.Name != "work_the_lock" || lost.Node.Mod != "heist" || lost.Node.Locked == "" {
		t.Errorf("it displaces %+v", lost)
	}
	if locked := findView(r.draftOf(r.send("GET", "heist:steal", "")).Tree.Root, "turn_the_key").Locked; !strings.Contains(locked, `work in "bribery"`) {
		t.Errorf("for heist it is locked with %q", locked)
	}
}

func TestTheRunningTreeTellsWhatIsWhose(t *testing.T) {
	r := modsRig(t)
	steal, _ := findTree(r.mods, "heist:steal")
	if n := findView(steal.Root, "turn_the_key"); n.Mod != "bribery" || len(n.Displaced) != 1 || findView(steal.Root, "size_up").Mod != "heist" {
		t.Errorf("the patch's node is %+v", n)
	}
	guard, _ := findTree(r.mods, "heist:guard")
	for _, key := range guard.Keys {
		if isAdded := slices.Contains([]string{"bribed", "crowns", "bribe_on_offer"}, key.Name); isAdded != (key.Mod == "bribery") || key.File == "" {
			t.Errorf("the key %+v", key)
		}
	}
}

func TestAModEditsOnlyWhatItDependsOn(t *testing.T) {
	r := modsRig(t)
	r.in("bribery", "heist:guard", `{"op": "extract", "node": "guard/look_away", "name": "idle"}`)
	reply := r.send("POST", "", `{"tree": "bribery:idle", "mod": "heist", "action": "edit",
		"edit": {"op": "set", "node": "look_away/count_coins", "field": "seconds", "value": null}}`)
	if !strings.Contains(reply.Body.String(), "does not depend on") {
		t.Errorf("got %d %.300s", reply.Code, reply.Body)
	}
}

func TestDecoratorsAddedToAnOrStayInIt(t *testing.T) {
	r, _ := newEditRig(t, editedTree)
	rows := r.do(`{"op": "add", "parent": "top/rest/Or", "index": 2, "type": "Chance"}`).Tree.Root.Children[0].Decorators
	if len(rows) != 3 || !slices.Contains(rows[2].Lines, "in Or") {
		t.Errorf("the last row is %+v", rows[len(rows)-1])
	}
}

func TestAnAddOnIsSavedAsPatches(t *testing.T) {
	r := modsRig(t)
	r.in("bribery", "heist:guard", `{"op": "set", "node": "guard/eyes", "field": "range", "value": "9"}`)
	r.in("bribery", "heist:guard", `{"op": "set", "node": "guard/eyes", "field": "interval", "value": null}`)
	r.in("bribery", "heist:guard", `{"op": "move", "node": "guard/look_away", "parent": "guard", "index": 0}`)
	r.in("bribery", "heist:guard", `{"op": "extract", "node": "guard/take_bribe", "name": "take_bribe"}`)
	copied, _ := json.Marshal(r.in("bribery", "heist:guard", `{"op": "copy", "node": "guard/look_away"}`).Copied)
	flee := r.draftOf(r.send("GET", "heist:flee", "")).Tree.Root.Path
	view := r.in("bribery", "heist:flee", `{"op": "paste", "node": "`+flee+`", "text": `+string(copied)+`}`)
	if view.Select != flee+"/look_away" {
		t.Errorf("after the paste %q is selected", view.Select)
	}
	var names []string
	for _, file := range view.Files {
		names = append(names, file.Name)
	}
	if got, want := strings.Join(names, " "), "bribery/patches/flee.toml bribery/patches/guard.toml bribery/trees/take_bribe.toml"; got != want {
		t.Errorf("the drafts are %s", got)
	}
	r.in("bribery", "heist:guard", "save")
	running, _ := findTree(r.host.Mods(), "heist:guard")
	if n := findView(running.Root, "take_bribe"); n.Subtree != "bribery:take_bribe" || len(n.Decorators) != 2 || running.Root.Children[0].Mod != "bribery" {
		t.Errorf("the game runs %+v", n)
	}
}

func TestUndoOfEveryNodeEditGivesBackTheBytes(t *testing.T) {
	r, path := newEditRig(t, editedTree)
	steps := []string{
		`{"op": "duplicate", "node": "top/rest"}`,
		`{"op": "retype", "node": "top", "type": "Sequence"}`,
		`{"op": "paste", "node": "top/rest", "text": "{ type = 'Log', text = 'hi' }"}`,
		`{"op": "extract", "node": "top/Log", "name": "greet"}`,
		`{"op": "cut", "node": "top/rest_2"}`,
	}
	for _, step := range steps {
		r.do(step)
	}
	r.do("save")
	r.wantOnDisk(filepath.Join(path, "../greet.toml"), "root = { type = \"Log\", text = 'hi' }\n")
	for range steps {
		r.do("undo")
	}
	r.do("save")
	r.wantOnDisk(path, editedTree)
	if _, err := os.Stat(filepath.Join(path, "../greet.toml")); err == nil {
		t.Error("the subtree's file is still there")
	}
}

func TestNodeEditsRefuseWhatWouldLoseSomething(t *testing.T) {
	r, _ := newEditRig(t, editedTree)
	for step, cause := range map[string]string{
		`{"op": "retype", "node": "top", "type": "Wait"}`:              "has children",
		`{"op": "retype", "node": "top/rest/Or", "type": "Chance"}`:    "holds decorators",
		`{"op": "retype", "node": "top/rest", "type": "Cooldown"}`:     "that a task can become",
		`{"op": "extract", "node": "top/rest", "name": "t"}`:           "already a tree",
		`{"op": "extract", "node": "top/rest", "name": "../x"}`:        "cannot name a tree",
		`{"op": "extract", "node": "top/rest/Or", "name": "x"}`:        "not a branch",
		`{"op": "cut", "node": "top"}`:                                 "root cannot",
		`{"op": "duplicate", "node": "top"}`:                           "root cannot",
		`{"op": "paste", "node": "top", "text": "a = 1\nhello there"}`: "line 2",
	} {
		r.refuses(step, http.StatusBadRequest, cause)
	}
	if r.draftOf(r.send("GET", "m:t", "")).Dirty {
		t.Error("a refused edit changed the draft")
	}
}

func TestRetypeKeepsWhatTheNewTypeHas(t *testing.T) {
	r, path := newEditRig(t, `root = { type = "Wait", name = "a", seconds = 2, decorators = [{ type = "Cooldown", seconds = 3 }] }`)
	r.do(`{"op": "retype", "node": "a/Cooldown", "type": "TimeLimit"}`)
	view := r.do(`{"op": "retype", "node": "a", "type": "Selector"}`)
	if faults := view.Tree.Root.Decorators[0].Faults; len(faults) != 1 || faults[0].Text != rootDecoratorWarning {
		t.Errorf("the root's decorator has the faults %v", faults)
	}
	r.do("save")
	r.wantOnDisk(path, `root = { type = "Selector", name = "a", decorators = [{ type = "TimeLimit", seconds = 3 }] }`)
}

func TestASubtreeGetsTheKeysThatItsBranchUsed(t *testing.T) {
	r, path := newEditRig(t, `root = { type = "Sequence", name = "a", children = [
  { type = "Increment", key = "mine", by = "$step" },
  { type = "Log", text = "$other" },
] }
blackboard = { mine = { type = "int", private = true }, step = { type = "int", default = 2 }, other = "int" }
`)
	r.do(`{"op": "extract", "node": "a/Increment", "name": "count"}`)
	if with := r.do("save").Tree.Root.Children[0].Fields["with"]; with != `{ mine = "$mine" }` {
		t.Errorf("it is run with %s", with)
	}
	r.wantOnDisk(filepath.Join(path, "../count.toml"), `root = { type = "Increment", key = "mine", by = "$step" }

[blackboard]
mine = { type = "int" }
step = { type = "int", default = 2 }
`)
}
