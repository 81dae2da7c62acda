package host

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/wire"
)

// Bounds on what a save may claim.
const (
	maxFrame      = 1 << 50
	maxCount      = min(1<<52, math.MaxInt-1<<24) // leaves a counter room to count on
	maxTableBytes = 64 << 20                      // bytes, as blackboard.Value.Size counts them
	maxTableDepth = 1100
	// spareSites is what trees may have grown by since the save, all together.
	spareSites = 32 * ast.MaxNodes
)

// Restoring reads a host's part of a save into a new host. Faults go to the Reader.
type Restoring struct {
	// Object and Memory read what those of Saving wrote. Memory is not called for a
	// node that is gone.
	Object func(r *wire.Reader) any
	Memory func(r *wire.Reader, c Context) any

	host    *Host
	agents  []*Agent
	layouts []*layout
	parts   [][]layoutPart // by agent
	tables  []blackboard.Value
	to      destination
	// maxSites bounds the sites of all the parts that the save makes the host lay out.
	maxSites int

	agentData, hostData *wire.Reader
	agentBytes          int
	followUps           []followUp
	orphans             []trace.Event // warnings of the agents whose tree is gone
	shared              []sharedValue
	squads              []savedSquad
}

// beginRestore reads enough for Agent and Value to work.
func (h *Host) beginRestore(r *wire.Reader) *Restoring {
	s := &Restoring{host: h, to: destination{library: h.library, catalog: h.catalog}, maxSites: spareSites}
	h.frame = r.Between(0, maxFrame)
	h.done = h.frame
	h.lastID, h.nextInLine = int(r.Between(0, maxCount)), int(r.Between(0, maxCount))
	if h.announced = h.lastID; r.Version() > 1 {
		unannounced, _ := r.Below(h.lastID + 1)
		h.announced, h.nobody.random = h.lastID-unannounced, r.Hash()
	}
	h.outlined = h.lastID > 0 && h.options.Trace != nil
	s.layouts = wire.ReadList(r, func() *layout {
		c := readLayout(r)
		s.maxSites += 2 * len(c.sites) // as an agent's first part, and as an added one
		return c
	})
	s.agents = wire.ReadList(r, func() *Agent {
		a := &Agent{host: h, shape: h.catalog.empty, id: int(r.Between(1, int64(h.lastID))), seen: h.done, stopped: true, removed: true}
		s.parts = append(s.parts, s.readParts(r))
		return a
	})
	for tables := r.Part(); !tables.Done(); {
		s.tables = append(s.tables, s.readTable(tables.Part()))
	}
	sized := *r
	s.agentBytes, s.agentData, s.hostData = sized.Count(), r.Part(), r.Part()
	return s
}

// Agent reads a reference to an agent.
func (s *Restoring) Agent(r *wire.Reader) *Agent {
	if n, _ := r.Below(len(s.agents) + 1); n > 0 {
		return s.agents[n-1]
	}
	return nil
}

// Value reads a value.
func (s *Restoring) Value(r *wire.Reader) blackboard.Value {
	switch t := blackboard.Type(r.Uint()); t {
	case 0:
	case blackboard.Bool:
		return blackboard.BoolValue(r.Bool())
	case blackboard.Int:
		v, _ := (&blackboard.Key{Type: t}).Convert(blackboard.FloatValue(float64(r.Int())))
		return v
	case blackboard.Float:
		return blackboard.FloatValue(r.Float())
	case blackboard.Enum:
		name := r.Text()
		index, _ := r.Below(math.MaxInt32)
		return blackboard.EnumValue(name, index)
	case blackboard.String, blackboard.Class:
		v, _ := (&blackboard.Key{Type: t}).Convert(blackboard.StringValue(r.Text()))
		return v
	case blackboard.Vector:
		return blackboard.VectorValue(blackboard.Vec{X: r.Float(), Y: r.Float(), Z: r.Float()})
	case blackboard.Actor:
		return blackboard.ActorValue(blackboard.ActorID(r.Uint()))
	case blackboard.Tags:
		return blackboard.TagsValue(wire.ReadList(r, r.Text)...)
	case blackboard.Table:
		if i, ok := r.Below(len(s.tables)); ok {
			return s.tables[i]
		}
	case blackboard.Object:
		if a := s.Agent(r); a != nil {
			return blackboard.ObjectValue(a)
		}
		if s.Object != nil {
			return blackboard.ObjectValue(s.Object(r))
		}
		r.Failf("a table holds an object")
	default:
		r.Failf("a value has the unknown type %d", t)
	}
	return blackboard.Value{}
}

