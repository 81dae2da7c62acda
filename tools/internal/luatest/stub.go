package luatest

import (
	"maps"
	"math"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/bindings"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// stub is sim:stub(name, how). A name may fit nodes of several kinds, and then
// those are stubbed for which how makes sense.
func (s *sim) stub(L *lua.LState, function string) lua.LValue {
	t, name := s.tester, s.tester.Args(L, function).Text(2)
	how, functions := t.functionFor(L, L.Get(3)), s.gameFunctions()
	if slices.Contains(functions, name) {
		s.stubFunction(name, how)
		s.stubs = append(s.stubs, givenStub{name, how})
		return lua.LNil
	}
	nodes, library := t.nodesNamed(L, s.Host(), name), s.Host().Library()
	var refusal error
	stubbed := false
	for _, n := range nodes {
		hooks, err := s.stubHooks(n, how)
		if err != nil {
			refusal = err
			continue
		}
		t.VM.Charge(L, 3*commandCost+int64(s.Host().Len()), 0)
		t.VM.Apart(func() { err = backend.Stub(s.Host(), n, hooks) })
		t.check(L, err)
		stubbed = true
	}
	isType := func(t *host.Type) bool { return t.Name == name || t.Mod+":"+t.Name == name }
	switch {
	case stubbed:
	case refusal != nil:
		t.VM.Fail(L, "bad-argument", "cannot stub %.80q: %v", name, refusal)
	case !slices.ContainsFunc(library.Types(), isType): // a type that no tree uses needs no stub
		t.VM.Fail(L, "unknown-node", "there is no node or type %.80q to stub%s", name, fault.Suggest(name, slices.Concat(labelsOf(library.Trees()), functions)))
	}
	s.stubs = append(s.stubs, givenStub{name, how})
	return lua.LNil
}

// gameFunctions lists the functions of the game's modules, by names such as "game.damage".
func (s *sim) gameFunctions() (names []string) {
	for _, m := range (btlua.Backend{}).Scripts(s.mods).Modules() {
		for _, f := range m.Functions {
			names = append(names, m.Name+"."+f.Name)
		}
	}
	return names
}

// stubFunction has a function of the game's call how with the script's arguments, or return how if that is no function.
func (s *sim) stubFunction(name string, how lua.LValue) {
	s.StubFunction(name, func(L *lua.LState) int {
		if how.Type() != lua.LTFunction {
			return give(L, how)
		}
		arguments := L.GetTop()
		L.Push(how)
		for n := 1; n <= arguments; n++ {
			L.Push(L.Get(n))
		}
		L.Call(arguments, lua.MultRet)
		return L.GetTop() - arguments
	})
}

func (s *sim) stubHooks(n *host.Node, how lua.LValue) (host.Hooks, error) {
	fn, _ := how.(*lua.LFunction)
	switch n.Type.Kind {
	case host.Task:
		return s.stubTask(how, fn)
	case host.Decorator:
		return s.stubDecorator(how, fn)
	case host.Service:
		return s.stubService(how, fn)
	}
	return host.Hooks{}, fault.New("bad-argument", "it is a composite, and only tasks, decorators and services can be stubbed")
}

// callStub gives a stub's function the agent and the node's parameters. It returns
// nil after an error, which is the node's.
func (s *sim) callStub(c host.Context, fn *lua.LFunction) lua.LValue {
	t, n := s.tester, c.Node()
	params := t.VM.Table(0, len(n.Type.Params))
	for i, p := range n.Type.Params {
		switch arg := n.Args[i]; {
		case p.Form == host.KeyName && arg.Key != nil:
			sandbox.FillField(params, p.Name, lua.LString(arg.Key.Name))
		case p.Form != host.Group:
			sandbox.FillField(params, p.Name, s.ToLua(arg.Value(c)))
		}
	}
	t.inStub++
	result, _, err := t.VM.Start(fn, s.Agent(c.Agent()), params)
	t.inStub--
	t.spent += float64(t.VM.Spent().Instructions + commandCost)
	if err != nil {
		c.Error(bindings.FailureOf(err))
		return nil
	}
	return result
}

// taskPlan is how a stubbed task goes.
type taskPlan struct {
	result  host.Status
	seconds float64
}

var stubResults = map[lua.LValue]host.Status{
	lua.LTrue: host.Succeeded, lua.LString("succeeded"): host.Succeeded,
	lua.LFalse: host.Failed, lua.LString("failed"): host.Failed,
	lua.LString("running"): host.Running,
}

// stubFields returns the result and the one number that a stub gives, either of
// which may be LNil. A bare value is the result.
func stubFields(how lua.LValue, number string) (result, amount lua.LValue, err error) {
	table := bindings.ContentOf(how)
	if table == nil {
		return how, lua.LNil, nil
	}
	for key := range bindings.Entries(table) {
		if name := bindings.ShowKey(key); name != "result" && name != number {
			return nil, nil, fault.New("unknown-field", "it takes result and %s, not %.40q", number, name)
		}
	}
	amount = table.RawGetString(number)
	if n, isNumber := amount.(lua.LNumber); amount != lua.LNil && (!isNumber || math.IsNaN(float64(n)) || n < 0) {
		return nil, nil, fault.New("bad-argument", "%s must be a number from 0 up, not %s", number, bindings.Show(amount))
	}
	return table.RawGetString("result"), amount, nil
}

func planOf(how lua.LValue) (taskPlan, error) {
	result, seconds, err := stubFields(how, "seconds")
	if err != nil {
		return taskPlan{}, err
	}
	status, known := stubResults[result]
	if result == lua.LNil {
		status = host.Succeeded
	} else if !known {
		return taskPlan{}, fault.New("bad-argument", `a task's result is "succeeded", "failed" or "running", not %s`, bindings.Show(result))
	}
	return taskPlan{status, float64(lua.LVAsNumber(seconds))}, nil
}

func (s *sim) stubTask(how lua.LValue, fn *lua.LFunction) (host.Hooks, error) {
	fixed, err := planOf(how)
	if err != nil && fn == nil {
		return host.Hooks{}, err
	}
	execute := func(c host.Context) host.Status {
		plan := fixed
		if fn != nil {
			switch answer := s.callStub(c, fn); answer {
			case nil:
				return host.Failed
			case lua.LNil: // as with ReceiveExecute
				return host.Running
			default:
				if plan, err = planOf(answer); err != nil {
					return c.Error(fault.New("bad-result", "the stub's function: %w", err))
				}
			}
		}
		if plan.seconds == 0 {
			return plan.result
		}
		s.results[taskAt(c)] = plan.result
		c.SetAlarm(c.Countdown(plan.seconds))
		return host.Running
	}
	return host.Hooks{Execute: execute, Alarm: func(c host.Context) host.Status { return s.results[taskAt(c)] }}, nil
}

func (s *sim) stubDecorator(how lua.LValue, fn *lua.LFunction) (host.Hooks, error) {
	if fn != nil {
		return host.Hooks{Checks: true, Condition: func(c host.Context) (bool, error) {
			if answer := s.callStub(c, fn); answer != nil {
				return lua.LVAsBool(answer), nil
			}
			return false, host.ErrReported
		}}, nil
	}
	result, score, err := stubFields(how, "score")
	if err != nil {
		return host.Hooks{}, err
	}
	status := stubResults[result]
	if result != lua.LNil && status != host.Succeeded && status != host.Failed {
		return host.Hooks{}, fault.New("bad-argument", "a decorator's result is true or false, not %s", bindings.Show(result))
	}
	hooks := host.Hooks{Checks: true, Condition: func(c host.Context) (bool, error) {
		backend.KeepAnswer(c)
		return status != host.Failed, nil
	}}
	if score != lua.LNil {
		hooks.Score = func(host.Context) float64 { return float64(lua.LVAsNumber(score)) }
	}
	return hooks, nil
}

func (s *sim) stubService(how lua.LValue, fn *lua.LFunction) (host.Hooks, error) {
	if fn != nil {
		return host.Hooks{Tick: func(c host.Context, _ float64) host.Status {
			s.callStub(c, fn)
			return host.Running
		}}, nil
	}
	for range bindings.Entries(bindings.ContentOf(how)) {
		return host.Hooks{}, fault.New("bad-argument", "a service has no result; give nothing, or a function to call at each tick")
	}
	return host.Hooks{}, nil
}

// stubbing is what a simulation remembers of its stubs, for a reload or a restore.
type stubbing struct {
	stubs []givenStub
	// results has how each stubbed task that takes time is going to end.
	results map[stubbedTask]host.Status
}

type givenStub struct {
	name string
	how  lua.LValue
}

type stubbedTask struct {
	agent           int
	mod, tree, path string
}

func taskAt(c host.Context) stubbedTask {
	n := c.Node()
	return stubbedTask{c.Agent().ID(), n.Tree.Mod, n.Tree.Name, n.Path()}
}

func (s stubbing) clone() stubbing { return stubbing{slices.Clone(s.stubs), maps.Clone(s.results)} }

// stubAgain stubs the nodes of a library that no agent runs yet, so that stubbed tasks
// go on where they were. A name that no longer fits is passed over.
func (s *sim) stubAgain(h *host.Host, library *host.Library) {
	for _, stub := range s.stubs {
		s.stubFunction(stub.name, stub.how) // never called, if the name is a node's
		for _, n := range nodesIn(library, stub.name) {
			if hooks, err := s.stubHooks(n, stub.how); err == nil {
				_ = backend.Stub(h, n, hooks) // it fails only for a node in use
			}
		}
	}
}
