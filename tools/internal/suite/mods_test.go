package suite_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tools/internal/suite"
)

func wantPasses(t *testing.T, passes int, texts map[string]string) {
	t.Helper()
	files := fstest.MapFS{}
	for name, text := range texts {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	mods, err := btlua.Load(files)
	if err != nil {
		t.Fatal(err)
	}
	results := run(t, mods, suite.Options{})
	for _, r := range results {
		if r.Failure != "" {
			t.Errorf("%s\n%s", r.Title(), strings.Join(r.Report(), "\n"))
		}
	}
	if got := suite.Count(results); got.Passed != passes {
		t.Errorf("got %+v, want %d passed", got, passes)
	}
}

func TestAModsTestsSeeOnlyItsOwnPatchesAndItsDependencies(t *testing.T) {
	says := func(text string) string {
		return `it("greets", function()
			local sim = bt.sim() sim:spawn("town:greet") sim:step()
			assert.same({ "` + text + `" }, sim:logs())
		end)`
	}
	wantPasses(t, 3, map[string]string{
		"town/trees/greet.toml":     `root = { type = "Log", name = "hail", text = "hello" }`,
		"town/tests/greet_test.lua": says("hello"),
		"port/mod.toml":             `depends = ["town"]`,
		"port/patches/greet.toml":   "tree = 'greet'\nedit = [{ node = 'hail', set = { text = 'ahoy' } }]",
		"port/tests/greet_test.lua": says("ahoy"),
		"ship/mod.toml":             `depends = ["port"]`,
		"ship/tests/greet_test.lua": `it("loads, though port needs town", function() bt.sim() end)`,
	})
}

func TestAbortedSeesIntoSubtrees(t *testing.T) {
	wantPasses(t, 1, map[string]string{
		"trees/main.toml": `blackboard = { alarm = "bool" }
			root = { type = "Selector", children = [
				{ type = "Wait", name = "fight", seconds = 9, decorators = [{ type = "Blackboard", key = "alarm", aborts = "both" }] },
				{ type = "RunBehavior", name = "off_duty", tree = "evening" },
			] }`,
		"trees/evening.toml": `root = { type = "RunBehavior", name = "bed", tree = "sleep" }`,
		"trees/sleep.toml":   `root = { type = "Wait", name = "snore", seconds = 9 }`,
		"tests/abort_test.lua": `it("wakes", function()
			local sim = bt.sim()
			local guard = sim:spawn("main")
			sim:step(5)
			assert.is_not.aborted(guard, "off_duty")
			guard.bb.alarm = true
			sim:step()
			for _, node in ipairs({ "off_duty", "bed", "snore" }) do
				assert.aborted(guard, node, "fight")
			end
			assert.is_not.aborted(guard, "fight")
		end)`,
	})
}
