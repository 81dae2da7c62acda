package luatest

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bindings"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// spyAssertions are what may follow assert.spy(s).
var spyAssertions = map[string]func(t *tester, L *lua.LState, function string, spy *lua.LTable) finding{
	"called":           ofCount("", func(calls, n int) bool { return calls == n }),
	"called_at_least":  ofCount("at least ", func(calls, n int) bool { return calls >= n }),
	"called_at_most":   ofCount("at most ", func(calls, n int) bool { return calls <= n }),
	"called_more_than": ofCount("more than ", func(calls, n int) bool { return calls > n }),
	"called_less_than": ofCount("less than ", func(calls, n int) bool { return calls < n }),
	"called_with":      ofValues("calls", "been called with"),
	"returned_with":    ofValues("returnvals", "returned"),
}

// assertSpy is assert.spy(s, message).
func (t *tester) assertSpy(L *lua.LState, negated bool) int {
	return give(L, t.spyChain(L, t.spyArgument(L, "assert.spy"), L.Get(2), negated))
}

// spyChain reads the words after assert.spy(s).
func (t *tester) spyChain(L *lua.LState, spy *lua.LTable, message lua.LValue, negated bool) lua.LValue {
	t.VM.Charge(L, commandCost, 500)
	return t.VM.UserData(nil, t.Functions(map[string]lua.LGFunction{"__index": func(L *lua.LState) int {
		spelt := bindings.ShowKey(L.Get(2))
		name, negates := cutModifiers(spelt)
		if name == "" {
			return give(L, t.spyChain(L, spy, message, negated != negates))
		}
		check := known(t, L, spyAssertions, "assertion of a spy", spelt, name)
		return give(L, t.VM.Function(func(L *lua.LState) int {
			t.VM.Charge(L, commandCost, 0)
			t.conclude(L, check(t, L, "assert.spy(s)."+name, spy), negated != negates, message)
			return 0
		}))
	}}))
}

// known looks a word up, and raises an error with a suggestion if it is not there.
func known[T any](t *tester, L *lua.LState, words map[string]T, what, spelt, name string) T {
	meaning, found := words[name]
	if !found {
		t.VM.Charge(L, missCost, 0)
		t.VM.Fail(L, "unknown-name", "there is no %s %.80q%s", what, spelt, fault.Suggest(name, slices.Sorted(maps.Keys(words))))
	}
	return meaning
}

func times(n int) string {
	if n == 1 {
		return "1 time"
	}
	return fmt.Sprintf("%d times", n)
}

func ofCount(relation string, test func(calls, n int) bool) func(*tester, *lua.LState, string, *lua.LTable) finding {
	return func(t *tester, L *lua.LState, function string, spy *lua.LTable) finding {
		calls := L.ObjLen(spy.RawGetString("calls"))
		holds, often := calls > 0, ""
		if relation != "" || L.Get(1) != lua.LNil {
			n := t.Args(L, function).Number(1)
			if n < 0 || n > math.MaxInt32 || n != math.Floor(n) {
				t.Args(L, function).Wrong(1, "whole number")
			}
			holds, often = test(calls, int(n)), " "+relation+times(int(n))
		}
		return finding{holds, func() (string, []string) {
			return "the spy %sto have been called" + often + ", and it was called " + times(calls), nil
		}}
	}
}

// notedValues returns the vals or refs of an entry in a spy's list.
func notedValues(entry lua.LValue, field string) (values []lua.LValue) {
	const maxValues = 1 << 16 // since a test may have changed n
	if entry := bindings.ContentOf(entry); entry != nil {
		if list := bindings.ContentOf(entry.RawGetString(field)); list != nil {
			for i := range int(min(lua.LVAsNumber(list.RawGetString("n")), maxValues)) {
				values = append(values, sandbox.RawGet(list, lua.LNumber(i+1)))
			}
		}
	}
	return values
}

func valueAt(values []lua.LValue, i int) lua.LValue {
	if i < len(values) {
		return values[i]
	}
	return lua.LNil
}

func arguments(L *lua.LState) (values []lua.LValue) {
	for i := range L.GetTop() {
		values = append(values, L.Get(i+1))
	}
	return values
}

