package worlds

import (
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tests/internal/rig"
)

// ask runs code with a query q of those tests, over the points x = 2, 3 and 4 of the yard's last row.
func ask(t *testing.T, tests, code string) string {
	files := task(`local function xs(items) for i, at in ipairs(items) do items[i] = at.x end print(table.concat(items, " ")) end ` + code)
	files["queries/q.toml"] = `params = { far = 9, to = { type = "place", default = [0, 2] } }
		generator = { type = "Row" }
		tests = [` + tests + `]`
	files["queries/near.toml"] = `params = { at = "place" }
		generator = { type = "Actors", around = "$at", radius = 9 }`
	files["queries/wide.toml"] = `generator = { type = "Grid", radius = 30 }`
	files["nodes/steps.lua"] = `local Row, Nest = bt.generator("Row"), bt.query_test("Nest", { depth = 0 })
		function Row:ProvideItems() return { { 2, 2 }, { 3, 2 }, { 4, 2 } } end
		function Nest:TestItem(agent, item) if self.depth > 0 then world:Query("q", { far = self.depth - 1 }) end return item.x > self.depth end
		local Own = bt.query_test("Own", { normalize = 1 })
		function Own:TestItem(agent, item) return item.x * self.normalize end`
	return start(t, files).stepTo(1).said()
}

func TestQueriesFromLua(t *testing.T) {
	const all = `xs(world:Query("q"))`
	const torn = `{ type = "Distance", to = [-10, 2], weight = 2%s }, { type = "Distance", to = [4, 2], weight = 1 }`
	for _, c := range []struct{ tests, code, want string }{
		{``, all, "2 3 4"},
		{`{ type = "Distance", weight = 1 }`, all, "4 3 2"},
		{`{ type = "Distance", to = "$to", max = "$far" }`, `xs(world:Query("q", { to = { 4, 2, 7 }, far = 1 }))`, "3 4"},
		{``, `print(world:Query("near", { at = hen })[2].name)`, "bert"},
		{``, `hen:Destroy() print(#world:Query("near", { at = hen }))`, "0"},
		{strings.Replace(torn, "%s", "", 1), all, "4 3 2"},
		{strings.Replace(torn, "%s", `, normalize = "absolute"`, 1), all, "2 3 4"},
		{`{ type = "Own", normalize = -1, weight = 1 }`, all, "2 3 4"},
		{`{ type = "Dot", min = 0.5, weight = -1 }`, all, "3 2"}, // anna faces +y
		{`{ type = "Dot", from = [3, 2], to = [9, 2], weight = 1 }`, all, "4 3 2"},
		{`{ type = "Dot", from = [3, 2], to = [9, 2], absolute = true, min = 1 }`, all, "2 4"},
		{`{ type = "Random", weight = 1 }`, `local won = {} for i = 1, 50 do won[world:Query("q")[1].x] = true end print(won[2], won[3], won[4])`, "true true true"},
		{`{ type = "Nest", depth = "$far", keep = true }`, `xs(world:Query("q", { far = 2 }))`, "3 4"},
	} {
		if got := ask(t, c.tests, c.code); got != c.want {
			t.Errorf("%s\n%s\ngot  %s\nwant %s", c.tests, c.code, got, c.want)
		}
	}
}

func TestMistakesWithQueriesFromLua(t *testing.T) {
	for code, cause := range map[string]string{
		`world:Query("naer")`:                       `unknown query "naer"; did you mean "near"?`,
		`world:Query("near")`:                       `needs the parameter "at"`,
		`world:Query("q", { fra = 1 })`:             `no option "fra"`,
		`world:Query("q", { far = "x" })`:           `far`,
		`world:Query("q", { far = 99 })`:            `within 8 others`,
		`for i = 1, 999 do world:Query("wide") end`: `exceeded the`,
	} {
		if got := ask(t, `{ type = "Nest", depth = "$far", keep = true }`, code); !strings.Contains(got, cause) {
			t.Errorf("%s\ngot  %s\nwant %s", code, got, cause)
		}
	}
}

func TestAQueryInAHandlerRunsForItsAgentOrNone(t *testing.T) {
	files := task("")
	files["queries/q.toml"] = `generator = { type = "Who" }`
	files["nodes/who.lua"] = `local Who = bt.generator("Who")
		function Who:ProvideItems(agent) print(agent and agent.bb.ward.name) end
		bt.on("start", function() world:Query("q") end)
		bt.on("agent_added", function(e) if e.agent.id == 2 then world:Query("q") end end)`
	if got, want := start(t, files).stepTo(1).said(), "nil\nhen"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnUnknownQueryInLuaIsFoundAtLoad(t *testing.T) {
	mods, err := btlua.Load(rig.Files{
		"queries/near.toml": `generator = { type = "Ring", radius = 1 }`,
		"nodes/ask.lua":     `return function(x) return world:Query("near"), world:Query("naer"), world:Query("ne" .. x), world:Query("absent:q") end`,
	}.FS())
	if err != nil {
		t.Fatal(err)
	}
	if found := mods.Warnings(); len(found) != 1 || found[0].Code != "unknown-query" || !strings.Contains(found[0].Hint, `"near"`) {
		t.Errorf("got the warnings %v", found)
	}
}