func (s *Restoring) readTable(r *wire.Reader) blackboard.Value {
	list := wire.ReadList(r, func() blackboard.Value { return s.Value(r) })
	table := blackboard.TableValue(list, wire.ReadList(r, func() blackboard.Entry {
		e := blackboard.Entry{Key: s.Value(r), Value: s.Value(r)}
		if !isTableKey(e.Key) {
			r.Failf("a table has %s as a key", e.Key.Describe())
		}
		return e
	}))
	if table.Size() > maxTableBytes || table.Depth() > maxTableDepth {
		r.Failf("a table is too large or too deep")
	}
	return table
}

func isTableKey(v blackboard.Value) bool {
	return v.Type()&(blackboard.Bool|blackboard.Number|blackboard.String|blackboard.Actor) != 0 && !math.IsNaN(v.Number())
}

// ReadAgents reads the rest. No hook is called, and the world is not asked.
func (s *Restoring) ReadAgents() {
	h, r := s.host, s.agentData
	with := make(map[*Agent]*matches, len(s.agents))
	for i := 0; i < len(s.agents) && r.Err() == nil; i++ {
		with[s.agents[i]] = s.readAgent(r, s.agents[i], s.parts[i])
	}
	r = s.hostData
	s.shared = wire.ReadList(r, func() sharedValue {
		was := sharedValue{lineage: readLineage(r)}
		if r.Version() > 1 {
			was.mods = wire.ReadList(r, r.Text)
		}
		was.value = s.Value(r)
		return was
	})
	h.findHeirs(s.shared)
	if r.Version() > 1 {
		s.squads = wire.ReadList(r, func() savedSquad { return savedSquad{readLineage(r), r.Text(), s.Value(r), s.Value(r)} })
	}
	for range r.Count() {
		p := postingSnapshot{to: s.Agent(r), writer: s.Agent(r), shared: readKeyName(r)}
		m := cmp.Or(with[p.to], &matches{})
		if p.jobSnapshot = s.readJob(r, len(m.sites), len(m.slots)); r.Err() != nil {
			return
		}
		if p.to == nil || !p.to.removed {
			h.repost(p, m, s.shared)
		}
	}
	for range min(r.Count(), 4*ast.MaxNodes) {
		tree, path, counts := readName(r), r.Text(), map[string]int{}
		for range r.Count() {
			text := r.Text()
			counts[text] = int(r.Between(1, maxCount))
		}
		if r.Err() != nil {
			return
		}
		h.keepRepeats(tree, path, counts)
	}
	for r.Version() > 1 && r.Err() == nil && !r.Done() {
		a := s.Agent(r)
		m := cmp.Or(with[a], &matches{})
		if pos, ok := r.Below(len(m.sites)); ok && m.sites[pos] != nil && !a.removed {
			a.interrupt(m.sites[pos])
		}
	}
}

// interrupt has a task that waited for a call when it was saved fail as the next frame begins.
func (a *Agent) interrupt(t *site) {
	if t.form == formHooks && a.is(t, isActive) && !a.hasCall(t) {
		Context{agent: a, site: t}.beginCall("", nil).reply(reply{failed: true, text: Interrupted})
	}
}

