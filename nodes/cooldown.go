package nodes

import (
	"fmt"

	"github.com/btlua/btlua/host"
)

var cooldownModes = []host.AbortMode{host.AbortNone, host.AbortLowerPriority}

var cooldown = &host.Type{
	Kind: host.Decorator, Name: "Cooldown", Trusted: true, Modes: cooldownModes,
	Doc:    "Refuses its branch for a time after it was last left. While it observes, it claims the branch when the time is up.",
	Params: []host.Param{number("seconds", 5, "How long the branch must rest.")},
	Build: func(args *host.Args) host.Hooks {
		const wasLeft, leftAt = cooldownNumbers, cooldownNumbers + 1
		seconds := args.Arg("seconds")
		warnOfNegative(args, seconds, "never refuses its branch; to run that only once, give a very long time, such as 1e9")
		hooks := coolingHooks(
			func(c host.Context) float64 {
				if c.Number(wasLeft) == 0 {
					return 0
				}
				return c.Number(leftAt) + seconds.Number(c)
			},
			func(c host.Context) {
				c.SetNumber(wasLeft, 1)
				c.SetNumber(leftAt, c.Time())
			},
		)
		hooks.Numbers += 2
		return hooks
	},
}

// The numbers that every cooldown keeps.
const (
	hasClaimed = iota
	cooldownNumbers
)

// coolingHooks makes a decorator that passes from the time that end gives. start
// is called when its branch is left.
func coolingHooks(end func(host.Context) float64, start func(host.Context)) host.Hooks {
	over := func(c host.Context) bool { return c.Time() >= end(c)-host.Tolerance }
	return backend.PollsOnlyArgs(host.Hooks{
		Numbers:   cooldownNumbers,
		Condition: func(c host.Context) (bool, error) { return over(c), nil },
		Leave: func(c host.Context, _ host.Status) {
			c.SetNumber(hasClaimed, 0)
			start(c)
		},
		Poll: func(c host.Context) {
			if c.Number(hasClaimed) == 0 && over(c) {
				c.SetNumber(hasClaimed, 1)
				c.Signal(host.Interrupt)
			}
		},
		IdleUntil: func(c host.Context) float64 {
			if c.Number(hasClaimed) != 0 {
				return forever
			}
			return end(c)
		},
		Describe: func(c host.Context) string {
			if over(c) {
				return "ready"
			}
			return secondsLeft(end(c) - c.Time())
		},
	})
}

func secondsLeft(seconds float64) string { return fmt.Sprintf("%.2f s left", seconds) }
