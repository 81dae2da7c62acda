package bindings_test

import (
	_ "embed" // for the prelude
	"fmt"
	"math/rand/v2"
	"strings"
	"testing/fstest"
)

//go:embed testdata/cache_prelude.lua
var cachePrelude string

// A topic is something that conditions read, with the ways in which callbacks
// change it. In a change, k is 0, 1 or 2, C is the class of some condition, and
// other is the self of one.
type topic struct{ reads, changes []string }

var cacheTopics = []topic{
	{[]string{`bb.n > 0`, `bb.n == self.level`, `bb.n % 2 == 0`, `above(bb.n, 1)`, `self:Over(bb.n)`, `self.live > 0`, `bb[self.which] == 1`},
		[]string{`bb.n = k`, `bb.m = k`, `bb.n = 3 bb.n = k`, `boards[k + 1].n = math.random(0, 2)`}},
	{[]string{`bb.f > 0.4`, `1 / bb.f > 0`, `math.floor(bb.f * 2) == 1`, `bb.flag`, `bb.mood == "angry"`},
		[]string{`bb.f = k / 2`, `bb.f = -(k * 0)`, `bb.flag = k == 1`, `bb.mood = k == 1 and "angry" or "calm"`}},
	{[]string{`#bb.text > 1`, `bb.text:long()`, `(bb.text .. bb.n):find("a1")`, `bb.text:gsub("a", config) == "a"`, `string.long(bb.text)`},
		[]string{`bb.text = ("a"):rep(k)`, `string.long = function(s) return #s >= k end`, `config.a = k == 1 and "b" or nil`}},
	{[]string{`bb.spot and bb.spot:Length() > 1`, `bb.spot == bt.vec(1, 0)`, `bb.spot and 1 / bb.spot.x > 0`, `bb.spot and (bb.spot * 2).x > 1`},
		[]string{`bb.spot = bt.vec(k, 0)`, `bb.spot = nil`, `bb.spot = bt.vec((k - 1) * 0, 0)`}},
	{[]string{`bb.tags and #bb.tags > 1`, `bb.route and bb.route[1] == 1`, `bb.thing and bb.thing.limit == 1`, `bb.thing == config`},
		[]string{`bb.tags = { "a", ("a"):rep(k + 1) }`, `bb.route = { k }`, `bb.thing = k > 0 and config or nil`, `config.limit = k`}},
	{[]string{`bb.target`, `bb.target == pawn`, `bb.target == bossPawn`, `bb.target and byActor[bb.target]`, `pawn == bossPawn`, `pawn and byActor[pawn]`},
		[]string{`bb.target = world:Find("a" .. k)`, `bb.target = nil`, `byActor[world:Find("a" .. k)] = math.random(2) == 1`}},
	{[]string{`pawn and pawn.position.x > 1`, `bb.target and bb.target.health > 0`, `agent.pawn and agent.pawn:HasTag("t")`, `world:Find("hen")`, `bb.target`},
		[]string{`world:Find("a" .. k):Teleport(bt.vec(math.random(0, 3), 0))`, `world:Find("a" .. k).health = math.random(0, 1)`,
			`world:Find("a" .. k):AddTag("t")`, `bb.target = world:Find("hen")`, `local hen = world:Find("hen") if hen and k == 0 then hen:Destroy() end`}},
	{[]string{`self.mark == 1`, `self.level == 1`, `self.live == 1`, `next(self)`, `self[1]`, `rawget(self, "mark")`, `#self > 0`, `selves[1] and selves[1].live == 1`},
		[]string{`other.mark = k`, `other.mark = nil`, `other.level = k`, `rawset(other, "live", k)`, `table.insert(other, k)`, `table.remove(other)`, `bb.n = k`}},
	{[]string{`bt.time() % 1 > 0.5`, `bt.frame() % 7 > 3`, `math.random() > 0.8`, `bb.n > 0 and math.random(2) == 1`, `agent.id == 2`, `count() % 5 == 0`},
		[]string{`bb.n = k`}},
	{[]string{`limit > 0`, `bb.n > limit`, `config.deep.limit > 0`, `heir.limit == 1`, `computed.limit == 1`, `bare.limit == 1`, `bb.n >= Threshold`},
		[]string{`limit = k`, `config.deep.limit = k`, `config.deep = { limit = k }`, `config.limit = k`, `heir.limit = k`, `rawset(config, "limit", k)`,
			`setmetatable(bare, k > 0 and { __index = config } or nil)`, `getmetatable(heir).__index = { limit = k }`, `bb.n = k`, `require("late")`}},
	{[]string{`#list > 2`, `list[1] == 1`, `math.max(0, unpack(list)) > 1`, `table.concat(list) == "120"`, `next(bare)`,
		`(function() for _, v in ipairs(list) do if v == bb.n then return true end end end)()`},
		[]string{`table.insert(list, 1, k)`, `table.remove(list)`, `table.sort(list)`, `list[1] = k`, `bare.x = k == 1 or nil`, `bb.n = k`}},
	{[]string{`self.rank == 1`, `self.bias == 1`, `self:Over(1)`, `bt.shared.alarm == 1`, `math.abs(bb.n) == 1`, `math.pi > 1`},
		[]string{`C.rank = k`, `C.bias = k`, `Base.bias = k`, `Base.Over = function() return k == 1 end`, `bt.shared.alarm = k`,
			`bt.shared = { alarm = k }`, `math.abs = function() return k end`, `math.pi = k`}},
	{[]string{`boss.bb.n > 0`, `bossBoard.n > 0`, `agents[1].bb.m > 0`, `select(2, next(boards)).n == 1`, `agent == boss`, `agents[2] and agents[2].bb.n > 0`},
		[]string{`bb.n = k`, `bb.m = k`, `boss.bb.n = k`}},
	{[]string{`bb.alarm > 0`, `bb.alarm == bb.n`}, []string{`bb.alarm = k`, `bb.n = k`, `boss.bb.alarm = k`}},
	{[]string{`bb.n == 1 and print("asked")`, `bb.n == 2 and error("no")`, `pcall(function() assert(bb.n > 0) end)`, `bb.n == 2 and bb.missing`,
		`(function() bb.m = bb.n end)()`, `(function() self.asked = bb.n limit = bb.n end)()`, `tostring({}) == "table: #9"`,
		`(function() local t = { bb.n } t.x = bb.m return t[1] > t.x end)()`},
		[]string{`bb.n = k`, `bb.m = k`, `agents[k + 1]:Restart()`, `agents[k + 1]:Pause()`, `agents[k + 1]:Resume()`}},
}

