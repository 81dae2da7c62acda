// Package explain says, from a trace, why a node was or was not running.
package explain

import (
	"sort"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
)

// Question asks about one node of one agent, at the end of a frame.
type Question struct {
	Agent int
	// Tree is "mod:name", or empty for any tree of the agent.
	Tree string
	// Node is a path or a name.
	Node string
	// Frame is -1 for the last.
	Frame int64
	// Joined is the frame in which tracing began, or 0. Its events stand for earlier ones too.
	Joined int64
	// Library may be nil. Its trees stand in for the outlines that the events lack.
	Library *host.Library
}

// Answer is a headline and the facts behind it. Its text is not escaped.
type Answer struct {
	Running  bool     `json:"running"`
	Headline string   `json:"headline"`
	Reasons  []Reason `json:"reasons"`
}

// Reason is one fact, with the frame and the node that it is about, if any.
type Reason struct {
	Text  string `json:"text"`
	Frame *int64 `json:"frame,omitempty"`
	Place *Place `json:"place,omitempty"`
}

// Place is a node: a tree's "mod:name", and a path in it.
type Place struct {
	Tree string `json:"tree"`
	Node string `json:"node"`
}

// Why answers a question from events in the order of a trace. They may be of many
// agents, and may begin in the middle of a run. A write's Pawn, if it has one, names its
// writer. It fails only for an unknown node.
func Why(events []trace.Event, q Question) (Answer, error) {
	end := len(events)
	if q.Frame >= 0 {
		end = sort.Search(len(events), func(i int) bool { return events[i].Frame > q.Frame })
	}
	h := replay(newForest(q.Library, events, end), events, end, q.Agent)
	h.keys = KeysOf(len(events), func(i int) *trace.Event { return &events[i] }, q.Agent, q.Library)
	n, err := h.find(q.Tree, q.Node)
	if err != nil {
		return Answer{}, err
	}
	t := &explainer{history: h, told: never, joined: q.Joined, hasMods: q.Library != nil, Answer: Answer{Reasons: []Reason{}}}
	if n.attached() {
		t.attachment(n)
	} else {
		t.branch(n)
	}
	if n.WrappedBy != "" {
		t.reason(never, n, "The class of %s is wrapped by %s.", n.label(), n.WrappedBy)
	}
	for _, b := range n.ancestry() {
		if b.tree.edited {
			t.reason(never, nil, "The tree %s has been edited since. This is about the tree as it was then.", b.tree.id)
		}
	}
	return t.Answer, nil
}
