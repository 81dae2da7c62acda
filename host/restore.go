package host

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/btlua/btlua/host/blackboard"
)

// A restorer rebuilds one agent from a snapshot. It leaves out whatever would break the
// executor's invariants, which copes both with an edited tree and with a damaged save.
type restorer struct {
	*Agent
	*migration
	snapshot *snapshot
	// changedParallel is the outermost running parallel whose main task was replaced.
	changedParallel *site
	// followUp gathers what is left to do once every agent is there.
	followUp
}

// A followUp is what remains to do for a restored agent once hooks may be called.
type followUp struct {
	agent *Agent
	with  *matches
	// lostPlace is set if the agent must search again, or must start its level anew.
	lostPlace, newLevel bool
	warnings            []string
}

// restore rebuilds the agent from a snapshot. Its fields such as stopped and waiting must be set already.
func (a *Agent) restore(m *migration, from *snapshot) followUp {
	s := restorer{Agent: a, migration: m, snapshot: from, followUp: followUp{agent: a, with: m.matches}}
	a.top, a.level, a.task = m.places[from.top], nil, nil
	a.flags, a.live, a.watchers, a.store.Words, a.store.Refs = nil, nil, nil, nil, nil
	a.pending, a.plan, a.rare, a.ticking, a.keeps = request{}, nil, nil, 0, 0
	a.grow(m.shape, 0)
	s.keys()
	s.nodeState()
	s.extras()
	if a.stopped = a.stopped || a.removed || from.level == none; a.stopped {
		a.stopping, a.ended, a.waiting = false, false, false
		a.resetNodes()
		return s.followUp
	}
	s.flow()
	s.attachments()
	s.requests()
	a.waiting = a.waiting || a.stopping || a.anyAborting()
	return s.followUp
}

func (s *restorer) pos(of *site) int32 { return s.Agent.shape.pos(of) }

func (s *restorer) warnf(format string, args ...any) {
	if !s.removed {
		s.warnings = append(s.warnings, fmt.Sprintf(format, args...))
	}
}

func (s *restorer) keys() {
	for i, to := range s.slots {
		s.key(i, to)
	}
	for _, c := range s.copies {
		s.key(c.from, c.to)
	}
}

// key gives the value of one of the layout's keys to a slot, which is nil if the key is gone.
func (s *restorer) key(from int, to *slot) {
	switch was, value := &s.from.slots[from], s.snapshot.values[from]; {
	case was.shared || was.repeated:
	case to == nil && (was.owner == none || s.places[was.owner] != nil):
		s.warnf("the key %q is gone, so its value is dropped", was.name)
	case to == nil:
	case !fitsKey(to.key, value):
		s.warnf("the key %q is now %s, so it is reset", to.key.Name, to.key.Describe())
	default:
		value, _ = to.key.Convert(value)
		s.put(to, value)
	}
}

