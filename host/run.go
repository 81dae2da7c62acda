package host

import (
	"math"
	"slices"
)

// A Context that a task's hook is given names one run of that task, so that a copy which the
// game keeps cannot end a later one. Runs are numbered for each agent, and are not saved.

const (
	// anyRun is the run of a Context that stands for its node, whichever run that is in.
	anyRun = 0
	// noRun is that of a Context from a time when its task was not active.
	noRun = math.MaxUint32
)

// mainRun is the last run of a main task. Other tasks have started since.
type mainRun struct {
	task *site
	run  uint32
}

// beginRun numbers a run of the task that is about to start.
func (a *Agent) beginRun(t *site) {
	if a.lastRun++; a.lastRun == noRun {
		a.lastRun = 1
	}
	if t != nil && t.main {
		rare := a.more()
		rare.runs = append(slices.DeleteFunc(rare.runs, func(r mainRun) bool { return r.task == t }), mainRun{t, a.lastRun})
	}
}

func (a *Agent) mainRuns() []mainRun {
	if a.rare == nil {
		return nil
	}
	return a.rare.runs
}

// runOf returns the run that a task is in.
func (a *Agent) runOf(t *site) uint32 {
	if !a.is(t, isActive) {
		return noRun
	}
	if t.main {
		for _, r := range a.mainRuns() {
			if r.task == t {
				return r.run
			}
		}
	}
	return a.lastRun
}

// numberRuns is for an agent that was restored from a save.
func (a *Agent) numberRuns() {
	for _, t := range a.mains() {
		a.beginRun(t)
	}
	a.beginRun(nil)
}

// moveRuns follows the main tasks through a reload.
func (a *Agent) moveRuns(runs []mainRun, was *shape, m *matches) {
	for _, r := range runs {
		if r.task = m.sites[was.pos(r.task)]; r.task != nil {
			a.more().runs = append(a.more().runs, r)
		}
	}
}

// ofRun ties a task's Context to its present run.
func (c Context) ofRun() Context {
	if c.site != nil && c.site.kind == Task && c.site.form == formHooks {
		c.run = c.agent.runOf(c.site)
	}
	return c
}

// AnyRun returns a Context that stands for its node in every run, as a script's self does.
func (Backend) AnyRun(c Context) Context { return Context{agent: c.agent, site: c.site} }

// ThisRun returns a Context that stands for the run that its task is in now.
func (Backend) ThisRun(c Context) Context { return c.ofRun() }

// SameRun returns the Context to, for the run that kept stands for.
func (Backend) SameRun(to, kept Context) Context {
	to.run = kept.run
	return to
}

// NoRun returns a Context that stands for a run that has ended.
func (Backend) NoRun(c Context) Context { return Context{agent: c.agent, site: c.site, run: noRun} }

// Over tells whether the Context stands for a run that has ended.
func (Backend) Over(c Context) bool { return c.run != anyRun && c.present() == nil }

// present returns the site that a kept Context stands for now, or nil if its run is over or its node is gone.
func (c Context) present() *site {
	a := c.agent
	switch {
	case c.site == nil || c.run == noRun:
	case a.shape.has(c.site):
		if c.run == anyRun || c.run == a.runOf(c.site) {
			return c.site
		}
	case c.run != anyRun: // there has been a reload, and the node may have been renamed
		for _, t := range a.activeTasks(nil) {
			if a.runOf(t) == c.run {
				return t
			}
		}
	default:
		was := c.site
		for _, s := range a.shape.allSites() {
			if s.node.segment == was.node.segment && s.node.TypeName == was.node.TypeName &&
				nameOf(s.node.Tree) == nameOf(was.node.Tree) && s.nodePath() == was.nodePath() {
				return s
			}
		}
	}
	return nil
}

// is tells whether the node, in the Context's run, has one of the flags.
func (c Context) is(f siteFlags) bool {
	s := c.present()
	return s != nil && c.agent.is(s, f)
}
