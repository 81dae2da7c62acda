package host

import (
	"slices"
)

// A plan is a search under way and, once that has ended, what is to be committed.
// A search switches nothing and starts no task; it only writes marks.
type plan struct {
	request
	// carried is the result that the search carries along.
	carried Status
	// postponed ends the search early. It is rolled back, and a later turn searches anew.
	postponed bool
	// circled is the parallel that postponed it, if one did.
	circled *site
	// landed is set once a Claim's jump has reached its branch. The search then goes on as any other.
	landed bool
	serial int64
	steps  int
	// unwound is the branch of the anchor that the search left first.
	unwound *site
	// task is the task to start, or nil if the tree ends.
	task  *site
	marks []mark
	exits []exit
	undo  []change
}

type markKind uint8

const (
	markDeleted markKind = iota
	markOn
	markOff
	markAbort
	// markFresh replaces an on mark that the commit has carried out.
	markFresh
)

type mark struct {
	pos  uint16
	kind markKind
}

// exit is a subtree that the search has left.
type exit struct {
	level  *place
	result Status
}

// change is the value that one of the agent's words had before the search.
type change struct {
	at  int32
	was uint64
}

func (h *Host) newPlan(r *request) *plan {
	if len(h.plans) == 0 {
		h.plans = append(h.plans, &plan{})
	}
	p := h.plans[len(h.plans)-1]
	h.plans = h.plans[:len(h.plans)-1]
	h.searches++
	p.request, p.serial, p.steps, p.postponed, p.unwound, p.task = *r, h.searches, 0, false, nil, nil
	p.circled, p.landed = nil, false
	p.marks, p.exits, p.undo = p.marks[:0], p.exits[:0], p.undo[:0]
	return p
}

// setWord changes node state in a way that a roll-back undoes.
func (a *Agent) setWord(at int32, value uint64) {
	word := &a.store.Words[at]
	if p := a.host.search; p != nil {
		p.undo = append(p.undo, change{at, *word})
	}
	*word = value
}

func (a *Agent) rollBack(p *plan) {
	for _, c := range slices.Backward(p.undo) {
		a.store.Words[c.at] = c.was
	}
	a.host.plans = append(a.host.plans, p)
}

func (a *Agent) dropPlan() {
	if a.plan != nil {
		a.rollBack(a.plan)
		a.plan = nil
	}
}

// mark notes that a node is to go on or off, or a main task to be aborted. Two
// opposite marks cancel out.
func (a *Agent) mark(p *plan, s *site, kind markKind) {
	pos := uint16(a.shape.pos(s))
	if at := int(s.markAt); at < len(p.marks) {
		if old := &p.marks[at]; old.pos == pos && old.kind != markDeleted {
			if old.kind != kind {
				old.kind = markDeleted
			}
			return
		}
	}
	if kind == markAbort || (a.flags[pos]&isLive != 0) != (kind == markOn) {
		s.markAt = int32(len(p.marks))
		p.marks = append(p.marks, mark{pos, kind})
	}
}

// sweep marks off every live attachment in a range of positions.
func (a *Agent) sweep(p *plan, from, to int32) {
	for _, pos := range a.liveAround(from, to) {
		if from <= int32(pos) && int32(pos) < to {
			a.mark(p, a.shape.site(pos), markOff)
		}
	}
}

// clear leaves nothing on in a range: it sweeps it and drops its on marks.
func (a *Agent) clear(p *plan, from, to int32) {
	a.sweep(p, from, to)
	if len(p.marks) > shortList && int(to-from) < len(p.marks) {
		for pos := from; pos < to; pos++ {
			if at := int(a.shape.site(uint16(pos)).markAt); at < len(p.marks) && p.marks[at] == (mark{uint16(pos), markOn}) {
				p.marks[at].kind = markDeleted
			}
		}
		return
	}
	for i := range p.marks {
		if m := &p.marks[i]; m.kind == markOn && from <= int32(m.pos) && int32(m.pos) < to {
			m.kind = markDeleted
		}
	}
}

// reindex points the sites at a held plan's marks again, after other searches.
func (a *Agent) reindex(p *plan) {
	for i, m := range p.marks {
		if m.kind != markDeleted {
			a.shape.site(m.pos).markAt = int32(i)
		}
	}
}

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
	if h.claims != nil {
		a.takeClaims(p)
	}
	if len(p.marks) > 0 {
		a.switchMarked(p)
	}
	for _, e := range p.exits {
		a.task = e.level.task
		a.level = a.task.place
	}
	if p.task == nil {
		a.endTree(p.carried)
	} else {
		a.startTask(p.task)
	}
	h.plans = append(h.plans, p)
	a.release(&h.full)
	if a.rare != nil && a.anyAborting() {
		a.waiting = true // for a main task whose abort is latent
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
