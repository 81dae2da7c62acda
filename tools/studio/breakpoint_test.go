package studio

import (
	"testing"

	"github.com/btlua/btlua"
)

func TestADecoratorIsHitByItsAbortInASubtree(t *testing.T) {
	g := startGame(t, loadTown(t, map[string]string{
		"trees/watchman.toml": `blackboard = { alarm = "bool" }
[root]
type = "Selector"
name = "top"
children = [
  { type = "RunBehavior", name = "round", tree = "stroll", decorators = [{ type = "Blackboard", name = "calm", key = "alarm", invert = true, aborts = "self" }] },
  { type = "Wait", seconds = 100 },
]`,
		"trees/stroll.toml": `root = { type = "Wait", name = "amble", seconds = 100 }`,
	}), 1, Options{}, btlua.Options{})
	g.play(5)
	calm := fetch[treeView](g, "tree?tree="+watchmanID, "").Root.Children[0].Decorators[0].Path
	g.post("breakpoints", `[{"agent": 1, "place": {"tree": "town:watchman", "node": "`+calm+`"}}]`)
	g.set("alarm", "true")
	g.play(20)
	g.wantFrame(6)
	if hit := g.state("agent=1").Clock.Hit; hit == nil || hit.Name != "agent 1" || hit.Place.Node != calm {
		t.Errorf("the hit is %+v", hit)
	}
}

func TestASharedKeyIsHitWhoeverWritesIt(t *testing.T) {
	g := startGame(t, loadTown(t, map[string]string{
		"trees/watchman.toml": "root = { type = 'Wait', seconds = 100 }\nblackboard = { bell = { type = 'bool', shared = true } }",
	}), 40, Options{}, btlua.Options{})
	g.play(5)
	g.post("breakpoints", `[{"agent": 30, "key": "bell"}]`)
	checked(0, g.host.Set(g.host.Agent(39), "bell", true))
	g.play(5)
	if hit := g.state("agent=1").Clock.Hit; hit == nil || hit.Agent != 30 {
		t.Errorf("the hit is %+v", hit)
	}
}

func TestTheRunGoesOnUntilTheNextAbort(t *testing.T) {
	g := startWatchmen(t, 2, Options{Paused: true})
	g.refuses("until-abort", `{"agent": 3}`, 404, "no agent 3")
	g.post("until-abort", `{"agent": 1}`)
	g.play(5)
	checked(0, g.host.Set(g.host.Agent(2), "alarm", true))
	g.play(5)
	g.set("alarm", "true")
	g.play(5)
	g.wantFrame(11)

	// A pause ends the wait.
	g.post("until-abort", `{"agent": 1}`)
	g.post("control", `{"paused": true}`)
	g.post("control", `{"paused": false}`)
	g.set("alarm", "false")
	g.play(5)
	g.wantFrame(16)
}

func TestBreakpointsAndTheWatchedOutlastARestart(t *testing.T) {
	g := startWatchmen(t, 40, Options{})
	g.play(50)
	before := g.state("agent=35").Clock
	g.post("breakpoints", `[{"agent": 30, "place": {"tree": "town:watchman", "node": "top/round/rest"}}]`)
	g.host = checked(g.host.Mods().NewHost(g.studio.HostOptions(btlua.Options{})))
	for range 40 {
		checked(g.host.Spawn("watchman", nil, nil))
	}
	g.play(20)
	after := g.state("agent=35").Clock
	if after.Hit == nil || after.Hit.Agent != 30 || after.Frame > 2 || after.Oldest != 0 || after.Host == before.Host {
		t.Errorf("the clock was %+v, and is %+v", before, after)
	}
}
