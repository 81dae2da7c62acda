// Package btlua runs Unreal-style behaviour trees with Lua nodes. It is the front
// door for a game: [Load] mods, with the game's own nodes and types among the
// options; make a [Host] on the game's world; spawn agents; and advance time.
package btlua

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

// The types of the packages below that nearly every game needs.
type (
	// Agent is one runner of a tree, with its blackboard.
	Agent = host.Agent
	// Context is one node of one agent.
	Context = host.Context
	// Status is how a task or a branch stands.
	Status = host.Status
	// Options sets up a host. The zero value is fine.
	Options = host.Options
	// ActorID names an actor of the world.
	ActorID = blackboard.ActorID
	// Vec is a point or a direction, in metres.
	Vec = blackboard.Vec
	// Value is what a key, a parameter or a message holds.
	Value = blackboard.Value
)

// A task is Running until it has one of the three results.
const (
	Running   = host.Running
	Succeeded = host.Succeeded
	Failed    = host.Failed
	Aborted   = host.Aborted
)
