package nodes

import (
	"fmt"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

var retry = &host.Type{
	Kind: host.Decorator, Name: "Retry", Trusted: true, Modes: neverObserves,
	Doc: "Runs its branch until it succeeds, at most a number of times. The parent sees only the last result.",
	Params: []host.Param{
		{Name: "count", Type: blackboard.Int, Default: blackboard.IntValue(3), Doc: "How many tries, counting the first; there is always at least one."},
	},
	Build: func(args *host.Args) host.Hooks {
		const tries = 0
		count := args.Arg("count")
		if n, written := writtenNumber(count); written && n < 1 {
			args.Errorf(count, `"count" of Retry counts the first try too, so it must be at least 1, not %v; to try for ever, use LoopUntil`, n)
		}
		warnOfRivalLoop(args, count, "Loop", "LoopUntil")
		warnOfHiddenFailure(args, count)
		again := func(c host.Context, result host.Status) bool {
			return result == host.Failed && c.Number(tries) < count.Number(c)
		}
		return host.Hooks{
			Numbers: 1,
			Enter: func(c host.Context) {
				if c.Fresh() {
					c.SetNumber(tries, 0)
				}
				c.SetNumber(tries, c.Number(tries)+1)
			},
			Repeats: again,
			Leave: func(c host.Context, result host.Status) {
				if again(c, result) {
					c.Repeat()
				} else {
					c.SetNumber(tries, 0)
				}
			},
			Describe: func(c host.Context) string {
				if !c.Occupied() || c.Number(tries) == 0 {
					return ""
				}
				return fmt.Sprintf("try %.0f of %.0f", c.Number(tries), max(count.Number(c), 1))
			},
		}
	},
}
