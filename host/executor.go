package host

import (
	"github.com/btlua/btlua/internal/fault"
)

// executor is the state of whatever the host is doing for an agent at this
// moment. There is one per host, since agents take turns.
//
// A hook may write a key or give a command while the executor is walking the very lists
// that this would change. So the executor takes a hold, by raising light or full. Under a
// hold such jobs wait in a queue, which is run when the last hold is released. A light
// hold defers commands and prunings; a full hold defers signals and requests too.
type executor struct {
	active      *Agent
	light, full int
	queue       []job
	head        int // the jobs before it have been taken
	// nesting counts the notifications and signals in progress.
	nesting int
	// changed is the key whose watchers are being told.
	changed *slot
	// unwatched is set when the active agent's watchers have gaps.
	unwatched bool

	// caller is the node whose guarded hook is running.
	caller   *site
	finishes []finishing
	// pinned is where the Memory of pinnedFor lies until its hook returns; see pinMemory.
	pinned    *any
	pinnedFor *site
	// keeper is the decorator whose running condition has called KeepAnswer.
	keeper *site
	// exempt is the one whose running condition does not count against the work budget.
	exempt *site
	// lastTested is the decorator that closed the gate last found closed.
	lastTested *site

	// search is the search under way, and searches counts them.
	search   *plan
	searches int64
	plans    []*plan // spare

	work int64
	// calls is nil until a node first waits for the game.
	calls *calls

	running int // agents that are not stopped
	// Scratch lists, for walking over what changes meanwhile.
	tasks             []*site
	positions, around []uint16
}

// Saves hold the numbers of these kinds.
type jobKind uint8

const (
	jobDropped jobKind = iota
	jobRequest
	jobSignal
	jobSwap // a dynamic subtree task may have a new tree
	jobPrune
	jobStop
	jobRemove
	jobRestart
	jobRun
	// The kinds below are never queued by a hold.
	jobPause
	jobResume
	jobNotify
	jobFinish
	jobSetTick
	jobSend
	jobSetSubtree
)

// job is something that an agent is to do later.
type job struct {
	kind   jobKind
	why    reason
	result Status
	signal Signal
	once   bool
	run    uint32 // the one to finish
	site   *site
	key    *slot
	tree   *Tree
	ticks  int64
	// message is what to send, or holds the tag of a dynamic subtree as its name.
	message *message
}

// release ends a hold.
func (a *Agent) release(hold *int) {
	h := a.host
	if *hold--; (len(h.queue) > 0 || h.claims != nil) && h.light+h.full == 0 {
		a.drain()
	}
}

func (a *Agent) drain() {
	h := a.host
	h.light++
	if a.runQueue(); h.claims != nil {
		a.settleClaims()
	}
	h.light--
}

func (a *Agent) runQueue() {
	h := a.host
	for h.head < len(h.queue) {
		j := h.queue[h.head]
		if h.head++; j.kind == jobPrune && j.site.prunes > 0 {
			j.site.prunes--
		}
		if !a.removed {
			a.carryOut(j)
		}
	}
	h.queue, h.head = h.queue[:0], 0
}

// carryOut does a job whose turn in the queue has come.
func (a *Agent) carryOut(j job) {
	switch j.kind {
	case jobRequest:
		a.fileRequest(j.why, j.site, j.result)
	case jobSignal:
		outer := a.host.changed
		a.host.changed = j.key
		a.signal(j.site, j.signal)
		a.host.changed = outer
	case jobSwap:
		a.swapSubtree(j.site)
	case jobPrune:
		a.prune(j.site)
	case jobStop:
		a.stop()
	case jobRemove:
		a.remove()
		a.releasePawn()
	case jobRestart:
		a.restart()
	case jobRun:
		a.run(j.tree, j.once)
	}
}

// dropQueuedRequests is for a tree that has stopped.
func (h *Host) dropQueuedRequests() {
	for i := h.head; i < len(h.queue); i++ {
		if h.queue[i].kind == jobRequest {
			h.queue[i].kind = jobDropped
		}
	}
}

// beingPruned tells whether a position, of a branch or of one of its attachments, lies in a
// composite that is queued for pruning.
func (a *Agent) beingPruned(branch *site, pos int32) bool {
	for c := branch; c != nil; c = c.parent {
		if c.prunes > 0 && a.shape.pos(c) <= pos {
			return true
		}
	}
	return false
}

