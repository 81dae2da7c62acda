package host

import (
	"slices"

	"github.com/btlua/btlua/host/blackboard"
)

// A part is the share of an agent's memory that a tree and its static subtrees take. Its
// positions and offsets count from its own start, so one part describes that share for all
// agents, wherever it lies in their memory.
type part struct {
	// sites is indexed by position. A place's sites come after those of the place
	// that runs it, so among running trees a lower position is a higher priority.
	sites  []*site
	places []*place // in the order of their positions
	// slots lists the keys that the part has room for.
	slots []*slot
	// actorSlots lists the keys that can hold an actor, shared ones included.
	actorSlots []*slot
	// sharedSlots lists the keys that all agents share.
	sharedSlots []*slot
	// squadSlots lists the keys that squads share.
	squadSlots []*slot
	// keys holds those that are the same at every place, shared ones included, and
	// declared lists each tree's declarations of them.
	keys     map[string]*slot
	declared []declaration
	// dynamic lists the RunBehaviorDynamic tasks.
	dynamic []*site
	// claims lists the Claim decorators.
	claims []*site

	// attachments counts the sites that can be live, and watchers those that watch keys.
	attachments, watchers int32
	// words counts the first timer too, which all of an agent's parts share.
	words, refs int32
}

type declaration struct {
	*declared
	tree *Tree
	slot *slot
}

// extend adds to what a key's earlier declarations have said of its names.
func (d declaration) extend(names lineage) lineage {
	switch {
	case d.shared != nil:
		return d.shared.lineage
	case names.name == "":
		return lineage{d.key.Name, d.former, d.mod}
	}
	names.former = mergeNames(names.former, d.former)
	return names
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
	// initial is what a new agent finds there.
	initial blackboard.Value
	// apart is set if the value may lie outside the agent: it is shared by all, or by a squad.
	shared, apart bool
	typ           blackboard.Type
	// selector is the key that names the squad which shares this one, and selects marks such a key.
	selector *slot
	selects  bool
	// watched is set if any node of any part can watch the key.
	watched bool
	// owner is the place that the key is private to, if any.
	owner *place
	// unheard marks a changed shared key whose watchers are yet to be told, except
	// those of the agent writer.
	unheard bool
	writer  *Agent
	// audience is only for a shared key.
	audience *audience
	// wokeIn is for wakeAsInVersion1.
	wokeIn int64
	// common is what a key that is apart is in the library.
	common *sharedKey
}

