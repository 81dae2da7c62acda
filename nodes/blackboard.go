package nodes

import "github.com/btlua/btlua/host"

var blackboardDecorator = &host.Type{
	Kind: host.Decorator, Name: "Blackboard", Trusted: true,
	Doc:    "Tests one key. While it observes, it tests again whenever that key changes.",
	Params: keyTestParams,
	Build: func(args *host.Args) host.Hooks {
		key, notify := args.Arg("key"), args.Arg("notify")
		return host.Hooks{
			Watch:     []*host.Arg{key},
			Condition: buildKeyTest(args),
			Range:     buildRange(args),
			Reclaims:  func(c host.Context) bool { return notify.Text(c) == "value_change" },
			Describe:  describeKey(key),
		}
	},
}
