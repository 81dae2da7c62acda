package host

import (
	"errors"
	"fmt"

	"github.com/btlua/btlua/host/trace"
)

// longestAbort is how many simulated seconds a latent abort may last.
const longestAbort = 30

var (
	errAbortTooLong = fmt.Errorf("the abort has lasted over %d seconds, so it is ended by force; call FinishAbort sooner", longestAbort)
	errAbortEndless = errors.New("nothing could ever end this abort, so it is ended now; return true from ReceiveAbort, or call FinishAbort")
)

func (a *Agent) startTask(t *site) {
	if a.is(t, isAborting) { // a main task that is picked again cannot wait for its abort
		a.finish(t, Aborted)
	}
	for _, s := range t.services {
		a.switchOn(s)
	}
	for _, s := range t.services {
		a.tickAttachment(s)
	}
	a.task = t
	flags := &a.flags[a.shape.pos(t)]
	*flags = *flags&^isAside | isRunning
	if t.timer != none {
		*a.timerOf(t) = timer{}
	}
	if a.traced {
		a.emitStart(t)
	}
	if a.monitored() {
		a.tell(Decision{Kind: Started, Node: t.node})
	}
	status := Running
	switch {
	case t.hooks.Execute != nil:
		status = t.hooks.Execute(Context{a, t})
	case t.form != formHooks:
		status = a.startSubtree(t)
	case t.hooks.Tick == nil:
		status = Failed
	}
	switch {
	case status != Running && a.is(t, isRunning):
		a.finishInstant(t, status)
	case a.is(t, isRunning):
		a.watch(t)
		if t.main {
			a.setAside(t)
		}
	}
}

// finishInstant ends a task within its start, which is the last step of a commit.
func (a *Agent) finishInstant(t *site, result Status) {
	if result != Succeeded {
		result = Failed
	}
	a.endTask(t, result)
	if len(a.host.queue) > 0 {
		a.file(taskEnded, t, result)
		return
	}
	// With nothing queued ahead of it, the request would be accepted as it is.
	a.pending = request{why: taskEnded, result: result, origin: a.shape.pos(t), limit: noLimit, anchor: t.parent, by: t}
}

func (a *Agent) tickTask(t *site) {
	if t.timer == none || !a.is(t, isActive) || a.paused {
		return
	}
	c, clock := Context{a, t}, a.timerOf(t)
	clock.advance(1)
	if a.awaitIsDue(t) {
		a.conclude(t, a.callAwait(t))
	}
	if clock.takeAlarm() && a.is(t, isActive) {
		a.conclude(t, t.hooks.Alarm(c))
	}
	if clock.left() <= 0 && t.hooks.Tick != nil && a.is(t, isActive) {
		a.conclude(t, t.hooks.Tick(c, clock.takeGap()/a.host.hz))
	}
	if !a.is(t, isAborting) {
		return
	}
	if a.host.frame-int64(clock[timerAborted]) > longestAbort*int64(a.host.options.Hz) {
		c.Error(errAbortTooLong)
		a.finish(t, Aborted)
	}
	a.endHopelessAbort(t)
}

// abort begins the abort of a running task, for a plan or else for a stop.
func (a *Agent) abort(t *site, p *plan) {
	flags := &a.flags[a.shape.pos(t)]
	*flags = *flags&^(isRunning|isAwaiting|isPrompted) | isAborting
	if a.traced {
		a.emitAbort(t, p)
	}
	if t.hooks.Abort == nil {
		a.finish(t, Aborted)
		return
	}
	clock := a.timerOf(t)
	clock[timerAlarm], clock[timerAborted] = 0, uint64(a.host.frame)
	a.conclude(t, t.hooks.Abort(Context{a, t}))
	a.endHopelessAbort(t)
}

func (a *Agent) endHopelessAbort(t *site) {
	if a.flags[a.shape.pos(t)]&(isAborting|isAwaiting) == isAborting && t.hooks.Tick == nil && t.hooks.KeyChanged == nil &&
		(t.hooks.Message == nil || t.hooks.hearsOnlyUntilAlarm) && a.timerOf(t)[timerAlarm] == 0 {
		Context{a, t}.Warn(errAbortEndless)
		a.finish(t, Aborted)
	}
}

// conclude acts on the status that a task's hook gave.
func (a *Agent) conclude(t *site, status Status) {
	switch {
	case status == Running || !a.is(t, isActive):
	case a.host.caller != nil:
		a.finishSoon(t, status)
	case a.is(t, isAborting):
		a.finish(t, Aborted)
	case status == Succeeded:
		a.finish(t, Succeeded)
	default:
		a.finish(t, Failed)
	}
}

// finishSoon ends a task as soon as no hook is running. The last result wins.
func (a *Agent) finishSoon(t *site, result Status) {
	h := a.host
	if h.caller == nil {
		a.conclude(t, result)
		return
	}
	for i := range h.finishes {
		if h.finishes[i].task == t {
			h.finishes[i].result = result
			return
		}
	}
	h.finishes = append(h.finishes, finishing{t, result})
}

// Finish ends a running task with Succeeded or Failed, or its abort with
// Aborted; at any other time it is ignored. Called from a hook, it takes effect
// when that returns. A game may keep the Context and call it between frames.
func (c Context) Finish(result Status) {
	a, needs := c.agent, isRunning
	if result == Aborted {
		needs = isAborting
	}
	if result != Running && a.is(c.site, needs) && c.site.form == formHooks {
		c.reportIf(a.act(job{kind: jobFinish, site: c.site, result: result}))
	}
}

func (a *Agent) finish(t *site, result Status) {
	if a.is(t, isAside) {
		a.finishMain(t, result)
		return
	}
	a.endTask(t, result)
	if result != Aborted {
		a.file(taskEnded, t, result)
	}
}

func (a *Agent) endTask(t *site, result Status) {
	flags := &a.flags[a.shape.pos(t)]
	*flags = *flags&isAside | siteFlags(result)<<resultShift
	a.unwatch(t)
	if a.traced {
		a.emitResult(trace.TaskFinish, t, result)
	}
	if a.monitored() {
		a.tell(Decision{Kind: Ended, Node: t.node, Result: result})
	}
	if t.hooks.Finished != nil && !a.removed {
		t.hooks.Finished(Context{a, t}, result)
	}
}
