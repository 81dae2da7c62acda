package host_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

func logGap(c host.Context, dt float64) host.Status {
	c.Log(fmt.Sprint("tick ", dt))
	return host.Running
}

func TestATaskReadsItsArgumentsAtEachUse(t *testing.T) {
	heal := &host.Type{
		Kind: host.Task, Name: "Heal",
		Params: []host.Param{
			{Name: "into", Type: blackboard.Float, Form: host.KeyName},
			{Name: "rate", Type: blackboard.Float},
			{Name: "until", Type: blackboard.Float, Default: blackboard.FloatValue(5)},
		},
		Build: func(args *host.Args) host.Hooks {
			into, rate, until := args.Arg("into"), args.Arg("rate"), args.Arg("until")
			return host.Hooks{Tick: func(c host.Context, dt float64) host.Status {
				must(t, into.Set(c, blackboard.FloatValue(into.Number(c)+rate.Number(c)*dt)))
				if c.Log(into.Value(c).String()); into.Number(c) < until.Number(c) {
					return host.Running
				}
				return host.Succeeded
			}}
		},
	}
	r := newRig(t, `root = { type = "Heal", into = "health", rate = "$rate" }
		blackboard = { health = "float", rate = { type = "int", default = 10 } }`, heal)
	a := r.spawn()
	r.expect(2, "1 1; 2 2")
	must(t, a.Set("rate", blackboard.IntValue(20)))
	r.expect(9, "3 4; 4 6; 4 Heal succeeded; 5 tree succeeded")
}

func TestNumbersLastUntilAStopAndMemoryUntilRemoval(t *testing.T) {
	r := newRig(t, `root = { type = "Count", decorators = [{ type = "Loop", count = 2 }] }`, own(host.Task, "Count", host.Hooks{
		Numbers: 1, Remembers: true,
		Execute: func(c host.Context) host.Status {
			runs, _ := (*c.Memory()).(int)
			*c.Memory() = runs + 1
			c.SetNumber(0, c.Number(0)+1)
			c.Log(fmt.Sprint("number ", c.Number(0), " memory ", runs+1))
			return host.Succeeded
		},
		Cleanup: func(c host.Context) { c.Log(fmt.Sprint("cleanup ", *c.Memory())) },
	}))
	a := r.spawn()
	r.expect(3, "1 number 1 memory 1; 1 Count succeeded; 2 number 2 memory 2; 2 Count succeeded; 3 tree succeeded")
	must(t, a.Restart())
	r.spawn()
	r.expect(4, "4 number 1 memory 3; 4 Count succeeded; 4 number 1 memory 1; 4 Count succeeded")
	must(t, a.Remove())
	r.expect(4, "4 tree aborted; 4 cleanup 3")
}

func TestAGameWakesAndFinishesATask(t *testing.T) {
	var kept host.Context
	r := newRig(t, `root = { type = "Walk" }`, own(host.Task, "Walk", host.Hooks{
		Execute: func(c host.Context) host.Status {
			kept = c
			c.SetNextTickTime(0.3)
			return host.Running
		},
		Tick: func(c host.Context, dt float64) host.Status {
			c.SetNextTickTime(math.Inf(1))
			return logGap(c, dt)
		},
		Abort: func(host.Context) host.Status { return host.Running },
	}))
	a := r.spawn()
	r.expect(10, "3 tick 0.3")
	kept.SetNextTickTime(0.5)
	r.expect(12, "")
	if left := kept.NextTickTime(); left != 0.3 || !a.Slept() {
		t.Errorf("%v s are left and asleep is %t, want 0.3 and true", left, a.Slept())
	}
	kept.Finish(host.Aborted) // it is not aborting
	r.expect(20, "15 tick 1.2")
	kept.Finish(host.Failed)
	kept.Finish(host.Succeeded) // it has finished
	r.expect(25, "20 Walk failed; 21 tree failed")

	must(t, a.Restart())
	r.expect(26, "")
	must(t, a.Stop())
	kept.Finish(host.Succeeded) // it is aborting
	r.expect(30, "28 tick 0.3")
	kept.Finish(host.Aborted)
	r.expect(35, "30 Walk aborted; 31 tree aborted")
}

func TestFinishWaitsForTheHookAndTheLastResultWins(t *testing.T) {
	r := newRig(t, `root = { type = "Dither" }`, own(host.Task, "Dither", host.Hooks{
		Execute: func(c host.Context) host.Status {
			c.Finish(host.Failed)
			c.Finish(host.Succeeded)
			c.Log(fmt.Sprint("running ", c.Running()))
			return host.Running
		},
	}))
	r.spawn()
	r.expect(5, "1 running true; 1 Dither succeeded; 2 tree succeeded")
}

func TestAnAlarmStandsStillDuringAPause(t *testing.T) {
	r := newRig(t, `root = { type = "Doze" }`, own(host.Task, "Doze", host.Hooks{
		Execute: func(c host.Context) host.Status {
			c.SetAlarm(c.Countdown(0.5))
			return host.Running
		},
		Alarm: func(host.Context) host.Status { return host.Succeeded },
	}))
	a := r.spawn()
	r.expect(2, "")
	must(t, a.Pause())
	r.expect(12, "")
	must(t, a.Resume())
	r.expect(20, "15 Doze succeeded; 16 tree succeeded")
}

