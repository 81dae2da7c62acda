package studio

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/btlua/btlua"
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

func TestRenamingTheTreeOfRunningAgentsTakesARestart(t *testing.T) {
	var g *testGame
	g = startWatchmen(t, 1, Options{Restart: func() (*btlua.Host, error) {
		g.host = checked(checked(g.host.Mods().Reread()).NewHost(g.studio.HostOptions(btlua.Options{})))
		_, err := g.host.Spawn("sentry", nil, nil)
		return g.host, err
	}})
	view := fetch[draftView](g, "draft", `{"tree": "town:watchman", "action": "edit", "edit": {"op": "rename-tree", "to": "sentry"}}`)
	if view.Open != "town:sentry" || !strings.Contains(view.Notice, "keeps the old trees after you save, until you restart") {
		t.Errorf("the page is to open %q and say %q", view.Open, view.Notice)
	}
	view = fetch[draftView](g, "draft", `{"tree": "town:sentry", "action": "save"}`)
	if tree := g.state("agent=1").Agent.Tree; tree != watchmanID || view.Dirty || len(view.Problems) != 1 {
		t.Errorf("after the save the agent has %s, and the page shows %v and %q", tree, view.Files, view.Problems)
	}
	g.post("restart", "{}")
	view = fetch[draftView](g, "draft?tree=town:sentry", "")
	if tree := g.state("agent=1").Agent.Tree; tree != "town:sentry" || view.Dirty || len(view.Problems) > 0 {
		t.Errorf("after the restart the agent has %s, and the page shows %v and %q", tree, view.Files, view.Problems)
	}
}
