package studio

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tools/internal/explain"
)

func (g *testGame) wantWhy(query, want, unwanted string) {
	g.t.Helper()
	answer := fetch[explain.Answer](g, "why?"+query, "")
	text := answer.Headline
	for _, reason := range answer.Reasons {
		text += "\n" + reason.Text
	}
	if !strings.Contains(text, want) || unwanted != "" && strings.Contains(text, unwanted) {
		g.t.Errorf("why?%s gives\n%s\nwant %q and not %q", query, text, want, unwanted)
	}
}

func TestWhatCameBeforeTheHistoryIsNotKnown(t *testing.T) {
	g := startWatchmen(t, 40, Options{})
	g.play(10)
	g.wantWhy("agent=30&node=rest", "is not known: the agent's history begins in frame 10", "the first that")
	g.wantWhy("agent=30&node=rest&frame=4", "Nothing is known of frame 4", "running")
}

func TestARunningTaskTellsOfTheWriteThatLedToIt(t *testing.T) {
	const branch = `type = "Sequence"` + "\n" + `children = [{ type = "Wait", seconds = 0.1 }, { type = "Wait", name = "hide", seconds = 1000 }]`
	for _, aborts := range []string{"both", "none"} {
		tree := strings.NewReplacer("type = \"Wait\"\nseconds = 1000", branch, "both", aborts).Replace(watchmanTree)
		g := startGame(t, loadTown(t, map[string]string{"trees/watchman.toml": tree}), 1, Options{}, btlua.Options{})
		g.play(10)
		g.set("alarm", "true")
		g.play(100)
		g.wantWhy("agent=1&node=hide", "alarm was true, written from outside the tree in frame 10.", "")
	}
	g := startWatchmen(t, 1, Options{})
	g.set("alarm", "true")
	g.play(10)
	g.set("alarm", "false")
	g.play(100)
	g.wantWhy("agent=1&node=rest", "alarm was false, written from outside the tree in frame 10.", "")
}

func TestWhyQuotesTheConditionThatRan(t *testing.T) {
	var file bytes.Buffer
	written := trace.NewWriter(&file)
	g := startGame(t, loadTown(t, nil), 1, Options{}, btlua.Options{Trace: written.Write})
	g.play(10)
	checked(0, written.Flush())
	before := bytes.NewReader(slices.Clone(file.Bytes()))
	g.saveAndReload("trees/watchman.toml", strings.Replace(watchmanTree, `key = "alarm"`, `key = "count"`, 1))
	g.play(1)
	opened := &testGame{t: t, handler: checked(OpenTrace(before, g.host.Mods(), Options{}))}
	for _, source := range []*testGame{g, opened} {
		source.wantWhy("agent=1&node=flee&frame=5", "(key = alarm)", "count")
		source.wantWhy("agent=1&node=flee&frame=5", "town:watchman has been edited since", "")
	}
	g.wantWhy("agent=1&node=flee", "The condition was Blackboard (key = alarm)", "edited since")
	g.play(100)
	g.wantWhy("agent=1&node=flee", "The condition is Blackboard (key = count)", "edited since")
}

func TestATraceKnowsAgentsByName(t *testing.T) {
	var file bytes.Buffer
	written := trace.NewWriter(&file)
	for _, e := range []trace.Event{
		{Frame: 1, Agent: 1, Kind: trace.Message, Message: "bid", Writer: 2, Value: []any{1.0 / 3, 2.0, 0.0}},
		{Frame: 1, Agent: 1, Kind: trace.TaskStart, Tree: "main", Node: "rest", Type: "Wait", Pawn: "2nd Anna"},
		{Frame: 1, Agent: 2, Kind: trace.TaskStart, Tree: "main", Node: "rest", Type: "Wait", Pawn: "Bert"},
	} {
		written.Write(&e)
	}
	checked(0, written.Flush())
	g := &testGame{t: t, handler: checked(OpenTrace(&file, nil, Options{}))}
	const want = "bid from Bert: [0.333333, 2, 0]"
	state, marks := g.state("agent=1"), fetch[timelineView](g, "timeline?agent=1", "").Marks
	if state.Agent.Name != "2nd Anna" || state.Log[0].Text != want || marks[0].Text != "message "+want {
		t.Errorf("%+v has the log %+v and the marks %+v", state.Agent, state.Log, marks)
	}
	for search, exact := range map[string]int{"2": 2, "BERT": 2, "ber": 0} {
		if page := fetch[agentPage](g, "agents?q="+search, ""); page.Exact != exact {
			t.Errorf("%q finds %+v", search, page)
		}
	}
}

func TestAKeyNamesItsModAndItsSquad(t *testing.T) {
	tree := strings.Replace(watchmanTree, "[blackboard]", "[blackboard]\nplan = { type = 'string', shared = 'count' }", 1)
	g := startGame(t, loadTown(t, map[string]string{"trees/watchman.toml": tree}), 1, Options{}, btlua.Options{})
	g.play(5)
	g.set("count", "7")
	g.play(5)
	for frame, squad := range map[int]string{2: "", 9: "7"} {
		if key := g.state(fmt.Sprint("agent=1&frame=", frame)).key("plan"); key.Mod != "town" || key.SquadKey != "count" || key.Squad != squad {
			t.Errorf("in frame %d: %+v", frame, key)
		}
	}
}

func TestAKeyOfAPatchNamesThePatchsMod(t *testing.T) {
	mods := checked(btlua.LoadDirs([]string{"../../scripts/heist", "../../scripts/bribery"}))
	s := New(Options{})
	g := &testGame{t, s, s, checked(mods.NewHost(s.HostOptions(btlua.Options{})))}
	checked(g.host.Spawn("heist:guard", nil, nil))
	if state := g.state("agent=1"); state.key("bribed").Mod != "bribery" || state.key("alarm").Mod != "heist" || !state.key("alarm").Shared {
		t.Errorf("the keys are %+v", state.Keys)
	}
}
