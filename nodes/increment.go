package nodes

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

var increment = &host.Type{
	Kind: host.Task, Name: "Increment", Trusted: true,
	Doc: "Adds to a numeric key, and succeeds.",
	Params: []host.Param{
		key("key", blackboard.Number, "The key to change."),
		number("by", 1, "What to add; negative counts down. For an int key it must be whole."),
	},
	Build: func(args *host.Args) host.Hooks {
		key, by := args.Arg("key"), args.Arg("by")
		if by.Key == nil {
			args.Conform(by, key.Key)
		}
		return host.Hooks{Outcome: succeedsWithLiteral(by), Execute: func(c host.Context) host.Status {
			return outcome(c, key.SetNumber(c, key.Number(c)+by.Number(c)))
		}}
	},
}
