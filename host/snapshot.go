package host

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"io"
	"slices"

	"github.com/btlua/btlua/host/blackboard"
)

// Reloading and loading a save work alike. An agent is copied to a snapshot, which refers
// to nodes and keys by number. A layout gives the names behind those numbers. A migration
// matches the names with the present trees, and the agent is restored from the snapshot.
// A save is layouts and snapshots in a file.

// A layout describes a part or a whole shape by names, so that it outlives its trees.
type layout struct {
	places []layoutPlace // in the order of their positions
	sites  []layoutSite  // by position
	slots  []layoutSlot
	words  int
}

type layoutPlace struct {
	mod, tree string
	task      int32 // or none
	size      int32
}

type layoutSite struct {
	// segment is the last part of the node's path, and parent the position of the
	// node that the rest names, or none.
	segment, typeName string
	former            []string // segments
	parent            int32
	kind              Kind
	main              bool
	// signature changes with what decides a branch's gate, or a composite's order.
	signature             uint64
	signedV1              bool  // the signature is one of version 1
	timer, links, numbers int32 // offsets in the words, or none
	count                 int32 // of numbers
}

type layoutSlot struct {
	// lineage has a mod only for a shared key.
	lineage
	owner  int32 // the index of the place that it is private to, or none
	shared bool
	// repeated marks a key whose value is held by an earlier part.
	repeated bool
	slot     *slot // only in a layout of a living part
}

// layout describes a part by itself, without the task that runs it. p is nil for an agent
// whose tree is gone (see Agent.orphan), which gets a nameless tree of one node.
func (p *part) layout(version1 bool) *layout {
	if p == nil {
		return &layout{
			words: timerWords, places: []layoutPlace{{task: none, size: 1}},
			sites: []layoutSite{{parent: none, kind: Composite, timer: none, links: none, numbers: none}},
		}
	}
	c := &layout{words: int(p.words)}
	owners, listed := map[*place]int32{nil: none}, map[*slot]bool{}
	agentKeys := map[*slot]lineage{}
	for _, d := range p.declared {
		agentKeys[d.slot] = d.extend(agentKeys[d.slot])
	}
	for i, at := range p.places {
		task := int32(none)
		if owners[at] = int32(i); i > 0 {
			task = at.task.pos
		}
		c.places = append(c.places, layoutPlace{at.tree.Mod, at.tree.Name, task, at.past - at.first})
		for i, key := range at.slots {
			// An argument may lend a key of another part.
			if !listed[key] && (key.shared || key.added == at.added) {
				listed[key] = true
				names, declared := agentKeys[key]
				if !declared {
					names = lineage{name: key.key.Name, former: at.tree.declared[i].former, mod: key.key.Mod}
				}
				if !key.shared {
					names.mod = ""
				}
				c.slots = append(c.slots, layoutSlot{lineage: names, owner: owners[key.owner], shared: key.shared, slot: key})
			}
		}
	}
	for _, site := range p.sites {
		c.sites = append(c.sites, site.layout(version1))
	}
	return c
}

// A layoutPart is the layout of one of an agent's parts, by its number, and the position
// of the task that runs it, or none.
type layoutPart struct {
	layout int
	task   int32
}

// partsKey is the same for equal lists.
func partsKey(parts []layoutPart) string {
	var key []byte
	for _, p := range parts {
		key = binary.AppendVarint(binary.AppendUvarint(key, uint64(p.layout)), int64(p.task))
	}
	return string(key)
}

// join returns the layout of a whole agent.
func join(layouts []*layout, parts []layoutPart) *layout {
	if len(parts) == 1 {
		return layouts[parts[0].layout]
	}
	size := 0
	for _, p := range parts {
		size += len(layouts[p.layout].sites)
	}
	whole, named := &layout{words: timerWords, sites: make([]layoutSite, 0, size)}, map[string]bool{}
	shift := func(n *int32, least int32, by int) {
		if *n >= least {
			*n += int32(by)
		}
	}
	for _, p := range parts {
		c, places, sites, words := layouts[p.layout], len(whole.places), len(whole.sites), whole.words-timerWords
		for _, at := range c.places {
			shift(&at.task, 0, sites)
			whole.places = append(whole.places, at)
		}
		whole.places[places].task = p.task
		for _, s := range c.sites {
			shift(&s.parent, 0, sites)
			shift(&s.timer, timerWords, words)
			shift(&s.links, timerWords, words)
			shift(&s.numbers, timerWords, words)
			whole.sites = append(whole.sites, s)
		}
		for _, s := range c.slots {
			if shift(&s.owner, 0, places); s.owner == none {
				s.repeated, named[s.name] = named[s.name], true
			}
			whole.slots = append(whole.slots, s)
		}
		whole.words = words + c.words
	}
	return whole
}

