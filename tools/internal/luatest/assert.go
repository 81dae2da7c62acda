package luatest

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/bindings"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// finding is what an assertion has found. It is worded only if it fails.
type finding struct {
	holds bool
	// words gives what was claimed, with %s where "not " would go, and further lines.
	words func() (claim string, more []string)
}

type assertion struct {
	// arguments is how many it reads. One more is the test's own message.
	arguments int
	check     func(t *tester, L *lua.LState, function string) finding
}

var assertions = map[string]assertion{
	"same":  {2, (*tester).assertSame},
	"equal": {2, (*tester).assertEqual}, "equals": {2, (*tester).assertEqual},
	"near":  {3, (*tester).assertNear},
	"match": {4, (*tester).assertMatches}, "matches": {4, (*tester).assertMatches},
	"error": {2, (*tester).assertError}, "errors": {2, (*tester).assertError},
	"error_matches": {4, (*tester).assertErrorMatches}, "matches_error": {4, (*tester).assertErrorMatches},

	"true":     ofValue("true", func(v lua.LValue) bool { return v == lua.LTrue }),
	"false":    ofValue("false", func(v lua.LValue) bool { return v == lua.LFalse }),
	"nil":      ofValue("nil", func(v lua.LValue) bool { return v == lua.LNil }),
	"truthy":   ofValue("truthy", lua.LVAsBool),
	"falsy":    ofValue("falsy", lua.LVIsFalse),
	"boolean":  ofType(lua.LTBool),
	"number":   ofType(lua.LTNumber),
	"string":   ofType(lua.LTString),
	"table":    ofType(lua.LTTable),
	"function": ofType(lua.LTFunction),
	"userdata": ofType(lua.LTUserData),

	"running":      {2, (*tester).assertRunning},
	"ran":          {3, (*tester).assertRan},
	"aborted":      {3, (*tester).assertAborted},
	"aborted_by":   {3, (*tester).assertAborted},
	"ran_in_order": {2, (*tester).assertOrder},
	"snapshot":     {2, (*tester).assertSnapshot},
}

// modifiers are the words that may come before an assertion, and whether each negates.
var modifiers = map[string]bool{"is": false, "are": false, "has": false, "does": false, "was": false, "not": true, "no": true}

// newAssert makes assert. Whatever modifiers have been read, what is left is one
// of two tables: the plain one, or the negating one.
func (t *tester) newAssert() *lua.LTable {
	for i := range t.chains {
		t.chains[i] = t.VM.Table(0, 0)
		t.chains[i].Metatable = t.Functions(map[string]lua.LGFunction{
			"__index": func(L *lua.LState) int {
				word := t.assertWord(L, i, bindings.ShowKey(L.Get(2)))
				t.VM.Charge(L, 100, 500)
				sandbox.Fill(t.chains[i], L.Get(2), word)
				return give(L, word)
			},
			"__call": func(L *lua.LState) int {
				switch {
				case lua.LVAsBool(L.Get(2)) == (i == 0):
					return L.GetTop() - 1
				case L.Get(3) == lua.LNil:
					t.VM.Fail(L, "script-error", "assertion failed!")
				case !lua.LVCanConvToString(L.Get(3)):
					L.Error(L.Get(3), 0)
				}
				t.VM.Fail(L, "script-error", "%s", lua.LVAsString(L.Get(3)))
				return 0
			},
		})
	}
	return t.chains[0]
}

// cutModifiers reads such as "are", "is_not" or "has_no_errors", and returns the word after the modifiers.
// Letter case does not count, so that Nil and True can stand where Lua allows no keyword.
func cutModifiers(spelt string) (name string, negated bool) {
	name = strings.ToLower(spelt)
	for {
		first, rest, _ := strings.Cut(name, "_")
		negates, isModifier := modifiers[first]
		if !isModifier {
			return name, negated
		}
		name, negated = rest, negated != negates
	}
}

func (t *tester) assertWord(L *lua.LState, chain int, spelt string) lua.LValue {
	name, negates := cutModifiers(spelt)
	if negates {
		chain = 1 - chain
	}
	switch name {
	case "":
		return t.chains[chain]
	case "spy":
		return t.VM.Function(func(L *lua.LState) int { return t.assertSpy(L, chain == 1) })
	}
	a := known(t, L, assertions, "assertion", spelt, name)
	return t.VM.Function(func(L *lua.LState) int {
		t.VM.Charge(L, commandCost, 0)
		t.conclude(L, a.check(t, L, "assert."+name), chain == 1, L.Get(a.arguments+1))
		return L.GetTop()
	})
}

