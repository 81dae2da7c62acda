package persist_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tests/internal/rig"
)

// A habit is one way in which a script keeps state: lines for the top of its file, lines of a task,
// and perhaps a library. @ becomes a number of its own, and PAUSE may become a wait.
type habit struct{ top, body, lib string }

var habits = []habit{
	{top: `local count@ = 0`, body: `count@ = count@ + 1 PAUSE print(count@)`},
	{top: `local stock@ = { bread = 9, name = "shop" }`, body: `stock@.bread = stock@.bread - 1 PAUSE print(stock@.bread, stock@.name)`},
	{top: `local queue@ = { "a", "b", "c" }`, body: `table.insert(queue@, table.remove(queue@, 1) .. "x") print(table.concat(queue@))`},
	{top: `local set@ = { a = 1, b = 2, c = 3 }`, body: `local k = ({ "a", "b", "c", "d" })[math.random(4)]
		set@[k] = not set@[k] or nil for name in pairs(set@) do print(name) end`},
	{top: `local last@`, body: `print(last@ and last@.id) PAUSE last@ = agent`},
	{top: "do local n = 0\nfunction next@() n = n + 1 return n end end\ndo local n = 9\nfunction back@() n = n - 1 return n end end", body: `print(next@(), back@())`},
	{top: "local function counter@() local n = 0\nreturn function() n = n + 1 return n end end\nlocal ticket@ = counter@()",
		body: `self.own@ = self.own@ or counter@() PAUSE print(ticket@(), self.own@())`},
	{top: `local Kinds@ = { wolf = {}, bear = {} }`, body: `self.met@ = self.met@ or { [Kinds@.wolf] = 0 } agent.bb.thing = Kinds@.bear
		self.met@[Kinds@.wolf] = self.met@[Kinds@.wolf] + 1 PAUSE print(self.met@[Kinds@.wolf], agent.bb.thing == Kinds@.bear)`},
	{top: "local Bag@ = {} Bag@.__index = Bag@\nfunction Bag@:add() self.n = self.n + 1 return self.n end",
		body: `self.bag@ = self.bag@ or setmetatable({ n = 0 }, Bag@) PAUSE print(self.bag@:add(), getmetatable(self.bag@) == Bag@)`},
	{top: `bt.shared.town@ = { gold = 1, alarm = true } local town@ = bt.shared.town@`,
		body: `town@.gold, town@.alarm = town@.gold + 1, print(town@.alarm) PAUSE print(bt.shared.town@.gold)`},
	{top: `Totals@ = { n = 0 }`, body: `Totals@.n, T.seen@ = Totals@.n + 1, (T.seen@ or 0) + 2 print(Totals@.n, T.seen@)`},
	{top: `local HOME@, plain@ = bt.vec(1, 2), {}`, body: `self.at@ = self.at@ or { [HOME@] = 0 } self.at@[HOME@] = self.at@[HOME@] + 1
		print(self.at@[HOME@], plain@, getmetatable(plain@) ~= nil) setmetatable(plain@, {})`},
	{top: `local early@ = require("l@")`, body: `print(early@.next())`, lib: "local M, n = {}, 0\nfunction M.next() n = n + 1 return n end\nreturn M"},
	{body: `print(require("l@").next())`, lib: "local n = 0\nreturn { next = function() n = n + 1 return n end }"},
	{body: `print(require("l@").earn(), bt.shared.bank@.gold)`, lib: "bt.shared.bank@ = bt.shared.bank@ or { gold = 0 }\nlocal bank = bt.shared.bank@\n" +
		"return { earn = function() bank.gold = bank.gold + 10 return bank.gold end }"},
	{body: `bt.shared.made@ = bt.shared.made@ or { n = 0 } print(require("l@")(), bt.shared.made@.n)`,
		lib: "-- fixed\nlocal made, since, luck, door = bt.shared.made@, bt.time(), math.random(99), world:Find(\"door\")\n" +
			"return function() made.n = made.n + 1 return made.n .. since .. luck .. door.name end"},
	{body: `print(require("l@").tell())`, lib: "-- fixed\nlocal since, luck = bt.frame(), math.random(99)\nreturn { tell = function() return since .. luck end }"},
	{top: `Hooks@ = {}`, body: `require("l@") print(#Hooks@, Hooks@[1]())`, lib: "local n = 0\ntable.insert(Hooks@, function() n = n + 1 return n end)"},
	{body: `local tags, kind, name, bb, w = agent.pawn.tags, bt.float(2), agent.pawn.name, agent.bb, world PAUSE print(tags[1], type(kind), name, bb.mood, w)`},
	{body: `local f, g, h, u = self.FinishExecute, bt.vec(3, 4).Length, agent.pawn.IsValid, ("").upper PAUSE
		print(f == self.FinishExecute, g(bt.vec(3, 4)), h(agent.pawn), u("a"), _G.math == math)`},
	{body: `for word in ("a b"):gmatch("%a") do for _, v in ipairs({ 1 }) do for k in pairs({ x = 1 }) do PAUSE print(word, v, k) end end end`},
	{body: `print(pcall(function(...) local n = select("#", ...) PAUSE return xpcall(function() PAUSE error({}) end, function() return n end) end, 1, nil))`},
	{body: `local n = 0 local function bump() n = n + 1 end self.bump@ = bump PAUSE self.bump@() print(n)`},
	{body: `print(setmetatable({}, { __call = function(_, a) PAUSE return a end })(7))`},
	{body: `self.done@ = self.done@ or {} for _, stop in ipairs(self.stops) do print(self.done@[stop]) self.done@[stop] = agent.id end`},
	{body: `bt.shared.taken@ = bt.shared.taken@ or {} print(bt.shared.taken@[agent.bb.route[1]]) bt.shared.taken@[agent.bb.route[1]] = agent.id`},
	{body: `agent.bb.goal = self.stops[2] local held = agent.bb.goal PAUSE print(held == self.stops[2], held == agent.bb.goal)`},
	{body: `self.near@ = self.near@ or {} for _, a in ipairs(world:Near(agent.pawn, 9)) do self.near@[a] = (self.near@[a] or 0) + 1 end print(self.near@[agent.pawn])`},
	{body: `if math.random(8) == 1 then world:Spawn{ at = { 1, 0 }, tree = "main", tags = { "New" } } end`},
	{body: `agent:Send("hi", { n = 1 }) local _, payload = bt.wait_message("hi", 1) PAUSE print(payload and payload.n)`},
	{body: `bt.shared.selves@ = bt.shared.selves@ or {} bt.shared.selves@[self] = true PAUSE print(bt.shared.selves@[self])`},
	{body: `local g = bt.shared.generator PAUSE print(g and g.reach)`},
	{body: `agent:SetDynamicSubtree("job", "job" .. math.random(3))`},
}

