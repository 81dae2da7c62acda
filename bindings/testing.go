package bindings

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// testBudget is for each function of a test, without the frames that it runs.
var testBudget = sandbox.Cost{Instructions: 30_000_000, Bytes: 256 << 20}

// tester runs one file. The file and all its simulations share one interpreter,
// so that tests hold agents, actors and vectors just as nodes do.
type tester struct {
	TestFile
	// runtime has no host and no mods. It lends its interpreter and its helpers.
	*runtime
	env *sandbox.Env
	// group is the one being described, or nil once tests run.
	group *testGroup
	// sims lists the simulations that are alive, oldest first.
	sims    []*sim
	simMeta *lua.LTable
	chains  [2]*lua.LTable
	// pcall and find are kept from before the file could replace them.
	pcall, find lua.LValue
	named       map[nameInLibrary][]*host.Node
	// inStub counts the functions of stubs that are running.
	inStub int
	trial
}

// trial is the state of one test.
type trial struct {
	name string
	// libraries is the runtime in which require runs the mod's files.
	libraries *runtime
	helpers   map[string]lua.LValue
	printed   []string
	finally   []*lua.LFunction
	snapshots int
	// found holds the names that are known to be in an agent's trees.
	found map[namedIn]bool
	// subject is the agent of the assertion that has failed.
	subject *host.Agent
	// halted says why the test was ended beyond the reach of pcall.
	halted  string
	pending bool
	// spent counts the work of simulations, in instructions; allowed is a multiple of simBudget.
	spent, allowed float64
}

// RunTests runs a file of scripted tests. Files may run on several goroutines at once.
func (s *Scripts) RunTests(file TestFile) {
	t := &tester{TestFile: file, named: map[nameInLibrary][]*host.Node{}}
	t.runtime = newRuntime(s, nil)
	// A runtime's own hooks serve one host, and these must serve every simulation.
	t.vm = sandbox.New(limitsOfCalls(s.options.Limits))
	t.vm.Changed, t.vm.Random, t.vm.NameOf, t.vm.MethodHint = t.forgetAllAnswers, t.random, typeName, t.methodHint
	t.vm.Agents = t.largestCrowd
	t.env = t.vm.NewEnv(sandbox.EnvOptions{Print: t.print, Require: t.require})
	t.pcall, t.find = t.env.Get("pcall"), contentOf(t.env.Get("string")).RawGetString("find")
	t.simMeta = t.newSimMeta()
	t.env.Set("bt", t.newBT())
	t.env.Set("assert", t.newAssert())
	t.defineWords()

	root := &testGroup{}
	t.group = root
	chunk, err := sandbox.Compile(file.File, file.Text)
	if err == nil {
		err = t.env.Call(t.env.Function(chunk), testBudget)
	}
	t.group = nil
	if err != nil {
		t.reportFault("", err.Line, t.outcome(err))
		return
	}
	t.runGroup(root)
}

func (t *tester) largestCrowd() (agents int) {
	for _, s := range t.sims {
		agents = max(agents, s.rt.crowd())
	}
	return agents
}

func (t *tester) reportFault(name string, line int, outcome TestOutcome) {
	t.Each(Test{Name: name, Line: line, Fault: true}, func() TestOutcome { return outcome })
}

// newBT makes the tests' bt. What it lacks comes from the latest simulation.
func (t *tester) newBT() *lua.LTable {
	bt := t.table(map[string]lua.LGFunction{"sim": t.newSim, "vec": t.vec})
	bt.Metatable = t.table(map[string]lua.LGFunction{"__index": func(L *lua.LState) int {
		for _, s := range slices.Backward(t.sims) {
			if s.rt != t.libraries {
				return give(L, sandbox.RawGet(s.rt.mods[t.Mod].bt, L.Get(2)))
			}
		}
		return give(L, t.member(L, "before bt.sim() is called, bt", bt))
	}})
	return bt
}

// testKey finds a host's sim.
type testKey struct{}

