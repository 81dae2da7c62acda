package studio

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tools/internal/explain"
)

func TestAWriteAbortsAndThePastRemains(t *testing.T) {
	g := startWatchmen(t, 2, Options{})
	g.play(10)
	g.set("alarm", "true")
	g.play(10)
	g.wantActive("agent=1", "top", "top/flee")
	g.wantActive("agent=2", "top", "top/round", "top/round/rest")
	g.wantActive("agent=1&frame=5", "top", "top/round", "top/round/rest")

	state, before := g.state("agent=1"), g.state("agent=1&frame=5")
	if now, then := state.key("alarm"), before.key("alarm"); now.Text != "true" || now.Changed < 10 || then.Text != "false" {
		t.Errorf("alarm is %+v, and was %+v", now, then)
	}
	if !slices.Equal(state.Live, []place{{watchmanID, "top/flee/alarmed"}}) || len(state.Shows) == 0 || len(state.Log) != 1 {
		t.Errorf("the state is %+v", state)
	}
	timeline := fetch[timelineView](g, "timeline?agent=1", "")
	if s := timeline.Spans; len(s) != 3 || s[1].Result != "aborted" || *s[1].To != 11 || s[2].Label != "flee" || s[2].To != nil || len(timeline.Marks) != 2 {
		t.Errorf("the timeline is %+v", timeline)
	}
	for query, running := range map[string]bool{"": true, "&frame=5": false} {
		if answer := fetch[explain.Answer](g, "why?agent=1&node=top/flee&tree="+watchmanID+query, ""); answer.Running != running {
			t.Errorf("why%s gave %+v", query, answer)
		}
	}
}

func TestAValueCanBeTypedAsItIsShown(t *testing.T) {
	g := startWatchmen(t, 1, Options{})
	for _, c := range [][2]string{{"count", "123456789"}, {"word", "12"}, {"word", `"\"hi\""`}, {"spot", "[1, 2.5, 0]"}, {"spot", ""}, {"mood", "cross"}} {
		if g.set(c[0], c[1]); g.state("agent=1").key(c[0]).Text != c[1] {
			t.Errorf("%q is shown as %+v", c, g.state("agent=1").key(c[0]))
		}
	}
}

func TestHistoryHasAFixedSize(t *testing.T) {
	g := startWatchmen(t, 2, Options{History: 100})
	g.set("alarm", "true")
	g.play(30_000)
	if state := g.state("agent=2&frame=1"); state.Frame != 29_901 || state.Clock.Oldest != 29_901 {
		t.Errorf("the oldest state is of frame %d, and the clock is %+v", state.Frame, state.Clock)
	}
	past := g.studio.live.followed[2]
	if len(past.snapshots) != 100 || len(past.events)+len(past.retained) > 40 || len(past.logs) != maxLines {
		t.Errorf("%d moments, %d events, %d standing, %d logs", len(past.snapshots), len(past.events), len(past.retained), len(past.logs))
	}
	spans := fetch[timelineView](g, "timeline?agent=1", "").Spans
	if len(spans) != 1 || spans[0].From != 29_901 || !fetch[explain.Answer](g, "why?agent=1&node=flee", "").Running {
		t.Errorf("a task that began before the history is lost: %+v", spans)
	}
	for i := range 100 {
		checked(0, g.host.Set(g.host.Agent(2), "word", strings.Repeat("x", 200_000+i)))
	}
	if len(past.events) > maxEventBytes/200_000 {
		t.Errorf("%d large events are kept", len(past.events))
	}
}

func TestOfACrowdOnlyTheWatchedAreTraced(t *testing.T) {
	g := startWatchmen(t, 250, Options{})
	g.play(10)
	if n := len(g.studio.live.followed); n != 0 {
		t.Errorf("%d agents are followed", n)
	}
	for agent := 1; agent <= 10; agent++ {
		g.wantActive(fmt.Sprint("agent=", agent), "top", "top/round", "top/round/rest")
	}
	g.play(1)
	if spans := fetch[timelineView](g, "timeline?agent=10", "").Spans; len(spans) != 1 || len(g.studio.live.followed) != maxWatched {
		t.Errorf("%d agents are followed, and the last has the spans %+v", len(g.studio.live.followed), spans)
	}
	if got := fetch[explain.Answer](g, "why?agent=10&node=rest", "").Headline; got != "rest is running, since frame 10 or earlier." {
		t.Errorf("of a task that began unwatched it says %q", got)
	}
	for query, want := range map[string][3]int{"": {250, 100, 1}, "offset=200": {250, 50, 201}, "q=AGENT+24&offset=1": {11, 10, 240}} {
		if page := fetch[agentPage](g, "agents?"+query, ""); [3]int{page.Total, len(page.Agents), page.Agents[0].ID} != want {
			t.Errorf("agents?%s gave %d of %d, from %+v", query, len(page.Agents), page.Total, page.Agents[0])
		}
	}
	checked(0, g.host.Agent(10).Remove())
	if g.play(1); g.state("agent=10").Agent.State != "removed" || g.state("agent=999").Agent != nil {
		t.Error("an agent that is not there is shown as if it were")
	}
}

