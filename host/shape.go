package host

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
)

// A shape says where everything lies in an agent's memory: first the part for the tree
// that it began with, then one for each tree that it has run since. Nothing ever moves.
type shape struct {
	// sites and keys are those of the first part.
	sites []*site
	keys  map[string]*slot

	parts   []placedPart
	offsets map[*part]offsets // of the added parts
	// addedKeys holds the keys that came with the added parts, shared ones included.
	addedKeys map[string]*slot

	size, words, refs int32

	// owner may change the shape in place. It is nil for one that a catalog shares out,
	// which never changes.
	owner  any
	larger map[*part]*shape
}

// offsets turn a part's positions, words and refs into an agent's.
type offsets struct{ pos, words, refs int32 }

type placedPart struct {
	*part
	offsets
}

// A crowd can run its trees in countless orders, so only the first few, short ones get
// a shape that agents share. Other agents have a shape of their own.
const (
	maxSharedShapes = 256
	maxSharedParts  = 8
)

// A catalog has what a host has laid out for one library.
type catalog struct {
	host   *Host
	empty  *shape
	firsts map[*Tree]*shape
	added  map[partKey]*part
	shared int // shapes with added parts
	sites  int // of all parts
	// byOrder gives each order of trees parts of its own, and so caches of its own, as in
	// version 1. The work that a budgeted recording of that version has counted depends on it.
	byOrder bool
}

type partKey struct {
	placeKey
	after *shape // only with byOrder
}

func newCatalog(h *Host) *catalog {
	return &catalog{
		host: h, empty: &shape{words: timerWords}, firsts: map[*Tree]*shape{}, added: map[partKey]*part{},
		byOrder: h.options.replays == 1 && h.options.WorkPerFrame > 0,
	}
}

// first returns the shape of an agent that has run only one tree.
func (c *catalog) first(tree *Tree) (*shape, error) {
	if s := c.firsts[tree]; s != nil {
		return s, nil
	}
	if err := c.empty.roomFor(tree); err != nil {
		return nil, err
	}
	p := c.layOut(partKey{placeKey: placeKey{tree: tree}}, false)
	s := &shape{sites: p.sites, keys: p.keys, parts: []placedPart{{part: p}}, size: int32(len(p.sites)), words: p.words, refs: p.refs}
	if err := s.agrees(p); err != nil {
		return nil, err
	}
	c.firsts[tree] = s
	return s, nil
}

// find returns the place of a tree at a task if the shape has it, or else nil.
func (c *catalog) find(s *shape, at placeKey) *place {
	if at.task == nil && len(s.sites) > 0 && s.sites[0].place.tree == at.tree {
		return s.sites[0].place
	}
	if c.byOrder {
		return s.search(at)
	}
	p := c.added[partKey{placeKey: at}]
	if _, has := s.offsets[p]; has {
		return p.places[0]
	}
	return nil
}

// add returns the shape that also has a tree at a task, as its last part. That is s
// itself if owner owns it.
func (c *catalog) add(s *shape, at placeKey, owner any) (*shape, error) {
	if err := s.roomFor(at.tree); err != nil {
		return nil, err
	}
	key := partKey{placeKey: at}
	if c.byOrder {
		key.after = s
	}
	p := c.added[key]
	if p == nil {
		p = c.layOut(key, true)
		c.added[key] = p
	}
	if larger := s.larger[p]; larger != nil {
		return larger, nil
	}
	if err := s.agrees(p); err != nil {
		return nil, err
	}
	if s.owner != owner {
		larger := s.copyFor(owner)
		if c.byOrder || s.owner == nil && len(s.parts) < maxSharedParts && c.shared < maxSharedShapes {
			if s.larger == nil {
				s.larger = map[*part]*shape{}
			}
			s.larger[p], larger.owner = larger, nil
			c.shared++
		}
		s = larger
	}
	s.append(p)
	return s, nil
}

func (s *shape) roomFor(tree *Tree) error {
	if int(s.size)+tree.size > ast.MaxNodes {
		return fault.New("limit", "with the tree %q the agent would have more than %d nodes, which is the limit", tree.Name, ast.MaxNodes)
	}
	return nil
}

// agrees fails if a part declares a key otherwise than the shape has it.
func (s *shape) agrees(p *part) error {
	for _, d := range slices.Backward(p.declared) {
		has := s.key(d.key.Name)
		if has == nil {
			has = p.keys[d.key.Name]
		}
		if clash(has.key, d.key) {
			return fault.New("key-conflict", "the key %q is %s in the tree %q, but the agent already has it as %s",
				d.key.Name, d.key.Describe(), d.tree.Name, has.key.Describe())
		}
	}
	return nil
}

