package bindings

import (
	"math"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/lua/sandbox"
	"github.com/btlua/btlua/internal/query"
)

// The kinds of class that are not nodes: the steps of a query, and the handlers of events.
const (
	generator host.Kind = host.Service + 1 + iota
	queryTest
	handler
)

// step is a generator or a test in one runtime. It keeps no state, so all agents
// share one node, and self is a read-only view of the parameters.
type step struct {
	node
	params *lua.LTable
	view   lua.LValue
	args   map[string]blackboard.Value // those in params
}

func (c *class) queryStep(scripts *Scripts) *query.Step {
	index := c.index
	classOf := func(ctx host.Context) (*runtime, *class) {
		rt := scripts.runtimeOf(ctx.Host())
		return rt, rt.classes[index]
	}
	s := &query.Step{Mod: c.mod.name, Name: c.name, Doc: c.doc, Pos: c.pos, Params: c.params}
	if c.kind == generator {
		s.Generate = func(ctx host.Context, args []blackboard.Value) ([]world.Place, error) {
			rt, c := classOf(ctx)
			return rt.places(c, rt.runStep(c, provideItems, ctx, args))
		}
		return s
	}
	s.Measure = func(ctx host.Context, args []blackboard.Value, place world.Place) (blackboard.Value, error) {
		rt, c := classOf(ctx)
		item := rt.actorOf(place.Actor)
		if place.Actor == 0 {
			item = rt.newVector(place.Point)
		}
		return c.measure(rt.runStep(c, testItem, ctx, args, item))
	}
	return s
}

// Changes tells the sandbox that self is given other parameters from run to run.
func (*step) Changes() {}

func (rt *runtime) stepOf(c *class) *step {
	if c.step == nil {
		c.step = &step{node: node{site: &site{rt: rt, class: c}, begun: true, adopted: true}, params: rt.vm.Table(0, len(c.params))}
		c.step.args = map[string]blackboard.Value{}
		c.step.params.Metatable = rt.inheritFrom(c.table)
		c.step.view = rt.vm.View(c.step.params, "a query's generators and tests keep no state in self; use agent.bb or bt.shared", c.step)
		rt.enlist(&c.step.node)
	}
	return c.step
}

func (s *step) setArg(name string, v blackboard.Value) {
	s.args[name] = v
	sandbox.FillField(s.params, name, s.rt.toLua(v))
}

func (rt *runtime) runStep(c *class, cb callback, ctx host.Context, args []blackboard.Value, extra ...lua.LValue) lua.LValue {
	s := rt.stepOf(c)
	if s.quarantined, s.barredWraps = false, nil; s.barred() { // each overrun counts as another agent's
		return nil
	}
	for i, p := range c.params {
		s.setArg(p.Name, args[i])
	}
	s.context = ctx
	querier := lua.LNil // world:Query can be called outside any agent
	if ctx.Agent().ID() != 0 {
		querier = rt.agentValue(ctx.Agent())
	}
	return s.start(cb, c.plain[cb], append([]lua.LValue{s.view, querier}, extra...))
}

func (c *class) wrongResult(cb callback, wanted string, got lua.LValue) error {
	failure := failureAt("bad-result", c.placeOf(cb), "%s:%s must return %s, not a %s", c.name, cb, wanted, typeName(got))
	failure.Mod = c.modOf(c.unwrapped(cb))
	return failure
}

func (rt *runtime) places(c *class, result lua.LValue) (places []world.Place, err error) {
	const wanted = "a list of vectors or actors"
	list := ContentOf(result)
	switch {
	case result == nil:
		return nil, host.ErrReported
	case result == lua.LNil:
		return nil, nil
	case list == nil:
		return nil, c.wrongResult(provideItems, wanted, result)
	}
	for i := 1; list.RawGetInt(i) != lua.LNil; i++ {
		item := list.RawGetInt(i)
		v, isVector := asPoint(item)
		a, isActor := userValue[*actor](item)
		switch {
		case isActor:
			if state, exists := rt.host.Actor(a.id); exists {
				places = append(places, world.Place{Actor: a.id, Point: state.Position})
			}
		case isVector && v.Length() < math.Inf(1):
			places = append(places, world.Place{Point: v})
		default:
			return nil, c.wrongResult(provideItems, wanted+" with finite places", item)
		}
	}
	return places, nil
}

func (c *class) measure(result lua.LValue) (blackboard.Value, error) {
	switch result := result.(type) {
	case nil:
		return blackboard.Value{}, host.ErrReported
	case *lua.LNilType:
		return blackboard.Value{}, nil
	case lua.LBool:
		return blackboard.BoolValue(bool(result)), nil
	case lua.LNumber:
		if !math.IsNaN(float64(result)) {
			return blackboard.FloatValue(float64(result)), nil
		}
	}
	return blackboard.Value{}, c.wrongResult(testItem, "a number, a bool or nil", result)
}
