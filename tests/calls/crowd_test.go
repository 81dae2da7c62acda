package calls_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
)

// Each run of a script asks with a ticket of its own, and must be answered with that.
const askers = `
local function ask(agent)
	bt.shared.tickets = (bt.shared.tickets or 0) + 1
	local ticket = bt.shared.tickets
	local got, why = game.echo(ticket)
	assert(got == ticket or got == nil and (why == "interrupted" or why == "refused " .. ticket), "another run's answer")
	print(why == "interrupted" and why or "answered")
	return true
end
local T = bt.task("T")
function T:ReceiveExecute(agent) return ask(agent) end
local Slow = bt.task("Slow")
function Slow:ReceiveExecute(agent) return ask(agent) end
function Slow:ReceiveAbort(agent) return ask(agent) end
local S = bt.service("S")
function S:ReceiveTick(agent) ask(agent) end
`

func askersTree(second string) string {
	return `[blackboard]
alarm = { type = "bool" }
[root]
type = "Selector"
services = [{ type = "S", interval = 0.1 }]
children = [
	{ type = "Echo", decorators = [{ type = "Blackboard", key = "alarm", aborts = "both" }] },
	{ type = "Sequence", children = [{ type = "T" }, { type = "SimpleParallel", children = [{ type = "` + second + `" }, { type = "Echo" }] }] },
]`
}

// service answers on many goroutines, each time that it is let.
type service struct {
	sync.WaitGroup
	held []func()
}

// release starts a goroutine for some of the answers. They race with the frames that follow.
func (s *service) release(some func() bool) {
	held := s.held
	s.held = nil
	for _, answer := range held {
		if some() {
			s.Go(answer)
			s.Go(answer)
		} else {
			s.held = append(s.held, answer)
		}
	}
}

func (s *service) echo(call *btlua.Call, ticket int) {
	s.held = append(s.held, func() {
		if ticket%5 == 0 {
			call.Fail(fmt.Errorf("refused %d", ticket))
		} else {
			call.Return(ticket)
		}
	})
}

// echo is a Go task. Its runs are told in turn to succeed and to fail, so another run's answer shows.
type echo struct {
	runs  int
	world *crowdWorld `btlua:"-"`
}

type crowdWorld struct {
	service *service
	t       *testing.T
}

func (e *echo) Execute(c *btlua.Context) btlua.Status {
	e.runs++
	call, succeeds := c.Await(), e.runs%2 == 0
	if e.world, _ = c.Host().World().(*crowdWorld); e.world != nil { // a replay has another world, and no service
		e.world.service.held = append(e.world.service.held, func() {
			if succeeds {
				call.Return()
			} else {
				call.Fail(errors.New("no"))
			}
		})
	}
	return btlua.Running
}

func (e *echo) Finished(_ *btlua.Context, result btlua.Status) {
	// After a restore world is nil, and the run fails whatever it was told.
	if e.world != nil && result != btlua.Aborted && (result == btlua.Succeeded) != (e.runs%2 == 0) {
		e.world.t.Errorf("run %d has the result %v", e.runs, result)
	}
}

func TestAnswersFromManyGoroutines(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { runCrowd(t, rand.New(rand.NewPCG(seed, 1))) })
	}
}

func runCrowd(t *testing.T, random *rand.Rand) {
	const agents = 24
	var s service
	mods := must(btlua.Load(fstest.MapFS{"trees/main.toml": {Data: []byte(askersTree("Slow"))}, "nodes/t.lua": {Data: []byte(askers)}},
		btlua.Module("game", map[string]any{"echo": s.echo}), btlua.Task[echo]("Echo")))
	logs, finished := map[string]int{}, map[int]int{}
	begin := btlua.Beginning{SceneOptions: btlua.SceneOptions{Options: btlua.Options{World: &crowdWorld{&s, t}, Trace: func(e *trace.Event) {
		switch {
		case e.Kind == trace.Error || e.Kind == trace.Warning && e.Code != "state-lost":
			t.Errorf("frame %d: %s", e.Frame, e.Text)
		case e.Kind == trace.Log:
			logs[e.Text]++
		case e.Kind == trace.TaskFinish:
			finished[e.Agent]++
		}
	}}}}
	h := must(mods.Record(begin))
	replayAlone := func() {
		held := len(s.held)
		if replay(t, h, mods); len(s.held) != held {
			t.Fatal("the replay asked the service")
		}
	}
	for frame := range 240 {
		for h.Len() < agents {
			must(h.Spawn("main", nil, nil))
		}
		for a := range h.Agents() {
			if err := disturb(h, a, random); err != nil {
				t.Fatal(err)
			}
		}
		switch {
		case frame%80 == 50:
			replayAlone()
			var save bytes.Buffer
			if err := h.Save(&save); err != nil {
				t.Fatal(err)
			}
			mods, begin.Save = h.Mods(), save.Bytes()
			h = must(mods.Record(begin))
		case random.IntN(15) == 0:
			must(h.Reload(h.Mods().With(map[string]string{
				"trees/main.toml": askersTree([]string{"Slow", "T"}[random.IntN(2)]), "nodes/more.lua": fmt.Sprint("local frame = ", frame),
			})))
		}
		s.Wait() // for those of the frame before, so that none is starved
		s.release(func() bool { return random.IntN(3) == 0 })
		h.Step()
	}

	// Once every call is answered in each frame, every agent must get on.
	for a := range h.Agents() {
		if err := errors.Join(a.Resume(), a.Restart()); err != nil {
			t.Fatal(err)
		}
	}
	for frame := range 30 {
		if frame == 15 {
			clear(finished)
		}
		s.release(func() bool { return true })
		s.Wait()
		h.Step()
	}
	for a := range h.Agents() {
		if finished[a.ID()] == 0 {
			t.Errorf("agent %d hangs", a.ID())
		}
	}
	if replayAlone(); logs["answered"] < 500 || logs["interrupted"] < agents {
		t.Errorf("too little has happened: %v", logs)
	}
}

func disturb(h *btlua.Host, a *btlua.Agent, random *rand.Rand) error {
	switch random.IntN(100) {
	case 0, 1, 2, 3, 4, 5:
		return h.Set(a, "alarm", random.IntN(3) == 0)
	case 6, 7, 8, 9:
		return a.Restart()
	case 10:
		return a.Stop()
	case 11:
		return a.Remove()
	case 12:
		return a.Pause()
	case 13, 14, 15, 16, 17:
		return a.Resume()
	}
	return nil
}