// above returns the node whose path the site's path continues.
func (s *site) above() *site {
	if s.branch != s {
		return s.branch
	}
	return s.parent
}

func (s *site) layout(version1 bool) layoutSite {
	n, parent := s.node, int32(none)
	if above := s.above(); above != nil {
		parent = above.pos
	}
	return layoutSite{
		segment: n.segment, former: n.formerSegments(), typeName: n.Type.Mod + ":" + n.Type.Name, parent: parent, kind: s.kind, main: s.main,
		signature: s.signature(version1), signedV1: version1,
		timer: s.timer, links: s.links, numbers: s.numbers, count: int32(s.hooks.Numbers),
	}
}

func (s *site) signature(version1 bool) uint64 {
	if version1 {
		return s.node.signature(true, oldNames{})
	}
	if s.signed == 0 {
		s.signed = s.node.signature(false, oldNames{})
	}
	return s.signed
}

// signature is a hash of a branch's decorators or, for a decorator or a service, 0.
// The order of a composite's children counts only where its own hooks keep it.
// In version 1 of saves and recordings it changed with any edit of a decorator's mod.
func (n *Node) signature(version1 bool, old oldNames) uint64 {
	if len(n.Decorators) == 0 && (n.Type.Kind != Composite || n.Type.form != formHooks) {
		return 0
	}
	const gate, order = 0xffffffff, 0xffffffff << 32
	hash := fnv.New64a()
	for _, d := range n.Decorators {
		version := d.Type.version
		if !version1 {
			version = cmp.Or(d.Type.conditionVersion, version)
		}
		fmt.Fprintf(hash, "%q %q %q %v %v;", d.Type.Mod, d.Type.Name, version, d.Aborts, d.Invert)
		for _, arg := range d.Args {
			if d.leavesOutLaterParam(arg) {
				continue
			}
			if arg.Key != nil {
				fmt.Fprintf(hash, "$%q", cmp.Or(old.keys[arg.Key.Name], arg.Key.Name))
			} else if arg.value.Type() != blackboard.Object {
				fmt.Fprintf(hash, "%#v", arg.value.Plain(func(blackboard.ActorID) string { return "" }))
			}
		}
	}
	n.gate.describe(hash)
	signature := hash.Sum64() & gate
	hash.Reset()
	for _, child := range n.Children {
		fmt.Fprintf(hash, "%q", cmp.Or(old.nodes[child], child.segment))
	}
	return signature | hash.Sum64()&order
}

func (g *Gate) describe(to io.Writer) {
	if g != nil {
		fmt.Fprintf(to, "(%s %v", g.Operator, g.Invert)
		for _, operand := range g.Operands {
			operand.describe(to)
		}
		fmt.Fprint(to, ")")
	}
}

// path gives a position's path, for a warning about a node that may be gone.
func (c *layout) path(pos int32) string {
	path := c.sites[pos].segment
	for up := c.sites[pos].parent; up != none && c.sites[up].segment != implicitSegment && len(path) < maxText; up = c.sites[up].parent {
		path = c.sites[up].segment + "/" + path
	}
	return path
}

// A snapshot is an agent's state between frames, in the terms of a layout. One from a
// file has its numbers within the layout's bounds, and is otherwise not trusted.
type snapshot struct {
	layout     *layout
	top, level int32 // indices of places; level may be none
	task       int32

	flags          []siteFlags
	live, watchers []uint16
	mains          []uint16
	words          []uint64
	values         []blackboard.Value // by slot

	pending requestSnapshot
	plan    *planSnapshot

	messages  []message
	noted     []int32
	afterStop []jobSnapshot
	cooldowns []tagged[float64]
	subtrees  []tagged[qualified]
}

