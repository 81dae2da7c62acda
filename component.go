package btlua

import (
	"reflect"

	"github.com/btlua/btlua/bindings"
	"github.com/btlua/btlua/host/diag"
)

// Component gives actors a field for one kind of a game's components, as in pawn.health.hp.
// find returns an actor's component, or nil if it has none. W is the type of the world.
//
// It is called at each access, so the game may move its storage while scripts keep pawn.health.
// Scripts see T's fields that have a btlua tag, and the methods that [Expose] names for *T.
// If T is a vector, a number or the like, they read and set it whole.
func Component[W, T any](name string, find func(world W, id ActorID) *T) Option {
	return func(s *settings) {
		if find == nil {
			s.faults.Errorf("bad-option", diag.Pos{}, "the component %q has no function to find it", name)
		}
		s.scripts.Components = append(s.scripts.Components, bindings.Component{
			Name: name, Type: reflect.TypeFor[*T](), World: reflect.TypeFor[W](),
			Find: func(world any, id ActorID) (component any, fits bool) {
				w, fits := world.(W)
				if !fits {
					return nil, false
				}
				if found := find(w, id); found != nil {
					return found, true
				}
				return nil, true
			},
		})
	}
}
