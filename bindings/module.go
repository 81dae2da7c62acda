package bindings

import (
	"maps"
	"reflect"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/govalue"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// moduleName is the tag of the view that is a game's module.
type moduleName string

// makeModules gives each module its view, and each function its value. Both are the same in every load.
func (rt *runtime) makeModules() {
	for _, m := range rt.scripts.modules {
		members := rt.vm.Table(0, len(m.Constants)+len(m.Functions))
		for _, c := range m.Constants {
			sandbox.FillField(members, c.Name, rt.toLua(c.Value))
		}
		for _, f := range m.Functions {
			name := m.Name + "." + f.Name
			if rt.methods[name] == nil {
				rt.methods[name] = rt.vm.Function(func(L *lua.LState) int { return rt.callModule(L, name) })
			}
			sandbox.FillField(members, f.Name, rt.methods[name])
		}
		if view := rt.gameModules[m.Name]; view != nil {
			sandbox.Redirect(view, members, moduleName(m.Name))
		} else {
			rt.gameModules[m.Name] = rt.vm.View(members, m.Name+" is a module of the game's, and read-only; keep state in self, agent.bb or bt.shared", moduleName(m.Name))
		}
	}
}

// constantTables returns the modules' constants that are tables, by names that no data file has.
func (s *Scripts) constantTables() map[string]blackboard.Value {
	tables := map[string]blackboard.Value{}
	for _, m := range s.modules {
		for _, c := range m.Constants {
			if c.Value.Data() != nil {
				tables[m.Name+"."+c.Name] = c.Value
			}
		}
	}
	return tables
}

// keepConstants gives those tables the views that they had before a reload or a save.
func (rt *runtime) keepConstants(before map[string]blackboard.Value) {
	now, taken := rt.scripts.constantTables(), map[lua.LValue]bool{}
	for _, name := range slices.Sorted(maps.Keys(now)) {
		rt.keepView(before[name], now[name], taken)
	}
}

func (rt *runtime) callModule(L *lua.LState, name string) int {
	f := rt.scripts.functions[name]
	rt.vm.NoteGame()
	rt.vm.Charge(L, bridgeCost, 0)
	_, first, _ := sandbox.ViewOf(L.Get(1))
	_, byColon := first.(moduleName)
	switch {
	case f == nil:
		rt.vm.Fail(L, "unknown-field", "the game no longer has the function %s", name)
	case rt.rerunning: // what it got the first time is kept as state
		return 0
	case rt.loading || rt.host == nil:
		rt.vm.Fail(L, "bad-call", "%s works only in a callback, not while the mod loads", name)
	case byColon:
		rt.vm.Fail(L, "bad-call", "%s is no method; call it with a dot, not a colon", name)
	}
	stub := rt.stubs[name]
	switch {
	case f.Waits && stub != nil:
		return rt.await(L, name, func() func(*host.Call) error { return rt.stubbedAnswer(L, name, stub) })
	case f.Waits:
		return rt.await(L, name, func() func(*host.Call) error {
			args := rt.moduleArguments(L, name, f)
			return func(call *host.Call) error {
				for i, arg := range args {
					if arg.Type() == callType {
						args[i] = reflect.ValueOf(call)
					}
				}
				_, err := callGuarded(f.code, args)
				return err
			}
		})
	case stub != nil:
		return stub(L)
	}
	return rt.giveResults(L, name, f.code, rt.moduleArguments(L, name, f))
}

// moduleArguments leaves a nil pointer in the place of the call.
func (rt *runtime) moduleArguments(L *lua.LState, name string, f *Function) []reflect.Value {
	world := reflect.ValueOf(rt.host.World())
	return rt.goArguments(L, name, f.code.Type(), nil, func(i, n int, arg reflect.Value) bool {
		t := arg.Type()
		if world.IsValid() && (t == world.Type() || t.Kind() == reflect.Interface && t.NumMethod() > 0 && world.Type().Implements(t)) {
			arg.Set(world)
			return true
		}
		if i == f.world && !rt.mayBe(L, n, t) {
			if !world.IsValid() {
				rt.vm.Fail(L, "no-world", "%s needs the game's world, a %s, and this host has none; run a scene of the game's, or stub it in a test", name, t)
			}
			rt.vm.Fail(L, "world-lacks", "%s needs the game's world, a %s, and this host has a %s; run a scene of the game's, or stub it in a test", name, t, world.Type())
		}
		if isContext(t) && rt.call.node == nil {
			rt.vm.Fail(L, "bad-call", "%s works only in a callback", name)
		}
		return t == callType || rt.giveContext(arg)
	})
}

// mayBe tells whether a script's argument is meant for a parameter of a pointer type.
func (rt *runtime) mayBe(L *lua.LState, n int, t reflect.Type) bool {
	return n <= L.GetTop() && (L.Get(n) == lua.LNil || reflect.TypeOf(rt.goValueOf(L.Get(n))) == t)
}

// A mod may have maxCallsBase calls in flight, and maxCallsPerAgent more for each agent.
const maxCallsBase, maxCallsPerAgent = 4096, 8

// callCost and callBytes are what a script is charged for a call that waits.
const callCost, callBytes = 100, 512

// gameCall is a script's call of a function that waits.
type gameCall struct {
	node     *node
	function string
	// call is nil in a restored game.
	call   *host.Call
	answer host.Answer
}

// await suspends the script until a call is answered. prepare reads the arguments, and returns what starts the work.
func (rt *runtime) await(L *lua.LState, name string, prepare func() func(*host.Call) error) int {
	n := rt.waiter(L, name)
	rt.vm.CheckSuspend(L) // before the game sets to work
	mod, limit := n.class.mod.name, maxCallsBase+maxCallsPerAgent*rt.crowd()
	if backend.CallsOf(rt.host, mod) >= limit {
		rt.vm.Fail(L, "limit", "%s: the mod %q has %d calls waiting for the game, which is the limit", name, mod, limit)
	}
	rt.vm.Charge(L, callCost, callBytes)
	g := &gameCall{node: n, function: name}
	var err error
	if g.call, err = backend.StartCall(n.context, mod, g, prepare()); err != nil {
		rt.vm.Fail(L, codeOf(err, "go-error"), "%s: %v", name, err)
	}
	rt.call.awaited = awaited{game: g}
	return rt.vm.Suspend(L)
}

// Convert copies what the game returned.
func (g *gameCall) Convert(values []any) (converted []blackboard.Value, err error) {
	converted = make([]blackboard.Value, len(values))
	err = govalue.Try(func() (err error) {
		for i := 0; i < len(values) && err == nil; i++ {
			converted[i], err = govalue.FromGame(g.node.rt.host, reflect.ValueOf(values[i]), g.node.rt.scripts.componentTypes)
		}
		return err
	})
	return converted, err
}

// Answered makes the wait due in the node's next tick, so that pauses and budgets hold for it as for any.
func (g *gameCall) Answered(c host.Context, answer host.Answer) {
	g.answer = answer
	for i, w := range g.node.waits {
		if w.game == g {
			g.node.waits[i].until = c.Countdown(0)
			c.SetAlarm(g.node.nextDeadline())
		}
	}
}

// results returns what the function that waited returns, or false after it has reported a fault of the game's.
func (g *gameCall) results(w wait) ([]lua.LValue, bool) {
	if err := g.answer.Err(); err != nil {
		var at diag.Pos
		at.File, at.Line = w.suspended.Where()
		g.node.context.Error(failureAt(g.answer.Code, at, "the answer of %s: %v", g.function, err))
		return nil, false
	}
	if g.answer.Failed {
		return []lua.LValue{lua.LNil, lua.LString(g.answer.Text)}, true
	}
	results := make([]lua.LValue, len(g.answer.Values))
	for i, v := range g.answer.Values {
		results[i] = g.node.rt.toLua(v)
	}
	return results, true
}

// cancel does nothing for nil.
func (g *gameCall) cancel() {
	if g != nil {
		backend.CancelCall(g.node.rt.host, g.call)
	}
}

// stubbedAnswer runs a test's stub at once, and returns what answers a call with its results.
func (rt *runtime) stubbedAnswer(L *lua.LState, name string, stub lua.LGFunction) func(*host.Call) error {
	values := make([]any, stub(L))
	for i := range values {
		value, err := rt.fromLua(L, L.Get(i-len(values)), blackboard.Any)
		if err != nil {
			rt.vm.Fail(L, "bad-result", "the stub of %s: %v", name, err)
		}
		values[i] = value
	}
	return func(call *host.Call) error {
		call.Return(values...)
		return nil
	}
}
