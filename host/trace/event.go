// Package trace defines the events that tell what agents do, and their form as
// JSON Lines.
package trace

// Kind says what happened. Later releases add kinds, so a reader skips those
// that it does not know.
type Kind string

// The kinds of event.
const (
	TaskStart   Kind = "task_start"
	TaskFinish  Kind = "task_finish"
	Abort       Kind = "abort"
	ObserverOn  Kind = "observer_on"
	ObserverOff Kind = "observer_off"
	ServiceOn   Kind = "service_on"
	ServiceOff  Kind = "service_off"
	Set         Kind = "set"
	Log         Kind = "log"
	Error       Kind = "error"
	Warning     Kind = "warning"
	TreeEnd     Kind = "tree_end"
	Reload      Kind = "reload"
)

// Event is one thing that happened. Fields that do not apply are left empty.
type Event struct {
	Frame int64 `json:"frame"`
	// Time is in simulated seconds.
	Time float64 `json:"time"`
	// Agent is 0 for an event that concerns no one agent.
	Agent int  `json:"agent"`
	Kind  Kind `json:"event"`

	// Mod and Tree name the tree that Node, a path, lies in. Type is spelt as in
	// the tree file.
	Mod  string `json:"mod,omitempty"`
	Tree string `json:"tree,omitempty"`
	Node string `json:"node,omitempty"`
	Type string `json:"type,omitempty"`
	Name string `json:"name,omitempty"`

	// Result is "succeeded", "failed" or "aborted".
	Result string `json:"result,omitempty"`
	// Cause says in words who asked for an abort, and why. By is the path of the
	// node that asked, if one did.
	Cause string `json:"cause,omitempty"`
	By    string `json:"by,omitempty"`

	// Key is the key that was set, or whose change led to an abort.
	Key string `json:"key,omitempty"`
	// Value is the key's new value, in the form of blackboard.Value.Plain.
	Value any `json:"value,omitempty"`
	// Writer is the agent that set the key, if it was not the key's own. Node
	// then lies in that agent's tree.
	Writer int `json:"writer,omitempty"`

	// OK tells whether a reload took place.
	OK *bool `json:"ok,omitempty"`

	Text string `json:"text,omitempty"`
	// Traceback lists the calls that led to a script's error, innermost first.
	Traceback []string `json:"traceback,omitempty"`
	// Count is how often an error or warning has happened, from the 10th time on.
	Count int `json:"count,omitempty"`
}
