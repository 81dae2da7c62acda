package explain

import (
	"slices"

	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tools/internal/describe"
)

// branch explains a task or a composite.
func (t *explainer) branch(n *node) {
	switch {
	case n.running > 0:
		t.running(n)
		return
	case t.stopped:
		t.agentStopped(n)
	case t.last == never && len(t.tasks) == 0:
		t.headline("Nothing is known of %s yet: no task of agent %d has started or ended in the trace so far.", n.label(), t.agent)
	default:
		t.idle(n)
	}
	t.lastRun(n)
}

func (t *explainer) running(n *node) {
	t.Running = true
	if n.began == never {
		t.headline("%s is running, and has been since before the trace begins.", n.label())
	} else {
		t.headline("%s is running%s.", n.label(), t.since(n.began))
		t.chosen(n)
	}
	for _, task := range t.tasks {
		if !n.holds(task) || task.runsSubtree() {
			continue
		}
		if task != n {
			t.reason(task.switched, task, "Within it, %s is running%s.", task.label(), t.since(task.switched))
		}
		t.aborting(task)
	}
	for _, b := range n.ancestry() {
		t.observers(b, "%s observes, and aborts %s if its condition fails.")
	}
}

func (t *explainer) agentStopped(n *node) {
	e := &t.events[t.treeEnded]
	if e.Result == "aborted" {
		t.headline("%s is not running: the agent was stopped in frame %d.", n.label(), e.Frame)
	} else {
		t.headline("%s is not running: the agent has stopped, since its tree ran once and %s in frame %d.", n.label(), e.Result, e.Frame)
	}
}

// idle explains a branch of a running agent. It starts from the node where the agent is,
// and finds where the paths to that node and to n part. If the agent has been on n's side,
// it repeats that from the last event there; if not, n was passed over.
func (t *explainer) idle(n *node) {
	focus := t.about[t.last]
	if len(t.tasks) > 0 {
		focus = t.tasks[len(t.tasks)-1]
	}
	if n.ancestry()[0].tree != focus.ancestry()[0].tree {
		t.headline("%s is not running: the agent runs %s, which has not led to the tree %s.", n.label(), focus.ancestry()[0].tree.id, n.tree.id)
		return
	}
	holder, at := focus, t.last
	for range maxDepth {
		common, mine, theirs := fork(n, focus)
		if common == nil {
			t.own(n, focus, at)
			break
		}
		if !t.visited(n, common, mine, theirs) {
			t.passedOver(n, common, mine, theirs, focus)
			break
		}
		at = mine.last
		focus = t.about[at]
	}
	t.outlook(n, holder)
}

// visited tells whether the last event on n's side of a fork explains n. mine and theirs
// are the children of common that lead to n and away from it.
func (t *explainer) visited(n, common, mine, theirs *node) bool {
	switch {
	case mine.last == never:
		return false
	case mine.running > 0:
		return true
	case t.endedByAbort(n) && n.finished > common.began:
		return true
	case ordered(common, mine, theirs):
		return mine.order < theirs.order
	}
	return mine.last >= common.began
}

// ordered tells whether a composite is known to try two children in their order.
func ordered(common, a, b *node) bool {
	return (common.Type == "Selector" || common.Type == "Sequence") && !a.guessed && !b.guessed
}

func (t *explainer) endedByAbort(n *node) bool {
	return n.finished != never && n.finished == n.last && n.aborted != never && t.events[n.finished].Result == "aborted"
}

// endedWithItsMainTask tells whether n's last abort was only the usual end of a parallel in it.
func (t *explainer) endedWithItsMainTask(n *node) bool {
	if !t.endedByAbort(n) {
		return false
	}
	by := t.requester(n.aborted)
	if by == nil || by.Kind != "task" || by.runsSubtree() {
		return false
	}
	abortedAnother := by != t.about[n.aborted]
	return abortedAnother && by.finished != never && by.parent != nil && n.holds(by.parent)
}

