package host

import (
	"reflect"
	"time"
)

// NodeProfile is what one node has cost a host with Options.Profile, over all agents.
type NodeProfile struct {
	Node *Node
	// Calls counts the calls of the node's hooks, and Time is their time by the
	// clock, without that of other nodes' hooks which they set off.
	Calls int64
	Time  time.Duration
	// Polled says why the answer of a decorator's condition could not be kept, if
	// it has said so.
	Polled string
}

type profiler struct {
	profiles map[*Node]*NodeProfile
	ordered  []*NodeProfile
	// inner is the time of the hooks that the running hook has set off.
	inner time.Duration
}

// Profiling tells whether Options.Profile is set.
func (Backend) Profiling(h *Host) bool { return h.options.Profile }

// Profile lists the nodes whose hooks have been called.
func (h *Host) Profile() []NodeProfile {
	var called []NodeProfile
	for _, p := range h.ordered {
		if p.Calls > 0 {
			called = append(called, *p)
		}
	}
	return called
}

// NotePolled gives the profile the reason why a condition did not call KeepAnswer.
func (Backend) NotePolled(c Context, reason string) {
	if p := c.agent.host.profiles[c.site.node]; p != nil {
		p.Polled = reason
	}
}

// timed returns a node's hooks wrapped in a stopwatch. Reflection is slow, but
// most of its time falls outside the watch.
func (r *profiler) timed(n *Node) *Hooks {
	p := r.profiles[n]
	if p == nil {
		if r.profiles == nil {
			r.profiles = map[*Node]*NodeProfile{}
		}
		p = &NodeProfile{Node: n}
		r.profiles[n], r.ordered = p, append(r.ordered, p)
	}
	hooks := n.hooks
	hooks.Range = nil // or the condition would go uncounted
	for field, value := range reflect.ValueOf(&hooks).Elem().Fields() {
		if !field.IsExported() || value.Kind() != reflect.Func || value.IsNil() || field.Name == "Describe" {
			continue
		}
		hook := reflect.ValueOf(value.Interface())
		value.Set(reflect.MakeFunc(field.Type, func(args []reflect.Value) []reflect.Value {
			outer := r.inner
			r.inner = 0
			began := time.Now()
			results := hook.Call(args)
			took := time.Since(began)
			p.Calls, p.Time, r.inner = p.Calls+1, p.Time+took-r.inner, outer+took
			return results
		}))
	}
	return &hooks
}
