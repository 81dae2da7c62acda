package host

import (
	"cmp"
	"slices"
)

// isPlain tells whether a search or a notification can pass a site without calling
// a hook or changing a word.
func (s *site) isPlain() bool {
	k := s.hooks
	switch s.kind {
	case Decorator:
		return s.rangeAt != none && !s.ticks && k.Enter == nil && k.Leave == nil && k.Process == nil && k.Reclaims == nil &&
			k.Activate == nil && k.Deactivate == nil && k.KeyChanged == nil
	case Service:
		return false
	}
	own := s.form == formSelector || s.form == formSequence || s.kind == Task && s.form == formHooks
	return own && !s.tracks && !s.main && s.option == nil && len(s.services) == 0 && (s.parent == nil || !s.parent.tracks) &&
		!slices.ContainsFunc(s.decorators, func(d *site) bool { return !d.isPlain() })
}

// pass is told of each site that a search or a commit deals with.
func (a *Agent) pass(s *site) {
	if !s.plain {
		a.host.spoilLesson()
	}
}

// searchEvent is the event of a standing that is no key's.
const searchEvent = 0

// serveQuickly is serve by a shortcut, or for learning one. It returns false if it
// has done nothing.
func (a *Agent) serveQuickly() bool {
	h, t := a.host, a.current()
	running := t != nil && a.is(t, isRunning)
	if !a.pending.anchor.plain || t != nil && !t.plain || running && (t.hooks.Abort != nil || t.hooks.Finished != nil || len(t.watch) > 0) {
		return false
	}
	s := h.shortcuts
	from := s.find(a, searchEvent)
	switch end := s.follow(a, from); end {
	case noShortcut:
		return false
	case 0:
		a.learnSearch(from)
	default:
		o := &s.outcomes[-end-1]
		a.pending.why = noRequest
		if h.work += o.work; o.rolledBack {
			return true
		}
		if running {
			a.flags[a.shape.pos(t)] = siteFlags(Aborted) << resultShift
		}
		for _, pos := range o.switched {
			a.flags[pos] ^= isLive
		}
		a.room.lists, a.live, a.watchers = o.lists, a.live[:o.live], a.watchers[:o.watchers]
		h.full++
		a.moveOn(o.task, o.travelling)
		a.release(&h.full)
	}
	return true
}

// learnSearch serves the pending request as usual. A hook that the lesson sets off
// is not called before the lesson has been spoilt, so none begins within another.
func (a *Agent) learnSearch(from *junction) {
	h := a.host
	a.beginLesson(from)
	a.searchAndCommit()
	if h.lessonFrom != nil { // nothing was committed
		if o := a.endLesson(); o != nil {
			o.rolledBack = true
		}
	}
}

func (a *Agent) beginLesson(from *junction) {
	h, s := a.host, a.host.shortcuts
	s.learning, s.lesson = true, s.lesson[:0]
	h.lessonFrom, h.lessonWork = from, h.work
}

func (a *Agent) endLesson() *outcome {
	h := a.host
	o := h.shortcuts.learn(h.lessonFrom)
	if h.lessonFrom = nil; o != nil {
		o.work = h.work - h.lessonWork
	}
	return o
}

// learnCommit ends a search's lesson, once its marks have been carried out.
func (a *Agent) learnCommit(p *plan) {
	if len(p.exits) > 0 || !a.listsInRoom() {
		a.host.spoilLesson()
	}
	o := a.endLesson()
	if o == nil {
		return
	}
	o.task, o.travelling, o.lists, o.live, o.watchers = p.task, p.travelling, a.room.lists, uint8(len(a.live)), uint8(len(a.watchers))
	o.switched = o.room[:0]
	for _, m := range p.marks {
		if m.kind != markDeleted {
			o.switched = append(o.switched, m.pos)
		}
	}
}

// notifyQuickly is notify for a write from outside any hook.
func (a *Agent) notifyQuickly(key *slot) {
	h, s := a.host, a.host.shortcuts
	from := s.find(a, key.event)
	switch end := s.follow(a, from); end {
	case noShortcut:
		a.notify(key)
	case 0:
		a.beginLesson(from)
		named := a.pending.key
		a.pending.key = nil // to see whether the request is replaced
		for _, pos := range a.watchers {
			if w := a.shape.site(pos); a.watches(w, key) {
				a.pass(w)
			}
		}
		if a.notify(key); len(h.queue) > 0 {
			h.spoilLesson()
		}
		if o := a.endLesson(); o != nil {
			o.pending = a.pending
		}
		a.pending.key = cmp.Or(a.pending.key, named)
	default:
		o, named := &s.outcomes[-end-1], a.pending.key
		h.work += o.work
		if a.pending = o.pending; o.pending.key == nil {
			a.pending.key = named
		}
	}
}
