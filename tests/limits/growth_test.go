package limits_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/tests/internal/rig"
)

func treeOfTests(tests int) rig.Files {
	var tree strings.Builder
	tree.WriteString("blackboard = { k = 'int' }\nroot = { type = 'Selector', children = [\n")
	for i := range tests {
		fmt.Fprintf(&tree, "{ type = 'Wait', decorators = [{ type = 'If', test = 'k > %d' }] },\n", i)
	}
	return rig.Files{"trees/main.toml": tree.String() + "] }"}
}

func TestLoadingGrowsWithTheNumberOfTests(t *testing.T) {
	allocated := func(tests int) uint64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		rig.New(t, rig.Load(t, treeOfTests(tests)), btlua.Options{})
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	if few, many := allocated(100), allocated(1000); many > 12*few {
		t.Errorf("100 tests took %d bytes, and 1,000 took %d", few, many)
	}
}

func BenchmarkLoadingTests(b *testing.B) {
	for _, tests := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(tests), func(b *testing.B) {
			for b.Loop() {
				rig.New(b, rig.Load(b, treeOfTests(tests)), btlua.Options{})
			}
		})
	}
}

func TestDestroyingIsNotChargedByTheCrowd(t *testing.T) {
	for _, key := range []string{`"actor"`, `{ type = "actor", shared = true }`} {
		work := func(crowd int) int64 {
			mods := rig.Load(t, rig.Files{
				"nodes/cull.lua": `local Cull = bt.task("Cull")
					function Cull:ReceiveExecute(agent)
						agent.bb.prey = world:Spawn{ at = { 0, 0 } }
						bt.wait(0.05)
						agent.bb.prey:Destroy()
						assert(agent.bb.prey == nil)
						bt.wait(99)
					end`,
				"trees/main.toml": "blackboard = { prey = " + key + " }\nroot = { type = 'Cull' }",
				"trees/idle.toml": "root = { type = 'Wait', seconds = 99 }",
				"scenes/main.toml": fmt.Sprintf("rows = [%s]\nactors = [{ at = [0, 1], tree = 'main' }, { at = [20, 20], count = %d, tree = 'idle' }]",
					strings.Repeat("'"+strings.Repeat(".", 40)+"',", 40), crowd),
			})
			h, err := mods.Scenes()[0].Start(btlua.SceneOptions{})
			if err != nil {
				t.Fatal(err)
			}
			h.Step()
			h.Step()
			before := host.Backend{}.Work(h.Host)
			for range 5 {
				h.Step()
			}
			if prey, _ := h.Agent(1).Get("prey"); h.Errors() > 0 || prey.IsSet() {
				t.Fatalf("%d errors, and the key holds %v", h.Errors(), prey)
			}
			return host.Backend{}.Work(h.Host) - before
		}
		if few, many := work(10), work(1000); few != many {
			t.Errorf("with the key %s, it counts %d among 10 agents and %d among 1,000", key, few, many)
		}
	}
}
