package explore_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tools/internal/explore"
	"github.com/btlua/btlua/tools/internal/suite"
)

// exploreChick explores the tree of an agent that another may spawn, with the Lua in hatch.
func exploreChick(t *testing.T, hatch, peck string) (*btlua.Mods, explore.Result, error) {
	mods := must(btlua.Load(fstest.MapFS{
		"scenes/main.toml": {Data: []byte(`rows = ["..."]` + "\n" + `actors = [{ name = "nest", at = [0, 0], tree = "nest" }]`)},
		"trees/nest.toml": {Data: []byte(`root = { type = "Sequence", children = [
			{ type = "Wait", seconds = 3, deviation = 1 }, { type = "Hatch" }, { type = "Wait", seconds = 1000 }] }`)},
		"trees/chick.toml": {Data: []byte(`blackboard = { grain = "int" }` + "\n" + `root = { type = "Peck" }`)},
		"nodes/farm.lua": {Data: []byte("local Hatch, Peck = bt.task('Hatch'), bt.task('Peck')\n" +
			"function Hatch:ReceiveExecute(agent) " + hatch + " return true end\n" +
			"function Peck:ReceiveExecute(agent) " + peck + " return true end")},
	}))
	options := explore.Options{Tree: must(mods.Library().Tree("", "chick")), Scene: must(mods.Scene("main")), Seed: 1, Runs: 100}
	result, err := explore.Explore(t.Context(), mods, options)
	return mods, result, err
}

func TestDrivesAnAgentThatIsSpawnedLater(t *testing.T) {
	for peck, reason := range map[string]string{
		"if agent.bb.grain == 7 then error('too much') end": "nodes/farm.lua:3: too much",
		"if agent.bb.grain == 7 then return end":            "stuck: Peck never ends",
	} {
		mods, result, err := exploreChick(t, "world:Spawn({ at = agent.pawn, tree = 'chick' })", peck)
		if err != nil || len(result.Findings) != 1 {
			t.Fatalf("got %+v and %v", result, err)
		}
		var results []suite.Result
		pasted := must(mods.With(map[string]string{"tests/found_test.lua": result.Findings[0].Test}))
		suite.Run(t.Context(), pasted, suite.Options{}, func(more []suite.Result) { results = append(results, more...) })
		if len(results) != 1 || !strings.Contains(results[0].Failure, reason) {
			t.Errorf("%s\ngave %+v", result.Findings[0].Test, results)
		}
	}
}

func TestSaysWhyThereIsNoAgentToDrive(t *testing.T) {
	for hatch, want := range map[string]string{
		"":                "none is spawned with it in 600 seconds",
		"error('no egg')": `fails before any agent runs the tree "chick": nodes/farm.lua:2: no egg`,
	} {
		if _, _, err := exploreChick(t, hatch, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
