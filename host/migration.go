package host

import "cmp"

// A migration says where each thing on a layout is in the present trees.
type migration struct {
	*matches
	from  *layout
	shape *shape
	// places is indexed as the layout is, and nil for what is gone.
	places []*place
	// runs tells for each position whether the node can go on where it was: it
	// and all above it are still there, and stand to each other as they did.
	runs []bool
	// outer gives each position's next position outwards, also out of a subtree.
	outer []int32
	// words gives the new offset of each word of the nodes' state, or none.
	words []int32
	// same is set if no node is gone, new or moved.
	same bool
	// copies lists the keys that take a value which slots gives to another mod's key.
	copies []keyCopy
	old    oldNames
}

type keyCopy struct {
	from int // as in the layout
	to   *slot
}

// matches is the part of a migration that is still needed once its agents are restored.
type matches struct {
	// These are indexed as the layout is, and nil for what is gone.
	sites []*site
	slots []*slot
	// gateChanged and orderChanged are by new position, and also mark what is new.
	gateChanged, orderChanged []bool
	anyChanged                bool
}

type migrationKey struct {
	parts string
	top   int32
}

// destination is the library that agents move to.
type destination struct {
	library *Library
	catalog *catalog
	// known holds recent migrations, which have knownSites between them.
	known      map[migrationKey]*migration
	knownSites int
}

// maxKnownSites keeps a crowd in which no two agents are alike from filling the memory.
const maxKnownSites = 1 << 18

// migration returns the one for agents with those parts, whose own tree is at the place top.
func (d *destination) migration(parts []layoutPart, top int32, layout func() *layout) *migration {
	key := migrationKey{partsKey(parts), top}
	m := d.known[key]
	if m == nil {
		if d.known == nil || d.knownSites > maxKnownSites {
			d.known, d.knownSites = map[migrationKey]*migration{}, 0
		}
		m = d.migrate(layout(), top)
		d.known[key], d.knownSites = m, d.knownSites+len(m.sites)+len(m.gateChanged)
	}
	return m
}

// first returns the shape of a new agent on a tree, or nil if that is gone.
func (d *destination) first(name qualified) *shape {
	tree := d.library.tree(name)
	if tree == nil {
		return nil
	}
	s, _ := d.catalog.first(tree) // a tree that no agent can run is as good as gone
	return s
}

// migrate matches a layout with the library. The shape is nil if the tree of
// the place top is gone.
func (d *destination) migrate(from *layout, top int32) *migration {
	m := &migration{
		matches: &matches{sites: make([]*site, len(from.sites)), slots: make([]*slot, len(from.slots))},
		from:    from, same: true, old: oldNames{map[string]string{}, map[*Node]string{}}, places: make([]*place, len(from.places)),
		runs: make([]bool, len(from.sites)), outer: make([]int32, len(from.sites)),
	}
	// The running tree goes first, in case its keys now clash with an earlier one's.
	if m.shape = d.first(qualified{from.places[top].mod, from.places[top].tree}); m.shape == nil {
		return m
	}
	m.places[top] = m.shape.sites[0].place
	first, owner := int32(0), new(byte) // no agent owns the shape, so each copies it to grow
	for i, p := range from.places {
		if p.task == none && m.places[i] == nil || p.task != none && m.sites[p.task] != nil {
			m.places[i] = m.addPlace(d, m.site(p.task), p, owner)
		}
		m.matchSites(m.places[i], p, first)
		first += p.size
	}
	m.matchSlots()
	m.matchState()
	return m
}

func (m *matches) site(pos int32) *site {
	if pos == none {
		return nil
	}
	return m.sites[pos]
}

