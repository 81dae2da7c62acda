package persist_test

import (
	"fmt"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tests/internal/rig"
)

func TestAMoveOutlastsAChangeOfObserve(t *testing.T) {
	files := func(observe bool) rig.Files {
		return rig.Files{
			"trees/main.toml": fmt.Sprintf(`root = { type = "MoveTo", target = "$goal", observe = %v }
				blackboard = { goal = { type = "vector", default = [3, 0] } }`, observe),
			"scenes/main.toml": `rows = ["...."]
				actors = [{ at = [0, 0], tree = "main" }]`,
		}
	}
	for _, observe := range []bool{false, true} {
		var events []trace.Event
		h := startScene(rig.Load(t, files(observe)), "main", btlua.Options{Hz: 10, Trace: func(e *trace.Event) { events = append(events, *e) }})
		for h.Frame() < 10 {
			if h.Step(); h.Frame() == 3 {
				must(h.Reload(h.Mods().With(files(!observe))))
			}
		}
		rig.Compare(t, rig.Lines(events, "finish"), "10 finish MoveTo succeeded")
	}
}
