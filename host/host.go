package host

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/seam"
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
	// Traced, if set, chooses the agents to trace as they are spawned. Of the
	// others, Trace gets only logs, warnings and errors.
	Traced func(agent int) bool
	// WorkPerFrame, if not 0, puts off the remaining agents' turns to the next frame
	// once a frame has done that much work. An instruction of a script counts 1 and a
	// turn 10, so a million is some tens of milliseconds. A turn is never cut short.
	WorkPerFrame int64
	// Profile times every hook, for Host.Profile. That is slow, and changes nothing else.
	Profile bool

	// These are for btlua's tools, which set them through Internals.
	stubs   bool
	prepare func(*Host)
	witness witness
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
	// crowd is how many agents it takes for the host to learn shortcuts.
	crowd int

	// agents is in the order of ids; removed ones stay until there are many.
	agents    []*Agent
	removed   int
	lastID    int
	scheduler scheduler
	// With a ration, spent counts work, and nextInLine is the id of the first agent that was put off.
	spent      int64
	nextInLine int
	queued     []int32
	fetched    uint64 // means nothing; see Agent.fetch

	empty        *shape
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
	if options.Hz < 1 || options.Hz > seam.MaxHz {
		return nil, fmt.Errorf("the frame rate must be from 1 to %d Hz, not %d", seam.MaxHz, options.Hz)
	}
	if options.WorkPerFrame < 0 {
		return nil, fmt.Errorf("WorkPerFrame must be positive, or 0 for no limit, not %d", options.WorkPerFrame)
	}
	h := &Host{
		library: library, options: options, hz: float64(options.Hz), crowd: crowdSize,
		empty: emptyShape(), sharedKeys: map[string]*slot{},
	}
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
func (h *Host) Extension(key any) any {
	for _, e := range h.extensions {
		if e.key == key {
			return e.value
		}
	}
	return nil
}

// SetExtension stores something that a family of nodes keeps per host, such as
// an interpreter. As with a context.Context, the key should be of a private type.
func (h *Host) SetExtension(key, value any) {
	h.extensions = slices.DeleteFunc(h.extensions, func(e extension) bool { return e.key == key })
	if value != nil {
		h.extensions = append(h.extensions, extension{key, value})
	}
}

// Step runs one frame.
func (h *Host) Step() { h.StepWith(nil) }

// StepWith runs one frame. It first calls inputs, which may be nil, already
// with that frame's number and time.
func (h *Host) StepWith(inputs func()) {
	if h.stepping || h.active != nil {
		panic("host: Step was called from inside a frame")
	}
	h.stepping = true
	h.frame++
	h.stepWorld()
	if inputs != nil {
		inputs()
	}
	awake := h.scheduler.begin(h.frame)
	h.visiting = true
	if h.options.WorkPerFrame > 0 {
		h.visitRationed(awake)
	} else {
		h.visitAll(awake)
	}
	h.visiting, h.done = false, h.frame
	h.deliver()
	h.stepping = false
	if h.removed > 64 && h.removed > len(h.agents)/2 {
		h.compact()
	}
}

func (h *Host) visitAll(awake *agentSet) {
	for i, fetched := awake.take(0), int32(none); i >= 0; i = awake.take(i) {
		if i >= fetched {
			fetched = h.fetchFrom(awake, i)
		}
		h.agents[i].visit()
	}
}

// fetchFrom brings the next few agents that are awake into the cache together,
// which takes little longer than one alone. It returns the index of the last.
func (h *Host) fetchFrom(awake *agentSet, from int32) int32 {
	var batch [16]int32
	for _, from = range awake.peek(from, batch[:0]) {
		h.fetched += h.agents[from].fetch()
	}
	return from
}

// compact forgets removed agents, so that memory follows the living ones.
func (h *Host) compact() {
	old := h.scheduler
	h.scheduler = scheduler{}
	h.scheduler.init()
	living := make([]*Agent, 0, len(h.agents)-h.removed)
	for _, a := range h.agents {
		if a.removed {
			continue
		}
		due := old.dueOf(a.index, h.done)
		a.index = h.scheduler.add()
		h.scheduler.wakeAt(a.index, due, h.done)
		living = append(living, a)
	}
	h.agents, h.removed = living, 0
}

// Spawning describes a new agent.
type Spawning struct {
	Tree *Tree
	// Pawn is the actor that the agent controls, or 0. When that is destroyed, the
	// agent is removed.
	Pawn world.ActorID
	// Once runs the tree a single time in place of looping it.
	Once bool
	// Keys are written before the tree starts, in order, as Tree.FirstValue has them.
	Keys []KeyValue
}

// KeyValue is a value for a key.
type KeyValue struct {
	Key   string
	Value blackboard.Value
}

// Spawn adds an agent and starts its tree; the first search is made in the next
// frame. If another agent's hook spawns it, it starts as the frame ends.
func (h *Host) Spawn(s Spawning) (*Agent, error) {
	if err := cmp.Or(h.checkTree(s.Tree), h.checkPawn(s.Pawn)); err != nil {
		return nil, err
	}
	at := placeKey{tree: s.Tree}
	layout, err := h.empty.with(h, at)
	if err != nil {
		return nil, err
	}
	a := &Agent{host: h, shape: h.empty, top: layout.places[at], id: h.lastID + 1, seen: h.done, stopped: true, once: s.Once, pawn: s.Pawn}
	a.grow(layout)
	values := make([]blackboard.Value, len(s.Keys))
	for i, first := range s.Keys {
		if values[i], err = s.Tree.FirstValue(first, h.options.World); err != nil {
			return nil, err
		}
	}
	if err := h.roomToPost(); err != nil {
		return nil, err
	}
	if h.tapped() {
		h.tellSpawn(s)
	}
	defer h.leaveInside(h.goInside())
	h.lastID++
	a.random = seedStream(h.options.Seed, a.id)
	if a.traced = h.traces(a.id); a.traced && !h.outlined {
		h.emitOutlines(nil)
	}
	a.index = h.scheduler.add()
	h.agents = append(h.agents, a)
	h.considerShortcuts()
	if a.pawn != 0 {
		h.pawns[a.pawn] = a
	}
	for i, first := range s.Keys {
		err = errors.Join(err, a.Set(first.Key, values[i]))
	}
	return a, errors.Join(err, a.act(job{kind: jobRun, tree: s.Tree, once: s.Once}))
}

func (h *Host) checkTree(t *Tree) error {
	if t == nil {
		return errors.New("no tree was given")
	}
	if own, _ := h.library.Tree(t.Mod, t.Name); own != t {
		return fmt.Errorf("the tree %q is not from this host's library", t.Name)
	}
	return nil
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
func (h *Host) Spawned() int { return h.lastID }

// Running returns the number of agents that are not stopped.
func (h *Host) Running() int { return h.running }
