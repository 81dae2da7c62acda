package nodes

import (
	"fmt"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

var loop = &host.Type{
	Kind: host.Decorator, Name: "Loop", Trusted: true, Modes: neverObserves,
	Doc: "Runs its branch several times, whether it succeeds or fails. The parent sees only the last result.",
	Params: []host.Param{
		{Name: "count", Type: blackboard.Int, Default: blackboard.IntValue(3), Doc: "How many runs; there is always at least one."},
		flag("infinite", false, "Go on for ever, or until the timeout."),
		number("timeout", -1, "Seconds after which an infinite loop begins its last run; negative for none."),
	},
	Build: func(args *host.Args) host.Hooks {
		const runsLeft, began = 0, 1
		count, infinite, timeout := args.Arg("count"), args.Arg("infinite"), args.Arg("timeout")
		ends := host.Unforeseen
		if infinite.Literal().Bool() && timeout.Literal().Number() < 0 {
			ends = host.NeverEnds
		}
		return host.Hooks{
			Outcome: ends,
			Numbers: 2,
			Enter: func(c host.Context) {
				if c.Fresh() {
					c.SetNumber(runsLeft, count.Number(c))
					c.SetNumber(began, c.Time())
				}
				c.SetNumber(runsLeft, c.Number(runsLeft)-1)
				again := c.Number(runsLeft) > 0
				if infinite.Bool(c) {
					// A second entry in one search means that the branch has nothing to run.
					limit := timeout.Number(c)
					again = c.FirstInSearch() && (limit < 0 || c.Time()-c.Number(began) < limit-host.Tolerance)
				}
				if again {
					c.Repeat()
				}
			},
			Describe: func(c host.Context) string {
				if infinite.Bool(c) || !c.Occupied() {
					return ""
				}
				return fmt.Sprintf("%.0f more after this run", max(c.Number(runsLeft), 0))
			},
		}
	},
}
