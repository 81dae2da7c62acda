package nodes

import "github.com/btlua/btlua/host"

var chance = &host.Type{
	Kind: host.Decorator, Name: "Chance", Trusted: true, Modes: neverObserves,
	Doc:    "Passes at random. It draws anew each time that it is tested.",
	Params: []host.Param{upTo(1, "probability", 0.5, "How likely it is to pass, from 0 (never) to 1 (always).")},
	Build: func(args *host.Args) host.Hooks {
		probability := args.Arg("probability")
		return host.Hooks{Condition: func(c host.Context) (bool, error) { return c.Random() < probability.Number(c), nil }}
	},
}
