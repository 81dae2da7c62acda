package query_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/query"
)

var (
	nearest = file(`type = "Actors", radius = "$reach"`, `type = "Distance", weight = -1`) + "params = { reach = 10 }"
	flee    = file(`type = "Ring", radius = 2, count = "$count"`, `type = "Distance", to = "$threat", weight = "$fear"`) +
		`params = { threat = "place", fear = 1, count = 4 }`
)

func TestTheTask(t *testing.T) {
	for _, c := range []struct{ query, fields, want string }{
		{nearest, `query = "q", into = "who"`, "who=dog; succeeded"},
		{nearest, `query = "m:q", into = "spot"`, "spot=[0 2 0]; succeeded"},
		{nearest, intoSpot + `, with = { reach = 1 }`, "spot=<nil>; failed"},
		{nearest, intoSpot + `, with = { reach = 1 }, clear_on_fail = false`, "failed"},
		{nearest, intoSpot + `, with = { reach = -1 }`, `the query "q": "radius" of Actors must be at least 0, not -1; failed`},
		{flee, intoSpot + `, with = { threat = "$enemy" }`, "spot=[-2 0 0]; succeeded"},
		{flee, intoSpot + `, with = { threat = [0, 5], fear = -1, count = "$n" }`, "spot=[0 2 0]; succeeded"},
		{flee, intoSpot + `, with = { threat = "$who" }`, "spot=<nil>; failed"},
		{flee, intoSpot + `, with = { threat = "$nowhere" }`, "spot=<nil>; failed"},
		{flee, intoSpot + `, with = { threat = "$enemy", count = 2.5 }`, `the query "q": "count" of Ring takes an int, not 2.5; failed`},
		{flee, `query = "q", into = "who", with = { threat = "$enemy" }`, `the query gave a point, which the actor key "who" cannot hold; use a vector key; failed`},
		{flee, `query = "$name", into = "spot", with = { threat = "$enemy" }`, "spot=[-2 0 0]; succeeded"},
		{nearest, `query = "$name", into = "spot", with = { reech = 1 }`, `the query "q" has no parameter "reech"; did you mean "reach"?; failed`},
		{nearest, `query = "spost", into = "spot"`, `unknown query "spost"; did you mean "spots"?; failed`},
		{
			file(`type = "Grid", radius = "$r"`) + "params = { r = 37 }", intoSpot,
			`the query "q": a Grid with a radius of 37 and a spacing of 1 has more than 4096 points, which is the limit; shrink the radius or widen the spacing; failed`,
		},
	} {
		mod{root: task(c.fields), query: c.query}.start(t, newYard(), 1).expect(1, c.want)
	}
}

func TestWhatTheWorldLacks(t *testing.T) {
	const ring = `type = "Ring", around = [1, 1], radius = 1, count = 1`
	for source, want := range map[string]string{
		file(ring):                                    "spot=[2 1 0]; succeeded",
		file(`type = "Ring", radius = 1`):             `the query "q": Ring was given no place, and the agent has no pawn to stand for one; failed`,
		file(`type = "Actors", radius = 1`):           `the query "q": the generator Actors needs a world with Proximity, but there is no world; failed`,
		file(ring, `type = "Visible", keep = true`):   `the query "q": the test Visible needs a world with Vision, but there is no world; failed`,
		file(ring, `type = "PathLength", weight = 1`): `the query "q": the test PathLength needs a world with Distances, but there is no world; failed`,
	} {
		mod{root: task(intoSpot), query: source}.start(t, nil, 1).expect(1, want)
	}
}

func TestRandomModes(t *testing.T) {
	for mode, want := range map[string]string{"best": "100", "random_best_5": "100 95", "random_best_25": "100 75 94 95"} {
		m := mod{
			root:  task(intoSpot + `, mode = "` + mode + `"`),
			query: file(`type = "Given"`, `type = "Distance", weight = 1`),
			steps: []*query.Step{along(0, 74, 75, 100, 94, 95)},
		}
		picked := map[string]bool{}
		for seed := range uint64(40) {
			got := m.start(t, newYard(), seed).run(1)
			if again := m.start(t, newYard(), seed).run(1); again != got {
				t.Errorf("seed %d gave %s and then %s", seed, got, again)
			}
			picked[strings.Fields(strings.TrimPrefix(got, "spot=["))[0]] = true
		}
		if got := strings.Join(slices.Sorted(maps.Keys(picked)), " "); got != want {
			t.Errorf("%s picked %s, want %s", mode, got, want)
		}
	}
}

func TestTheService(t *testing.T) {
	y := newYard()
	r := mod{root: service(intoSpot + `, interval = 0.5, with = { threat = "$enemy" }`), query: flee}.start(t, y, 1)
	r.expect(1, "spot=[-2 0 0]")
	y.actors[thief] = world.Actor{Position: world.Vec{Y: -3}}
	r.expect(2, "")
	r.expect(3, "spot=[0 2 0]")
	delete(y.actors, thief)
	r.expect(5, "spot=<nil>")
	r.set("enemy", blackboard.ActorValue(dog))
	r.set("alarm", blackboard.BoolValue(true))
	r.expect(10, "")
}

func TestASteadyFrameAllocatesNothing(t *testing.T) {
	for _, generator := range []string{
		`type = "Grid", around = "$threat", radius = "$n"`,
		`type = "Ring", radius = 3, count = "$n"`,
		`type = "Actors", radius = "$n", tags = "$tags", class = "$class"`,
	} {
		source := file(generator, `type = "Visible", from = "$threat", keep = "$seen"`, `type = "Distance", max = "$n", weight = 1`, `type = "PathLength", weight = -1`) +
			`params = { threat = "place", n = 1, seen = true, tags = "tags", class = "string" }`
		for _, name := range []string{"q", "$name"} {
			fields := `query = "` + name + `", into = "spot", interval = 0, mode = "random_best_25", with = { threat = "$enemy", n = "$n", tags = ["Quick"], class = "Dog" }`
			y := newYard()
			r := mod{root: service(fields), query: source}.start(t, y, 1)
			r.agent.SetTraced(false)
			r.expect(2, "")
			y.paths = 0
			if n := testing.AllocsPerRun(20, r.host.Step); n != 0 || y.paths < 20 {
				t.Errorf("%s as %s: %v allocations a frame, with %d paths sought", generator, name, n, y.paths)
			}
		}
	}
}
