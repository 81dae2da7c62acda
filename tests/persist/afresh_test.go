package persist_test

import (
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tests/internal/rig"
)

func TestATaskWhoseWaitIsLostStartsAfreshOnlyIfItsDecoratorsPass(t *testing.T) {
	const sell = `local Sell = bt.task("Sell") `
	const waits = `function Sell:ReceiveExecute(agent) bt.wait(9) end `
	for name, c := range map[string]struct{ lua, want string }{
		"they pass": {waits, "3 warning ...; abort Sell; finish Sell aborted\n4 start Sell"},
		"it has taken the offer": {
			`function Sell:ReceiveExecute(agent) agent.bb.offer = false bt.wait(9) end`,
			"3 warning ...; abort Sell; finish Sell aborted\n4 start Wait",
		},
		"it drops the offer as it ends": {
			waits + `function Sell:ReceiveFinished(agent) agent.bb.offer = false end`,
			"3 warning ...; abort Sell; finish Sell aborted\n4 start Wait",
		},
		"its abort takes time": {
			waits + `function Sell:ReceiveAbort(agent) bt.wait(0.2) agent.bb.offer = false return true end`,
			"3 warning ...; abort Sell\n5 finish Sell aborted\n6 start Wait",
		},
	} {
		t.Run(name, func(t *testing.T) {
			mods := rig.Load(t, rig.Files{"nodes/sell.lua": sell + c.lua, "trees/main.toml": `
				blackboard = { offer = { type = "bool", default = true } }
				root = { type = "Selector", children = [
					{ type = "Sell", decorators = [{ type = "Blackboard", key = "offer", aborts = "lower_priority" }] },
					{ type = "Wait", seconds = 9 },
				] }`})
			h := must(mods.NewHost(btlua.Options{Hz: 10}))
			must(h.Spawn("main", nil, nil))
			for h.Frame() < 3 {
				h.Step()
			}
			var events []trace.Event
			edited := must(mods.With(map[string]string{"nodes/sell.lua": sell + strings.Replace(c.lua, "wait(9)", "wait(8)", 1)}))
			h = must(saveAndRestore(h, edited, btlua.Options{Trace: func(e *trace.Event) { events = append(events, *e) }}))
			for h.Frame() < 10 {
				h.Step()
			}
			rig.Compare(t, rig.Lines(events, "start", "abort", "finish"), c.want)
		})
	}
}