func TestTheGamesOwnTraceIsUnchanged(t *testing.T) {
	mods := loadTown(t, nil)
	var with, without []trace.Event
	into := func(events *[]trace.Event) btlua.Options {
		return btlua.Options{Trace: func(e *trace.Event) { *events = append(*events, *e) }, Traced: func(agent int) bool { return agent == 1 }}
	}
	g, plain := startGame(t, mods, 20, Options{}, into(&with)), checked(mods.NewHost(into(&without)))
	for range 20 {
		checked(plain.Spawn("watchman", nil, nil))
	}
	for frame := range 200 {
		g.state(fmt.Sprint("agent=", 1+frame%20))
		g.play(1)
		plain.Step()
	}
	if !reflect.DeepEqual(with, without) {
		t.Errorf("the game got %d events, and %d without a studio", len(with), len(without))
	}
}

func TestAnyonesErrorIsShownWithItsLine(t *testing.T) {
	g := startGame(t, loadTown(t, map[string]string{
		"nodes/Trip.lua":    "local Trip = bt.task('Trip')\nfunction Trip:ReceiveExecute()\n  error('ouch')\nend\n",
		"trees/clumsy.toml": `root = { type = "Trip" }`,
	}), 50, Options{}, btlua.Options{})
	checked(g.host.Spawn("clumsy", nil, nil))
	g.play(2)
	log := g.state("agent=1").Log
	if len(log) != 1 || log[0].Agent != 51 || log[0].Kind != trace.Error || log[0].Line != 3 {
		t.Fatalf("the log is %+v", log)
	}
	if source := fetch[sourceView](g, "source?line=3&file="+log[0].File, ""); source.Lines[3-source.First] != "  error('ouch')" {
		t.Errorf("the source is %+v", source)
	}
	types := fetch[projectView](g, "project", "").Types
	if !slices.ContainsFunc(types, func(t typeView) bool { return t.Name == "Trip" && t.Script }) {
		t.Error("the project lacks the Lua type")
	}
	if root := fetch[treeView](g, "tree?tree=town:clumsy", "").Root; root.Path != "Trip" {
		t.Errorf("a task as the root is drawn as %+v", root)
	}
}

func TestASavedDraftReachesTheAgent(t *testing.T) {
	g := startWatchmen(t, 1, Options{})
	g.play(5)
	generation := g.state("").Clock.Generation
	g.post("draft", `{"tree": "town:watchman", "action": "edit", "edit": {"op": "delete", "node": "top/flee/alarmed"}}`)
	g.post("draft", `{"tree": "town:watchman", "action": "save"}`)
	g.play(70)
	g.wantActive("agent=1", "top", "top/flee")
	state := g.state("agent=1")
	if state.Clock.Generation != generation+1 || !slices.ContainsFunc(state.Log, func(l logLine) bool { return l.Kind == trace.Reload }) {
		t.Errorf("after a save the state is %+v", state)
	}
	if text := checked(os.ReadFile(filepath.Join(g.host.Mods().List()[0].Dir, "trees", "watchman.toml"))); bytes.Contains(text, []byte("alarmed")) {
		t.Errorf("the file is now:\n%s", text)
	}
}

func TestARestoredHostTakesOver(t *testing.T) {
	g := startWatchmen(t, 1, Options{})
	g.play(10)
	var save bytes.Buffer
	checked(0, g.host.Save(&save))
	g.set("alarm", "true")
	g.play(50)
	g.host = checked(g.host.Mods().Restore(&save, g.studio.HostOptions(btlua.Options{})))
	g.play(1)
	g.wantActive("agent=1", "top", "top/round", "top/round/rest")
	if answer := fetch[explain.Answer](g, "why?agent=1&node=rest", ""); !answer.Running || g.state("agent=1").Clock.Oldest != 10 {
		t.Errorf("after a restore: %+v", answer)
	}
}