// act does a job for whoever asks: under the running hold for the agent's own
// hooks, as the frame ends for another agent's, and otherwise at once.
func (a *Agent) act(j job) error {
	if a == nil {
		return errNoAgent
	}
	h := a.host
	switch {
	case a.removed:
	case h.active == a:
		if len(h.queue) >= maxQueue {
			return errTooManyCommands
		}
		a.begin(j)
	case h.active != nil:
		return h.post(a, j)
	default:
		if h.isInput() {
			a.tellJob(j)
		}
		a.enter()
		a.begin(j)
		a.exit()
	}
	return nil
}

// begin does a job, or queues it if holds put off its kind.
func (a *Agent) begin(j job) {
	switch j.kind {
	case jobPause:
		if !a.paused {
			a.paused = true
			a.pausePawn()
		}
	case jobResume:
		if a.paused {
			a.paused = false
			a.pausePawn()
		}
		a.resume()
	case jobNotify:
		a.notify(j.key)
	case jobSignal:
		a.signal(j.site, j.signal)
	case jobFinish:
		if j.run == anyRun || j.run == a.runOf(j.site) {
			a.finishSoon(j.site, j.result)
		}
	case jobSetTick:
		a.setNextTick(j.site, j.ticks)
	case jobSend:
		a.receive(j.message)
	case jobSetSubtree:
		a.setSubtree(j.message.name, j.tree)
	default:
		a.host.queue = append(a.host.queue, j)
	}
}

// enter and exit bracket what is done to an agent outside its turn in a frame.
func (a *Agent) enter() {
	h := a.host
	h.active = a
	a.catchUp(h.done)
	a.syncShared()
	h.light++
}

func (a *Agent) exit() {
	h := a.host
	a.release(&h.light)
	a.closeGaps()
	if !a.removed { // or its index may be another agent's by now
		a.sleep()
	}
	h.active = nil
	if (len(h.posted) > 0 || h.claims.hasNews()) && !h.visiting {
		h.deliver()
	}
}

// Bounds on what hooks can pile up.
const (
	// maxQueue bounds the commands that one agent's hooks give under one hold.
	maxQueue = 1 << 16
	// What agents do to each other in one frame is bounded by postsBase plus
	// postsPerAgent for each agent.
	postsBase, postsPerAgent = 1 << 16, 64
	// deliveryRounds bounds a chain of agents that act on each other as a frame
	// ends. The rest of the chain waits for the end of the next frame.
	deliveryRounds = 32
)

var errTooManyCommands = fault.New("limit", "more than %d commands were given at once, which is the limit", maxQueue)

// postbox keeps what one agent does to others until the frame ends.
type postbox struct {
	posted, spare []posting
	// posts counts the postings since the last delivery ended.
	posts      int
	delivering bool
	// round counts the batches that have been delivered.
	round int64
}

type posting struct {
	// to is nil for the change of a shared key, which all agents hear of.
	to *Agent
	job
}

func (h *Host) roomToPost() error {
	if limit := postsBase + postsPerAgent*h.Len(); h.posts >= limit && h.active != nil {
		return fault.New("limit", "agents have acted on each other more than %d times in this frame, which is the limit", limit)
	}
	return nil
}

func (h *Host) post(to *Agent, j job) error {
	err := h.roomToPost()
	if err == nil {
		h.posts++
		h.posted = append(h.posted, posting{to, j})
	}
	return err
}

func (h *Host) deliver() {
	if h.delivering {
		return
	}
	h.delivering = true
	for round := 0; round < deliveryRounds && (len(h.posted) > 0 || h.claims.hasNews()); round++ {
		batch := h.posted
		h.posted = h.spare[:0]
		h.round++
		for _, p := range batch {
			if p.to != nil {
				_ = p.to.act(p.job) // cannot fail between agents' turns
			} else {
				h.notifyAll(p.key)
			}
		}
		clear(batch)
		h.spare = batch
		h.tellClaims()
	}
	h.delivering, h.posts = false, len(h.posted)
}

// wake has an agent visited in its next turn, in this frame or the next.
func (a *Agent) wake() {
	switch h := a.host; {
	case a.removed:
	case h.turnIsToCome(a):
		h.scheduler.now.add(a.index)
	default:
		h.scheduler.next.add(a.index)
	}
}

// wakeIfTicking has an agent visited in this frame if its turn is still to come, since
// what it polls has been changed by the active agent.
func (h *Host) wakeIfTicking(a *Agent) {
	if a.ticking > 0 && h.turnIsToCome(a) {
		h.scheduler.now.add(a.index)
	}
}
