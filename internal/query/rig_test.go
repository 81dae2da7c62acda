package query_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/modfiles"
	"github.com/btlua/btlua/internal/query"
	"github.com/btlua/btlua/nodes"
)

var backend host.Backend

const keys = `
[blackboard]
spot = { type = "vector", default = [9, 9] }
nowhere = "vector"
who = "actor"
enemy = "actor"
alarm = "bool"
n = { type = "int", default = 4 }
name = { type = "string", default = "q" }
`

// mod has one tree, and one query called "q". The game knows the query "spots".
type mod struct {
	root, query string
	steps       []*query.Step
	// built, if set, is given the hooks of the tree's RunEQSQuery.
	built *host.Hooks
}

func (m mod) compile() (*host.Library, fault.List) {
	var faults fault.List
	depends := map[string][]string{"m": nil}
	var defs []*query.Def
	if m.query != "" {
		defs = append(defs, modfiles.ParseQuery(modfiles.ParseDocument("m", "q", "q.toml", []byte(m.query), &faults), &faults))
	}
	catalog, queryFaults := query.Compile(depends, m.steps, defs, []string{"spots"})
	types := append(catalog.Types(), nodes.All()...)
	if m.built != nil {
		original, watched := types[0], *types[0]
		watched.Build = func(args *host.Args) host.Hooks {
			*m.built = original.Build(args)
			return *m.built
		}
		types[0] = &watched
	}
	tree := modfiles.ParseTree("m", "t", "t.toml", []byte("root = "+m.root+keys), &faults)
	library, treeFaults := backend.Compile(ast.Sources[*host.Type]{Depends: depends, Types: types, Trees: []*ast.Tree{tree}})
	return library, append(append(faults, queryFaults...), treeFaults...).Sorted()
}

// rig runs a mod's tree once, at 10 Hz.
type rig struct {
	t       *testing.T
	host    *host.Host
	agent   *host.Agent
	account []string
}

// start gives the agent anna as its pawn and the thief as its enemy, if there is a world.
func (m mod) start(t *testing.T, w any, seed uint64) *rig {
	t.Helper()
	library, faults := m.compile()
	if faults.HasErrors() {
		t.Fatal(faults)
	}
	r := &rig{t: t}
	var err error
	r.host, err = backend.New(library, host.Options{Hz: 10, Seed: seed, World: w, Trace: r.note})
	r.check(err)
	spawning := host.Spawning{Tree: library.Trees()[0], Once: true}
	if w != nil {
		spawning.Pawn, spawning.Keys = anna, []host.KeyValue{{Key: "enemy", Value: blackboard.ActorValue(thief)}}
	}
	r.agent, err = r.host.Spawn(spawning)
	r.check(err)
	return r
}

func (r *rig) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) note(e *trace.Event) {
	switch {
	case e.Kind == trace.Set && e.Node != "":
		r.account = append(r.account, fmt.Sprintf("%s=%v", e.Key, e.Value))
	case e.Kind == trace.TaskFinish && e.Type == "RunEQSQuery", e.Text != "":
		r.account = append(r.account, strings.TrimPrefix(e.Words(), "t.toml:1:8: ")+e.Result)
	}
}

// expect runs frames, and checks the writes, errors and results of query tasks in them.
func (r *rig) expect(frames int, want string) {
	r.t.Helper()
	if got := r.run(frames); got != want {
		r.t.Errorf("by frame %d\n got: %s\nwant: %s", r.host.Frame(), got, want)
	}
}

func (r *rig) run(frames int) string {
	r.account = nil
	for range frames {
		r.host.Step()
	}
	return strings.Join(r.account, "; ")
}

func (r *rig) set(key string, v blackboard.Value) { r.check(r.agent.Set(key, v)) }

const intoSpot = `query = "q", into = "spot"`

func task(fields string) string { return `{ type = "RunEQSQuery", ` + fields + ` }` }

// service is on for as long as the key alarm is false.
func service(fields string) string {
	return untilAlarm(`{ type = "Wait", seconds = 99, services = [{ type = "RunEQS", ` + fields + ` }] }`)
}

func untilAlarm(node string) string {
	return `{ type = "Selector", children = [{ type = "Wait", seconds = 99, decorators = [{ type = "Blackboard", key = "alarm", aborts = "both" }] }, ` + node + `] }`
}

// file writes a query from the fields of its generator and its tests.
func file(generator string, tests ...string) string {
	list := ""
	for _, test := range tests {
		list += "{ " + test + " }, "
	}
	return "generator = { " + generator + " }\ntests = [" + list + "]\n"
}

type measure = func(c host.Context, args []blackboard.Value, item world.Place) (blackboard.Value, error)

func scriptedTest(name string, f measure, params ...host.Param) *query.Step {
	return &query.Step{Mod: "m", Name: name, Params: params, Measure: f}
}

// given is a generator called Given, which offers fixed places.
func given(places ...world.Place) *query.Step {
	return &query.Step{Mod: "m", Name: "Given", Generate: func(host.Context, []blackboard.Value) ([]world.Place, error) { return places, nil }}
}

// along offers points on the x axis.
func along(xs ...float64) *query.Step {
	var places []world.Place
	for _, x := range xs {
		places = append(places, world.Place{Point: world.Vec{X: x}})
	}
	return given(places...)
}

// spy is a test called Spy, which passes every item and notes it.
func spy(seen *[]world.Place) *query.Step {
	return scriptedTest("Spy", func(_ host.Context, _ []blackboard.Value, item world.Place) (blackboard.Value, error) {
		*seen = append(*seen, item)
		return blackboard.BoolValue(true), nil
	})
}
