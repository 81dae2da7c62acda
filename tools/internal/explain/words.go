package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/tools/internal/describe"
)

// Bounds on an answer.
const (
	maxReasons     = 40
	maxValueLength = 80 // characters
)

// explainer is an answer being put together.
type explainer struct {
	*history
	Answer
	// told is the finish that the headline speaks of, or never.
	told int
	// writes are those that a reason speaks of.
	writes  []int
	joined  int64
	hasMods bool
}

func (t *explainer) headline(format string, args ...any) { t.Headline = fmt.Sprintf(format, args...) }

// reason adds a fact, once. at may be never, and about nil.
func (t *explainer) reason(at int, about *node, format string, args ...any) {
	r := Reason{Text: fmt.Sprintf(format, args...)}
	if at != never {
		r.Frame = new(t.frame(at))
	}
	if about != nil {
		r.Place = about.place()
	}
	t.add(r)
}

func (t *explainer) add(r Reason) {
	if len(t.Reasons) < maxReasons && !slices.ContainsFunc(t.Reasons, func(old Reason) bool { return old.Text == r.Text }) {
		t.Reasons = append(t.Reasons, r)
	}
}

func (t *explainer) frame(at int) int64 { return t.events[at].Frame }

func (t *explainer) since(at int) string {
	if at == never {
		return ""
	}
	if t.joined > 0 && t.frame(at) == t.joined {
		return fmt.Sprintf(", since frame %d or earlier", t.joined)
	}
	return fmt.Sprintf(", since frame %d", t.frame(at))
}

// requester returns the node behind an abort or a refusal, or nil.
func (t *explainer) requester(at int) *node {
	e := &t.events[at]
	if tree := t.trees[cmp.Or(e.ByTree, describe.TreeOf(e))]; tree != nil && e.By != "" {
		return tree.byPath[e.By]
	}
	return nil
}

// refuser names the decorator or the operator of a refusal.
func (t *explainer) refuser(at int) string {
	if d := t.requester(at); d != nil {
		return cmp.Or(t.events[at].Cause, d.label())
	}
	return "a decorator"
}

// outcome words a finish or a refusal as a clause.
func (t *explainer) outcome(at int) string {
	e, label := &t.events[at], t.about[at].label()
	if e.Kind == trace.Refused {
		return fmt.Sprintf("%s refused %s in frame %d", t.refuser(at), label, e.Frame)
	}
	return fmt.Sprintf("%s %s in frame %d", label, resultWords(e.Result), e.Frame)
}

func resultWords(result string) string {
	if result == "aborted" {
		return "was aborted"
	}
	return result
}

func (t *explainer) abortWords(at int) string {
	return fmt.Sprintf("%s was aborted in frame %d: %s", t.about[at].label(), t.frame(at), t.events[at].Cause)
}

func (t *explainer) aborting(task *node) {
	if task.aborted > task.switched {
		t.reason(task.aborted, t.requester(task.aborted), "%s, and its abort has not ended yet.", t.abortWords(task.aborted))
		t.writesBehind(task.aborted)
	}
}

// refusal gives the condition of a refusal, the values that it saw, and what has changed since.
func (t *explainer) refusal(at int) {
	e, d := &t.events[at], t.requester(at)
	if e.Cause == "" && d != nil && !d.guessed && (d.Args != "" || d.Name != "") {
		if then := conditionOf(t.asOf(at, d)); then == conditionOf(d.Node) {
			t.reason(at, d, "The condition is %s.", then)
		} else {
			t.reason(at, d, "The condition was %s; a reload has changed it since.", then)
		}
	}
	t.detail(at)
	if e.Key != "" {
		t.reason(at, d, "An observer had claimed the branch, because %s changed.", e.Key)
	}
	t.writesBehind(at)
	for _, read := range e.Reads {
		if w := t.lastWrite(read.Key, len(t.events)); w > at {
			t.write(w, fmt.Sprintf("Since then %s has become %s", read.Key, value(t.events[w].Value)))
		}
	}
}

