package keys_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tests/internal/rig"
	"github.com/btlua/btlua/tools/scripttest"
)

const squadKeys = `blackboard = { squad = "string", order = { type = "int", shared = "squad" } }` + "\n"

// obeys logs the order whenever it becomes one above 0, as the decorator sees it.
func obeys(decorator string) rig.Files {
	return rig.Files{
		"trees/main.toml": squadKeys + `root = { type = "Selector", children = [
			{ type = "Sequence", decorators = [` + decorator + `], children = [{ type = "Log", text = "$order" }, { type = "Wait", seconds = 99 }] },
			{ type = "Wait", seconds = 99 }] }`,
		"trees/leader.toml": squadKeys + `root = { type = "Sequence", children = [{ type = "Wait", seconds = 0.3 }, { type = "SetKey", key = "order", value = 7 }, { type = "Wait", seconds = 99 }] }`,
		"nodes/n.lua":       `local D = bt.decorator("Ordered") function D:PerformConditionCheck(agent) return agent.bb.order > 0 end`,
	}
}

var observers = []string{`{ type = "Blackboard", key = "order", aborts = "both" }`, `{ type = "Ordered", aborts = "both" }`}

func TestASquadHasOneValueAndOthersTheirOwn(t *testing.T) {
	g := start(t, obeys(observers[0]), "main", "main", "main", "main")
	g.set(1, "order", 1)
	g.set(1, "squad", "red")
	g.set(2, "squad", "red")
	g.set(3, "squad", "blue")
	g.set(2, "order", 2)
	g.set(3, "order", 3)
	expect(t, g.get("order"), "2 2 3 0")
	g.set(1, "squad", "")
	g.set(2, "squad", "blue")
	g.set(4, "squad", "red") // all had left it
	expect(t, g.get("order"), "1 3 3 2")
	g.Step()
	g.mustReplay()
}

func TestObserversHearOfASquadsKeyAndOfAChangeOfSquad(t *testing.T) {
	for _, observer := range observers {
		eachWay(t, func(t *testing.T, update func(*game, rig.Files)) {
			g := start(t, obeys(observer), "main", "leader", "main", "main")
			for agent := 1; agent <= 3; agent++ {
				g.set(agent, "squad", "red")
			}
			g.steps(2)
			update(g, obeys(observer))
			g.steps(8)
			expect(t, g.heard(), "7, 7")
			update(g, obeys(observer))
			g.set(4, "squad", "red")
			g.steps(3)
			expect(t, g.heard(), "7, 7, 7")
			g.set(4, "squad", "blue")
			g.steps(3)
			expect(t, g.Agent(4).Tasks()[0].Node().Path(), "Selector/Wait")
		})
	}
}

func TestFirstValuesGoToTheSquadInAnyOrder(t *testing.T) {
	g := start(t, obeys(observers[0]))
	must(g.Spawn("main", nil, map[string]any{"order": 5, "squad": "red"}))
	must(g.Spawn("main", nil, map[string]any{"squad": "red"}))
	expect(t, g.get("order"), "5 5")
}

func TestSquadsOfUnrelatedModsStayApart(t *testing.T) {
	tree := rig.Files{"trees/main.toml": `blackboard = { squad = { type = "int", default = 1 }, order = { type = "int", shared = "squad" } }` + "\n" + idle}
	files := rig.Files{}
	for mod, manifest := range map[string]string{"a": "", "b": "", "c": `depends = ["a"]`} {
		files[mod+"/mod.toml"], files[mod+"/trees/main.toml"] = manifest, tree["trees/main.toml"]
	}
	g := start(t, files, "a:main", "b:main", "c:main")
	g.set(1, "order", 4)
	expect(t, g.get("order"), "4 0 4")
}

func TestASquadsValueFollowsARename(t *testing.T) {
	eachWay(t, func(t *testing.T, update func(*game, rig.Files)) {
		g := start(t, rig.Files{"trees/main.toml": squadKeys + idle}, "main", "main")
		g.set(1, "squad", "red")
		g.set(1, "order", 3)
		update(g, rig.Files{"trees/main.toml": `[blackboard]
			band = { type = "string", renamed_from = "squad" }
			task = { type = "int", shared = "band", renamed_from = "order" }
			[root]
			type = "Wait"`})
		g.set(2, "band", "red")
		expect(t, g.get("task")+g.heard(), "3 3")
		update(g, rig.Files{"trees/main.toml": `blackboard = { band = "string", task = "int" }` + "\n" + idle})
		expect(t, g.heard(), `no squad shares the key "task" any more, so their values are dropped`)
	})
}

func TestADestroyedActorLeavesTheKeysOfSquads(t *testing.T) {
	files := rig.Files{
		"scenes/main.toml": `rows = ["......"]
			actors = [{ name = "a", at = [0, 0], tree = "main" }, { name = "b", at = [1, 0], tree = "main" }, { name = "chief", at = [2, 0] },
				{ name = "x", at = [3, 0] }, { name = "y", at = [4, 0] }, { name = "z", at = [5, 0] }]`,
		"trees/main.toml": `blackboard = { chief = "actor", prey = { type = "actor", shared = "chief" } }` + "\n" + idle,
		"tests/a_test.lua": `it("clears", function()
			local sim = bt.sim({ scene = "main" })
			local a, b, w = sim:agent("a"), sim:agent("b"), sim.world
			w:Find("z"):Destroy()
			a.bb.prey = w:Find("y")
			a.bb.chief, b.bb.chief = w:Find("chief"), w:Find("chief")
			a.bb.prey = w:Find("x")
			w:Find("y"):Destroy()
			a.bb.chief = nil
			assert.is_nil(a.bb.prey)
			assert.are.equal("x", b.bb.prey.name)
			w:Find("x"):Destroy()
			assert.is_nil(b.bb.prey)
		end)`,
	}
	scripttest.RunMods(t, rig.Load(t, files))
}

