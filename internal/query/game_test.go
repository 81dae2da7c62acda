package query_test

import (
	"strings"
	"testing"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
)

const spots = `query = "spots", into = "spot"`

func (g *game) expect(t *testing.T, want string) {
	t.Helper()
	if got := strings.Join(g.calls, "; "); got != want {
		t.Errorf("the game was told\n got: %s\nwant: %s", got, want)
	}
}

func TestAGameIsPolled(t *testing.T) {
	g := &game{yard: newYard()}
	r := mod{root: task(spots + `, with = { size = "$n", near = [1, 2] }`)}.start(t, g, 1)
	r.expect(3, "")
	g.items, g.done = []world.Item{pointAt(7, 2), pointAt(8, 1)}, true
	r.expect(1, "spot=[7 0 0]; succeeded")
	r.expect(3, "")
	g.expect(t, "begin 1 [{size 4} {near (1, 2, 0)}]")
	if g.asked != 4 {
		t.Errorf("the game was asked %d times, want 4", g.asked)
	}
}

func TestAGameThatNotifiesIsNotPolled(t *testing.T) {
	for root, want := range map[string]string{task(spots): "spot=[7 0 0]; succeeded", service(spots + ", interval = 50"): "spot=[7 0 0]"} {
		g := &notifyingGame{game: &game{yard: newYard()}}
		r := mod{root: root}.start(t, g, 1)
		r.expect(2, "")
		g.asked, g.items, g.done = 0, []world.Item{pointAt(7, 1)}, true
		r.expect(10, "")
		g.listener.Wake(anna)
		if r.expect(1, want); g.asked != 1 {
			t.Errorf("the game was asked %d times, want 1", g.asked)
		}
	}
}

func TestAGamesAnswers(t *testing.T) {
	actors := []world.Item{{Place: world.Place{Actor: 99}, Score: 2}, {Place: world.Place{Actor: thief}, Score: 1}}
	for _, c := range []struct {
		fields string
		items  []world.Item
		want   string
	}{
		{spots, nil, "spot=<nil>; failed"},
		{spots, actors, "spot=[3 0 0]; succeeded"},
		{`query = "spots", into = "who"`, actors, "who=thief; succeeded"},
		{spots + `, mode = "random_best_25"`, []world.Item{pointAt(1, -4), pointAt(2, -6)}, "spot=[1 0 0]; succeeded"},
		{spots + `, with = { threat = "$who" }`, actors, "spot=<nil>; failed"},
		{`query = "other", into = "spot"`, nil, `the game's query "other": never heard of it; failed`},
	} {
		mod{root: task(c.fields)}.start(t, &game{yard: newYard(), items: c.items, done: true}, 1).expect(1, c.want)
	}
}

func TestAnUnansweredQueryIsCancelled(t *testing.T) {
	for root, want := range map[string]string{untilAlarm(task(spots)): "aborted", service(spots): ""} {
		g := &game{yard: newYard()}
		r := mod{root: root}.start(t, g, 1)
		r.expect(12, "")
		r.set("alarm", blackboard.BoolValue(true))
		r.expect(1, want)
		g.items, g.done = []world.Item{pointAt(7, 1)}, true
		r.expect(10, "")
		g.expect(t, "begin 1 []; cancel 1")

		g = &game{yard: newYard()}
		r = mod{root: root}.start(t, g, 1)
		r.expect(2, "")
		r.check(r.agent.Remove())
		g.expect(t, "begin 1 []; cancel 1")
	}
}

func TestAServiceThatAsksDuringTheSearch(t *testing.T) {
	root := `{ type = "Sequence", children = [{ type = "Wait", seconds = 99 }], services = [{ type = "RunEQS", ` +
		spots + `, interval = 1, tick_on_search_start = true }] }`
	g := &game{yard: newYard()}
	r := mod{root: root}.start(t, g, 1)
	r.expect(2, "")
	g.items, g.done = []world.Item{pointAt(7, 1)}, true
	r.expect(1, "spot=[7 0 0]")
	g.expect(t, "begin 1 []")
	g.items = []world.Item{pointAt(8, 1)}
	r.expect(10, "spot=[8 0 0]")
	g.expect(t, "begin 1 []; begin 1 []")
}
