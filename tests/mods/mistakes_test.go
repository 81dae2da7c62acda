package mods_test

import (
	"strings"
	"testing"

	"github.com/btlua/btlua/host/trace"
)

const subOfStrike = "local S = bt.task('Sub', {}, { extends = 'base:Strike' })\n"

func TestADroppedResultIsWarnedOf(t *testing.T) {
	const ticks = `local Strike = bt.task("Strike") function Strike:ReceiveTick() return true end`
	override := func(body string) string { return subOfStrike + "function S:ReceiveExecute(agent) " + body + " end" }
	for _, c := range []struct{ task, base, addOn, at string }{
		{"Strike", strike, "\n" + onStrike(`inner(self, agent)`), "m1/nodes/n.lua:2"},
		{"Strike", strike, onStrike(`bt.wait(0.1) inner(self, agent)`) + onStrike(`return inner(self, agent)`), "m1/nodes/n.lua:1"},
		{"Strike", ticks, wrapOf("Strike", "ReceiveTick", `inner(self, agent, ...)`), "m1/nodes/n.lua:1"},
		{"Sub", strike, override(`S.super.ReceiveExecute(self, agent)`), "m1/nodes/n.lua:2"},
		{"Sub", strike, override(`return S.super.ReceiveExecute(self, agent)`), ""},
		{"Sub", strike, override(`S.super.ReceiveExecute(self, agent) self:FinishExecute(true)`), ""},
		{"Strike", strike, onStrike(`self:FinishExecute(inner(self, agent))`), ""},
		{"Strike", strike, onStrike(`inner(self, agent)`) + onStrike(`inner(self, agent) return true`), ""},
		{"Strike", strike, onStrike(`inner(self, agent)`) + wrapOf("Strike", "ReceiveTick", `return true`), ""},
		{"Strike", strike, "local held " + onStrike(`inner(self, agent) held = self`) + `bt.on("go", function() held:FinishExecute(true) end)`, ""},
		{"Strike", `bt.task("Strike").ReceiveExecute = function() end`, onStrike(`inner(self, agent)`), ""},
	} {
		r := runOnce(t, stacked(`{ type = "`+c.task+`" }`, c.base, c.addOn))
		for range 12 {
			r.Start("main", true)
		}
		r.StepTo(20)
		var warnings []string
		for _, e := range r.Events {
			if e.Kind == trace.Warning && e.Count == 0 || e.Kind == trace.Error {
				warnings = append(warnings, e.Code+" "+e.Text)
			}
		}
		if c.at == "" && len(warnings) > 0 || c.at != "" && (len(warnings) != 1 || !strings.HasPrefix(warnings[0], "bad-result "+c.at+":")) {
			t.Errorf("%s: got %q, want %q", c.addOn, warnings, c.at)
		}
	}
}

func TestMistakesWithParentsAndEventsAreWarnedOfAtLoad(t *testing.T) {
	const base = strike + `function Strike:ReceiveAbortAI() bt.raise("base.attack") bt.raise("slot1") bt.raise("slot" .. 2) return true end
function Strike:Aim() end`
	method := func(body string) string { return subOfStrike + "function S:ReceiveExecute(agent)\n" + body + "\nend" }
	for script, want := range map[string]string{
		method(`return S.super.ReceiveAbort(self, agent)`):                            "S.super.ReceiveAbortAI(self, agent, pawn)",
		method(`return S.super.ReceiveExecuteAI(self, agent, agent.pawn)`):            "S.super.ReceiveExecute without the pawn",
		method(`S.super.ReceiveFinished(self, agent)`):                                "S.super.ReceiveFinished is nil",
		method(`return S.super:ReceiveExecute(agent)`):                                "write S.super.ReceiveExecute(self, ...)",
		method(`S.super:Aim()`):                                                       "write S.super.Aim(self, ...)",
		method(`return S.super.ReceiveExecute(self, agent)`):                          "",
		method(`if S.super.ReceiveTick then S.super.ReceiveTick(self, agent, 0) end`): "",
		`bt.task("Sub", { extends = "base:Strike" })`:                                 "third argument",
		`bt.task("Sub", { extends = 2 })`:                                             "",
		`bt.on("base.atack", print)`:                                                  `did you mean "base.attack"`,
		`bt.on("base:attack", print)`:                                                 `did you mean "base.attack"`,
		`bt.on("agent_add", print)`:                                                   `did you mean "agent_added"`,
		`bt.on("base.attack", print) bt.on("weather", print) bt.on("slot2", print)`:   "",
	} {
		var got []string
		for _, f := range loadFaults(stacked(`{ type = "Strike" }`, base, script)) {
			if f.Code != "unused" {
				got = append(got, f.Words())
			}
		}
		if want == "" && len(got) > 0 || want != "" && (len(got) != 1 || !strings.Contains(got[0], want)) {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}
