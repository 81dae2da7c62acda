package studio

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tests/randmod"
	"github.com/btlua/btlua/tools/internal/drafts"
)

// editRig is an editor on a fake editHost, which has one mod in a folder.
type editRig struct {
	t         *testing.T
	mods      *btlua.Mods
	host      *btlua.Host
	editor    http.Handler
	reloads   int
	reloadErr error
}

func (r *editRig) loaded(context.Context) (*btlua.Mods, error) { return r.host.Mods(), nil }

func (r *editRig) reload(context.Context) error {
	r.reloads++
	_, err := r.host.Reload(r.mods.Reread())
	return errors.Join(err, r.reloadErr)
}

func editRigOn(t *testing.T, dir string, options ...btlua.Option) *editRig {
	t.Helper()
	r := &editRig{t: t}
	var err error
	if r.mods, err = btlua.LoadDirs([]string{dir}, options...); err == nil {
		r.host, err = r.mods.NewHost(btlua.Options{})
	}
	if err != nil {
		t.Fatal(err)
	}
	r.editor = newEditor(r)
	return r
}

func putEditedFile(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		t.Fatal(err)
	}
}

const editedTree = `root = "top" # the root

[nodes.top]
type = "Selector"
children = ["rest", "rest"]

[nodes.rest]
type = "Wait"
seconds = 2 # long enough
decorators = [{ type = "Or", of = [{ type = "Chance", probability = 0.5 }] }]
`

func newEditRig(t *testing.T, text string) (r *editRig, path string) {
	dir := filepath.Join(t.TempDir(), "m")
	path = filepath.Join(dir, "trees", "t.toml")
	putEditedFile(t, path, text)
	return editRigOn(t, dir), path
}

