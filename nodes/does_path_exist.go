package nodes

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
)

var pathKinds = map[string]world.PathKind{"path": world.AnyPath, "straight": world.StraightPath, "hierarchical": world.RoughPath}

var doesPathExist = &host.Type{
	Kind: host.Decorator, Name: "DoesPathExist", Modes: neverObserves,
	Doc: "Passes if a complete path joins two places.",
	Params: []host.Param{
		optional("from", blackboard.Place, "Where the path begins; the pawn if left out."),
		required("to", blackboard.Place, "Where the path ends."),
		choice("query", "With straight, the straight line must be walkable. With hierarchical, the world may answer from its connected regions alone.",
			"path", "straight", "hierarchical"),
		optional("filter", blackboard.String, "A set of movement rules that the world defines, such as the arena's \"flying\"."),
	},
	Build: func(args *host.Args) host.Hooks {
		from, to, query, filter := args.Arg("from"), args.Arg("to"), args.Arg("query"), args.Arg("filter")
		return host.Hooks{Condition: func(c host.Context) (bool, error) {
			paths, err := need[world.Paths](c)
			if err != nil {
				return false, err
			}
			start, end, err := locateBoth(c, from, to)
			if err != nil || !start.found || !end.found {
				return false, err
			}
			return paths.PathExists(start.Point, end.Point, pathKinds[query.Text(c)], filter.Text(c))
		}}
	},
}