func (s *restorer) nodeState() {
	words := s.store.Words
	for from, to := range s.words {
		if to != none {
			words[to] = s.snapshot.words[from]
		}
	}
	if p := s.snapshot.plan; p != nil && !s.same { // the plan is lost, so its search is undone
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
			s.flags[s.pos(to)] = s.snapshot.flags[pos] & (3 << resultShift)
			if to.main {
				s.flags[s.pos(to)] |= s.snapshot.flags[pos] & isAside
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

func (s *restorer) extras() {
	from, h := s.snapshot, s.host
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
func (s *restorer) flow() {
	from := s.snapshot
	s.level = s.top
	// List the old positions from the current node up to the root, then follow them
	// down again for as long as the nodes still exist.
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
			s.restartAbove(way[0], pos)
			break
		}
		if to.place != s.level {
			s.level = to.place
			s.flags[s.pos(s.task)] = s.flags[s.pos(s.task)]&^isActive | from.flags[way[i+1]]&isRunning
		}
		if to.form == formParallel && s.changedParallel == nil && !s.same && s.child(pos, 1) != 1 && i > 0 {
			s.changedParallel = to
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

// restartAbove handles a running node, at, when the node gone (itself or an ancestor) was
// removed by an edit: the nearest ancestor that remains searches again.
func (s *restorer) restartAbove(at, gone int32) {
	s.lostPlace = true
	if s.snapshot.flags[at]&isActive != 0 {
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

func (c *layout) placeAt(pos int32) (place int32) {
	for ; pos >= c.places[place].size; place++ {
		pos -= c.places[place].size
	}
	return place
}

func (c *layout) firstOf(place int32) (first int32) {
	for _, p := range c.places[:place] {
		first += p.size
	}
	return first
}

func (s *restorer) activate(pos int32, t *site) {
	flags := s.snapshot.flags[pos]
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

func (s *restorer) keepAwaiting(pos int32, to *site) {
	if to.hooks.Await != nil && s.snapshot.flags[pos]&isAwaiting != 0 {
		s.flags[s.pos(to)] |= s.snapshot.flags[pos] & (isAwaiting | isPrompted)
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

func (s *restorer) attachments() {
	for _, pos := range s.snapshot.live {
		to := s.sites[pos]
		if !s.runs[pos] || !to.canBeLive() || s.is(to, isLive) || !s.inFlow(to.place) || s.stopping && !s.ended {
			continue
		}
		s.flags[s.pos(to)] |= isLive | s.snapshot.flags[pos]&isPolled
		s.live = append(s.live, uint16(s.pos(to)))
		if s.keepAwaiting(int32(pos), to); to.ticks {
			s.ticking++
		}
	}
	shape := s.Agent.shape
	slices.SortStableFunc(s.live, func(a, b uint16) int {
		return cmp.Compare(shape.begin(shape.site(a).place), shape.begin(shape.site(b).place))
	})
	watching := map[*site]bool{}
	watch := func(to *site) {
		if to != nil && len(to.watch) > 0 && s.is(to, isLive|isActive) && !watching[to] {
			watching[to] = true
			s.watch(to)
		}
	}
	for _, pos := range s.snapshot.watchers {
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

// fitsKey tells whether a key can keep a value that it had before a migration.
func fitsKey(key *blackboard.Key, v blackboard.Value) bool {
	neverUnset := key.Type&(blackboard.Bool|blackboard.Number|blackboard.String|blackboard.Enum) != 0
	if v.Type() == 0 {
		return !neverUnset
	}
	_, err := key.Convert(v)
	return err == nil && v.Type() == key.Type
}

// requests keeps the pending request and the held plan if they still make sense,
// and otherwise sees to it that the agent goes on.
func (s *restorer) requests() {
	if s.stopping || s.newLevel {
		return
	}
	from := s.snapshot
	if !s.lostPlace && s.changedParallel == nil {
		var kept bool
		if s.pending, kept = s.request(from.pending); !kept && from.plan != nil {
			if s.pending, kept = s.request(from.plan.requestSnapshot); kept && s.same && s.holdPlan(from.plan) {
				return
			}
			s.pending.limit = noLimit
		}
		if kept || s.foregroundTask() != nil {
			return
		}
		if s.current() == nil {
			s.pending = request{why: treeStarts, origin: s.pos(s.level.root), limit: noLimit, anchor: s.level.root, by: s.level.root}
			return
		}
	}
	c := cmp.Or(s.changedParallel, s.task)
	if c.kind != Composite {
		c = c.parent
	}
	s.lostPlace = true
	s.pending = request{why: reloaded, origin: s.pos(c), limit: noLimit, anchor: c, by: c}
}

// request returns one that the search can serve from where the agent stands.
func (s *restorer) request(from requestSnapshot) (request, bool) {
	if from.why == noRequest || from.by == none || from.anchor == none || !s.runs[from.by] || !s.runs[from.anchor] {
		return request{}, false
	}
	by, anchor := s.sites[from.by], s.sites[from.anchor]
	r := request{why: from.why, result: from.result, origin: s.pos(by), limit: noLimit, anchor: anchor, by: by}
	if from.key != none {
		r.key = s.slots[from.key]
	}
	if from.limit != none && s.same && s.sites[from.limit] != nil {
		r.limit = s.pos(s.sites[from.limit]) + 1
	}
	home, entered := by.branch.parent, s.current() != nil
	sound := anchor.kind == Composite && s.inFlow(by.place) && (anchor.holds(s.task) || !entered && anchor == s.level.root)
	switch r.why {
	case treeStarts:
		sound = sound && !entered && by == s.level.root && anchor == by
	case taskEnded:
		sound = sound && by.kind == Task && anchor == home && (by.main || by == s.current() && !s.is(by, isActive))
	case givenUp:
		sound = sound && by.kind == Decorator && anchor == home && by.branch.holds(s.task)
	case claimed, withdrawn:
		if sound = sound && home != nil && anchor.holds(home); r.why == claimed {
			r.origin = s.Agent.shape.first(by.branch)
		}
	case outscored:
		sound, r.origin = sound && by == by.branch && anchor == home && anchor.hooks.Review != nil, s.pos(anchor)
	default:
		sound = sound && anchor == by && (r.why == reloaded || by == s.top.root)
	}
	if !sound {
		return request{}, false
	}
	return r, true
}

// holdPlan turns the pending request into the plan that was made for it.
func (s *restorer) holdPlan(from *planSnapshot) bool {
	p := &plan{request: s.pending, carried: from.carried, unwound: s.site(from.unwound), task: s.site(from.task)}
	level := s.level
	for _, result := range from.exits {
		if level.task == nil {
			return false
		}
		p.exits, level = append(p.exits, exit{level, result}), level.task.place
	}
	if p.task == nil && level != s.top || p.task != nil && (p.task.kind != Task || p.task.place != level) {
		return false
	}
	if s.foregroundTask() != nil {
		return false // its abort comes before a plan is held
	}
	for _, m := range from.marks {
		to := s.sites[m.pos]
		switch {
		case m.kind == markDeleted:
		case m.kind == markAbort && to.main, (m.kind == markOn || m.kind == markOff) && to.canBeLive() && s.inFlow(to.place):
			p.marks = append(p.marks, mark{uint16(s.pos(to)), m.kind})
		case m.kind != markOff:
			return false
		}
	}
	limits := s.wordLimits()
	for _, c := range from.undo {
		to := s.words[c.at]
		if limit, limited := limits[to]; to >= timerWords && (!limited || c.was < limit) {
			p.undo = append(p.undo, change{to, c.was})
		}
	}
	p.serial = none // so that the commit indexes its marks
	s.plan, s.pending = p, request{}
	return true
}

// wordLimits gives the words in which a roll-back may put only values below a limit.
func (s *restorer) wordLimits() map[int32]uint64 {
	limits := map[int32]uint64{}
	for _, to := range s.Agent.shape.allSites() {
		if to.links != none {
			limit := uint64(len(to.children)) + 1
			limits[s.link(to, linkLast)], limits[s.link(to, linkRepeat)] = limit, limit
		}
		if to.timer != none {
			limits[s.Agent.shape.word(to, to.timer)+timerAlarm] = 0
		}
	}
	return limits
}
