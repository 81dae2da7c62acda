package calls_test

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tools/scripttest"
)

// Game is the world of docs/modules.md.
type Game struct {
	harm    int
	workers sync.WaitGroup
}

func (*Game) FindPath(ctx context.Context, to btlua.Vec) ([]btlua.Vec, error) {
	return []btlua.Vec{{}, to}, ctx.Err()
}

var gameModule = btlua.Module("game", map[string]any{
	"FIRE": 3,
	"damage": func(w *Game, n int) int {
		w.harm += n
		return w.harm
	},
	"find_path": func(call *btlua.Call, w *Game, to btlua.Vec) {
		w.workers.Go(func() { call.Return(w.FindPath(call.Context(), to)) })
	},
})

type Plan struct{}

func (*Plan) Execute(c *btlua.Context) btlua.Status {
	call, w := c.Await(), c.Host().World().(*Game)
	w.workers.Go(func() { call.Return(w.FindPath(call.Context(), btlua.Vec{X: 3})) })
	return btlua.Running
}

func Example() {
	mods := must(btlua.Load(os.DirFS("testdata/walker"), gameModule, btlua.Task[Plan]("Plan")))
	mods = must(mods.With(map[string]string{"trees/plan.toml": `root = { type = "Plan" }`}))
	w := &Game{}
	h := must(mods.NewHost(btlua.Options{World: w, Trace: func(e *trace.Event) {
		if e.Kind == trace.Log || e.Kind == trace.TaskFinish {
			fmt.Println(e.Frame, e.Type, e.Text+e.Result)
		}
	}}))
	must(h.Spawn("main", nil, nil))
	must(h.Spawn("plan", nil, nil))
	h.Step()
	w.workers.Wait()
	h.Step()
	// Output:
	// 2 Plan succeeded
	// 2 Walk 2 steps, 3 damage
	// 2 Walk succeeded
}

func TestStubs(t *testing.T) { scripttest.Run(t, "testdata/walker", gameModule) }
