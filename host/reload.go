package host

import (
	"errors"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/fault"
)

var errInFrame = errors.New("that can be done only between frames")

// reload moves every agent to the trees of another library, between frames. Nodes
// whose path and type are unchanged go on; others are aborted by their old hooks.
//
// swap is called once no old hook will run again. rebind then gives the Memory
// that a node is to keep, or is told with a zero Context that the node is gone.
func (h *Host) reload(library *Library, swap func(), rebind func(to Context, memory any) any) (Moved, error) {
	if h.stepping || h.active != nil {
		return Moved{}, errInFrame
	}
	defer h.endInternal(h.beginInternal())
	r := &reloading{Host: h, layouts: layouts{version1: h.options.replays == 1}, next: destination{library: library, catalog: newCatalog(h)}}
	lost := map[*Agent]bool{}
	for a := range h.Agents() {
		lost[a] = !a.stopped && a.retire(r.migrationOf(a))
	}
	swap()
	return r.move(lost, rebind), nil
}

type reloading struct {
	*Host
	next    destination
	layouts layouts
}

func (r *reloading) migrationOf(a *Agent) *migration {
	return r.next.migration(r.layouts.partsOf(a.shape), a.shape.placeIndex(a.top), func() *layout { return r.layouts.of(a.shape) })
}

// retire ends, by their old hooks, the nodes that will not go on. It tells whether
// a task was among them.
func (a *Agent) retire(m *migration) (lost bool) {
	if m.shape == nil {
		a.report(trace.Warning, nil, fault.New("unknown-tree", "the tree %q is gone, so its agent is removed", a.top.tree.Name))
		_ = a.Remove() // cannot fail between frames
		return true
	}
	if !m.anyChanged {
		return false
	}
	h := a.host
	a.enter()
	h.full++
	tasks := a.activeTasks(nil)
	for p := a.level; p.task != nil; p = p.task.place {
		tasks = append(tasks, p.task)
	}
	for _, t := range tasks {
		stays := m.runs[a.shape.pos(t)] && (t.form == formHooks || a.subtreeStays(t, m))
		if !stays && a.is(t, isRunning) {
			a.abort(t, &plan{request: request{why: reloaded, by: t}})
		}
		if lost = lost || !stays; !stays && a.is(t, isAborting) { // the old code will not tick again
			a.finish(t, Aborted)
		}
	}
	for b := a.task; b != nil && !m.runs[a.shape.pos(b)]; b = b.up() {
		for _, d := range b.decorators {
			if d.hooks.Leave != nil && !a.is(b, isAside) {
				d.hooks.Leave(Context{agent: a, site: d}, Aborted)
			}
		}
	}
	for _, pos := range slices.Clone(a.live) {
		if !m.runs[pos] || !m.sites[pos].canBeLive() {
			a.switchOff(a.shape.site(pos))
		}
	}
	a.release(&h.full)
	a.exit()
	return lost
}

// subtreeStays tells whether a running subtree task will run the same tree.
func (a *Agent) subtreeStays(t *site, m *migration) bool {
	level := a.level
	for level.task != t {
		level = level.task.place
	}
	return m.runs[a.shape.begin(level)] || m.sites[a.shape.pos(t)].sub != nil && m.places[a.shape.placeIndex(level)] != nil
}

func (r *reloading) move(lost map[*Agent]bool, rebind func(Context, any) any) (moved Moved) {
	h := r.Host
	for a := range h.Agents() { // retiring can have changed or added some
		if r.next.first(nameOf(a.top.tree)) == nil {
			a.retire(r.migrationOf(a))
		}
	}
	posted := make([]postingSnapshot, len(h.posted))
	for i, p := range h.posted {
		posted[i] = r.layouts.posting(p)
	}
	old := h.library
	h.library, h.catalog = r.next.library, r.next.catalog
	if h.outlined {
		h.emitOutlines(old)
	}
	shared := h.moveSharedKeys(old)
	h.restoreSquads(h.savedSquads())
	h.moveRepeats()

	var followUps []followUp
	var scratch snapshot
	with := map[*Agent]*matches{}
	for a := range h.Agents() {
		m, was, refs, runs := r.migrationOf(a), a.shape, a.store.Refs, a.mainRuns()
		a.capture(m.from, &scratch)
		if !a.stopped {
			h.running--
		}
		u := a.restore(m, &scratch)
		a.moveRuns(runs, was, m.matches)
		a.moveCalls(was, m.matches)
		for pos, s := range was.allSites() {
			if s.memory != none && refs[was.memory(s)] != nil {
				a.moveMemory(m.sites[pos], refs[was.memory(s)], rebind)
			}
		}
		u.lostPlace = u.lostPlace || lost[a]
		followUps = append(followUps, u)
		if len(posted) > 0 {
			with[a] = m.matches
		}
	}
	h.posted = nil
	for _, p := range posted {
		h.repost(p, with[p.to], shared)
	}
	moved = h.finishMove(followUps)
	for a, wasLost := range lost {
		if wasLost && a.removed {
			moved.Lost++
		}
	}
	return moved
}

