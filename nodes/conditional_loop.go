package nodes

import "github.com/btlua/btlua/host"

var conditionalLoop = &host.Type{
	Kind: host.Decorator, Name: "ConditionalLoop", Trusted: true, Modes: neverObserves,
	Doc:    "Runs its branch once, and again for as long as a test of one key passes when the branch ends.",
	Params: keyTestParams,
	Build: func(args *host.Args) host.Hooks {
		test, inverted := buildKeyTest(args), args.Inverted()
		return host.Hooks{
			Leave: func(c host.Context, result host.Status) {
				if !c.FirstInSearch() || result == host.Aborted {
					return
				}
				if pass, _ := test(c); pass != inverted {
					c.Repeat()
				}
			},
			Describe: describeKey(args.Arg("key")),
		}
	},
}
