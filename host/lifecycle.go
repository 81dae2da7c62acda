package host

import (
	"cmp"
	"errors"
	"slices"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
)

// Spawning describes a new agent.
type Spawning struct {
	Tree *Tree
	// Pawn is the actor that the agent controls, or 0. When that is destroyed, the
	// agent is removed.
	Pawn world.ActorID
	// Once runs the tree a single time in place of looping it.
	Once bool
	// Keys are written before the tree starts, as Tree.FirstValue has them: first those
	// that name a squad, and otherwise in order.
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
	initial, err := h.catalog.first(s.Tree)
	if err != nil {
		return nil, err
	}
	a := &Agent{host: h, top: initial.sites[0].place, id: h.lastID + 1, seen: h.done, stopped: true, once: s.Once, pawn: s.Pawn}
	a.grow(initial, 0)
	values := make([]blackboard.Value, len(s.Keys))
	for i, first := range s.Keys {
		if values[i], err = backend.FirstValue(s.Tree, first, h.options.World); err != nil {
			return nil, err
		}
	}
	if err := h.roomToPost(); err != nil {
		return nil, err
	}
	if h.isInput() {
		h.tellSpawn(s)
	}
	defer h.endInternal(h.beginInternal())
	h.lastID++
	a.random = seedStream(h.options.Seed, a.id)
	if a.traced = h.traces(a.id); a.traced && !h.outlined {
		h.emitOutlines(nil)
	}
	a.index = h.scheduler.add()
	h.agents = append(h.agents, a)
	if a.pawn != 0 {
		h.pawns[a.pawn] = a
	}
	a.regroup()
	for _, selectors := range [...]bool{true, false} {
		for i, first := range s.Keys {
			if selectors == slices.ContainsFunc(initial.parts[0].squadSlots, func(s *slot) bool { return s.key.Squad == first.Key }) {
				err = errors.Join(err, a.Set(first.Key, values[i]))
			}
		}
	}
	return a, errors.Join(err, a.act(job{kind: jobRun, tree: s.Tree, once: s.Once}))
}

func (h *Host) checkTree(t *Tree) error {
	if t == nil {
		return fault.New("unknown-tree", "no tree was given")
	}
	if own, _ := h.library.Tree(t.Mod, t.Name); own != t {
		return fault.New("unknown-tree", "the tree %q is not from this host's library", t.Name)
	}
	return nil
}

// maxStarts bounds the starts of one agent's tree in one frame.
const maxStarts = 32

var errTooManyStarts = fault.New("limit", "the tree was started more than %d times in one frame, so the agent stays stopped", maxStarts)

// Commands act at once between frames. Given from the agent's own hooks they
// wait for a safe moment, and given from another agent's, for the frame's end.
// They fail only if hooks flood the host with them.

// Stop switches everything off and aborts the running tasks. Built-in node state
// is reset; the blackboard and the nodes' Memory are kept.
func (a *Agent) Stop() error { return a.act(job{kind: jobStop}) }

// Remove is a stop that does not wait for latent aborts, after which the agent
// is gone for good.
func (a *Agent) Remove() error { return a.act(job{kind: jobRemove}) }

// Restart sends a running agent back to its root, and starts a stopped one again.
func (a *Agent) Restart() error { return a.act(job{kind: jobRestart}) }

// Run stops the agent and starts a tree, unless it is running that tree already.
// With once, the tree runs a single time in place of looping.
func (a *Agent) Run(tree *Tree, once bool) error {
	if a == nil {
		return errNoAgent
	}
	if err := a.host.checkTree(tree); err != nil {
		return err
	}
	return a.act(job{kind: jobRun, tree: tree, once: once})
}

// Pause halts searches, the ticks of tasks and the notifications of keys.
// Services and observers still tick.
func (a *Agent) Pause() error { return a.act(job{kind: jobPause}) }

// Resume ends a pause.
func (a *Agent) Resume() error { return a.act(job{kind: jobResume}) }

func (a *Agent) start(top *place, once bool) {
	h := a.host
	if a.startFrame != uint32(h.frame) {
		a.startFrame, a.starts = uint32(h.frame), 0
	}
	if a.starts >= maxStarts {
		Context{agent: a, site: top.root}.Error(errTooManyStarts)
		return
	}
	a.starts++
	a.top, a.once, a.stopped = top, once, false
	h.running++
	a.warnOfRootDecorators(top)
	a.startLevel(top)
}

func (a *Agent) startLevel(level *place) {
	a.level = level
	a.host.full++
	for _, s := range level.root.services {
		a.searchStart(s)
		a.switchOn(s)
	}
	a.fileRequest(treeStarts, level.root, Running)
	a.release(&a.host.full)
}

func (a *Agent) endTree(result Status) {
	if a.traced {
		a.emitResult(trace.TreeEnd, nil, result)
	}
	a.task = nil
	if !a.once {
		a.fileRequest(treeStarts, a.top.root, Running)
		return
	}
	a.stopping, a.ended = true, true
	a.awaitStop()
}

func (a *Agent) stop() {
	if a.stopped || a.stopping {
		return
	}
	h := a.host
	h.full++
	a.dropPlan()
	a.pending.why, a.stopping = noRequest, true
	for level, current := a.level, a.current(); ; level, current = level.task.place, level.task {
		a.switchOffRange(a.shape.begin(level), a.shape.end(level))
		for _, t := range append(slices.Clone(a.mains()), current) {
			if t != nil && t.place == level && a.is(t, isRunning) {
				a.abort(t, nil)
			}
		}
		if level.task == nil {
			break
		}
	}
	a.awaitStop()
	a.release(&h.full)
}

