package host_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
)

var reload = &host.Type{
	Kind: host.Task, Name: "Reload", Doc: "Takes some seconds to fill the magazine.",
	Params: []host.Param{
		{Name: "ammo", Type: blackboard.Int, Form: host.KeyName},
		{Name: "seconds", Type: blackboard.Float, Default: blackboard.FloatValue(1.5)},
	},
	Build: func(args *host.Args) host.Hooks {
		ammo, seconds := args.Arg("ammo"), args.Arg("seconds")
		return host.Hooks{
			Execute: func(c host.Context) host.Status {
				c.SetAlarm(c.Countdown(seconds.Number(c)))
				return host.Running // the agent sleeps until the alarm
			},
			Alarm: func(c host.Context) host.Status {
				if err := ammo.SetNumber(c, 6); err != nil {
					return c.Error(err)
				}
				return host.Succeeded
			},
		}
	},
}

func ExampleHooks() {
	const tree = `
		root = "top"
		blackboard = { ammo = "int" }
		nodes.top = { type = "Reload", ammo = "ammo" }`
	mods, err := btlua.Load(fstest.MapFS{"trees/main.toml": {Data: []byte(tree)}}, btlua.Types(reload))
	if err != nil {
		log.Fatal(err)
	}
	h, err := mods.NewHost(btlua.Options{Hz: 10, Trace: func(e *trace.Event) {
		if e.Kind == trace.Set {
			fmt.Printf("%.1f s: %s = %v\n", e.Time, e.Key, e.Value)
		}
	}})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := h.Spawn("main", nil, nil); err != nil {
		log.Fatal(err)
	}
	for range 20 {
		h.Step()
	}
	// Output: 1.5 s: ammo = 6
}
