package nodes

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

var waitDeviation = amount("deviation", 0, "Seconds by which each wait may be longer or shorter.")

var wait = &host.Type{
	Kind: host.Task, Name: "Wait", Trusted: true,
	Doc:    "Waits, and succeeds.",
	Params: []host.Param{number("seconds", 5, "How long; with 0 or less it ends in the frame in which it starts."), waitDeviation},
	Build: func(args *host.Args) host.Hooks {
		warnOfNegative(args, args.Arg("seconds"), "ends at once; to wait for ever, give it a Loop with infinite = true")
		return waitHooks(args.Arg("seconds"), args.Arg("deviation"))
	},
}

var waitBlackboardTime = &host.Type{
	Kind: host.Task, Name: "WaitBlackboardTime", Trusted: true,
	Doc:    "Waits for as many seconds as a key holds at the start, and succeeds.",
	Params: []host.Param{key("key", blackboard.Number, "The key with the seconds."), waitDeviation},
	Build:  func(args *host.Args) host.Hooks { return waitHooks(args.Arg("key"), args.Arg("deviation")) },
}

func waitHooks(seconds, deviation *host.Arg) host.Hooks {
	return host.Hooks{
		Outcome: host.AlwaysSucceeds,
		Execute: func(c host.Context) host.Status {
			c.SetNextTickTime(c.Deviate(seconds.Number(c), deviation.Number(c)))
			return host.Running
		},
		Tick:     func(host.Context, float64) host.Status { return host.Succeeded },
		Describe: describeCountdown,
	}
}

func describeCountdown(c host.Context) string {
	if !c.Running() {
		return ""
	}
	return secondsLeft(c.NextTickTime())
}
