package main

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
)

func sized(kind string, agents, frames int, load string, hosts int) settings {
	return settings{Kind: kind, Agents: agents, Frames: frames, Load: load, Hosts: hosts}
}

func TestTheScriptedKindsGetWorkDone(t *testing.T) {
	for _, kind := range []string{"foragers", "hoarders", "colony"} {
		if work := measure(sized(kind, 50, 600, "calm", 1)).Work; work < 50 {
			t.Errorf("%s: work is %d", kind, work)
		}
	}
}

func TestLargeGuardsDoTheSameWork(t *testing.T) {
	for _, kind := range []string{"native", "lua"} {
		s := sized(kind, 100, 200, "storm", 1)
		want := measure(s).Work
		s.Large = true
		if got := measure(s).Work; got != want {
			t.Errorf("%s: work is %d, want %d", kind, got, want)
		}
	}
}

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
		if got := measure(sized(c.kind, 1000, 600, c.load, 1)).Work; got != c.want {
			t.Errorf("%s, %s: work is %d, want %d", c.kind, c.load, got, c.want)
		}
	}
}

func TestWrongUsageNamesTheFlag(t *testing.T) {
	for name, s := range map[string]settings{
		"-kind": sized("x", 1, 1, "calm", 1), "-agents": sized("lua", 0, 1, "calm", 1), "-frames": sized("lua", 1, 1<<24+1, "calm", 1),
		"-load": sized("lua", 1, 1, "x", 1), "-hosts": sized("lua", 1, 1, "calm", 1025),
	} {
		if err := s.validate(nil); err == nil || !strings.HasPrefix(err.Error(), name) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if good := sized("lua", 1, 1, "calm", 1); good.validate(nil) != nil || good.validate([]string{"lua"}) == nil {
		t.Error("good settings must pass, but not with a stray argument")
	}
}

func TestPolledKindsAgree(t *testing.T) {
	if a, b := measure(sized("polled", 100, 200, "storm", 1)), measure(sized("polled-lua", 100, 200, "storm", 1)); a.Work != b.Work {
		t.Errorf("work is %d in Go and %d in Lua", a.Work, b.Work)
	}
}

// Run under the race detector, this shows that hosts share nothing that changes.
func TestHostsRunSideBySide(t *testing.T) {
	if one, two := measure(sized("lua", 200, 200, "storm", 1)), measure(sized("lua", 200, 200, "storm", 2)); one.Work != two.Work {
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