// conclude raises the failure of an assertion, if it has failed. message may be the test's own.
func (t *tester) conclude(L *lua.LState, found finding, negated bool, message lua.LValue) {
	if found.holds != negated {
		t.subject = nil
		return
	}
	t.VM.Charge(L, missCost, 0)
	not := ""
	if negated {
		not = "not "
	}
	claim, more := found.words()
	claim = "expected " + strings.Replace(claim, "%s", not, 1)
	if message, has := message.(lua.LString); has {
		claim = string(message) + ": " + claim
	}
	t.VM.Fail(L, "script-error", "%s", strings.Join(append([]string{claim}, more...), "\n"))
}

func beside(expected, got string) []string {
	return []string{"expected: " + expected, "     got: " + got}
}

func ofValue(what string, test func(lua.LValue) bool) assertion {
	return assertion{1, func(_ *tester, L *lua.LState, _ string) finding {
		got := L.Get(1)
		return finding{test(got), func() (string, []string) { return "the value %sto be " + what + ", got " + bindings.Show(got), nil }}
	}}
}

func ofType(typ lua.LValueType) assertion {
	return ofValue("a "+typ.String(), func(v lua.LValue) bool { return v.Type() == typ })
}

func (t *tester) assertSame(L *lua.LState, _ string) finding {
	expected, got := L.Get(1), L.Get(2)
	differs := t.compare(L, expected, got)
	return finding{differs == nil, func() (string, []string) {
		more := beside(bindings.Show(expected), bindings.Show(got))
		if differs != nil && differs.path != "" {
			more = append(more, fmt.Sprintf("they differ at %s: expected %s, got %s", differs.path, bindings.Show(differs.expected), bindings.Show(differs.got)))
		}
		return "the values %sto be the same", more
	}}
}

func (t *tester) assertEqual(L *lua.LState, _ string) finding {
	expected, got := L.Get(1), L.Get(2)
	equal := L.Equal(expected, got)
	return finding{equal, func() (string, []string) {
		more := beside(bindings.Show(expected), bindings.Show(got))
		if !equal && t.same(L, expected, got) {
			more = append(more, "they are two tables with the same content, which assert.are.same accepts")
		}
		return "the values %sto be equal", more
	}}
}

func (t *tester) assertNear(L *lua.LState, function string) finding {
	var distance float64
	if v, isVector := bindings.Unwrap(L.Get(1)).(blackboard.Vec); isVector {
		distance = v.Distance(t.Args(L, function).Vector(2))
	} else if expected, got := t.Args(L, function).Number(1), t.Args(L, function).Number(2); expected != got {
		distance = math.Abs(expected - got)
	}
	// The bounds are rounded as a reader would reckon them: 1.1 is within 0.1 of 1.
	tolerance := t.Args(L, function).Number(3) * (1 + 1e-12)
	return finding{distance <= tolerance, func() (string, []string) {
		return "the values %sto be near", beside(bindings.Show(L.Get(1))+" +/- "+bindings.Show(L.Get(3)), bindings.Show(L.Get(2)))
	}}
}

// assertMatches takes (pattern, text, init, plain).
func (t *tester) assertMatches(L *lua.LState, function string) finding {
	pattern, got := lua.LString(t.Args(L, function).Text(1)), L.Get(2)
	if !lua.LVCanConvToString(got) {
		t.Args(L, function).Wrong(2, "string")
	}
	return finding{t.finds(L, got, pattern), func() (string, []string) {
		return "the text %sto match", beside(bindings.Show(pattern), bindings.Show(got))
	}}
}

// finds is string.find, with init and plain from the third and fourth arguments.
func (t *tester) finds(L *lua.LState, text, pattern lua.LValue) bool {
	init, isNumber := L.Get(3).(lua.LNumber)
	if !isNumber {
		init = 1
	}
	return holds(L, t.find, text, pattern, init, L.Get(4))
}

