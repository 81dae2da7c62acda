package host

import (
	"slices"
	"sort"

	"github.com/btlua/btlua/host/trace"
)

// shortList is the length up to which a list of positions is simply searched. For a longer
// one the sites keep indices, so that switching everything off takes linear time.
const shortList = 64

// levelEnd returns the index in the live list just past the entries of a level.
func (a *Agent) levelEnd(level *place) int {
	n, end := len(a.live), a.shape.end(level)
	if n == 0 || int32(a.live[n-1]) < end {
		return n
	}
	return sort.Search(n, func(i int) bool { return int32(a.live[i]) >= end })
}

// liveIndex finds a live attachment in the live list.
func (a *Agent) liveIndex(s *site) int {
	pos := uint16(a.shape.pos(s))
	if len(a.live) <= shortList {
		return slices.Index(a.live, pos)
	}
	if int(s.liveAt) >= len(a.live) || a.live[s.liveAt] != pos {
		for i, other := range a.live {
			a.shape.site(other).liveAt = uint16(i)
		}
	}
	return int(s.liveAt)
}

// liveAround returns part of the live list, in order, with at least all that lies in a range
// of positions. It is valid until the next call.
func (a *Agent) liveAround(from, to int32) []uint16 {
	if len(a.live) <= shortList || int(to-from) >= len(a.live) {
		return a.live
	}
	return a.liveIn(from, to)
}

func (a *Agent) liveIn(from, to int32) []uint16 {
	found := a.host.around[:0]
	for pos := from; pos < to; pos++ {
		if a.flags[pos]&isLive != 0 {
			found = append(found, uint16(a.liveIndex(a.shape.site(uint16(pos)))))
		}
	}
	slices.Sort(found)
	for i, at := range found {
		found[i] = a.live[at]
	}
	a.host.around = found
	return found
}

// switchOn makes an attachment live, and tells whether it was not already.
func (a *Agent) switchOn(s *site) bool {
	if a.is(s, isLive) {
		return false
	}
	a.flags[a.shape.pos(s)] |= isLive
	if end := a.levelEnd(s.place); end == len(a.live) {
		a.live = append(a.live, uint16(a.shape.pos(s)))
	} else {
		a.live = slices.Insert(a.live, end, uint16(a.shape.pos(s)))
	}
	if s.ticks {
		a.ticking++
	}
	if a.traced {
		a.emitSwitch(s, trace.ObserverOn, trace.ServiceOn)
	}
	if a.monitored() {
		a.tell(Decision{Kind: Started, Node: s.node})
	}
	if s.hooks.Activate != nil {
		s.hooks.Activate(Context{agent: a, site: s})
	}
	if s.hooks.Poll != nil && !s.checks {
		a.notePoll(s, true)
	}
	a.watch(s)
	return true
}

func (a *Agent) switchOff(s *site) {
	if !a.is(s, isLive) {
		return
	}
	a.flags[a.shape.pos(s)] &^= isLive | isAwaiting | isPrompted | isAnswered | isPolled
	// The level's last entry moves into the gap, as in Unreal.
	gap, last := a.liveIndex(s), a.levelEnd(s.place)-1
	if a.live[gap] = a.live[last]; len(a.live) > shortList {
		a.shape.site(a.live[gap]).liveAt = uint16(gap)
	}
	a.live = without(a.live, last)
	if s.ticks {
		a.ticking--
	}
	if a.traced {
		a.emitSwitch(s, trace.ObserverOff, trace.ServiceOff)
	}
	a.unwatch(s)
	a.cancelCalls(s)
	if s.hooks.Deactivate != nil {
		s.hooks.Deactivate(Context{agent: a, site: s})
	}
	switch {
	case s.timer == none:
	case s.kind == Service: // its countdown resumes when it next goes on
		a.timerOf(s)[timerAlarm] = 0
	default:
		*a.timerOf(s) = timer{}
	}
}

// without is slices.Delete for one position. It is quicker, above all for the last.
func without(list []uint16, at int) []uint16 {
	if at+1 < len(list) {
		copy(list[at:], list[at+1:])
	}
	return list[:len(list)-1]
}

func (a *Agent) tickAttachment(s *site) {
	c := Context{agent: a, site: s}
	if s.timer != none {
		t := a.timerOf(s)
		t.advance(1)
		if a.awaitIsDue(s) {
			a.callAwait(s)
			t = a.timerOf(s) // a hook can grow the agent; see comingKey
		}
		if t.takeAlarm() {
			s.hooks.Alarm(c)
			t = a.timerOf(s)
		}
		if t.left() <= 0 && s.hooks.Tick != nil {
			if s.kind == Service {
				a.drawInterval(s)
			}
			s.hooks.Tick(c, t.takeGap()/a.host.hz)
		}
	}
	rests := s.timer != none && a.rests(s)
	if s.checks && !rests {
		a.check(s)
	}
	switch {
	case s.hooks.Poll == nil:
	case s.hooks.IdleUntil != nil:
		s.hooks.Poll(c)
	case !rests:
		s.hooks.Poll(c)
		a.notePoll(s, true)
	}
}

// A service's settings follow its own parameters, in this order.
const (
	settingInterval = iota
	settingDeviation
	settingTickOnSearchStart
	settingRestartTimer
)

func (s *site) setting(i int) *Arg { return s.node.Args[len(s.node.Type.Params)+i] }

func (a *Agent) drawInterval(s *site) {
	c := Context{agent: a, site: s}
	seconds := c.Deviate(s.setting(settingInterval).Number(c), s.setting(settingDeviation).Number(c))
	a.setWord(a.shape.word(s, s.timer)+timerLeft, uint64(a.host.ticks(seconds)))
}

// searchStart tells a service that a search has entered its composite.
func (a *Agent) searchStart(s *site) {
	c, ticks := Context{agent: a, site: s}, s.hooks.Tick != nil
	if ticks && (a.timerOf(s).left() <= 0 || s.setting(settingRestartTimer).Bool(c)) {
		a.drawInterval(s)
	}
	if s.hooks.SearchStart != nil {
		s.hooks.SearchStart(c)
	}
	if ticks && s.setting(settingTickOnSearchStart).Bool(c) {
		a.drawInterval(s)
		s.hooks.Tick(c, 0)
	}
}
