package studio

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/world"
)

// row is a world whose actors stand a metre apart.
type row struct{ actors, searches int }

func (r *row) Actor(id world.ActorID) (world.Actor, bool) {
	return world.Actor{Name: fmt.Sprint("post ", id), Position: world.Vec{X: float64(id)}}, int(id) <= r.actors
}

func (r *row) Near(at world.Vec, radius float64, found []world.ActorID) []world.ActorID {
	r.searches++
	for id := 1; id <= r.actors && float64(id) <= at.X+radius; id++ {
		found = append(found, world.ActorID(id))
	}
	return found
}

func (r *row) Walkable(at world.Vec) bool { return []bool{true, false}[int(at.X)] }

func TestAGamesWorldIsSearchedOnlyWhileAPageIsOpen(t *testing.T) {
	w := &row{actors: 3}
	g := startGame(t, loadTown(t, nil), 0, Options{}, btlua.Options{World: w})
	checked(g.host.Spawn("watchman", btlua.ActorID(2), nil))
	if g.play(5); w.searches != 0 {
		t.Errorf("%d searches before anyone looked", w.searches)
	}
	if then := g.state("agent=1&frame=3"); then.Groups != nil || !then.Scene.Alone {
		t.Errorf("a frame that nobody watched has %+v and %+v", then.Groups, then.Scene)
	}
	g.play(2)
	w.actors = 2
	g.play(1)
	if then := g.state("agent=1&frame=6").Scene.Actors; len(then) != 3 || then[1].At != (point{2, 0}) || then[1].Agent != 1 {
		t.Errorf("frame 6 has %+v", then)
	}
	if now := g.state("agent=1").Scene.Actors; len(now) != 2 {
		t.Errorf("the present has %+v", now)
	}
	for range 3 {
		g.advance(abandonAfter)
	}
	w.searches = 0
	if g.play(5); w.searches != 0 {
		t.Errorf("%d searches after the page had gone", w.searches)
	}
}

func TestGround(t *testing.T) {
	g := startGame(t, loadTown(t, nil), 1, Options{}, btlua.Options{World: &row{}})
	if rows := fetch[[]string](g, "ground?left=0&top=0&cell=0.5&columns=4&rows=2", ""); !slices.Equal(rows, []string{"..##", "..##"}) {
		t.Errorf("the ground is %q", rows)
	}
	g.refuses("ground?left=0&top=0&cell=1&columns=4&rows=1", "", http.StatusBadRequest, "Walkable panicked")
	g.refuses("ground?left=NaN&top=0&cell=1&columns=1&rows=1", "", http.StatusBadRequest, "left takes a number")
	g.refuses("ground?left=0&top=0&cell=1&columns=101&rows=1", "", http.StatusBadRequest, "columns takes a number")
}

func TestGroupsOfACrowdAreBounded(t *testing.T) {
	mods := loadTown(t, map[string]string{
		"trees/watchman.toml": `
[blackboard]
squad = { type = "int", default = 7 }
mood = { type = "int", shared = "squad" }
post = { type = "vector", default = [1, 2] }
[root]
type = "Selector"
children = [{ type = "Wait", seconds = 9, decorators = [{ type = "Claim", target = "$post", aborts = "lower_priority" }] }, { type = "Shout" }]`,
		"nodes/shout.lua": `local Shout = bt.task("Shout")
function Shout:ReceiveExecute() bt.raise("shout", { text = string.rep("a", 5000) }) bt.wait(9) end`,
	})
	g := startGame(t, mods, 200, Options{}, btlua.Options{})
	g.state("agent=150")
	g.play(1)
	checked(g.host.Raise("bell", map[string]int{"strokes": 3}))
	got := g.state("agent=150").Groups
	if s := got.Squads; len(s) != 1 || s[0].Name != "7" || len(s[0].Members.Agents) != maxNamed || s[0].Members.More != 200-maxNamed {
		t.Errorf("the squads are %+v", s)
	}
	if c := got.Claims; len(c) != 1 || !got.OwnClaims || c[0].Holders.Agents[0].ID != 1 || c[0].Waiters.More != 199-maxNamed {
		t.Errorf("the claims are %+v", c)
	}
	if len(got.Events) != maxListed || got.MoreEvents != 200-maxListed || len(got.Events[0].Payload) > maxLabelBytes+len("...") {
		t.Errorf("%d events and %d more, the first %+v", len(got.Events), got.MoreEvents, got.Events[0])
	}
	g.play(1)
	checked(g.host.Raise("bell", map[string]int{"strokes": 3}))
	if last := g.state("agent=150").Groups.Events[maxListed-1]; last.Name != "bell" || last.Mod != "" || last.HandledBy != nil {
		t.Errorf("the game's event is %+v", last)
	}
	if before := g.state("agent=150&frame=0").Groups; len(before.Events)+len(before.Claims) != 0 {
		t.Errorf("before the first frame: %+v", before)
	}
}

func TestPauseWhenStopped(t *testing.T) {
	stopped := func(options Options) *testGame {
		g := startWatchmen(t, 1, options)
		g.play(1)
		if err := g.host.Agent(1).Stop(); err != nil {
			t.Error(err)
		}
		g.play(5)
		return g
	}
	g := stopped(Options{})
	g.wantFrame(6)
	g.refuses("restart", "{}", http.StatusForbidden, "does not offer")

	g = stopped(Options{PauseWhenStopped: true})
	g.wantFrame(2)
	checked(g.host.Spawn("watchman", nil, nil))
	g.advance(0)
	g.play(3)
	g.wantFrame(5)
	if err := g.host.Agent(2).Stop(); err != nil {
		t.Error(err)
	}
	g.play(3)
	g.wantFrame(6)
	g.post("control", `{"paused": false}`)
	g.play(3)
	g.wantFrame(9)
}
