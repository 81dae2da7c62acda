package conditions_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/bindings"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/tests/internal/rig"
)

func TestIfObservesInEveryMode(t *testing.T) {
	for decorator, want := range map[string]string{
		`{ type = "If", test = "hunger > 60 and not night" }`:                                                                                       "1 idle",
		`{ type = "If", test = "hunger > 60 and not night", aborts = "lower_priority" }`:                                                            "1 idle, 4 eat",
		`{ type = "If", test = "hunger > 60 and not night", aborts = "both" }`:                                                                      "1 idle, 4 eat, 7 idle",
		`{ type = "If", test = "not night", aborts = "self" }`:                                                                                      "1 eat, 7 idle",
		`{ type = "If", test = "hunger <= 60 or night", invert = true, aborts = "both" }`:                                                           "1 idle, 4 eat, 7 idle",
		`{ type = "And", aborts = "both", of = [{ type = "If", test = "hunger > 60" }, { type = "Not", of = [{ type = "If", test = "night" }] }] }`: "1 idle, 4 eat, 7 idle",
		`{ type = "Or", aborts = "both", of = [{ type = "If", test = "hunger > 99" }, { type = "If", test = "night" }] }`:                           "1 idle, 7 eat",
		observing("({ idle = true, hunger = false })[mode] and math.max(hunger, 1) > 60 -- a comment", ""):                                          "1 idle, 4 eat",
		observing("bt.time() >= 0.5 and pawn == nil and world ~= nil", ""):                                                                          "1 idle, 5 eat",
	} {
		g := start(t, guarded(decorator))
		g.to(3).set("hunger", 70)
		g.to(6).set("night", true)
		if got := g.to(9).story(); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", decorator, got, want)
		}
	}
}

func TestAKeyHidesAGlobalOfItsName(t *testing.T) {
	files := guarded(observing("world == 3 and pawn and agent == '' and self == 0 and game.limit == 5", ""))
	files["trees/main.toml"] += "world = { type = \"int\", default = 3 }\npawn = { type = \"bool\", default = true }\nagent = \"string\"\nself = \"int\""
	expect(t, start(t, files, btlua.Module("game", map[string]any{"limit": 5})).to(2).story(), "1 eat")
}

func TestIfReadsTheArgumentsOfASubtree(t *testing.T) {
	g := start(t, rig.Files{
		"trees/main.toml": `root = { type = "Selector", children = [
  { type = "RunBehavior", tree = "sub", with = { need = "$hunger", limit = 60 } },
  { type = "Wait", name = "idle", seconds = 99 },
] }` + keys,
		"trees/sub.toml": `blackboard = { need = "int", limit = "int" }
root = { type = "Sequence", decorators = [` + observing("need > limit", "") + `], children = [{ type = "Wait", name = "eat", seconds = 99 }] }`,
	})
	g.to(2).set("hunger", 60)
	g.to(4).set("hunger", 61)
	if got := g.to(6).story(); !strings.HasPrefix(got, "1 idle, 5 ") || !strings.HasSuffix(got, "eat") {
		t.Error(got)
	}
}

func TestAModsOwnIfComesFirst(t *testing.T) {
	files := guarded(`{ type = "If", test = "no Lua", check_every = "often" }`)
	files["nodes/if.lua"] = `local If = bt.decorator("If", { test = "", check_every = "" })
function If:PerformConditionCheck() return self.test == "no Lua" and self.check_every == "often" end`
	expect(t, start(t, files).to(1).story(), "1 eat")
	expect(t, strings.Join(faults(files), "\n"), "")
}