const commonNodes = `local Near = bt.generator("Here", { reach = 2 })
function Near:ProvideItems(agent) bt.shared.generator = self return { agent.pawn } end
local Calm, checks = bt.decorator("Calm"), 0
Calm.CheckOnlyOnBlackboardChange = true
function Calm:PerformConditionCheck() checks = checks + 1 print("check", checks) return checks % 7 == 0 end
local Pulse, beats = bt.service("Pulse"), 0
function Pulse:ReceiveActivation() while true do bt.wait(0.3) beats = beats + 1 print("beat", beats) end end`

func randomTown(random *rand.Rand) rig.Files {
	files := rig.Files{
		"town/nodes/common.lua":  commonNodes,
		"town/queries/here.toml": `generator = { type = "Here" }`,
		"town/scenes/main.toml": `rows = ["...."]
			actors = [{ name = "door", at = [3, 0] }, { name = "a", at = [0, 0], count = 2, tree = "main", tags = ["Town"] }]`,
	}
	const keys = `blackboard = { thing = "object", goal = "table", mood = "int", spot = "actor", route = { type = "table", default = [{ at = 1 }] } }`
	var tasks []string
	for task := range 6 {
		top, body := fmt.Sprintf("local T = bt.task(\"T%d\", { stops = bt.table({ { name = \"inn\" }, { name = \"mill\" } }) })\n", task), ""
		for n := range 3 {
			h, number := habits[random.IntN(len(habits))], fmt.Sprint(task, "_", n)
			fill := strings.NewReplacer("@", number, "PAUSE", []string{"", "bt.wait(0.1)", "bt.wait(0.4)"}[random.IntN(3)]).Replace
			top, body = top+fill(h.top)+"\n", body+"do "+fill(h.body)+" end\n"
			if h.lib != "" {
				files["town/lib/l"+number+".lua"] = fill(h.lib)
			}
		}
		files[fmt.Sprintf("town/nodes/f%d.lua", task/2)] += top + "function T:ReceiveExecute(agent)\n" + body + "return true\nend\n"
		tasks = append(tasks, fmt.Sprintf(`{ type = "T%d"%s }`, task, []string{"", `, stops = [{ n = 1 }, { n = 1 }]`}[random.IntN(2)]))
	}
	for job := range 3 {
		files[fmt.Sprintf("town/trees/job%d.toml", job+1)] = fmt.Sprintf("%s\nroot = { type = \"Sequence\", children = [%s] }", keys, tasks[3+job])
	}
	files["town/trees/main.toml"] = keys + `
		root = { type = "Selector", services = [{ type = "Pulse" }], children = [
			{ type = "Wait", seconds = 0.1, decorators = [{ type = "Calm", aborts = "lower_priority" }] },
			{ type = "Sequence", children = [` + strings.Join(tasks[:3], ", ") + `, { type = "RunEQSQuery", query = "here", into = "spot" },
				{ type = "RunBehaviorDynamic", tag = "job", tree = "job1" }] }] }`
	return files
}

