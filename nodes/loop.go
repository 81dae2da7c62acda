package nodes

import (
	"fmt"
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

var loop = &host.Type{
	Kind: host.Decorator, Name: "Loop", Trusted: true, Modes: neverObserves,
	Doc: "Runs its branch several times, whether it succeeds or fails, unless told to stop on a failure. The parent sees only the last result.",
	Params: []host.Param{
		{Name: "count", Type: blackboard.Int, Default: blackboard.IntValue(3), Doc: "How many runs; there is always at least one."},
		flag("infinite", false, "Go on for ever, or until the timeout."),
		number("timeout", -1, "Seconds after which an infinite loop begins its last run; negative for none."),
		flag("stop_on_failure", false, "End the loop, which then fails, as soon as a run fails."),
	},
	Build: func(args *host.Args) host.Hooks {
		const runsLeft, began = 0, 1
		count, infinite, timeout := args.Arg("count"), args.Arg("infinite"), args.Arg("timeout")
		stopOnFailure := args.Arg("stop_on_failure")
		warnOfLoopNumbers(args)
		warnOfRivalLoop(args, count, "LoopUntil", "Retry")
		if stopOnFailure.Key != nil || stopOnFailure.Literal().Bool() {
			warnOfHiddenFailure(args, stopOnFailure)
		}
		hooks := host.Hooks{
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
		if mayBeTrue(stopOnFailure) {
			hooks.Leave = func(c host.Context, result host.Status) {
				if result == host.Failed && stopOnFailure.Bool(c) {
					c.CancelRepeat()
				}
			}
		} else if infinite.Literal().Bool() && timeout.Literal().Number() < 0 {
			hooks.Outcome = host.NeverEnds
		}
		return hooks
	},
}

func warnOfLoopNumbers(args *host.Args) {
	count, timeout := args.Arg("count"), args.Arg("timeout")
	if mayBeTrue(args.Arg("infinite")) {
		warnOfZero(args, timeout, "runs its branch only once; for no timeout, leave it out")
		return
	}
	const once = "runs its branch once; to go on for ever, write infinite = true"
	warnOfNegative(args, count, once)
	warnOfZero(args, count, once)
	if timeout.Key != nil || timeout.Literal().Number() > 0 {
		args.Warnf(timeout, "only an infinite Loop has a timeout; add infinite = true, or use a TimeLimit")
	}
}

// warnOfHiddenFailure is for a decorator that acts on a failure, which an earlier one may take away.
func warnOfHiddenFailure(args *host.Args, at *host.Arg) {
	n := args.Node()
	if slices.ContainsFunc(n.Parent.Decorators, func(d *host.Node) bool { return d.Type == forceSuccess }) {
		args.Warnf(at, "%s never sees a failure, since the ForceSuccess before it has changed the result; put ForceSuccess after it", n.TypeName)
	}
}

// warnOfRivalLoop looks among the earlier decorators of a branch for some built-in types.
// Each would repeat the branch when the other had ended its loop.
func warnOfRivalLoop(args *host.Args, at *host.Arg, rivals ...string) {
	n := args.Node()
	for _, other := range n.Parent.Decorators {
		if other.Type.Mod == "" && slices.Contains(rivals, other.Type.Name) {
			args.Warnf(at, "%s and %s are on one branch, where neither can end the other's loop; "+
				"keep one, or put one on a Sequence around the branch", other.TypeName, n.TypeName)
			return
		}
	}
}
