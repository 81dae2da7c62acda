package calls_test

import (
	"testing"

	"github.com/btlua/btlua"
)

// keeper is a task that hands a copy of its Context to the test.
type keeper struct {
	first btlua.Context
	call  *btlua.Call
}

var kept []btlua.Context

func (k *keeper) Execute(c *btlua.Context) btlua.Status {
	if kept = append(kept, *c); k.first == (btlua.Context{}) {
		k.first = *c
	}
	k.call = c.Await()
	return btlua.Running
}

func (k *keeper) Message(_ *btlua.Context, _ string, _ btlua.Value) btlua.Status {
	k.first.Finish(btlua.Succeeded)
	return btlua.Running
}

func startKeeper(t *testing.T, root string) *rig {
	kept = nil
	fsys := files("")
	fsys["trees/main.toml"].Data = []byte("root = " + root)
	r := start(t, fsys, btlua.Task[keeper]("T"))
	r.step()
	return r
}

func TestAKeptContextFinishesOnlyItsRun(t *testing.T) {
	for name, between := range map[string]func(*rig){
		"plain": func(*rig) {},
		"reload": func(r *rig) {
			r.reload(nil)
			r.reload(map[string]string{"trees/main.toml": `root = { type = "T", decorators = [{ type = "ForceSuccess" }] }`})
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := startKeeper(t, `{ type = "T" }`)
			r.ok(r.agent.Restart())
			r.step("aborted")
			between(r)
			if kept[0].Running() || !kept[1].Running() {
				t.Error("Running does not tell the runs apart")
			}
			kept[0].Finish(btlua.Failed)
			r.ok(r.Send(r.agent, "use the first", nil))
			r.step()
			kept[1].Finish(btlua.Succeeded)
			r.step("succeeded")
			r.replay()
		})
	}
}

func TestAKeptContextFindsItsMainTaskAfterAReload(t *testing.T) {
	r := startKeeper(t, `{ type = "SimpleParallel", finish = "delayed", children = [{ type = "T" }, { type = "T", name = "beside" }] }`)
	r.step()
	r.reload(nil)
	if kept[0].Finish(btlua.Failed); kept[0].Running() || !kept[1].Running() {
		t.Error("the wrong task has ended")
	}
	r.step("failed")
}

func TestAContextInMemoryKeepsItsRunInASave(t *testing.T) {
	for restarts, want := range [][]string{{"succeeded"}, nil} {
		kept = nil
		r := start(t, files(""), btlua.Task[quietKeeper]("T"))
		if r.step(); restarts > 0 {
			r.ok(r.agent.Restart())
			r.step("aborted")
		}
		r.restore()
		r.ok(r.Send(r.agent, "use the first", nil))
		r.step(want...)
	}
}

// quietKeeper keeps a call that is over, so a restore does not interrupt it.
type quietKeeper struct{ keeper }

func (k *quietKeeper) Execute(c *btlua.Context) btlua.Status {
	if k.first == (btlua.Context{}) {
		k.first, k.call = *c, new(btlua.Call)
	}
	return btlua.Running
}
