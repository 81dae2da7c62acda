package explain

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/btlua/btlua/host/trace"
)

// chosen tells how the agent came to a running branch: what ended last before it began,
// which writes opened the way, and which branches ahead of it are closed.
func (t *explainer) chosen(n *node) {
	before := t.finishBefore(n.began)
	switch abort := t.abortBefore(n); {
	case abort != never:
		t.reason(abort, t.requester(abort), "It took over when %s.", t.abortWords(abort))
		t.writesBehind(abort)
	case t.treeEnded > before && t.treeEnded < n.began:
		t.reason(t.treeEnded, nil, "The tree %s in frame %d, and started again.", t.events[t.treeEnded].Result, t.frame(t.treeEnded))
	case before != never:
		t.reason(before, t.about[before], "Before it, %s.", t.outcome(before))
	}
	t.sentThere(n)
	passed := false
	for _, b := range n.ancestry() {
		for _, ahead := range b.tree.nodes {
			if b.parent == nil || ahead.parent != b.parent || ahead.order >= b.order || ahead.attached() {
				continue
			}
			passed = passed || ordered(b.parent, ahead, b)
			if ahead.standsRefused() {
				t.closed(ahead)
			}
		}
	}
	switch {
	case t.joined > 0 && t.frame(n.began) == t.joined && before == never:
		t.reason(never, nil, "Why the search came to it is not known: the agent's history begins in frame %d.", t.joined)
	case len(t.Reasons) > 0:
	case passed:
		t.reason(never, nil, "Why the search passed the branches ahead of it is not known: the trace does not tell.")
	default:
		t.reason(n.began, nil, "It is the first that the search came to.")
	}
}

// finishBefore returns the last end of a task before an event, or never.
func (t *explainer) finishBefore(at int) int {
	for at--; at >= 0; at-- {
		if t.about[at] != nil && t.events[at].Kind == trace.TaskFinish {
			return at
		}
	}
	return never
}

// abortBefore returns the abort upon which a branch began, or never.
func (t *explainer) abortBefore(b *node) int {
	finish := t.finishBefore(b.began)
	if finish == never || t.events[finish].Result != "aborted" {
		return never
	}
	for at := finish - 1; at >= 0; at-- {
		if kind := t.events[at].Kind; kind == trace.Abort && t.about[at] != nil && t.about[finish].holds(t.about[at]) {
			return at
		} else if kind == trace.TaskStart && t.about[at] == t.about[finish] {
			break
		}
	}
	return never
}

// keyArgument finds the arguments of an outline that may be keys, which alone are not quoted.
var keyArgument = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\w+ = ([^\s",]+)`)

// sentThere gives the abort upon which the agent entered the nearest branch around a node,
// and the writes that the decorators on the way to it passed on.
func (t *explainer) sentThere(n *node) {
	ancestry := n.ancestry()
	for _, b := range slices.Backward(ancestry) {
		if abort := t.abortBefore(b); abort != never {
			if b.began != n.began {
				t.reason(abort, t.requester(abort), "It lies within %s, which took over when %s.", b.label(), t.abortWords(abort))
				t.writesBehind(abort)
			}
			break
		}
	}
	for _, b := range slices.Backward(ancestry) {
		for _, d := range b.attachments {
			if d.Kind != "decorator" || b.began == never {
				continue
			}
			for _, argument := range keyArgument.FindAllStringSubmatch(t.asOf(b.began, d).Args, -1) {
				if w := t.lastWrite(argument[1], b.began); w != never && !slices.Contains(t.writes, w) {
					t.write(w, fmt.Sprintf("When %s let the agent in, %s was %s", d.label(), argument[1], value(t.events[w].Value)))
				}
			}
		}
	}
}

// closed tells of the refusal of a branch ahead, and of the writes behind it that the trace has.
func (t *explainer) closed(ahead *node) {
	at := ahead.refused
	t.reason(at, t.requester(at), "Ahead of it, %s%s.", t.outcome(at), values(t.events[at].Reads))
	t.detail(at)
	t.wrapBehind(at)
	for _, read := range t.events[at].Reads {
		if w := t.lastWrite(read.Key, at); w != never && !slices.Contains(t.writes, w) && value(t.events[w].Value) == value(read.Value) {
			t.write(w, fmt.Sprintf("%s was %s", read.Key, value(read.Value)))
		}
	}
}
