package host

import (
	"math"
	"slices"

	"github.com/btlua/btlua/host/blackboard"
)

// layout makes a part.
type layout struct {
	*part
	host *Host
	// added is the part, or nil if it is to be an agent's first.
	added *part
}

func (c *catalog) layOut(at partKey, added bool) *part {
	// All tasks but main tasks share the first timer, since only one runs at a time.
	l := layout{part: &part{words: timerWords, keys: map[string]*slot{}}, host: c.host}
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

func (l *layout) place(tree *Tree, task *site) *place {
	first := int32(len(l.sites))
	p := &place{tree: tree, task: task, first: first, past: first + int32(len(tree.Nodes)), added: l.added}
	l.places = append(l.places, p)
	for _, key := range tree.Keys {
		s := l.slotFor(p, key)
		l.noteActorKey(s)
		p.slots = append(p.slots, s)
	}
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
		}
	}
	for i := range sites {
		l.equip(&sites[i])
		if l.host.options.stubs {
			l.prepareForStubs(&sites[i])
		}
	}
	for i := range sites {
		sites[i].plain = sites[i].isPlain()
	}
	return p
}

func (l *layout) slotFor(p *place, key *blackboard.Key) *slot {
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
	case s == nil && key.Shared:
		s = l.host.sharedSlot(key)
	case s == nil:
		s = l.newSlot(key, key.Default, nil)
		s.byName = l.added != nil
	}
	l.keys[key.Name], l.declared = s, append(l.declared, declaration{key, p.tree})
	return s
}

func (l *layout) newSlot(key *blackboard.Key, initial blackboard.Value, owner *place) *slot {
	s := &slot{key: key, typ: key.Type, initial: initial, owner: owner, added: l.added, bit: 1 << (len(l.slots) % 63)}
	if l.added != nil { // from the other end, so as to share few bits with the first part
		s.bit = 1 << (62 - len(l.slots)%63)
	}
	if words, _ := key.Size(); words > 0 {
		s.at = l.takeWords(words)
	} else {
		s.at = l.takeRef()
	}
	if l.slots = append(l.slots, s); l.added == nil && len(l.slots) <= math.MaxUint16 {
		s.event = uint16(len(l.slots))
	}
	return s
}

func (l *layout) takeWords(n int) int32 {
	l.words += int32(n)
	return l.words - int32(n)
}

func (l *layout) takeRef() int32 {
	l.refs++
	return l.refs - 1
}

// link joins a site to those around it.
func (l *layout) link(s *site, n *Node, p *place) {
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
	for i, child := range s.children {
		child.parent, child.index, child.main = s, int32(i), i == 0 && s.form == formParallel
	}
}

// equip gives a site its keys and its share of the agent's memory.
func (l *layout) equip(s *site) {
	hooks := s.hooks
	s.scope = s.place
	if s.node.lent {
		s.scope = s.branch.sub
	}
	s.slots = s.scope.slots
	for _, arg := range hooks.Watch {
		if arg.Key != nil && !slices.Contains(s.watch, s.slots[arg.key]) {
			s.watch, s.slots[arg.key].watched = append(s.watch, s.slots[arg.key]), true
		}
	}
	s.timer, s.links, s.numbers, s.memory = none, none, none, none
	if s.rangeAt = none; hooks.Range != nil && !s.slots[hooks.Range.Key.key].shared {
		r := hooks.Range
		s.rangeAt, s.low, s.high, s.outside = s.slots[r.Key.key].at, r.Min, r.Max, r.Outside != s.invert
	}
	if hooks.Numbers > 0 {
		s.numbers = l.takeWords(hooks.Numbers)
	}
	if hooks.Remembers {
		s.memory = l.takeRef()
	}
	timed := hooks.Tick != nil || hooks.Alarm != nil || hooks.Await != nil
	switch s.kind {
	case Composite:
		l.equipComposite(s)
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
		if timed {
			s.timer = l.takeWords(timerWords)
		}
		s.ticks = timed || s.checks || hooks.Poll != nil
		s.onlyChecks = s.checks && !timed && hooks.Poll == nil
	}
}

func (l *layout) equipComposite(s *site) {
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
