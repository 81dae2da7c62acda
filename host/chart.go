package host

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"io"

	"github.com/btlua/btlua/host/blackboard"
)

// Reload and restore are one mechanism. An agent is copied to an image, whose
// numbers mean something only with a chart of its shape. A migration matches that
// chart with the present trees by name, and a new agent is settled from the image.
// A save is no more than charts and images in a file.

// A chart describes a part or a whole shape by names, so that it outlives its trees.
type chart struct {
	places []chartPlace // in the order of their positions
	sites  []chartSite  // by position
	slots  []chartSlot
	words  int
}

type chartPlace struct {
	mod, tree string
	task      int32 // or none
	size      int32
}

type chartSite struct {
	// segment is the last part of the node's path, and parent the position of the
	// node that the rest names, or none.
	segment, typeName string
	parent            int32
	kind              Kind
	main              bool
	// signature changes with what decides a branch's gate, or a composite's order.
	signature             uint64
	signedV1              bool  // the signature is one of version 1
	timer, links, numbers int32 // offsets in the words, or none
	count                 int32 // of numbers
}

type chartSlot struct {
	name   string
	owner  int32 // the index of the place that it is private to, or none
	shared bool
	// repeated marks a key that an earlier part has too, and holds the value of.
	repeated bool
	slot     *slot // only in a chart of a living part
}

// chart describes a part, as if no task ran it. nil stands for the part that an
// orphan lacks: a chart needs a tree, so that has one which none is named after.
func (p *part) chart(version1 bool) *chart {
	if p == nil {
		return &chart{
			words: timerWords, places: []chartPlace{{task: none, size: 1}},
			sites: []chartSite{{parent: none, kind: Composite, timer: none, links: none, numbers: none}},
		}
	}
	c := &chart{words: int(p.words)}
	owners, listed := map[*place]int32{nil: none}, map[*slot]bool{}
	for i, at := range p.places {
		task := int32(none)
		if owners[at] = int32(i); i > 0 {
			task = at.task.pos
		}
		c.places = append(c.places, chartPlace{at.tree.Mod, at.tree.Name, task, at.past - at.first})
		for _, key := range at.slots {
			// An argument may lend a key of another part.
			if !listed[key] && (key.shared || key.added == at.added) {
				listed[key] = true
				c.slots = append(c.slots, chartSlot{name: key.key.Name, owner: owners[key.owner], shared: key.shared, slot: key})
			}
		}
	}
	for _, site := range p.sites {
		c.sites = append(c.sites, site.chart(version1))
	}
	return c
}

// A chartPart is the chart of one of an agent's parts, by its number, and the position
// of the task that runs it, or none.
type chartPart struct {
	chart int
	task  int32
}

// partsKey is the same for equal lists.
func partsKey(parts []chartPart) string {
	var key []byte
	for _, p := range parts {
		key = binary.AppendVarint(binary.AppendUvarint(key, uint64(p.chart)), int64(p.task))
	}
	return string(key)
}

// join returns the chart of a whole agent.
func join(charts []*chart, parts []chartPart) *chart {
	if len(parts) == 1 {
		return charts[parts[0].chart]
	}
	size := 0
	for _, p := range parts {
		size += len(charts[p.chart].sites)
	}
	whole, named := &chart{words: timerWords, sites: make([]chartSite, 0, size)}, map[string]bool{}
	shift := func(n *int32, least int32, by int) {
		if *n >= least {
			*n += int32(by)
		}
	}
	for _, p := range parts {
		c, places, sites, words := charts[p.chart], len(whole.places), len(whole.sites), whole.words-timerWords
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

func (s *site) chart(version1 bool) chartSite {
	n, parent := s.node, int32(none)
	if above := s.above(); above != nil {
		parent = above.pos
	}
	return chartSite{
		segment: n.segment, typeName: n.Type.Mod + ":" + n.Type.Name, parent: parent, kind: s.kind, main: s.main,
		signature: s.signature(version1), signedV1: version1,
		timer: s.timer, links: s.links, numbers: s.numbers, count: int32(s.hooks.Numbers),
	}
}

func (s *site) signature(version1 bool) uint64 {
	if version1 {
		return s.node.signature(true)
	}
	if s.signed == 0 {
		s.signed = s.node.signature(false)
	}
	return s.signed
}

// signature is a hash of a branch's decorators or, for a decorator or a service, 0.
// The order of a composite's children counts only where its own hooks keep it.
// In version 1 of saves and recordings it changed with any edit of a decorator's mod.
func (n *Node) signature(version1 bool) uint64 {
	if len(n.Decorators) == 0 && (n.Type.Kind != Composite || n.Type.form != formHooks) {
		return 0
	}
	const gate, order = 0xffffffff, 0xffffffff << 32
	hash := fnv.New64a()
	for _, d := range n.Decorators {
		version := d.Type.Version
		if !version1 {
			version = cmp.Or(d.Type.conditionVersion, version)
		}
		fmt.Fprintf(hash, "%q %q %q %v %v;", d.Type.Mod, d.Type.Name, version, d.Aborts, d.Invert)
		for _, arg := range d.Args {
			if arg.Key != nil {
				fmt.Fprintf(hash, "$%q", arg.Key.Name)
			} else if arg.value.Type() != blackboard.Object {
				fmt.Fprintf(hash, "%#v", arg.value.Plain(func(blackboard.ActorID) string { return "" }))
			}
		}
	}
	n.gate.describe(hash)
	signature := hash.Sum64() & gate
	hash.Reset()
	for _, child := range n.Children {
		fmt.Fprintf(hash, "%q", child.segment)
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
func (c *chart) path(pos int32) string {
	path := c.sites[pos].segment
	for up := c.sites[pos].parent; up != none && c.sites[up].segment != implicitSegment && len(path) < maxText; up = c.sites[up].parent {
		path = c.sites[up].segment + "/" + path
	}
	return path
}
