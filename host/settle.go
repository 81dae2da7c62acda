package host

import (
	"cmp"
	"fmt"
	"slices"
)

// A settling rebuilds one agent from an image. It takes nothing on trust: whatever
// would not fit the executor's invariants is left out, so a changed tree and a
// forged save are the same case.
type settling struct {
	*Agent
	*migration
	image *image
	// headless is the outermost running parallel that has another main task now.
	headless *site
	// upheaval gathers what is left to do once every agent is there.
	upheaval
}

// upheaval is what a migration has done to an agent.
type upheaval struct {
	agent *Agent
	with  *matches
	// lostPlace is set if the agent must search again, or must start its level anew.
	lostPlace, newLevel bool
	warnings            []string
}

// settle needs the agent's flags such as stopped and waiting to be set already.
func (a *Agent) settle(m *migration, from *image) upheaval {
	s := settling{Agent: a, migration: m, image: from, upheaval: upheaval{agent: a, with: m.matches}}
	a.top, a.level, a.task = m.places[from.top], nil, nil
	a.flags, a.live, a.watchers, a.store.Words, a.store.Refs = nil, nil, nil, nil, nil
	a.pending, a.plan, a.rare, a.ticking, a.keeps = request{}, nil, nil, 0, 0
	clear(a.room.flags[:])
	clear(a.room.words[:])
	a.grow(m.shape, 0)
	s.keys()
	s.nodeState()
	s.extras()
	if a.stopped = a.stopped || a.removed || from.level == none; a.stopped {
		a.stopping, a.ended, a.waiting = false, false, false
		a.resetNodes()
		return s.upheaval
	}
	s.flow()
	s.attachments()
	s.requests()
	a.waiting = a.waiting || a.stopping || a.anyAborting()
	return s.upheaval
}

func (s *settling) pos(of *site) int32 { return s.Agent.shape.pos(of) }

func (s *settling) warnf(format string, args ...any) {
	if !s.removed {
		s.warnings = append(s.warnings, fmt.Sprintf(format, args...))
	}
}

func (s *settling) keys() {
	for i, was := range s.from.slots {
		to, value := s.slots[i], s.image.values[i]
		switch {
		case was.shared || was.repeated:
		case to == nil && (was.owner == none || s.places[was.owner] != nil):
			s.warnf("the key %q is gone, so its value is dropped", was.name)
		case to == nil:
		case !fits(to, value):
			s.warnf("the key %q is now %s, so it is reset", was.name, to.key.Describe())
		default:
			value, _ = to.key.Convert(value)
			s.store.Put(to.key, s.Agent.shape.at(to), value)
		}
	}
}

func (s *settling) nodeState() {
	words := s.store.Words
	for from, to := range s.words {
		if to != none {
			words[to] = s.image.words[from]
		}
	}
	if p := s.image.plan; p != nil && !s.same { // the plan is lost, so its search is undone
		for _, c := range slices.Backward(p.undo) {
			if to := s.words[c.at]; to != none {
				words[to] = c.was
			}
		}
	}
	for pos, to := range s.sites {
		switch {
		case to == nil:
		case to.kind == Task:
			s.flags[s.pos(to)] = s.image.flags[pos] & (3 << resultShift)
			if to.main {
				s.flags[s.pos(to)] |= s.image.flags[pos] & isAside
			}
		case to.links != none:
			for _, link := range [...]int32{s.link(to, linkLast), s.link(to, linkRepeat)} {
				words[link] = s.child(int32(pos), words[link])
			}
		}
		if to != nil && to.timer > 0 && to.hooks.Alarm == nil {
			s.timerOf(to)[timerAlarm] = 0
		}
	}
}

func (s *settling) extras() {
	from, h := s.image, s.host
	if len(from.messages)+len(from.cooldowns)+len(from.noted)+len(from.afterStop)+len(from.subtrees) == 0 {
		return
	}
	rare := s.more()
	rare.messages, rare.cooldowns = from.messages, from.cooldowns
	for _, i := range from.noted {
		if i != none && s.slots[i] != nil {
			rare.noted = append(rare.noted, s.slots[i])
		}
	}
	for _, waiting := range from.afterStop {
		if j, ok := s.job(h, waiting); ok && (j.kind == jobRun || j.kind == jobRestart) {
			rare.afterStop = append(rare.afterStop, j)
		}
	}
	for _, t := range from.subtrees {
		tree := h.library.tree(t.value)
		if rare.subtrees = append(rare.subtrees, tagged[*Tree]{t.tag, tree}); tree == nil && t.value.name != "" {
			s.warnf("the tree %q, which was set for the tag %q, is gone", t.value.name, t.tag)
		}
	}
}

