// Package seam holds what btlua's public packages pass to each other and to the
// tools, and that no game should come to depend on.
package seam

// Key opens the function Internals of a public package. A game cannot import it.
type Key struct{}

const (
	// MaxHz is the highest frame rate that a host takes.
	MaxHz = 10000
	// MaxNameBytes bounds the name of a message, and a tag.
	MaxNameBytes = 1024
	// MaxActors bounds the actors of an arena.
	MaxActors = 100_000
)
