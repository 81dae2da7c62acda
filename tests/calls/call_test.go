package calls_test

import (
	"errors"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
)

var asks = task("print(game.ask()) return true")

func TestAnswers(t *testing.T) {
	for name, c := range map[string]struct {
		answer func(*btlua.Call)
		want   []string
	}{
		"values":        {func(c *btlua.Call) { c.Return(1, nil, "x") }, []string{"1\tnil\tx", "succeeded"}},
		"failure":       {func(c *btlua.Call) { c.Fail(errors.New("no way")) }, []string{"nil\tno way", "succeeded"}},
		"an error last": {func(c *btlua.Call) { c.Return(1, errors.New("no way")) }, []string{"nil\tno way", "succeeded"}},
		"a nil pointer": {func(c *btlua.Call) { c.Return(1, (*strconv.NumError)(nil)) }, []string{"1\tnil", "succeeded"}},
		"fails for nil": {func(c *btlua.Call) { c.Fail((*strconv.NumError)(nil)) }, []string{"nil\tfailed", "succeeded"}},
		"twice":         {func(c *btlua.Call) { c.Return(1); c.Return(2); c.Fail(nil) }, []string{"1", "succeeded"}},
		"no data":       {func(c *btlua.Call) { c.Return(make(chan int)) }, []string{"wrong-type: *t.lua:3", "failed"}},
	} {
		t.Run(name, func(t *testing.T) {
			var d desk
			r := start(t, files(asks), d.module())
			r.step()
			r.step()
			if text := r.agent.Tasks()[0].Describe(); !strings.HasPrefix(text, "waits for game.ask\n") {
				t.Errorf("it is described as %q", text)
			}
			c.answer(d.calls[0])
			r.step(c.want...)
			if r.replay(); len(d.calls) != 1 {
				t.Error("the replay called the function")
			}
		})
	}
}

func TestAnAnswerBeforeTheFunctionReturnsWaitsForTheNextFrame(t *testing.T) {
	r := start(t, files(asks), btlua.Module("game", map[string]any{"ask": func(call *btlua.Call) { call.Return("now") }}))
	r.step()
	r.step("now", "succeeded")
}

func TestAPanicIsTheNodesErrorAndReplays(t *testing.T) {
	var kept *btlua.Call
	r := start(t, files(asks), btlua.Module("game", map[string]any{"ask": func(call *btlua.Call) { kept = call; panic("oops") }}))
	r.step("go-panic: *oops", "failed")
	if r.replay(); !cancelled(kept) {
		t.Error("the call goes on")
	}
}

// goTask is a task T in Go that waits as asks does.
func (d *desk) goTask() btlua.Option {
	return btlua.Types(&host.Type{Kind: host.Task, Name: "T", Build: func(*host.Args) host.Hooks {
		return host.Hooks{Execute: func(c btlua.Context) btlua.Status {
			d.calls = append(d.calls, c.Await())
			return btlua.Running
		}}
	}})
}

// bothKinds runs a test with a script that waits, and with a Go task. printed is what only the script says.
func bothKinds(t *testing.T, test func(r *rig, d *desk, printed func(text, luaResult, goResult string) []string)) {
	t.Run("lua", func(t *testing.T) {
		var d desk
		r := start(t, files(asks), d.module())
		r.step()
		test(r, &d, func(text, result, _ string) []string { return []string{text, result} })
	})
	t.Run("go", func(t *testing.T) {
		var d desk
		r := start(t, files(""), d.goTask())
		r.step()
		test(r, &d, func(_, _, result string) []string { return []string{result} })
	})
}

func TestALateAnswerIsDropped(t *testing.T) {
	for name, end := range map[string]func(*rig){
		"stop":   func(r *rig) { r.ok(r.agent.Stop()) },
		"remove": func(r *rig) { r.ok(r.agent.Remove()) },
		"gone":   func(r *rig) { r.reload(map[string]string{"trees/main.toml": `root = { type = "Wait", seconds = 9 }`}) },
	} {
		t.Run(name, func(t *testing.T) {
			bothKinds(t, func(r *rig, d *desk, _ func(_, _, _ string) []string) {
				if end(r); !cancelled(d.calls[0]) {
					r.t.Error("the call goes on")
				}
				if name == "stop" {
					r.ok(r.agent.Restart())
				}
				r.Step()
				r.said = nil
				d.calls[0].Return("late")
				r.step()
				r.replay()
			})
		})
	}
}

func TestACallSurvivesAReload(t *testing.T) {
	bothKinds(t, func(r *rig, d *desk, printed func(_, _, _ string) []string) {
		r.reload(map[string]string{"nodes/more.lua": "local x = 1", "trees/main.toml": `root = { type = "T", decorators = [{ type = "ForceSuccess" }] }`})
		r.step()
		d.calls[0].Return("here")
		r.step(printed("here", "succeeded", "succeeded")...)
		r.replay()
	})
}

