package query_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/modfiles"
	"github.com/btlua/btlua/internal/query"
)

func expectFaults(t *testing.T, m mod, want ...string) {
	t.Helper()
	_, faults := m.compile()
	if !slices.EqualFunc(faults, want, func(f diag.Fault, end string) bool { return strings.HasSuffix(f.String(), end) }) {
		t.Errorf("%s\n%s\n got: %v\nwant: %s", m.root, m.query, faults, strings.Join(want, "\n"))
	}
}

func TestEveryFaultIsFoundInOnePass(t *testing.T) {
	expectFaults(t, mod{root: task(intoSpot + `, with = { thret = "$enemy" }`), query: `[params]
threat = "actor"
[generator]
type = "Grid"
raduis = 3
[[tests]]
type = "Visble"
[[tests]]
type = "Distance"
to = "threat"
`},
		`q.toml:5:1: error: Grid has no parameter "raduis"; did you mean "radius"?`,
		`q.toml:7:8: error: unknown test "Visble"; did you mean "Visible"?`,
		`q.toml:9:8: error: Distance neither filters nor scores; give it "keep", "min", "max" or "weight"`,
		`q.toml:10:6: error: "to" of Distance takes a vector or actor, not the string "threat"; to read that parameter, write "$threat"`,
		`t.toml:1:77: error: the query "q" has no parameter "thret"; did you mean "threat"?`)
}

func TestFaultsOfSteps(t *testing.T) {
	const ring = `type = "Ring", radius = 1`
	fixed := scriptedTest("Fixed", spy(new([]world.Place)).Measure, host.Param{Name: "n", Type: blackboard.Float, Form: host.LiteralOnly, Optional: true})
	for source, want := range map[string]string{
		file(`type = "Gird"`):                          `unknown generator "Gird"; did you mean "Grid"?`,
		file(`type = "Visible"`):                       `Visible is a test, so it belongs under [[tests]]`,
		file(ring, ring):                               `Ring is a generator, so it belongs under [generator]`,
		file(`type = "Ring"`):                          `Ring needs the parameter "radius", which takes a float`,
		file(ring + `, weight = 1`):                    `Ring has no parameter "weight"; it has around, radius, count`,
		file(ring + `, count = true`):                  `"count" of Ring takes an int, not true`,
		file(ring + `, count = 4097`):                  `"count" of Ring must be at most 4096, not 4097`,
		file(ring + `, count = "$sise"`):               `the query has no parameter "sise"; did you mean "size"?`,
		file(ring + `, count = "$zzz"`):                `the query has no parameter "zzz"; declare it under [params]`,
		file(ring + `, count = "$size"`):               `takes an int, not 1.5, which is the default of "size"`,
		file(ring + `, around = "$size"`):              `takes a vector or actor, but the parameter "size" is a float`,
		file(ring + `, around = "anna"`):               `an actor comes from one of the [params], written "$name"`,
		file(`type = "Grid", radius = 1e9`):            `more than 4096 points, which is the limit; shrink the radius or widen the spacing`,
		file(`type = "Grid", radius = 1, spacing = 0`): `"spacing" of Grid must be at least 0.001, not 0`,

		file(ring, `type = "Distance", keep = true`):       `Distance gives a number, so it filters with "min" or "max", not "keep"`,
		file(ring, `type = "Visible", max = 1`):            `Visible gives true or false, so it filters with "keep", not "min" or "max"`,
		file(ring, `type = "Distance", min = 2, max = 1`):  `"min" of Distance is above its "max", so no item could pass`,
		file(ring, `type = "Distance", wieght = 1`):        `Distance has no parameter "wieght"; did you mean "weight"?`,
		file(ring, `type = "Fixed", keep = true, min = 1`): `"min" or "max", which are for a number`,
		file(ring, `type = "Fixed", n = "$size", min = 1`): `"n" of Fixed must be a literal; it cannot read "$size"`,

		file(ring, slices.Repeat([]string{`type = "Distance", min = 1`}, 33)...): "the query has more than 32 tests, which is the limit",
	} {
		expectFaults(t, mod{root: task(intoSpot), query: source + "params = { size = 1.5 }", steps: []*query.Step{fixed}}, want)
	}
}

