package explain_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tests/randmod"
	"github.com/btlua/btlua/tools/internal/explain"
)

var backend host.Backend

// isOn tells what the agent itself says of a node.
func isOn(a *host.Agent, n *host.Node) bool {
	if kind := n.Type.Kind; kind == host.Decorator || kind == host.Service {
		return slices.ContainsFunc(a.Live(), func(c host.Context) bool { return c.Node() == n })
	}
	return slices.ContainsFunc(a.Tasks(), func(c host.Context) bool {
		task := c.Node()
		first, past := backend.Span(n)
		return task.Tree == n.Tree && first <= backend.Order(task) && backend.Order(task) < past
	})
}

func TestAnswersAgreeWithTheAgentsOfRandomMods(t *testing.T) {
	for seed := range uint64(25) {
		mod := randmod.New(seed)
		mods := must(btlua.Load(mod.Files, btlua.Types(randmod.Types()...)))
		var events []trace.Event
		options := mod.Options
		options.Trace = func(e *trace.Event) { events = append(events, *e) }
		h := must(mods.NewHost(options))
		for h.Frame() < min(mod.Frames, 60) {
			if err := mod.Step(h.Host); err != nil {
				t.Fatal(err)
			}
			for a := range h.Agents() {
				if (h.Frame()+int64(a.ID()))%13 == 0 {
					checkAgent(t, seed, events, a)
				}
			}
		}
	}
}

func checkAgent(t *testing.T, seed uint64, events []trace.Event, a *host.Agent) {
	for _, tree := range a.Host().Library().Trees() {
		for _, n := range tree.Nodes {
			q := explain.Question{Agent: a.ID(), Tree: tree.String(), Node: n.Path(), Frame: -1}
			answer, err := explain.Why(events, q)
			saysStopped := strings.Contains(answer.Headline, "running: the agent was stopped") || strings.Contains(answer.Headline, "has stopped")
			if err != nil || answer.Running != isOn(a, n) || saysStopped && !a.Stopped() && len(a.Tasks()) > 0 {
				t.Fatalf("seed %d, frame %d, %+v: %v, running %v\n%s", seed, a.Host().Frame(), q, err, answer.Running, text(answer))
			}
			// The same question of a history that has lost its beginning.
			q.Library = a.Host().Library()
			if answer, err = explain.Why(events[len(events)/2:], q); err != nil || answer.Headline == "" {
				t.Fatalf("seed %d, half of the trace, %+v: %v", seed, q, err)
			}
		}
	}
}
