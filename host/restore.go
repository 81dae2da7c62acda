package host

import (
	"fmt"
	"math"
	"slices"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/seam"
	"github.com/btlua/btlua/internal/wire"
)

// Bounds on what a save may claim.
const (
	lastFrame    = 1 << 50
	largestTable = 64 << 20 // bytes, as blackboard.Value.Size counts them
	deepestTable = 1100
	// mostShapeNodes bounds the nodes of all the shapes that a save makes a host lay out.
	mostShapeNodes = 32 * ast.MaxNodes
)

// restoring reads a host's part of a save into a new host. Faults go to the Reader.
type restoring struct {
	// Object and Memory read what those of saving wrote. Memory is not called for a
	// node that is gone.
	Object func(r *wire.Reader) any
	Memory func(r *wire.Reader, c Context) any

	host       *Host
	agents     []*Agent
	charts     []*chart // by agent
	tables     []blackboard.Value
	migrations map[migrationKey]*migration
	laidOut    int

	agentData, hostData *wire.Reader
	upheavals           []upheaval
	orphans             []string // warnings of the agents whose tree is gone
	shared              []KeyValue
}

// beginRestore reads enough for Agent and Value to work.
func (h *Host) beginRestore(r *wire.Reader) *restoring {
	s := &restoring{host: h, migrations: map[migrationKey]*migration{}}
	h.frame = r.Between(0, lastFrame)
	h.done = h.frame
	h.lastID, h.nextInLine = int(r.Between(0, math.MaxInt32)), int(r.Between(0, math.MaxInt32))
	h.outlined = h.lastID > 0 && h.options.Trace != nil
	charts := wire.ReadList(r, func() *chart { return readChart(r) })
	s.agents = wire.ReadList(r, func() *Agent {
		a := &Agent{host: h, shape: h.empty, id: int(r.Between(1, int64(h.lastID))), seen: h.done, stopped: true, removed: true}
		if i, ok := r.Below(len(charts)); ok {
			s.charts = append(s.charts, charts[i])
		}
		return a
	})
	for tables := r.Part(); !tables.Done(); {
		s.tables = append(s.tables, s.readTable(tables.Part()))
	}
	s.agentData, s.hostData = r.Part(), r.Part()
	return s
}

// Agent reads a reference to an agent.
func (s *restoring) Agent(r *wire.Reader) *Agent {
	if n, _ := r.Below(len(s.agents) + 1); n > 0 {
		return s.agents[n-1]
	}
	return nil
}

// Value reads a value.
func (s *restoring) Value(r *wire.Reader) blackboard.Value {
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

func (s *restoring) readTable(r *wire.Reader) blackboard.Value {
	list := wire.ReadList(r, func() blackboard.Value { return s.Value(r) })
	table := blackboard.TableValue(list, wire.ReadList(r, func() blackboard.Entry {
		e := blackboard.Entry{Key: s.Value(r), Value: s.Value(r)}
		if n := e.Key.Number(); e.Key.Type()&(blackboard.Bool|blackboard.Number|blackboard.String|blackboard.Actor) == 0 || math.IsNaN(n) {
			r.Failf("a table has %s as a key", e.Key.Describe())
		}
		return e
	}))
	if table.Size() > largestTable || table.Depth() > deepestTable {
		r.Failf("a table is too large or too deep")
	}
	return table
}

// ReadAgents reads the rest. No hook is called, and the world is not asked.
func (s *restoring) ReadAgents() {
	h, r := s.host, s.agentData
	with := make(map[*Agent]*migration, len(s.agents))
	for i := 0; i < len(s.agents) && r.Err() == nil; i++ {
		with[s.agents[i]] = s.readAgent(r, s.agents[i], s.charts[i])
	}
	r = s.hostData
	s.shared = wire.ReadList(r, func() KeyValue { return KeyValue{r.Text(), s.Value(r)} })
	for range r.Count() {
		p := postingImage{to: s.Agent(r), writer: s.Agent(r), shared: r.Text()}
		c := &chart{}
		if m := with[p.to]; m != nil {
			c = m.from
		}
		if p.jobImage = s.readJob(r, c); r.Err() != nil {
			return
		}
		h.repost(p, with[p.to])
	}
	for range min(r.Count(), 4*ast.MaxNodes) {
		tree, path, counts := readName(r), r.Text(), map[string]int{}
		for range r.Count() {
			text := r.Text()
			counts[text] = int(r.Between(1, math.MaxInt32))
		}
		if r.Err() != nil {
			return
		}
		h.keepRepeats(tree, path, counts)
	}
}

func (s *restoring) readAgent(r *wire.Reader, a *Agent, c *chart) *migration {
	h := s.host
	from := s.readImage(r, a, c)
	a.traced = h.traces(a.id)
	key := migrationKey{c, from.top}
	if r.Err() == nil && s.migrations[key] == nil {
		m := destination{h, h.library, h.empty}.migrate(c, from.top)
		if s.migrations[key], s.laidOut = m, s.laidOut+len(c.sites); m.shape != nil {
			s.laidOut += len(m.shape.sites) * max(len(m.shape.places)/4, 1)
		}
		if s.laidOut > mostShapeNodes {
			r.Failf("its agents have too many different sets of trees")
		}
	}
	if r.Err() != nil {
		return nil
	}
	m := s.migrations[key]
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
		if to := m.sites[pos-1]; !a.removed && to != nil && to.memory != none && a.store.Refs[to.memory] == nil {
			a.store.Refs[to.memory] = s.Memory(part, Context{a, to})
		}
	}
	return m
}

// orphan removes an agent whose tree is gone. Scripts may still hold it, so it keeps
// what it needs to be saved again.
func (a *Agent) orphan(was chartPlace) {
	a.removed, a.stopped, a.top = true, true, &place{tree: &Tree{Mod: was.mod, Name: was.tree}}
	a.flags, a.store.Words = make([]siteFlags, 1), make([]uint64, timerWords)
}

// admit enters a living agent in the host's lists.
func (s *restoring) admit(r *wire.Reader, a *Agent) {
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
func (s *restoring) Finish() seam.Moved {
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
