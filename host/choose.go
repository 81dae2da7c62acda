package host

import (
	"fmt"

	"github.com/btlua/btlua/internal/ast"
)

// nextFailed is what a guarded Next gives if it panics.
const nextFailed = -2

// choose returns the child that a composite tries next, or nil. previous has
// just ended or been refused, and is nil at the first choice.
func (a *Agent) choose(p *plan, c, previous *site) *site {
	if p.jumps() {
		if c.tracks {
			a.setWord(a.link(c, linkRepeat), 0)
		}
		if previous == nil && a.shape.pos(c) < p.origin && p.origin < a.shape.past(c) {
			b := p.by.branch
			for b.parent != c {
				b = b.parent
			}
			c.seenIn = p.serial
			return b
		}
	}
	if c.tracks {
		if c.form == formParallel {
			return a.chooseInParallel(p, c, previous)
		}
		if b := a.takeRepeat(c); b != nil {
			return b
		}
	}
	if c.form == formHooks {
		return a.chooseByHook(p, c, previous)
	}
	next := 0
	if previous != nil {
		if (c.form == formSelector) != (p.travelling == Failed) {
			return nil
		}
		next = int(previous.index) + 1
	}
	if next >= len(c.children) {
		return nil
	}
	return c.children[next]
}

// takeRepeat uses up a composite's repeat mark, and returns the marked child.
func (a *Agent) takeRepeat(c *site) *site {
	repeat := a.store.Words[a.link(c, linkRepeat)]
	if repeat == 0 {
		return nil
	}
	a.setWord(a.link(c, linkRepeat), 0)
	return c.children[repeat-1]
}

func (a *Agent) chooseByHook(p *plan, c, previous *site) *site {
	from := none
	if previous != nil {
		from = int(previous.index)
	}
	next := c.hooks.Next(Context{a, c}, from, p.travelling)
	switch {
	case next == none:
		return nil
	case next >= 0 && next < len(c.children) && p.countStep():
		return c.children[next]
	case next >= 0 && next < len(c.children):
		Context{a, c}.Error(errEndlessSearch)
	case next != nextFailed:
		Context{a, c}.Error(fmt.Errorf("%s chose child %d, but has %d", c.node.TypeName, next, len(c.children)))
	}
	p.travelling = Failed
	return nil
}

// maxSteps bounds the repeats and the choices of a game's composites in one
// search. Only these can make a search visit a node twice.
const maxSteps = 4 * ast.MaxNodes

var errEndlessSearch = fmt.Errorf("one search went round more than %d times without finding a task, which is the limit", maxSteps)

func (p *plan) countStep() bool {
	p.steps++
	return p.steps <= maxSteps
}

// Repeat has the parent of a decorator's branch choose that branch again when it
// next ends. It is for the Enter and Leave hooks. A parallel's background is
// repeated anyway, so there it does nothing.
func (c Context) Repeat() {
	b := c.site.branch
	parent := b.parent
	if parent == nil || !parent.tracks || parent.form == formParallel && !b.main {
		return
	}
	if p := c.agent.host.search; p != nil && !p.countStep() {
		c.Error(errEndlessSearch)
		return
	}
	c.agent.setWord(c.agent.link(parent, linkRepeat), uint64(b.index)+1)
}

// Fresh tells a decorator's Enter hook that the entry is not a repeat.
func (c Context) Fresh() bool {
	b := c.site.branch
	if b.parent == nil || !b.parent.tracks {
		return true
	}
	last := c.agent.store.Words[c.agent.link(b.parent, linkLast)]
	return last == 0 || last != uint64(b.index)+1 && b.parent.form != formParallel
}

// FirstInSearch is true the first time that a node asks in one search, and
// always outside a search.
func (c Context) FirstInSearch() bool {
	p := c.agent.host.search
	if p == nil {
		return true
	}
	first := c.site.seenIn != p.serial
	c.site.seenIn = p.serial
	return first
}

// ChildScore asks the first decorator of a composite's child that has a Score
// hook. Without one it returns false.
func (c Context) ChildScore(child int) (float64, bool) {
	for _, d := range c.site.children[child].decorators {
		if d.hooks.Score != nil {
			return d.hooks.Score(Context{c.agent, d}), true
		}
	}
	return 0, false
}
