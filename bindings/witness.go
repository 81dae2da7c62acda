package bindings

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

func followerFor(witness host.Witness) *sandbox.Follower {
	switch w := witness.(type) {
	case ComparisonWitness:
		return &sandbox.Follower{Counters: w.Counters, Compared: w.Compared}
	case CodeWitness:
		return &sandbox.Follower{Counters: w.Counters}
	}
	return nil
}