// A site is a node at one place. It belongs to one host, so the executor may
// keep scratch values in it.
type site struct {
	pos, first, past int32 // first and past bound the branch
	index            int32 // among the parent's children
	// added is the site's part, or nil if that is laid out to be an agent's first. Only
	// there are positions and offsets the agent's own; see shape.pos and shape.word.
	added  *part
	kind   Kind
	form   form
	aborts AbortMode
	// invert is a decorator's own, and Agent.condition applies it. negated is set if the
	// operators around it invert it an odd number of times; it swaps Pass and Fail.
	invert, negated bool
	checks          bool
	// tracks is set for a composite whose last child and repeat mark are needed.
	tracks bool
	// hasAttachments is set for a composite with any attachment inside it.
	hasAttachments bool
	// ticks is set for an attachment that has a timer or is polled.
	ticks bool
	main  bool // the main task of a parallel
	// resumes is set for a branch below a composite that has an Interrupted hook.
	resumes bool
	// watchesShared is set if watch has a shared key.
	watchesShared bool

	// markAt is the index of the site's mark in the plan being made, if that
	// entry still names it.
	markAt int32
	// liveAt and watchAt are likewise its indices in a long Agent.live and Agent.watchers.
	liveAt, watchAt uint16
	// prunes counts the jobs in the queue that are to prune a composite.
	prunes int32
	// Offsets in the agent's words, and of the node's memory in its refs; or none.
	timer, links, numbers, memory int32

	// A decorator with a Range passes if the word at rangeAt lies from low to high, or
	// with outside, if not; invert is counted in. rangeAt may be none.
	rangeAt int32
	outside bool
	// plainRange is set if rangeAt is an index of the agent's words as it stands.
	plainRange bool
	low, high  float64
	// follower is the task that a Sequence goes on to when this one succeeds, if
	// nothing lies between them that a search would have to do.
	follower *site
	// reviewer is the nearest composite above a branch that has a Review hook, or nil.
	reviewer *site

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
	reads uint64
	// sharedReads lists the shared keys among them.
	sharedReads []*slot
	seenIn      int64 // the last search that asked about the site
	path        string
	signed      uint64 // the node's signature, once it was asked for
	cache       any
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

// partBuilder makes a part.
type partBuilder struct {
	*part
	host *Host
	// added is the part, or nil if it is to be an agent's first.
	added *part
}

func (c *catalog) layOut(at partKey, added bool) *part {
	// All tasks but main tasks share the first timer, since only one runs at a time.
	l := partBuilder{part: &part{words: timerWords, keys: map[string]*slot{}}, host: c.host}
	if added {
		l.added = l.part
	}
	l.place(at.tree, at.task)
	if at.after != nil {
		l.numberBitsAfter(at.after)
	}
	c.sites += len(l.sites)
	return l.part
}

func (l *partBuilder) place(tree *Tree, task *site) *place {
	first := int32(len(l.sites))
	p := &place{tree: tree, task: task, first: first, past: first + int32(len(tree.Nodes)), added: l.added}
	l.places = append(l.places, p)
	for _, d := range tree.declared {
		s := l.slotFor(p, d)
		l.noteActorKey(s)
		p.slots = append(p.slots, s)
	}
	l.tieSelectors(p)
	sites := make([]site, len(tree.Nodes))
	for i := range sites {
		l.sites = append(l.sites, &sites[i])
	}
	p.root = &sites[0]
	for i, n := range tree.Nodes {
		l.link(&sites[i], n, p)
	}
	for i, n := range tree.Nodes {
		if s := &sites[i]; s.form == formSubtree {
			s.sub = l.place(n.Subtree, s)
		} else if s.form == formDynamicSubtree {
			l.dynamic = append(l.dynamic, s)
		}
	}
	for i := range sites {
		l.allocate(&sites[i])
		if l.host.options.stubs {
			l.prepareForStubs(&sites[i])
		}
	}
	return p
}

func (l *partBuilder) slotFor(p *place, d *declared) *slot {
	key := d.key
	var arg *Arg
	if p.task != nil {
		arg = p.task.node.argument(key.Name)
	}
	switch {
	case arg != nil && arg.Key != nil:
		return p.task.place.slots[arg.key]
	case arg != nil:
		return l.newSlot(key, arg.value, p)
	case key.Private:
		return l.newSlot(key, key.Default, p)
	}
	s := l.keys[key.Name]
	switch {
	case key.Shared: // unrelated mods may each have one of this name
		s = l.host.sharedSlot(d)
		l.sharedSlots = append(l.sharedSlots, s)
	case s == nil:
		s = l.newSlot(key, key.Default, nil)
		s.byName = l.added != nil
	}
	l.declared = append(l.declared, declaration{d, p.tree, s})
	if first := l.keys[key.Name]; first == nil || first != s && first.shared && l.places[0].tree.Key(key.Name) == key {
		l.keys[key.Name] = s
	}
	return s
}

func (l *partBuilder) newSlot(key *blackboard.Key, initial blackboard.Value, owner *place) *slot {
	s := &slot{key: key, typ: key.Type, initial: initial, owner: owner, added: l.added, bit: 1 << (len(l.slots) % 63)}
	if l.added != nil { // from the other end, so as to share few bits with the first part
		s.bit = 1 << (62 - len(l.slots)%63)
	}
	if words, _ := blackboard.StoreSize(key); words > 0 {
		s.at = l.takeWords(words)
	} else {
		s.at = l.takeRef()
	}
	l.slots = append(l.slots, s)
	return s
}

func (l *partBuilder) takeWords(n int) int32 {
	l.words += int32(n)
	return l.words - int32(n)
}

func (l *partBuilder) takeRef() int32 {
	l.refs++
	return l.refs - 1
}

// link joins a site to those around it.
func (l *partBuilder) link(s *site, n *Node, p *place) {
	at := func(n *Node) *site { return l.sites[p.first+int32(n.order)] }
	all := func(nodes []*Node) []*site {
		sites := make([]*site, len(nodes))
		for i, n := range nodes {
			sites[i] = at(n)
		}
		return sites
	}
	s.node, s.hooks, s.gate, s.place, s.added = n, &n.hooks, n.gate, p, l.added
	s.kind, s.form, s.aborts, s.invert = n.Type.Kind, n.Type.form, n.Aborts, n.Invert
	if l.host.options.Profile {
		s.hooks = l.host.timed(n)
	}
	s.negated, s.checks = n.negated, n.hooks.Checks && n.hooks.Condition != nil
	s.pos, s.first, s.past = p.first+int32(n.order), p.first+int32(n.first), p.first+int32(n.past)
	if s.kind == Decorator || s.kind == Service {
		s.branch = at(n.Parent)
		return
	}
	s.branch, s.decorators, s.services, s.children = s, all(n.Decorators), all(n.Services), all(n.Children)
	if above := s.up(); above != nil {
		s.reviewer, s.resumes = above.reviewer, above.resumes || above.kind == Composite && above.hooks.Interrupted != nil
		if above.kind == Composite && above.hooks.Review != nil && above.hooks.ReviewAt != nil {
			s.reviewer = above
		}
	}
	for i, child := range s.children {
		child.parent, child.index, child.main = s, int32(i), i == 0 && s.form == formParallel
	}
}

// allocate gives a site its keys and its share of the agent's memory.
func (l *partBuilder) allocate(s *site) {
	hooks := s.hooks
	s.scope = s.place
	if s.node.lent {
		s.scope = s.branch.sub
	}
	s.slots = s.scope.slots
	for _, arg := range hooks.Watch {
		if arg.Key != nil && !slices.Contains(s.watch, s.slots[arg.key]) {
			s.watch, s.slots[arg.key].watched = append(s.watch, s.slots[arg.key]), true
			s.watchesShared = s.watchesShared || s.slots[arg.key].shared
		}
	}
	l.attachments += int32(boolWord(s.canBeLive()))
	l.watchers += int32(boolWord(len(s.watch) > 0))
	s.timer, s.links, s.numbers, s.memory = none, none, none, none
	if s.rangeAt = none; hooks.Range != nil && !s.slots[hooks.Range.Key.key].apart {
		r := hooks.Range
		s.rangeAt, s.low, s.high, s.outside = s.slots[r.Key.key].at, r.Min, r.Max, r.Outside != s.invert
		s.plainRange = l.added == nil
	}
	if hooks.Numbers > 0 {
		s.numbers = l.takeWords(hooks.Numbers)
	}
	if s.node.claim != nil {
		if l.claims = append(l.claims, s); l.host.claims == nil {
			l.host.claims = newClaimTable()
		}
	}
	if hooks.Remembers {
		s.memory = l.takeRef()
	}
	timed := hooks.Tick != nil || hooks.Alarm != nil || hooks.Await != nil
	switch s.kind {
	case Composite:
		l.allocateComposite(s)
	case Task:
		s.option = unlessFalse(s.node.Arg("ignore_restart_self"))
		if timed || hooks.Abort != nil {
			s.timer = 0
			if s.main {
				s.timer = l.takeWords(timerWords)
			}
		}
	default:
		if s.kind == Decorator && s.aborts == AbortNone {
			return // never live
		}
		if timed || s.node.checkEvery != nil {
			s.timer = l.takeWords(timerWords)
		}
		s.ticks = timed || s.checks || hooks.Poll != nil
	}
}

func (l *partBuilder) allocateComposite(s *site) {
	s.tracks = s.form == formParallel
	for _, child := range s.children {
		for _, d := range child.decorators {
			s.tracks = s.tracks || d.hooks.Enter != nil || d.hooks.Leave != nil
		}
	}
	if s.tracks {
		s.links = l.takeWords(linkWords)
	}
	s.hasAttachments = slices.ContainsFunc(l.sites[s.pos:s.past], func(inner *site) bool {
		return inner.kind == Service || inner.aborts != AbortNone
	})
	switch s.form {
	case formParallel:
		s.option = s.node.Arg("finish")
	case formSelector, formSequence:
		for i := 1; i < len(s.children) && s.form == formSequence && !s.tracks; i++ {
			if before, after := s.children[i-1], s.children[i]; before.bare() && after.bare() {
				before.follower = after
			}
		}
		s.option = unlessFalse(s.node.Arg(decoratorScope.Name))
	case formHooks:
		if arg := s.node.Arg(decoratorScope.Name); arg != nil && (arg.value.Type() == blackboard.Bool || arg.Key != nil && arg.Key.Type == blackboard.Bool) {
			s.option = unlessFalse(arg)
		}
	}
}

func unlessFalse(arg *Arg) *Arg {
	if arg.Key == nil && arg.number == 0 {
		return nil
	}
	return arg
}
