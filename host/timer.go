package host

import "math"

// Tolerance is how many seconds may remain of a countdown that is due, so that
// frames never depend on rounding.
const Tolerance = 1e-6

// ticks returns how many ticks a countdown takes to be due; 0 if it is already.
func (h *Host) ticks(seconds float64) int64 {
	n := math.Ceil((seconds - Tolerance) * h.hz)
	switch {
	case n >= never:
		return never
	case n > 0:
		return int64(n)
	}
	return 0
}

// A timer is a node's share of an agent's words. It counts the node's own
// ticks, so it stands still while the node is off or its task is paused.
type timer [timerWords]uint64

const (
	timerLeft    = iota // ticks until Tick is due, as an int64
	timerAge            // ticks so far
	timerTicked         // the age at the last call of Tick
	timerAlarm          // the age at which Alarm is due, or 0
	timerAborted        // the frame in which a task's abort began
	timerWords
	// timerRest is the frame in which an observer's rest ends; see check_every.go.
	timerRest = timerAborted
)

func (a *Agent) timerAt(offset int32) *timer { return (*timer)(a.store.Words[offset:]) }

// timerOf is for a site that has a timer.
func (a *Agent) timerOf(s *site) *timer { return a.timerAt(a.shape.word(s, s.timer)) }

func (t *timer) left() int64 { return int64(t[timerLeft]) }

func (t *timer) advance(ticks int64) {
	t[timerLeft] -= uint64(ticks)
	t[timerAge] += uint64(ticks)
}

// takeAlarm tells whether the alarm is due, and clears it if so.
func (t *timer) takeAlarm() bool {
	if t[timerAlarm] == 0 || t[timerAlarm] > t[timerAge] {
		return false
	}
	t[timerAlarm] = 0
	return true
}

// takeGap returns the ticks since the last call of Tick, and begins a new count.
func (t *timer) takeGap() float64 {
	gap := t[timerAge] - t[timerTicked]
	t[timerTicked] = t[timerAge]
	return float64(int64(gap))
}

// nextDue tells after how many ticks a node's Tick or Alarm is due.
func (a *Agent) nextDue(s *site) int64 {
	if s.timer == none {
		return never
	}
	if a.awaitIsDue(s) {
		return 1
	}
	t, due := a.timerOf(s), int64(never)
	if s.hooks.Tick != nil {
		due = t.left()
	}
	if t[timerAlarm] != 0 {
		due = min(due, int64(t[timerAlarm]-t[timerAge]))
	}
	return due
}

// ownTimer returns a node's timer, or nil if it has none just now.
func (a *Agent) ownTimer(s *site) *timer {
	if s.timer == none || s.kind == Task && !a.is(s, isActive) {
		return nil
	}
	return a.timerOf(s)
}

func (a *Agent) setNextTick(s *site, ticks int64) {
	if a.ownTimer(s) == nil {
		return
	}
	if s.kind == Service {
		a.setWord(a.shape.word(s, s.timer)+timerLeft, uint64(ticks))
	} else {
		a.store.Words[a.shape.word(s, s.timer)+timerLeft] = uint64(ticks)
	}
}

// SetNextTickTime puts the node's next Tick off until a countdown is due; with
// math.Inf(1), until it is called again. For a service the countdown takes the
// place of the present interval. It may be called from outside a hook, to wake
// the node.
func (c Context) SetNextTickTime(seconds float64) {
	a := c.agent
	if c.site = c.present(); c.site == nil {
		return
	}
	ticks := max(a.host.ticks(seconds), 1)
	if a.host.active == a {
		a.setNextTick(c.site, ticks)
		return
	}
	c.reportIf(a.act(job{kind: jobSetTick, site: c.site, ticks: ticks}))
}

// Deadline is a point in one node's own time, which advances only as the node
// ticks. A task's own time begins anew with each start. 0 is no deadline.
type Deadline int64

// Countdown returns the deadline that lies some seconds ahead. It is due in the
// node's next tick at the earliest. The node must have a Tick or an Alarm.
func (c Context) Countdown(seconds float64) Deadline {
	deadline := Deadline(max(c.agent.host.ticks(seconds), 1))
	if t := c.agent.ownTimer(c.site); t != nil {
		deadline += Deadline(t[timerAge])
	}
	return deadline
}

// Remaining returns the seconds until a deadline, which is due at 0 or less.
func (c Context) Remaining(d Deadline) float64 {
	if t := c.agent.ownTimer(c.site); t != nil {
		d -= Deadline(t[timerAge]) + Deadline(c.unseenTicks())
	}
	return float64(d) / c.agent.host.hz
}

// NextTickTime returns the seconds until the node's Tick is due.
func (c Context) NextTickTime() float64 {
	t := c.agent.ownTimer(c.site)
	if t == nil {
		return 0
	}
	return float64(max(t.left()-c.unseenTicks(), 0)) / c.agent.host.hz
}

// unseenTicks counts the ticks that a sleeping agent's node has yet to catch up with.
func (c Context) unseenTicks() int64 {
	a := c.agent
	if a.is(c.site, isLive) || a.is(c.site, isActive) && !a.paused {
		return max(a.host.done-a.seen, 0)
	}
	return 0
}

// SetAlarm has Alarm called once, at a deadline, in place of any earlier alarm.
// The alarm is dropped when the task ends or its abort begins, and when the
// attachment goes off.
func (c Context) SetAlarm(d Deadline) {
	if t := c.agent.ownTimer(c.site); t != nil && c.site.hooks.Alarm != nil {
		t[timerAlarm] = uint64(d)
	}
}