func TestFaultsOfNodes(t *testing.T) {
	source := file(`type = "Ring", radius = 1`) + `params = { threat = "actor", size = 1 }`
	for fields, want := range map[string]string{
		intoSpot: `error: the query "q" needs the parameter "threat", which takes an actor; give it as in with = { threat = "$key" }`,
		intoSpot + `, with = { threat = "enemy" }`:               `takes an actor, not the string "enemy"; to read that key, write "$enemy"`,
		intoSpot + `, with = { threat = "$n" }`:                  `"threat" of the query "q" takes an actor, but the key "n" is an int`,
		intoSpot + `, with = { threat = "$spot" }`:               `a parameter of the type "place" takes either`,
		intoSpot + `, with = { threat = "$enemy", size = true }`: `"size" of the query "q" takes a float, not true`,
		intoSpot + `, with = { threat = "$enemy", colour = 1 }`:  `has no parameter "colour"; it has threat, size`,
		`query = "spost", into = "spot"`:                         `warning: unknown query "spost"; did you mean "spots"?`,
		`query = "spots", into = "n"`:                            `but the key "n" is an int`,
	} {
		expectFaults(t, mod{root: task(fields), query: source}, want)
		expectFaults(t, mod{root: service(fields), query: source}, want)
	}
}

func TestTheUserOfAnUnreadableQueryIsNotBlamed(t *testing.T) {
	_, faults := mod{root: task(intoSpot + `, with = { a = 1 }`), query: "[params"}.compile()
	if len(faults) != 1 || faults[0].File != "q.toml" {
		t.Errorf("got %v", faults)
	}
}

func TestFaultsOfDeclarations(t *testing.T) {
	with := func(p host.Param) []*query.Step {
		return []*query.Step{scriptedTest("Odd", spy(new([]world.Place)).Measure, p)}
	}
	for want, steps := range map[string][]*query.Step{
		`no parameter can be called "weight", since query files use that name`: with(host.Param{Name: "weight", Type: blackboard.Float}),
		`the parameter "k" must take a value, since a query has no keys`:       with(host.Param{Name: "k", Type: blackboard.Float, Form: host.KeyName}),
		`wrong default: the parameter "k" takes a float, not true`:             with(host.Param{Name: "k", Type: blackboard.Float, Default: blackboard.BoolValue(true)}),
		`the query step "Idle" must have either Generate or Measure`:           {{Name: "Idle"}},
		`the generator "Given" is already defined at a.lua:2`: {
			{Mod: "m", Name: "Given", Pos: diag.Pos{File: "a.lua", Line: 2}, Generate: along().Generate}, along(),
		},
	} {
		expectFaults(t, mod{root: task(spots), steps: steps}, want)
	}
}

func TestNamesAcrossMods(t *testing.T) {
	var faults fault.List
	parse := func(mod, path string) *query.Def {
		return modfiles.ParseQuery(modfiles.ParseDocument(mod, "q", path, []byte(file(`type = "Given"`)), &faults), &faults)
	}
	depends := map[string][]string{"m": nil, "friend": {"m"}, "stranger": nil}
	defs := []*query.Def{parse("friend", "a.toml"), parse("friend", "b.toml"), parse("stranger", "c.toml")}
	catalog, faults := query.Compile(depends, []*query.Step{along(1)}, defs, nil)
	want := `b.toml:1:1: error: the query "q" is already defined in a.toml
c.toml:1:22: error: the generator "Given" is in the mod "m", which "stranger" does not depend on; add it to depends in mod.toml`
	if faults.String() != want {
		t.Errorf(" got: %v\nwant: %s", faults, want)
	}
	var names []string
	for _, step := range catalog.Steps() {
		names = append(names, step.Name)
	}
	if got, want := strings.Join(names, " "), "Actors Grid Ring Distance Dot PathLength Random Unclaimed Visible Given"; got != want {
		t.Errorf("the steps are %s, want %s", got, want)
	}
}

// Any file gives faults that have a place, or else a query that runs without a panic.
func FuzzQuery(f *testing.F) {
	f.Add(nearest)
	f.Add(file(`type = "Grid", radius = 3, spacing = "$s"`, `type = "Visible", keep = "$k"`, `type = "PathLength", max = 9, weight = -2`) +
		`params = { s = { type = "float", default = 0.5 }, k = true }`)
	f.Add("note = 'x'\n[generator]\ntype = 'Ring'\naround = [1, 2]\nradius = 4\n[[tests]]\ntype = 'Distance'\nmin = 1\n")
	f.Fuzz(func(t *testing.T, source string) {
		m := mod{root: task(intoSpot + `, mode = "random_best_5"`), query: source}
		_, faults := m.compile()
		for _, fault := range faults {
			if fault.File == "" || fault.Line == 0 {
				t.Errorf("a fault has no place: %v", fault)
			}
		}
		if !faults.HasErrors() {
			if got := m.start(t, newYard(), 1).run(1); got == "" || strings.Contains(got, "panicked") {
				t.Errorf("the query gave %q", got)
			}
		}
	})
}
