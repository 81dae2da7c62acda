// Package trace defines the events that tell what agents do, and their form as
// JSON Lines.
package trace

import (
	"cmp"
	"fmt"
	"strings"
)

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
	Message     Kind = "message"
	Log         Kind = "log"
	Error       Kind = "error"
	Warning     Kind = "warning"
	TreeEnd     Kind = "tree_end"
	Reload      Kind = "reload"
	Refused     Kind = "refused"
	Outline     Kind = "outline"
	Quarantine  Kind = "quarantine"
)

// Explains tells the kinds that only give the background to the others, and that
// an account of a run leaves out.
func (k Kind) Explains() bool { return k == Refused || k == Outline || k == Quarantine }

// Event is one thing that happened. Fields that do not apply are left empty.
type Event struct {
	Frame int64 `json:"frame"`
	// Time is in simulated seconds.
	Time float64 `json:"time"`
	// Agent is 0 for an event that concerns no one agent.
	Agent int  `json:"agent"`
	Kind  Kind `json:"event"`

	// Mod and Tree name the tree that Node, a path, lies in. Type is spelt as in
	// the tree file. An error's Mod is the mod whose code failed, and TreeMod is then
	// the tree's, if that is another.
	Mod     string `json:"mod,omitempty"`
	TreeMod string `json:"tree_mod,omitempty"`
	Tree    string `json:"tree,omitempty"`
	Node    string `json:"node,omitempty"`
	Type    string `json:"type,omitempty"`
	Name    string `json:"name,omitempty"`

	// Pawn is the name of the agent's pawn, as a task starts.
	Pawn string `json:"pawn,omitempty"`

	// Result is "succeeded", "failed" or "aborted".
	Result string `json:"result,omitempty"`
	// Cause says in words who asked for an abort, and why. By is the path of the
	// node that asked, if one did, and ByTree its tree's "mod:name" if that is another.
	// For a refusal By is the decorator that was tested last, and Cause spells the
	// operator around it, if any.
	Cause  string `json:"cause,omitempty"`
	By     string `json:"by,omitempty"`
	ByTree string `json:"by_tree,omitempty"`
	// ByWrap is the mod whose wrap changed the answer of the condition in By, if one did.
	ByWrap string `json:"by_wrap,omitempty"`
	// Detail says what stood in the way of a refused Claim: "bed2 is held by Anna". As a task starts
	// below a UtilitySelector with rescore, it has the nearest one's scores.
	Detail string `json:"detail,omitempty"`
	// Reads has the keys that the condition behind a refusal or an abort refers to.
	Reads []Read `json:"reads,omitempty"`
	// Stops tells that the tree which ended will not start again by itself.
	Stops bool `json:"stops,omitempty"`
	// Nodes is an outline's tree, in execution order.
	Nodes []Node `json:"nodes,omitempty"`

	// Key is the key that was set, or whose change led to an abort or a refused claim.
	Key string `json:"key,omitempty"`
	// Message is the name of a message that was sent to the agent.
	Message string `json:"message,omitempty"`
	// Value is the key's new value or the message's payload, in the form of blackboard.Value.Plain.
	Value any `json:"value,omitempty"`
	// Writer is the agent that set the key or sent the message, if that was another.
	// Node then lies in that agent's tree.
	Writer int `json:"writer,omitempty"`
	// Shared tells that the key which was set is one that all agents share.
	Shared bool `json:"shared,omitempty"`
	// KeyMod is the mod that the shared key belongs to, if an unrelated mod has one of the same name.
	KeyMod string `json:"key_mod,omitempty"`
	// Squad names the squad whose key was set. Each member has an event of its own for it.
	Squad string `json:"squad,omitempty"`

	// OK tells whether a reload took place.
	OK *bool `json:"ok,omitempty"`

	Text string `json:"text,omitempty"`
	// Code says what kind of error or warning it is, and Hint what to do about it.
	Code string `json:"code,omitempty"`
	Hint string `json:"hint,omitempty"`
	// Traceback lists the calls that led to a script's error, innermost first.
	Traceback []string `json:"traceback,omitempty"`
	// Locals has the local variables of the function in which a script's error was raised.
	Locals []Local `json:"locals,omitempty"`
	// Count is how often an error or warning has happened, from the 10th time on.
	Count int `json:"count,omitempty"`
}

// ModOfTree returns the mod that Tree belongs to.
func (e *Event) ModOfTree() string { return cmp.Or(e.TreeMod, e.Mod) }

// Words returns Text and Hint as one message, for people to read. The count that
// ends the Text of a repeated error stays at the end.
func (e *Event) Words() string {
	if e.Hint == "" {
		return e.Text
	}
	times := fmt.Sprintf(" (%d times so far)", e.Count)
	if text, counted := strings.CutSuffix(e.Text, times); counted {
		return text + "; " + e.Hint + times
	}
	return e.Text + "; " + e.Hint
}

// Read is a key and its value, in the form of Event.Value.
type Read struct {
	Key   string `json:"key"`
	Value any    `json:"value"`
}

// Local is a script's variable. Its Value is in short, for people to read.
type Local struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// String returns "name = value".
func (l Local) String() string { return l.Name + " = " + l.Value }

// Node is one node of an outline.
type Node struct {
	Path string `json:"node"`
	// Kind is "composite", "task", "decorator" or "service".
	Kind string `json:"kind"`
	Type string `json:"type"`
	Name string `json:"name,omitempty"`
	// Parent is the index of the composite above a branch, or of the node that a
	// decorator or a service is attached to; -1 for the root.
	Parent int `json:"parent"`
	// Args has what a decorator was given, in short, for people to read.
	Args string `json:"args,omitempty"`
	// Aborts is "self", "lower_priority" or "both" for a decorator that observes.
	Aborts string `json:"aborts,omitempty"`
	// Subtree is the "mod:name" of the tree that a task runs, or runs by default.
	Subtree string `json:"subtree,omitempty"`
	// WrappedBy lists the mods that wrap callbacks of its class, with ", " between them.
	WrappedBy string `json:"wrapped_by,omitempty"`
}