func TestTheArenaIsShown(t *testing.T) {
	s := New(Options{})
	scene := checked(btlua.LoadDirs([]string{"../../scripts/heist"})).Scenes()[0]
	g := &testGame{t, s, s, checked(scene.Start(btlua.SceneOptions{Options: s.HostOptions(btlua.Options{Seed: 1})}))}
	g.play(60)
	ground, now, then := fetch[arenaView](g, "arena", ""), g.state("agent=1").Scene, g.state("agent=1&frame=0").Scene
	if at := then.Actors[0].At; at == now.Actors[0].At || at[0]-float64(int(at[0])) != 0.5 || ground.Rows[int(at[1])][int(at[0])] != '.' || ground.Rows[0][0] != '#' {
		t.Errorf("the thief began at %v, and is at %v", at, now.Actors[0].At)
	}
	if len(now.Path) == 0 || len(now.Cones) != 1 || then.Query != nil || now.Query == nil {
		t.Fatalf("the scene is %+v", now)
	}
	if chosen := slices.DeleteFunc(now.Query.Items, func(i itemView) bool { return !i.Chosen }); len(chosen) != 1 {
		t.Errorf("the query chose %+v", chosen)
	}
	if fetch[*arenaView](startWatchmen(t, 1, Options{}), "arena", "") != nil {
		t.Error("a host without a world has an arena")
	}
}

func TestOfACrowdTheNearestAreSent(t *testing.T) {
	var crowd surroundings
	for i := range 3000 {
		crowd.actors = append(crowd.actors, actorView{At: point{float64(i), 0}})
	}
	crowd.pawn = crowd.actors[2999]
	actors := crowd.scene().Actors
	if len(actors) != maxActors || slices.ContainsFunc(actors, func(a actorView) bool { return a.At[0] < 1000 }) {
		t.Errorf("%d actors are sent, the last at %v", len(actors), actors[len(actors)-1].At)
	}
}

func TestAPatchedParameterNamesItsPatch(t *testing.T) {
	fair := filepath.Join(t.TempDir(), "fair")
	putEditedFile(t, filepath.Join(fair, "mod.toml"), `depends = ["town"]`)
	putEditedFile(t, filepath.Join(fair, "patches", "late.toml"), "tree = 'watchman'\n[[edit]]\nnode = 'flee'\nset = { seconds = 5 }")
	mods := checked(btlua.LoadDirs([]string{loadTown(t, nil).List()[0].Dir, fair}))
	g := startGame(t, mods, 1, Options{}, btlua.Options{})
	for _, tree := range []treeView{fetch[treeView](g, "tree?tree="+watchmanID, ""), fetch[draftView](g, "draft?tree="+watchmanID, "").Tree} {
		flee := tree.Root.Children[0]
		if p := flee.Patched; len(p) != 1 || p[0].Name != "seconds" || filepath.Base(p[0].File) != "late.toml" || p[0].Line != 4 || flee.Decorators[0].Patched != nil {
			t.Errorf("the node is %+v", flee)
		}
	}
}

func TestMessagesAreListedForTheirReceiver(t *testing.T) {
	g := startWatchmen(t, 2, Options{})
	g.play(1)
	handleEvent := func(e trace.Event) { g.studio.live.handleEvent(&e, g.studio.live.followed[e.Agent]) }
	handleEvent(trace.Event{Frame: 1, Agent: 1, Kind: trace.Message, Message: "bid", Value: map[string]any{"price": 4.0}, Writer: 2})
	handleEvent(trace.Event{Frame: 1, Agent: 1, Kind: trace.Message, Message: "bell"})
	if log := g.state("agent=1").Log; len(log) != 3 || log[1].Text != "bid from agent 2: { price = 4 }" || log[2].Text != "bell" || len(g.state("agent=2").Log) != 1 {
		t.Errorf("the log is %+v", log)
	}
	if marks := fetch[timelineView](g, "timeline?agent=1", "").Marks; len(marks) != 2 || marks[1].Text != "message bell" {
		t.Errorf("the marks are %+v", marks)
	}
}

func TestASaveFromTheEditorCostsNoAgent(t *testing.T) {
	g := startGame(t, loadTown(t, map[string]string{"trees/cat.toml": `root = { type = "Wait" }`}), 1, Options{}, btlua.Options{})
	checked(g.host.Spawn("cat", nil, nil))
	g.play(2)
	if err := os.Remove(filepath.Join(g.host.Mods().List()[0].Dir, "trees", "cat.toml")); err != nil {
		t.Fatal(err)
	}
	g.post("draft", `{"tree": "town:watchman", "action": "edit", "edit": {"op": "delete", "node": "top/flee/alarmed"}}`)
	view := fetch[draftView](g, "draft", `{"tree": "town:watchman", "action": "save"}`)
	if !strings.Contains(view.Notice, `"town:cat" is gone, which would remove 1 agent`) || g.host.Len() != 2 {
		t.Errorf("the save leaves %d agents, and says %q", g.host.Len(), view.Notice)
	}
}
