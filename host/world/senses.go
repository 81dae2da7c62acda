package world

// Vision tells what can be seen.
type Vision interface {
	// CanSee tells whether nothing blocks the line between two points.
	CanSee(from, to Vec) bool
}

// Proximity finds actors by where they are.
type Proximity interface {
	// Near appends the actors within radius of a point to found, nearest first, and
	// of two equally near, the lower id first.
	Near(at Vec, radius float64, found []ActorID) []ActorID
}

// NoiseID numbers noises from 1, in the order in which they are made. It stays
// below 2^53.
type NoiseID uint64

// Noise is something to hear.
type Noise struct {
	// By is the actor that made it, which does not hear it; or 0.
	By ActorID
	At Vec
	// Loudness is 1 for a noise that carries over a listener's whole range, and less
	// for one that carries over that part of it.
	Loudness float64
}

// Hearing remembers recent noises.
type Hearing interface {
	// LatestNoise returns the number of the last noise made anywhere, or 0.
	LatestNoise() NoiseID
	// Hear returns the last noise after a given one that reaches a listener whose
	// ears have a range in metres.
	Hear(listener ActorID, reach float64, after NoiseID) (Noise, bool)
}

// Effects makes noises and plays sounds and animations.
type Effects interface {
	MakeNoise(Noise)
	PlaySound(pawn ActorID, sound string)
	// PlayAnimation returns the animation's length, or false if it is unknown.
	PlayAnimation(pawn ActorID, animation string, looping bool) (seconds float64, known bool)
	StopAnimation(pawn ActorID, animation string)
}
