package host

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/wire"
)

// Saving writes the host's sections of a save. Set the three functions, call Flush
// until it finds no more, and then call Finish.
type Saving struct {
	// Object writes what an object key or a message holds, unless that is an agent.
	Object func(w *wire.Writer, object any) error
	// Memory writes a node's Memory.
	Memory func(w *wire.Writer, c Context, memory any) error

	// Shown returns the table to write for one, so that equal tables which scripts
	// see as one are saved as one.
	Shown func(table blackboard.Value) blackboard.Value

	host    *Host
	layouts layouts
	// agents has all that are living, and then the removed ones that are still held.
	agents  []*Agent
	numbers map[*Agent]int
	written int // how many of agents
	tables  map[*blackboard.Data]int

	tableData, agentData, hostData *wire.Writer
	// memoryData and scratch are used again for each node's Memory and each agent.
	memoryData *wire.Writer
	scratch    snapshot
}

// beginSave starts a save, between frames.
func (h *Host) beginSave(strings *wire.Strings) (*Saving, error) {
	if h.stepping || h.active != nil {
		return nil, errInFrame
	}
	s := &Saving{
		host: h, numbers: make(map[*Agent]int, h.Len()), tables: map[*blackboard.Data]int{},
		tableData: strings.Writer(), agentData: strings.Writer(), memoryData: strings.Writer(),
	}
	for a := range h.Agents() {
		s.number(a)
	}
	return s, nil
}

func (s *Saving) number(a *Agent) int {
	n, known := s.numbers[a]
	if !known {
		n = len(s.agents)
		s.numbers[a] = n
		s.agents = append(s.agents, a)
	}
	return n
}

// Agent writes a reference to an agent, which may be nil or removed.
func (s *Saving) Agent(w *wire.Writer, a *Agent) {
	if a == nil {
		w.Count(0)
	} else {
		w.Count(s.number(a) + 1)
	}
}

// Value writes a value.
func (s *Saving) Value(w *wire.Writer, v blackboard.Value) error {
	w.Count(int(v.Type()))
	switch v.Type() {
	case blackboard.Bool:
		w.Bool(v.Bool())
	case blackboard.Int:
		w.Int(int64(v.Number()))
	case blackboard.Float:
		w.Float(v.Number())
	case blackboard.Enum:
		w.Text(v.Text())
		w.Count(int(v.Number()))
	case blackboard.String, blackboard.Class:
		w.Text(v.Text())
	case blackboard.Vector:
		w.Float(v.Vec().X)
		w.Float(v.Vec().Y)
		w.Float(v.Vec().Z)
	case blackboard.Actor:
		w.Uint(uint64(v.Actor()))
	case blackboard.Tags:
		wire.WriteList(w, v.Tags(), w.Text)
	case blackboard.Table:
		if v.Depth() > maxTableDepth || v.Size() > maxTableBytes {
			return fmt.Errorf("a table in a save can have at most %d MiB, and be nested %d deep", maxTableBytes>>20, maxTableDepth)
		}
		n, err := s.table(s.Shown(v).Data())
		w.Count(n)
		return err
	case blackboard.Object:
		a, _ := v.Object().(*Agent)
		s.Agent(w, a)
		if a == nil {
			return s.Object(w, v.Object())
		}
	}
	return nil
}

// table writes a table once, after those within it, and returns its number.
func (s *Saving) table(data *blackboard.Data) (int, error) {
	if n, known := s.tables[data]; known {
		return n, nil
	}
	w := s.tableData.Sibling()
	w.Count(len(data.List))
	for i, item := range data.List {
		if err := s.item(w, item); err != nil {
			return 0, fmt.Errorf("[%d]: %w", i+1, err)
		}
	}
	w.Count(len(data.Entries))
	for _, e := range data.Entries {
		if !isTableKey(e.Key) {
			return 0, fmt.Errorf("a table with %s as a key cannot be saved", e.Key.Describe())
		}
		if err := cmp.Or(s.Value(w, e.Key), s.item(w, e.Value)); err != nil {
			return 0, fmt.Errorf(".%s: %w", e.Key, err)
		}
	}
	s.tableData.Bytes(w.Data())
	s.tables[data] = len(s.tables)
	return len(s.tables) - 1, nil
}

// item writes a value in a table. It refuses any object but an agent, since a restore
// reads the tables before it can read such objects.
func (s *Saving) item(w *wire.Writer, v blackboard.Value) error {
	if a, _ := v.Object().(*Agent); v.Type() == blackboard.Object && a == nil {
		return fmt.Errorf("a %T within a table cannot be saved", v.Object())
	}
	return s.Value(w, v)
}