// harmlessEdit changes the files, but not what they do.
func harmlessEdit(files rig.Files, random *rand.Rand) rig.Files {
	files = maps.Clone(files)
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool {
		return !strings.HasPrefix(name, "town/") || !strings.HasSuffix(name, ".lua")
	})
	name, unique := names[random.IntN(len(names))], random.Uint32()
	lines := strings.Split(files[name], "\n")
	switch kind := random.IntN(6); {
	case kind == 0:
		other := []string{"arts", "zoo"}[random.IntN(2)]
		if files[other+"/mod.toml"] != "" {
			maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasPrefix(name, other) })
			break
		}
		files[other+"/mod.toml"], files[other+"/nodes/f0.lua"] = `version = "1"`, `local T, count0_0 = bt.task("T0"), 0 function T:f() return count0_0 end`
	case kind < 3 && strings.Contains(name, "nodes/f"):
		// It goes by each file-level name that it can, and has a namesake of one.
		var words []string
		for word := range strings.FieldsSeq(strings.NewReplacer(",", " ", "(", " ").Replace(files[name])) {
			if strings.Contains(word, "_") && !strings.ContainsAny(word, `.:[]{}"')=#;`) && !slices.Contains(words, word) {
				words = append(words, word)
			}
		}
		words = append(words, "print")
		files[name] += fmt.Sprintf("\nfunction T.Added%d() return %s end\ndo local %[3]s\nfunction A%[1]d() return %[3]s end end\n", unique, strings.Join(words, ", "), words[0])
	case kind < 4 && lines[0] != "-- fixed": // a library that looked at the game is kept whole only while its top stands
		files[name] = fmt.Sprintf("function Added%d() return function() return 1 end end\n%s", unique, files[name])
	default:
		files[name] = strings.Join(slices.Insert(lines, 1+random.IntN(len(lines)), "-- a comment", ""), "\n")
	}
	return files
}

func TestHarmlessEditsLeaveTheTraceUnbroken(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*modCount; seed++ {
		play := func(interrupted bool) *recorder {
			random, r := rand.New(rand.NewPCG(seed, 1)), &recorder{}
			files := randomTown(random)
			options := btlua.Options{Hz: 10, Seed: seed, Trace: func(e *trace.Event) {
				if e.Kind == trace.Error || e.Kind == trace.Warning {
					t.Fatalf("seed %d, frame %d: %s", seed, e.Frame, e.Text)
				}
				if e.Kind != trace.Outline {
					r.observe(e)
				}
			}}
			h := startScene(rig.Load(t, files), "main", options)
			for ; h.Frame() < 60; h.Step() {
				if !interrupted || random.IntN(6) > 0 {
					continue
				}
				files = harmlessEdit(files, random)
				if mods := rig.Load(t, files); random.IntN(2) == 0 {
					must(h.Reload(mods, nil))
				} else {
					h = must(saveAndRestore(h, mods, options))
				}
			}
			return r
		}
		if err := play(true).mustEqual(play(false)); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}
