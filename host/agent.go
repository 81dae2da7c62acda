package host

import (
	"slices"
	"unsafe"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/internal/prefetch"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
)

// Agent is one runner of a tree, with its blackboard.
type Agent struct {
	host  *Host
	shape *shape
	// top is the agent's own tree, and level the deepest that is running.
	top, level *place
	// task is the deepest current task: the one started last, even if it has
	// finished, or the subtree task while its subtree has started none.
	task *site

	// seen is the last frame that the timers have counted.
	seen  int64
	index int32
	// ticking counts the live attachments that have a timer or are polled.
	ticking uint16
	// skips is how many frames a slowed agent passes over between turns.
	skips uint16

	// waiting is set while a latent abort puts off the next search or commit.
	stopped, stopping, waiting, paused, removed bool
	once, traced                                bool
	// ended is set while stopping if tree_end has been written already.
	ended bool
	// overdue is set while a slowed agent waits for a turn that the work budget put off.
	overdue bool
	// starts counts the starts of the tree in the frame startFrame.
	starts     uint8
	startFrame uint32
	// sharedWrites is the value of Host.sharedWrites at the last call of syncShared.
	sharedWrites uint32
	// lastRun is the number of the run that began last.
	lastRun uint32

	// keeps has the bits of all the keys that kept answers may depend on.
	keeps uint64

	pending request
	// plan is held from the end of a search to its commit.
	plan *plan
	rare *rareState

	// flags has a byte for each position.
	flags []siteFlags
	// live lists the positions of live attachments, level by level.
	live []uint16
	// watchers lists the positions that watch keys, oldest first.
	watchers []uint16
	// store has the keys' values, and what the nodes keep.
	store blackboard.Store

	random uint64
	id     int
	pawn   blackboard.ActorID
	handle any
}

// fetch begins to bring the agent into the cache. An agent is kept to prefetch.Bytes,
// which is also a size that Go's allocator aligns to cache lines.
func (a *Agent) fetch() { prefetch.Block(unsafe.Pointer(a)) }

// fetchState does the same for what allocate made. It waits for the agent itself.
func (a *Agent) fetchState() { prefetch.Block(unsafe.Pointer(unsafe.SliceData(a.store.Words))) }

// rareState is what most agents never need.
type rareState struct {
	// mains lists the main tasks that are set aside, by level and then by age.
	mains    []*site
	runs     []mainRun
	messages []message
	// inPost counts the messages that other agents have sent in this frame.
	inPost int
	// noted lists the watched keys that changed during a pause.
	noted []*slot
	// afterStop lists the commands that wait for a stop to be complete.
	afterStop []job
	cooldowns []tagged[float64]
	subtrees  []tagged[*Tree]
	claims    []claimEntry
	squads    []membership
}

type tagged[T any] struct {
	tag   string
	value T
}

// maxTags bounds an agent's cooldown tags, and its dynamic subtrees.
const maxTags = 1024

func findTag[T any](list []tagged[T], tag string) (value T, found bool) {
	for _, t := range list {
		if t.tag == tag {
			return t.value, true
		}
	}
	return value, false
}

func setTag[T any](list *[]tagged[T], tag string, value T) error {
	i := slices.IndexFunc(*list, func(t tagged[T]) bool { return t.tag == tag })
	switch {
	case i >= 0:
		(*list)[i].value = value
	case len(*list) >= maxTags || len(tag) > ast.MaxNameBytes:
		return fault.New("limit", "cannot add the tag %.40q: an agent has at most %d, of at most %d bytes", tag, maxTags, ast.MaxNameBytes)
	default:
		*list = append(*list, tagged[T]{tag, value})
	}
	return nil
}

type siteFlags uint8

const (
	isLive siteFlags = 1 << iota
	isRunning
	isAborting
	// isAside marks a main task that ran on beside its background. It stays set
	// until the task starts again.
	isAside
	// isAwaiting marks a node that waits for the world, and isPrompted one for which
	// the world has news.
	isAwaiting siteFlags = 1 << 6
	isPrompted siteFlags = 1 << 7
	// A task's last result is kept in the two bits from resultShift on.
	resultShift = 4

	// A decorator has no result. There, the same bits hold a kept answer.
	isAnswered siteFlags = 1 << resultShift
	isYes      siteFlags = 2 << resultShift
	// isPolled marks an observer whose last test has counted against the work budget.
	isPolled = isAside

	isActive = isRunning | isAborting
)

func (a *Agent) is(s *site, f siteFlags) bool { return a.flags[a.shape.pos(s)]&f != 0 }

func (a *Agent) more() *rareState {
	if a.rare == nil {
		a.rare = &rareState{}
	}
	return a.rare
}

func (a *Agent) mains() []*site {
	if a.rare == nil {
		return nil
	}
	return a.rare.mains
}

// current returns the current task of the deepest level, or nil.
func (a *Agent) current() *site {
	if a.task == nil || a.task.place != a.level {
		return nil
	}
	return a.task
}

// foregroundTask returns the current task if it is running, and is not a main task
// that runs beside its background. Otherwise it returns nil.
func (a *Agent) foregroundTask() *site {
	if t := a.current(); t != nil && a.is(t, isRunning) && !a.is(t, isAside) {
		return t
	}
	return nil
}

// occupied tells whether a branch holds its level's current task.
func (a *Agent) occupied(branch *site) bool { return branch.holds(a.task) }

