package host

import (
	"cmp"
	"fmt"

	"github.com/btlua/btlua/internal/wire"
)

// What is written here is read, in the same order, in restore_agent.go.

func writeName(w *wire.Writer, name qualified) {
	w.Text(name.mod)
	w.Text(name.name)
}

func writeInts(w *wire.Writer, numbers ...int32) {
	for _, n := range numbers {
		w.Int(int64(n))
	}
}

func (c *chart) write(w *wire.Writer) {
	w.Int(int64(c.words))
	first := int32(0)
	wire.WriteList(w, c.places, func(p chartPlace) {
		writeName(w, qualified{p.mod, p.tree})
		writeInts(w, p.task)
		wire.WriteList(w, c.sites[first:first+p.size], func(s chartSite) {
			w.Text(s.segment)
			w.Text(s.typeName)
			w.Bool(s.main)
			w.Uint(s.signature)
			writeInts(w, s.parent, int32(s.kind), s.count, s.timer, s.links, s.numbers)
		})
		first += p.size
	})
	wire.WriteList(w, c.slots, func(s chartSlot) {
		w.Text(s.name)
		w.Bool(s.shared)
		writeInts(w, s.owner)
	})
}

// switches lists the agent's flags in the order in which they are saved.
func (a *Agent) switches() [7]*bool {
	return [...]*bool{&a.stopped, &a.stopping, &a.waiting, &a.paused, &a.removed, &a.once, &a.ended}
}

func (s *Saving) writeAgent(w *wire.Writer, a *Agent) (err error) {
	from := &s.scratch
	a.capture(s.charts.of(a.shape), from)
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
			return fmt.Errorf("the key %q: %w", from.chart.slots[i].name, err)
		}
	}
	from.pending.write(w)
	if w.Bool(from.plan != nil); from.plan != nil {
		from.plan.write(w)
	}
	wire.WriteList(w, from.messages, func(m message) { err = cmp.Or(err, s.writeMessage(w, m)) })
	wire.WriteList(w, from.noted, func(key int32) { writeInts(w, key) })
	wire.WriteList(w, from.afterStop, func(j jobImage) { err = cmp.Or(err, s.writeJob(w, j)) })
	wire.WriteList(w, from.cooldowns, func(t tagged[float64]) { w.Text(t.tag); w.Float(t.value) })
	wire.WriteList(w, from.subtrees, func(t tagged[qualified]) { w.Text(t.tag); writeName(w, t.value) })
	return cmp.Or(err, s.writeMemory(w, a))
}

// writeMemory writes 1 + the position of each node that has some, and then 0.
func (s *Saving) writeMemory(w *wire.Writer, a *Agent) error {
	for pos, at := range a.shape.allSites() {
		if at.memory == none || a.store.Refs[a.shape.memory(at)] == nil {
			continue
		}
		s.part.Reset()
		if err := s.Memory(s.part, Context{a, at}, a.store.Refs[a.shape.memory(at)]); err != nil {
			return fmt.Errorf("the node %q: %w", at.nodePath(), err)
		}
		w.Count(int(pos) + 1)
		w.Bytes(s.part.Data())
	}
	w.Count(0)
	return nil
}

func (r requestImage) write(w *wire.Writer) {
	writeInts(w, int32(r.why), int32(r.result), r.anchor, r.by, r.limit, r.key)
}

func (p *planImage) write(w *wire.Writer) {
	p.requestImage.write(w)
	writeInts(w, int32(p.travelling), p.unwound, p.task)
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

func (s *Saving) writeJob(w *wire.Writer, j jobImage) error {
	writeInts(w, int32(j.kind), int32(j.result), int32(j.signal), j.site, j.key)
	w.Bool(j.once)
	writeName(w, j.tree)
	w.Int(j.ticks)
	return s.writeMessage(w, j.message)
}