// Flush writes the agents that are yet to be written, and tells whether there were
// any. Writing what they hold can bring up more.
func (s *Saving) Flush() (bool, error) {
	some := s.written < len(s.agents) || s.hostData == nil
	if s.hostData == nil {
		s.hostData = s.agentData.Sibling()
		if err := s.writeHost(s.hostData); err != nil {
			return false, err
		}
	}
	for ; s.written < len(s.agents); s.written++ {
		a := s.agents[s.written]
		if err := s.writeAgent(s.agentData, a); err != nil {
			return false, fmt.Errorf("agent %d, %w", a.id, err)
		}
	}
	return some, nil
}

// Finish writes all that was gathered, once Flush has found no more.
func (s *Saving) Finish(w *wire.Writer) {
	h := s.host
	w.Int(h.frame)
	w.Int(int64(h.lastID))
	w.Int(int64(h.nextInLine))
	w.Count(h.lastID - h.announced)
	w.Hash(h.nobody.random)
	wire.WriteList(w, s.layouts.list, func(c *layout) { c.write(w) })
	wire.WriteList(w, s.agents, func(a *Agent) {
		w.Int(int64(a.id))
		wire.WriteList(w, s.layouts.partsOf(a.shape), func(p layoutPart) {
			w.Count(p.layout)
			writeInts(w, p.task)
		})
	})
	w.Bytes(s.tableData.Data())
	w.Bytes(s.agentData.Data())
	w.Bytes(s.hostData.Data())
}

func (s *Saving) writeHost(w *wire.Writer) (err error) {
	h := s.host
	wire.WriteList(w, h.sharedValues(h.library), func(shared sharedValue) {
		shared.write(w)
		wire.WriteList(w, shared.mods, w.Text)
		if failure := s.Value(w, shared.value); failure != nil {
			err = fmt.Errorf("the shared key %q: %w", shared.name, failure)
		}
	})
	wire.WriteList(w, h.savedSquads(), func(squad savedSquad) {
		squad.write(w)
		w.Text(squad.selectorName)
		if failure := cmp.Or(s.Value(w, squad.selector), s.Value(w, squad.value)); failure != nil {
			err = fmt.Errorf("the key %q of the squad %s: %w", squad.name, squad.selector, failure)
		}
	})
	wire.WriteList(w, h.posted, func(p posting) {
		posted := s.layouts.posting(p)
		s.Agent(w, posted.to)
		s.Agent(w, posted.writer)
		writeName(w, posted.shared)
		err = cmp.Or(err, s.writeJob(w, posted.jobSnapshot))
	})
	name := func(n *Node) string {
		if n == nil {
			return ""
		}
		return n.Tree.String() + "/" + n.Path()
	}
	counted := slices.SortedFunc(maps.Keys(h.repeats), func(a, b *Node) int { return strings.Compare(name(a), name(b)) })
	wire.WriteList(w, counted, func(n *Node) {
		tree, path := qualified{}, ""
		if n != nil {
			tree, path = nameOf(n.Tree), n.Path()
		}
		writeName(w, tree)
		w.Text(path)
		wire.WriteList(w, slices.Sorted(maps.Keys(h.repeats[n])), func(text string) {
			w.Text(text)
			w.Int(int64(h.repeats[n][text]))
		})
	})
	for _, c := range h.awaitingTasks() { // to the end of the part
		s.Agent(w, c.agent)
		w.Count(int(c.agent.shape.pos(c.site)))
	}
	return err
}

// What is written here is read, in the same order, in backend_restore.go.

func writeName(w *wire.Writer, name qualified) {
	w.Text(name.mod)
	w.Text(name.name)
}

func (l lineage) write(w *wire.Writer) {
	writeName(w, qualified{l.mod, l.name})
	wire.WriteList(w, l.former, w.Text)
}

func writeInts(w *wire.Writer, numbers ...int32) {
	for _, n := range numbers {
		w.Int(int64(n))
	}
}

