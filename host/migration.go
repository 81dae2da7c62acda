package host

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
		from:    from, same: true, places: make([]*place, len(from.places)),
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
	if p != nil {
		sites := m.shape.sites
		if p.added != nil {
			sites = p.added.sites
		}
		for _, s := range sites[p.first:p.past] {
			byName[name{s.above(), s.node.segment}] = s
		}
	}
	// An attachment can come before the node that it belongs to, so branches go first.
	named := make([]*site, old.size)
	for _, attachments := range []bool{false, true} {
		for i, was := range m.from.sites[first : first+old.size] {
			if (was.kind == Decorator || was.kind == Service) != attachments {
				continue
			}
			pos, key := first+int32(i), name{segment: was.segment}
			if m.outer[pos] = old.task; was.parent != none {
				m.outer[pos], key.above = was.parent, named[was.parent-first]
			}
			s := byName[key]
			if s == nil || was.parent != none && key.above == nil {
				continue
			}
			delete(byName, key)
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

func (m *migration) matchSlots() {
	for at, was := range m.from.slots {
		var s *slot
		if was.owner == none {
			s = m.shape.key(was.name)
		} else if p := m.places[was.owner]; p != nil {
			if i, declared := p.tree.keyIndex[was.name]; declared && p.slots[i].owner == p {
				s = p.slots[i]
			}
		}
		if s != nil && s.shared != was.shared {
			s = nil
		}
		m.slots[at] = s
	}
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
