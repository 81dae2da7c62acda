package host

import (
	"fmt"
	"maps"
	"slices"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/ast"
)

// A shape says where everything lies in an agent's memory. Agents that have
// run the same trees share one; running a further tree leads to a larger shape,
// in which nothing has moved.
type shape struct {
	// sites is indexed by position. A place's sites come after those of the place
	// that runs it, so among running trees a lower position is a higher priority.
	sites []*site
	// slots lists the keys of the agent's own, those of places included.
	slots []*slot
	// actorSlots lists the keys that can hold an actor, shared ones included.
	actorSlots []*slot
	// keys holds those that are the same at every place, shared ones included.
	keys   map[string]*slot
	places map[placeKey]*place
	larger map[placeKey]*shape

	words, refs int32
}

// placeKey names a tree that was added to an agent as it ran: its own, with no
// task, or a dynamic subtree.
type placeKey struct {
	task *site
	tree *Tree
}

// A place is one use of a tree, with state of its own. While it runs it is a level.
type place struct {
	tree *Tree
	// task runs this place; it is nil for the agent's own tree.
	task        *site
	root        *site
	first, past int32 // positions
	// slots is indexed like tree.Keys.
	slots []*slot
}

// A slot is where the value of one key lies.
type slot struct {
	key *blackboard.Key
	at  int32
	// bit stands for the slot in site.reads; several may share one.
	bit uint64
	// event tells the key from the others of its shape, for shortcuts; 0 if it cannot.
	event uint16
	// initial is what a new agent finds there.
	initial blackboard.Value
	shared  bool
	typ     blackboard.Type
	// watched is set if any node of any shape can watch the key.
	watched bool
	// owner is the place that the key is private to, if any.
	owner *place
	// unheard marks a shared key whose change the other agents are yet to hear of;
	// writer has heard already.
	unheard bool
	writer  *Agent
	// rousedIn is the last frame in which a write to a shared key woke the agents.
	rousedIn int64
}

// A site is a node at one place. It belongs to one host, so the executor may
// keep scratch values in it.
type site struct {
	pos, first, past int32 // first and past bound the branch
	index            int32 // among the parent's children
	kind             Kind
	form             form
	aborts           AbortMode
	invert, negated  bool
	checks           bool
	onlyChecks       bool // it has no timer and no Poll
	// tracks is set for a composite whose last child and repeat mark are needed.
	tracks bool
	// hasAttachments is set for a composite with any attachment inside it.
	hasAttachments bool
	// ticks is set for an attachment that has a timer or is polled.
	ticks bool
	main  bool // the main task of a parallel
	plain bool // see isPlain

	// markAt is the index of the site's mark in the plan being made, if that
	// entry still names it.
	markAt int32
	// Offsets in the agent's words, and of the node's memory in its refs; or none.
	timer, links, numbers, memory int32

	// A decorator with a Range passes if the word at rangeAt lies from low to high, or
	// with outside, if not; invert is counted in. rangeAt may be none.
	rangeAt   int32
	outside   bool
	low, high float64
	// follower is the task that a Sequence goes on to when this one succeeds, if
	// nothing lies between them that a search would have to do.
	follower *site

	hooks  *Hooks
	parent *site // the composite above a branch
	branch *site // the site itself, or the branch of an attachment
	place  *place

	decorators, services, children []*site
	slots                          []*slot // of the tree whose keys the node sees
	watch                          []*slot
	// option is decorator_scope or ignore_restart_self, unless it is plainly
	// false; for a parallel it is finish.
	option *Arg
	gate   *Gate
	// sub is the place that RunBehavior runs.
	sub  *place
	node *Node
	// scope is the place whose keys the node sees.
	scope *place

	// reads has the bit of every key that a kept answer has depended on.
	reads  uint64
	seenIn int64 // the last search that asked about the site
	path   string
	cache  any
}

// none marks an offset that a site does not have.
const none = -1

// Words that a composite keeps from its links on.
const (
	linkLast    = iota // 1 + index of the child last entered
	linkRepeat         // 1 + index of the child to repeat
	linkRefused        // of a parallel: 1 if the main task was refused
	linkWords
)

// bare tells whether the site is an ordinary task with no attachments.
func (s *site) bare() bool { return s.kind == Task && s.form == formHooks && s.first == s.pos }

// up returns the next branch outwards, crossing out of a subtree.
func (s *site) up() *site {
	if s.parent != nil {
		return s.parent
	}
	return s.place.task
}

// holds tells whether other, which may be nil, lies in the branch or in a
// subtree that the branch runs.
func (s *site) holds(other *site) bool {
	for other != nil && other.place != s.place {
		other = other.place.task
	}
	return other != nil && s.first <= other.pos && other.pos < s.past
}

func emptyShape() *shape {
	// All tasks but main tasks share the first timer, since only one runs at a time.
	return &shape{words: timerWords, keys: map[string]*slot{}, places: map[placeKey]*place{}}
}

// with returns the shape that also has a tree at a task.
func (s *shape) with(h *Host, at placeKey) (*shape, error) {
	if larger := s.larger[at]; larger != nil {
		return larger, nil
	}
	if len(s.sites)+at.tree.size > ast.MaxNodes {
		return nil, fmt.Errorf("with the tree %q the agent would have more than %d nodes, which is the limit", at.tree.Name, ast.MaxNodes)
	}
	larger := *s
	larger.sites, larger.slots = slices.Clip(s.sites), slices.Clip(s.slots)
	larger.keys, larger.places, larger.larger = maps.Clone(s.keys), maps.Clone(s.places), nil
	b := layout{shape: &larger, host: h}
	larger.places[at] = b.place(at.tree, at.task)
	if b.err != nil {
		return nil, b.err
	}
	if s.larger == nil {
		s.larger = map[placeKey]*shape{}
	}
	s.larger[at] = &larger
	return &larger, nil
}