func showValues(values []lua.LValue) string {
	const maxShown = 20
	var parts []string
	for _, v := range values[:min(len(values), maxShown)] {
		parts = append(parts, bindings.Show(v))
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

func ofValues(list, claim string) func(*tester, *lua.LState, string, *lua.LTable) finding {
	return func(t *tester, L *lua.LState, _ string, spy *lua.LTable) finding {
		const maxShown = 5
		expected := arguments(L)
		var last [][]lua.LValue
		holds := false
		for _, entry := range bindings.Entries(bindings.ContentOf(spy.RawGetString(list))) {
			vals := notedValues(entry, "vals")
			last = append(last[max(0, len(last)-maxShown+1):], vals)
			if holds = t.valuesFit(L, expected, vals, notedValues(entry, "refs")); holds {
				break
			}
		}
		return finding{holds, func() (string, []string) {
			lines := []string{"expected: " + showValues(expected)}
			for _, values := range last {
				lines = append(lines, "     got: "+showValues(values))
			}
			if last == nil {
				lines = append(lines, "     got: no call")
			}
			return "the spy %sto have " + claim + " these values", lines
		}}
	}
}

// valuesFit takes a value that is left out for nil.
func (t *tester) valuesFit(L *lua.LState, expected, vals, refs []lua.LValue) bool {
	t.VM.Charge(L, 10+int64(len(vals)+len(refs)), 0)
	for i := range max(len(expected), len(vals)) {
		want, got := valueAt(expected, i), valueAt(vals, i)
		if m, isMatcher := bindings.Unwrap(want).(*matcher); isMatcher && m.byIdentity {
			got = valueAt(refs, i)
		}
		if !t.same(L, want, got) {
			return false
		}
	}
	return true
}

// matcher stands for any value that passes a test, where values are compared by content.
type matcher struct {
	name       string
	fits       func(L *lua.LState, v lua.LValue) bool
	byIdentity bool
}

// LuaType names it in errors.
func (m *matcher) LuaType() string { return "match." + m.name }

// matcherWords gives the assertion that each matcher makes.
var matcherWords = map[string]string{
	"true": "true", "false": "false", "nil": "nil", "truthy": "truthy", "falsy": "falsy",
	"boolean": "boolean", "number": "number", "string": "string", "table": "table", "function": "function", "userdata": "userdata",
	"same": "same", "equal": "equal", "equals": "equal", "ref": "equal", "near": "near", "match": "match", "matches": "match",
}

// newMatch makes match, or what is left of it after a word that negates.
func (t *tester) newMatch(negated bool) *lua.LTable {
	match := t.VM.Table(0, 1)
	sandbox.FillField(match, "_", t.VM.UserData(&matcher{name: "_", fits: func(*lua.LState, lua.LValue) bool { return !negated }}, nil))
	match.Metatable = t.Functions(map[string]lua.LGFunction{"__index": func(L *lua.LState) int {
		t.VM.Charge(L, commandCost, 1000)
		spelt := bindings.ShowKey(L.Get(2))
		name, negates := cutModifiers(spelt)
		if name == "" {
			return give(L, t.newMatch(negated != negates))
		}
		word := known(t, L, matcherWords, "matcher", spelt, name)
		return give(L, t.VM.Function(func(L *lua.LState) int {
			t.VM.Charge(L, commandCost, 500+16*int64(L.GetTop()))
			passes := t.passes(word, "match."+spelt, arguments(L))
			fits := func(L *lua.LState, v lua.LValue) bool { return passes(L, v) == (negated == negates) }
			return give(L, t.VM.UserData(&matcher{spelt, fits, word == "equal"}, nil))
		}))
	}})
	return match
}

// passes makes an assertion into a test of one value, given its other arguments.
func (t *tester) passes(word, function string, given []lua.LValue) func(*lua.LState, lua.LValue) bool {
	a, first := assertions[word], valueAt(given, 0)
	check := t.VM.Function(func(L *lua.LState) int { return give(L, lua.LBool(a.check(t, L, function).holds)) })
	return func(L *lua.LState, v lua.LValue) bool {
		switch {
		case a.arguments == 1:
			return holds(L, check, v)
		case (word == "near" || word == "match") && v.Type() != first.Type():
			return false
		}
		return holds(L, check, append([]lua.LValue{first, v}, given[min(1, len(given)):]...)...)
	}
}
