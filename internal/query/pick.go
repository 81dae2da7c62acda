package query

import (
	"math"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/world"
)

var modes = []string{"best", "random_best_5", "random_best_25"}

// margins gives the part of the best score by which a random pick may fall short.
var margins = map[string]float64{"random_best_5": 0.05, "random_best_25": 0.25}

// pick chooses among items, of which there is at least one. Of equals, the best is
// the first.
func pick(c host.Context, items []world.Item, mode string) world.Place {
	best := items[0]
	for _, item := range items {
		if item.Score > best.Score {
			best = item
		}
	}
	margin, random := margins[mode]
	if !random {
		return best.Place
	}
	enough := best.Score - float64(math.Abs(best.Score)*margin)
	count := 0
	for _, item := range items {
		if item.Score >= enough {
			count++
		}
	}
	skip := int(c.Random() * float64(count))
	for _, item := range items {
		if item.Score >= enough {
			if skip == 0 {
				return item.Place
			}
			skip--
		}
	}
	return best.Place // a game has given scores that are not finite
}
