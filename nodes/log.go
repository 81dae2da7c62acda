package nodes

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

var log = &host.Type{
	Kind: host.Task, Name: "Log", Trusted: true,
	Doc:    "Writes a log event, and succeeds.",
	Params: []host.Param{required("text", blackboard.Any, "What to write: a literal, or the value of a key.")},
	Build: func(args *host.Args) host.Hooks {
		text := args.Arg("text")
		return host.Hooks{Outcome: host.AlwaysSucceeds, Execute: func(c host.Context) host.Status {
			if c.Logs() {
				c.Log(show(c, text.Value(c)))
			}
			return host.Succeeded
		}}
	},
}

// show gives a value as text, an actor by its name.
func show(c host.Context, v blackboard.Value) string {
	if v.Type() == blackboard.Actor {
		return c.Host().ActorName(v.Actor())
	}
	return v.String()
}
