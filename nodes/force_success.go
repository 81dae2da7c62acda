package nodes

import "github.com/btlua/btlua/host"

var forceSuccess = &host.Type{
	Kind: host.Decorator, Name: "ForceSuccess", Trusted: true, Modes: neverObserves,
	Doc: "Makes its branch count as succeeded, even if it failed or another decorator refused it.",
	Build: func(*host.Args) host.Hooks {
		return host.Hooks{
			Outcome: host.AlwaysSucceeds,
			Process: func(host.Context, host.Status) host.Status { return host.Succeeded },
		}
	},
}