// own explains n by an event at focus, which is n, above it or below it.
func (t *explainer) own(n, focus *node, at int) {
	enteredAbove := focus != n && focus.holds(n) && focus.refused != at
	if enteredAbove && n.last != never && n.last >= focus.began {
		focus, at = t.about[n.last], n.last // a subtree's runner ends after all within it
	}
	switch {
	case at == never || focus.on:
		t.headline("%s is not reached yet: %s has started, and is about to search its tree.", n.label(), focus.label())
	case t.events[at].Kind == trace.Refused && focus == n:
		t.headline("%s is not running: %s refused it in frame %d.", n.label(), t.refuser(at), t.frame(at))
		t.refusal(at)
	case t.events[at].Kind == trace.Refused && focus.holds(n):
		t.headline("%s is not running: it lies within %s, which %s refused in frame %d.", n.label(), focus.label(), t.refuser(at), t.frame(at))
		t.refusal(at)
	case t.events[at].Kind == trace.Refused:
		t.headline("%s is not running: within it, %s.", n.label(), t.outcome(at))
		t.refusal(at)
	case !n.holds(focus):
		t.headline("%s was not reached: it lies within %s, and %s.", n.label(), focus.label(), t.outcome(at))
	case t.endedWithItsMainTask(n):
		main := t.requester(n.aborted)
		t.headline("%s is not running: the main task %s, which ended %s.", n.label(), t.outcome(main.finished), main.parent.label())
		t.lastError(main.finished)
		t.reason(n.aborted, t.about[n.aborted], "That cut short %s, in the background.", t.about[n.aborted].label())
		t.told = n.finished
	case t.endedByAbort(n):
		t.headline("%s was aborted in frame %d: %s.", n.label(), t.frame(n.aborted), t.events[n.aborted].Cause)
		t.writesBehind(n.aborted)
		t.told = n.finished
	case focus == n:
		t.headline("%s is not running: it %s in frame %d.", n.label(), resultWords(t.events[at].Result), t.frame(at))
		t.lastError(at)
		t.told = at
	default:
		t.headline("%s is not running: its last task, %s, %s in frame %d.", n.label(), focus.label(), resultWords(t.events[at].Result), t.frame(at))
		t.lastError(at)
		t.told = at
	}
}

// lastError gives the latest error of a task that has failed. It looks back to the
// last reload, since an error that repeats is reported only now and then.
func (t *explainer) lastError(finish int) {
	failure := &t.events[finish]
	if failure.Result != "failed" {
		return
	}
	for at, e := range slices.Backward(t.events[:finish]) {
		switch {
		case e.Kind == trace.Reload && e.OK != nil && *e.OK:
			return
		case e.Kind == trace.Error && e.Node == failure.Node && describe.TreeOf(&e) == describe.TreeOf(failure):
			t.reason(at, t.about[finish], "Its latest reported error, in frame %d: %s", e.Frame, e.Words())
			return
		}
	}
}

// passedOver explains a branch that the flow has not come to, since it went another way at a fork.
func (t *explainer) passedOver(n, common, mine, theirs, focus *node) {
	ahead := ordered(common, mine, theirs) && theirs.order < mine.order
	switch {
	case theirs.running > 0 && ahead && common.Type == "Selector":
		t.headline("%s is not running: %s, a branch of higher priority, holds the agent%s.", n.label(), theirs.label(), t.since(theirs.began))
	case theirs.running > 0 && ahead:
		t.headline("%s is not reached yet: %s is still at %s, which comes before it.", n.label(), common.label(), theirs.label())
	case theirs.running > 0 && ordered(common, mine, theirs):
		t.headline("%s is not running: %s had passed it before the trace begins, and is at %s.", n.label(), common.label(), theirs.label())
	case theirs.running > 0:
		t.headline("%s is not running: %s is at %s%s.", n.label(), common.label(), theirs.label(), t.since(theirs.began))
	case theirs.last == never:
		t.headline("%s was not reached: %s went to %s.", n.label(), common.label(), theirs.label())
	default:
		t.headline("%s was not reached: %s got no further than %s, as %s.", n.label(), common.label(), theirs.label(), t.outcome(theirs.last))
		if t.events[theirs.last].Kind == trace.Refused {
			t.refusal(theirs.last)
		} else if t.endedByAbort(focus) {
			t.reason(focus.aborted, t.requester(focus.aborted), "The cause: %s.", t.events[focus.aborted].Cause)
			t.writesBehind(focus.aborted)
		}
	}
	if common.Type == "UtilitySelector" && theirs.running > 0 {
		t.scores(common, theirs)
	}
	for _, b := range slices.Backward(n.ancestry()) {
		if b.standsRefused() && mine.holds(b) {
			t.reason(b.refused, t.requester(b.refused), "When it was last tried, %s%s.", t.outcome(b.refused), values(t.events[b.refused].Reads))
			t.detail(b.refused)
			t.wrapBehind(b.refused)
			break
		}
	}
}

