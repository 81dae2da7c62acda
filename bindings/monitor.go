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

// CodeMonitor is a host.Monitor that also learns what Lua runs, from the loading
// of the files on.
type CodeMonitor interface {
	// Counters is asked once for each function that runs on a host, given the line
	// of each instruction, or 0 if it has none. Each instruction's runs are counted
	// in the slice that it returns, which must be as long as lines.
	Counters(file string, lines []int) []int64
}

// ComparisonMonitor is a CodeMonitor that is also told what scripts compare.
type ComparisonMonitor interface {
	CodeMonitor
	// Compared is given two float64s or two strings.
	Compared(file string, line int, left, right any)
}
