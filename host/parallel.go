package host

import "slices"

// delayed tells whether a parallel lets its background end its pass.
func (a *Agent) delayed(c *site) bool { return c.option.Text(Context{a, c}) == "delayed" }

func (a *Agent) mainRefused(c *site) bool { return a.store.Words[a.link(c, linkRefused)] != 0 }

func (a *Agent) lastResult(t *site) Status { return Status(a.flags[a.shape.pos(t)] >> resultShift & 3) }

func (a *Agent) chooseInParallel(p *plan, c, previous *site) *site {
	choseBefore := c.seenIn == p.serial
	c.seenIn = p.serial
	var next *site
	switch main, background := c.children[0], c.children[1]; {
	case previous == nil:
		return main
	case p.jumps() || a.mainRefused(c):
	case a.is(main, isRunning):
		next = background
	case previous == main && !a.is(main, isAside) && a.lastResult(main) == Succeeded && a.delayed(c):
		next = background // after an instant main task it runs once
	default:
		next = a.takeRepeat(c)
	}
	if next == previous && choseBefore {
		p.postponed = true // going round in circles: try again in the next frame
	}
	return next
}

// leaveParallel makes the main task's result the parallel's, or else marks the
// task to be aborted.
func (a *Agent) leaveParallel(p *plan, c *site) {
	switch main := c.children[0]; {
	case a.is(main, isRunning):
		a.mark(p, main, markAbort)
	case a.mainRefused(c):
		p.travelling = Failed
	default:
		p.travelling = a.lastResult(main)
	}
}

// setAside lets a main task run on while the flow goes to the background.
func (a *Agent) setAside(t *site) {
	a.flags[a.shape.pos(t)] |= isAside
	rare := a.more()
	at := len(rare.mains)
	for at > 0 && a.shape.begin(rare.mains[at-1].place) > a.shape.begin(t.place) {
		at--
	}
	rare.mains = slices.Insert(rare.mains, at, t)
	a.file(taskEnded, t, Succeeded)
}

// finishMain ends a main task that was set aside.
func (a *Agent) finishMain(t *site, result Status) {
	a.flags[a.shape.pos(t)] &^= isActive
	for _, d := range t.decorators {
		if d.hooks.Leave != nil {
			d.hooks.Leave(Context{a, d}, result)
		}
	}
	a.rare.mains = slices.DeleteFunc(a.rare.mains, func(other *site) bool { return other == t })
	a.endTask(t, result)
	if c := t.parent; result != Aborted && a.store.Words[a.link(c, linkRepeat)] == 0 && !a.delayed(c) {
		a.file(taskEnded, t, result)
	}
}
