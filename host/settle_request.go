package host

import (
	"cmp"

	"github.com/btlua/btlua/host/blackboard"
)

// fits tells whether a key can keep a value that it had before a migration.
func fits(s *slot, v blackboard.Value) bool {
	neverUnset := s.typ&(blackboard.Bool|blackboard.Number|blackboard.String|blackboard.Enum) != 0
	if v.Type() == 0 {
		return !neverUnset
	}
	_, err := s.key.Convert(v)
	return err == nil && v.Type() == s.typ
}

// requests keeps the pending request and the held plan if they still make sense,
// and otherwise sees to it that the agent goes on.
func (s *settling) requests() {
	if s.stopping || s.newLevel {
		return
	}
	from := s.image
	if !s.lostPlace && s.headless == nil {
		var kept bool
		if s.pending, kept = s.request(from.pending); !kept && from.plan != nil {
			if s.pending, kept = s.request(from.plan.requestImage); kept && s.same && s.holdPlan(from.plan) {
				return
			}
			s.pending.limit = noLimit
		}
		t := s.current()
		running := t != nil && s.flags[s.pos(t)]&(isRunning|isAside) == isRunning
		if kept || running {
			return
		}
		if t == nil {
			s.pending = request{why: treeStarts, origin: s.pos(s.level.root), limit: noLimit, anchor: s.level.root, by: s.level.root}
			return
		}
	}
	c := cmp.Or(s.headless, s.task)
	if c.kind != Composite {
		c = c.parent
	}
	s.lostPlace = true
	s.pending = request{why: reloaded, origin: s.pos(c), limit: noLimit, anchor: c, by: c}
}

// request returns one that the search can serve from where the agent stands.
func (s *settling) request(from requestImage) (request, bool) {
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
	default:
		sound = sound && anchor == by && (r.why == reloaded || by == s.top.root)
	}
	if !sound {
		return request{}, false
	}
	return r, true
}

// holdPlan turns the pending request into the plan that was made for it.
func (s *settling) holdPlan(from *planImage) bool {
	p := &plan{request: s.pending, travelling: from.travelling, unwound: s.site(from.unwound), task: s.site(from.task)}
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
	if t := s.current(); t != nil && s.flags[s.pos(t)]&(isRunning|isAside) == isRunning {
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
func (s *settling) wordLimits() map[int32]uint64 {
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