func conditionOf(d trace.Node) string {
	if d.Args == "" {
		return d.Type
	}
	return d.Type + " (" + d.Args + ")"
}

// asOf gives a node as it was at an event, which may lie before a reload.
func (t *explainer) asOf(at int, n *node) trace.Node {
	for i := at; i >= 0; i-- {
		if e := &t.events[i]; e.Kind == trace.Outline && describe.TreeOf(e) == n.tree.id {
			if k := slices.IndexFunc(e.Nodes, func(o trace.Node) bool { return o.Path == n.Path }); k >= 0 {
				return e.Nodes[k]
			}
			break
		}
	}
	return n.Node
}

// detail gives a refusing decorator's own words, if it had any.
func (t *explainer) detail(at int) {
	if e := &t.events[at]; e.Detail != "" {
		t.reason(at, t.requester(at), "As of frame %d, %s.", e.Frame, e.Detail)
	}
}

// writesBehind gives the keys of an abort or a refusal, each with its last writer, after any wrap that had a part.
func (t *explainer) writesBehind(at int) {
	e := &t.events[at]
	t.wrapBehind(at)
	reads := e.Reads
	if w := t.lastWrite(e.Key, at); w != never && e.Kind == trace.Abort && !slices.ContainsFunc(reads, func(r trace.Read) bool { return r.Key == e.Key }) {
		reads = append([]trace.Read{{Key: e.Key, Value: t.events[w].Value}}, reads...)
	}
	for _, read := range reads {
		fact := fmt.Sprintf("%s was %s", read.Key, value(read.Value))
		switch w := t.lastWrite(read.Key, at); {
		case w != never && value(t.events[w].Value) == value(read.Value):
			t.write(w, fact)
		case t.possibleWrite(read, at):
		case w == never:
			t.reason(never, nil, "%s; the trace has no earlier write of it.", fact)
		default: // as by an agent that is not traced
			t.reason(never, nil, "%s, by a write that the trace lacks.", fact)
		}
	}
}

// wrapBehind names the mod whose wrap changed the answer behind an abort or a refusal.
func (t *explainer) wrapBehind(at int) {
	e, d := &t.events[at], t.requester(at)
	switch {
	case d == nil:
	case e.ByWrap != "":
		t.reason(at, d, "A wrap of the mod %q changed the answer of %s.", e.ByWrap, d.label())
	case d.WrappedBy != "":
		t.reason(at, d, "The class of %s is wrapped by %s.", d.label(), d.WrappedBy)
	}
}

// write adds a fact, with who made a write and when.
func (t *explainer) write(at int, fact string) {
	e := &t.events[at]
	t.writes = append(t.writes, at)
	r, who := Reason{Frame: new(e.Frame)}, "from outside the tree"
	if e.Node != "" {
		r.Place, who = &Place{Tree: describe.TreeOf(e), Node: e.Node}, "by "+cmp.Or(e.Name, e.Type)
		if writer := cmp.Or(e.Writer, e.Agent); writer != t.agent {
			who += " of " + cmp.Or(e.Pawn, fmt.Sprint("agent ", writer))
		}
	}
	if e.Squad != "" {
		fact += " for the squad " + e.Squad
	}
	r.Text = fmt.Sprintf("%s, written %s in frame %d.", fact, who, e.Frame)
	t.add(r)
}

// observers tells of a branch's observing decorators that can give it up, and
// whether there are any. format takes the decorator and the branch.
func (t *explainer) observers(branch *node, format string) (found bool) {
	for _, d := range branch.attachments {
		if d.observes("self") {
			found = true
			t.reason(never, d, format, d.label(), branch.label())
		}
	}
	return found
}

// values gives " (alarm was false)", or nothing without keys.
func values(reads []trace.Read) string {
	if len(reads) == 0 {
		return ""
	}
	parts := make([]string, len(reads))
	for i, read := range reads {
		parts[i] = read.Key + " was " + value(read.Value)
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

func value(v any) string { return fault.ClipRunes(describe.Brief.Spell(v), maxValueLength) }
