package query_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/query"
)

// survivors returns the items that pass a query's filters, in order.
func survivors(t *testing.T, y *yard, generator string, tests ...string) (seen []world.Place) {
	t.Helper()
	source := file(generator, append(tests, `type = "Spy", weight = 1`)...) + `params = { foe = "actor" }`
	steps := []*query.Step{spy(&seen), along(1, 4, 6, 25)}
	mod{root: task(intoSpot + `, with = { foe = "$enemy" }`), query: source, steps: steps}.start(t, y, 1).run(1)
	return seen
}

func describe(places []world.Place) string {
	var words []string
	for _, p := range places {
		if p.Actor != 0 {
			words = append(words, newYard().actors[p.Actor].Name)
		} else {
			words = append(words, fmt.Sprintf("%.4g,%.4g", p.Point.X, p.Point.Y))
		}
	}
	return strings.Join(words, " ")
}

func TestGenerators(t *testing.T) {
	for generator, want := range map[string]string{
		`type = "Grid", radius = 1`:                               "0,-1 -1,0 0,0 1,0 0,1",
		`type = "Grid", radius = 0`:                               "0,0",
		`type = "Grid", around = "$foe", radius = 3, spacing = 2`: "1,-2 3,-2 5,-2 1,0 3,0 5,0 1,2 3,2 5,2",
		`type = "Grid", around = [0, -10], radius = 1`:            "-1,-10 0,-10 1,-10 0,-9",
		`type = "Ring", radius = 2, count = 4`:                    "2,0 0,2 -2,0 0,-2",
		`type = "Ring", around = "$foe", radius = 2, count = 3`:   "5,0 2,1.732 2,-1.732",
		`type = "Ring", radius = 11, count = 4`:                   "11,0 0,11 -11,0",
		`type = "Actors", radius = 10`:                            "dog thief bert",
		`type = "Actors", around = "$foe", radius = 4`:            "thief dog",
		`type = "Actors", radius = 10, tags = ["Quick"]`:          "dog thief",
		`type = "Actors", radius = 10, tags = ["Quick", "Foe"]`:   "thief",
		`type = "Actors", radius = 10, class = "Human"`:           "thief bert",
	} {
		if got := describe(survivors(t, newYard(), generator)); got != want {
			t.Errorf("%s\n got: %s\nwant: %s", generator, got, want)
		}
	}
}

func TestAGridKeepsItsRim(t *testing.T) {
	if got := len(survivors(t, newYard(), `type = "Grid", radius = 0.3, spacing = 0.1`)); got != 29 {
		t.Errorf("got %d points, want 29", got)
	}
}

func TestARingIsRound(t *testing.T) {
	places := survivors(t, newYard(), `type = "Ring", radius = 1, count = 4096`)
	if len(places) != query.MaxItems {
		t.Fatalf("got %d points", len(places))
	}
	for i, p := range places {
		if sin, cos := math.Sincos(2 * math.Pi * float64(i) / 4096); p.Point.Distance(world.Vec{X: cos, Y: sin}) > 1e-14 {
			t.Fatalf("point %d is %v, want %v, %v", i, p.Point, cos, sin)
		}
	}
}

func TestFilters(t *testing.T) {
	for test, want := range map[string]string{
		`type = "Distance", min = 4, max = 6`:            "4,0 6,0",
		`type = "Distance", to = "$foe", max = 2`:        "1,0 4,0",
		`type = "PathLength", min = 10`:                  "6,0",
		`type = "PathLength", to = [30, 0], weight = 1`:  "25,0",
		`type = "Visible", keep = true`:                  "1,0 4,0",
		`type = "Visible", from = "$foe", keep = false`:  "6,0 25,0",
		`type = "Visible", from = [7, 0], keep = false `: "1,0 4,0",
	} {
		if got := describe(survivors(t, newYard(), `type = "Given"`, test)); got != want {
			t.Errorf("%s\n got: %s\nwant: %s", test, got, want)
		}
	}
}

func TestCheapFiltersRunFirstButPassNoScript(t *testing.T) {
	const path, near = `type = "PathLength", max = 99`, `type = "Distance", max = 2`
	for want, tests := range map[int][]string{
		1: {path, near},
		2: {`type = "PathLength", weight = 1`, `type = "Visible", keep = true`},
		4: {path, `type = "Spy", keep = true`, near},
	} {
		y := newYard()
		if survivors(t, y, `type = "Given"`, tests...); y.paths != want {
			t.Errorf("%v: %d paths were sought, want %d", tests, y.paths, want)
		}
	}
}

func TestScores(t *testing.T) {
	for _, c := range []struct {
		want  float64
		tests []string
	}{
		{1, nil},
		{25, []string{`type = "Distance", weight = 1`}},
		{4, []string{`type = "Distance", to = [4.5, 0], weight = -1`}},
		{4, []string{`type = "Distance", to = [5, 0], weight = -1`}}, // a tie with 6
		{6, []string{`type = "Visible", weight = -1`}},
		{4, []string{`type = "Visible", weight = 2`, `type = "Distance", weight = 1`}},
		{25, []string{`type = "Visible", weight = 1`, `type = "Distance", weight = 2`}},
		// Were the unreachable 25 to stretch the scale of distances, 4 would win.
		{6, []string{`type = "Distance", weight = 3`, `type = "Visible", weight = 1`, `type = "PathLength", weight = 0`}},
	} {
		m := mod{root: task(intoSpot), query: file(`type = "Given"`, c.tests...), steps: []*query.Step{along(1, 4, 6, 25)}}
		m.start(t, newYard(), 1).expect(1, fmt.Sprintf("spot=[%v 0 0]; succeeded", c.want))
	}
}

