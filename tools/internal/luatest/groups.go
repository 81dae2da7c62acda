package luatest

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/lua/sandbox"
)

// testGroup is a describe block, or the file itself.
type testGroup struct {
	parent *testGroup
	name   string
	items  []groupItem
	depth  int
	// described is the state that its body left, with which those of its inner groups begin.
	described testState

	setup, teardown, beforeEach, afterEach []*lua.LFunction
	// entered is set once setup has run, which waits for an inner group or a test that is not skipped.
	entered bool
	// setupFailure is the failure of setup, and so of every test in the group.
	setupFailure Outcome
	leave        func()
}

// groupItem is a test or an inner group.
type groupItem struct {
	Test
	body  *lua.LFunction // nil if the test is pending
	group *testGroup
}

func (g *testGroup) fullName(name string) string { return strings.TrimSpace(g.name + " " + name) }

// defineWords sets the globals that describe tests.
func (t *tester) defineWords() {
	define := func(word func(L *lua.LState, name string), names ...string) {
		for _, name := range names {
			t.env.Set(name, t.VM.Function(func(L *lua.LState) int {
				t.VM.Charge(L, 100, 500)
				word(L, name)
				return 0
			}))
		}
	}
	hook := func(list func(*testGroup) *[]*lua.LFunction, names ...string) {
		define(func(L *lua.LState, word string) {
			hooks := list(t.describing(L, word))
			*hooks = append(*hooks, t.functionArgument(L, 1, word))
		}, names...)
	}
	define(t.describe, "describe", "context", "insulate", "expose")
	define(t.it, "it", "spec", "test")
	define(func(L *lua.LState, word string) {
		if t.group == nil {
			t.pending = true
			t.halt(L, "pending")
		}
		L.SetTop(1)
		t.it(L, word)
	}, "pending")
	define(func(L *lua.LState, word string) {
		t.finally = append(t.finally, t.functionArgument(L, 1, word))
	}, "finally")
	hook(func(g *testGroup) *[]*lua.LFunction { return &g.setup }, "setup", "lazy_setup", "strict_setup")
	hook(func(g *testGroup) *[]*lua.LFunction { return &g.teardown }, "teardown", "lazy_teardown", "strict_teardown")
	hook(func(g *testGroup) *[]*lua.LFunction { return &g.beforeEach }, "before_each")
	hook(func(g *testGroup) *[]*lua.LFunction { return &g.afterEach }, "after_each")
}

func (t *tester) describing(L *lua.LState, word string) *testGroup {
	if t.group == nil {
		t.VM.Fail(L, "bad-call", "%s belongs in a describe block or at the top of the file, not inside a test", word)
	}
	return t.group
}

func (t *tester) nameArgument(L *lua.LState, word string) string {
	name := t.describing(L, word).fullName(t.Args(L, word).Text(1))
	t.VM.Charge(L, 0, int64(len(name)))
	return name
}

func (t *tester) describe(L *lua.LState, word string) {
	const maxDepth = 100
	g := &testGroup{parent: t.group, name: t.nameArgument(L, word)}
	if g.depth = g.parent.depth + 1; g.depth > maxDepth {
		t.VM.Fail(L, "limit", "%s blocks cannot be nested more than %d deep", word, maxDepth)
	}
	item := groupItem{body: t.functionArgument(L, 2, word), group: g}
	_, item.Line = t.VM.Where(L)
	t.group.items = append(t.group.items, item)
}

// runDescribe runs the body of a group and then its tests. As in busted, the body comes after the
// setup of the groups around it, and so can make tests of what they have prepared.
func (t *tester) runDescribe(item groupItem) {
	g, left := item.group, &t.describeBudget
	if left.Instructions == 0 { // an overrun has been reported
		return
	}
	var setup Outcome
	for outer := g.parent; outer != nil; outer = outer.parent {
		if len(outer.setup) > 0 {
			setup = t.enter(outer)
			break
		}
	}
	t.group, t.testState = g, g.parent.described
	err := t.env.Call(item.body, *left)
	t.group, g.described = nil, t.testState
	spent := t.VM.Spent()
	*left = sandbox.Cost{Instructions: max(1, left.Instructions-spent.Instructions), Bytes: max(1, left.Bytes-spent.Bytes)}
	if err != nil && err.Overrun {
		left.Instructions = 0
	}
	switch {
	case ended(setup) && (err != nil || len(g.items) == 0): // no test is there to tell of it
		t.reportFault(g.name, item.Line, setup)
	case err != nil:
		t.reportFault(g.name, err.Line, t.outcome(err))
	default:
		t.runGroup(g)
	}
}

