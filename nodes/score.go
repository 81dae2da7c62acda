package nodes

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

var score = &host.Type{
	Kind: host.Decorator, Name: "Score", Trusted: true, Modes: neverObserves,
	Doc:    "Rates its branch for a UtilitySelector, or weights it for a RandomSelector or a RandomSequence.",
	Params: []host.Param{required("value", blackboard.Float, "The score, which is read as the composite is entered, and whenever it scores again.")},
	Build:  func(args *host.Args) host.Hooks { return host.Hooks{Score: args.Arg("value").Number} },
}
