package nodes

import (
	"fmt"
	"hash/fnv"
	"slices"

	"github.com/btlua/btlua/host"
)

var resumingSequence = &host.Type{
	Kind: host.Composite, Name: "ResumingSequence", Trusted: true, Modes: stepModes,
	Doc: "Runs its children in order until one fails. After an abort it goes on with the child that was cut short; " +
		"after it ends it starts from the first.",
	Params: []host.Param{decoratorScope},
	Build: func(args *host.Args) host.Hooks {
		// The child is kept by name, since a reload may move it. 0 is none.
		const unfinished = 0
		children := args.Children()
		note := func(c host.Context, child int) {
			id := 0.0
			if child >= 0 {
				id = childIDs(c)[child]
			}
			c.SetNumber(unfinished, id)
		}
		noted := func(c host.Context) int { return slices.Index(childIDs(c), c.Number(unfinished)) }
		return host.Hooks{
			Numbers:     1,
			Interrupted: note,
			Next: func(c host.Context, previous int, result host.Status) int {
				next := previous + 1
				if previous < 0 {
					next = max(noted(c), 0)
				}
				if next >= children || previous >= 0 && result == host.Failed {
					next = -1
				}
				note(c, next)
				return next
			},
			Describe: func(c host.Context) string {
				if child := noted(c); child >= 0 {
					return "after an abort, goes on with " + c.Node().Children[child].Label()
				}
				return ""
			},
		}
	},
}

// childIDs gives each child of a composite a number above 0 that depends on what the trace calls it.
func childIDs(c host.Context) []float64 {
	ids := held[[]float64](c.Cache())
	if *ids == nil {
		namesakes := map[string]int{}
		for _, child := range c.Node().Children {
			hash := fnv.New64a()
			fmt.Fprintf(hash, "%d %s", namesakes[child.Label()], child.Label())
			namesakes[child.Label()]++
			*ids = append(*ids, float64(hash.Sum64()>>12+1)) // few enough bits to be exact
		}
	}
	return *ids
}
