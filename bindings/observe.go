package bindings

import (
	"fmt"
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/fault"
)

// Raised is an event as it is raised, before any handler has run.
type Raised struct {
	Name string
	// Mod is that of the class or the handler that raises it, or empty for the game.
	Mod string
	// Agent is 0 if it is raised in no agent's turn.
	Agent int
	// Payload writes the payload on one line. It must not be kept.
	Payload func() string
	// handlers are those that are about to run.
	handlers []*class
}

// HandledBy names the mods that have a handler for the event.
func (r Raised) HandledBy() (mods []string) {
	for _, c := range r.handlers {
		if !c.quarantined() {
			mods = append(mods, c.mod.name)
		}
	}
	return slices.Compact(mods)
}

type eventObserverKey struct{}

// ObserveEvents has a tool told of what scripts and the game raise, until it is called with nil.
// The observer must not change the host.
func ObserveEvents(h *host.Host, observer func(Raised)) {
	backend.SetExtension(h, eventObserverKey{}, observer)
}

func (rt *runtime) eventObserver() func(Raised) {
	observer, _ := backend.Extension(rt.host, eventObserverKey{}).(func(Raised))
	return observer
}

func showPayload(payload blackboard.Value) string {
	switch size := payload.Size(); {
	case !payload.IsSet():
		return "{}"
	case size > 8*maxShownBytes:
		return fmt.Sprintf("(about %d kB)", size>>10)
	}
	return fault.Clip(payload.String(), maxShownBytes)
}

// FunctionOf names the game's function that a script has called, or gives "".
func FunctionOf(caller host.Caller) string {
	if g, ok := caller.(*gameCall); ok {
		return g.function
	}
	return ""
}
