package explore_test

import (
	"os"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tools/internal/explore"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func run(t *testing.T, dir, tree string, seed uint64, runs int) explore.Result {
	t.Helper()
	mods := must(btlua.Load(os.DirFS(dir)))
	return must(explore.Explore(t.Context(), mods, explore.Options{Tree: must(mods.Library().Tree("", tree)), Seed: seed, Runs: runs}))
}

func only(t *testing.T, result explore.Result, kind explore.Kind, text string) explore.Finding {
	t.Helper()
	if f := result.Findings; len(f) != 1 || f[0].Kind != kind || !strings.HasPrefix(f[0].Text, text) {
		t.Fatalf("want one finding, %q; got %+v", text, f)
	}
	return result.Findings[0]
}

const planted, post = "testdata/planted", "testdata/post"

func TestFindsThreeKeysInOrder(t *testing.T) {
	const want = `describe("vault", function()
  it("raises no error at nodes/lock.lua:13", function()
    local sim = bt.sim({ hz = 30, seed = 1 })
    local agent = sim:spawn("vault")
    agent.bb.dial = 4711
    sim:step(1)
    agent.bb.word = "open \"sesame\"\010\027[2J"
    sim:step(15)
    agent.bb["end"] = true
    sim:step(15)
  end)
end)
`
	for seed := range uint64(3) {
		found := only(t, run(t, planted, "vault", seed, 1000), explore.ScriptError, "nodes/lock.lua:13: the vault is empty")
		if found.Test != want {
			t.Errorf("with seed %d the test is\n%s", seed, found.Test)
		}
	}
}

func TestFindsAStuckAgentAndAnUnreachedNode(t *testing.T) {
	result := run(t, planted, "archer", 1, 50)
	found := only(t, result, explore.Stuck, "trees/archer.toml:8: top/Shoot never ends")
	if !strings.Contains(found.Test, "agent.bb.ammo = ") {
		t.Errorf("the test is\n%s", found.Test)
	}
	if len(result.Unreached) != 1 || result.Unreached[0].String() != "trees/archer.toml:8: top/sulk" {
		t.Errorf("unreached: %v", result.Unreached)
	}
}

func TestFindsBranchesThatAbortEachOther(t *testing.T) {
	only(t, run(t, planted, "ditherer", 1, 50), explore.Thrashing,
		"trees/ditherer.toml: 20 aborts in 20 frames: top/retreat/Blackboard aborts top/approach, and")
}

func TestSentryIsSound(t *testing.T) {
	result := run(t, "../../../scripts/sentry", "main", 1, 300)
	if len(result.Findings) > 0 || result.Reached != result.Nodes || result.CutShort > 0 {
		t.Errorf("got %+v", result)
	}
}

func TestAMissingWorldIsNoFinding(t *testing.T) {
	result := run(t, "../../../scripts/heist", "guard", 1, 10)
	if len(result.Findings) > 0 || result.CutShort != 10 || !strings.Contains(result.NeedsWorld, "needs a world") {
		t.Errorf("got %+v", result)
	}
}

func TestTellsAMissingPawnFromAnError(t *testing.T) {
	for body, isError := range map[string]bool{
		"local body = agent.pawn print(body.name)":               false,
		"print(agent.pawn.hp - 1)":                               false,
		"print(world:Find('gate'))":                              false,
		"print((agent.pawn and agent.pawn.position).x)":          false,
		"assert(agent.pawn, 'no body')":                          false,
		"if not agent.pawn then print(self.home.x) end":          true,
		"if agent.pawn then return true end\nprint(self.home.x)": true,
		"local pawn = self.nothing print(pawn.name)":             true,
		"local pawn = agent.pawn print(self.pawn.name)":          true,
		"error('this needs a world, and the agent has no pawn')": true,
	} {
		mods := must(btlua.Load(fstest.MapFS{
			"trees/main.toml": {Data: []byte(`root = { type = "Try" }`)},
			"nodes/try.lua":   {Data: []byte("local Try = bt.task('Try')\nfunction Try:ReceiveExecute(agent)\n" + body + "\nend")},
		}))
		result := must(explore.Explore(t.Context(), mods, explore.Options{Tree: mods.Library().Trees()[0], Seed: 1, Runs: 3}))
		if (len(result.Findings) == 1) != isError || (result.CutShort == 0) != isError {
			t.Errorf("%s: got %+v", body, result)
		}
	}
}

func TestJudgesABranchThatIsTakenOnlyWithoutAPawn(t *testing.T) {
	for body, isError := range map[string]bool{"print(agent.pawn.name)": false, "print(self.home.x)": true} {
		mods := must(btlua.Load(fstest.MapFS{
			"trees/main.toml": {Data: []byte(`root = { type = "Selector", children = [{ type = "First" }, { type = "Second" }] }`)},
			"nodes/try.lua": {Data: []byte("local First, Second = bt.task('First'), bt.task('Second')\n" +
				"function First:ReceiveExecute(agent) return agent.pawn ~= nil end\n" +
				"function Second:ReceiveExecute(agent)\n" + body + "\nend")},
		}))
		result := must(explore.Explore(t.Context(), mods, explore.Options{Tree: mods.Library().Trees()[0], Seed: 1, Runs: 3}))
		if (len(result.Findings) == 1) != isError || (result.CutShort == 0) != isError {
			t.Errorf("%s: got %+v", body, result)
		}
	}
}

func TestLeavesKeysAlone(t *testing.T) {
	mods := must(btlua.Load(os.DirFS(planted)))
	options := explore.Options{Tree: must(mods.Library().Tree("", "vault")), Seed: 1, Runs: 1000, Leave: []string{"word"}}
	if result := must(explore.Explore(t.Context(), mods, options)); len(result.Findings) > 0 && result.Findings[0].Kind == explore.ScriptError {
		t.Errorf("got %+v", result)
	}
	options.Leave = []string{"word", "dail"}
	if _, err := explore.Explore(t.Context(), mods, options); err == nil || !strings.HasSuffix(err.Error(), `has no key "dail"; did you mean "dial"?`) {
		t.Errorf("got %v", err)
	}
}

func TestOneSeedGivesOneResult(t *testing.T) {
	mods := must(btlua.LoadDirs([]string{"../../../scripts/heist"}))
	options := explore.Options{Tree: must(mods.Library().Tree("", "guard")), Scene: must(mods.Scene("main")), Seed: 5, Runs: 20}
	first, second := must(explore.Explore(t.Context(), mods, options)), must(explore.Explore(t.Context(), mods, options))
	if first.Reached < 20 || !reflect.DeepEqual(first, second) {
		t.Errorf("got %+v\nthen %+v", first, second)
	}
}

func TestGuessedPayloadsRaiseNoFalseAlarm(t *testing.T) {
	if result := run(t, post, "clerk", 1, 200); len(result.Findings) > 0 {
		t.Errorf("got %+v", result.Findings)
	}
}

func TestFindsAWindowOfOneFrame(t *testing.T) {
	for seed := range uint64(5) {
		found := only(t, run(t, post, "gunner", seed, 100), explore.ScriptError, "nodes/post.lua:8: ")
		if !strings.Contains(found.Test, "agent.bb.target = nil\n    sim:step(1)\n  end)") {
			t.Errorf("with seed %d the test is\n%s", seed, found.Test)
		}
	}
}
