package nodes

import (
	"strconv"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

var waitForMessage = &host.Type{
	Kind: host.Task, Name: "WaitForMessage", Trusted: true,
	Doc: "Waits for a message to the agent, and succeeds. One that came before the task began does not count.",
	Params: []host.Param{
		required("message", blackboard.String, "The message's name."),
		optionalKey("into", blackboard.Any, "The key for the payload. A message without one clears it."),
		number("timeout", -1, "Seconds after which the task fails; below 0 it waits for ever."),
	},
	Build: func(args *host.Args) host.Hooks {
		const deadline = 0
		message, into, timeout := args.Arg("message"), args.Arg("into"), args.Arg("timeout")
		warnOfZero(args, timeout, "fails at once; to wait for ever, leave the timeout out")
		return host.Hooks{
			Hears:   message,
			Numbers: 1,
			Execute: func(c host.Context) host.Status {
				var due host.Deadline
				if seconds := timeout.Number(c); seconds >= 0 {
					due = c.Countdown(seconds)
				}
				c.SetAlarm(due)
				c.SetNumber(deadline, float64(due))
				return host.Running
			},
			Alarm: func(host.Context) host.Status { return host.Failed },
			Message: func(c host.Context, name string, payload blackboard.Value) host.Status {
				switch {
				case name != message.Text(c):
					return host.Running
				case into.Given:
					return outcome(c, into.Set(c, payload))
				}
				return host.Succeeded
			},
			Describe: func(c host.Context) string {
				if !c.Running() {
					return ""
				}
				text := "waits for " + strconv.Quote(message.Text(c))
				if due := host.Deadline(c.Number(deadline)); due != 0 {
					text += ", " + secondsLeft(c.Remaining(due))
				}
				return text
			},
		}
	},
}
