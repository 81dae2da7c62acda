package conditions_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tests/internal/rig"
)

const classes = `
local Polled = bt.decorator("Polled")
function Polled:PerformConditionCheck(agent) print("?") return agent.bb.night end
local Cached = bt.decorator("Cached")
function Cached:PerformConditionCheck(agent) return agent.bb.night end
local count, counts = 0, { n = 0 }
local Shared = bt.decorator("Shared")
function Shared:PerformConditionCheck() return (bt.shared.n or 0) % 2 == 1 end
local Local = bt.decorator("Local")
function Local:PerformConditionCheck(agent) return agent.bb.hunger > 0 and count % 2 == 1 end
local Field = bt.decorator("Field")
function Field:PerformConditionCheck() return counts.n % 2 == 1 end
local Count = bt.service("Count")
function Count:ReceiveTick()
  if math.random(3) == 1 then count = count + 1 end
  if math.random(3) == 1 then counts.n = counts.n + 1 end
  if math.random(3) == 1 then bt.shared.n = (bt.shared.n or 0) + 1 end
end
`

func withClasses(decorator string) rig.Files {
	files := guarded(decorator)
	files["nodes/n.lua"] = classes
	return files
}

func TestOnlyAPolledConditionWaitsForItsCheck(t *testing.T) {
	const every = ", check_every = 0.5"
	for decorator, want := range map[string]string{
		`{ type = "Polled", aborts = "both", check_every = 0.5 }`:                                                       "1 ?, 1 idle, 6 ?, 11 ?, 11 ?, 11 ?, 11 eat, 16 ?",
		`{ type = "Or", aborts = "both", check_every = 0.5, of = [{ type = "If", test = "bt.time() > 0 and night" }] }`: "1 idle, 11 eat",
		`{ type = "Cached", aborts = "both", check_every = 0.5 }`:                                                       "1 idle, 8 eat",
		`{ type = "Blackboard", key = "night", aborts = "both", check_every = 0.5 }`:                                    "1 idle, 8 eat",
		observing("night and math.abs(hunger) < 99", every):                                                             "1 idle, 8 eat",
		observing("night and bt.time() > 0.85", every):                                                                  "1 idle, 13 eat",
		observing("bt.time() > 0 and night", every):                                                                     "1 idle, 11 eat",
		observing("bt.time() > 0 and night", ", check_every = 0"):                                                       "1 idle, 8 eat",
		observing("bt.time() > 0 and night", `, check_every = "$hunger"`):                                               "1 idle, 11 eat",
	} {
		g := start(t, withClasses(decorator))
		g.set("hunger", 1)
		g.to(7).set("night", true)
		if got := g.to(17).story(); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", decorator, got, want)
		}
	}
}

func TestAnAgentSleepsBetweenChecks(t *testing.T) {
	var awake []int64
	start(t, guarded(probe+observing("bt.time() < 0", ", check_every = 0.5")), probeType(func(frame int64) { awake = append(awake, frame) })).to(17)
	expect(t, fmt.Sprint(awake), "[1 6 11 16]")
}

func TestASearchTestsAfresh(t *testing.T) {
	g := start(t, withClasses(`{ type = "Polled", aborts = "both", check_every = 60 }`))
	g.to(3).set("night", true)
	check(g.Agent(1).Restart())
	expect(t, g.to(9).story(), "1 ?, 1 idle, 4 ?, 4 eat")
}

func TestChecksGoOnThroughAPause(t *testing.T) {
	g := start(t, guarded(observing("bt.time() > 0 and night", ", check_every = 0.5")))
	check(g.to(2).Agent(1).Pause())
	g.set("night", true)
	check(g.to(8).Agent(1).Resume())
	expect(t, g.to(20).story(), "1 idle, 9 eat")
}

func TestAConeIsPolledOnlySoOften(t *testing.T) {
	for _, cone := range []string{"KeepInCone", "ConeCheck"} {
		frames := map[string]string{}
		for _, every := range []string{"0", "1"} {
			files := guarded(`{ type = "` + cone + `", observed = "$spot", aborts = "self", check_every = ` + every + ` }`)
			files["trees/main.toml"] += `spot = { type = "vector", default = [3, 0] }`
			files["scenes/s.toml"] = `rows = ["...."]
actors = [{ name = "a", at = [0, 0], tree = "main" }]`
			g := &game{}
			g.Host = must(rig.Load(t, files).Scenes()[0].Start(btlua.SceneOptions{Options: g.options()}))
			g.to(3).set("spot", []float64{0, 3})
			frames[every] = g.to(11).events[1]
		}
		if !strings.HasPrefix(frames["0"], "4 ") || !strings.HasPrefix(frames["1"], "11 ") {
			t.Errorf("%s: %v", cone, frames)
		}
	}
}

