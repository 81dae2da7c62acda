package host

import (
	"math"
	"slices"
)

// gone marks an entry of Agent.watchers that was removed during a notification, or from a long list.
const gone = math.MaxUint16

func (a *Agent) watch(s *site) {
	if len(s.watch) > 0 {
		a.watchers = append(a.watchers, uint16(a.shape.pos(s)))
	}
	if s.watchesShared {
		for _, key := range s.watch {
			if key.shared {
				key.audience.watchers.include(a.index)
			}
		}
	}
}

func (a *Agent) unwatch(s *site) {
	if len(s.watch) > 0 {
		a.removeWatcher(s)
	}
}

func (a *Agent) removeWatcher(s *site) {
	switch at, h := a.watcherIndex(s), a.host; {
	case at < 0: // an instant task
	case h.changed != nil || len(a.watchers) > shortList && h.active == a:
		a.watchers[at], h.unwatched = gone, true
	default:
		a.watchers = without(a.watchers, at)
	}
}

// watcherIndex finds a site among the watchers, or returns -1.
func (a *Agent) watcherIndex(s *site) int {
	pos := uint16(a.shape.pos(s))
	if len(a.watchers) <= shortList {
		return slices.Index(a.watchers, pos)
	}
	if int(s.watchAt) < len(a.watchers) && a.watchers[s.watchAt] == pos {
		return int(s.watchAt)
	}
	for i, other := range a.watchers {
		if other != gone {
			a.shape.site(other).watchAt = uint16(i)
		}
	}
	return slices.Index(a.watchers, pos)
}

// closeGaps drops the active agent's watchers that are gone, unless they are being told.
func (a *Agent) closeGaps() {
	if h := a.host; h.unwatched && h.changed == nil {
		a.dropGone()
	}
}

func (a *Agent) dropGone() {
	a.watchers, a.host.unwatched = slices.DeleteFunc(a.watchers, func(pos uint16) bool { return pos == gone }), false
}

// watches tells whether a site watches a key, given as its holder.
func (a *Agent) watches(s *site, key *slot) bool {
	for _, watched := range s.watch {
		if watched == key || watched.byName && a.shape.holder(watched) == key {
			return true
		}
	}
	return false
}

// notify tells a key's watchers of a change, the latest watcher first.
func (a *Agent) notify(key *slot) {
	if a.paused {
		a.note(key)
		return
	}
	h := a.host
	a.closeGaps()
	outer := h.changed
	h.changed = key
	h.nesting++
	h.work += int64(len(a.watchers))
	for i := len(a.watchers) - 1; i >= 0; i-- {
		pos := a.watchers[i]
		if pos == gone {
			continue
		}
		s := a.shape.site(pos)
		if s.watch[0] != key && !a.watches(s, key) {
			continue
		}
		var passed bool
		switch {
		case s.hooks.KeyChanged != nil:
			a.conclude(s, s.hooks.KeyChanged(Context{agent: a, site: s}))
			continue
		case s.kind != Decorator: // it has no condition to test
			continue
		case s.plainRange && !a.monitored(): // as condition would, without the calls
			passed = a.wordInRange(s, s.rangeAt)
		default:
			passed = a.condition(s)
		}
		switch {
		case passed != s.negated:
			a.signal(s, Pass)
		case h.full > 0 || a.waiting || s.branch.hasAttachments || a.occupied(s.branch): // otherwise Fail would do nothing
			a.signal(s, Fail)
		}
	}
	h.nesting--
	h.changed = outer
	a.closeGaps()
}

// hasWatcher tells whether any of the agent's nodes watches a key, given as its holder.
func (a *Agent) hasWatcher(key *slot) bool {
	return slices.ContainsFunc(a.watchers, func(pos uint16) bool {
		return pos != gone && a.watches(a.shape.site(pos), key)
	})
}

// note keeps a watched key's change for the end of the pause.
func (a *Agent) note(key *slot) {
	if a.hasWatcher(key) && !slices.Contains(a.more().noted, key) {
		a.rare.noted = append(a.rare.noted, key)
	}
}

func (a *Agent) resume() {
	a.paused = false
	if a.rare == nil {
		return
	}
	noted := a.rare.noted
	a.rare.noted = nil
	for _, key := range noted {
		a.notify(key)
	}
}
