package nodes

import (
	"cmp"
	"slices"

	"github.com/btlua/btlua/host"
)

// rank places one child in the order of a composite's run.
type rank struct {
	child int
	// last puts the child behind the others, whatever its merit.
	last  bool
	merit float64
}

func (a rank) compare(b rank) int {
	return cmp.Or(cmp.Compare(asNumber(a.last), asNumber(b.last)), cmp.Compare(b.merit, a.merit), a.child-b.child)
}

// rankedComposite makes a composite that ranks its children on entry, and runs
// them in that order for as long as they end with goesOn.
func rankedComposite(name, doc string, goesOn host.Status, rankOf func(c host.Context, child int) rank) *host.Type {
	return &host.Type{
		Kind: host.Composite, Name: name, Doc: doc, Trusted: true,
		Modes:  stepModes,
		Params: []host.Param{decoratorScope},
		Build: func(args *host.Args) host.Hooks {
			children := args.Children()
			return host.Hooks{
				Numbers: children + 1,
				Enter:   func(c host.Context) { chainChildren(c, 0, children, rankOf) },
				Next: func(c host.Context, previous int, result host.Status) int {
					if previous >= 0 && (result == host.Failed) != (goesOn == host.Failed) {
						return -1
					}
					return following(c, 0, previous)
				},
			}
		},
	}
}

// following returns the child after another in a chain, or with -1 the first. It is -1 at the end.
func following(c host.Context, chain, child int) int { return int(c.Number(chain+child+1)) - 1 }

// chainChildren keeps an order in children+1 numbers from chain on, so that a step costs no
// search: number i+1 holds 1 + the child after child i, and 0 at the end.
func chainChildren(c host.Context, chain, children int, rankOf func(host.Context, int) rank) {
	// The scratch is taken out while in use, since a script's score may bring
	// another agent to this node.
	scratch := held[[]rank](c.Cache())
	ranks := (*scratch)[:0]
	*scratch = nil
	for child := range children {
		ranks = append(ranks, rankOf(c, child))
	}
	slices.SortFunc(ranks, rank.compare)
	link := chain
	for _, r := range ranks {
		c.SetNumber(link, float64(r.child+1))
		link = chain + r.child + 1
	}
	c.SetNumber(link, 0)
	*scratch = ranks
}