func (s *shape) copyFor(owner any) *shape {
	c := *s
	c.parts, c.owner, c.larger = slices.Clip(s.parts), owner, nil
	c.offsets, c.addedKeys = map[*part]offsets{}, maps.Clone(s.addedKeys)
	maps.Copy(c.offsets, s.offsets)
	return &c
}

func (s *shape) append(p *part) {
	at := offsets{s.size, s.words - timerWords, s.refs}
	s.parts, s.offsets[p] = append(s.parts, placedPart{p, at}), at
	s.size, s.words, s.refs = at.pos+int32(len(p.sites)), at.words+p.words, at.refs+p.refs
	for name, key := range p.keys {
		if has := s.key(name); has != nil {
			has.watched, has.selects = has.watched || key.watched, has.selects || key.selects
			continue
		}
		if s.addedKeys == nil {
			s.addedKeys = map[string]*slot{}
		}
		s.addedKeys[name] = key
	}
}

// key returns a key that is the same at every place, or nil.
func (s *shape) key(name string) *slot {
	if key := s.keys[name]; key != nil {
		return key
	}
	return s.addedKeys[name]
}

// sharedKey returns the shared key that a name such as "wolves:alert" stands for, or nil.
func (s *shape) sharedKey(name string) *slot {
	if mod, bare, ok := strings.Cut(name, ":"); ok {
		for _, p := range s.parts {
			for _, d := range p.declared {
				if d.key.Name == bare && d.sharedBy(mod) {
					return d.slot
				}
			}
		}
	}
	return nil
}

func (s *shape) keyNames() []string {
	return slices.AppendSeq(slices.Collect(maps.Keys(s.keys)), maps.Keys(s.addedKeys))
}

// holder returns the slot that has a key's value: that of the first part to declare it.
func (s *shape) holder(key *slot) *slot {
	if key.byName {
		return s.key(key.key.Name)
	}
	return key
}

// at returns the offset of a key's value in its store.
func (s *shape) at(key *slot) int32 {
	if key.added == nil {
		return key.at
	}
	return s.addedAt(key)
}

func (s *shape) addedAt(key *slot) int32 {
	key = s.holder(key)
	if words, _ := blackboard.StoreSize(key.key); words == 0 {
		return key.at + s.offsets[key.added].refs
	}
	return key.at + s.offsets[key.added].words
}

// start returns the position at which an added part begins, or 0 for nil.
func (s *shape) start(added *part) int32 {
	if added == nil {
		return 0
	}
	return s.offsets[added].pos
}

// pos returns a site's position.
func (s *shape) pos(of *site) int32 {
	if of.added == nil {
		return of.pos
	}
	return of.pos + s.offsets[of.added].pos
}

// position is pos for a site that may be nil.
func (s *shape) position(of *site) int32 {
	if of == nil {
		return none
	}
	return s.pos(of)
}

// first and past bound the positions of a branch.
func (s *shape) first(b *site) int32 { return b.first + s.start(b.added) }
func (s *shape) past(b *site) int32  { return b.past + s.start(b.added) }

// begin and end bound the positions of a place.
func (s *shape) begin(p *place) int32 { return p.first + s.start(p.added) }
func (s *shape) end(p *place) int32   { return p.past + s.start(p.added) }

// word turns one of a site's offsets into an index of the agent's words. It leaves
// none and the first timer as they are.
func (s *shape) word(of *site, offset int32) int32 {
	if of.added == nil || offset < timerWords {
		return offset
	}
	return offset + s.offsets[of.added].words
}

// memory returns the index in the agent's refs of a site that remembers.
func (s *shape) memory(of *site) int32 {
	if of.added == nil {
		return of.memory
	}
	return of.memory + s.offsets[of.added].refs
}

// site returns the site at a position.
func (s *shape) site(pos uint16) *site {
	if int(pos) < len(s.sites) {
		return s.sites[pos]
	}
	return s.addedSite(int32(pos))
}

func (s *shape) addedSite(pos int32) *site {
	i, found := slices.BinarySearchFunc(s.parts, pos, func(p placedPart, pos int32) int { return int(p.pos - pos) })
	if !found {
		i--
	}
	return s.parts[i].sites[pos-s.parts[i].pos]
}

// allSites yields the sites with their positions, in order.
func (s *shape) allSites() iter.Seq2[int32, *site] {
	return func(yield func(int32, *site) bool) {
		for _, p := range s.parts {
			for _, at := range p.sites {
				if !yield(p.pos+at.pos, at) {
					return
				}
			}
		}
	}
}

// has tells whether a site is one of the shape's.
func (s *shape) has(at *site) bool {
	pos := s.pos(at)
	return pos < s.size && s.site(uint16(pos)) == at
}