// addPlace returns the place at which a task, or with none the agent, still runs a tree.
func (m *migration) addPlace(d *destination, task *site, old layoutPlace, owner any) *place {
	tree := d.library.tree(qualified{old.mod, old.tree})
	switch {
	case tree == nil:
		return nil
	case task != nil && task.form != formDynamicSubtree:
		if task.sub == nil || task.sub.tree != tree {
			return nil
		}
		return task.sub
	}
	at := placeKey{task, tree}
	if d.catalog.find(m.shape, at) != nil {
		return nil // only a faulty save has a place twice
	}
	larger, err := d.catalog.add(m.shape, at, owner)
	if err != nil {
		return nil
	}
	m.shape = larger
	return larger.parts[len(larger.parts)-1].places[0]
}

func (m *migration) matchSites(p *place, old layoutPlace, first int32) {
	type name struct {
		above   *site
		segment string
	}
	byName := make(map[name]*site, old.size)
	var sites []*site
	if p != nil {
		if sites = m.shape.sites; p.added != nil {
			sites = p.added.sites
		}
		sites = sites[p.first:p.past]
	}
	for _, s := range sites {
		byName[name{s.above(), s.node.segment}] = s
	}
	segmentOf := func(pos int32, _ *site) string { return m.from.sites[pos].segment }
	if p != nil && p.tree.renames {
		segmentOf = m.renamedSegments(sites, first, first+old.size)
	}
	// An attachment can come before the node that it belongs to, so branches go first.
	named := make([]*site, old.size)
	for _, attachments := range []bool{false, true} {
		for i, was := range m.from.sites[first : first+old.size] {
			if (was.kind == Decorator || was.kind == Service) != attachments {
				continue
			}
			pos, key := first+int32(i), name{}
			if m.outer[pos] = old.task; was.parent != none {
				m.outer[pos], key.above = was.parent, named[was.parent-first]
			}
			if was.parent != none && key.above == nil {
				continue
			}
			key.segment = segmentOf(pos, key.above)
			s := byName[key]
			if s == nil {
				continue
			}
			if delete(byName, key); key.segment != was.segment {
				m.old.nodes[s.node] = was.segment
			}
			if named[i] = s; s.kind == was.kind && s.node.Type.Mod+":"+s.node.Type.Name == was.typeName {
				m.sites[pos] = s
				m.runs[pos] = s.main == was.main && (m.outer[pos] == none || m.runs[m.outer[pos]])
			}
		}
	}
	m.same = m.same && p != nil && p.past-p.first == old.size
	for i := range old.size {
		m.same = m.same && m.runs[first+i] && m.sites[first+i].pos == p.first+i
	}
}

// renamedSegments is for a place with renamed nodes. Its result gives the segment that an old
// position has now, once the site above that is known.
func (m *migration) renamedSegments(sites []*site, first, past int32) func(pos int32, above *site) string {
	now, old, segments := map[*site][]*site{}, map[int32][]int32{}, map[int32]string{}
	for _, s := range sites {
		now[s.above()] = append(now[s.above()], s)
	}
	for pos := first; pos < past; pos++ {
		old[m.from.sites[pos].parent] = append(old[m.from.sites[pos].parent], pos)
	}
	return func(pos int32, above *site) string {
		if _, known := segments[pos]; !known {
			siblings := old[m.from.sites[pos].parent]
			names := make([]lineage, len(siblings))
			for i, at := range siblings {
				names[i] = lineage{name: m.from.sites[at].segment, former: m.from.sites[at].former}
			}
			for i, segment := range renameSiblings(names, now[above]) {
				segments[siblings[i]] = segment
			}
		}
		return segments[pos]
	}
}

// keyScope tells apart the keys that may have one name: the shared ones, an agent's own, and those of each place.
type keyScope struct {
	shared bool
	owner  *place
}

