// Package world says what nodes and scripts ask of a game. A world is any value
// that has some of these interfaces; a node that lacks one reports an error. No
// interface here will ever gain a method: a new ability is a new interface.
//
// Units are metres, seconds and degrees. A method that is given an actor which
// does not exist must do nothing, and must not panic.
package world

import "github.com/btlua/btlua/host/blackboard"

type (
	// ActorID names an actor. It is never 0, and is never given to a second actor.
	ActorID = blackboard.ActorID
	// Vec is a point or a direction.
	Vec = blackboard.Vec
)

// Actor is how an actor stands at this moment.
type Actor struct {
	Name     string
	Class    string
	Position Vec
	// Forward is the way that the actor faces, with a length of 1.
	Forward Vec
	Radius  float64
	// Speed is how fast the actor goes when it moves.
	Speed float64
	// Tags are dotted names. The caller neither changes nor keeps the slice.
	Tags []string
}

// Place is an actor or, if that is 0, a point.
type Place struct {
	Actor ActorID
	// Point is also where the actor was when the Place was made.
	Point Vec
}

// Actors is what nearly every node needs of a world.
type Actors interface {
	// Actor returns false if the actor does not exist, or no longer does.
	Actor(id ActorID) (Actor, bool)
}

// Classes knows which class derives from which. Without it, an actor is only of
// its own class.
type Classes interface {
	// Derives tells whether class is ancestor, or descends from it.
	Derives(class, ancestor string) bool
}

// ClassChecker is a world that knows all of its classes, so that a test for a
// misspelt one can warn.
type ClassChecker interface {
	// CheckClass returns an error, in words for a mod's author, if there is no such class.
	CheckClass(class string) error
}

// Classed is for a game's value in an object key that has a class.
type Classed interface {
	Class() string
}

// Stepper is a world that the host drives. A game that has its own loop does not
// need it.
type Stepper interface {
	// Step is called as each frame begins, before any agent's turn.
	Step(dt float64)
}

// Notifier is a world that says when things end, so that agents can sleep until
// then. Without it they ask in every frame.
type Notifier interface {
	// Notify is called once, as the host is made. From then on the world must tell
	// the listener of every such ending.
	Notify(Listener)
}

// Listener is how a world tells the host its news. A world may call it at any time on the host's
// goroutine, also from within its own methods.
type Listener interface {
	// Wake says that a move or a query of the pawn has ended, for whatever reason.
	Wake(pawn ActorID)
	// Destroyed says that an actor no longer exists. Its agent is removed, and keys
	// that hold it are cleared. Nodes may call the world before it returns.
	Destroyed(actor ActorID)
}

// Meter counts a world's work, so that a script is charged for what it asks, and what agents ask
// counts against WorkPerFrame.
type Meter interface {
	// Work returns a running total, in units of about 100 ns. It must be counted,
	// not timed.
	Work() int64
}
