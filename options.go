package btlua

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/btlua/btlua/bindings"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
)

// An Option adds something of the game's to the mods that are loaded. A mistake in
// one is reported by Load.
type Option func(*settings)

type settings struct {
	types   []*host.Type
	scripts bindings.Options
	queries []string
	scenes  []*Scene
	faults  fault.List
	// onRead is told of the mods before their scripts first run.
	onRead func([]ModInfo)
}

// Types adds node types that are written directly against package host. [Task]
// and its like are the shorter way.
func Types(types ...*host.Type) Option {
	return func(s *settings) { s.types = append(s.types, types...) }
}

// Expose lets scripts reach a type of the game's, which must be a pointer to a
// struct: its fields that have a btlua tag, and the methods named here. A tag
// gives the field's name in Lua, and may add ",readonly".
//
// The type can be that of a pawn or another actor, of the world, or of an object
// that a key, a field or a method gives.
func Expose[T any](methods ...string) Option {
	return func(s *settings) {
		t := reflect.TypeFor[T]()
		if slices.ContainsFunc(s.scripts.Exposed, func(e bindings.Exposure) bool { return e.Type == t }) {
			s.faults.Errorf("bad-option", diag.Pos{}, "%s is exposed twice; name all of its methods at once", t)
		}
		s.scripts.Exposed = append(s.scripts.Exposed, bindings.Exposure{Type: t, Methods: methods})
	}
}

// Limits bounds what scripts may do. A field left at zero takes its default, which
// grows with a large crowd; one that is set does not grow. All are counted, never
// timed, so they strike at the same point in every run.
type Limits struct {
	// Instructions and Bytes are the budget of one callback, or of its part between
	// two waits. Bytes counts garbage too. The defaults are 4 million and 64 MiB,
	// or 400 and 4 KiB for each agent if that is more.
	Instructions, Bytes int64
	// LoadInstructions and LoadBytes are the budget of one file in nodes/, with
	// what it requires. The defaults are 20 million and 128 MiB.
	LoadInstructions, LoadBytes int64
	// FrameInstructions bounds all of a mod's callbacks in one frame together, and
	// all of its files as they load. The default is 200 million, or in a frame
	// 20,000 for each agent if that is more.
	FrameInstructions int64
	// KeptBytes, plus KeptBytesPerAgent for each agent, bounds what one mod keeps,
	// and likewise all keys and messages together. The defaults are 96 MiB and 8 KiB.
	// If both are left at zero, the bound is at least 64 KiB for each agent.
	// As they load, all mods together may keep 256 MiB, or twice the largest KeptBytes if that is more.
	KeptBytes, KeptBytesPerAgent int64
}

func (l Limits) negative() bool {
	return min(l.Instructions, l.Bytes, l.LoadInstructions, l.LoadBytes, l.FrameInstructions, l.KeptBytes, l.KeptBytesPerAgent) < 0
}

// or fills the fields that are zero from other limits.
func (l Limits) or(other Limits) Limits {
	return Limits{
		cmp.Or(l.Instructions, other.Instructions), cmp.Or(l.Bytes, other.Bytes),
		cmp.Or(l.LoadInstructions, other.LoadInstructions), cmp.Or(l.LoadBytes, other.LoadBytes),
		cmp.Or(l.FrameInstructions, other.FrameInstructions),
		cmp.Or(l.KeptBytes, other.KeptBytes), cmp.Or(l.KeptBytesPerAgent, other.KeptBytesPerAgent),
	}
}

// WithLimits sets the budgets of scripts.
func WithLimits(limits Limits) Option {
	return func(s *settings) {
		if limits.negative() {
			s.faults.Errorf("bad-option", diag.Pos{}, "a limit cannot be negative: %+v", limits)
			return
		}
		s.scripts.Limits = bindings.Limits(limits)
	}
}

// GameQueries names the environment queries that the game's world answers itself,
// so that trees which use them are not warned of.
func GameQueries(names ...string) Option {
	return func(s *settings) { s.queries = append(s.queries, names...) }
}

// GameScene adds a scene in the game's own world, for the command to run. setUp
// makes a new world each time, and spawns its agents through the stage.
func GameScene(name string, setUp func(stage *Stage) error) Option {
	return func(s *settings) {
		if setUp == nil {
			s.faults.Errorf("bad-option", diag.Pos{}, "the scene %q has no function to set it up", name)
		}
		s.scenes = append(s.scenes, &Scene{Name: name, setUp: setUp})
	}
}