func (a *Agent) moveMemory(to *site, memory any, rebind func(Context, any) any) {
	if to == nil || to.memory == none {
		rebind(Context{}, memory)
	} else {
		a.store.Refs[a.shape.memory(to)] = rebind(Context{agent: a, site: to}.ofRun(), memory)
	}
}

func (h *Host) finishMove(followUps []followUp) (moved Moved) {
	for _, u := range followUps {
		if u.agent.regroup(); u.agent.stopped {
			continue
		}
		if h.running++; u.lostPlace {
			moved.Lost++
		} else {
			moved.Kept++
		}
	}
	h.rebuildClaims(followUps)
	h.delivering = true // what was posted before waits for the frame's end, as it would have
	h.tell(Listener.Moved, &h.nobody)
	for i := range followUps {
		followUps[i].finish()
	}
	h.resumeClaims()
	h.delivering = false
	return moved
}

// postingSnapshot is something that still waits for the end of a frame.
type postingSnapshot struct {
	to *Agent
	jobSnapshot
	// With no to, it is the change of a shared key that all but writer are to hear of.
	shared qualified
	writer *Agent
}

func (cs *layouts) posting(p posting) postingSnapshot {
	if p.to == nil {
		return postingSnapshot{shared: qualified{p.key.common.mod, p.key.common.name}, writer: p.key.writer, jobSnapshot: jobSnapshot{site: none, key: none}}
	}
	return postingSnapshot{to: p.to, jobSnapshot: cs.of(p.to.shape).job(p.to.shape, p.job)}
}

// repost takes the matches of the posting's agent, which is nil if that is gone.
func (h *Host) repost(p postingSnapshot, m *matches, shared []sharedValue) {
	if p.to == nil {
		h.repostShared(p, shared)
	}
	if p.to == nil || m == nil {
		return
	}
	if j, ok := m.job(h, p.jobSnapshot); ok {
		if h.posted = append(h.posted, posting{p.to, j}); j.kind == jobSend {
			p.to.more().inPost++
		}
	}
	h.posts = len(h.posted)
}

// moveRepeats keeps the counts of repeated errors, for the nodes that are still there.
func (h *Host) moveRepeats() {
	counted := h.repeats
	h.repeats = nil
	for n, counts := range counted {
		tree, path := qualified{}, ""
		if n != nil {
			tree, path = nameOf(n.Tree), n.Path()
		}
		h.keepRepeats(tree, path, counts)
	}
}

func (h *Host) keepRepeats(tree qualified, path string, counts map[string]int) {
	var node *Node
	if t := h.library.tree(tree); t != nil {
		if i := slices.IndexFunc(t.Nodes, func(n *Node) bool { return strings.HasSuffix(path, n.segment) && n.Path() == path }); i >= 0 {
			node = t.Nodes[i]
		}
	}
	if h.repeats == nil {
		h.repeats = map[*Node]map[string]int{}
	}
	if node != nil || path == "" {
		h.repeats[node] = counts
	}
}

// finish does what needs the nodes' hooks, once all agents have been restored.
func (u *followUp) finish() {
	a, h := u.agent, u.agent.host
	for _, text := range u.warnings {
		a.report(trace.Warning, nil, &Failure{Code: "state-lost", Message: text})
	}
	a.wake()
	if a.stopped || a.stopping || !u.with.anyChanged && !u.newLevel {
		return
	}
	a.enter()
	h.full++
	a.switchOffMisplaced()
	if u.newLevel {
		a.startLevel(a.level)
	}
	way := a.activePath()
	for _, b := range way {
		a.switchOnFor(b, u.with)
	}
	a.release(&h.full)
	for _, b := range way {
		a.retestGates(b, u.with)
	}
	a.exit()
}

