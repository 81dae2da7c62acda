package persist_test

import (
	"fmt"
	"runtime"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
)

// sleepers returns a step that edits a mod and has one more agent begin a long wait on the
// newest code, and gives the reload to come.
func sleepers(tb testing.TB, agents int) (next func() (reload func())) {
	must := func(_ any, err error) {
		if err != nil {
			tb.Fatal(err)
		}
	}
	edits := 0
	edit := func() *btlua.Mods {
		edits++
		mods, err := btlua.Load(fstest.MapFS{
			"trees/main.toml": {Data: []byte(`root = { type = "Nap" }`)},
			"nodes/nap.lua": {Data: fmt.Appendf(nil, `local Nap, prices = bt.task("Nap"), {}
				for i = 1, 20 do prices[i] = { cost = i + %d } end
				function Nap:ReceiveExecute()
					local function first() return prices[1].cost + %[1]d end
					self.first = first
					bt.wait_message("up")
					return first() > 0
				end`, edits)},
		})
		must(nil, err)
		return mods
	}
	h, err := edit().NewHost(btlua.Options{})
	must(nil, err)
	for range agents {
		must(h.Spawn("main", nil, nil))
	}
	return func() func() {
		must(nil, h.Agent(edits%agents+1).Restart())
		h.Step()
		mods := edit()
		return func() { must(h.Reload(mods, nil)) }
	}
}

func TestReloadsDoNotGrowWithTheOldCodeThatWaits(t *testing.T) {
	const reloads = 100
	next := sleepers(t, reloads)
	var allocated []uint64
	for range reloads {
		var before, after runtime.MemStats
		reload := next()
		runtime.ReadMemStats(&before)
		reload()
		runtime.ReadMemStats(&after)
		allocated = append(allocated, after.TotalAlloc-before.TotalAlloc)
	}
	if early, late := allocated[1], allocated[reloads-1]; late > early*5/4 {
		t.Errorf("the second reload allocated %d bytes, and the last %d", early, late)
	}
}

func BenchmarkReloadDuringWaits(b *testing.B) {
	for _, earlier := range []int{1, 300} {
		b.Run(fmt.Sprint("after-", earlier), func(b *testing.B) {
			next := sleepers(b, 300)
			for range earlier {
				next()()
			}
			for b.Loop() {
				b.StopTimer()
				reload := next()
				b.StartTimer()
				reload()
			}
		})
	}
}
