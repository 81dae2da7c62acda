package studio

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func waitsTree(seconds ...int) string {
	var items []string
	for _, s := range seconds {
		items = append(items, fmt.Sprintf("  { type = \"Wait\", seconds = %d },\n", s))
	}
	return `root = { type = "Sequence", children = [` + "\n" + strings.Join(items, "") + "] }\n"
}

func (r *editRig) look() draftView {
	r.t.Helper()
	return r.draftOf(r.send("GET", "m:t", ""))
}

// postOn sends an edit that was planned on a view.
func (r *editRig) postOn(view draftView, format string, args ...any) *httptest.ResponseRecorder {
	return r.send("POST", "", fmt.Sprintf(`{"tree": "m:t", "revision": %d, "action": "edit", "edit": %s}`, view.Revision, fmt.Sprintf(format, args...)))
}

func (r *editRig) wantConflict(reply *httptest.ResponseRecorder, cause string) {
	r.t.Helper()
	if reply.Code != http.StatusConflict || !strings.Contains(reply.Body.String(), cause) {
		r.t.Errorf("got %d %.300s, want a conflict with %q", reply.Code, reply.Body, cause)
	}
}

func childIDs(view draftView) (ids []string) {
	for _, child := range view.Tree.Root.Children {
		ids = append(ids, child.ID)
	}
	return ids
}

func TestIdenticalNodesKeepTheirIDs(t *testing.T) {
	r, path := newEditRig(t, waitsTree(1, 1, 1))
	ids := childIDs(r.look())
	a, b, c := ids[0], ids[1], ids[2]
	want := func(view draftView, want ...string) {
		t.Helper()
		if got := childIDs(view); !slices.Equal(got, want) || a == b || b == c {
			t.Fatalf("the ids are %q, want %q", got, want)
		}
	}
	want(r.do(fmt.Sprintf(`{"op": "delete", "node": %q}`, b)), a, c)
	want(r.do("undo"), a, b, c)
	want(r.do("redo"), a, c)
	added := r.do(`{"op": "add", "parent": "Sequence", "index": 0, "type": "Wait", "fields": {"seconds": "1"}}`)
	d := childIDs(added)[0]
	if want(added, d, a, c); slices.Contains(ids, d) {
		t.Errorf("the new node has the old id %s", d)
	}
	want(r.do(fmt.Sprintf(`{"op": "set", "node": %q, "field": "seconds", "value": "2"}`, a)), d, a, c)
	want(r.do(fmt.Sprintf(`{"op": "move", "node": %q, "parent": "Sequence", "index": 0}`, c)), c, d, a)
	want(r.do("save"), c, d, a)
	putEditedFile(t, path, "# a comment\n"+waitsTree(1, 1, 3))
	want(r.look(), c, d, a)

	// Nothing tells which of two equal nodes a text editor has deleted.
	putEditedFile(t, path, waitsTree(1, 3))
	if now := childIDs(r.look()); now[0] == c || now[0] == d || now[1] != a {
		t.Errorf("the ids are %q after %q", now, []string{c, d, a})
	}
}

func TestALateEditMeansWhatItMeantOrIsRefused(t *testing.T) {
	r, path := newEditRig(t, waitsTree(1, 2, 3))
	old := r.look()
	ids := childIDs(old)
	r.do(`{"op": "delete", "node": "Sequence/Wait"}`)
	const set = `{"op": "set", "node": %q, "field": "seconds", "value": "%d"}`
	const add = `{"op": "add", "parent": "Sequence", "index": %d, "type": "Wait", "fields": {"seconds": "9"}}`
	r.draftOf(r.postOn(old, set, "Sequence/Wait#2", 20))
	r.draftOf(r.postOn(old, add, 2))
	r.draftOf(r.postOn(old, set, ids[2], 30))
	r.wantConflict(r.postOn(old, set, ids[0], 5), "deleted or replaced")
	r.wantConflict(r.postOn(old, set, ids[1], 5), "has been set to 20 meanwhile")
	r.wantConflict(r.postOn(old, `{"op": "delete", "node": %q}`, ids[1]), "changed meanwhile")
	r.wantConflict(r.postOn(old, add, 0), "no longer there")
	r.wantConflict(r.send("POST", "", fmt.Sprintf(`{"tree": "m:t", "revision": %d, "action": "undo"}`, old.Revision)), "changed elsewhere")

	r.editor = newEditor(r) // the studio starts again
	r.look()
	r.wantConflict(r.postOn(old, set, "Sequence/Wait", 5), "has changed since")
	r.wantConflict(r.postOn(r.look(), set, ids[1], 5), "no longer in the tree")
	r.do("save")
	r.wantOnDisk(path, waitsTree(20, 9, 30))
}

func TestDiscardWorksWhileTheFileIsInvalid(t *testing.T) {
	r, path := newEditRig(t, waitsTree(1, 2))
	r.do(`{"op": "set", "node": "Sequence/Wait", "field": "seconds", "value": "10"}`)
	putEditedFile(t, path, "root = ")
	if view := r.do("discard"); view.Dirty || len(view.Faults) == 0 || view.Tree.Root.Locked == "" {
		t.Errorf("after discarding: %+v", view)
	}
	if view := r.do("undo"); len(view.Conflicts) != 1 {
		t.Errorf("after undoing that: %+v", view)
	}
	putEditedFile(t, path, waitsTree(1, 20))
	r.do("save")
	r.wantOnDisk(path, waitsTree(10, 20))
}

func TestAGameWithOldTreesIsToldUntilItReloads(t *testing.T) {
	r, path := newEditRig(t, waitsTree(1, 2))
	other := filepath.Join(filepath.Dir(path), "other.toml")
	putEditedFile(t, other, "root = ")
	if view := r.do(`{"op": "set", "node": "Sequence/Wait", "field": "secnds", "value": "10"}`); !view.Blocked {
		t.Error("the draft's own error does not block it")
	}
	r.do("undo")
	r.do(`{"op": "set", "node": "Sequence/Wait", "field": "seconds", "value": "10"}`)
	r.do("save")
	r.wantOnDisk(path, waitsTree(10, 2))
	if told := r.look().Problems; len(told) != 1 || !strings.Contains(told[0], "old trees: trees/other.toml:1") {
		t.Errorf("the problems are %q", told)
	}
	putEditedFile(t, other, waitsTree(1))
	if err := r.reload(t.Context()); err != nil || len(r.look().Problems) > 0 {
		t.Errorf("after a reload (%v): %q", err, r.look().Problems)
	}
}

func TestASaveLeavesAModAbleToLoadAlone(t *testing.T) {
	dir := t.TempDir()
	putEditedFile(t, filepath.Join(dir, "m", "trees", "t.toml"), waitsTree(1, 2))
	putEditedFile(t, filepath.Join(dir, "addon", "mod.toml"), "depends = ['m']")
	putEditedFile(t, filepath.Join(dir, "addon", "patches", "p.toml"), "tree = 'm:t'\n[blackboard]\npause = 'float'\n")
	r := editRigOn(t, dir)
	view := r.do(`{"op": "set", "node": "Sequence/Wait", "field": "seconds", "value": "'$pause'"}`)
	if faults := view.Tree.Root.Children[0].Faults; len(faults) != 1 || !view.Blocked {
		t.Errorf("the node has the faults %v", faults)
	}
	r.refuses("save", http.StatusConflict, "when m is loaded with just its dependencies")
	r.wantOnDisk(filepath.Join(dir, "m", "trees", "t.toml"), waitsTree(1, 2))
}
