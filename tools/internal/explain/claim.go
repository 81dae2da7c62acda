package explain

import (
	"slices"
	"strings"

	"github.com/btlua/btlua/tools/internal/describe"
)

// watchedParams names the key parameters of the decorators that test only when a key changes.
var watchedParams = map[string][]string{"Blackboard": {"key"}, "IsBBEntryOfClass": {"key"}, "CompareBBEntries": {"a", "b"}}

// watched returns the keys whose changes alone make a decorator test, as far as its outline tells.
func (n *node) watched() (keys []string) {
	for _, arg := range describe.OutlineArguments(n.Node) {
		if name, key, _ := strings.Cut(arg, " = "); slices.Contains(watchedParams[n.Type], name) {
			keys = append(keys, key)
		}
	}
	return keys
}

// claimers tells of the observers that can take the agent to a branch, and whether there are any.
func (t *explainer) claimers(branch *node) (found bool) {
	for _, d := range branch.attachments {
		if d.observes("lower_priority") {
			found = true
			t.claimer(d, branch)
		}
	}
	return found
}

// claimer explains one observer. One that tests only when a key changes may claim nothing
// even though its condition passes.
func (t *explainer) claimer(d, branch *node) {
	if e := branch.refused; e != never && t.events[e].Detail != "" && t.requester(e) == d {
		t.reason(never, d, "%s observes, and takes the agent to %s when a slot comes free.", d.label(), branch.label())
		return
	}
	keys, write := d.watched(), never
	for _, key := range keys {
		write = max(write, t.lastWrite(key, len(t.events)))
	}
	if key := t.unwatchedWrite(d, keys, max(write, branch.last)); key != "" {
		t.reason(never, d, "%s observes only %s, so the write of %s claimed nothing.", d.label(), strings.Join(keys, " and "), key)
		return
	}
	if len(keys) == 0 || t.sawFail(d, branch, write) {
		t.reason(never, d, "%s observes, and takes the agent to %s when the conditions there pass.", d.label(), branch.label())
		return
	}
	t.reason(never, d, "%s observes, but takes the agent to %s only when %s changes, even if the conditions there pass already.",
		d.label(), branch.label(), strings.Join(keys, " or "))
	if write == never || write < max(branch.began, branch.refused) {
		return
	}
	key := t.events[write].Key
	t.write(write, key+" is "+value(t.events[write].Value))
	if write < d.switched {
		t.reason(d.switched, d, "That write came before %s began to observe, in frame %d, so it claimed nothing.", d.label(), t.frame(d.switched))
	} else {
		t.reason(write, d, "That write came while the agent was in %s, so it claimed nothing.", branch.label())
	}
}

// unwatchedWrite returns a key that an observer reads but does not watch, if it was written after an event.
func (t *explainer) unwatchedWrite(d *node, watched []string, since int) string {
	for _, at := range []int{d.parent.refused, d.parent.aborted} {
		if len(watched) == 0 || at == never || t.requester(at) != d {
			continue
		}
		for _, read := range t.events[at].Reads {
			if !slices.Contains(watched, read.Key) && t.lastWrite(read.Key, len(t.events)) > since {
				return read.Key
			}
		}
	}
	return ""
}

// sawFail tells whether an observer has tested the last write of its keys, and kept the agent out.
func (t *explainer) sawFail(d, branch *node, write int) bool {
	switch {
	case write > max(d.switched, branch.last):
		return true
	case branch.standsRefused():
		return write < branch.refused && (t.requester(branch.refused) == d || t.events[branch.refused].Cause != "")
	}
	return t.endedByAbort(branch) && write < branch.aborted && t.requester(branch.aborted) == d
}
