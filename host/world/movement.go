package world

// MoveID names one move. It is never 0.
type MoveID uint32

// Move is an order to go somewhere.
type Move struct {
	// To is followed as it moves, if it is an actor.
	To Place
	// Within is how near the pawn's centre must come to the goal's to have arrived.
	Within float64
	// Straight goes in a line, without finding a path.
	Straight bool
	// Partial approaches a goal that cannot be reached as nearly as possible, and
	// counts that as arriving.
	Partial bool
}

// MoveStatus is how a move stands.
type MoveStatus uint8

// A move fails if it is blocked, cancelled or replaced, or its goal is an actor that is gone.
const (
	Moving MoveStatus = iota
	Arrived
	MoveFailed
)

// Movement moves pawns. A pawn has one move at a time.
type Movement interface {
	// BeginMove replaces the pawn's move. It returns 0, and changes nothing, if the
	// move cannot begin.
	BeginMove(pawn ActorID, move Move) MoveID
	// MoveStatus gives MoveFailed for any move but the pawn's latest.
	MoveStatus(pawn ActorID, move MoveID) MoveStatus
	// CancelMove does nothing unless that move is under way.
	CancelMove(pawn ActorID, move MoveID)
}

// PathKind says what counts as a way between two points.
type PathKind uint8

// The kinds of path.
const (
	// AnyPath is a complete path.
	AnyPath PathKind = iota
	// StraightPath is a straight line that can be walked.
	StraightPath
	// RoughPath may be answered from the world's connected regions alone.
	RoughPath
)

// Paths tells whether places are joined.
type Paths interface {
	// PathExists takes the name of a set of movement rules as filter, or "". One
	// that the world does not know is an error.
	PathExists(from, to Vec, kind PathKind, filter string) (bool, error)
}

// Distances measures paths.
type Distances interface {
	// PathLength returns false if there is no path.
	PathLength(from, to Vec) (float64, bool)
}

// Ground tells where a pawn can stand, so that queries offer only such places.
type Ground interface {
	Walkable(at Vec) bool
}

// Flat is a world in which a pawn that stands below a point has reached it.
type Flat interface {
	// IgnoresHeights has nodes and queries measure distances on the ground, if it is true.
	IgnoresHeights() bool
}

// Pauser holds the pawns of paused agents. In a world that is none, the host cancels what
// built-in nodes and scripts have ordered as a pause begins, and orders it again as that ends.
type Pauser interface {
	// PausePawn holds a pawn's move, turn and animation where they are, also those that
	// begin meanwhile, or lets them go on. A restore tells of every pawn anew.
	PausePawn(pawn ActorID, paused bool)
}

// FocusSlot is one of the two things that a pawn can turn towards.
type FocusSlot uint8

// TaskFocus overrides DefaultFocus.
const (
	DefaultFocus FocusSlot = iota
	TaskFocus
)

// FocusID names one setting of a focus. It is never 0.
type FocusID uint32

// Focus turns pawns towards places.
type Focus interface {
	SetFocus(pawn ActorID, slot FocusSlot, at Place) FocusID
	// ClearFocus does nothing if the slot has been set again since.
	ClearFocus(pawn ActorID, slot FocusSlot, focus FocusID)
}
