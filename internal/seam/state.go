package seam

import (
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/wire"
)

// Moved counts the running agents of a reload or a restore.
type Moved struct {
	// Kept go on from where they were. The others search again, or were removed
	// because their tree is gone.
	Kept, Lost int
}

// Saving writes what may refer to a host's agents and tables.
type Saving[Agent any] interface {
	Agent(w *wire.Writer, a Agent)
	Value(w *wire.Writer, v blackboard.Value) error
}

// Restoring reads what a Saving wrote.
type Restoring[Agent any] interface {
	Agent(r *wire.Reader) Agent
	Value(r *wire.Reader) blackboard.Value
}
