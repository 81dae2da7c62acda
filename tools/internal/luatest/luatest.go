// Package luatest runs one file of scripted tests: describe and it, assert, and simulations
// with their stubs. Package suite finds the files and makes the hosts.
package luatest

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/bindings"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

var backend host.Backend

// testBudget is for each function of a test, without the frames that it runs.
var testBudget = sandbox.Cost{Instructions: 30_000_000, Bytes: 256 << 20}

// tester runs one file. The file and all its simulations share one interpreter.
type tester struct {
	File
	*bindings.Driver
	random rand.PCG
	env    *sandbox.Env
	// group is the one being described, or nil once tests run.
	group *testGroup
	// sims lists the simulations that are alive, oldest first.
	sims    []*sim
	simMeta *lua.LTable
	chains  [2]*lua.LTable
	// pcall and find are kept from before the file could replace them.
	pcall, find lua.LValue
	// asFunction makes a function of a callable table.
	asFunction lua.LValue
	spyMeta    *lua.LTable
	callSpy    *lua.LFunction
	// spies lists those that are in tables, oldest first.
	spies     []placedSpy
	spiesMade int
	// modules has what busted's tests require by name.
	modules map[string]lua.LValue
	// describeBudget is what is left for the bodies of describe blocks.
	describeBudget sandbox.Cost
	// inStub counts the functions of stubs that are running.
	inStub int
	testState
}

// testState is the state of one test.
type testState struct {
	name string
	// libraries is the simulation in which require runs the mod's files.
	libraries *sim
	helpers   map[string]lua.LValue
	printed   []string
	finally   []*lua.LFunction
	snapshots int
	named     map[nameInLibrary][]*host.Node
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

func newTestState(name string) testState {
	return testState{name: name, helpers: map[string]lua.LValue{}, named: map[nameInLibrary][]*host.Node{}, found: map[namedIn]bool{}}
}

// Run runs a file of tests. Files may run on several goroutines at once.
func Run(file File) {
	t := &tester{File: file, testState: newTestState(""), describeBudget: testBudget}
	t.Driver = btlua.Backend{}.Scripts(file.Mods).NewDriver(file.Mod, t.random.Uint64)
	t.WaitHint = "; a test lets time pass with sim:wait(seconds)"
	t.env = t.VM.NewEnv(sandbox.EnvOptions{Print: t.print, Require: t.require})
	t.pcall, t.find = t.env.Get("pcall"), bindings.ContentOf(t.env.Get("string")).RawGetString("find")
	t.simMeta = t.newSimMeta()
	for name, module := range t.Modules {
		t.env.Set(name, module)
	}
	t.env.Set("bt", t.newBT())
	t.env.Set("assert", t.newAssert())
	t.env.Set("match", t.newMatch(false))
	t.defineSpies()
	t.defineWords()
	t.modules = map[string]lua.LValue{"luassert": t.env.Get("assert"), "luassert.match": t.env.Get("match"), "luassert.spy": t.env.Get("spy")}

	root := &testGroup{}
	t.group = root
	chunk, err := sandbox.Compile(file.Source.File, file.Source.Text)
	if err == nil {
		err = t.env.Call(t.env.Function(chunk), testBudget)
	}
	t.group = nil
	if err != nil {
		t.reportFault("", err.Line, t.outcome(err))
		return
	}
	root.described = t.testState
	t.runGroup(root)
}

func (t *tester) reportFault(name string, line int, outcome Outcome) {
	t.Each(Test{Name: name, Line: line, Fault: true}, func() Outcome { return outcome })
}

// newBT makes the tests' bt. What it lacks comes from the latest simulation.
func (t *tester) newBT() *lua.LTable {
	bt := t.Functions(map[string]lua.LGFunction{"sim": t.newSim, "vec": t.Vec})
	bt.Metatable = t.Functions(map[string]lua.LGFunction{"__index": func(L *lua.LState) int {
		for _, s := range slices.Backward(t.sims) {
			if s != t.libraries {
				return give(L, sandbox.RawGet(s.bt(), L.Get(2)))
			}
		}
		return give(L, t.Member(L, "before bt.sim() is called, bt", bt))
	}})
	return bt
}

func (t *tester) print(text string) {
	const maxLines = 50
	if t.printed = append(t.printed, text); len(t.printed) > maxLines {
		t.printed = t.printed[1:]
	}
}

func (t *tester) require(name string) (lua.LValue, error) {
	if source, isHelper := t.Helpers[strings.ReplaceAll(name, "/", ".")]; isHelper {
		return t.requireHelper(source)
	}
	if t.libraries == nil {
		s, err := t.startSim(t.Mods, "", nil, host.Options{Seed: 1})
		if err != nil {
			return nil, err
		}
		t.libraries = s
	}
	value, err := t.libraries.Require(name)
	if module := t.modules[name]; module != nil && err != nil && fault.Of(err).Code == "unknown-module" {
		return module, nil
	}
	return value, err
}

func (t *tester) requireHelper(source bindings.Source) (lua.LValue, error) {
	switch value, begun := t.helpers[source.File]; {
	case begun && value == nil:
		return nil, fault.New("cycle", "%s requires itself, in a cycle", source.File)
	case begun:
		return value, nil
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
	t.VM.Charge(L, math.MaxInt64, 0)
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
	fn, ok := t.functionFor(L, L.Get(n)).(*lua.LFunction)
	if !ok {
		t.Args(L, function).Wrong(n, "function")
	}
	return fn
}

// check raises a Go error, if there is one, at the calling line.
func (t *tester) check(L *lua.LState, err error) {
	if err != nil {
		t.VM.Fail(L, cmp.Or(fault.Of(err).Code, "go-error"), "%v", err)
	}
}

// give returns one value from a Go function.
func give(L *lua.LState, v lua.LValue) int {
	L.Push(v)
	return 1
}

// File is a file of scripted tests, with what it needs from whoever runs it.
type File struct {
	Source bindings.Source
	// Mods has that of the file, and its dependencies.
	Mods *btlua.Mods
	// Mod is the mod whose names and libraries the tests use.
	Mod string
	// Prefix is what faults put before the paths of that mod.
	Prefix string
	// Helpers holds further files for require, which run among the tests' globals.
	Helpers map[string]bindings.Source
	// NewHost makes a host of some mods: from a save if there is
	// one, or else on a scene or, given "", with no world.
	NewHost func(mods *btlua.Mods, scene string, save []byte, options host.Options) (*btlua.Host, error)
	// Snapshot compares a text with the one that is stored under a name.
	Snapshot func(name, text string) error
	// Each is called for each test in turn, and skips it by not calling run.
	Each func(test Test, run func() Outcome)
}

// Test is one scripted test.
type Test struct {
	// Name joins the names of the groups around the test, and its own.
	Name string
	Line int
	// Fault marks what is no test but an error outside them, as in a file that
	// does not compile. It should not be skipped.
	Fault bool
}

// Outcome is how a test went.
type Outcome struct {
	Pending bool
	// Failure is empty unless the test failed. It begins with a file and a line.
	Failure string
	// Details are lines that tell how things stood at the failure.
	Details []string
}
