package bindings

import (
	"testing"
)

func TestOnlyDefaultLimitsGrowWithTheCrowd(t *testing.T) {
	var defaults Limits
	for name, c := range map[string]struct{ got, want int64 }{
		"a frame of few":       {frameLimit(defaults, 100), 200_000_000},
		"a frame of many":      {frameLimit(defaults, 100_000), 2_000_000_000},
		"a frame as set":       {frameLimit(Limits{FrameInstructions: 5}, 100_000), 5},
		"kept by few":          {keptLimit(defaults, 100, 28), 97 << 20},
		"kept by many":         {keptLimit(defaults, 100_000, 0), 100_000 << 16},
		"kept by some spawned": {keptLimit(defaults, 1, 9_999), 10_000 << 16},
		"kept by many spawned": {keptLimit(defaults, 0, 1_000_000), 1<<30 + 96<<20},
		"kept as set":          {keptLimit(Limits{KeptBytes: 5}, 100_000, 0), 5 + 100_000<<13},
		"kept per agent":       {keptLimit(Limits{KeptBytesPerAgent: 1 << 20}, 1, 2000), 2097 << 20},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %d, want %d", name, c.got, c.want)
		}
	}
}