// In each of these files, ¦ stands just before what is to be blamed.
func TestFaultsOfATestHaveTheirTrueColumns(t *testing.T) {
	for written, want := range map[string]string{
		`"¦hungr > 60"`:                          `did you mean "hunger"?`,
		`'hunger > 60 and ¦nigth'`:               `did you mean "night"?`,
		`"\"é\u00e9\U0001F600\t\\\\\" == ¦nod"`:  `unknown name "nod"`,
		`'"größe" == ¦nod'`:                      `unknown name "nod"`,
		"\"\"\"\nhunger > 1\n  and ¦nod\"\"\"":   `unknown name "nod"`,
		"\"\"\"night and \\  \n\n   ¦nod\"\"\"":  `unknown name "nod"`,
		"'''\n\n'\\n' ==\n\t¦nod'''":             `unknown name "nod"`,
		`"""¦nod"""`:                             `unknown name "nod"`,
		`"night\nand\r\n¦nod"`:                   `unknown name "nod"`,
		`"mode == ¦idle"`:                        `goes in quotes: 'idle'`,
		`"¦agent.bb.night"`:                      `bare name`,
		`"¦True"`:                                `did you mean "true"?`,
		`"¦print(1)"`:                            `unknown name "print"`,
		`"hunger ¦!= 1"`:                         `'~='`,
		`"night ¦&& night"`:                      `'and'`,
		`"night ¦|| night"`:                      `'or'`,
		`"¦!night"`:                              `'not'`,
		`"hunger ¦= 1"`:                          `write '=='`,
		`"hunger ==¦= 1"`:                        `not '==='`,
		`"hunger ¦=> 1"`:                         `write '>='`,
		`"hunger ¦<> 1"`:                         `'~='`,
		`"night ¦AND night"`:                     `small letters`,
		`"¦$night"`:                              `leave the $ out`,
		`"1 < ¦$hunger"`:                         `leave the $ out`,
		`"hunger ¦>"`:                            `ends too soon`,
		`"¦(hunger > 1"`:                         `never closed`,
		`"mode == ¦'run"`:                        `not closed`,
		`"¦"`:                                    `empty`,
		`"¦> 1"`:                                 `cannot begin`,
		`"¦return night"`:                        `not a statement`,
		`"night¦, night"`:                        `only one expression`,
		`"night¦;"`:                              `only one expression`,
		`"night¦) or (night"`:                    `syntax error`,
		`"night ¦end x = 1 do"`:                  `syntax error`,
		`"(¦function() while 1 do end end)()"`:   `cannot have 'function'`,
		`"¦..."`:                                 `cannot have '...'`,
		`"¦` + strings.Repeat("1+", 3000) + `1"`: `limit`,
		`"not ¦hunger"`:                          `warning: the key "hunger" is a`,
		`"night and ¦mode"`:                      `which in Lua is always true`,
		`"hunger == ¦'1'"`:                       `warning: the key "hunger" is never "1"`,
		`"mode == ¦'rnu'"`:                       `warning: the key "mode" is never "rnu"`,
		`"night or ¦'fly' ~= mode"`:              `warning: the key "mode" is never "fly"`,
		`"math.¦flor(hunger) > 1"`:               `warning: math has no field "flor", so this is nil; did you mean "floor"?`,
		`"game.¦limt > 1"`:                       `did you mean "limit"?`,
		`"world:¦CanSe(pawn, foe)"`:              `did you mean "CanSee"?`,
	} {
		files := guarded(`{ type = "If", note = "süß", invert = true, test = ` + written + ` }`)
		before, after, _ := strings.Cut(files["trees/main.toml"], "¦")
		files["trees/main.toml"] = before + after
		at := fmt.Sprintf("trees/main.toml:%d:%d ", 1+strings.Count(before, "\n"), 1+len([]rune(before[strings.LastIndexByte(before, '\n')+1:])))
		got := faults(files, btlua.Module("game", map[string]any{"limit": 5}))
		if len(got) != 1 || !strings.HasPrefix(got[0], at) || !strings.Contains(got[0], want) {
			t.Errorf("%.60s: got %q, want %s%s", written, got, at, want)
		}
	}
}

func TestSoundTestsGetNoWarning(t *testing.T) {
	for _, test := range []string{"mode == 'run'", "mode == 'r' .. 'un'", "'x' .. mode == 'xrun'", "not mode == 'x'", "foe and foe.name == 'x'", "bt.shared.alarm", "math.max\n(1, 2)"} {
		expect(t, strings.Join(faults(guarded(observing(test, ""))), "\n"), "")
	}
}

func TestTheKeysOfATestAreUsed(t *testing.T) {
	mods := rig.Load(t, guarded(observing("hunger > 1 and foe.night or mode == 'run' or hunger < 0", "")))
	if warnings := mods.Warnings(); len(warnings) != 1 || !strings.Contains(warnings[0].Message, `"night"`) {
		t.Errorf("only night is unused, but got %v", warnings)
	}
	n := mods.Library().Trees()[0].Nodes[1]
	expect(t, strings.Join(bindings.KeysOfTest(n), " "), "hunger foe mode")
	expect(t, bindings.TestOf(n).Rename("hunger", "need"), "need > 1 and foe.night or mode == 'run' or need < 0")
}

func TestIfDescribesItselfByItsKeys(t *testing.T) {
	g := start(t, guarded(observing("hunger > 60 and not night or foe and mode == 'run'", "")))
	g.set("hunger", 7)
	expect(t, g.to(1).Agent(1).Live()[0].Describe(), "hunger = 7, night = false, foe = nil, mode = idle")
}

func TestAnErrorNamesTheLineInTheTree(t *testing.T) {
	g := start(t, guarded("{ type = \"If\", invert = true, test = \"\"\"\nhunger == 0 and \\\n  foe.health > 1\"\"\" }"))
	expect(t, g.to(1).story(), "1 trees/main.toml:4: attempt to index field 'foe' (a nil value), 1 idle")
}

