package host

// commit carries out the held plan. Nothing that its hooks do can cancel it.
func (a *Agent) commit() {
	h, p := a.host, a.plan
	a.plan = nil
	h.full++
	if p.serial != h.searches {
		a.reindex(p)
	}
	from := int32(0)
	if p.task != nil {
		from = a.shape.pos(p.task) + 1
	}
	a.clear(p, from, noLimit)
	for _, e := range p.exits {
		a.endTask(e.level.task, e.result)
	}
	if len(p.marks) > 0 {
		a.switchMarked(p)
	}
	for _, e := range p.exits {
		a.task = e.level.task
		a.level = a.task.place
	}
	if h.lessonFrom != nil {
		a.learnCommit(p)
	}
	a.moveOn(p.task, p.travelling)
	h.plans = append(h.plans, p)
	a.release(&h.full)
	if a.rare != nil && a.anyAborting() {
		a.waiting = true // for a main task whose abort is latent
	}
}

// moveOn starts the next task or, with none, ends the tree.
func (a *Agent) moveOn(task *site, result Status) {
	if task == nil {
		a.endTree(result)
	} else {
		a.startTask(task)
	}
}

// switchMarked carries out the marks. Services go on last, and whatever went on
// then gets the tick that it missed earlier in the frame.
func (a *Agent) switchMarked(p *plan) {
	servicesWait, ticksMissed := false, false
	for i := range p.marks {
		switch m := &p.marks[i]; m.kind {
		case markAbort:
			if t := a.shape.site(m.pos); a.is(t, isRunning) {
				a.abort(t, p)
			}
		case markOff:
			// The services of a looping tree's root stay on from pass to pass.
			if s := a.shape.site(m.pos); a.once || s.branch != a.top.root {
				a.switchOff(s)
			}
		case markOn:
			if s := a.shape.site(m.pos); s.kind == Service {
				servicesWait = true
			} else if a.switchOn(s) {
				m.kind, ticksMissed = markFresh, ticksMissed || s.ticks
			}
		}
	}
	if !servicesWait && !ticksMissed {
		return
	}
	for i := range p.marks {
		if m := &p.marks[i]; m.kind == markOn && a.switchOn(a.shape.site(m.pos)) {
			m.kind = markFresh
		}
	}
	for _, m := range p.marks {
		if m.kind == markFresh {
			a.tickAttachment(a.shape.site(m.pos))
		}
	}
}
