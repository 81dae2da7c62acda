package nodes

import "github.com/btlua/btlua/host"

var invert = &host.Type{
	Kind: host.Decorator, Name: "Invert", Trusted: true, Modes: neverObserves,
	Doc: "Swaps its branch's succeeded and failed. A branch that another decorator refuses has failed, and so succeeds.",
	Build: func(*host.Args) host.Hooks {
		return host.Hooks{Process: func(_ host.Context, result host.Status) host.Status {
			if result == host.Succeeded {
				return host.Failed
			}
			return host.Succeeded
		}}
	},
}
