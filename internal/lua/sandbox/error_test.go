package sandbox

import (
	"slices"
	"testing"

	lua "github.com/yuin/gopher-lua"
)

func TestErrorsBlameAScriptLine(t *testing.T) {
	f := newFixture(t, Limits{})
	f.env.Set("raise", f.vm.Function(func(L *lua.LState) int { f.vm.Fail(L, "unknown-key", "no key %q", "hp"); return 0 }))
	f.env.Set("check", f.vm.Function(func(L *lua.LState) int { L.RaiseError("stock"); return 0 }))
	f.env.Set("crash", f.vm.Function(func(*lua.LState) int { panic("boom") }))
	for body, want := range map[string]string{
		`error("x")`:                            "x",
		`error("x", 0)`:                         "x",
		`error("at 10:30: late", 0)`:            "at 10:30: late",
		`error({})`:                             "(error object is a table value)",
		`error({message = "told"})`:             "told",
		`error()`:                               "(error object is a nil value)",
		`return raise()`:                        `no key "hp"`,
		`check()`:                               "stock",
		`error(select(2, pcall(check)), 0)`:     "stock",
		`crash()`:                               "Go panic: boom",
		`error(select(2, pcall(crash)), 0)`:     "Go panic: boom",
		`local t t[{}] = 1`:                     "attempt to index local 't' (a nil value)",
		`local t = _G.none return t.hp`:         "attempt to index local 't' (a nil value)",
		`return (_G.a or _G.b).hp`:              "attempt to index a nil value (with key 'hp')",
		`local t = {} t[""] = error t[""]("x")`: "x",
		`return -{}`:                            "attempt to perform arithmetic on a table value",
		`return "a" + 1`:                        "attempt to perform arithmetic on a string value",
		`math.random(0)`:                        "bad argument #1 to 'random' (interval is empty)",
		`next({}, "k")`:                         "invalid key to 'next'",
	} {
		if got := f.fail("\n" + body).Error(); got != "test.lua:2: "+want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}

func TestErrorLevelMovesTheBlame(t *testing.T) {
	err := newFixture(t, Limits{}).fail("local function need() error('x', 2) end\nneed()")
	if err.Line != 2 || err.Message != "x" {
		t.Errorf("got %#v", err)
	}
}

func TestTraceback(t *testing.T) {
	err := newFixture(t, Limits{}).fail(`
		local function inner() error("x") end
		local t = {outer = function() inner() end}
		t:outer()`)
	want := []string{
		"test.lua:2: in function 'inner'",
		"test.lua:3: in function 'outer'",
		"test.lua:4: in function <test.lua:1>",
	}
	if !slices.Equal(err.Traceback, want) {
		t.Errorf("got %q", err.Traceback)
	}
}

func TestWhereLooksThroughGoCalls(t *testing.T) {
	f := newFixture(t, Limits{})
	f.env.Set("where", f.vm.Function(func(L *lua.LState) int {
		L.Push(lua.LString(place(f.vm.Where(L))))
		return 1
	}))
	f.run("print(where())\nprint(reenter(where))\nprint(pcall(where))")
	f.wantOutput("test.lua:1: |test.lua:2: |true test.lua:3: ")
}

func TestErrorsKeepTheirCodeAndHint(t *testing.T) {
	f := newFixture(t, Limits{})
	fail := f.vm.Function(func(L *lua.LState) int { f.vm.Fail(L, "unknown-key", "no key %q; declare it", "a; b"); return 0 })
	f.env.Set("fail", fail)
	f.env.Set("nested", f.vm.Function(func(L *lua.LState) int {
		_, err := f.vm.Call(fail)
		f.vm.Rethrow(L, err)
		return 0
	}))
	for body, want := range map[string][3]string{
		`fail()`:                           {"unknown-key", `no key "a; b"`, "declare it"},
		`nested()`:                         {"unknown-key", `no key "a; b"`, "declare it"},
		`error(select(2, pcall(fail)), 0)`: {"script-error", `no key "a; b"; declare it`, ""},
		`assert(false, "a; b")`:            {"script-error", "a; b", ""},
		`math.random(0)`:                   {"bad-argument", "bad argument #1 to 'random' (interval is empty)", ""},
		`module()`:                         {"lua-error", "attempt to call global 'module' (a nil value)", "module is not available to mods: return a table from the file"},
		`while true do end`:                {"overrun", "exceeded the budget of 4000000 instructions", "is this an endless loop?"},
	} {
		err := f.fail(body)
		if got := [3]string{err.Code, err.Message, err.Hint}; got != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}

func TestDotForColonGetsASuggestion(t *testing.T) {
	const class = `local o = {hp = 1}
		function o:get() return self.hp end
		function o:hit(n) self.hp = self.hp - n end
		function o:aim(target) return math.abs(target) end
		function o.plain(t) return t.x end `
	for body, want := range map[string]string{
		`o.get()`:                      "did you mean ':get(...)' instead of '.get(...)'?",
		`o.hit(5)`:                     "did you mean ':hit(...)' instead of '.hit(...)'?",
		`o.aim({})`:                    "did you mean ':aim(...)' instead of '.aim(...)'?",
		`local s = "a" s.rep(2)`:       "did you mean ':rep(...)' instead of '.rep(...)'?",
		`return o.get()`:               "was this method called with '.' instead of ':'?",
		`o:hit()`:                      "",
		`o.hit(o, {})`:                 "",
		`local self = o o.hit(self)`:   "",
		`o.plain()`:                    "",
		`string.rep()`:                 "",
		`local s = "a" s.rep(s, true)`: "",
	} {
		err := newFixture(t, Limits{}).fail(class + body)
		if err.Hint != want {
			t.Errorf("%s: got %q", body, err)
		}
	}
}
