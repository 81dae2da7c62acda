package host

import "github.com/btlua/btlua/host/blackboard"

// A part is the layout of a tree and its static subtrees. Its positions and offsets
// count from its own start, so all agents share it, wherever it lies in their memory.
type part struct {
	// sites is indexed by position. A place's sites come after those of the place
	// that runs it, so among running trees a lower position is a higher priority.
	sites  []*site
	places []*place // in the order of their positions
	// slots lists the keys that the part has room for.
	slots []*slot
	// actorSlots lists the keys that can hold an actor, shared ones included.
	actorSlots []*slot
	// keys holds those that are the same at every place, shared ones included, and
	// declared lists each tree's declarations of them.
	keys     map[string]*slot
	declared []declaration

	// words counts the first timer too, which all of an agent's parts share.
	words, refs int32
}

type declaration struct {
	key  *blackboard.Key
	tree *Tree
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
	added       *part // as in a site
	// slots is indexed like tree.Keys.
	slots []*slot
}

// A slot is where the value of one key lies.
type slot struct {
	key *blackboard.Key
	at  int32
	// added is as in a site. byName marks a key there that the agent may have had
	// already, from another tree; see shape.holder.
	added  *part
	byName bool
	// bit stands for the slot in site.reads; several may share one.
	bit uint64
	// event tells the key from the others of a first part, for shortcuts; 0 if it cannot.
	event uint16
	// initial is what a new agent finds there.
	initial blackboard.Value
	shared  bool
	typ     blackboard.Type
	// watched is set if any node of any part can watch the key.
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
	// added is the site's part, or nil if that is laid out to be an agent's first. Only
	// there are positions and offsets the agent's own; see shape.pos and shape.word.
	added           *part
	kind            Kind
	form            form
	aborts          AbortMode
	invert, negated bool
	checks          bool
	onlyChecks      bool // it has no timer and no Poll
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
	signed uint64 // the node's signature, once it was asked for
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
