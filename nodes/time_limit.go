package nodes

import "github.com/btlua/btlua/host"

var timeLimit = &host.Type{
	Kind: host.Decorator, Name: "TimeLimit", Trusted: true, Modes: abortsSelf,
	Doc:    "Gives up its branch, which then counts as failed, once it has run for a time.",
	Params: []host.Param{number("seconds", 5, "How long the branch may run.")},
	Build: func(args *host.Args) host.Hooks {
		const expired = 0
		seconds := args.Arg("seconds")
		const atOnce = "gives up its branch at once; for no limit, remove it"
		warnOfNegative(args, seconds, atOnce)
		warnOfZero(args, seconds, atOnce)
		return host.Hooks{
			Numbers:    1,
			Condition:  func(c host.Context) (bool, error) { return c.Number(expired) == 0, nil },
			Activate:   func(c host.Context) { c.SetNextTickTime(seconds.Number(c)) },
			Deactivate: func(c host.Context) { c.SetNumber(expired, 0) },
			Tick: func(c host.Context, _ float64) host.Status {
				c.SetNumber(expired, 1)
				c.SetNextTickTime(forever)
				c.Signal(host.Interrupt)
				return host.Running
			},
			Describe: func(c host.Context) string {
				switch {
				case c.Number(expired) != 0:
					return "time is up"
				case c.Live():
					return secondsLeft(c.NextTickTime())
				}
				return ""
			},
		}
	},
}
