package worlds

import (
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tests/internal/rig"
)

func TestWorldMethods(t *testing.T) {
	expectPrints(t, map[string]string{
		`print(world:Find("hen"), world:Find("fox"))`:                                                                   "hen nil",
		`print(unpack(world:Near(vec(0, 1.5), 9)))`:                                                                     "bert anna hen",
		`print(#world:Near(anna, 2), #world:Near(anna, -1), #world:Near(anna, 1/0))`:                                    "2 0 3",
		`print(world:CanSee(anna, bert), world:CanSee(anna, hen.position))`:                                             "true false",
		`print(world:PathLength(anna, bert), world:PathLength(anna, vec(8, 0)), world:PathLength(anna, vec(1e300, 0)))`: "2 nil nil",
		`print(("%.3f"):format(world:PathLength(anna, hen)))`:                                                           "6.828",
	})
	expectErrors(t, map[string]string{
		`world.Find("hen")`:          "colon",
		`world:Fnd("hen")`:           `did you mean "Find"`,
		`world.score = 1`:            "cannot set world.score",
		`world:Near(anna)`:           "bad argument #2 to world:Near",
		`world:CanSee(anna, "hen")`:  "bad argument #2 to world:CanSee (vector or actor expected",
		`world:MakeNoise(anna, "x")`: "bad argument #2 to world:MakeNoise",
	})
}

func TestMakeNoise(t *testing.T) {
	files := task(`bt.wait(0.2) world:MakeNoise(hen, 0.1) world:MakeNoise(bert) bt.wait(0.2) world:MakeNoise(vec(5, 2))`)
	files["trees/watch.toml"] = `
		blackboard = { ward = "actor", heard = "vector" }
		root = { type = "Wait", seconds = 60, services = [{ type = "Hearing", into = "heard", range = 10, interval = 0.1 }] }`
	start(t, files).stepTo(6).expect(`0 @2 set ward hen
		4 @2 set heard [5 2 0]`, "set")
}

func TestTheWorldNeedsAScene(t *testing.T) {
	files := rig.Files{
		"trees/main.toml": `root = { type = "Try" }`,
		"nodes/try.lua":   `local Try = bt.task("Try") function Try:ReceiveExecute() world:Find("x") end`,
	}
	r := rig.New(t, rig.Load(t, files), btlua.Options{})
	r.Start("main", true)
	r.Step()
	r.Expect(`1 error Try nodes/try.lua:1: world:Find needs a world...`, "log")

	_, err := btlua.Load(rig.Files{"nodes/early.lua": `world:Find("x")`}.FS())
	if err == nil || !strings.Contains(err.Error(), "works only in a callback") {
		t.Errorf("got %v", err)
	}
}

func TestSpawn(t *testing.T) {
	expectPrints(t, map[string]string{
		`local a = world:Spawn { name = "cub", class = "Guard", at = { 5, 1 }, facing = 180, speed = 0, radius = 1,
			tags = { "Young" }, props = { age = 1 }, tree = "watch", blackboard = { ward = anna } }
		print(a, a.class, a.position.y, a.forward.x, a.speed, a.radius, a:HasTag("Young"), a.age, a.agent.bb.ward)`: "cub Guard 1 -1 0 1 true 1 anna",
		`print(world:Spawn { at = vec(0, 0), tree = "watch", blackboard = { ward = "hen" } }.agent.bb.ward)`: "hen",
		`print(unpack(world:Spawn { name = "chick", at = hen.position, count = 3 }))`:                        "chick1 chick2 chick3",
		`print(world:Spawn { at = hen.position, count = 1, tags = {}, props = {} }.position.x)`:              "4",
		`pcall(world.Spawn, world, { name = "cub", at = vec(0, 0), tree = "watch", blackboard = { ward = 1 } })
		print(world:Find("cub"))`: "nil",
	})
	expectErrors(t, map[string]string{
		`world:Spawn()`:                                                             "needs at",
		`world:Spawn { at = vec(2, 0) }`:                                            "wall",
		`world:Spawn { at = vec(1e308, 0) * 10 }`:                                   "finite",
		`world:Spawn { at = vec(0, 0), nme = "x" }`:                                 `no option "nme"; did you mean "name"?`,
		`world:Spawn { at = vec(0, 0), name = "hen" }`:                              `"hen"`,
		`world:Spawn { at = vec(0, 0), class = "Gard" }`:                            `did you mean "Guard"`,
		`world:Spawn { at = vec(0, 0), tree = "wach" }`:                             `did you mean "watch"`,
		`world:Spawn { at = vec(0, 0), count = 0 }`:                                 "count must be at least 1",
		`world:Spawn { at = vec(0, 0), props = { 1 } }`:                             "props takes a table with named fields",
		`world:Spawn { at = vec(0, 0), blackboard = { a = 1 } }`:                    "has a blackboard, but no tree",
		`world:Spawn { at = vec(0, 0), tree = "watch", blackboard = { word = 1 } }`: `did you mean "ward"`,
	})
}

func TestASpawnedAgentRuns(t *testing.T) {
	start(t, task(`world:Spawn { at = vec(0, 0), tree = "watch" }`)).stepTo(3).expect(`
		1 start Try; @2 start guarding
		2 @3 start idle`, "start")
}

func TestFloodsOfSpawnsAreBounded(t *testing.T) {
	for code, cause := range map[string]string{
		`while true do pcall(world.Spawn, world, { at = vec(0, 0), tree = "watch" }) end`: "budget",
		`world:Spawn { at = vec(0, 0), count = 1e6 }`:                                     "budget",
		`for i = 1, 4 do world:Spawn { at = vec(0, 0), tree = "main" } end`:               "in one frame",
	} {
		r := start(t, task(code))
		for r.Errors() == 0 && r.Frame() < 12 {
			r.Step()
		}
		if said := r.said(); !strings.Contains(said, cause) || r.Len() > 20_000 {
			t.Errorf("%s\n%d agents, and it says: %.300s", code, r.Len(), said)
		}
	}
}
