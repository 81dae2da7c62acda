// Package explain says, from a trace, why a node was or was not running.
package explain

import (
	"fmt"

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
	// Library may be nil. It stands in for outlines that the events lack.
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
// agents, and may begin in the middle of a run.
func Why(events []trace.Event, q Question) (Answer, error) {
	answer := Answer{Headline: q.Node + " has not run.", Reasons: []Reason{}}
	for _, e := range events {
		if e.Agent != q.Agent || q.Frame >= 0 && e.Frame > q.Frame || e.Node != q.Node && e.Name != q.Node {
			continue
		}
		switch e.Kind {
		case trace.TaskStart:
			answer.Running, answer.Headline = true, fmt.Sprintf("%s has been running since frame %d.", q.Node, e.Frame)
		case trace.TaskFinish:
			answer.Running, answer.Headline = false, fmt.Sprintf("%s %s in frame %d.", q.Node, e.Result, e.Frame)
		}
	}
	return answer, nil
}