func (t *tester) it(L *lua.LState, word string) {
	item := groupItem{Test: Test{Name: t.nameArgument(L, word)}}
	if _, item.Line = t.VM.Where(L); L.Get(2) != lua.LNil {
		item.body = t.functionArgument(L, 2, word)
	}
	t.group.items = append(t.group.items, item)
}

func (t *tester) runGroup(g *testGroup) {
	for _, item := range g.items {
		if item.group != nil {
			t.runDescribe(item)
		} else {
			t.Each(item.Test, func() Outcome { return t.runTest(g, item) })
		}
	}
	if !g.entered {
		return
	}
	t.testState = newTestState(g.fullName("(teardown)"))
	if outcome := t.callAll(g.teardown); outcome.Failure != "" {
		t.reportFault(t.name, definedAt(g.teardown[0]), outcome)
	}
	g.leave()
}

func definedAt(fn *lua.LFunction) int {
	if fn.Proto == nil {
		return 1
	}
	return fn.Proto.LineDefined
}

// scope returns a function that drops the globals, spies and simulations made from now on.
func (t *tester) scope() (leave func()) {
	restore, sims, spies := t.env.KeepGlobals(), len(t.sims), t.spiesMade
	return func() {
		t.removeSpies(func(p placedSpy) bool { return p.number >= spies })
		restore()
		for _, s := range t.sims[sims:] {
			s.Close()
		}
		t.sims = slices.Delete(t.sims, sims, len(t.sims))
	}
}

// enter runs the setup of a group and of those around it, if that is still to do.
func (t *tester) enter(g *testGroup) Outcome {
	if g.parent != nil {
		if outer := t.enter(g.parent); ended(outer) {
			return outer
		}
	}
	if !g.entered {
		t.testState = newTestState(g.fullName("(setup)"))
		g.entered, g.leave = true, t.scope()
		g.setupFailure = t.callAll(g.setup)
	}
	return g.setupFailure
}

func ended(o Outcome) bool { return o.Pending || o.Failure != "" }

func (t *tester) runTest(g *testGroup, item groupItem) Outcome {
	if item.body == nil {
		return Outcome{Pending: true}
	}
	if outcome := t.enter(g); ended(outcome) {
		return outcome
	}
	defer t.scope()()
	t.testState, t.random = newTestState(item.Name), rand.PCG{}
	var before, after []*lua.LFunction
	for ; g != nil; g = g.parent {
		before, after = slices.Concat(g.beforeEach, before), append(after, g.afterEach...)
	}
	outcome := t.callAll(append(before, item.body))
	for _, fn := range slices.Concat(t.finally, after) {
		if later := t.callAll([]*lua.LFunction{fn}); outcome.Failure == "" && later.Failure != "" {
			outcome = later
		}
	}
	if missed := t.takeMissedError(); missed != nil && !ended(outcome) {
		return t.outcome(missed)
	}
	return outcome
}

// callAll calls functions in turn, until one fails.
func (t *tester) callAll(functions []*lua.LFunction) Outcome {
	for _, fn := range functions {
		t.halted, t.pending, t.subject = "", false, nil
		err := t.env.Call(fn, testBudget)
		// A script's error since the last frame is likelier the cause than what followed from it.
		if raised := t.takeScriptError(); raised != "" {
			at := cmp.Or(err, &sandbox.Error{File: t.Source.File, Line: definedAt(fn)})
			t.halted, t.pending = "", false
			err = &sandbox.Error{File: at.File, Line: at.Line, Message: raised}
		}
		if err != nil {
			return t.outcome(err)
		}
	}
	return Outcome{}
}