// awaitStop completes a stop, unless a task is still aborting.
func (a *Agent) awaitStop() {
	if a.waiting = a.anyAborting(); !a.waiting {
		a.completeStop()
	}
}

func (a *Agent) completeStop() {
	if !a.ended {
		for b := a.task; b != nil; b = b.up() {
			for _, d := range b.decorators {
				if d.hooks.Leave != nil && !a.is(b, isAside) {
					d.hooks.Leave(Context{agent: a, site: d}, Aborted)
				}
			}
		}
		if a.traced {
			a.emitResult(trace.TreeEnd, nil, Aborted)
		}
	}
	a.resetNodes()
	a.stopped, a.stopping, a.ended, a.waiting = true, false, false, false
	a.level, a.task = nil, nil
	h := a.host
	h.running--
	h.dropQueuedRequests()
	if a.rare != nil {
		h.queue = append(h.queue, a.rare.afterStop...)
		a.rare.messages, a.rare.afterStop = nil, nil
	}
}

func (a *Agent) resetNodes() {
	clear(a.flags)
	wipe := func(s *site, offset int32, n int) {
		if at := a.shape.word(s, offset); at != none {
			clear(a.store.Words[at : int(at)+n])
		}
	}
	for _, s := range a.shape.allSites() {
		wipe(s, s.timer, timerWords)
		wipe(s, s.links, linkWords)
		wipe(s, s.numbers, s.hooks.Numbers)
	}
}

func (a *Agent) remove() {
	h := a.host
	a.stop()
	a.removed = true
	if a.stopping {
		h.full++
		for _, t := range a.activeTasks(nil) {
			a.finish(t, Aborted)
		}
		a.completeStop()
		a.release(&h.full)
	}
	if h.claims != nil {
		a.updateClaims()
	}
	a.announceRemoval()
	for _, s := range a.shape.allSites() {
		if s.memory == none || a.store.Refs[a.shape.memory(s)] == nil {
			continue
		}
		if s.hooks.Cleanup != nil {
			s.hooks.Cleanup(Context{agent: a, site: s})
		}
		a.store.Refs[a.shape.memory(s)] = nil
	}
	a.leaveSquads()
	a.rare, a.handle = nil, nil
	delete(h.pawns, a.pawn)
	h.removed++
}

func (a *Agent) restart() {
	switch {
	case a.stopped:
		a.start(a.top, a.once)
	case a.stopping:
		a.afterStop(job{kind: jobRestart})
	default:
		a.fileRequest(restarted, a.top.root, Running)
	}
}

func (a *Agent) run(tree *Tree, once bool) {
	if !a.stopped && !a.stopping && a.top.tree == tree {
		return
	}
	if a.stop(); !a.stopped {
		a.afterStop(job{kind: jobRun, tree: tree, once: once})
		return
	}
	top, err := a.placeFor(nil, tree)
	if err != nil {
		failure := failureOf(err)
		failure.Pos = tree.Pos
		a.report(trace.Error, nil, &failure)
		return
	}
	a.start(top, once)
}

// afterStop keeps a command until the stop is complete.
func (a *Agent) afterStop(j job) {
	rare := a.more()
	if len(rare.afterStop) < maxStarts {
		rare.afterStop = append(rare.afterStop, j)
	} else {
		rare.afterStop[maxStarts-1] = j // the last word counts
	}
}

// maxMessages bounds the messages that wait for one agent, unless there are so many
// agents that two from each are more.
const maxMessages = 4096

type message struct {
	name    string
	payload blackboard.Value
}

// Send queues a message. As the agent's next frame begins, it is given to every
// live service and then to every running task; if none takes it, it is dropped.
func (a *Agent) Send(name string, payload blackboard.Value) error {
	if a == nil {
		return errNoAgent
	}
	if len(name) > ast.MaxNameBytes {
		return fault.New("limit", "the name of a message has at most %d bytes", ast.MaxNameBytes)
	}
	if a.removed {
		return nil
	}
	rare := a.more()
	if len(rare.messages)+rare.inPost >= max(maxMessages, 2*a.host.Len()) {
		return fault.New("limit", "agent %d has %d messages waiting, which is the limit", a.id, len(rare.messages)+rare.inPost)
	}
	rare.inPost++
	m := &message{name, payload}
	err := a.act(job{kind: jobSend, message: m})
	if err != nil {
		rare.inPost--
	} else if a.traced {
		a.emitMessage(m)
	}
	return err
}

func (a *Agent) receive(m *message) {
	a.rare.inPost--
	a.rare.messages = append(a.rare.messages, *m)
}

func (a *Agent) deliverMessages() {
	h, messages := a.host, a.rare.messages
	a.rare.messages = nil
	for _, m := range messages {
		for _, pos := range a.live {
			if s := a.shape.site(pos); s.kind == Service && s.hooks.Message != nil {
				s.hooks.Message(Context{agent: a, site: s}, m.name, m.payload)
			}
		}
		h.tasks = a.activeTasks(h.tasks[:0])
		for _, t := range h.tasks {
			if t.hooks.Message != nil && a.is(t, isActive) {
				a.conclude(t, t.hooks.Message(Context{agent: a, site: t}, m.name, m.payload))
			}
		}
	}
}
