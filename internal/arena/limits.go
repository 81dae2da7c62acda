package arena

import (
	"math"

	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/fault"
)

// Bounds on what a runaway script can make the arena keep.
const (
	maxSpawnsPerFrame = 10_000
	maxNameBytes      = 128 // of an actor, a class, a tag, a prop or an animation
	maxTagsEach       = 64
	maxTags           = 2_000_000
	maxPropsEach      = 256
	maxProps          = 2_000_000
	maxPropBytes      = 256 << 20
	maxNoises         = 1 << 16
)

// usage counts what actors carry.
type usage struct{ tags, props, propBytes int }

func (h usage) plus(other usage, times int) usage {
	return usage{h.tags + other.tags*times, h.props + other.props*times, h.propBytes + other.propBytes*times}
}

func (h usage) check() error {
	switch {
	case h.tags > maxTags:
		return fault.New("limit", "all actors together can have at most %d tags", maxTags)
	case h.props > maxProps:
		return fault.New("limit", "all actors together can have at most %d props", maxProps)
	case h.propBytes > maxPropBytes:
		return errPropBytes
	}
	return nil
}

var (
	errTagsEach  = fault.New("limit", "an actor can have at most %d tags", maxTagsEach)
	errPropsEach = fault.New("limit", "an actor can have at most %d props", maxPropsEach)
	errPropBytes = fault.New("limit", "the props of all actors together can hold at most %d MiB", maxPropBytes>>20)
)

func checkName(what, name string) error {
	switch {
	case name == "":
		return fault.New("bad-name", "%s cannot be empty", what)
	case len(name) > maxNameBytes:
		return fault.New("bad-name", "%s can be at most %d bytes long, not %d", what, maxNameBytes, len(name))
	}
	return nil
}

func checkAmount(what string, amount float64) error {
	if !finite(amount) || amount < 0 {
		return fault.New("out-of-range", "%s must be a number of 0 or more, not %v", what, amount)
	}
	return nil
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func finitePoint(p world.Vec) bool { return finite(p.X) && finite(p.Y) }

// MaxActors bounds the actors of an arena.
const MaxActors = 100_000
