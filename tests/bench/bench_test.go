package main

import (
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
)

// The totals differ between the kinds, since in btlua a task's successor starts in
// the next frame, and a built-in observer sees a write that is undone at once.
func TestWork(t *testing.T) {
	for _, c := range []struct {
		kind, load string
		want       int64
	}{
		{"native", "calm", 17300}, {"native", "storm", 119182},
		{"lua", "calm", 17297}, {"lua", "storm", 117673},
		{"polled", "calm", 17569}, {"polled", "storm", 117703},
	} {
		if got := measure(settings{c.kind, 1000, 600, c.load, 1}).Work; got != c.want {
			t.Errorf("%s, %s: work is %d, want %d", c.kind, c.load, got, c.want)
		}
	}
}

func TestPolledKindsAgree(t *testing.T) {
	if a, b := measure(settings{"polled", 100, 200, "storm", 1}), measure(settings{"polled-lua", 100, 200, "storm", 1}); a.Work != b.Work {
		t.Errorf("work is %d in Go and %d in Lua", a.Work, b.Work)
	}
}

// Run under the race detector, this shows that hosts share nothing that changes.
func TestHostsRunSideBySide(t *testing.T) {
	if one, two := measure(settings{"lua", 200, 200, "storm", 1}), measure(settings{"lua", 200, 200, "storm", 2}); one.Work != two.Work {
		t.Errorf("work is %d alone and %d beside another host", one.Work, two.Work)
	}
}

func BenchmarkFrameOfAMillionWaitingAgents(b *testing.B) {
	mods := must(btlua.Load(fstest.MapFS{"trees/main.toml": {Data: []byte(`root = { type = "Wait", seconds = 1e9, deviation = 1e6 }`)}}))
	h := must(mods.NewHost(btlua.Options{}))
	for range 1_000_000 {
		must(h.Spawn("main", nil, nil))
	}
	h.Step()
	for b.Loop() {
		h.Step()
	}
}
