package nodes

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/fault"
)

var playAnimation = &host.Type{
	Kind: host.Task, Name: "PlayAnimation",
	Doc: "Plays an animation on the pawn, and succeeds at its end. An abort stops it.",
	Params: []host.Param{
		required("animation", blackboard.String, "The animation's name. If the world does not know it, the task fails with a warning."),
		flag("looping", false, "Plays it over and over, until the task is aborted."),
		flag("non_blocking", false, "Succeeds at once, and leaves the animation playing."),
	},
	Build: func(args *host.Args) host.Hooks {
		const loops = 0
		animation, looping, nonBlocking := args.Arg("animation"), args.Arg("looping"), args.Arg("non_blocking")
		// A key may hold another name by the time that the animation is stopped.
		remembers := animation.Key != nil
		playing := func(c host.Context) string {
			if remembers {
				return *held[string](c.Memory())
			}
			return animation.Text(c)
		}
		return host.Hooks{
			Numbers:   1,
			Remembers: remembers,
			NewMemory: newMemory[string],
			Execute: func(c host.Context) host.Status {
				effects, _, err := needWithPawn[world.Effects](c)
				if err != nil {
					return c.Error(err)
				}
				if remembers {
					*held[string](c.Memory()) = animation.Text(c)
				}
				seconds, known := backend.PlayAnimation(c.Agent(), effects, playing(c), looping.Bool(c))
				switch {
				case !known:
					c.Warn(fault.New("bad-argument", "the world has no animation %.80q", playing(c)))
					return host.Failed
				case nonBlocking.Bool(c) || seconds <= 0:
					return host.Succeeded
				case looping.Bool(c):
					seconds = forever
				}
				c.SetNumber(loops, looping.Number(c))
				c.SetNextTickTime(seconds)
				return host.Running
			},
			Tick: func(host.Context, float64) host.Status { return host.Succeeded },
			Finished: func(c host.Context, result host.Status) {
				if effects, offered := c.Host().World().(world.Effects); offered && result == host.Aborted {
					backend.StopAnimation(c.Agent(), effects, playing(c))
				}
			},
			Describe: func(c host.Context) string {
				if c.Running() && c.Number(loops) != 0 {
					return "looping"
				}
				return describeCountdown(c)
			},
		}
	},
}
