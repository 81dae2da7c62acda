package hostile_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
)

// In each of these, every agent takes the hoard, adds to it, and leaves it to the next.
func TestAHoardThatMovesIsFoundInTime(t *testing.T) {
	const limit, piece, agents = 8 << 20, 10_000, 20
	for name, pass := range map[string]string{
		"between selves": `local last = bt.shared.last or self local h = last.h last.h = nil self.h = { h, more } bt.shared.last = self`,
		"in variables": `local h = bt.shared.take and bt.shared.take() h = { h, more } ` +
			`self.take = function() local was = h h = nil return was end bt.shared.take = self.take`,
		"in lists": `local last = bt.shared.last or self table.insert(self, { table.remove(last), more }) bt.shared.last = self`,
		"in waits": `local h = { bt.shared.take and bt.shared.take(), more } ` +
			`bt.shared.take = function() local was = h h = nil return was end bt.wait(0)`,
	} {
		t.Run(name, func(t *testing.T) {
			attack := fmt.Sprintf(`local more = ("x"):rep(%d) agent.bb.n = agent.bb.n + 1 %s`, piece, pass)
			w := start(t, mod(fmt.Sprintf(victim, attack, everyone, ""), tree), agents, 0, btlua.WithLimits(btlua.Limits{KeptBytes: limit, KeptBytesPerAgent: 1}))
			for w.Errors() == 0 && w.Frame() < 500 {
				w.Step()
			}
			kept := 0
			for id := 1; id <= agents; id++ {
				kept += piece * w.count(id)
			}
			if kept < limit*8/10 || kept > limit*9/8+agents*piece {
				t.Errorf("it was stopped at %d bytes of %d: %q", kept, limit, w.texts(trace.Error))
			}
		})
	}
}

func TestAModNearItsLimitMayMakeGarbage(t *testing.T) {
	work := `self[bt.frame() % 37 + 1] = ("x"):rep(10000) agent.bb.n = agent.bb.n + 1`
	w := start(t, mod(fmt.Sprintf(victim, work, everyone, ""), tree), 20, 400, btlua.WithLimits(btlua.Limits{KeptBytes: 7_600_000, KeptBytesPerAgent: 1}))
	if w.Errors() != 0 || w.count(20) != 400 {
		t.Errorf("got %q after %d frames", w.texts(trace.Error), w.count(20))
	}
}

func TestRestoresDoNotChangeWhenAHoarderIsStopped(t *testing.T) {
	for _, keep := range []string{"self", "bt.shared"} {
		attack := fmt.Sprintf(`%s[#%[1]s + 1] = { ("x"):rep(2000 * agent.id) .. bt.frame() } local garbage = ("y"):rep(9000)`, keep)
		run := func(restoreEvery int64) (errors []string) {
			w := start(t, mod(fmt.Sprintf(victim, attack, everyone, ""), tree), 3, 0, btlua.WithLimits(btlua.Limits{KeptBytes: 1 << 20}))
			options := btlua.Options{Trace: func(e *trace.Event) { w.events = append(w.events, *e) }}
			for w.Frame() < 150 {
				if w.Step(); w.Frame()%restoreEvery != 0 {
					continue
				}
				var save bytes.Buffer
				err := w.Save(&save)
				if err == nil {
					w.Host, err = w.Mods().Restore(&save, options)
				}
				if err != nil {
					t.Fatal(err)
				}
			}
			for _, e := range w.events {
				if e.Kind == trace.Error {
					errors = append(errors, fmt.Sprint(e.Frame, e.Agent, e.Words()))
				}
			}
			return errors
		}
		if want, got := run(1000), run(3); len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("in %s: got %q, want %q", keep, got, want)
		}
	}
}
