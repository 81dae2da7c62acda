package nodes

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

var onMessage = &host.Type{
	Kind: host.Service, Name: "OnMessage", Trusted: true,
	Doc: "Writes the payload of each message of one name to a key, as the message arrives. It never ticks.",
	Params: []host.Param{
		required("message", blackboard.String, "The message's name."),
		key("into", blackboard.Any, "The key for the payload. A message without one clears it."),
	},
	Build: func(args *host.Args) host.Hooks {
		message, into := args.Arg("message"), args.Arg("into")
		return host.Hooks{
			Hears: message,
			Message: func(c host.Context, name string, payload blackboard.Value) host.Status {
				if name == message.Text(c) {
					report(c, into.Set(c, payload))
				}
				return host.Running
			},
			Describe: describeKey(into),
		}
	},
}
