package arena

import (
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/seam"
	"github.com/btlua/btlua/internal/wire"
)

// Internals opens an arena to btlua's other packages. It is not for games, and may change.
func Internals(seam.Key) internals { return internals{} } //nolint:revive // the type stays out of the documentation

type internals struct{}

func (internals) Populate(a *Arena, spawns []world.Spawn) ([][]world.ActorID, []refusal) {
	return a.populate(spawns)
}

func (internals) Save(w *wire.Writer, a *Arena, value func(*wire.Writer, blackboard.Value) error) error {
	return save(w, a, value)
}

func (internals) ReadSetup(r *wire.Reader, known []*Map) Setup { return readSetup(r, known) }

func (internals) Restore(r *wire.Reader, into *Arena, setup Setup, value func(*wire.Reader) blackboard.Value) {
	restore(r, into, setup, value)
}