// grow gives the agent a larger shape. had is how many of its parts the agent has
// already; the keys of the others get their first values.
func (a *Agent) grow(to *shape, had int) {
	if a.shape = to; a.flags == nil {
		a.allocate()
	}
	a.flags = extended(a.flags, to.size)
	a.store.Words = extended(a.store.Words, to.words)
	a.store.Refs = extended(a.store.Refs, to.refs)
	for _, p := range to.parts[had:] {
		for _, s := range p.slots {
			if to.holder(s) == s {
				a.store.Put(s.key, to.at(s), s.initial)
			}
		}
	}
}

// allocate puts the agent's words, lists and flags side by side, since a turn needs them all.
// Each moves out by itself if it grows past its share.
func (a *Agent) allocate() {
	const mostListed = 16
	s, first := a.shape, a.shape.parts[0]
	live, watchers := min(first.attachments, mostListed), min(first.watchers, mostListed)
	block := make([]uint64, s.words+(2*(live+watchers)+s.size+7)/8)
	rest := unsafe.Pointer(&block[s.words])
	lists := unsafe.Slice((*uint16)(rest), live+watchers)
	a.store.Words, a.live, a.watchers = block[:s.words:s.words], lists[:0:live], lists[live:live]
	a.flags = unsafe.Slice((*siteFlags)(unsafe.Add(rest, 2*len(lists))), s.size)
}

// extended appends zero values to a list until it has that length.
func extended[T any](list []T, length int32) []T {
	return append(list, make([]T, int(length)-len(list))...)
}

// placeFor returns the place of a tree at a dynamic subtree task, or with no
// task as the agent's own. It grows the agent on first use.
func (a *Agent) placeFor(task *site, tree *Tree) (*place, error) {
	at, had := placeKey{task, tree}, len(a.shape.parts)
	if p := a.host.catalog.find(a.shape, at); p != nil {
		return p, nil
	}
	larger, err := a.host.catalog.add(a.shape, at, a)
	if err != nil {
		return nil, err
	}
	a.grow(larger, had)
	a.regroup()
	return larger.parts[had].places[0], nil
}

// warnOfRootDecorators is for a tree that no RunBehavior task runs.
func (a *Agent) warnOfRootDecorators(p *place) {
	if defs := p.tree.rootDecorators(); len(defs) > 0 {
		a.report(trace.Warning, p.root, &Failure{
			Pos:     defs[0].Pos,
			Message: "decorators on a tree's root count only where RunBehavior runs that tree, and are ignored here",
			Code:    "no-effect",
			once:    true,
		})
	}
}

// ID returns the agent's number, which counts from 1 and is never used again.
func (a *Agent) ID() int { return a.id }

// Host returns the host that runs the agent.
func (a *Agent) Host() *Host { return a.host }

// Tree returns the tree that the agent runs, or ran last.
func (a *Agent) Tree() *Tree { return a.top.tree }

// Stopped tells whether the agent's tree has ended or was stopped.
func (a *Agent) Stopped() bool { return a.stopped }

// Paused tells whether the agent is paused.
func (a *Agent) Paused() bool { return a.paused }

// Removed tells whether the agent is gone for good.
func (a *Agent) Removed() bool { return a.removed }

// SetTraced starts or stops the tracing of this agent.
func (a *Agent) SetTraced(on bool) {
	if a == nil {
		return
	}
	if a.host.isInput() {
		a.tellInput(Input{Kind: InputTraced, On: on})
	}
	a.traced = on && a.host.options.Trace != nil
}

// Tasks lists the tasks that are running or aborting: the subtree tasks from
// the outside in, then main tasks of parallels, then the current task.
func (a *Agent) Tasks() []Context {
	var tasks []Context
	for p := a.level; p != nil && p.task != nil; p = p.task.place {
		if a.is(p.task, isActive) {
			tasks = slices.Insert(tasks, 0, Context{agent: a, site: p.task})
		}
	}
	for _, t := range a.activeTasks(nil) {
		tasks = append(tasks, Context{agent: a, site: t}.ofRun())
	}
	return tasks
}

// Live lists the services that are on and the decorators that observe.
func (a *Agent) Live() []Context {
	live := make([]Context, len(a.live))
	for i, pos := range a.live {
		live[i] = Context{agent: a, site: a.shape.site(pos)}
	}
	return live
}

// Each agent has a random stream of one word: a counter that steps by the golden
// ratio and is then scrambled (the SplitMix64 generator).
const goldenStep = 0x9e3779b97f4a7c15

func scramble(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func seedStream(seed uint64, agent int) uint64 {
	return scramble(scramble(seed+goldenStep) + uint64(agent))
}

// RandomBits draws 64 bits from the agent's random stream.
func (Backend) RandomBits(c Context) uint64 {
	c.agent.random += goldenStep
	return scramble(c.agent.random)
}

// Random draws a number that is at least 0 and less than 1.
func (c Context) Random() float64 { return float64(backend.RandomBits(c)>>11) / (1 << 53) }

// Deviate draws a duration evenly from within deviation of seconds, and not
// below 0. With no deviation it draws nothing.
func (c Context) Deviate(seconds, deviation float64) float64 {
	if deviation <= 0 {
		return seconds
	}
	low := max(0, seconds-deviation)
	return low + float64(c.Random()*(seconds+deviation-low))
}
