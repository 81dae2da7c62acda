package nodes

import "github.com/btlua/btlua/host"

var blackboardDecorator = &host.Type{
	Kind: host.Decorator, Name: "Blackboard", Trusted: true,
	Doc:    "Tests one key. While it observes, it tests again whenever that key changes.",
	Params: keyTestParams,
	Build: func(args *host.Args) host.Hooks {
		key, notify := args.Arg("key"), args.Arg("notify")
		var reclaims func(host.Context) bool
		if notify.Literal().Text() != "result_change" {
			reclaims = func(c host.Context) bool { return notify.Text(c) == "value_change" }
		}
		return host.Hooks{
			Watch:     []*host.Arg{key},
			Condition: buildKeyTest(args),
			Range:     buildRange(args),
			Reclaims:  reclaims,
			Describe:  describeKey(key),
		}
	},
}
