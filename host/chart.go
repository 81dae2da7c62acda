package host

import (
	"fmt"
	"hash/fnv"
	"io"
	"slices"

	"github.com/btlua/btlua/host/blackboard"
)

// Reload and restore are one mechanism. An agent is copied to an image, whose
// numbers mean something only with a chart of its shape. A migration matches that
// chart with the present trees by name, and a new agent is settled from the image.
// A save is no more than charts and images in a file.

// A chart describes a shape by names, so that it outlives its trees.
type chart struct {
	places []chartPlace // in the order of their positions
	sites  []chartSite  // by position
	slots  []chartSlot
	words  int

	slotIndex map[*slot]int32 // only in a chart of a living shape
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
	timer, links, numbers int32 // offsets in the words, or none
	count                 int32 // of numbers
}

type chartSlot struct {
	name   string
	owner  int32 // the index of the place that it is private to, or none
	shared bool
}

func (s *shape) allPlaces() []*place {
	var places []*place
	for pos := int32(0); int(pos) < len(s.sites); pos = s.sites[pos].place.past {
		places = append(places, s.sites[pos].place)
	}
	return places
}

func (s *shape) chart() *chart {
	c := &chart{words: int(s.words), slotIndex: map[*slot]int32{}}
	places := s.allPlaces()
	if len(places) == 0 { // see Agent.orphan; a chart needs a tree, so this has one that none is named after
		c.places = []chartPlace{{task: none, size: 1}}
		c.sites = []chartSite{{parent: none, kind: Composite, timer: none, links: none, numbers: none}}
	}
	for _, p := range places {
		c.places = append(c.places, chartPlace{p.tree.Mod, p.tree.Name, positionOf(p.task), p.past - p.first})
		for _, key := range p.slots {
			if _, known := c.slotIndex[key]; !known {
				c.slotIndex[key] = int32(len(c.slots))
				c.slots = append(c.slots, chartSlot{key.key.Name, int32(slices.Index(places, key.owner)), key.shared})
			}
		}
	}
	for _, site := range s.sites {
		c.sites = append(c.sites, site.chart())
	}
	return c
}

func positionOf(s *site) int32 {
	if s == nil {
		return none
	}
	return s.pos
}

// above returns the node whose path the site's path continues.
func (s *site) above() *site {
	if s.branch != s {
		return s.branch
	}
	return s.parent
}

func (s *site) chart() chartSite {
	n := s.node
	return chartSite{
		segment: n.segment, typeName: n.Type.Mod + ":" + n.Type.Name, parent: positionOf(s.above()), kind: s.kind, main: s.main,
		signature: n.signature(), timer: s.timer, links: s.links, numbers: s.numbers, count: int32(s.hooks.Numbers),
	}
}

// signature is a hash of a branch's decorators or, for a decorator or a service, 0.
// The order of a composite's children counts only where its own hooks keep it.
func (n *Node) signature() uint64 {
	if len(n.Decorators) == 0 && (n.Type.Kind != Composite || n.Type.form != formHooks) {
		return 0
	}
	const gate, order = 0xffffffff, 0xffffffff << 32
	hash := fnv.New64a()
	for _, d := range n.Decorators {
		fmt.Fprintf(hash, "%q %q %q %v %v;", d.Type.Mod, d.Type.Name, d.Type.Version, d.Aborts, d.Invert)
		for _, arg := range d.Args {
			if arg.Key != nil {
				fmt.Fprintf(hash, "$%q", arg.Key.Name)
			} else if arg.value.Type() != blackboard.Object {
				fmt.Fprintf(hash, "%#v", arg.value.Plain(func(blackboard.ActorID) string { return "" }))
			}
		}
	}
	n.Gate.describe(hash)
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
