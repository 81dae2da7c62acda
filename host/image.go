package host

import (
	"slices"

	"github.com/btlua/btlua/host/blackboard"
)

// An image is an agent's state between frames, in the terms of a chart. One from a
// file has its numbers within the chart's bounds, and is otherwise not trusted.
type image struct {
	chart      *chart
	top, level int32 // indices of places; level may be none
	task       int32

	flags          []siteFlags
	live, watchers []uint16
	mains          []uint16
	words          []uint64
	values         []blackboard.Value // by slot

	pending requestImage
	plan    *planImage

	messages  []message
	noted     []int32
	afterStop []jobImage
	cooldowns []tagged[float64]
	subtrees  []tagged[qualified]
}

type requestImage struct {
	why                    reason
	result                 Status
	anchor, by, limit, key int32 // limit is the last position wanted; each may be none
}

type planImage struct {
	requestImage
	travelling    Status
	unwound, task int32
	marks         []mark
	exits         []Status // of the innermost levels
	undo          []change
}

type jobImage struct {
	kind      jobKind
	result    Status
	signal    Signal
	once      bool
	site, key int32
	tree      qualified
	ticks     int64
	message   message
}

// charts gives each shape one chart.
type charts map[*shape]*chart

func (cs charts) of(s *shape) *chart {
	if cs[s] == nil {
		cs[s] = s.chart()
	}
	return cs[s]
}

func (c *chart) placeIndex(p *place) int32 {
	first := int32(0)
	for i := 0; p != nil && i < len(c.places); i++ {
		if first == p.first {
			return int32(i)
		}
		first += c.places[i].size
	}
	return none
}

func (c *chart) slot(s *slot) int32 {
	if i, known := c.slotIndex[s]; known {
		return i
	}
	return none
}

func nameOf(t *Tree) qualified {
	if t == nil {
		return qualified{}
	}
	return qualified{t.Mod, t.Name}
}

// capture copies the agent into an image, whose slices it reuses.
func (a *Agent) capture(c *chart, to *image) {
	a.catchUp(a.host.done)
	*to = image{
		chart: c, top: c.placeIndex(a.top), level: c.placeIndex(a.level), task: positionOf(a.task),
		flags: append(to.flags[:0], a.flags...), words: append(to.words[:0], a.store.Words...),
		live: append(to.live[:0], a.live...), watchers: append(to.watchers[:0], a.watchers...),
		values: slices.Grow(to.values[:0], len(c.slots))[:len(c.slots)], pending: c.request(&a.pending),
	}
	for s, i := range c.slotIndex {
		if to.values[i] = (blackboard.Value{}); !s.shared {
			to.values[i] = a.load(s)
		}
	}
	if p := a.plan; p != nil {
		to.plan = &planImage{
			requestImage: c.request(&p.request), travelling: p.travelling, unwound: positionOf(p.unwound), task: positionOf(p.task),
			marks: p.marks, undo: p.undo,
		}
		for _, e := range p.exits {
			to.plan.exits = append(to.plan.exits, e.result)
		}
	}
	rare := a.rare
	if rare == nil {
		return
	}
	to.messages, to.cooldowns = rare.messages, rare.cooldowns
	for _, t := range rare.mains {
		to.mains = append(to.mains, uint16(t.pos))
	}
	for _, s := range rare.noted {
		to.noted = append(to.noted, c.slot(s))
	}
	for _, j := range rare.afterStop {
		to.afterStop = append(to.afterStop, c.job(j))
	}
	for _, t := range rare.subtrees {
		to.subtrees = append(to.subtrees, tagged[qualified]{t.tag, nameOf(t.value)})
	}
}

func (c *chart) request(r *request) requestImage {
	if r.why == noRequest {
		return requestImage{anchor: none, by: none, limit: none, key: none}
	}
	limit := int32(none)
	if r.limit != noLimit {
		limit = r.limit - 1
	}
	return requestImage{r.why, r.result, r.anchor.pos, r.by.pos, limit, c.slot(r.key)}
}

func (c *chart) job(j job) jobImage {
	to := jobImage{
		kind: j.kind, result: j.result, signal: j.signal, once: j.once,
		site: positionOf(j.site), key: c.slot(j.key), tree: nameOf(j.tree), ticks: j.ticks,
	}
	if j.message != nil {
		to.message = *j.message
	}
	return to
}

// tree returns the tree of exactly that name, or nil.
func (l *Library) tree(name qualified) *Tree { return l.treeIndex.Get(name.mod, name.name) }

// job returns false for one that has lost its node, key or tree.
func (m *migration) job(h *Host, from jobImage) (job, bool) {
	j := job{
		kind: from.kind, result: from.result, signal: from.signal, once: from.once, site: m.site(from.site),
		tree: h.library.tree(from.tree), ticks: from.ticks, message: &from.message,
	}
	if from.key != none {
		j.key = m.slots[from.key]
	}
	switch j.kind {
	case jobStop, jobRemove, jobRestart, jobPause, jobResume, jobSend, jobSetSubtree:
		return j, true
	case jobRun:
		return j, j.tree != nil
	case jobNotify:
		return j, j.key != nil
	case jobSignal:
		return j, j.site != nil && j.site.kind == Decorator
	case jobFinish:
		return j, j.site != nil && j.site.kind == Task && j.site.form == formHooks
	}
	return j, j.kind == jobSetTick && j.site != nil
}
