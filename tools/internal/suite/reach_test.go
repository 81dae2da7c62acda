package suite_test

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	"github.com/btlua/btlua/tools/internal/suite"
)

func TestFilesLibrariesAndSpies(t *testing.T) {
	results := run(t, load(t, "testdata/farm", nil), suite.Options{})
	for _, r := range results {
		if r.Failure != "" {
			t.Errorf("%s\n%s", r.Name, strings.Join(r.Report(), "\n"))
		}
	}
	if len(results) < 21 {
		t.Errorf("only %d tests ran", len(results))
	}
}

func TestMisuseOfFilesAndSpiesFailsAtItsLine(t *testing.T) {
	for code, says := range map[string]string{
		"bt.sim({files = {['trees/guard.toml'] = 'root = 1 1'}})":                 "\ntrees/guard.toml:1:",
		"bt.sim({files = {['../x.lua'] = ''}})":                                   "cannot be a file of a mod",
		"bt.sim({files = {['yrd:lib/x.lua'] = ''}})":                              `did you mean "yard"?`,
		"bt.sim({files = {['mod.toml'] = 'name = \"other\"'}})":                   "must keep its name",
		"bt.sim({files = 'x'})":                                                   "a table of paths",
		"bt.sim({file = {}})":                                                     `did you mean "files"?`,
		"while true do pcall(bt.sim, {files = {['nodes/x.lua'] = '('}}) end":      "budget",
		"sim:reload({['lib/place.lua'] = false})":                                 `did you mean "lib/places.lua"?`,
		"sim:require('place')":                                                    `did you mean "places"?`,
		"sim:shared_of('yrd')":                                                    `did you mean "yard"?`,
		"sim:running(g, 'ret')":                                                   `did you mean "rest"?`,
		"bt.sim():running(g, 'rest')":                                             "another simulation",
		"sim:raise('start')":                                                      "only btlua raises",
		"spy.on({}, 'f')":                                                         `no function "f"`,
		"assert.spy(print).was.called()":                                          "needs a spy",
		"assert.spy(spy.new()).was.caled()":                                       `did you mean "called"?`,
		"assert.spy(spy.new(), 'why').was.called(2)":                              "why: expected the spy to have been called 2 times, and it was called 0 times",
		"local s = spy.new() s() assert.spy(s).was_not.called()":                  "not to have been called",
		"local s = spy.new() s(1, 'a') assert.spy(s).was.called_with(2, match._)": "expected: (2, match._)\n     got: (1, \"a\")",
		"local s = spy.new(error) s('boom')":                                      "boom",
		"local s = spy.new() while true do s() end":                               "endless loop",
	} {
		r := runText(t, inFight(code)+inFight("assert.running(g, 'hit')"))
		if len(r) != 2 || !strings.HasPrefix(r[0].Failure, "tests/sim_test.lua:2: ") || !strings.Contains(r[0].Failure, says) || r[1].Failure != "" {
			t.Errorf("%s:\n%+v", code, r)
		}
	}
}

func TestInnerGroupsAreDescribedAfterSetup(t *testing.T) {
	const cases = `describe("inner", function() for _, n in ipairs(cases) do it("case " .. n, print) end end)`
	for text, want := range map[string]suite.Tally{
		cases + `setup(function() cases = { 1, 2 } end)`:                                       {Passed: 2},
		`setup(function() cases = { 1 } end) describe("middle", function() ` + cases + ` end)`: {Passed: 1},
		`cases = {} setup(error)` + cases:                                                      {Failed: 1},
		`local function f() describe("", f) end f()`:                                           {Failed: 1},
		`describe("a", function() while true do end end) it("b", print)`:                       {Passed: 1, Failed: 1},
	} {
		if r := runText(t, text); suite.Count(r) != want {
			t.Errorf("%s:\n%+v", text, r)
		}
	}
	if r := runText(t, `local function f() describe("", f) describe("", f) end f()`); !strings.Contains(r[len(r)-1].Failure, "budget") {
		t.Errorf("groups without end: %+v", r[len(r)-1])
	}
}

func TestCasesOfOneNameStayApartInJUnit(t *testing.T) {
	var report struct {
		Cases []struct {
			Name string `xml:"name,attr"`
		} `xml:"testsuite>testcase"`
	}
	results := runText(t, `for _, name in ipairs({ "a", "a (2)", "a", "a", "\1", "\2" }) do it(name, print) end`)
	if err := xml.Unmarshal(suite.JUnit(results), &report); err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(report.Cases); got != "[{a} {a (2)} {a (3)} {a (4)} {\uFFFD} {\uFFFD (2)}]" {
		t.Errorf("got %s", got)
	}
}
