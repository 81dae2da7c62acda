package host

import (
	"slices"

	"github.com/btlua/btlua/host/blackboard"
)

// An observer with check_every rests after each poll. The frame in which its rest ends is in its
// timer, so it is saved with the agent, and dropped when the observer goes off.

var checkEvery = Param{
	Name: "check_every", Type: blackboard.Float, Optional: true, Min: &zero,
	Doc: "Seconds between the checks of an observer whose condition is polled; every frame if left out.",
}

// takeCheckEvery notes a decorator's last setting. One that was not given leaves the node's
// arguments, since saves hold hashes of those.
func (n *Node) takeCheckEvery() {
	last := len(n.Args) - 1
	if n.Args[last].Given {
		n.checkEvery = n.Args[last]
	} else {
		n.Args = n.Args[:last]
	}
}

// settleCheckEvery comes once the abort mode is known, and keeps the setting only where it can act.
// A Poll with an IdleUntil is as good as an event.
func (c *treeCompiler) settleCheckEvery(n *Node, scope gateScope) {
	if n.claim != nil && n.claim.checkEvery.Given { // a parameter of its own, since it has a default
		n.checkEvery = n.claim.checkEvery
	}
	if n.checkEvery == nil {
		n.checkEvery = scope.checkEvery
	} else {
		c.warnUnlessObserving(n, n)
	}
	if n.claim != nil && n.checkEvery != nil {
		n.claim.checkEvery = n.checkEvery
	}
	if polled := n.hooks.Checks || n.hooks.Poll != nil && n.hooks.IdleUntil == nil; !polled || n.Aborts == AbortNone {
		n.checkEvery = nil
	}
}

// warnUnlessObserving is for a node with check_every, and the decorators that it is to act on.
func (c *treeCompiler) warnUnlessObserving(n *Node, decorators ...*Node) {
	if !slices.ContainsFunc(decorators, func(d *Node) bool { return d.Aborts != AbortNone }) {
		c.faults.Warnf("no-effect", n.checkEvery.Pos, "check_every has no effect, since this %s does not observe; give it aborts, or leave check_every out", n.TypeName)
	}
}

// HasCheckEvery tells whether a decorator rests when its condition is polled. Whether its Condition
// keeps an answer then decides when it acts, so that must not depend on what the host has cached.
func (Backend) HasCheckEvery(n *Node) bool { return n.checkEvery != nil }

// restsUntil returns the first frame in which an observer may be polled again.
func (a *Agent) restsUntil(d *site) int64 {
	every := d.node.checkEvery
	if every == nil {
		return 0
	}
	until := int64(a.timerOf(d)[timerRest])
	if every.Key == nil && until-a.host.frame > a.host.ticks(every.number) { // an edit has shortened it
		return 0
	}
	return until
}

func (a *Agent) rests(d *site) bool {
	return d.node.checkEvery != nil && a.restsUntil(d) > a.host.frame
}

// notePoll follows a test. Only one that was polled begins a rest, and none makes a rest longer.
func (a *Agent) notePoll(d *site, polled bool) {
	switch every := d.node.checkEvery; {
	case every == nil:
	case !polled:
		a.timerOf(d)[timerRest] = 0
	case !a.is(d, isLive) || !a.rests(d):
		a.timerOf(d)[timerRest] = uint64(a.host.frame + a.host.ticks(every.Number(Context{agent: a, site: d})))
	}
}