func (c *layout) write(w *wire.Writer) {
	w.Int(int64(c.words))
	first := int32(0)
	wire.WriteList(w, c.places, func(p layoutPlace) {
		writeName(w, qualified{p.mod, p.tree})
		writeInts(w, p.task)
		wire.WriteList(w, c.sites[first:first+p.size], func(s layoutSite) {
			w.Text(s.segment)
			wire.WriteList(w, s.former, w.Text)
			w.Text(s.typeName)
			w.Bool(s.main)
			w.Uint(s.signature)
			writeInts(w, s.parent, int32(s.kind), s.count, s.timer, s.links, s.numbers)
		})
		first += p.size
	})
	wire.WriteList(w, c.slots, func(s layoutSlot) {
		s.write(w)
		w.Bool(s.shared)
		writeInts(w, s.owner)
	})
}

// switches lists the agent's bools in the order in which they are saved.
func (a *Agent) switches() [7]*bool {
	return [...]*bool{&a.stopped, &a.stopping, &a.waiting, &a.paused, &a.removed, &a.once, &a.ended}
}

func (s *Saving) writeAgent(w *wire.Writer, a *Agent) (err error) {
	from := &s.scratch
	a.capture(s.layouts.of(a.shape), from)
	for _, on := range a.switches() {
		w.Bool(*on)
	}
	for _, n := range [...]uint64{a.random, uint64(a.pawn), uint64(a.starts), uint64(a.startFrame), a.pace()} {
		w.Uint(n)
	}
	writeInts(w, from.top, from.level, from.task)
	wire.WriteList(w, from.flags, func(f siteFlags) { w.Uint(uint64(f)) })
	wire.WriteList(w, from.words, func(word uint64) { w.Int(int64(word)) })
	for _, positions := range [...][]uint16{from.live, from.watchers, from.mains} {
		wire.WriteList(w, positions, func(pos uint16) { w.Count(int(pos)) })
	}
	for i, value := range from.values {
		if err := s.Value(w, value); err != nil {
			return fmt.Errorf("the key %q: %w", from.layout.slots[i].name, err)
		}
	}
	from.pending.write(w)
	w.Bool(from.plan != nil)
	if from.plan != nil {
		from.plan.write(w)
	}
	wire.WriteList(w, from.messages, func(m message) { err = cmp.Or(err, s.writeMessage(w, m)) })
	wire.WriteList(w, from.noted, func(key int32) { writeInts(w, key) })
	wire.WriteList(w, from.afterStop, func(j jobSnapshot) { err = cmp.Or(err, s.writeJob(w, j)) })
	wire.WriteList(w, from.cooldowns, func(t tagged[float64]) { w.Text(t.tag); w.Float(t.value) })
	wire.WriteList(w, from.subtrees, func(t tagged[qualified]) { w.Text(t.tag); writeName(w, t.value) })
	return cmp.Or(err, s.writeMemory(w, a))
}

// writeMemory writes, for each node that has Memory, 1 + its position and then the
// Memory. A 0 ends the list.
func (s *Saving) writeMemory(w *wire.Writer, a *Agent) error {
	for pos, at := range a.shape.allSites() {
		if at.memory == none || a.store.Refs[a.shape.memory(at)] == nil {
			continue
		}
		s.memoryData.Reset()
		if err := s.Memory(s.memoryData, Context{agent: a, site: at}, a.store.Refs[a.shape.memory(at)]); err != nil {
			return fmt.Errorf("the node %q: %w", at.nodePath(), err)
		}
		w.Count(int(pos) + 1)
		w.Bytes(s.memoryData.Data())
	}
	w.Count(0)
	return nil
}

func (r requestSnapshot) write(w *wire.Writer) {
	writeInts(w, int32(r.why), int32(r.result), r.anchor, r.by, r.limit, r.key)
}

func (p *planSnapshot) write(w *wire.Writer) {
	p.requestSnapshot.write(w)
	writeInts(w, int32(p.carried), p.unwound, p.task)
	wire.WriteList(w, p.marks, func(m mark) { writeInts(w, int32(m.pos), int32(m.kind)) })
	wire.WriteList(w, p.exits, func(result Status) { writeInts(w, int32(result)) })
	wire.WriteList(w, p.undo, func(c change) { writeInts(w, c.at); w.Uint(c.was) })
}

func (s *Saving) writeMessage(w *wire.Writer, m message) error {
	w.Text(m.name)
	if err := s.Value(w, m.payload); err != nil {
		return fmt.Errorf("the message %q: %w", m.name, err)
	}
	return nil
}

func (s *Saving) writeJob(w *wire.Writer, j jobSnapshot) error {
	writeInts(w, int32(j.kind), int32(j.result), int32(j.signal), j.site, j.key)
	w.Bool(j.once)
	writeName(w, j.tree)
	w.Int(j.ticks)
	return s.writeMessage(w, j.message)
}
