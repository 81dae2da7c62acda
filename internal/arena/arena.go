// Package arena is the built-in world: actors that walk, turn, see and hear on a
// flat map of square cells. It knows nothing of agents, and meets the host only
// through the interfaces of package world.
//
// Cell (x, y) is one metre wide and centred on the point (x, y). Heights are
// ignored. The same calls give the same results on every processor.
package arena

import (
	"maps"
	"slices"

	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/arena/internal/grid"
)

var _ interface {
	world.Actors
	world.Budgeted
	world.ClassChecker
	world.Classes
	world.Destroyer
	world.Directory
	world.Distances
	world.Effects
	world.Flat
	world.Focus
	world.Ground
	world.Hearing
	world.Meter
	world.Movement
	world.Notifier
	world.Paths
	world.Pauser
	world.Placer
	world.Props
	world.Proximity
	world.Spawner
	world.Stepper
	world.Tagger
	world.Vision
} = (*Arena)(nil)

// Setup is what never changes in an arena. One Setup can make any number of them.
type Setup struct {
	// Map must not be nil.
	Map *Map
	// Classes gives each class its parent, or "". If it is empty, an actor may be
	// of any class.
	Classes map[string]string
	// Animations gives each animation its length in seconds. If it is nil, every
	// animation is known and lasts a second.
	Animations map[string]float64
}

// Arena is a world. It is for one goroutine at a time.
type Arena struct {
	ground     *Map
	grid       *grid.Map
	parents    map[string]string
	classes    []string // sorted, with those that are only parents
	animations map[string]float64
	listener   world.Listener
	// maxSearched bounds searched, the work of a step's searches, unless it is 0.
	maxSearched, searched int64
	version1              bool

	now       float64 // seconds
	stepped   bool
	spawned   int // since the last step
	lastActor world.ActorID
	lastMove  world.MoveID
	lastFocus world.FocusID
	actors    actorTable
	noises    noiseLog
	work      int64

	// These follow from the actors.
	named        map[string]world.ActorID
	spatialIndex spatialIndex
	held         usage
	active       []*actor // those that Step must visit
	// unsorted is set while active may be out of the order of ids.
	unsorted bool

	// ended holds pawns whose moves have ended. told counts those that the listener has heard of.
	ended []world.ActorID
	told  int

	// Room to work in, kept so that nothing is allocated once it is large enough.
	finder     *grid.Finder
	corners    []grid.Cell
	route      []world.Vec
	neighbours []neighbour
	lost       []*actor // those that wait for a new path in this step
}

// New returns an arena without actors.
func New(setup Setup) *Arena {
	width, height := setup.Map.Size()
	a := &Arena{
		ground:       setup.Map,
		grid:         setup.Map.grid,
		parents:      maps.Clone(setup.Classes),
		animations:   maps.Clone(setup.Animations),
		finder:       grid.NewFinder(setup.Map.grid),
		named:        map[string]world.ActorID{},
		spatialIndex: newCrowd(width, height),
		noises:       newNoiseLog(width, height),
	}
	for class, parent := range a.parents {
		a.classes = append(a.classes, class)
		if parent != "" {
			a.classes = append(a.classes, parent)
		}
	}
	slices.Sort(a.classes)
	a.classes = slices.Compact(a.classes)
	return a
}

// Map returns the map that the arena was made with.
func (a *Arena) Map() *Map { return a.ground }

// IgnoresHeights is always true.
func (a *Arena) IgnoresHeights() bool { return true }

// Derives tells whether class is ancestor, or descends from it.
func (a *Arena) Derives(class, ancestor string) bool {
	// The bound ends the climb if a game has given classes that form a cycle.
	for range len(a.parents) + 1 {
		if class == ancestor {
			return true
		}
		a.work++
		if class = a.parents[class]; class == "" {
			break
		}
	}
	return false
}

// Notify sets the listener that hears of ended moves and destroyed actors.
func (a *Arena) Notify(listener world.Listener) { a.listener = listener }

// tellEnded wakes the pawns whose moves have ended. The listener may call the
// arena, so this comes only after a change is complete.
func (a *Arena) tellEnded() {
	for a.listener != nil && a.told < len(a.ended) {
		a.told++
		a.listener.Wake(a.ended[a.told-1])
	}
	a.ended, a.told = a.ended[:0], 0
}

// Work returns a running count of the path nodes searched, cells traced and
// actors visited, weighted to units of about 100 ns.
func (a *Arena) Work() int64 {
	return a.work + a.finder.Work()
}

// SetBudget bounds the work of a step's searches, but for one; 0 is no bound.
func (a *Arena) SetBudget(searches int64, version1 bool) {
	a.maxSearched, a.version1 = searches, version1
}

// Searched returns the work of the last step's searches, if they have a bound.
func (a *Arena) Searched() int64 { return a.searched }

// chargeVisits counts looks at cells, actors or noises, each far cheaper than a unit.
func (a *Arena) chargeVisits(visits int) { a.work += 1 + int64(visits)/8 }