// activePath lists the branches that hold the flow, from the outside in, and the main tasks.
func (a *Agent) activePath() []*site {
	var way []*site
	if a.current() == nil && a.level.task != nil || a.task == nil {
		way = append(way, a.level.root)
	}
	for b := a.task; b != nil; b = b.up() {
		way = append(way, b)
	}
	slices.Reverse(way)
	return way
}

// switchOffMisplaced is for attachments that no search would have left on where
// they stand now.
func (a *Agent) switchOffMisplaced() {
	for _, pos := range slices.Clone(a.live) {
		s := a.shape.site(pos)
		current := a.task
		for current != nil && current.place != s.place {
			current = current.place.task
		}
		occupied, isRoot := a.occupied(s.branch), s.branch.parent == nil
		switch {
		case s.kind == Service && (occupied || isRoot || s.branch.main):
		case s.kind == Service, current == nil, a.shape.pos(s) > a.shape.pos(current),
			occupied && s.aborts == AbortLowerPriority, !occupied && s.aborts == AbortSelf && !s.branch.main:
			a.switchOff(s)
		}
	}
}

// switchOnFor switches on what a search would have, had it found the branch and
// its earlier siblings as they are now.
func (a *Agent) switchOnFor(b *site, m *matches) {
	if c := b.parent; c != nil && c.form == formSelector {
		for _, earlier := range c.children[:b.index] {
			for _, d := range earlier.decorators {
				if m.gateChanged[a.shape.pos(earlier)] && d.aborts&AbortLowerPriority != 0 {
					a.switchOn(d)
				}
			}
		}
	}
	for _, d := range b.decorators {
		if m.gateChanged[a.shape.pos(b)] && d.aborts&AbortSelf != 0 {
			a.switchOn(d)
		}
	}
	for _, s := range b.services {
		a.switchOn(s)
	}
	if b.kind == Composite && m.orderChanged[a.shape.pos(b)] && b.form == formHooks && b.hooks.Enter != nil {
		b.hooks.Enter(Context{agent: a, site: b})
	}
}

// retestGates gives up a branch whose changed gate now fails, and claims an earlier
// sibling whose changed gate now passes, if they observe.
func (a *Agent) retestGates(b *site, m *matches) {
	observer := func(b *site, mode AbortMode) *site {
		for _, d := range b.decorators {
			if m.gateChanged[a.shape.pos(b)] && d.aborts&mode != 0 && a.is(d, isLive) {
				return d
			}
		}
		return nil
	}
	if b.parent == nil {
		return
	}
	for _, earlier := range b.parent.children[:b.index] {
		if d := observer(earlier, AbortLowerPriority); d != nil {
			a.fileRequest(claimed, d, Running)
		}
	}
	restarts := func(d *site) bool { return d.node.claim != nil && claim{a, d}.mustLeave() }
	if d := observer(b, AbortSelf); d != nil && !slices.ContainsFunc(b.decorators, restarts) && !a.gate(b) {
		a.fileRequest(givenUp, d, Failed)
	}
}

// startAfresh aborts a running task, and has the next search come to it again. If its
// decorators then refuse it, the flow goes on as after any refusal. A live service goes off
// and on again.
func (c Context) startAfresh() {
	a, h, t := c.agent, c.agent.host, c.site
	if h.active != nil || !a.is(t, isRunning) && !c.Live() {
		return
	}
	a.enter()
	defer a.exit()
	if t.kind == Service {
		h.full++
		a.switchOff(t)
		a.switchOn(t)
		a.release(&h.full)
		return
	}
	a.fileRequest(claimed, t, Running)
	a.pending.limit = noLimit // a claim that is dropped would leave the task waiting for ever
	if t == a.current() && !a.is(t, isAside) && a.plan == nil {
		// Ahead of the search, so that the decorators see what the task tidies up.
		h.full++
		a.abort(t, &plan{request: request{why: claimed, by: t}})
		a.waiting = a.is(t, isAborting)
		a.release(&h.full)
	}
}
