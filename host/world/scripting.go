package world

import "github.com/btlua/btlua/host/blackboard"

// The interfaces in this file are used only by scripts and tools.

// Directory finds actors by name.
type Directory interface {
	// Find returns 0 if no actor has that name.
	Find(name string) ActorID
}

// Tagger lets scripts change an actor's tags.
type Tagger interface {
	AddTag(actor ActorID, tag string) error
	RemoveTag(actor ActorID, tag string)
}

// Placer lets scripts put an actor elsewhere and change its speed.
type Placer interface {
	Teleport(actor ActorID, to Vec) error
	SetSpeed(actor ActorID, speed float64) error
}

// Destroyer lets scripts destroy actors.
type Destroyer interface {
	Destroy(actor ActorID)
}

// Props gives actors named values, which scripts read and write as fields.
type Props interface {
	// Prop returns the unset value for a prop that the actor does not have.
	Prop(actor ActorID, name string) blackboard.Value
	// SetProp removes the prop if the value is unset.
	SetProp(actor ActorID, name string, value blackboard.Value) error
}

// Objects gives the game's own value for an actor, so that scripts can reach the
// fields and methods that the game has exposed.
type Objects interface {
	// Object returns nil if there is none.
	Object(actor ActorID) any
}

// Spawn describes new actors.
type Spawn struct {
	// Name may be empty. With a Count above 1 the world numbers it.
	Name  string
	Class string
	At    Vec
	// Facing is in degrees from +x towards +y.
	Facing float64
	// Speed and Radius are nil for the world's defaults.
	Speed, Radius *float64
	Tags          []string
	Props         []Argument
	// Count is how many to spread over the free places near At; 0 means 1.
	Count int
}

// Spawner lets scripts add actors.
type Spawner interface {
	// Spawn adds all of the actors, or none.
	Spawn(Spawn) ([]ActorID, error)
}
