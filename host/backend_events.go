package host

import (
	"cmp"
	"slices"

	"github.com/btlua/btlua/host/blackboard"
)

// Listener hears of what scripts can handle as events. Each method is given a Context
// without a node, with which it can log, report and draw random numbers.
type Listener interface {
	// Started is told as the first frame begins.
	Started(c Context)
	// AgentAdded is told before an agent's first search, and AgentRemoved once its tasks have ended.
	AgentAdded(c Context)
	AgentRemoved(c Context)
	// Moved is told in a reload and a restore, once the agents stand in their new trees and
	// before any hook of those runs.
	Moved(c Context)
	// Raised is told of an event of the game's, and returns its payload.
	Raised(c Context, name string, payload blackboard.Value) (blackboard.Value, error)
	// Switched is told to switch a mod's scripts on or off.
	Switched(c Context, mod string, on bool) error
}

// announcer keeps a Listener up to date.
type announcer struct {
	listener Listener
	// announced is the id of the last agent that the listener knows of.
	announced int
	// nobody stands for the host where an agent is needed. It has the id 0.
	nobody Agent
}

// SetListener gives a host its one Listener.
func (Backend) SetListener(h *Host, l Listener) { h.listener = l }

// Raise gives the listener an event.
func (Backend) Raise(h *Host, name string, payload blackboard.Value) (blackboard.Value, error) {
	if h.isInput() {
		h.inputHook(Input{Kind: InputRaise, Name: name, Value: payload}, h.stepping)
	}
	if h.listener == nil {
		return payload, nil
	}
	defer h.endInternal(h.beginInternal())
	return h.listener.Raised(Context{agent: cmp.Or(h.active, &h.nobody)}, name, payload)
}

// tell calls a method of the listener, for an agent or for nobody. A replay does that by itself.
func (h *Host) tell(method func(Listener, Context), a *Agent) {
	if h.listener != nil {
		defer h.endInternal(h.beginInternal())
		method(h.listener, Context{agent: a})
	}
}

// announceAgents also tells of those that the listener spawns meanwhile.
func (h *Host) announceAgents() {
	if h.announced == h.lastID {
		return
	}
	i, _ := slices.BinarySearchFunc(h.agents, h.announced+1, func(a *Agent, id int) int { return a.id - id })
	for ; i < len(h.agents); i++ {
		if a := h.agents[i]; !a.removed {
			h.announced = a.id
			h.tell(Listener.AgentAdded, a)
		}
	}
	h.announced = h.lastID
}

func (a *Agent) announceRemoval() {
	if a.id > a.host.announced {
		a.host.tell(Listener.AgentAdded, a)
	}
	a.host.tell(Listener.AgentRemoved, a)
}

// Visit calls f as a hook of a node would be called, outside its agent's turn.
func (Backend) Visit(c Context, f func()) {
	c.agent.enter()
	f()
	c.agent.exit()
}
