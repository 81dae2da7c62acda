package randmod

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

// maxAgents keeps agents that spawn agents from filling the host.
const maxAgents = 5

// Types returns the Go nodes that the mods use for what Lua cannot do.
func Types() []*host.Type { return []*host.Type{spawner, backwards} }

var spawner = &host.Type{
	Kind: host.Task, Name: "Spawn",
	Params: []host.Param{{Name: "tree", Type: blackboard.String}},
	Build: func(args *host.Args) host.Hooks {
		tree := args.Arg("tree")
		return host.Hooks{Execute: func(c host.Context) host.Status {
			if c.Host().Len() >= maxAgents {
				return host.Failed
			}
			if err := (Input{Action: Spawn, Tree: tree.Text(c)}).Apply(c.Host()); err != nil {
				return c.Error(err)
			}
			return host.Succeeded
		}}
	},
}

// backwards runs all its children, the last one first.
var backwards = &host.Type{
	Kind: host.Composite, Name: "Backwards", Modes: []host.AbortMode{host.AbortNone, host.AbortSelf},
	Build: func(args *host.Args) host.Hooks {
		children := args.Children()
		return host.Hooks{Next: func(_ host.Context, previous int, _ host.Status) int {
			if previous < 0 {
				return children - 1
			}
			return previous - 1
		}}
	},
}
