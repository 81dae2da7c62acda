package nodes

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/ast"
)

var sendMessage = &host.Type{
	Kind: host.Task, Name: "SendMessage",
	Doc: "Sends a message, which arrives as the next frame begins, and succeeds. It fails if `to` is unset or has no agent.",
	Params: []host.Param{
		optional("to", blackboard.Actor, "The actor whose agent gets the message; the agent itself if left out."),
		required("message", blackboard.String, "The message's name."),
		optional("payload", blackboard.Any, "A value to send with it."),
	},
	Build: func(args *host.Args) host.Hooks {
		to, message, payload := args.Arg("to"), args.Arg("message"), args.Arg("payload")
		if len(message.Literal().Text()) > ast.MaxNameBytes {
			args.Errorf(message, "the name of a message has at most %d bytes", ast.MaxNameBytes)
		}
		return host.Hooks{
			Sends: message,
			Execute: func(c host.Context) host.Status {
				receiver := c.Agent()
				if to.Given {
					receiver = c.Host().AgentOf(to.Value(c).Actor())
				}
				if receiver == nil {
					return host.Failed
				}
				return outcome(c, receiver.Send(message.Text(c), payload.Value(c)))
			},
		}
	},
}