func (s *Restoring) readAgent(r *wire.Reader, a *Agent, parts []layoutPart) *matches {
	slots := 0
	for _, p := range parts {
		slots += len(s.layouts[p.layout].slots)
	}
	if slots > s.agentBytes { // each has a value there
		r.Failf("agent %d does not fit its trees", a.id)
		return nil
	}
	h, c := s.host, join(s.layouts, parts)
	from := s.readSnapshot(r, a, c)
	a.traced, a.index = h.traces(a.id), int32(len(h.agents)) // the index that admit will give it
	if r.Err() != nil {
		return nil
	}
	m := s.to.migration(parts, from.top, func() *layout { return c })
	if h.catalog.sites > s.maxSites {
		r.Failf("its agents' trees are far larger than it says")
		return nil
	}
	if m.shape == nil {
		if !a.removed {
			top := c.places[from.top]
			code, cause := "unknown-tree", fmt.Sprintf("the tree %q is gone", top.tree)
			if !h.library.treeIndex.HasMod(top.mod) {
				code, cause = "unknown-mod", fmt.Sprintf("the tree %q is of the mod %q, which is not loaded", top.tree, top.mod)
			}
			s.orphans = append(s.orphans, trace.Event{Kind: trace.Warning, Code: code, Text: fmt.Sprintf("%s, so agent %d is removed", cause, a.id)})
		}
		a.orphan(c.places[from.top])
	} else if u := a.restore(m, from); !a.removed {
		s.followUps = append(s.followUps, u)
		s.admit(r, a)
		a.numberRuns()
	}
	for pos, _ := r.Below(len(c.sites) + 1); pos > 0; pos, _ = r.Below(len(c.sites) + 1) {
		part := r.Part()
		if to := m.sites[pos-1]; !a.removed && to != nil && to.memory != none && a.store.Refs[a.shape.memory(to)] == nil {
			a.store.Refs[a.shape.memory(to)] = s.Memory(part, Context{agent: a, site: to}.ofRun())
		}
	}
	return m.matches
}

// orphan removes an agent whose tree is gone. Scripts may still hold it, so it keeps
// what it needs to be saved again.
func (a *Agent) orphan(was layoutPlace) {
	a.removed, a.stopped, a.top = true, true, &place{tree: &Tree{Mod: was.mod, Name: was.tree}}
	a.flags, a.store.Words = make([]siteFlags, 1), make([]uint64, timerWords)
}

// admit enters a living agent in the host's lists.
func (s *Restoring) admit(r *wire.Reader, a *Agent) {
	h := s.host
	if last := len(h.agents) - 1; last >= 0 && h.agents[last].id >= a.id || h.pawns[a.pawn] != nil {
		r.Failf("agent %d is out of order, or has another's pawn", a.id)
	}
	a.index, h.agents = h.scheduler.add(), append(h.agents, a)
	if a.pawn != 0 {
		h.pawns[a.pawn] = a
	}
}

// Finish tells of what has changed since the save and acts on it. The world must
// have been restored by now.
func (s *Restoring) Finish() Moved {
	h := s.host
	h.listen()
	h.restoreShared(s.shared)
	h.restoreSquads(s.squads)
	for _, warning := range s.orphans[:min(len(s.orphans), 10)] {
		h.Emit(warning)
	}
	moved := h.finishMove(s.followUps)
	moved.Lost += len(s.orphans)
	for _, a := range slices.Clone(h.agents) {
		if a.pawn != 0 && h.Gone(a.pawn) && h.notified {
			_ = a.Remove() // cannot fail between frames
		}
	}
	return moved
}

// maxWords only keeps offsets from overflowing. Each word takes a byte of the file
// before memory is given to it.
const maxWords = 1 << 29

// Every index is held to its bounds here, so that the restorer need not.

func readName(r *wire.Reader) qualified { return qualified{r.Text(), r.Text()} }

// readKeyName gives no mod for version 1, which knew a key by its name alone.
func readKeyName(r *wire.Reader) qualified {
	if r.Version() == 1 {
		return qualified{name: r.Text()}
	}
	return readName(r)
}

func readLineage(r *wire.Reader) lineage {
	key := readKeyName(r)
	return lineage{key.name, readFormerNames(r), key.mod}
}

