package host

// A migration says where each thing on a chart is in the present trees.
type migration struct {
	from  *chart
	shape *shape
	// Each of these is indexed as the chart is, and nil for what is gone.
	places []*place
	sites  []*site
	slots  []*slot
	// runs tells for each position whether the node can go on where it was: it
	// and all above it are still there, and stand to each other as they did.
	runs []bool
	// outer gives each position's next position outwards, also out of a subtree.
	outer []int32
	// words gives the new offset of each word of the nodes' state, or none.
	words []int32
	// same is set if no node is gone, new or moved.
	same bool
	// gateChanged and orderChanged are by new position, and also mark what is new.
	gateChanged, orderChanged []bool
	anyChanged                bool
}

type migrationKey struct {
	from *chart
	top  int32
}

// destination is the library that agents move to, and the root of its shapes.
type destination struct {
	host    *Host
	library *Library
	empty   *shape
}

// migrate matches a chart with the library. The shape is nil if the tree of
// the place top is gone.
func (d destination) migrate(from *chart, top int32) *migration {
	m := &migration{
		from: from, shape: d.empty, same: true, places: make([]*place, len(from.places)),
		sites: make([]*site, len(from.sites)), runs: make([]bool, len(from.sites)), outer: make([]int32, len(from.sites)),
	}
	// The running tree goes first, in case its keys now clash with an earlier one's.
	if m.places[top] = m.addPlace(d, nil, from.places[top]); m.places[top] == nil {
		m.shape = nil
		return m
	}
	first := int32(0)
	for i, p := range from.places {
		if p.task == none && m.places[i] == nil || p.task != none && m.sites[p.task] != nil {
			m.places[i] = m.addPlace(d, m.site(p.task), p)
		}
		m.matchSites(m.places[i], p, first)
		first += p.size
	}
	m.matchSlots()
	m.matchState()
	return m
}

func (m *migration) site(pos int32) *site {
	if pos == none {
		return nil
	}
	return m.sites[pos]
}

// addPlace returns the place at which a task, or with none the agent, still runs a tree.
func (m *migration) addPlace(d destination, task *site, old chartPlace) *place {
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
	if m.shape.places[at] != nil {
		return nil // only a faulty save has a place twice
	}
	larger, err := m.shape.with(d.host, at)
	if err != nil {
		return nil
	}
	m.shape = larger
	return larger.places[at]
}

func (m *migration) matchSites(p *place, old chartPlace, first int32) {
	type name struct {
		above   *site
		segment string
	}
	byName := map[name]*site{}
	if p != nil {
		for _, s := range m.shape.sites[p.first:p.past] {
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
	for _, was := range m.from.slots {
		var s *slot
		if was.owner == none {
			s = m.shape.keys[was.name]
		} else if p := m.places[was.owner]; p != nil {
			if i, declared := p.tree.keyIndex[was.name]; declared && p.slots[i].owner == p {
				s = p.slots[i]
			}
		}
		if s != nil && s.shared != was.shared {
			s = nil
		}
		m.slots = append(m.slots, s)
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
	m.gateChanged, m.orderChanged = make([]bool, len(m.shape.sites)), make([]bool, len(m.shape.sites))
	for pos := range m.gateChanged {
		m.gateChanged[pos], m.orderChanged[pos] = true, true
	}
	m.anyChanged = !m.same
	for pos, s := range m.sites {
		if s == nil {
			continue
		}
		was := &m.from.sites[pos]
		difference := was.signature ^ s.node.signature()
		m.gateChanged[s.pos], m.orderChanged[s.pos] = uint32(difference) != 0, difference>>32 != 0 && s.form == formHooks
		m.anyChanged = m.anyChanged || difference != 0
		if was.timer > 0 && s.timer > 0 {
			move(was.timer, s.timer, timerWords)
		}
		move(was.links, s.links, linkWords)
		if int(was.count) == s.hooks.Numbers {
			move(was.numbers, s.numbers, was.count)
		}
	}
}

// child returns 1 + the new index of what was a composite's child with the index
// link - 1, or 0.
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
