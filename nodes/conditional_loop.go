package nodes

import "github.com/btlua/btlua/host"

var conditionalLoop = &host.Type{
	Kind: host.Decorator, Name: "ConditionalLoop", Trusted: true, Modes: neverObserves,
	Doc:    "Runs its branch once, and again for as long as a test of one key passes when the branch ends.",
	Params: keyTestParams,
	Build: func(args *host.Args) host.Hooks {
		test, inverted := buildKeyTest(args), args.Inverted()
		again := func(c host.Context, result host.Status) bool {
			pass, _ := test(c)
			return result != host.Aborted && pass != inverted
		}
		return host.Hooks{
			Repeats: again,
			Leave: func(c host.Context, result host.Status) {
				if c.FirstInSearch() && again(c, result) {
					c.Repeat()
				}
			},
			Describe: describeKey(args.Arg("key")),
		}
	},
}
