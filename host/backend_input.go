package host

import (
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/host/world"
)

// InputKind says what was done to a host from outside. Recordings hold these numbers.
type InputKind uint8

// The kinds of input, with the fields of Input that each uses.
const (
	InputWrite    InputKind = iota // Name, Value
	InputSpawn                     // Mod, Tree, On (once), Pawn, Keys
	InputSend                      // Name, Value
	InputStop                      //
	InputRemove                    //
	InputRestart                   //
	InputRun                       // Mod, Tree, On (once)
	InputPause                     //
	InputResume                    //
	InputSubtree                   // Name (the tag), Mod, Tree
	InputSlowdown                  // Number
	InputTraced                    // On
	InputFinish                    // Node, Number (the result)
	InputSignal                    // Node, Number
	InputNextTick                  // Node, Number
	InputEvent                     // Event
)

// Input is something that a game did to a host, and that neither the agents nor the
// world's step would do again by themselves.
type Input struct {
	Kind  InputKind
	Agent int
	// Node is a position among all the agent's nodes.
	Node            int
	Name, Mod, Tree string
	Value           blackboard.Value
	Number          int64
	On              bool
	Pawn            world.ActorID
	Keys            []KeyValue
	Event           *trace.Event
}