type requestSnapshot struct {
	why                    reason
	result                 Status
	anchor, by, limit, key int32 // limit is the last position wanted; each may be none
}

type planSnapshot struct {
	requestSnapshot
	carried       Status
	unwound, task int32
	marks         []mark
	exits         []Status // of the innermost levels
	undo          []change
}

type jobSnapshot struct {
	kind      jobKind
	result    Status
	signal    Signal
	once      bool
	site, key int32
	tree      qualified
	ticks     int64
	message   message
}

// layouts numbers the layouts of the parts that it is asked about.
type layouts struct {
	version1 bool // see Node.signature
	list     []*layout
	numbers  map[*part]int
	// The last whole layout is cached, since the next agent mostly has the same shape.
	lastShape *shape
	lastSize  int32
	last      *layout
}

func (cs *layouts) partsOf(s *shape) []layoutPart {
	if len(s.parts) == 0 { // see Agent.orphan
		return []layoutPart{{cs.number(nil), none}}
	}
	parts := make([]layoutPart, len(s.parts))
	for i, p := range s.parts {
		parts[i] = layoutPart{cs.number(p.part), s.position(p.places[0].task)}
	}
	return parts
}

func (cs *layouts) number(p *part) int {
	n, known := cs.numbers[p]
	if !known {
		if cs.numbers == nil {
			cs.numbers = map[*part]int{}
		}
		n, cs.numbers[p], cs.list = len(cs.list), len(cs.list), append(cs.list, p.layout(cs.version1))
	}
	return n
}

func (cs *layouts) of(s *shape) *layout {
	if cs.lastShape != s || cs.lastSize != s.size {
		parts := cs.partsOf(s)
		cs.lastShape, cs.lastSize, cs.last = s, s.size, join(cs.list, parts)
	}
	return cs.last
}

// placeIndex returns the index that a place has in the shape's layout, or none for nil.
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

// slot returns the index of a key, given as its holder (see shape.holder), or none for nil.
func (c *layout) slot(s *slot) int32 {
	if s == nil {
		return none
	}
	return int32(slices.IndexFunc(c.slots, func(listed layoutSlot) bool { return listed.slot == s }))
}

func nameOf(t *Tree) qualified {
	if t == nil {
		return qualified{}
	}
	return qualified{t.Mod, t.Name}
}

// capture copies the agent into a snapshot, whose slices it reuses.
func (a *Agent) capture(c *layout, to *snapshot) {
	a.catchUp(a.host.done)
	*to = snapshot{
		layout: c, top: a.shape.placeIndex(a.top), level: a.shape.placeIndex(a.level), task: a.shape.position(a.task),
		flags: append(to.flags[:0], a.flags...), words: append(to.words[:0], a.store.Words...),
		live: append(to.live[:0], a.live...), watchers: append(to.watchers[:0], a.watchers...),
		values: slices.Grow(to.values[:0], len(c.slots))[:len(c.slots)], pending: c.request(a.shape, &a.pending),
	}
	for i, s := range c.slots {
		if to.values[i] = (blackboard.Value{}); !s.shared && !s.repeated {
			to.values[i] = a.loadOwn(s.slot)
		}
	}
	if p := a.plan; p != nil {
		to.plan = &planSnapshot{
			requestSnapshot: c.request(a.shape, &p.request), carried: p.carried, unwound: a.shape.position(p.unwound), task: a.shape.position(p.task),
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

func (c *layout) request(s *shape, r *request) requestSnapshot {
	if r.why == noRequest {
		return requestSnapshot{anchor: none, by: none, limit: none, key: none}
	}
	limit := int32(none)
	if r.limit != noLimit {
		limit = r.limit - 1
	}
	return requestSnapshot{r.why, r.result, s.pos(r.anchor), s.pos(r.by), limit, c.slot(r.key)}
}

func (c *layout) job(s *shape, j job) jobSnapshot {
	to := jobSnapshot{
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
func (m *matches) job(h *Host, from jobSnapshot) (job, bool) {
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