func readFormerNames(r *wire.Reader) []string {
	if r.Version() == 1 {
		return nil
	}
	names := wire.ReadList(r, r.Text)
	if len(names) > ast.MaxFormerNames {
		r.Failf("a key or a node has more than %d former names", ast.MaxFormerNames)
		return nil
	}
	return names
}

// readIndex reads an index into n things, or none.
func readIndex(r *wire.Reader, n int) int32 { return int32(r.Between(none, int64(n)-1)) }

func readStatus(r *wire.Reader) Status { return Status(r.Between(0, int64(Aborted))) }

func readLayout(r *wire.Reader) *layout {
	c := &layout{words: int(r.Between(timerWords, maxWords))}
	c.places = wire.ReadList(r, func() layoutPlace {
		name := readName(r)
		p := layoutPlace{mod: name.mod, tree: name.name, task: readIndex(r, len(c.sites))}
		if p.task != none && c.sites[p.task].kind != Task {
			r.Failf("a subtree is run by a node that is no task")
		}
		p.size = c.readSites(r)
		return p
	})
	c.slots = wire.ReadList(r, func() layoutSlot {
		return layoutSlot{lineage: readLineage(r), shared: r.Bool(), owner: readIndex(r, len(c.places))}
	})
	if len(c.places) == 0 {
		r.Failf("an agent has no tree")
	}
	return c
}

// readParts reads which layouts an agent has. In version 1, one covers all its parts.
func (s *Restoring) readParts(r *wire.Reader) []layoutPart {
	if r.Version() == 1 {
		n, _ := r.Below(len(s.layouts))
		return []layoutPart{{n, none}}
	}
	var starts []int // of the parts so far
	var parts []layoutPart
	sites, words := 0, 0
	for count := r.Count(); count > 0; count-- {
		n, _ := r.Below(len(s.layouts))
		task := readIndex(r, sites)
		if r.Err() != nil {
			return nil
		}
		if task != none {
			in := sort.SearchInts(starts, int(task)+1) - 1
			if s.layouts[parts[in].layout].sites[int(task)-starts[in]].kind != Task {
				r.Failf("a subtree is run by a node that is no task")
			}
		}
		c := s.layouts[n]
		starts, parts = append(starts, sites), append(parts, layoutPart{n, task})
		if sites, words = sites+len(c.sites), words+c.words; sites > ast.MaxNodes || words > maxWords {
			r.Failf("an agent has more than %d nodes, or too many keys", ast.MaxNodes)
		}
	}
	if len(parts) == 0 {
		r.Failf("an agent has no tree")
	}
	return parts
}

// readSites reads one place's nodes, and makes sure that they form a tree.
func (c *layout) readSites(r *wire.Reader) (size int32) {
	first, count := len(c.sites), r.Count()
	if count == 0 || first+count > ast.MaxNodes {
		r.Failf("an agent has no nodes, or more than %d", ast.MaxNodes)
		return 0
	}
	offset := func(words int32) int32 { return readIndex(r, c.words-int(words)+1) }
	for range count {
		s := layoutSite{segment: r.Text(), former: readFormerNames(r), typeName: r.Text(), main: r.Bool(), signature: r.Uint(), signedV1: r.Version() == 1}
		s.parent, s.kind = readIndex(r, first+count), Kind(r.Between(0, int64(Service)))
		s.count = int32(r.Between(0, int64(c.words)))
		s.timer, s.links, s.numbers = offset(timerWords), offset(linkWords), offset(s.count)
		c.sites = append(c.sites, s)
	}
	for pos := first; pos < first+count && r.Err() == nil; pos++ {
		s := c.sites[pos]
		isBranch := s.kind == Task || s.kind == Composite
		switch parent := int(s.parent); {
		case pos == first && parent == none && s.kind == Composite:
		case pos > first && parent >= first && isBranch && parent < pos && c.sites[parent].kind == Composite:
		case pos > first && parent >= first && !isBranch && c.sites[parent].kind <= Composite:
		default:
			r.Failf("an agent's nodes do not form a tree")
		}
	}
	return int32(count)
}