const cacheKeys = `
[blackboard]
n = "int"
m = "int"
f = "float"
flag = "bool"
mood = { type = "enum", values = ["calm", "angry"] }
text = "string"
spot = "vector"
tags = "tags"
route = "table"
thing = "object"
target = "actor"
alarm = { type = "int", shared = true }
`

const cacheScene = `
rows = ["....", "...."]
actors = [
  { name = "a0", at = [0, 0], props = { health = 1 }, tree = "main" },
  { name = "a1", at = [1, 0], props = { health = 1 }, tree = "main" },
  { name = "a2", at = [2, 0], props = { health = 1 }, tree = "main" },
  { name = "hen", at = [3, 1], props = { health = 1 } },
]
`

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// newCacheMod draws a mod about a few topics, so that its changes often concern
// its conditions, and so that not every one of them spoils the cache at once.
func newCacheMod(random *rand.Rand) fstest.MapFS {
	var about topic
	for range 1 + random.IntN(2) {
		next := oneOf(random, cacheTopics...)
		about.reads, about.changes = append(about.reads, next.reads...), append(about.changes, next.changes...)
	}
	change := func() string {
		return "do local bb, k, C, other = agent.bb, math.random(0, 2), C1, selves[math.random(#selves + 1)] or {} " +
			oneOf(random, about.changes...) + " end"
	}
	var script, branches strings.Builder
	script.WriteString(cachePrelude)
	for i := 1; i <= 3; i++ {
		read := oneOf(random, about.reads...)
		if random.IntN(3) == 0 {
			read = fmt.Sprintf("(%s) %s (%s)", read, oneOf(random, "and", "or", "and not"), oneOf(random, about.reads...))
		}
		fmt.Fprintf(&script, "local C%d = newCondition('C%[1]d')\n", i)
		for _, callback := range oneOf(random, []string{""}, []string{"AI"}, []string{"", "AI"}) {
			fmt.Fprintf(&script, "function C%d:PerformConditionCheck%s(agent, pawn) local bb = agent.bb return %s end\n", i, callback, read)
		}
		script.WriteString(strings.ReplaceAll(oneOf(random, "", "", "",
			"function C?:InitializeMemory() selves[#selves + 1] = self end\n",
			"function C?:ReceiveObserverActivated() if #selves < 6 then selves[#selves + 1] = self end end\n",
			"function C?:ReceiveExecutionStart() self.mark = math.random(0, 2) end\n",
			"function C?:ReceiveExecutionFinish(agent) "+change()+" end\n",
			"C?.CheckOnlyOnBlackboardChange = true\n"), "C?", fmt.Sprint("C", i)))
		condition := fmt.Sprintf(`"C%d", live = "$n", which = %q`, i, oneOf(random, "n", "m"))
		if random.IntN(6) == 0 {
			condition = fmt.Sprintf(`"If", test = %q`, oneOf(random, "n > m", "alarm == 1 or flag", "f > 0 and bt.frame() % 9 < 4", "pawn and math.abs(n) == 1", "target == pawn"))
		}
		fmt.Fprintf(&branches, `  { type = "Wait", seconds = %v, decorators = [{ type = %s, aborts = %q, invert = %v%s }] },`+"\n",
			oneOf(random, 0.2, 1, 30), condition, oneOf(random, "both", "both", "self", "lower_priority", "none"), random.IntN(3) == 0,
			oneOf(random, "", "", "", ", check_every = 0.4"))
	}
	fmt.Fprintf(&script, "local Meddle = bt.service('Meddle')\nfunction Meddle:ReceiveTick(agent) local what = math.random(3)\n"+
		"if what == 1 then %s elseif what == 2 then %s else %s end end\n", change(), change(), change())
	tree := fmt.Sprintf(`root = { type = "Sequence", children = [{ type = "Enrol" }, { type = "Wait", seconds = 0.1 }, "loop"] }
[nodes.loop]
type = "Selector"
decorators = [{ type = "Loop", count = 1000 }]
services = [{ type = "Meddle", interval = %v, deviation = 0.3 }]
children = [
%s  { type = "Wait", seconds = %v },
]
`, oneOf(random, 0.4, 1.5), &branches, oneOf(random, 0.5, 30))
	return fstest.MapFS{
		"nodes/t.lua":      {Data: []byte(script.String())},
		"lib/late.lua":     {Data: []byte("Threshold = 0")},
		"trees/main.toml":  {Data: []byte(tree + cacheKeys)},
		"scenes/main.toml": {Data: []byte(cacheScene)},
	}
}