func (r *editRig) send(method, tree, body string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(method, "/api/draft?tree="+tree, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	reply := httptest.NewRecorder()
	r.editor.ServeHTTP(reply, request)
	return reply
}

func (r *editRig) draftOf(reply *httptest.ResponseRecorder) (view draftView) {
	r.t.Helper()
	if err := json.Unmarshal(reply.Body.Bytes(), &view); err != nil || reply.Code != http.StatusOK {
		r.t.Fatalf("status %d: %s", reply.Code, reply.Body)
	}
	return view
}

// post takes an action, or an edit in JSON.
func (r *editRig) post(step string) *httptest.ResponseRecorder {
	if strings.HasPrefix(step, "{") {
		return r.send("POST", "", `{"tree": "m:t", "action": "edit", "edit": `+step+`}`)
	}
	return r.send("POST", "", fmt.Sprintf(`{"tree": "m:t", "action": %q}`, step))
}

func (r *editRig) do(step string) draftView {
	r.t.Helper()
	return r.draftOf(r.post(step))
}

func (r *editRig) refuses(step string, status int, cause string) {
	r.t.Helper()
	if reply := r.post(step); reply.Code != status || !strings.Contains(reply.Body.String(), cause) {
		r.t.Errorf("%s: got %d %s, want %d with %q", step, reply.Code, reply.Body, status, cause)
	}
}

func (r *editRig) wantOnDisk(path, want string) {
	r.t.Helper()
	if data, _ := os.ReadFile(path); string(data) != want {
		r.t.Errorf("the file has\n%s\nwant\n%s", data, want)
	}
}

func setSeconds(n int) string {
	return fmt.Sprintf(`{"op": "set", "node": "top/rest#2", "field": "seconds", "value": "%d"}`, n)
}

func TestDraftIsSavedAndReloaded(t *testing.T) {
	r, path := newEditRig(t, editedTree)
	if view := r.do(setSeconds(5)); !view.Dirty || !view.CanUndo || !strings.Contains(view.Notice, "2 places") {
		t.Errorf("after an edit: %+v", view)
	}
	r.wantOnDisk(path, editedTree)
	if view := r.do("save"); view.Dirty || r.reloads != 1 {
		t.Errorf("after %d reloads: %+v", r.reloads, view)
	}
	r.wantOnDisk(path, strings.Replace(editedTree, "= 2 #", "= 5 #", 1))
	if lines := viewOf(r.host.Library().Trees()[0]).Root.Children[0].Lines; !slices.Contains(lines, "seconds = 5") {
		t.Errorf("the host runs %q", lines)
	}
	if view := r.do("undo"); !view.Dirty || !view.CanRedo {
		t.Errorf("after an undo past the save: %+v", view)
	}
	r.reloadErr = errors.New("busy")
	if view := r.do("save"); view.Dirty || !strings.Contains(view.Notice, "did not reload the mods: busy") {
		t.Errorf("after a failed reload: %+v", view)
	}
	r.wantOnDisk(path, editedTree)
}

func TestFaultyDraftIsDrawnButNotSaved(t *testing.T) {
	r, path := newEditRig(t, editedTree)
	view := r.do(`{"op": "add", "parent": "top", "index": 0, "type": "Sequence"}`)
	if faults := view.Tree.Root.Children[0].Faults; view.Select != "top/Sequence" || len(faults) != 1 || faults[0].Severity != "warning" {
		t.Fatalf("selected %q with %v", view.Select, faults)
	}
	view = r.do(`{"op": "add", "parent": "top/Sequence", "index": 0, "type": "MoveTo"}`)
	parent := view.Tree.Root.Children[0]
	if faults := parent.Children[0].Faults; len(faults) != 1 || faults[0].Severity != "error" || len(parent.Faults) > 0 {
		t.Errorf("the task has %v and its parent %v", faults, parent.Faults)
	}
	for _, rest := range r.do(`{"op": "set", "node": "top/rest", "field": "secnds", "value": "1"}`).Tree.Root.Children[1:] {
		if len(rest.Faults) != 1 || rest.Fields["secnds"] != "1" || !slices.Contains(rest.Lines, "seconds = 2") {
			t.Errorf("a use of the faulty table: %+v", rest)
		}
	}
	r.refuses("save", http.StatusConflict, "with errors")
	r.wantOnDisk(path, editedTree)
	if view := r.do("discard"); view.Dirty || !view.CanUndo || len(view.Faults) > 0 || r.reloads > 0 {
		t.Errorf("after discarding: %+v", view)
	}
}

func TestDraftNeverOverwritesAnotherWrite(t *testing.T) {
	r, path := newEditRig(t, editedTree)
	r.do(setSeconds(5))
	theirs := strings.Replace(editedTree, "= 2 #", "= 7 #", 1)
	putEditedFile(t, path, theirs)
	r.refuses("save", http.StatusConflict, "changed on disk")
	r.wantOnDisk(path, theirs)
	if view := r.draftOf(r.send("GET", "m:t", "")); !view.Dirty {
		t.Errorf("the stale draft: %+v", view)
	}
	if got := r.do("discard").Tree.Root.Children[0].Fields["seconds"]; got != "7" {
		t.Errorf("after discarding, seconds is %s", got)
	}
}

func TestDraftHistoryIsBounded(t *testing.T) {
	r, _ := newEditRig(t, editedTree)
	for i := range drafts.MaxSteps + 2 {
		r.do(setSeconds(10 + i))
	}
	for range drafts.MaxSteps {
		r.do("undo")
	}
	r.refuses("undo", http.StatusConflict, "nothing to undo")
	if got := r.do("redo").Tree.Root.Children[0].Fields["seconds"]; got != "12" {
		t.Errorf("seconds is %s", got)
	}
	r.do(setSeconds(1))
	r.refuses("redo", http.StatusConflict, "nothing to redo")
}

// drawnRows has a row for each node that the compiler would number.
func drawnRows(n *nodeView, isRoot bool) (rows []string) {
	lines := slices.DeleteFunc(slices.Clone(n.Lines), func(line string) bool { return strings.HasPrefix(line, "in ") })
	rows = append(rows, fmt.Sprintln(n.Path, n.Kind, n.Order, n.First, n.Past, n.Aborts, n.Subtree, n.Line, lines))
	for _, below := range slices.Concat(n.Decorators, n.Services, n.Children) {
		unnumbered := isRoot && n.Kind == "composite" || slices.Contains([]string{"And", "Or", "Not"}, below.Type)
		if below.Kind != "decorator" || !unnumbered {
			rows = append(rows, drawnRows(below, false)...)
		}
	}
	return rows
}

func TestDraftsAreDrawnAsTheyCompile(t *testing.T) {
	rigs := []*editRig{editRigOn(t, "../../scripts/heist")}
	for seed := range uint64(8) {
		dir := filepath.Join(t.TempDir(), "random")
		if err := os.CopyFS(dir, randmod.New(seed).Files); err != nil {
			t.Fatal(err)
		}
		rigs = append(rigs, editRigOn(t, dir, btlua.Types(randmod.Types()...)))
	}
	for _, r := range rigs {
		for _, tree := range r.mods.Library().Trees() {
			got := drawnRows(r.draftOf(r.send("GET", tree.String(), "")).Tree.Root, true)
			if want := drawnRows(viewOf(tree).Root, true); !slices.Equal(got, want) {
				t.Fatalf("%s is drawn as\n%s\nbut compiles to\n%s", tree, got, want)
			}
		}
	}
}

func TestDraftPlacesNodesByTheirKind(t *testing.T) {
	r, path := newEditRig(t, editedTree)
	r.do(`{"op": "add", "parent": "top/rest", "index": 9, "type": "Cooldown", "fields": {"seconds": "1"}}`)
	r.do(`{"op": "move", "node": "top/rest/Cooldown", "parent": "top/rest", "index": 1}`)
	r.do(`{"op": "move", "node": "top/rest/Chance", "parent": "top/rest", "index": 0}`)
	r.do(`{"op": "set", "node": "top/rest", "field": "seconds", "value": null}`)
	r.do(`{"op": "delete", "node": "top/rest#2"}`)
	r.do(`{"op": "add", "parent": "", "type": "Sequence"}`)
	r.do("save")
	r.wantOnDisk(path, `root = { type = "Sequence", children = ["top"] } # the root

[nodes.top]
type = "Selector"
children = ["rest"]

[nodes.rest]
type = "Wait"
decorators = [
  { type = "Chance", probability = 0.5 },
  { type = "Or", of = [{ type = "Cooldown", seconds = 1 }] },
]
`)
}

func TestDraftRefusesBadRequests(t *testing.T) {
	r, path := newEditRig(t, editedTree)
	for step, cause := range map[string]string{
		"dance":                           "must be edit",
		"edit":                            "with an edit",
		`{"op": "sing"}`:                  "must be add",
		`{"op": "delete", "node": "top"}`: "root cannot",
		`{"op": "delete", "node": "x"}`:   "has no node",
		`{"op": "add", "parent": "top", "type": "Nap"}`:                        "no type of node",
		`{"op": "add", "parent": "top", "type": "Wait", "kind": "service"}`:    "no type of node",
		`{"op": "add", "parent": "top", "type": "Wait", "index": -1}`:          "negative",
		`{"op": "add", "parent": "top/rest", "type": "Wait"}`:                  "only a composite",
		`{"op": "add", "parent": "top/rest/Chance", "type": "Chance"}`:         "cannot have",
		`{"op": "set", "node": "top", "field": "note", "value": "'a'\nb = 1"}`: "one value",
	} {
		r.refuses(step, http.StatusBadRequest, cause)
	}
	if reply := r.send("GET", "m:../../t", ""); reply.Code != http.StatusNotFound {
		t.Errorf("an unknown tree gives %d", reply.Code)
	}
	if reply := r.send("PUT", "m:t", ""); reply.Code != http.StatusMethodNotAllowed {
		t.Errorf("PUT gives %d", reply.Code)
	}
	if reply := r.send("GET", "m:t", ""); !bytes.Contains(reply.Body.Bytes(), []byte(`"dirty":false`)) {
		t.Errorf("refused edits changed the draft: %s", reply.Body)
	}
	r.wantOnDisk(path, editedTree)
}

func TestDraftMovesAnOperatorDownPastItsOperands(t *testing.T) {
	r, _ := newEditRig(t, editedTree)
	r.do(`{"op": "add", "parent": "top/rest", "index": 2, "type": "Cooldown"}`)
	r.do(`{"op": "add", "parent": "top/rest/Or", "index": 0, "type": "Chance"}`)
	rows := r.do(`{"op": "move", "node": "top/rest/Or", "parent": "top/rest", "index": 2}`).Tree.Root.Children[0].Decorators
	if rows[0].Type != "Cooldown" || rows[1].Type != "Or" {
		t.Errorf("the first rows are %s and %s", rows[0].Type, rows[1].Type)
	}
}

func TestUndoAndRedoSelectTheirNode(t *testing.T) {
	r, _ := newEditRig(t, `root = { type = "Sequence", name = "a", children = [{ type = "Sequence", name = "b" }, { type = "Wait", seconds = 1 }] }`)
	r.do(`{"op": "move", "node": "a/Wait", "parent": "a/b", "index": 0}`)
	if back, forth := r.do("undo").Select, r.do("redo").Select; back != "a/Wait" || forth != "a/b/Wait" {
		t.Errorf("undo selects %q, and redo %q", back, forth)
	}
}

func TestAFaultKeepsTheOrderOfParameters(t *testing.T) {
	r, _ := newEditRig(t, `root = { type = "Wait", name = "a", seconds = 2, deviation = 1 }`)
	want := slices.Concat(r.do("discard").Tree.Root.Lines, []string{"bad = 1"})
	if got := r.do(`{"op": "set", "node": "a", "field": "bad", "value": "1"}`).Tree.Root.Lines; !slices.Equal(got, want) {
		t.Errorf("the lines are %q, want %q", got, want)
	}
}
