package host

import (
	"iter"
	"log/slog"
	"slices"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
)

// Options sets up a host. The zero value is fine.
type Options struct {
	// Hz is the number of frames in a simulated second; 0 means 60.
	Hz int
	// Seed and an agent's id make that agent's random stream.
	Seed uint64
	// World is the game, as some of the interfaces of package world. It may be nil.
	World any
	// Trace is given every event as it happens. It must not keep the pointer or
	// call the host.
	Trace func(*trace.Event)
	// Logger is given the errors, warnings and quarantines. If it is nil and there is no
	// Trace, they go to slog.Default().
	Logger *slog.Logger
	// Traced, if set, chooses the agents to trace as they are spawned. Of the
	// others, Trace gets only logs, warnings and errors.
	Traced func(agent int) bool
	// WorkPerFrame, if not 0, puts off the remaining agents' turns to the next frame
	// once a frame has done that much work. An instruction of a script counts 1 and a
	// turn 10, so a million is some tens of milliseconds. A turn is never cut short.
	WorkPerFrame int64
	// Profile times every hook, for Host.Profile. That is slow, and changes nothing else.
	Profile bool

	// These are for btlua's tools, which set them through Backend.
	stubs   bool
	prepare func(*Host)
	monitor Monitor
	replays int // the version of the recording that the host replays, or 0
}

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

	// agents is in the order of ids; removed ones stay until there are many.
	agents    []*Agent
	removed   int
	lastID    int
	scheduler scheduler
	// With a work budget, spent counts work, and nextInLine is the id of the first agent that was put off.
	// firstInLine is the index at which this frame's turns begin.
	budgeted    bool
	firstInLine int32
	spent       int64
	nextInLine  int
	// putOff counts the turns that were put off in the last frame.
	putOff      int
	totalPutOff int64

	catalog      *catalog
	shared       blackboard.Store
	sharedKeys   map[string]*slot
	sharedWrites uint32
	extensions   []extension
	claims       *claimTable

	squads
	worldState
	pawnState
	executor
	postbox
	reporter
	profiler
	stubs
	inputRelay
	announcer

	lastKeyNames keyNames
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
// only in Restoring.Finish.
func newForRestore(library *Library, options Options) (*Host, error) {
	if options.Hz == 0 {
		options.Hz = 60
	}
	if options.Hz < 1 || options.Hz > ast.MaxHz {
		return nil, fault.New("bad-option", "the frame rate must be from 1 to %d Hz, not %d", ast.MaxHz, options.Hz)
	}
	if options.WorkPerFrame < 0 {
		return nil, fault.New("bad-option", "WorkPerFrame must be positive, or 0 for no limit, not %d", options.WorkPerFrame)
	}
	h := &Host{
		library: library, options: options, hz: float64(options.Hz),
		budgeted:   options.WorkPerFrame > 0 && options.replays != 1,
		sharedKeys: map[string]*slot{},
	}
	h.catalog = newCatalog(h)
	h.scheduler.init()
	h.attachWorld()
	h.pauser, _ = h.options.World.(world.Pauser)
	h.orders = map[*Agent]*orders{}
	if options.prepare != nil {
		options.prepare(h)
	}
	h.nobody = Agent{host: h, removed: true, stopped: true, random: seedStream(options.Seed, 0)}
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
