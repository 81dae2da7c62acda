package suite_test

import (
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tools/internal/suite"
)

const yard = "testdata/yard"

func load(t testing.TB, dir string, files map[string]string) *btlua.Mods {
	t.Helper()
	mods, err := btlua.LoadDirs([]string{dir})
	if err == nil && files != nil {
		mods, err = mods.With(files)
	}
	if err != nil {
		t.Fatal(err)
	}
	return mods
}

func run(t testing.TB, mods *btlua.Mods, options suite.Options) (results []suite.Result) {
	suite.Run(t.Context(), mods, options, func(ofFile []suite.Result) { results = append(results, ofFile...) })
	return results
}

// runText runs a file in place of the yard's own tests.
func runText(t *testing.T, text string) []suite.Result {
	return run(t, load(t, yard, map[string]string{"tests/sim_test.lua": text}), suite.Options{})
}

func TestSimulationsStubsAndHooks(t *testing.T) {
	results := run(t, load(t, yard, nil), suite.Options{})
	for _, r := range results {
		if r.Failure != "" {
			t.Errorf("%s\n%s", r.Name, strings.Join(r.Report(), "\n"))
		}
	}
	if got := suite.Count(results); got != (suite.Tally{Passed: 17}) {
		t.Errorf("got %+v", got)
	}
}

// inFight puts code on line 2, with a guard that has dropped its rest to fight.
func inFight(code string) string {
	return `it("case", function() local sim, g = require("tests.helpers").resting(); g.bb.alarm = true; sim:step(2)` + "\n" + code + "\nend)\n"
}

func TestEachAssertionHoldsAndFails(t *testing.T) {
	for _, c := range []struct{ name, holds, fails, says string }{
		{"same", "{1, {a = bt.vec(1, 2)}}, {1, {a = bt.vec(1, 2)}}", "{1, {a = 2}}, {1, {a = 3}}", `differ at [2]["a"]: expected 2, got 3`},
		{"same", "{}, {}", "{1}, {1, 2}", "expected: { 1 }\n     got: { 1, 2 }"},
		{"equal", "g, g", "{}, {}", "two tables with the same content"},
		{"equals", "1, 1", "0.3, 0.1 + 0.2, 'sums'", "sums: expected the values to be equal\nexpected: 0.3\n     got: 0.30000000000000004"},
		{"True", "true", "1", "to be true, got 1"},
		{"False", "false", "nil", "to be false, got nil"},
		{"Nil", "nil", "false", "to be nil, got false"},
		{"truthy", "0", "false", "to be truthy"},
		{"falsy", "nil", "''", `to be falsy, got ""`},
		{"number", "1", "'1'", "to be a number"},
		{"string", "''", "1", "to be a string"},
		{"table", "{}", "g", "to be a table, got agent 1"},
		{"boolean", "false", "nil", "to be a boolean"},
		{"Function", "print", "{}", "to be a function"},
		{"userdata", "g", "{}", "to be a userdata"},
		{"near", "1, 1.1, 0.1", "1, 1.2, 0.1", "expected: 1 +/- 0.1\n     got: 1.2"},
		{"near", "bt.vec(0, 0), bt.vec(3, 4), 5", "bt.vec(0, 0), bt.vec(3, 4), 4", "to be near"},
		{"matches", "'a.c', 'abc'", "'a.c', 'abc', 1, true", "to match"},
		{"error", "function() error('boom') end", "function() end", "got: no error"},
		{"error", "function() error('boom') end, 'boom'", "function() error('boom') end, 'sim'", `expected: "sim"`},
		{"error", "function() error({1}) end, {1}", "function() error({1}) end, {2}", "got: { 1 }"},
		{"error_matches", "function() error('a1') end, '^a%d'", "function() error('ab') end, '^a%d'", "to raise an error"},
		{"running", "g, 'fight'", "g, 'rest'", "got: brain/fight/hit"},
		{"running", "g, 'Lookout'", "g, 'hide'", `to be running "hide"`},
		{"ran", "g, 'brain/rest'", "g, 'flee'", "got: brain/rest, brain/fight/Log, brain/fight/hit"},
		{"ran", "g, 'rest', 'aborted'", "g, 'rest', 'succeeded'", "got: brain/rest aborted"},
		{"aborted", "g, 'rest'", "g, 'fight'", "never aborted"},
		{"aborted", "g, 'rest', 'alarm'", "g, 'rest', 'health'", "alarmed claimed fight"},
		{"aborted_by", "g, 'rest', 'fight'", "g, 'rest', 'Wounded'", `by "Wounded"`},
		{"ran_in_order", "g, {'rest', 'hit'}", "g, {'hit', 'rest'}", `expected: { "hit", "rest" }`},
	} {
		var text string
		for _, call := range []string{"is.%s(%[2]s)", "is_not.%s(%[3]s)", "%s(%[3]s)", "are_not_%s(%[2]s)"} {
			text += inFight("assert." + fmt.Sprintf(call, c.name, c.holds, c.fails))
		}
		r := runText(t, text)
		if len(r) != 4 || r[0].Failure+r[1].Failure != "" ||
			!strings.HasPrefix(r[2].Failure, "tests/sim_test.lua:8: ") || !strings.Contains(r[2].Failure, c.says) ||
			!strings.HasPrefix(r[3].Failure, "tests/sim_test.lua:11: expected") || !strings.Contains(r[3].Failure, " not to ") {
			t.Errorf("%+v:\n%+v", c, r)
		}
	}
}

