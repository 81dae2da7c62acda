package host

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/wire"
)

// Bounds on what a save may claim.
const (
	lastFrame    = 1 << 50
	maxCount     = min(1<<52, math.MaxInt-1<<24) // leaves a counter room to count on
	largestTable = 64 << 20                      // bytes, as blackboard.Value.Size counts them
	deepestTable = 1100
	// spareSites is what trees may have grown by since the save, all together.
	spareSites = 32 * ast.MaxNodes
)

// Restoring reads a host's part of a save into a new host. Faults go to the Reader.
type Restoring struct {
	// Object and Memory read what those of saving wrote. Memory is not called for a
	// node that is gone.
	Object func(r *wire.Reader) any
	Memory func(r *wire.Reader, c Context) any

	host   *Host
	agents []*Agent
	charts []*chart
	parts  [][]chartPart // by agent
	tables []blackboard.Value
	to     destination
	// mayLayOut bounds the sites of all the parts that the save makes the host lay out.
	mayLayOut int

	agentData, hostData *wire.Reader
	agentBytes          int
	upheavals           []upheaval
	orphans             []string // warnings of the agents whose tree is gone
	shared              []KeyValue
}

// beginRestore reads enough for Agent and Value to work.
func (h *Host) beginRestore(r *wire.Reader) *Restoring {
	s := &Restoring{host: h, to: destination{library: h.library, catalog: h.catalog}, mayLayOut: spareSites}
	h.frame = r.Between(0, lastFrame)
	h.done = h.frame
	h.lastID, h.nextInLine = int(r.Between(0, maxCount)), int(r.Between(0, maxCount))
	h.outlined = h.lastID > 0 && h.options.Trace != nil
	s.charts = wire.ReadList(r, func() *chart {
		c := readChart(r)
		s.mayLayOut += 2 * len(c.sites) // as an agent's first part, and as an added one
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
	if table.Size() > largestTable || table.Depth() > deepestTable {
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
	s.shared = wire.ReadList(r, func() KeyValue { return KeyValue{r.Text(), s.Value(r)} })
	for range r.Count() {
		p := postingImage{to: s.Agent(r), writer: s.Agent(r), shared: r.Text()}
		m := cmp.Or(with[p.to], &matches{})
		if p.jobImage = s.readJob(r, len(m.sites), len(m.slots)); r.Err() != nil {
			return
		}
		if p.to == nil || !p.to.removed {
			h.repost(p, m)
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
}

func (s *Restoring) readAgent(r *wire.Reader, a *Agent, parts []chartPart) *matches {
	slots := 0
	for _, p := range parts {
		slots += len(s.charts[p.chart].slots)
	}
	if slots > s.agentBytes { // each has a value there
		r.Failf("agent %d does not fit its trees", a.id)
		return nil
	}
	h, c := s.host, join(s.charts, parts)
	from := s.readImage(r, a, c)
	a.traced = h.traces(a.id)
	if r.Err() != nil {
		return nil
	}
	m := s.to.migration(parts, from.top, func() *chart { return c })
	if h.catalog.sites > s.mayLayOut {
		r.Failf("its agents' trees are far larger than it says")
		return nil
	}
	if m.shape == nil {
		if !a.removed {
			top := c.places[from.top]
			cause := fmt.Sprintf("the tree %q is gone", top.tree)
			if !h.library.treeIndex.HasMod(top.mod) {
				cause = fmt.Sprintf("the tree %q is of the mod %q, which is not loaded", top.tree, top.mod)
			}
			s.orphans = append(s.orphans, fmt.Sprintf("%s, so agent %d is removed", cause, a.id))
		}
		a.orphan(c.places[from.top])
	} else if u := a.settle(m, from); !a.removed {
		s.upheavals = append(s.upheavals, u)
		s.admit(r, a)
	}
	for pos, _ := r.Below(len(c.sites) + 1); pos > 0; pos, _ = r.Below(len(c.sites) + 1) {
		part := r.Part()
		if to := m.sites[pos-1]; !a.removed && to != nil && to.memory != none && a.store.Refs[a.shape.memory(to)] == nil {
			a.store.Refs[a.shape.memory(to)] = s.Memory(part, Context{a, to})
		}
	}
	return m.matches
}

// orphan removes an agent whose tree is gone. Scripts may still hold it, so it keeps
// what it needs to be saved again.
func (a *Agent) orphan(was chartPlace) {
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
	h.considerShortcuts()
	h.restoreShared(s.shared)
	for _, text := range s.orphans[:min(len(s.orphans), 10)] {
		h.Emit(trace.Event{Kind: trace.Warning, Text: text})
	}
	moved := h.finishMove(s.upheavals)
	moved.Lost += len(s.orphans)
	for _, a := range slices.Clone(h.agents) {
		if a.pawn != 0 && h.Gone(a.pawn) && h.notified {
			_ = a.Remove() // cannot fail between frames
		}
	}
	return moved
}
