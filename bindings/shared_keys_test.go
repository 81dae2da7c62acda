package bindings_test

import (
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/blackboard"
)

// listeners returns a host with agents whose conditions read the shared key "hum", and one
// more whose condition reads the shared key "bell".
func listeners(t testing.TB, agents int) (h *btlua.Host, last *btlua.Agent) {
	t.Helper()
	ok := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	tree := func(key string) *fstest.MapFile {
		return &fstest.MapFile{Data: fmt.Appendf(nil, `
			root = { type = "Selector", children = [
				{ type = "Wait", name = "up", seconds = 1e9, decorators = [{ type = "C", live = 0, which = %q, aborts = "both" }] },
				{ type = "Wait", name = "down", seconds = 1e9 } ] }
			[blackboard]
			bell = { type = "int", shared = true }
			hum = { type = "int", shared = true }
			squad = { type = "int", default = 1 }
			%s_plan = { type = "int", shared = "squad" }`, key, key)}
	}
	mods, err := btlua.Load(fstest.MapFS{
		"nodes/t.lua":     {Data: []byte(condition(`return bb[self.which] < 0`))},
		"trees/hum.toml":  tree("hum"),
		"trees/bell.toml": tree("bell"),
	})
	ok(err)
	h, err = mods.NewHost(btlua.Options{})
	ok(err)
	for range agents {
		_, err = h.Spawn("hum", nil, nil)
		ok(err)
	}
	last, err = h.Spawn("bell", nil, nil)
	ok(err)
	for range 3 {
		h.Step()
	}
	return h, last
}

func TestASharedWriteTestsOnlyTheConditionsThatReadIt(t *testing.T) {
	const agents = 50
	h, last := listeners(t, agents)
	for _, c := range []struct {
		key   string
		value int
		tests int64
		task  string
	}{{"bell", 1, 1, "down"}, {"bell_plan", 1, 0, "down"}, {"hum", 1, agents, "down"}, {"bell", -1, 1, "up"}} {
		before := backend.Work(last.Host())
		if err := last.Set(c.key, blackboard.IntValue(c.value)); err != nil {
			t.Fatal(err)
		}
		h.Step()
		h.Step()
		work, task := backend.Work(last.Host())-before, last.Tasks()[0].Node().Name
		if work < c.tests || work > 2*c.tests+5 || task != c.task {
			t.Errorf("%s = %d took %d of work and led to %q; want about %d and %q", c.key, c.value, work, task, c.tests, c.task)
		}
	}
}

func BenchmarkSharedWriteThatConcernsOneAgent(b *testing.B) {
	for _, agents := range []int{100, 10000} {
		b.Run(fmt.Sprint(agents), func(b *testing.B) {
			h, last := listeners(b, agents)
			for i := 0; b.Loop(); i++ {
				if err := last.Set("bell", blackboard.IntValue(i%2+1)); err != nil {
					b.Fatal(err)
				}
				h.Step()
			}
		})
	}
}
