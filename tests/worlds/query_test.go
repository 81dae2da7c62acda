package worlds

import (
	"testing"

	"github.com/btlua/btlua/tests/internal/rig"
)

func runQuery(t *testing.T, into, provide, test string) *run {
	return start(t, rig.Files{
		"trees/main.toml": `root = { type = "RunEQSQuery", name = "ask", query = "q", into = "best", with = { far = 5 } }
			blackboard = { best = "` + into + `" }`,
		"queries/q.toml": `params = { far = 1 }
			generator = { type = "Offer", far = "$far" }
			tests = [{ type = "Rate", weight = 1 }]`,
		"nodes/q.lua": `local Offer, Rate = bt.generator("Offer", { far = 1 }), bt.query_test("Rate", { sign = -1 })
			function Offer:ProvideItems(agent) ` + provide + ` end
			function Rate:TestItem(agent, item) ` + test + ` end`,
	}).stepTo(1)
}

func TestLuaGeneratorsAndTests(t *testing.T) {
	const points = `return { bt.vec(self.far, 0), bt.vec(2, 0), bt.vec(3, 0), bt.vec(1, 0) }`
	for _, c := range []struct{ into, provide, test, want string }{
		{"vector", points, `return item.x`, "set best [5 0 0]; finish ask succeeded"},
		{"vector", points, `if item.x > 1 then return self.sign * item.x end`, "set best [3 0 0]; finish ask succeeded"},
		{"actor", `return world:Near(agent.pawn, self.far)`, `return item:IsA("Hen")`, "set best hen; finish ask succeeded"},
		{"vector", ``, ``, "finish ask failed"},
		{"vector", `return 1`, ``, "error ask nodes/q.lua:2: Offer:ProvideItems must return a list...; finish ask failed"},
		{"vector", `return { bt.vec(1e308, 0) * 10 }`, ``, "error ask nodes/q.lua:2: ...finite...; finish ask failed"},
		{"vector", `self.n = 1`, ``, "error ask nodes/q.lua:2: ...keep no state in self...; finish ask failed"},
		{"vector", `bt.wait(1)`, ``, "error ask nodes/q.lua:2: bt.wait is not allowed in a generator's...; finish ask failed"},
		{"vector", points, `return "far"`, "error ask nodes/q.lua:3: Rate:TestItem must return a number...; finish ask failed"},
		{"vector", points, `error("boom")`, "error ask nodes/q.lua:3: boom; finish ask failed"},
		{"vector", points, `while true do end`, "error ask nodes/q.lua:3: Rate:TestItem exceeded...; finish ask failed"},
	} {
		runQuery(t, c.into, c.provide, c.test).expect("0 @2 set ward hen\n1 "+c.want, "set", "finish")
	}
}
