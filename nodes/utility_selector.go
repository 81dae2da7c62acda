package nodes

import "github.com/btlua/btlua/host"

var utilitySelector = rankedComposite("UtilitySelector",
	"Tries its children from the highest score down until one succeeds. Scores are taken on entry; "+
		"a child without one counts as 0, and ties keep the written order.",
	host.Failed,
	func(c host.Context, child int) rank {
		merit, _ := c.ChildScore(child)
		return rank{child: child, merit: merit}
	})
