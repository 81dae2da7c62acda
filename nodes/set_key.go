package nodes

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

var setKey = &host.Type{
	Kind: host.Task, Name: "SetKey", Trusted: true,
	Doc: "Writes or clears a key, and succeeds.",
	Params: []host.Param{
		key("key", blackboard.Any, "The key to write."),
		optional("value", blackboard.Any, "What to write. Without it, or if it reads an unset key, the key is cleared."),
	},
	Build: func(args *host.Args) host.Hooks {
		key, value := args.Arg("key"), args.Arg("value")
		args.Conform(value, key.Key)
		return host.Hooks{
			Outcome: succeedsWithLiteral(value),
			Execute: func(c host.Context) host.Status { return outcome(c, key.Set(c, value.Value(c))) },
		}
	},
}