func TestAScriptedTestsMistakes(t *testing.T) {
	const prefix, noMeasure = `the query "q": Odd gave `, ", but a test must give a finite number, true, false or nothing; failed"
	for _, c := range []struct {
		settings string
		gives    blackboard.Value
		err      error
		want     string
	}{
		{"weight = 1", blackboard.Value{}, nil, "spot=<nil>; failed"},
		{"keep = true", blackboard.IntValue(1), nil, prefix + `1, but "keep" needs true or false; failed`},
		{"min = 1", blackboard.BoolValue(true), nil, prefix + `true, but "min" and "max" need a number; failed`},
		{"min = 1", blackboard.StringValue("x"), nil, prefix + `the string "x"` + noMeasure},
		{"min = 1", blackboard.FloatValue(math.NaN()), nil, prefix + "nan" + noMeasure},
		{"min = 1", blackboard.Value{}, host.ErrReported, "failed"},
		{"min = 1", blackboard.Value{}, errors.New("no light"), `the query "q": no light; failed`},
	} {
		odd := scriptedTest("Odd", func(host.Context, []blackboard.Value, world.Place) (blackboard.Value, error) { return c.gives, c.err })
		mod{root: task(intoSpot), query: file(`type = "Given"`, `type = "Odd", `+c.settings), steps: []*query.Step{along(1), odd}}.start(t, newYard(), 1).expect(1, c.want)
	}
}

func TestAScriptedGeneratorsItems(t *testing.T) {
	for want, generator := range map[string]*query.Step{
		"spot=[3 0 0]; succeeded": given(world.Place{Actor: 99}, world.Place{Point: world.Vec{Y: -11}}, world.Place{Actor: thief}),
		`the query "q": Given gave 4097 items, and the limit is 4096; failed`: along(make([]float64, 4097)...),
		`the query "q": Given gave a point that is not finite; failed`:        along(math.Inf(1)),
	} {
		mod{root: task(intoSpot), query: file(`type = "Given"`), steps: []*query.Step{generator}}.start(t, newYard(), 1).expect(1, want)
	}
}

func TestAScriptedStepIsGivenItsParameters(t *testing.T) {
	var got string
	probe := scriptedTest("Probe", func(_ host.Context, args []blackboard.Value, _ world.Place) (blackboard.Value, error) {
		got = fmt.Sprint(args)
		return blackboard.IntValue(1), nil
	},
		host.Param{Name: "size", Type: blackboard.Float},
		host.Param{Name: "price", Type: blackboard.String},
		host.Param{Name: "mood", Type: blackboard.Enum, Values: []string{"calm", "wary"}, Default: blackboard.StringValue("wary")},
		host.Param{Name: "friend", Type: blackboard.Actor, Optional: true},
	)
	source := file(`type = "Given"`, `type = "Probe", size = "$size", price = "$$5", friend = "$friend", min = 1`) + `params = { size = 1, friend = "actor" }`
	mod{root: task(intoSpot + `, with = { size = "$n", friend = "$who" }`), query: source, steps: []*query.Step{along(1), probe}}.start(t, newYard(), 1).run(1)
	if want := "[4 $5 wary nil]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnActorThatAScriptDestroysIsDropped(t *testing.T) {
	y := newYard()
	cull := scriptedTest("Cull", func(_ host.Context, _ []blackboard.Value, item world.Place) (blackboard.Value, error) {
		if item.Actor == bert {
			delete(y.actors, dog)
		}
		return blackboard.BoolValue(true), nil
	})
	source := file(`type = "Actors", radius = 10`, `type = "Cull", keep = true`)
	mod{root: task(`query = "q", into = "who"`), query: source, steps: []*query.Step{cull}}.start(t, y, 1).expect(1, "who=thief; succeeded")
}

func TestAStepMaySetOffItsOwnNode(t *testing.T) {
	y, nested := newYard(), false
	var hooks host.Hooks
	again := scriptedTest("Again", func(c host.Context, _ []blackboard.Value, item world.Place) (blackboard.Value, error) {
		if !nested {
			nested = true
			y.actors[anna] = world.Actor{Position: world.Vec{X: 50}}
			hooks.Execute(c)
		}
		return blackboard.FloatValue(-item.Point.X), nil
	})
	source := file(`type = "Ring", radius = 1, count = 2`, `type = "Again", weight = 1`)
	m := mod{root: task(intoSpot), query: source, steps: []*query.Step{again}, built: &hooks}
	m.start(t, y, 1).expect(1, "spot=[49 0 0]; spot=[-1 0 0]; succeeded")
}