func TestADecoratorClaimsAndGivesUpItsBranch(t *testing.T) {
	var kept host.Context
	open := false
	r := newRig(t, `root = { type = "Selector", children = [
		{ type = "Wait", decorators = [{ type = "Door", aborts = "both" }] }, { type = "Wait" } ] }`,
		own(host.Decorator, "Door", host.Hooks{
			Condition:  func(host.Context) (bool, error) { return open, nil },
			Activate:   func(c host.Context) { kept = c; c.Log("on") },
			Deactivate: func(c host.Context) { c.Log("off") },
			Enter:      func(c host.Context) { c.Log("enter") },
			Leave:      func(c host.Context, result host.Status) { c.Log("leave " + result.String()) },
		}))
	a := r.spawn()
	r.expect(3, "1 on")
	kept.Signal(host.Pass) // the gate still fails
	r.expect(5, "")
	open = true
	kept.Signal(host.Pass)
	r.expect(8, "6 enter; 6 Wait aborted")
	open = false
	kept.Signal(host.Fail)
	r.expect(10, "9 leave failed; 9 Wait aborted")
	must(t, a.Stop())
	r.expect(10, "10 off; 10 Wait aborted; 10 tree aborted")
}

func TestAServiceTicksAndTakesMessages(t *testing.T) {
	r := newRig(t, `root = { type = "Wait", seconds = 1.2, services = [{ type = "Scan", interval = 0.4 }] }`,
		own(host.Service, "Scan", host.Hooks{
			Activate:   func(c host.Context) { c.Log("on") },
			Deactivate: func(c host.Context) { c.Log("off") },
			Tick:       logGap,
			Message: func(c host.Context, name string, payload blackboard.Value) host.Status {
				c.Log(name + " " + payload.String())
				c.SetNextTickTime(0.1)
				return host.Failed // means nothing for a service
			},
		}))
	a := r.spawn()
	r.expect(6, "1 on; 1 tick 0.1; 5 tick 0.4")
	must(t, a.Send("hurry", blackboard.IntValue(7)))
	r.expect(20, "7 hurry 7; 7 tick 0.2; 11 tick 0.4; 12 Wait succeeded; 13 off; 13 tree succeeded")
}

// rotate runs one child on each entry, each in its turn.
var rotate = &host.Type{
	Kind: host.Composite, Name: "Rotate", Modes: []host.AbortMode{host.AbortNone},
	Build: func(args *host.Args) host.Hooks {
		children := args.Children()
		return host.Hooks{
			Numbers: 1,
			Enter:   func(c host.Context) { c.SetNumber(0, c.Number(0)+1) },
			Next: func(c host.Context, previous int, _ host.Status) int {
				if previous >= 0 {
					return -1
				}
				return (int(c.Number(0)) - 1) % children
			},
		}
	},
}

func TestACompositeChoosesItsChildren(t *testing.T) {
	r := newRig(t, `root = { type = "Sequence", children = [{ type = "Rotate", decorators = [{ type = "Loop", count = 4 }],
		children = [{ type = "Log", text = "a" }, { type = "Log", text = "b" }, { type = "Log", text = "c" }] }] }`, rotate)
	r.spawn()
	r.expect(9, "1 a; 2 b; 3 c; 4 a; 5 tree succeeded")
}

func TestASearchThatIsRolledBackUndoesNumbers(t *testing.T) {
	r := newRig(t, `blackboard = { go = "bool", ready = "bool" }
		root = { type = "Selector", children = [
			{ type = "Rotate", decorators = [{ type = "Blackboard", key = "go", aborts = "lower_priority" }], children = [
				{ type = "Log", text = "first", decorators = [{ type = "Blackboard", key = "ready" }] },
				{ type = "Log", text = "second" } ] },
			{ type = "Wait" } ] }`, rotate)
	a := r.spawn()
	r.expect(1, "")
	must(t, a.Set("go", blackboard.BoolValue(true)))
	r.expect(3, "") // Rotate was entered, but had nothing to run
	must(t, a.Set("go", blackboard.BoolValue(false)))
	must(t, a.Set("ready", blackboard.BoolValue(true)))
	must(t, a.Set("go", blackboard.BoolValue(true)))
	r.expect(9, "4 Wait aborted; 4 first; 5 tree succeeded")
}

func TestAPanicIsAnErrorOfItsNodeAlone(t *testing.T) {
	const blame = "1 trees/main.toml:2:%d: the Go code of Bad panicked: boom; "
	for _, c := range []struct {
		kind   host.Kind
		hooks  host.Hooks
		branch string
		column int
		want   string
	}{
		{host.Task, host.Hooks{Execute: func(host.Context) host.Status { panic("boom") }},
			`{ type = "Bad" }`, 1, "1 Bad failed; 2 next; 3 tree succeeded"},
		{host.Task, host.Hooks{Tick: func(host.Context, float64) host.Status { panic("boom") }},
			`{ type = "Bad" }`, 1, "1 Bad failed; 2 next; 3 tree succeeded"},
		{host.Composite, host.Hooks{Next: func(host.Context, int, host.Status) int { panic("boom") }},
			`{ type = "Bad", children = [{ type = "Wait" }] }`, 1, "1 next; 2 tree succeeded"},
		{host.Decorator, host.Hooks{Condition: func(host.Context) (bool, error) { panic("boom") }},
			`{ type = "Wait", decorators = [{ type = "Bad", invert = true }] }`, 32, "1 next; 2 tree succeeded"},
		{host.Service, host.Hooks{Activate: func(host.Context) { panic("boom") }},
			`{ type = "Wait", seconds = 0, services = [{ type = "Bad" }] }`, 43, "1 Wait succeeded; 2 tree succeeded"},
	} {
		r := newRig(t, "root = { type = \"Selector\", children = [\n"+c.branch+`, { type = "Log", text = "next" }] }`, own(c.kind, "Bad", c.hooks))
		r.spawn()
		r.expect(5, fmt.Sprintf(blame, c.column)+c.want)
		if r.Errors() != 1 {
			t.Errorf("%s: %d errors, want 1", c.branch, r.Errors())
		}
	}
}
