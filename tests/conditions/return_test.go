package conditions_test

import (
	"strings"
	"testing"

	"github.com/btlua/btlua/tests/internal/rig"
)

func TestCallbacksWithoutAResultAreNamed(t *testing.T) {
	const condition = `function D:PerformConditionCheck(agent) `
	for code, named := range map[string]string{
		condition + `local _ = agent.id > 0 end`:                                                                 "D:PerformConditionCheck",
		condition + `if agent.id > 0 then return end print(1) end`:                                               "D:PerformConditionCheck",
		condition + `if agent.id > 0 then error("x") end end`:                                                    "D:PerformConditionCheck",
		condition + `assert(agent.id > 0) end`:                                                                   "D:PerformConditionCheck",
		condition + `for i = 1, agent.id do error("x") end end`:                                                  "D:PerformConditionCheck",
		condition + `local function f() return true end f() end`:                                                 "D:PerformConditionCheck",
		condition + `end bt.decorator("E", {}, { extends = "D" })`:                                               "D:PerformConditionCheck",
		`function D:PerformConditionCheckAI() end`:                                                               "D:PerformConditionCheckAI",
		`function D:CalculateScore() end`:                                                                        "D:CalculateScore",
		`local G = bt.generator("G") function G:ProvideItems() end`:                                              "G:ProvideItems",
		`local T = bt.query_test("T") function T:TestItem() end`:                                                 "T:TestItem",
		condition + `return true end bt.wrap("D", "PerformConditionCheck", function(inner, ...) inner(...) end)`: "the wrap of D:PerformConditionCheck",

		condition + `if agent.id > 0 then return true end end`:                                "",
		condition + `if agent.id > 0 then return end return true end`:                         "",
		condition + `return math.abs(1) end`:                                                  "",
		condition + `return nil end`:                                                          "",
		condition + `error("override " .. "me") end`:                                          "",
		condition + `assert(false, "override me") end`:                                        "",
		condition + `if agent.id > 0 then error("a") else error("b") end end`:                 "",
		`local function abstract() error("x") end ` + condition + `abstract() end`:            "",
		`function D:ReceiveTick() end local T = bt.task("T") function T:ReceiveExecute() end`: "",
	} {
		got := faults(rig.Files{"nodes/n.lua": "local D = bt.decorator(\"D\")\n" + code})
		if len(got) != min(len(named), 1) || named != "" && !strings.HasPrefix(got[0], "nodes/n.lua:2 warning: "+named+" has no return") {
			t.Errorf("%s: %q", code, got)
		}
	}
}