// errorOf returns what the first argument raises, or what a script raises
// meanwhile, or nil.
func (t *tester) errorOf(L *lua.LState, function string) lua.LValue {
	fn := t.functionArgument(L, 1, function)
	if earlier := t.takeScriptError(); earlier != "" {
		t.VM.Fail(L, "script-error", "%s", earlier)
	}
	raised := t.protectedCall(L, fn)
	if ofScript := t.takeScriptError(); raised == nil && ofScript != "" {
		return lua.LString(ofScript)
	}
	return raised
}

var errorPlace = regexp.MustCompile(`^.*?(:\d+)+: `)

func errorFinding(holds bool, wanted, raised lua.LValue) finding {
	return finding{holds, func() (string, []string) {
		expected, got := "any error", "no error"
		if wanted != lua.LNil {
			expected = bindings.Show(wanted)
		}
		if raised != nil {
			got = bindings.Show(raised)
		}
		if holds {
			return "the function %sto raise an error, got " + got, nil
		}
		return "the function %sto raise an error", beside(expected, got)
	}}
}

func (t *tester) assertError(L *lua.LState, function string) finding {
	raised, wanted := t.errorOf(L, function), L.Get(2)
	text, isText := raised.(lua.LString)
	switch {
	case raised == nil || wanted == lua.LNil:
		return errorFinding(raised != nil, wanted, raised)
	case isText && lua.LVCanConvToString(wanted):
		part := lua.LVAsString(wanted)
		if !errorPlace.MatchString(part) { // or the name of the test's file could pass for the text
			text = lua.LString(errorPlace.ReplaceAllString(string(text), ""))
		}
		return errorFinding(strings.Contains(string(text), part), wanted, raised)
	}
	return errorFinding(t.same(L, wanted, raised), wanted, raised)
}

// assertErrorMatches takes (fn, pattern, init, plain).
func (t *tester) assertErrorMatches(L *lua.LState, function string) finding {
	pattern := lua.LString(t.Args(L, function).Text(2))
	raised := t.errorOf(L, function)
	text, isText := raised.(lua.LString)
	return errorFinding(isText && t.finds(L, lua.LString(errorPlace.ReplaceAllString(string(text), "")), pattern), pattern, raised)
}

// difference is the first place at which two values are not the same.
type difference struct {
	path          string
	expected, got lua.LValue
}

func (t *tester) same(L *lua.LState, a, b lua.LValue) bool { return t.compare(L, a, b) == nil }

// compare goes through tables by their content. It returns nil if all is the same.
func (t *tester) compare(L *lua.LState, expected, got lua.LValue) *difference {
	c := comparer{tester: t, L: L}
	return c.compare(expected, got, 0)
}

type comparer struct {
	*tester
	L *lua.LState
	// begun holds the pairs of tables that were met before, which ends cycles.
	begun map[[2]*lua.LTable]bool
}

func (c *comparer) compare(expected, got lua.LValue, depth int) *difference {
	const maxDepth = 200
	c.VM.Charge(c.L, 4, 0)
	if m, isMatcher := bindings.Unwrap(expected).(*matcher); isMatcher && m.fits(c.L, got) {
		return nil
	}
	a, b := bindings.ContentOf(expected), bindings.ContentOf(got)
	switch pair := [2]*lua.LTable{a, b}; {
	case a == nil || b == nil:
		if c.L.Equal(expected, got) {
			return nil
		}
		return &difference{expected: expected, got: got}
	case a == b || c.begun[pair]:
		return nil
	case depth == maxDepth:
		c.VM.Fail(c.L, "limit", "cannot compare tables that are nested more than %d deep", maxDepth)
	case c.begun == nil:
		c.begun = map[[2]*lua.LTable]bool{pair: true}
	default:
		c.begun[pair] = true
	}
	for key, item := range sandbox.Pairs(c.L, a) {
		if d := c.compare(item, sandbox.RawGet(b, key), depth+1); d != nil {
			d.path = "[" + bindings.Show(key) + "]" + d.path
			return d
		}
	}
	for key, item := range sandbox.Pairs(c.L, b) {
		if sandbox.RawGet(a, key) == lua.LNil {
			return &difference{"[" + bindings.Show(key) + "]", lua.LNil, item}
		}
	}
	return nil
}