func TestAWaitingClaimRunsItsQueryOnlySoOften(t *testing.T) {
	const claim = `{ type = "Claim", query = "none", into = "foe", aborts = "lower_priority"`
	for _, decorator := range []string{claim + `, check_every = 0.4 }`, `{ type = "And", check_every = 0.4, of = [` + claim + ` }] }`} {
		files := guarded(decorator)
		files["queries/none.toml"] = `generator = { type = "Nothing" }`
		files["nodes/n.lua"] = `local G = bt.generator("Nothing") function G:ProvideItems() print("?") return {} end`
		expect(t, start(t, files).to(12).story(), "1 ?, 1 idle, 5 ?, 9 ?")
	}
}

func TestAShorterIntervalActsAfterAnEdit(t *testing.T) {
	for name, update := range updates {
		g := start(t, guarded(observing("bt.time() > 0 and night", ", check_every = 60")))
		update(g.to(2), rig.Load(t, guarded(observing("bt.time() > 0 and night", ", check_every = 0.3"))))
		g.to(4).set("night", true)
		if got := g.to(20).story(); got != "1 idle, 5 eat" {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestCheckEveryNeedsAnObserver(t *testing.T) {
	for decorator, want := range map[string]string{
		`{ type = "If", test = "night", check_every = 1 }`:                                           "this If does not observe",
		`{ type = "Not", check_every = 1, of = [{ type = "If", test = "night" }] }`:                  "this Not does not observe",
		`{ type = "Not", aborts = "self", of = [{ type = "If", test = "night", check_every = 1 }] }`: "",
		`{ type = "Claim", target = "$foe", check_every = 1 }`:                                       "this Claim does not observe",
		`{ type = "Claim", target = "$foe" }`:                                                        "",
		`{ type = "If", test = "night", aborts = "self", check_every = -1 }`:                         "at least 0",
	} {
		if got := faults(guarded(decorator)); len(got) != min(len(want), 1) || want != "" && !strings.Contains(got[0], want) {
			t.Errorf("%s: %q", decorator, got)
		}
	}
}

// A reload and a restore wake every agent and empty the caches, and neither may move a check.
func TestReloadsAndRestoresMoveNoCheck(t *testing.T) {
	conditions := []string{
		`"Polled"`, `"Cached"`, `"Shared"`, `"Local"`, `"Field"`,
		`"If", test = "night and bt.frame() % 7 < 4"`, `"If", test = "hunger > 1 or bt.shared.n == 2"`, `"If", test = "math.abs(hunger) == 1"`,
	}
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		var branches strings.Builder
		for i := range 3 {
			fmt.Fprintf(&branches, `{ type = "Wait", name = "w%d", seconds = %d, decorators = [{ type = %s, aborts = %q, check_every = 0.%d }] },`, i,
				1+random.IntN(3), conditions[random.IntN(len(conditions))], []string{"self", "lower_priority", "both"}[random.IntN(3)], 1+random.IntN(9))
		}
		files := rig.Files{"nodes/n.lua": classes, "trees/main.toml": `root = { type = "Selector", services = [{ type = "Count", interval = 0.7 }], children = [` +
			branches.String() + `{ type = "Wait", seconds = 3 }] }` + keys}
		versions := []*btlua.Mods{rig.Load(t, files)}
		files["nodes/n.lua"] += "-- edited"
		versions = append(versions, rig.Load(t, files))
		play := func(update func(*game, *btlua.Mods)) string {
			g, inputs := &game{budget: int64(seed%2) * 25}, rand.New(rand.NewPCG(seed, 1))
			g.Host = must(versions[0].NewHost(g.options()))
			for range 3 {
				must(g.Spawn("main", nil, nil))
			}
			for frame := range int64(80) {
				switch g.to(frame); inputs.IntN(10) {
				case 0:
					g.set("night", inputs.IntN(2) == 0)
				case 1:
					g.set("hunger", inputs.IntN(3))
				case 2, 3:
					update(g, versions[frame%2])
				}
			}
			return g.story()
		}
		want := play(func(*game, *btlua.Mods) {})
		for name, update := range updates {
			if got := play(update); got != want {
				t.Fatalf("seed %d, with %s:\n%s\ngot  %s\nwant %s", seed, name, &branches, got, want)
			}
		}
	}
}