// scores tells why a UtilitySelector is at a child.
func (t *explainer) scores(selector, child *node) {
	nearest := func(n *node) *node {
		for n != nil && n.Type != selector.Type {
			n = n.parent
		}
		return n
	}
	for at, e := range slices.Backward(t.events[:child.last+1]) {
		if e.Kind == trace.TaskStart && e.Detail != "" && at >= child.began && nearest(t.about[at]) == selector {
			t.reason(at, selector, "In frame %d the scores were: %s. No child that may run has led %s by more than the inertia since.", e.Frame, e.Detail, child.label())
			return
		}
	}
	t.reason(never, selector, "%s tries its children from the highest score down, and scores them again only if it has rescore.", selector.label())
}

// outlook tells who has the agent, and whether an observer could bring it to n.
func (t *explainer) outlook(n, holder *node) {
	common, mine, theirs := fork(n, holder)
	if !holder.on || common == nil {
		return
	}
	t.reason(holder.switched, holder, "The agent is running %s%s.", holder.label(), t.since(holder.switched))
	t.aborting(holder)
	if !ordered(common, mine, theirs) {
		return
	}
	observed := false
	if mine.order < theirs.order {
		for _, b := range n.ancestry() {
			observed = mine.holds(b) && t.claimers(b) || observed
		}
		if !observed {
			t.reason(never, mine, "No decorator observes for it, so it waits until a search comes to %s again.", mine.label())
		}
	} else if common.Type == "Selector" {
		for _, b := range holder.ancestry() {
			observed = theirs.holds(b) && t.observers(b, "%s observes, and gives up %s if its condition fails.") || observed
		}
		if !observed {
			t.reason(never, theirs, "No decorator observes to give up %s, and a lower branch cannot abort a higher one: it has to end first.", theirs.label())
		}
	}
}

// lastRun tells how a branch last ended, unless the headline has.
func (t *explainer) lastRun(n *node) {
	switch {
	case n.finished == never || n.finished == t.told:
	case n.aborted != never && t.events[n.finished].Result == "aborted":
		t.reason(n.aborted, t.requester(n.aborted), "It last ran until %s.", t.abortWords(n.aborted))
		t.writesBehind(n.aborted)
	default:
		t.reason(n.finished, t.about[n.finished], "It last ran until %s.", t.outcome(n.finished))
	}
}

// attachment explains a decorator or a service, and then its branch.
func (t *explainer) attachment(n *node) {
	if n.parent != nil {
		t.branch(n.parent)
		t.Reasons = slices.Insert(t.Reasons, 0, Reason{Text: t.Headline, Place: n.parent.place()})
	}
	state := "observing"
	if n.Kind == "service" {
		state = "ticking"
	}
	switch refuses := n.parent != nil && n.parent.standsRefused() && t.requester(n.parent.refused) == n; {
	case n.on:
		t.headline("%s is %s%s.", n.label(), state, t.since(n.switched))
	case refuses:
		t.headline("%s refused %s in frame %d, and is not observing.", n.label(), n.parent.label(), t.frame(n.parent.refused))
	case n.switched != never:
		t.headline("%s stopped %s in frame %d.", n.label(), state, t.frame(n.switched))
	case n.Kind == "decorator" && n.Aborts == "" && !n.guessed:
		t.headline("%s does not observe: it acts only as a search enters or leaves its branch.", n.label())
	default:
		t.headline("%s is not %s.", n.label(), state)
	}
	t.Running = n.on
}
