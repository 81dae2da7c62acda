package host

import (
	"fmt"
	"iter"
	"slices"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/ast"
)

// Host runs agents, a frame at a time. It is not safe for use by several
// goroutines at once; hosts share nothing that changes, so give each its own.
type Host struct {
	library *Library
	options Options
	hz      float64
	// frame is the frame that is running or has last run. done is the last frame
	// that every agent has been through.
	frame, done int64
	// stepping is set all through Step, visiting while the agents take their turns.
	stepping, visiting bool
	// neverSleeps visits every agent in every frame, for tests to compare with.
	neverSleeps bool
	// crowd is how many agents it takes for the host to learn shortcuts.
	crowd int

	// agents is in the order of ids; removed ones stay until there are many.
	agents    []*Agent
	removed   int
	lastID    int
	scheduler scheduler
	// With a ration, spent counts work, and nextInLine is the id of the first agent that was put off.
	// firstInLine is the index at which this frame's turns begin.
	rationed    bool
	firstInLine int32
	spent       int64
	nextInLine  int

	catalog      *catalog
	shared       blackboard.Store
	sharedKeys   map[string]*slot
	sharedWrites uint32
	extensions   []extension

	surroundings
	executor
	postbox
	reporter
	profiler
	stubs
	tapping
}

type extension struct{ key, value any }

// newHost returns a host with no agents, in frame 0.
func newHost(library *Library, options Options) (*Host, error) {
	h, err := newForRestore(library, options)
	if err == nil {
		h.listen()
	}
	return h, err
}

// newForRestore is newHost for a host that beginRestore will fill. Its world hears of it
// only in restoring.Finish.
func newForRestore(library *Library, options Options) (*Host, error) {
	if options.Hz == 0 {
		options.Hz = 60
	}
	if options.Hz < 1 || options.Hz > ast.MaxHz {
		return nil, fmt.Errorf("the frame rate must be from 1 to %d Hz, not %d", ast.MaxHz, options.Hz)
	}
	if options.WorkPerFrame < 0 {
		return nil, fmt.Errorf("WorkPerFrame must be positive, or 0 for no limit, not %d", options.WorkPerFrame)
	}
	h := &Host{
		library: library, options: options, hz: float64(options.Hz), crowd: crowdSize,
		rationed:   options.WorkPerFrame > 0 && options.replays != 1,
		sharedKeys: map[string]*slot{},
	}
	h.catalog = newCatalog(h)
	h.scheduler.init()
	h.meetWorld()
	if options.prepare != nil {
		options.prepare(h)
	}
	return h, nil
}

// Library returns the trees and types that the host runs.
func (h *Host) Library() *Library { return h.library }

// Hz returns the number of frames in a simulated second.
func (h *Host) Hz() int { return h.options.Hz }

// Seed returns the seed of the agents' random streams.
func (h *Host) Seed() uint64 { return h.options.Seed }

// Frame returns the number of the frame that is running or has last run.
func (h *Host) Frame() int64 { return h.frame }

// Time returns the simulated seconds at that frame.
func (h *Host) Time() float64 { return float64(h.frame) / h.hz }

// Extension returns what SetExtension stored under a key, or nil.
func (Backend) Extension(h *Host, key any) any {
	for _, e := range h.extensions {
		if e.key == key {
			return e.value
		}
	}
	return nil
}

// SetExtension stores something that a family of nodes keeps per host, such as
// an interpreter. As with a context.Context, the key should be of a private type.
func (Backend) SetExtension(h *Host, key, value any) {
	h.extensions = slices.DeleteFunc(h.extensions, func(e extension) bool { return e.key == key })
	if value != nil {
		h.extensions = append(h.extensions, extension{key, value})
	}
}

// Agent returns the agent with an id, or nil if there is none or it was removed.
func (h *Host) Agent(id int) *Agent {
	i, found := slices.BinarySearchFunc(h.agents, id, func(a *Agent, id int) int { return a.id - id })
	if !found || h.agents[i].removed {
		return nil
	}
	return h.agents[i]
}

// Agents yields the agents in the order of their ids.
func (h *Host) Agents() iter.Seq[*Agent] {
	return func(yield func(*Agent) bool) {
		for _, a := range h.agents {
			if !a.removed && !yield(a) {
				return
			}
		}
	}
}

// Len returns the number of agents.
func (h *Host) Len() int { return len(h.agents) - h.removed }

// Spawned returns how many agents the host has had, which is also the last id.
func (Backend) Spawned(h *Host) int { return h.lastID }

// Running returns the number of agents that are not stopped.
func (h *Host) Running() int { return h.running }
