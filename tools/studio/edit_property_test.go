package studio

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/btlua/btlua/tools/internal/drafts"
)

// entangledMods has files that refer to each other, in several layouts, line ends and encodings.
var entangledMods = map[string]string{
	"m/blackboards/common.toml": "# shared\r\n[blackboard]\r\nalarm = 'bool' # loud\r\n",
	"m/trees/t.toml": `root = "top" # the root
blackboards = ["common"]

[blackboard]
pause = "float"

[nodes.top]
type = "Selector"
children = ["rest", { type = "RunBehavior", tree = "sub" }, { type = "Wait", seconds = 1 }, { type = "Wait", seconds = 1 }]

[nodes.rest]
type = "Wait"
seconds = "$pause" # long enough
decorators = [{ type = "Blackboard", key = "alarm" }]
`,
	"m/trees/sub.toml":     "\uFEFFblackboards = ['common']\r\n[root]\r\ntype = 'Sequence'\r\n\r\n# first\r\n[[root.children]]\r\ntype = 'Log'\r\ntext = 'é'",
	"addon/mod.toml":       "depends = ['m']\n",
	"addon/trees/own.toml": "root = { type = 'Sequence', children = [{ type = 'RunBehavior', tree = 'm:sub' }] }\n",
}

// randomEdit fills in the fields of every op. Many of its edits are refused.
func randomEdit(random *rand.Rand, op string, view draftView) map[string]any {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	nodes, parents, keys, boards := []string{""}, []string{""}, []string{"pause"}, []string{""}
	_, views := newOutline(view.Tree.Root, 0)
	for _, n := range views {
		if nodes = append(nodes, n.ID, n.ID); n.Kind == "composite" {
			parents = append(parents, n.ID, n.ID)
		}
	}
	for _, key := range view.Tree.Keys {
		keys = append(keys, key.Name)
	}
	for _, board := range view.Blackboards {
		boards = append(boards, board.ID)
	}
	fresh := fmt.Sprint("n", random.IntN(1000))
	edit := map[string]any{"op": op}
	if keyEdits[op] == nil {
		maps.Copy(edit, map[string]any{
			"node": pick(nodes...), "type": pick("Sequence", "Selector", "Wait", "ForceSuccess"), "name": fresh,
			"field": pick("name", "note"), "value": `"` + fresh + `"`,
		})
	}
	switch {
	case op == "add" || op == "move":
		edit["parent"], edit["index"] = pick(parents...), random.IntN(4)
	case op == "paste":
		edit["text"] = view.Copied
	case keyEdits[op] != nil:
		edit["name"], edit["to"], edit["blackboard"], edit["used"] = fresh, fresh, pick(boards...), random.IntN(2) == 0
		edit["fields"] = map[string]string{"type": pick(`"int"`, `"float"`, `"bool"`)}
		if strings.HasSuffix(op, "-key") && op != "add-key" {
			edit["name"] = pick(keys...)
		}
	}
	return edit
}

func (r *editRig) draftedFiles() map[string]string {
	files := map[string]string{}
	for _, file := range r.editor.(*editor).set.Files(r.host.Mods()).All() {
		files[file.Shown] = string(file.Data)
	}
	return files
}

// wantSameNodes checks that an edit of one node has given no id to another.
func wantSameNodes(t *testing.T, before, after draftView, edit map[string]any) {
	t.Helper()
	_, old := newOutline(before.Tree.Root, 0)
	_, now := newOutline(after.Tree.Root, 0)
	for _, a := range old {
		for _, b := range now {
			if a.ID == b.ID && a.ID != edit["node"] && (a.Type != b.Type || a.Name != b.Name || a.Note != b.Note) {
				t.Errorf("%v has moved the id of %s to %s", edit, a.Path, b.Path)
			}
		}
	}
}

func TestUndoGivesBackTheVeryBytesOfAllFiles(t *testing.T) {
	ops := slices.Concat(slices.Sorted(maps.Keys(nodeEdits)), slices.Sorted(maps.Keys(keyEdits)))
	taken, saves := map[string]int{"discard": 0}, 0
	// It goes on until each op has been taken.
	for seed := uint64(0); seed < 5 || len(taken) <= len(ops) && seed < 40; seed++ {
		dir, random := t.TempDir(), rand.New(rand.NewPCG(seed, 0))
		for name, text := range entangledMods {
			putEditedFile(t, filepath.Join(dir, name), text)
		}
		r := editRigOn(t, dir)
		view, clipboard := r.look(), ""
		states := []map[string]string{r.draftedFiles()}
		request := func(fields map[string]any) bool {
			fields["tree"] = view.Tree.ID
			reply := r.send("POST", "", string(checked(json.Marshal(fields))))
			if reply.Code == http.StatusOK {
				view = r.draftOf(reply)
			}
			return reply.Code == http.StatusOK
		}
		want := func(after string, state map[string]string) {
			t.Helper()
			if diff := cmp.Diff(state, r.draftedFiles()); diff != "" {
				t.Fatalf("seed %d, after %s:\n%s", seed, after, diff)
			}
		}
		for range 40 {
			view = r.draftOf(r.send("GET", view.Trees[random.IntN(len(view.Trees))], ""))
			view.Copied = clipboard
			op, mod := ops[random.IntN(len(ops))], []string{"", "", "addon"}[random.IntN(3)]
			before, edit := view, randomEdit(random, op, view)
			step := map[string]any{"action": "edit", "mod": mod, "edit": edit}
			if random.IntN(30) == 0 {
				op, step = "discard", map[string]any{"action": "discard"}
			}
			if !request(step) {
				want("a refused "+op, states[len(states)-1])
				continue
			}
			if nodeEdits[op] != nil {
				wantSameNodes(t, before, view, edit)
			}
			if taken[op]++; view.Copied != "" {
				clipboard = view.Copied
			}
			if now := r.draftedFiles(); !maps.Equal(now, states[len(states)-1]) {
				states = append(states, now)
			}
			if view.Dirty && random.IntN(5) == 0 && request(map[string]any{"action": "save"}) {
				saves++
				want("a save", states[len(states)-1])
			}
		}
		for _, state := range slices.Backward(states[:len(states)-1]) {
			request(map[string]any{"action": "undo"})
			want("an undo", state)
		}
		for _, state := range states[1:] {
			request(map[string]any{"action": "redo"})
			want("a redo", state)
		}
		for view.CanUndo && request(map[string]any{"action": "undo"}) {
		}
		request(map[string]any{"action": "save"})
		disk := drafts.ReadDisk(r.host.Mods())
		if !maps.EqualFunc(disk, states[0], func(data []byte, text string) bool { return string(data) == text }) {
			t.Fatalf("seed %d left the disk with %q", seed, disk)
		}
	}
	if missed := slices.DeleteFunc(ops, func(op string) bool { return taken[op] > 0 }); len(missed) > 0 || saves == 0 {
		t.Errorf("there were %d saves, and no edit was taken of %q", saves, missed)
	}
}