// readSnapshot also sets the fields of the agent that no migration changes.
func (s *Restoring) readSnapshot(r *wire.Reader, a *Agent, c *layout) *snapshot {
	for _, on := range a.switches() {
		*on = r.Bool()
	}
	a.random, a.pawn = r.Uint(), blackboard.ActorID(r.Uint())
	a.starts, a.startFrame = uint8(r.Uint()), uint32(r.Uint())
	a.setPace(r.Uint())
	to := &snapshot{layout: c, top: int32(r.Between(0, int64(len(c.places))-1)), level: readIndex(r, len(c.places)), task: readIndex(r, len(c.sites))}
	to.flags = wire.ReadList(r, func() siteFlags { return siteFlags(r.Uint()) })
	to.words = wire.ReadList(r, func() uint64 { return uint64(r.Int()) })
	if r.Err() != nil || len(to.flags) != len(c.sites) || len(to.words) != c.words || c.places[to.top].task != none {
		r.Failf("agent %d does not fit its trees", a.id)
		return to
	}
	for _, positions := range [...]*[]uint16{&to.live, &to.watchers, &to.mains} {
		*positions = wire.ReadList(r, func() uint16 {
			pos, _ := r.Below(len(c.sites))
			return uint16(pos)
		})
	}
	to.values = make([]blackboard.Value, len(c.slots))
	for i := range to.values {
		to.values[i] = s.Value(r)
	}
	if to.pending = c.readRequest(r); r.Bool() {
		to.plan = c.readPlan(r)
	}
	to.messages = wire.ReadList(r, func() message { return message{r.Text(), s.Value(r)} })
	to.noted = wire.ReadList(r, func() int32 { return readIndex(r, len(c.slots)) })
	to.afterStop = wire.ReadList(r, func() jobSnapshot { return s.readJob(r, len(c.sites), len(c.slots)) })
	to.cooldowns = wire.ReadList(r, func() tagged[float64] { return tagged[float64]{r.Text(), r.Float()} })
	to.subtrees = wire.ReadList(r, func() tagged[qualified] { return tagged[qualified]{r.Text(), readName(r)} })
	if len(to.afterStop) > maxStarts || max(len(to.cooldowns), len(to.subtrees)) > maxTags ||
		max(len(to.live), len(to.watchers), len(to.mains)) > len(c.sites) || len(to.noted) > len(c.slots) {
		r.Failf("agent %d has more than an agent can", a.id)
	}
	return to
}

func (c *layout) readRequest(r *wire.Reader) requestSnapshot {
	sites := len(c.sites)
	return requestSnapshot{
		reason(r.Between(0, int64(outscored))), readStatus(r),
		readIndex(r, sites), readIndex(r, sites), readIndex(r, sites), readIndex(r, len(c.slots)),
	}
}

func (c *layout) readPlan(r *wire.Reader) *planSnapshot {
	sites := len(c.sites)
	p := &planSnapshot{requestSnapshot: c.readRequest(r), carried: readStatus(r), unwound: readIndex(r, sites), task: readIndex(r, sites)}
	p.marks = wire.ReadList(r, func() mark {
		return mark{uint16(r.Between(0, int64(sites)-1)), markKind(r.Between(0, int64(markAbort)))}
	})
	p.exits = wire.ReadList(r, func() Status { return readStatus(r) })
	p.undo = wire.ReadList(r, func() change { return change{int32(r.Between(0, int64(c.words)-1)), r.Uint()} })
	return p
}

func (s *Restoring) readJob(r *wire.Reader, sites, slots int) jobSnapshot {
	return jobSnapshot{
		kind: jobKind(r.Between(0, math.MaxUint8)), result: readStatus(r), signal: Signal(r.Between(0, int64(Interrupt))),
		site: readIndex(r, sites), key: readIndex(r, slots), once: r.Bool(), tree: readName(r),
		ticks: r.Between(0, never), message: message{r.Text(), s.Value(r)},
	}
}