func TestABadTestFailsAloneWithItsLine(t *testing.T) {
	for code, says := range map[string]string{
		"assert(false)":                                               "assertion failed!",
		"assert(nil, 'why')":                                          "why",
		"assert.are.smae(1, 1)":                                       `did you mean "same"?`,
		"assert.is_not.running(g, 'ret')":                             `no node "ret"; did you mean "rest"?`,
		"assert.snapshot(sim)":                                        "--update writes it",
		"sim:stub('Strik', true)":                                     `did you mean "Strike"?`,
		"sim:stub('fight', true)":                                     "composite",
		"sim:stub('hit', {secs = 1})":                                 "it takes result and seconds",
		"sim:stub('hit', 'done')":                                     `not "done"`,
		"g.bb.health = 1; sim:step(); sim:stub('flee', true)":         "before it starts",
		"sim:spawn('gard')":                                           `did you mean "guard"?`,
		"sim:spawn('guard', {helth = 1})":                             `did you mean "health"?`,
		"bt.sim({scene = 'yrd'})":                                     `did you mean "yard"?`,
		"sim:events('abrt')":                                          `did you mean "abort"?`,
		"sim:step(0.5)":                                               "sim:wait takes seconds",
		"sim.step()":                                                  "with a colon",
		"it('inner', print)":                                          "not inside a test",
		"sim:expect_error('x')":                                       "none came",
		"g.bb.broken = true; sim:wait(1)":                             "nodes/guard.lua:20: the lamp is out",
		"sim:wait_until(function() end, 2)":                           "after 2 simulated seconds",
		"pcall(function() while true do end end)":                     "endless loop",
		"while true do pcall(sim.step, sim) end":                      "endless loop",
		"sim:wait(math.huge)":                                         "endless loop",
		"while true do bt.sim() end":                                  "budget",
		"sim:stub('Lookout', function() sim:step() end); sim:wait(1)": "inside a frame",
		"sim:stub('Lookout', function() while true do end end); sim:wait(1)": "endless loop",
	} {
		r := runText(t, inFight(code)+inFight("assert.running(g, 'hit')"))
		if len(r) != 2 || !strings.HasPrefix(r[0].Failure, "tests/sim_test.lua:2: ") || !strings.Contains(r[0].Failure, says) || r[1].Failure != "" {
			t.Errorf("%s:\n%+v", code, r)
		}
	}
}

func TestErrorsOutsideTests(t *testing.T) {
	results := run(t, load(t, yard, map[string]string{
		"tests/a_test.lua": "\nit('x' function() end)",
		"tests/b_test.lua": "\nwhile true do it('x', print) end",
		"tests/sim_test.lua": `describe("body", function() error("one") end)
			describe("setup", function() setup(function() error("two") end) it("x", print) end)
			describe("down", function() teardown(function() error("three") end) it("x", print) end)
			it("later x", function() pending("why") error("not reached") end)
			it("skipped", error)`,
	}), suite.Options{Filter: "x"})
	var got []string
	for _, r := range results {
		place, _, _ := strings.Cut(r.Failure, " ")
		got = append(got, fmt.Sprint(r.Title(), "|", place, "|", r.Pending))
	}
	const want = `tests/a_test.lua|tests/a_test.lua:2:|false
tests/b_test.lua|tests/b_test.lua:2:|false
body|tests/sim_test.lua:1:|false
setup x|tests/sim_test.lua:2:|false
down x||false
down (teardown)|tests/sim_test.lua:3:|false
later x||true`
	if strings.Join(got, "\n") != want {
		t.Errorf("got:\n%s", strings.Join(got, "\n"))
	}
}

