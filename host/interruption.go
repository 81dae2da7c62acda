package host

// A task's result reaches its composites only in the next search. If something interrupts the
// flow before that, the branches that the result would have ended were not cut short.

// tellInterrupted calls the Interrupted hooks of the composites that a search is about to leave
// or to begin again.
func (a *Agent) tellInterrupted(p *plan) {
	result := a.untoldResult()
	for b := a.task; b != nil && b != p.anchor; b = b.up() {
		var next int
		if result, next = a.foresee(b, result); b.parent != nil && b.parent.hooks.Interrupted != nil {
			b.parent.hooks.Interrupted(Context{agent: a, site: b.parent}, next)
		}
	}
}

// standing returns the child of a composite that holds the current task, and whether that task has ended it.
func (a *Agent) standing(c *site) (child *site, ended bool) {
	result := a.untoldResult()
	for child = a.task; child.parent != c; child = child.up() {
		result, _ = a.foresee(child, result)
	}
	return child, a.afterDecorators(child, result) != Running
}

// untoldResult returns how the current task has ended by itself, or else Running.
func (a *Agent) untoldResult() Status {
	if result := a.lastResult(a.task); !a.is(a.task, isActive|isAside) && result != Aborted {
		return result
	}
	return Running
}

// foresee takes the result of a branch, or Running, and returns that of the node above it. If that
// goes on, next is the child that it goes on with. What only untrusted code could tell counts as running.
func (a *Agent) foresee(b *site, result Status) (above Status, next int) {
	c := b.parent
	if c == nil {
		return result, none
	}
	result, next = a.afterDecorators(b, result), int(b.index)
	switch {
	case result == Running, c.form == formParallel, c.form == formHooks && !c.node.Type.Trusted:
	case c.form == formHooks:
		next = c.hooks.Next(Context{agent: a, site: c}, next, result)
	case (c.form == formSelector) == (result == Failed) && next+1 < len(c.children):
		next++
	default:
		next = none
	}
	if next != none {
		return Running, next
	}
	return result, none
}

// afterDecorators returns what a result of a branch counts as, or Running if it will be repeated.
func (a *Agent) afterDecorators(b *site, result Status) Status {
	if result == Running || a.isToRepeat(b) {
		return Running
	}
	for _, d := range b.decorators {
		c := Context{agent: a, site: d}
		if d.hooks.Process != nil {
			if !d.node.Type.Trusted {
				return Running
			}
			result = d.hooks.Process(c, result)
		}
		if d.hooks.Repeats != nil && d.hooks.Repeats(c, result) {
			return Running
		}
	}
	return result
}
