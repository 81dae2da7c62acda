package bindings

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/sandbox"
	"github.com/btlua/btlua/internal/script"
	"github.com/btlua/btlua/internal/seam"
)

func followerFor(witness seam.Witness[*host.Node, host.Status]) *sandbox.Follower {
	switch w := witness.(type) {
	case script.ComparisonWitness:
		return &sandbox.Follower{Counters: w.Counters, Compared: w.Compared}
	case script.CodeWitness:
		return &sandbox.Follower{Counters: w.Counters}
	}
	return nil
}