func TestAnErrorAfterTheLastFrameFailsTheTest(t *testing.T) {
	r := run(t, load(t, yard, map[string]string{
		"tests/sim_test.lua": inFight("g:Stop()"),
		"nodes/late.lua":     `bt.service("Late").ReceiveDeactivation = function() error("too late") end`,
		"trees/guard.toml":   "root = {type = 'Wait', seconds = 1, services = [{type = 'Late'}]}\nblackboard = {alarm = 'bool'}",
	}), suite.Options{})
	if !strings.Contains(r[0].Failure, "nodes/late.lua:1: too late") {
		t.Errorf("got %+v", r)
	}
}

func TestSnapshots(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "yard")
	if err := os.CopyFS(dir, os.DirFS(yard)); err != nil {
		t.Fatal(err)
	}
	try := func(code string, options suite.Options) (failure, stored string) {
		text := inFight(code) + "it('other', print)"
		r := run(t, load(t, dir, map[string]string{"tests/sim_test.lua": text}), options)
		data, _ := os.ReadFile(filepath.Join(dir, "tests/sim_test.snap"))
		return r[0].Failure, string(data)
	}
	const code, want = "assert.snapshot(g, 'task_start')", `== case
1 #1 task_start brain/rest
2 #1 task_start brain/fight/Log
3 #1 task_start brain/fight/hit
`
	for _, options := range []suite.Options{{Update: true}, {}, {Update: true, Filter: "other"}} {
		if failure, stored := try(code, options); failure != "" || stored != want {
			t.Fatalf("%+v: %s\n%s", options, failure, stored)
		}
	}
	if failure, stored := try("sim:wait(2); "+code, suite.Options{}); !strings.Contains(failure, " 3 #1 task_start brain/fight/hit\n+14 #1") || stored != want {
		t.Errorf("a longer trace: %s\n%s", failure, stored)
	}
	if _, stored := try("", suite.Options{Update: true}); stored != "" {
		t.Errorf("an unused snapshot stays:\n%s", stored)
	}
}

func TestSnapshotsAreNotWrittenThroughLinks(t *testing.T) {
	dir, outside := filepath.Join(t.TempDir(), "yard"), filepath.Join(t.TempDir(), "outside")
	if err := errors.Join(os.CopyFS(dir, os.DirFS(yard)), os.WriteFile(outside, []byte("mine"), 0o666)); err != nil {
		t.Fatal(err)
	}
	mods := load(t, dir, map[string]string{"tests/sim_test.lua": inFight("assert.snapshot(g)")})
	if err := os.Symlink(outside, filepath.Join(dir, "tests/sim_test.snap")); err != nil {
		t.Skip(err)
	}
	r := run(t, mods, suite.Options{Update: true})
	if data, _ := os.ReadFile(outside); string(data) != "mine" || !strings.Contains(r[len(r)-1].Failure, "not a regular file") {
		t.Errorf("the other file holds %q; got %+v", data, r)
	}
}

func TestEventsHaveCodesAndWholeWords(t *testing.T) {
	r := runText(t, inFight(`sim:expect_error('did you mean "alarm"?')
		sim:stub("rest", function(agent) return agent.bb.alram end)
		sim:spawn("guard"); sim:step()
		assert.matches('alram.*; did you mean', sim:events({ code = "unknown-key" })[1].text)`))
	if r[0].Failure != "" {
		t.Error(strings.Join(r[0].Report(), "\n"))
	}
}

func TestNamesStayTextInXML(t *testing.T) {
	results := runText(t, `it('<a b="c"> & ]]> \1', function() error("</failure>\27") end) pending("p") it("ok", print)`)
	var report struct {
		Failures int `xml:"failures,attr"`
		Cases    []struct {
			Name    string `xml:"name,attr"`
			Failure string `xml:"failure"`
		} `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal(suite.JUnit(results), &report); err != nil {
		t.Fatal(err)
	}
	want := "{1 [{<a b=\"c\"> & ]]> \uFFFD tests/sim_test.lua:1: </failure>\\x1b} {p } {ok }]}"
	if got := fmt.Sprint(report); got != want {
		t.Errorf("got %q", got)
	}
}

func BenchmarkThousandTests(b *testing.B) {
	text := strings.Repeat(`it("fights", function()
		local sim = bt.sim({ hz = 30 })
		sim:stub("Strike", { seconds = 0.5 })
		local guard = sim:spawn("guard", { health = 80 })
		sim:step(3)
		assert.running(guard, "rest")
		guard.bb.alarm = true
		sim:step()
		assert.running(guard, "fight")
		assert.are.same({ "to arms" }, sim:logs())
	end)
	`, 1000)
	for b.Loop() {
		results := run(b, load(b, yard, map[string]string{"tests/sim_test.lua": text}), suite.Options{})
		if got := suite.Count(results); got != (suite.Tally{Passed: 1000}) {
			b.Fatalf("got %+v: %s", got, results[0].Failure)
		}
	}
}
