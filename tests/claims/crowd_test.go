package claims_test

import (
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/tests/internal/rig"
)

// crowd has one agent in a bed, and 10,000 who wait for it.
func crowd(t testing.TB, claim string) (*btlua.Host, *dorm) {
	d := newDorm(1)
	mods := rig.Load(t, filesWith(sleep(claim, "")+idle), btlua.Types(workType(nil)))
	h := must(mods.NewHost(btlua.Options{World: tellingDorm{d}}))
	for range 10_001 {
		must(h.Host.Spawn(host.Spawning{Tree: must(mods.Tree("main")), Keys: []host.KeyValue{{Key: "bed", Value: bed(1)}}}))
	}
	h.Step()
	h.Step()
	return h, d
}

func TestAFreedSlotCostsOneWaitersWork(t *testing.T) {
	for _, claim := range []string{ofKey, ofQuery} {
		h, d := crowd(t, claim)
		work, queries := backend.Work(h.Host), d.queries
		for range 30 {
			h.Step()
		}
		if done := backend.Work(h.Host) - work; done != 0 {
			t.Errorf("%s: quiet frames did %d units of work", claim, done)
		}
		if err := h.Agent(1).Remove(); err != nil {
			t.Fatal(err)
		}
		h.Step()
		if done := backend.Work(h.Host) - work; done > 4 || d.queries-queries > 2 {
			t.Errorf("%s: handing on a slot took %d units of work and %d queries", claim, done, d.queries-queries)
		}
		if task := h.Agent(2).Tasks()[0].Node().Name; task != "sleep" {
			t.Errorf("%s: the first in line runs %s", claim, task)
		}
	}
}

func BenchmarkTenThousandWaiters(b *testing.B) {
	for _, c := range [][2]string{{"target", ofKey}, {"query", ofQuery}, {"query that seldom looks", ofQuery + ", check_every = 1e9"}} {
		b.Run(c[0], func(b *testing.B) {
			h, _ := crowd(b, c[1])
			b.ReportAllocs()
			for b.Loop() {
				h.Step()
			}
		})
	}
}

func BenchmarkHandingOnASlot(b *testing.B) {
	h, _ := crowd(b, ofKey)
	for b.Loop() {
		holder := h.Agent(int(h.Frame()-2)%h.Len() + 1)
		if holder.Stop() != nil || holder.Restart() != nil {
			b.Fatal("a command failed")
		}
		h.Step()
	}
}
