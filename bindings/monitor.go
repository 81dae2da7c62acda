package bindings

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

func followerFor(monitor host.Monitor) *sandbox.Follower {
	switch w := monitor.(type) {
	case ComparisonMonitor:
		return &sandbox.Follower{Counters: w.Counters, Compared: w.Compared}
	case CodeMonitor:
		return &sandbox.Follower{Counters: w.Counters}
	}
	return nil
}
