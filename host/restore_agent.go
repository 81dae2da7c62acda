package host

import (
	"math"
	"sort"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/wire"
)

// maxWords only keeps offsets from overflowing. Each word takes a byte of the file
// before memory is given to it.
const maxWords = 1 << 29

// Every index is held to its bounds here, so that settling need not.

func readName(r *wire.Reader) qualified { return qualified{r.Text(), r.Text()} }

// readIndex reads an index into n things, or none.
func readIndex(r *wire.Reader, n int) int32 { return int32(r.Between(none, int64(n)-1)) }

func readStatus(r *wire.Reader) Status { return Status(r.Between(0, int64(Aborted))) }

func readChart(r *wire.Reader) *chart {
	c := &chart{words: int(r.Between(timerWords, maxWords))}
	c.places = wire.ReadList(r, func() chartPlace {
		name := readName(r)
		p := chartPlace{mod: name.mod, tree: name.name, task: readIndex(r, len(c.sites))}
		if p.task != none && c.sites[p.task].kind != Task {
			r.Failf("a subtree is run by a node that is no task")
		}
		p.size = c.readSites(r)
		return p
	})
	c.slots = wire.ReadList(r, func() chartSlot {
		return chartSlot{name: r.Text(), shared: r.Bool(), owner: readIndex(r, len(c.places))}
	})
	if len(c.places) == 0 {
		r.Failf("an agent has no tree")
	}
	return c
}

// readParts reads which charts an agent has. In version 1, one covers all its parts.
func (s *Restoring) readParts(r *wire.Reader) []chartPart {
	if r.Version() == 1 {
		n, _ := r.Below(len(s.charts))
		return []chartPart{{n, none}}
	}
	var starts []int // of the parts so far
	var parts []chartPart
	sites, words := 0, 0
	for count := r.Count(); count > 0; count-- {
		n, _ := r.Below(len(s.charts))
		task := readIndex(r, sites)
		if r.Err() != nil {
			return nil
		}
		if task != none {
			in := sort.SearchInts(starts, int(task)+1) - 1
			if s.charts[parts[in].chart].sites[int(task)-starts[in]].kind != Task {
				r.Failf("a subtree is run by a node that is no task")
			}
		}
		c := s.charts[n]
		starts, parts = append(starts, sites), append(parts, chartPart{n, task})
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
func (c *chart) readSites(r *wire.Reader) (size int32) {
	first, count := len(c.sites), r.Count()
	if count == 0 || first+count > ast.MaxNodes {
		r.Failf("an agent has no nodes, or more than %d", ast.MaxNodes)
		return 0
	}
	offset := func(words int32) int32 { return readIndex(r, c.words-int(words)+1) }
	for range count {
		s := chartSite{segment: r.Text(), typeName: r.Text(), main: r.Bool(), signature: r.Uint(), signedV1: r.Version() == 1}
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

// readImage also sets the fields of the agent that no migration changes.
func (s *Restoring) readImage(r *wire.Reader, a *Agent, c *chart) *image {
	for _, on := range a.switches() {
		*on = r.Bool()
	}
	a.random, a.pawn = r.Uint(), blackboard.ActorID(r.Uint())
	a.starts, a.startFrame = uint8(r.Uint()), uint32(r.Uint())
	a.setPace(r.Uint())
	to := &image{chart: c, top: int32(r.Between(0, int64(len(c.places))-1)), level: readIndex(r, len(c.places)), task: readIndex(r, len(c.sites))}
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
	to.afterStop = wire.ReadList(r, func() jobImage { return s.readJob(r, len(c.sites), len(c.slots)) })
	to.cooldowns = wire.ReadList(r, func() tagged[float64] { return tagged[float64]{r.Text(), r.Float()} })
	to.subtrees = wire.ReadList(r, func() tagged[qualified] { return tagged[qualified]{r.Text(), readName(r)} })
	if len(to.afterStop) > mostStarts || max(len(to.cooldowns), len(to.subtrees)) > maxTags ||
		max(len(to.live), len(to.watchers), len(to.mains)) > len(c.sites) || len(to.noted) > len(c.slots) {
		r.Failf("agent %d has more than an agent can", a.id)
	}
	return to
}

func (c *chart) readRequest(r *wire.Reader) requestImage {
	sites := len(c.sites)
	return requestImage{
		reason(r.Between(0, int64(reloaded))), readStatus(r),
		readIndex(r, sites), readIndex(r, sites), readIndex(r, sites), readIndex(r, len(c.slots)),
	}
}

func (c *chart) readPlan(r *wire.Reader) *planImage {
	sites := len(c.sites)
	p := &planImage{requestImage: c.readRequest(r), travelling: readStatus(r), unwound: readIndex(r, sites), task: readIndex(r, sites)}
	p.marks = wire.ReadList(r, func() mark {
		return mark{uint16(r.Between(0, int64(sites)-1)), markKind(r.Between(0, int64(markAbort)))}
	})
	p.exits = wire.ReadList(r, func() Status { return readStatus(r) })
	p.undo = wire.ReadList(r, func() change { return change{int32(r.Between(0, int64(c.words)-1)), r.Uint()} })
	return p
}

func (s *Restoring) readJob(r *wire.Reader, sites, slots int) jobImage {
	return jobImage{
		kind: jobKind(r.Between(0, math.MaxUint8)), result: readStatus(r), signal: Signal(r.Between(0, int64(Interrupt))),
		site: readIndex(r, sites), key: readIndex(r, slots), once: r.Bool(), tree: readName(r),
		ticks: r.Between(0, never), message: message{r.Text(), s.Value(r)},
	}
}