// joinTest moves a new runtime to its test's interpreter, if its host is a simulation.
func (rt *runtime) joinTest() {
	if s, isSim := backend.Extension(rt.host, testKey{}).(*sim); isSim {
		s.rt, s.draw = rt, rt.vm.Random
		shared := s.tester.vm
		shared.Follower = cmp.Or(shared.Follower, rt.vm.Follower)
		rt.vm, rt.vectorMeta = shared, s.tester.vectorMeta
	}
}

// callerMod names the mod of the running script, which is a node or else a test.
func (rt *runtime) callerMod() string {
	if n := rt.call.node; n != nil {
		return n.class.mod.name
	}
	if s, isSim := backend.Extension(rt.host, testKey{}).(*sim); isSim {
		return s.tester.Mod
	}
	return ""
}

func (t *tester) forgetAllAnswers() {
	for _, s := range t.sims {
		if s.rt != nil {
			s.rt.forgetAnswers()
		}
	}
}

func (t *tester) methodHint(receiver lua.LValue, method string) string {
	for _, s := range t.sims {
		if a, isActor := userValue[*actor](receiver); isActor && s.rt != nil && a.self.Metatable == s.rt.actorMeta {
			return s.rt.hintAtActorMethod(receiver, method)
		}
	}
	return ""
}

// random gives a node what it would draw outside a test.
func (t *tester) random() uint64 {
	for _, s := range t.sims {
		if s.rt != nil && (s.rt.call.node != nil || s.rt.loading) {
			return s.draw()
		}
	}
	return t.loadRandom.Uint64()
}

func (t *tester) print(text string) {
	const mostLines = 50
	if t.printed = append(t.printed, text); len(t.printed) > mostLines {
		t.printed = t.printed[1:]
	}
}

func (t *tester) require(name string) (lua.LValue, error) {
	if source, isHelper := t.Helpers[strings.ReplaceAll(name, "/", ".")]; isHelper {
		return t.requireHelper(source)
	}
	if t.libraries == nil {
		s, err := t.startSim("", nil, host.Options{Seed: 1})
		if err != nil {
			return nil, err
		}
		t.libraries = s.rt
	}
	return t.libraries.require(t.libraries.mods[t.Mod], name)
}

func (t *tester) requireHelper(source Source) (lua.LValue, error) {
	switch value, begun := t.helpers[source.File]; {
	case begun && value == nil:
		return nil, fmt.Errorf("%s requires itself, in a cycle", source.File)
	case begun:
		return value, nil
	case t.helpers == nil:
		t.helpers = map[string]lua.LValue{}
	}
	chunk, err := sandbox.Compile(source.File, source.Text)
	if err != nil {
		return nil, err
	}
	t.helpers[source.File] = nil
	value, err := t.env.Run(chunk)
	if err != nil {
		delete(t.helpers, source.File)
		return nil, err
	}
	t.helpers[source.File] = value
	return value, nil
}

// halt ends the running function as an overrun does, so that no pcall catches it.
func (t *tester) halt(L *lua.LState, format string, args ...any) {
	t.halted = fmt.Sprintf(format, args...)
	t.vm.Charge(L, math.MaxInt64, 0)
}

// protectedCall returns what fn raises, or nil.
func (t *tester) protectedCall(L *lua.LState, fn lua.LValue) lua.LValue {
	L.Push(t.pcall)
	L.Push(fn)
	L.Call(1, 2)
	ok, raised := L.Get(-2), L.Get(-1)
	if L.Pop(2); ok == lua.LTrue {
		return nil
	}
	return raised
}

// holds calls a test's function, and tells whether its result counts as true.
func holds(L *lua.LState, fn lua.LValue, args ...lua.LValue) bool {
	L.Push(fn)
	for _, arg := range args {
		L.Push(arg)
	}
	L.Call(len(args), 1)
	defer L.Pop(1)
	return lua.LVAsBool(L.Get(-1))
}

func (t *tester) functionArgument(L *lua.LState, n int, function string) *lua.LFunction {
	fn, ok := L.Get(n).(*lua.LFunction)
	if !ok {
		t.wrongArgument(L, n, function, "function")
	}
	return fn
}