func TestFaultsOfSquadKeys(t *testing.T) {
	for keys, want := range map[string]string{
		`squad = "int", k = { type = "int", shared = "sqad" }`:                             `main.toml:1:60: error: the key "k" is shared by "sqad", which is no key of the tree "main"; did you mean "squad"?`,
		`k = { type = "int", shared = "true" }`:                                            "write true without quotes",
		`k = { type = "int", shared = "k" }`:                                               "which is shared itself",
		`squad = "vector", k = { type = "int", shared = "squad" }`:                         "which is a vector",
		`k = { type = "int", shared = 3 }`:                                                 "takes true, false or the name of a key",
		`squad = "int", k = { type = "int", shared = "squad", private = true }`:            "both shared and private",
		`squad = { type = "int", shared = true }, k = { type = "int", shared = "squad" } `: "which is shared itself",
	} {
		_, err := btlua.Load(rig.Files{"trees/main.toml": "blackboard = { " + keys + " }\n" + idle}.FS())
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", keys, err, want)
		}
	}
}

func TestASubtreeCannotBeGivenAnotherSquad(t *testing.T) {
	files := rig.Files{"trees/sub.toml": squadKeys + idle, "trees/main.toml": squadKeys + `root = { type = "RunBehavior", tree = "sub", with = { squad = "b" } }`}
	if _, err := btlua.Load(files.FS()); err == nil || !strings.Contains(err.Error(), `"squad" names the squad that shares "order"`) {
		t.Error(err)
	}
}

func TestSquadsThatAreLeftDoNotPileUp(t *testing.T) {
	g := start(t, rig.Files{"trees/main.toml": squadKeys + idle}, "main")
	g.Host = must(g.Mods().NewHost(g.options()))
	must(g.Spawn("main", nil, nil))
	size := func(from, to int) int {
		for i := from; i < to; i++ {
			g.set(1, "squad", fmt.Sprint(i))
			g.set(1, "order", i)
		}
		var save bytes.Buffer
		check(g.Save(&save))
		return save.Len()
	}
	if early, late := size(100_000, 108_000), size(108_000, 150_000); late > early*11/10 {
		t.Errorf("the save grew from %d to %d bytes", early, late)
	}
	g.set(1, "squad", "146000")
	expect(t, g.get("order"), "146000")
}

func TestASquadsTraceGrowsWithItsSize(t *testing.T) {
	const agents = 200
	sets := 0
	r := rig.Load(t, rig.Files{"trees/main.toml": squadKeys + `root = { type = "Increment", key = "order" }`})
	h := must(r.NewHost(btlua.Options{Trace: func(e *trace.Event) {
		if e.Kind == trace.Set && e.Squad == "red" {
			sets++
		}
	}}))
	for range agents {
		must(h.Spawn("main", nil, map[string]any{"squad": "red"}))
	}
	h.Step()
	if got := must(h.Agent(1).Get("order")); got.Number() != agents || sets < agents || sets > 3*agents {
		t.Errorf("the order is %v after %d events", got, sets)
	}
}

func TestSquadsAgreeWithAModel(t *testing.T) {
	const agents = 5
	for seed := range uint64(20) {
		random, files := rand.New(rand.NewPCG(seed, 0)), obeys(observers[seed%2])
		g := start(t, files, "main", "main", "main", "main", "main")
		squadOf, orders := [agents + 1]string{}, map[string]int{}
		holder := func(agent int) string {
			if squadOf[agent] == "" {
				return fmt.Sprint(agent)
			}
			return squadOf[agent]
		}
		for range 100 {
			switch agent := 1 + random.IntN(agents); random.IntN(12) {
			case 0:
				must(g.Reload(rig.Load(t, files), nil))
			case 1:
				var save bytes.Buffer
				check(g.Save(&save))
				g.Host = must(g.Mods().Restore(&save, g.options()))
			case 2, 3, 4, 5, 6:
				squadOf[agent] = []string{"", "red", "blue"}[random.IntN(3)]
				g.set(agent, "squad", squadOf[agent])
			default:
				orders[holder(agent)] = random.IntN(3)
				g.set(agent, "order", orders[holder(agent)])
			}
			g.steps(4)
			for a := range g.Agents() {
				want := orders[holder(a.ID())]
				obeying := strings.Contains(a.Tasks()[0].Node().Path(), "Sequence")
				if got := must(a.Get("order")); !got.Equal(blackboard.IntValue(want)) || obeying != (want > 0) {
					t.Fatalf("seed %d: agent %d has %v and obeys is %v, but the order is %d", seed, a.ID(), got, obeying, want)
				}
			}
		}
	}
}