// flow finds the deepest level and task that still run, and the main tasks.
func (s *settling) flow() {
	from := s.image
	s.level = s.top
	// The way down from the root to where the flow was, as far as it is still there.
	var way []int32
	levelRoot := s.from.firstOf(from.level)
	at := levelRoot
	if from.task >= levelRoot && from.task < levelRoot+s.from.places[from.level].size {
		at = from.task
	}
	for ; at != none; at = s.outer[at] {
		way = append(way, at)
	}
	for i, pos := range slices.Backward(way) {
		to := s.sites[pos]
		if !s.runs[pos] || to.branch != to || to.up() != s.task || s.task == nil && to != s.top.root {
			s.lose(way[0], pos)
			break
		}
		if to.place != s.level {
			s.level = to.place
			s.flags[s.pos(s.task)] = s.flags[s.pos(s.task)]&^isActive | from.flags[way[i+1]]&isRunning
		}
		if to.form == formParallel && s.headless == nil && !s.same && s.child(pos, 1) != 1 && i > 0 {
			s.headless = to
		}
		if i > 0 || pos == from.task {
			s.task = to
		}
	}
	if t := s.current(); t != nil && !s.lostPlace && t.kind == Task && !t.main {
		s.activate(from.task, t)
	}
	for _, pos := range from.mains {
		switch t := s.sites[pos]; {
		case s.runs[pos] && t.main && !s.is(t, isActive) && (from.flags[pos]&isAborting != 0 || t.parent.holds(s.task)):
			if s.activate(int32(pos), t); s.is(t, isActive) {
				s.flags[s.pos(t)] |= isAside
				s.more().mains = append(s.more().mains, t)
			}
		case from.flags[pos]&isActive != 0 && int32(pos) != from.task:
			s.warnf("the running task %q is gone or of another type, so it is dropped", s.from.path(int32(pos)))
		}
	}
}

// lose is for a flow that was at one position, and of whose way another is gone.
func (s *settling) lose(at, gone int32) {
	s.lostPlace = true
	if s.image.flags[at]&isActive != 0 {
		s.warnf("the running node %q is gone or of another type, so it is dropped", s.from.path(gone))
	}
	t := s.task
	switch {
	case t == nil:
		s.newLevel = true
	case t.kind == Composite:
	case t.sub != nil && t.sub == s.places[s.from.placeAt(gone)]: // a subtree task whose tree has another root
		s.level, s.newLevel = t.sub, true
		s.flags[s.pos(t)] |= isRunning
	default:
		s.task = t.parent
	}
}

func (c *chart) placeAt(pos int32) (place int32) {
	for ; pos >= c.places[place].size; place++ {
		pos -= c.places[place].size
	}
	return place
}

func (c *chart) firstOf(place int32) (first int32) {
	for _, p := range c.places[:place] {
		first += p.size
	}
	return first
}

func (s *settling) activate(pos int32, t *site) {
	flags := s.image.flags[pos]
	switch {
	case t.form != formHooks:
		return
	case flags&isAborting != 0 && t.timer != none:
		s.flags[s.pos(t)] |= isAborting
	case flags&isActive == isRunning:
		s.flags[s.pos(t)] |= isRunning
	default:
		return
	}
	if t.timer == 0 && s.from.sites[pos].timer != 0 {
		*s.timerAt(0) = timer{}
	}
	if t.timer == 0 && t.hooks.Alarm == nil {
		s.timerAt(0)[timerAlarm] = 0
	}
	s.keepAwaiting(pos, t)
}

func (s *settling) keepAwaiting(pos int32, to *site) {
	if to.hooks.Await != nil && s.image.flags[pos]&isAwaiting != 0 {
		s.flags[s.pos(to)] |= s.image.flags[pos] & (isAwaiting | isPrompted)
	}
}

// inFlow tells whether a place is one of the running levels.
func (a *Agent) inFlow(p *place) bool {
	level := a.level
	for level != p && level.task != nil {
		level = level.task.place
	}
	return level == p
}

func (s *site) canBeLive() bool { return s.kind == Service || s.aborts != AbortNone }

func (s *settling) attachments() {
	for _, pos := range s.image.live {
		to := s.sites[pos]
		if !s.runs[pos] || !to.canBeLive() || s.is(to, isLive) || !s.inFlow(to.place) || s.stopping && !s.ended {
			continue
		}
		s.flags[s.pos(to)] |= isLive | s.image.flags[pos]&isPolled
		s.live = append(s.live, uint16(s.pos(to)))
		if s.keepAwaiting(int32(pos), to); to.ticks {
			s.ticking++
		}
	}
	shape := s.Agent.shape
	slices.SortStableFunc(s.live, func(a, b uint16) int {
		return cmp.Compare(shape.begin(shape.site(a).place), shape.begin(shape.site(b).place))
	})
	watch := func(to *site) {
		if to != nil && len(to.watch) > 0 && s.is(to, isLive|isActive) && !slices.Contains(s.watchers, uint16(s.pos(to))) {
			s.watch(to)
		}
	}
	for _, pos := range s.image.watchers {
		watch(s.sites[pos])
	}
	for _, pos := range s.live {
		watch(shape.site(pos))
	}
	for _, t := range s.mains() {
		watch(t)
	}
	watch(s.task)
}