func (m *migration) matchSlots() {
	type name struct {
		keyScope
		qualified
	}
	// A key is listed by each part that declares it. The first holds its value.
	old, found := make([]lineage, len(m.from.slots)), make(map[name]int, len(m.from.slots))
	for at, was := range m.from.slots {
		scope := keyScope{shared: was.shared}
		if was.owner != none {
			if scope.owner = m.places[was.owner]; scope.owner == nil {
				continue
			}
		}
		old[at] = was.lineage
		if first := found[name{scope, qualified{was.mod, was.name}}]; first > 0 {
			old[first-1].former = mergeNames(old[first-1].former, was.former)
			continue
		}
		found[name{scope, qualified{was.mod, was.name}}] = at + 1
		if anyMod := (name{scope, qualified{"", was.name}}); found[anyMod] == 0 {
			found[anyMod] = at + 1
		}
	}
	slots, now := m.shape.lineages()
	find := func(heir int, key string) int {
		scope := keyScope{slots[heir].shared, slots[heir].owner}
		return cmp.Or(found[name{scope, qualified{now[heir].mod, key}}], found[name{scope, qualified{"", key}}]) - 1
	}
	for heir, from := range inherit(old, now, find) {
		if from == none {
			continue
		}
		if m.slots[from] == nil {
			m.slots[from] = slots[heir]
		} else {
			m.copies = append(m.copies, keyCopy{from, slots[heir]})
		}
		if old[from].name != now[heir].name {
			m.old.keys[now[heir].name] = old[from].name
		}
	}
}

// lineages lists all the shape's keys, as their holders, and their names.
func (s *shape) lineages() (slots []*slot, names []lineage) {
	index := map[*slot]int{}
	for _, p := range s.parts {
		for _, d := range p.declared {
			holder := s.holder(d.slot)
			i, listed := index[holder]
			if !listed {
				i, index[holder], slots, names = len(slots), len(slots), append(slots, holder), append(names, lineage{})
			}
			names[i] = d.extend(names[i])
		}
		for _, at := range p.places {
			for i, key := range at.slots {
				if key.owner == at {
					slots, names = append(slots, key), append(names, lineage{name: key.key.Name, former: at.tree.declared[i].former})
				}
			}
		}
	}
	return slots, names
}

func (m *migration) matchState() {
	m.words = make([]int32, m.from.words)
	for i := range m.words {
		m.words[i] = none
	}
	move := func(from, to, count int32) {
		for i := int32(0); i < count && from != none && to != none; i++ {
			m.words[from+i] = to + i
		}
	}
	move(0, 0, timerWords)
	m.gateChanged, m.orderChanged = make([]bool, m.shape.size), make([]bool, m.shape.size)
	for pos := range m.gateChanged {
		m.gateChanged[pos], m.orderChanged[pos] = true, true
	}
	m.anyChanged = !m.same
	for pos, s := range m.sites {
		if s == nil {
			continue
		}
		was := &m.from.sites[pos]
		difference := was.signature ^ s.signature(was.signedV1)
		if difference != 0 && len(m.old.keys)+len(m.old.nodes) > 0 {
			difference = was.signature ^ s.node.signature(was.signedV1, m.old)
		}
		m.gateChanged[m.shape.pos(s)], m.orderChanged[m.shape.pos(s)] = uint32(difference) != 0, difference>>32 != 0 && s.form == formHooks
		m.anyChanged = m.anyChanged || difference != 0
		if was.timer > 0 && s.timer > 0 {
			move(was.timer, m.shape.word(s, s.timer), timerWords)
		}
		move(was.links, m.shape.word(s, s.links), linkWords)
		if int(was.count) == s.hooks.Numbers {
			move(was.numbers, m.shape.word(s, s.numbers), was.count)
		}
	}
}

// child translates a composite's link to a child (1 + its index, or 0 for none) from the
// old tree to the new. It returns 0 if that child is gone.
func (m *migration) child(composite int32, link uint64) uint64 {
	c := m.sites[composite]
	if link == 0 || m.same && link <= uint64(len(c.children)) {
		return link
	}
	for pos := int(composite) + 1; pos < len(m.sites); pos++ {
		if was := &m.from.sites[pos]; was.parent == composite && (was.kind == Task || was.kind == Composite) {
			if link--; link == 0 && m.sites[pos] != nil {
				return uint64(m.sites[pos].index) + 1
			}
		}
	}
	return 0
}
