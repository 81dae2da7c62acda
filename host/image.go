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

// charts numbers the charts of the parts that it is asked about.
type charts struct {
	version1 bool // see Node.signature
	list     []*chart
	numbers  map[*part]int
	// The last answer of the method of is kept, since neighbours are mostly alike.
	lastShape *shape
	lastSize  int32
	last      *chart
}

func (cs *charts) partsOf(s *shape) []chartPart {
	if len(s.parts) == 0 { // see Agent.orphan
		return []chartPart{{cs.number(nil), none}}
	}
	parts := make([]chartPart, len(s.parts))
	for i, p := range s.parts {
		parts[i] = chartPart{cs.number(p.part), s.position(p.places[0].task)}
	}
	return parts
}

func (cs *charts) number(p *part) int {
	n, known := cs.numbers[p]
	if !known {
		if cs.numbers == nil {
			cs.numbers = map[*part]int{}
		}
		n, cs.numbers[p], cs.list = len(cs.list), len(cs.list), append(cs.list, p.chart(cs.version1))
	}
	return n
}

func (cs *charts) of(s *shape) *chart {
	if cs.lastShape != s || cs.lastSize != s.size {
		parts := cs.partsOf(s)
		cs.lastShape, cs.lastSize, cs.last = s, s.size, join(cs.list, parts)
	}
	return cs.last
}

// placeIndex returns the index that a place has in the shape's chart, or none for nil.
func (s *shape) placeIndex(p *place) int32 {
	if p == nil {
		return none
	}
	before := 0
	for _, in := range s.parts {
		if i := slices.Index(in.places, p); i >= 0 {
			return int32(before + i)
		}
		before += len(in.places)
	}
	return 0 // an orphan's
}

// slot takes a key's holder, or nil.
func (c *chart) slot(s *slot) int32 {
	if s == nil {
		return none
	}
	return int32(slices.IndexFunc(c.slots, func(listed chartSlot) bool { return listed.slot == s }))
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
		chart: c, top: a.shape.placeIndex(a.top), level: a.shape.placeIndex(a.level), task: a.shape.position(a.task),
		flags: append(to.flags[:0], a.flags...), words: append(to.words[:0], a.store.Words...),
		live: append(to.live[:0], a.live...), watchers: append(to.watchers[:0], a.watchers...),
		values: slices.Grow(to.values[:0], len(c.slots))[:len(c.slots)], pending: c.request(a.shape, &a.pending),
	}
	for i, s := range c.slots {
		if to.values[i] = (blackboard.Value{}); !s.shared && !s.repeated {
			to.values[i] = a.load(s.slot)
		}
	}
	if p := a.plan; p != nil {
		to.plan = &planImage{
			requestImage: c.request(a.shape, &p.request), travelling: p.travelling, unwound: a.shape.position(p.unwound), task: a.shape.position(p.task),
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
		to.mains = append(to.mains, uint16(a.shape.pos(t)))
	}
	for _, s := range rare.noted {
		to.noted = append(to.noted, c.slot(s))
	}
	for _, j := range rare.afterStop {
		to.afterStop = append(to.afterStop, c.job(a.shape, j))
	}
	for _, t := range rare.subtrees {
		to.subtrees = append(to.subtrees, tagged[qualified]{t.tag, nameOf(t.value)})
	}
}

func (c *chart) request(s *shape, r *request) requestImage {
	if r.why == noRequest {
		return requestImage{anchor: none, by: none, limit: none, key: none}
	}
	limit := int32(none)
	if r.limit != noLimit {
		limit = r.limit - 1
	}
	return requestImage{r.why, r.result, s.pos(r.anchor), s.pos(r.by), limit, c.slot(r.key)}
}

func (c *chart) job(s *shape, j job) jobImage {
	to := jobImage{
		kind: j.kind, result: j.result, signal: j.signal, once: j.once,
		site: s.position(j.site), key: c.slot(j.key), tree: nameOf(j.tree), ticks: j.ticks,
	}
	if j.message != nil {
		to.message = *j.message
	}
	return to
}

// tree returns the tree of exactly that name, or nil.
func (l *Library) tree(name qualified) *Tree { return l.treeIndex.Get(name.mod, name.name) }

// job returns false for one that has lost its node, key or tree.
func (m *matches) job(h *Host, from jobImage) (job, bool) {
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
