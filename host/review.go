package host

import (
	"fmt"
	"math"
	"strings"
)

// A composite with a Review hook may change its mind while a child runs. It has no timer and
// is never live: the agent finds it by looking upwards from the current task.

// nextReview tells in how many frames a composite above the current task is due for its review.
func (a *Agent) nextReview() int64 {
	frames := int64(never)
	for c := a.task.reviewer; c != nil; c = c.reviewer {
		if at := c.hooks.ReviewAt(Context{agent: a, site: c}); !math.IsInf(at, 1) {
			frames = min(frames, a.host.ticks(at-Tolerance)-a.seen) // early is harmless
		}
	}
	return frames
}

// serveWithReviews is the step of a turn in which the flow may move. Any other request goes
// before a review, which then waits for the next frame. But the step from one task to the next
// does not, or a child that is all instant tasks would never be reviewed.
func (a *Agent) serveWithReviews() {
	innermost := a.task.reviewer
	if a.pending.why != noRequest && !a.onlyStepsOn() && a.serve(&a.pending) {
		return
	}
	if !a.review(innermost) && a.mayMove() && a.onlyStepsOn() {
		a.serve(&a.pending)
	}
}

func (a *Agent) onlyStepsOn() bool { return a.pending.why == taskEnded && a.pending.by == a.task }

func (a *Agent) mayMove() bool { return !a.stopped && !a.stopping && !a.waiting && !a.paused }

// review holds the reviews that are due, from the outermost composite in to c, which may be
// nil. It tells whether a child took over.
func (a *Agent) review(c *site) bool {
	if c == nil {
		return false
	}
	if a.review(c.reviewer) {
		return true
	}
	h, context := a.host, Context{agent: a, site: c}
	if !a.mayReview(c) || h.Time() < c.hooks.ReviewAt(context)-Tolerance {
		return false
	}
	running, ended := a.standing(c)
	if ended {
		return false // its result counts, and the composite is about to choose anyway
	}
	child := none
	for range c.children {
		h.light++
		child = c.hooks.Review(context, int(running.index), child)
		found := child >= 0 && child < len(c.children) && child != int(running.index)
		passes := found && a.previewGate(c.children[child])
		a.release(&h.light)
		if !found || !a.mayReview(c) {
			break
		}
		if passes && a.serve(&request{why: outscored, origin: a.shape.pos(c), limit: noLimit, anchor: c, by: c.children[child]}) {
			return true
		}
	}
	return false
}

// mayReview is asked anew after any hook, which may have stopped the agent or filed a request.
func (a *Agent) mayReview(c *site) bool {
	return a.mayMove() && c.holds(a.task) && a.task != c && (a.pending.why == noRequest || a.onlyStepsOn())
}

// previewGate tests a gate ahead of a search, which would tell the running branch's decorators
// that it was left. If the gate is open, the search will test it again: so the random numbers
// are put back, or a Chance would have to come up twice.
func (a *Agent) previewGate(b *site) bool {
	random := a.random
	if a.gate(b) {
		a.random = random
		return true
	}
	if a.traced {
		a.emitRefusal(b, nil)
	}
	return false
}

// chooseChallenger is choose for the composite of a review. If the search comes back from the
// challenger with no task, it is called off, unless the running task is lost already.
func (a *Agent) chooseChallenger(p *plan, previous *site) (b *site, chosen bool) {
	if previous == nil {
		return p.by, true
	}
	lost := a.pending.why == outscored // only a restore or a reload leaves this pending
	p.postponed = !lost
	return nil, !lost
}

// scores is the first line of what a composite with a review has to say.
func (a *Agent) scores(c *site) string {
	line, _, _ := strings.Cut(Context{agent: a, site: c}.Describe(), "\n")
	return line
}

func (a *Agent) outscoredCause(p *plan) string {
	text := p.by.node.Label() + " outscored the running child"
	if p.unwound != nil {
		text = fmt.Sprintf("%s outscored %s", p.by.node.Label(), p.unwound.node.Label())
	}
	if scores := a.scores(p.anchor); scores != "" {
		text += " (" + scores + ")"
	}
	return clip(text)
}
