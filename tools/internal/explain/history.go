package explain

import (
	"slices"

	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tools/internal/describe"
)

// history is how one agent stands after some events.
type history struct {
	*forest
	events []trace.Event
	agent  int
	keys   HasKey
	// about has the node of each event that is the agent's and has one.
	about map[int]*node
	// flow is the chain of the branch that a search last came to.
	flow []*node
	// tasks are those that run, in the order of their starts.
	tasks []*node
	// top is the agent's own tree, as far as the events tell.
	top *tree
	// last is the latest start, finish or refusal.
	last, treeEnded int
	stopped         bool
}

// replay follows an agent through events[:end]. Later events only tell what was on
// before the first.
func replay(f *forest, events []trace.Event, end, agent int) *history {
	h := &history{forest: f, events: events[:end], agent: agent, about: map[int]*node{}, last: never, treeEnded: never}
	h.findNodes(events)
	for i := range h.events {
		if e := &events[i]; e.Agent == agent {
			h.apply(i, e)
		}
	}
	if h.top != nil {
		f.reach(h.top, 0)
	}
	return h
}

var kindsOf = map[trace.Kind]string{
	trace.TaskStart: "task", trace.TaskFinish: "task", trace.Abort: "task", trace.Refused: "composite",
	trace.ObserverOn: "decorator", trace.ObserverOff: "decorator", trace.ServiceOn: "service", trace.ServiceOff: "service",
}

// findNodes finds the node of each event, and marks as on those whose first event is an
// end, since they began before the trace did.
func (h *history) findNodes(events []trace.Event) {
	seen := map[*node]bool{}
	var early []*node
	for i := range events {
		e := &events[i]
		if e.Agent != h.agent || kindsOf[e.Kind] == "" {
			continue
		}
		n := h.tree(describe.TreeOf(e)).node(e.Node, kindsOf[e.Kind])
		if h.about[i] = n; n.guessed {
			n.Type, n.Name = e.Type, e.Name
		}
		if e.Kind == trace.Refused {
			n.tree.node(e.By, "decorator")
		} else if !seen[n] {
			seen[n] = true
			if e.Kind != trace.TaskStart && e.Kind != trace.ObserverOn && e.Kind != trace.ServiceOn {
				early = append(early, n)
			}
		}
	}
	// Tasks end from the inside out, so each subtree is known before its runner.
	for i, n := range slices.Backward(early) {
		if n.on = n.attached(); n.on {
			continue
		}
		for _, outer := range early[i+1:] {
			if outer.runsSubtree() && outer.tree != n.tree {
				n.tree.runBy(outer)
				break
			}
		}
		h.start(never, n)
	}
}

func (n *node) runsSubtree() bool { return n.Type == "RunBehavior" || n.Type == "RunBehaviorDynamic" }

func (t *tree) runBy(task *node) {
	if !slices.ContainsFunc(task.ancestry(), func(n *node) bool { return n.tree == t }) {
		t.runner = task
	}
}

func (h *history) apply(i int, e *trace.Event) {
	n := h.about[i]
	switch e.Kind {
	case trace.TreeEnd:
		h.flow, h.treeEnded, h.stopped = nil, i, e.Stops || e.Result == "aborted"
		h.top = h.tree(describe.TreeOf(e))
		h.top.runner = nil
	case trace.TaskStart:
		h.enter(n.tree)
		h.start(i, n)
	case trace.Refused:
		h.enter(n.tree)
		n.refused = i
		h.arrive(i, n)
	case trace.Abort:
		for _, b := range n.ancestry() {
			b.aborted = i
		}
	case trace.TaskFinish:
		h.finish(i, n)
	case trace.ObserverOn, trace.ServiceOn, trace.ObserverOff, trace.ServiceOff:
		n.on, n.switched = e.Kind == trace.ObserverOn || e.Kind == trace.ServiceOn, i
	}
}

// enter works out which task runs a tree in which something has happened.
func (h *history) enter(t *tree) {
	if slices.ContainsFunc(h.tasks, func(task *node) bool { return task.tree == t }) || t == h.top && !h.stopped {
		return
	}
	for _, task := range slices.Backward(h.tasks) {
		if task.runsSubtree() {
			t.runBy(task)
			return
		}
	}
	if len(h.tasks) == 0 && (t.runner == nil || h.stopped) {
		h.top, t.runner = t, nil
	}
}

// arrive notes that a search has come to a branch.
func (h *history) arrive(i int, n *node) {
	ancestry := n.ancestry()
	for depth, b := range ancestry {
		if b.running == 0 && (b == n || depth >= len(h.flow) || h.flow[depth] != b) {
			b.began = i
		}
		b.last, b.tree.used = i, true
	}
	h.flow, h.last, h.stopped = ancestry, i, false
	if h.top == nil {
		h.top = ancestry[0].tree
	}
}

func (h *history) start(i int, n *node) {
	h.arrive(i, n)
	if n.switched = i; !n.on {
		n.on, h.tasks = true, append(h.tasks, n)
		h.count(n, 1)
	}
}

func (h *history) finish(i int, n *node) {
	if n.switched = i; n.on {
		n.on, h.tasks = false, slices.DeleteFunc(h.tasks, func(task *node) bool { return task == n })
		h.count(n, -1)
	}
	for _, b := range n.ancestry() {
		b.last, b.finished = i, i
	}
	h.last = i
}

// count stays within the task's tree, since a subtree's runner is itself a task.
func (h *history) count(task *node, by int) {
	for b, depth := task, 0; b != nil && depth < maxDepth; b, depth = b.parent, depth+1 {
		b.running += by
	}
}

// lastWrite returns the latest write of a key before an event, or never.
func (h *history) lastWrite(key string, before int) int {
	for i := before - 1; i >= 0; i-- {
		if e := &h.events[i]; e.Kind == trace.Set && e.Key == key && Concerns(e, h.agent, h.keys) {
			return i
		}
	}
	return never
}