func TestARestoreInterruptsACall(t *testing.T) {
	bothKinds(t, func(r *rig, d *desk, printed func(_, _, _ string) []string) {
		r.restore()
		r.restore()
		d.calls[0].Return("for the old host")
		want := printed("nil\tinterrupted", "succeeded", "failed")
		if want[0] == "failed" { // a Go task
			want = []string{"the call failed: interrupted", "failed"}
		}
		r.step(want...)
		r.replay()
	})
}

func TestAPausedScriptGetsItsAnswerLater(t *testing.T) {
	var d desk
	r := start(t, files(asks), d.module())
	r.step()
	r.ok(r.agent.Pause())
	d.calls[0].Return("kept")
	r.step()
	r.ok(r.agent.Resume())
	r.step("kept", "succeeded")
}

func TestAnAbortCanWaitForACall(t *testing.T) {
	var d desk
	r := start(t, files(asks+"function T:ReceiveAbort() print(game.ask()) return true end"), d.module())
	r.step()
	r.ok(r.agent.Stop())
	r.step()
	d.calls[0].Return("the run's")
	d.calls[1].Return("the abort's")
	r.step("the abort's", "aborted")
}

func TestAServiceWaitsUntilItGoesOff(t *testing.T) {
	var d desk
	r := start(t, fstest.MapFS{
		"trees/main.toml": {Data: []byte(`root = { type = "T", services = [{ type = "S" }] }`)},
		"nodes/t.lua":     {Data: []byte(task("") + "local S = bt.service('S')\nfunction S:ReceiveActivation() while true do print(game.ask()) end end")},
	}, d.module())
	r.step()
	d.calls[len(d.calls)-1].Return("one")
	r.step("one")
	if r.ok(r.agent.Stop()); !cancelled(d.calls[len(d.calls)-1]) {
		t.Error("the call goes on")
	}
}

func TestATreeThatEndsCancelsItsServicesCall(t *testing.T) {
	var d desk
	r := start(t, fstest.MapFS{
		"trees/main.toml": {Data: []byte(`root = { type = "Sequence", services = [{ type = "S" }], children = [{ type = "T" }] }`)},
		"nodes/t.lua":     {Data: []byte(task("return true") + "local S = bt.service('S')\nfunction S:ReceiveActivation() game.ask() end")},
	}, d.module())
	r.step("succeeded")
	if r.step(); !r.agent.Stopped() || !cancelled(d.calls[len(d.calls)-1]) {
		t.Error("the call goes on")
	}
}

func TestCallsInFlightAreBounded(t *testing.T) {
	var d desk
	r := start(t, files(task("")+"function T:ReceiveMessage() game.ask() end"), d.module())
	for range 19 {
		must(r.Spawn("main", nil, nil))
	}
	r.step()
	for a := range r.Agents() {
		for range 250 {
			r.ok(r.Send(a, "go", nil))
		}
	}
	r.Step()
	if len(d.calls) < 4096 || len(d.calls) >= 20*250 || !matches(r.said[0], "limit: *calls waiting for the game") {
		t.Errorf("%d calls began, and the trace has %q", len(d.calls), r.said[:min(len(r.said), 1)])
	}
}

func TestACallDoesNotKeepItsHost(t *testing.T) {
	var d desk
	start(t, files(asks), d.module()).step()
	for range 100 {
		runtime.GC()
		if runtime.Gosched(); cancelled(d.calls[0]) {
			d.calls[0].Return("to nobody")
			return
		}
	}
	t.Error("the call of a host that is gone was not cancelled")
}

func TestTheZeroCallDoesNothing(t *testing.T) {
	var call btlua.Call
	call.Return(1)
	call.Fail(nil)
	if cancelled(&call) {
		t.Error("its context is done")
	}
}

// To cancel a bubble's context from outside would end the process.
func TestAHostOfABubbleCanBeCollected(t *testing.T) {
	var collected atomic.Bool
	synctest.Test(t, func(t *testing.T) {
		var d desk
		r := start(t, files(task("game.ask() game.ask()")), d.module())
		runtime.AddCleanup(r.Host.Host, func(b *atomic.Bool) { b.Store(true) }, &collected)
		for i := range 2 { // the second answer is never taken
			r.step()
			d.calls[i].Context().Done()
			d.calls[i].Return()
		}
	})
	for range 100 {
		done := collected.Load()
		runtime.GC()
		if runtime.Gosched(); done {
			return
		}
	}
	t.Error("the host was not collected")
}
