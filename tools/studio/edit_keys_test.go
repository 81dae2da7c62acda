package studio

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const countingTree = `root = { type = "Wait", seconds = "$n" }

[blackboard]
n = "float"
`

func TestARunningAgentKeepsTheValueOfARenamedKey(t *testing.T) {
	r, _ := newEditRig(t, countingTree)
	agent := checked(r.host.Spawn("t", nil, nil))
	if err := r.host.Set(agent, "n", 7); err != nil {
		t.Fatal(err)
	}
	r.do(`{"op": "rename-key", "name": "n", "to": "pause"}`)
	r.do(`{"op": "rename-key", "name": "pause", "to": "rest"}`)
	r.do("save")
	if got, err := agent.Get("rest"); err != nil || got.Number() != 7 {
		t.Errorf("the key holds %v (%v), want 7", got, err)
	}
}

func TestARenameAcrossFilesIsOneStep(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "m")
	putEditedFile(t, filepath.Join(dir, "trees", "t.toml"), countingTree)
	putEditedFile(t, filepath.Join(dir, "trees", "top.toml"), `root = { type = "RunBehavior", tree = "t", with = { n = 1 } }`)
	r := editRigOn(t, dir)
	for edit, files := range map[string]int{`{"op": "rename-key", "name": "n", "to": "k"}`: 2, `{"op": "rename-tree", "to": "u"}`: 3} {
		if view := r.do(edit); len(view.Files) != files || len(view.Faults) > 0 {
			t.Errorf("%s changed %v, with the faults %v", edit, view.Files, view.Faults)
		}
		if view := r.do("undo"); view.Dirty {
			t.Errorf("undoing %s left %v", edit, view.Files)
		}
	}
}

func TestTheDesignerIsToldThatARenamedTreeLosesItsAgents(t *testing.T) {
	r, path := newEditRig(t, countingTree)
	agent := checked(r.host.Spawn("t", nil, nil))
	if view := r.do(`{"op": "rename-tree", "to": "u"}`); view.Open != "m:u" || !strings.Contains(view.Notice, "agents whose own tree it is are removed") {
		t.Errorf("the page is to open %q and say %q", view.Open, view.Notice)
	}
	r.draftOf(r.send("POST", "", `{"tree": "m:u", "action": "save"}`))
	r.wantOnDisk(filepath.Join(filepath.Dir(path), "u.toml"), countingTree)
	if _, err := os.Stat(path); err == nil || !agent.Removed() {
		t.Errorf("the old file gives %v, and the agent is removed: %t", err, agent.Removed())
	}
	checked(r.host.Spawn("u", nil, nil))
}
