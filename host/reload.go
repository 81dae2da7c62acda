package host

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/trace"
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
	defer h.leaveInside(h.goInside())
	r := &reloading{Host: h, charts: charts{version1: h.options.replays == 1}, next: destination{library: library, catalog: newCatalog(h)}}
	lost := map[*Agent]bool{}
	for a := range h.Agents() {
		lost[a] = !a.stopped && a.retire(r.migrationOf(a))
	}
	swap()
	return r.move(lost, rebind), nil
}

type reloading struct {
	*Host
	next   destination
	charts charts
}

func (r *reloading) migrationOf(a *Agent) *migration {
	return r.next.migration(r.charts.partsOf(a.shape), a.shape.placeIndex(a.top), func() *chart { return r.charts.of(a.shape) })
}

// retire ends, by their old hooks, the nodes that will not go on. It tells whether
// a task was among them.
func (a *Agent) retire(m *migration) (lost bool) {
	if m.shape == nil {
		a.report(trace.Warning, nil, fmt.Errorf("the tree %q is gone, so its agent is removed", a.top.tree.Name))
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
				d.hooks.Leave(Context{a, d}, Aborted)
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
	posted := make([]postingImage, len(h.posted))
	for i, p := range h.posted {
		posted[i] = r.charts.posting(p)
	}
	old := h.library
	h.library, h.catalog = r.next.library, r.next.catalog
	if h.outlined {
		h.emitOutlines(old)
	}
	h.restoreShared(h.dropSharedKeys())
	h.moveRepeats()
	if h.shortcuts != nil {
		h.shortcuts.forget()
	}

	var upheavals []upheaval
	var scratch image
	with := map[*Agent]*matches{}
	for a := range h.Agents() {
		m, was, refs := r.migrationOf(a), a.shape, a.store.Refs
		a.capture(m.from, &scratch)
		if !a.stopped {
			h.running--
		}
		u := a.settle(m, &scratch)
		for pos, s := range was.allSites() {
			if s.memory != none && refs[was.memory(s)] != nil {
				a.moveMemory(m.sites[pos], refs[was.memory(s)], rebind)
			}
		}
		u.lostPlace = u.lostPlace || lost[a]
		upheavals = append(upheavals, u)
		if len(posted) > 0 {
			with[a] = m.matches
		}
	}
	h.posted = nil
	for _, p := range posted {
		h.repost(p, with[p.to])
	}
	moved = h.finishMove(upheavals)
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
		a.store.Refs[a.shape.memory(to)] = rebind(Context{a, to}, memory)
	}
}

func (h *Host) finishMove(upheavals []upheaval) (moved Moved) {
	for _, u := range upheavals {
		if u.agent.stopped {
			continue
		}
		if h.running++; u.lostPlace {
			moved.Lost++
		} else {
			moved.Kept++
		}
	}
	h.delivering = true // what was posted before waits for the frame's end, as it would have
	for i := range upheavals {
		upheavals[i].finish()
	}
	h.delivering = false
	return moved
}

// postingImage is something that still waits for the end of a frame.
type postingImage struct {
	to *Agent
	jobImage
	// With no to, it is the change of a shared key that all but writer are to hear of.
	shared string
	writer *Agent
}

func (cs *charts) posting(p posting) postingImage {
	if p.to == nil {
		return postingImage{shared: p.key.key.Name, writer: p.key.writer, jobImage: jobImage{site: none, key: none}}
	}
	return postingImage{to: p.to, jobImage: cs.of(p.to.shape).job(p.to.shape, p.job)}
}

// repost takes the matches of the posting's agent, which is nil if that is gone.
func (h *Host) repost(p postingImage, m *matches) {
	if key := h.library.sharedKey(p.shared); p.to == nil && key != nil {
		s := h.sharedSlot(key)
		s.unheard, s.writer = true, p.writer
		h.posted = append(h.posted, posting{nil, job{kind: jobNotify, key: s}})
	}
	if p.to == nil || m == nil {
		return
	}
	if j, ok := m.job(h, p.jobImage); ok {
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
