package nodes

import (
	"math"

	"github.com/btlua/btlua/host"
)

const drawnOrder = "The order is drawn on entry, weighted by each child's score (1 without one); " +
	"children with a score of 0 or less come last."

var (
	randomSelector = rankedComposite("RandomSelector",
		"Tries its children in a random order until one succeeds. "+drawnOrder, host.Failed, drawRank)
	randomSequence = rankedComposite("RandomSequence",
		"Runs its children in a random order until one fails. "+drawnOrder, host.Succeeded, drawRank)
)

// drawRank lets the children race, each with an exponential delay divided by its
// weight. That gives the odds of drawing them one by one, for the cost of a sort.
func drawRank(c host.Context, child int) rank {
	weight, scored := c.ChildScore(child)
	if !scored {
		weight = 1
	}
	delay := math.Abs(math.Log(1 - c.Random()))
	if weight > 0 {
		return rank{child: child, merit: weight / delay}
	}
	return rank{child: child, last: true, merit: delay}
}
