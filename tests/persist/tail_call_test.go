package persist_test

import (
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tests/internal/rig"
)

func TestACallbackThatWaitsByATailCallIsRestored(t *testing.T) {
	for name, body := range map[string]string{
		"directly":         `return agent:MoveTo({3, 0})`,
		"through a helper": `local function go() return agent:MoveTo({3, 0}) end return go()`,
		"with varargs":     `local function go(...) return agent:MoveTo(...) end return go({3, 0})`,
		"in a helper":      `local function go(...) return agent:MoveTo(...) end local ok = go({3, 0}) return ok`,
		"in pcall":         `return pcall(agent.MoveTo, agent, {3, 0})`,
	} {
		t.Run(name, func(t *testing.T) {
			var events []trace.Event
			options := btlua.Options{Hz: 10, Trace: func(e *trace.Event) { events = append(events, *e) }}
			h := startScene(rig.Load(t, rig.Files{
				"nodes/go.lua":     `local Go = bt.task("Go") function Go:ReceiveExecute(agent) ` + body + ` end`,
				"trees/main.toml":  `root = { type = "Go" }`,
				"scenes/main.toml": "rows = [\"....\"]\nactors = [{ at = [0, 0], tree = \"main\" }]",
			}), "main", options)
			for h.Frame() < 10 {
				h.Step()
				h = must(saveAndRestore(h, h.Mods(), options))
			}
			rig.Compare(t, rig.Lines(events, "finish"), "10 finish Go succeeded")
		})
	}
}
