package nodes

import "github.com/btlua/btlua/host"

var loopUntil = &host.Type{
	Kind: host.Decorator, Name: "LoopUntil", Trusted: true, Modes: neverObserves,
	Doc:    "Runs its branch again until it ends with a given result.",
	Params: []host.Param{resultParam("The result that ends the loop.")},
	Build: func(args *host.Args) host.Hooks {
		wanted := args.Arg("result")
		warnOfRivalLoop(args, wanted, "Loop", "Retry")
		again := func(c host.Context, result host.Status) bool {
			return result != host.Aborted && result != resultOf(c, wanted)
		}
		return host.Hooks{
			Repeats: again,
			Leave: func(c host.Context, result host.Status) {
				if c.FirstInSearch() && again(c, result) {
					c.Repeat()
				}
			},
		}
	},
}
