package explore_test

import (
	"os"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tools/internal/explore"
	"github.com/btlua/btlua/tools/internal/suite"
)

func TestPrintedTestsFailForTheirReason(t *testing.T) {
	for _, c := range []struct {
		dir, tree, scene string
		runs             int
		reason           string
	}{
		{planted, "vault", "", 1000, "nodes/lock.lua:13: the vault is empty"},
		{planted, "archer", "", 50, "stuck: top/Shoot never ends"},
		{planted, "ditherer", "", 50, "thrashing: top/retreat/Blackboard aborts top/approach"},
		{planted, "greeter", "yard", 200, "nodes/greet.lua:6: statues do not answer"},
		{post, "gunner", "", 100, "nodes/post.lua:8: attempt to index field 'at'"},
		{post, "porter", "", 500, "the door falls in"},
		{post, "grocer", "shop", 100, "anna has no tea"},
		{post, "packer", "", 100, "the bag is empty"},
	} {
		t.Run(c.tree, func(t *testing.T) {
			mods := must(btlua.Load(os.DirFS(c.dir)))
			options := explore.Options{Tree: must(mods.Library().Tree("", c.tree)), Seed: 1, Runs: c.runs}
			if c.scene != "" {
				options.Scene = must(mods.Scene(c.scene))
			}
			findings := must(explore.Explore(t.Context(), mods, options)).Findings
			if len(findings) != 1 {
				t.Fatalf("found %+v", findings)
			}
			pasted := must(mods.With(map[string]string{"tests/found_test.lua": findings[0].Test}))
			var results []suite.Result
			suite.Run(t.Context(), pasted, suite.Options{}, func(more []suite.Result) { results = append(results, more...) })
			if len(results) != 1 || !strings.Contains(results[0].Failure, c.reason) {
				t.Errorf("%s\ngave %+v", findings[0].Test, results)
			}
		})
	}
}