func TestAnEditedTestTakesEffect(t *testing.T) {
	for name, update := range updates {
		t.Run(name, func(t *testing.T) {
			// Making a table gives the node a self, which the save must hold.
			version := func(limit int) *btlua.Mods {
				return rig.Load(t, guarded(observing(fmt.Sprintf("hunger > ({ %d })[1]", limit), "")))
			}
			g := start(t, guarded(observing("hunger > ({ 60 })[1]", "")))
			g.set("hunger", 50)
			update(g.to(2), version(60))
			update(g.to(4), version(40))
			update(g.to(6), version(55))
			g.to(8).set("hunger", 56)
			expect(t, g.to(10).story(), "1 idle, 5 eat, 7 idle, 9 eat")
		})
	}
}

func TestAnOverrunQuarantinesOneTestUntilItIsEdited(t *testing.T) {
	files := func(count string) rig.Files {
		return guarded(`{ type = "Or", aborts = "both", of = [{ type = "If", test = "#('x'):rep(` + count + `) > 1" }, { type = "If", test = "night" }] }`)
	}
	for name, update := range updates {
		t.Run(name, func(t *testing.T) {
			g := start(t, files("hunger"), btlua.WithLimits(btlua.Limits{Bytes: 10_000}))
			g.set("hunger", 1_000_000)
			g.to(1).set("hunger", 5)
			update(g, g.Mods())
			g.to(3).set("night", true)
			g.to(5).set("night", false)
			update(g.to(7), rig.Load(t, files("hunger + 1")))
			if got := g.to(9).story(); !strings.HasPrefix(got, `1 trees/main.toml:2: If "#('x'):rep(hunger) > 1" `) || !strings.HasSuffix(got, "1 idle, 4 eat, 6 idle, 8 eat") {
				t.Error(got)
			}
		})
	}
}

func TestATestBelongsToTheModThatWroteIt(t *testing.T) {
	files := rig.Files{
		"base/mod.toml":             `name = "base"`,
		"base/blackboards/all.toml": `blackboard.hunger = { type = "int", default = 5 }`,
		"base/trees/main.toml": `blackboards = ["all"]
root = { type = "Selector", children = [{ type = "Wait", name = "eat", seconds = 99, decorators = [{ type = "If", name = "gate", test = "false" }] }] }`,
		"fan/mod.toml":    "name = \"fan\"\ndepends = [\"base\"]",
		"fan/nodes/n.lua": `bt.shared.limit = 4`,
		"fan/patches/p.toml": `tree = "base:main"
[[edit]]
node = "gate"
set = { test = "hunger > bt.shared.limit" }`,
	}
	g := start(t, files).to(1)
	expect(t, g.story(), "1 eat")
	work := map[string]bool{}
	for _, mod := range g.Stats().Mods {
		work[mod.Name] = mod.Work > 0
	}
	expect(t, fmt.Sprint(work), "map[base:false fan:true]")
}

// crowd returns 10,000 agents that wait behind an If, and the count of their turns since they settled.
func crowd(t testing.TB, options btlua.Options) (h *btlua.Host, turns *int) {
	turns = new(int)
	h = must(rig.Load(t, guarded(probe+observing("hunger > 60 and not night", "")), probeType(func(int64) { *turns++ })).NewHost(options))
	for i := range 10_000 {
		check(h.Set(must(h.Spawn("main", nil, nil)), "hunger", i%4))
	}
	h.Step()
	h.Step()
	*turns = 0
	return h, turns
}

func TestACrowdSleepsBehindAnIf(t *testing.T) {
	h, turns := crowd(t, btlua.Options{Profile: true})
	profile := h.Profile()
	if calls := profile[slices.IndexFunc(profile, func(p host.NodeProfile) bool { return p.Node.Type.Name == "If" })].Calls; calls > 8 {
		t.Errorf("the test ran %d times for four values", calls)
	}
	if allocations := testing.AllocsPerRun(100, h.Step); allocations != 0 || *turns != 0 {
		t.Errorf("quiet frames took %d turns and %v allocations", *turns, allocations)
	}
	check(h.Set(h.Agent(7), "hunger", 5))
	if h.Step(); *turns != 1 {
		t.Errorf("a write to one agent led to %d turns", *turns)
	}
}

func BenchmarkAQuietFrameOf10000AgentsBehindAnIf(b *testing.B) {
	h, turns := crowd(b, btlua.Options{})
	b.ReportAllocs()
	for b.Loop() {
		h.Step()
	}
	b.ReportMetric(float64(*turns)/float64(b.N), "turns/op")
}
