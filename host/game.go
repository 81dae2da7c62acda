package host

import "github.com/btlua/btlua/internal/fault"

var errNoAgent = fault.New("bad-argument", "the agent is nil; Host.Agent and Host.AgentOf give nil for one that is gone")

// These methods let a Go node do with Go values what the game does through a btlua.Host.

// Set writes an agent's key with a Go value, as btlua.Host.Set does.
func (h *Host) Set(agent *Agent, key string, value any) error {
	return h.library.game.Set(h, agent, key, value)
}

// Send queues a message with a Go value as its payload, as btlua.Host.Send does.
func (h *Host) Send(agent *Agent, name string, payload any) error {
	return h.library.game.Send(h, agent, name, payload)
}

// Raise calls the scripts' handlers of an event, as btlua.Host.Raise does.
func (h *Host) Raise(name string, payload any) (any, error) {
	return h.library.game.Raise(h, name, payload)
}

// SpawnTree adds an agent that runs the tree of that name, as btlua.Host.Spawn does.
func (h *Host) SpawnTree(tree string, pawn any, keys map[string]any) (*Agent, error) {
	s, err := h.library.game.Spawning(h, tree, pawn, keys)
	if err != nil {
		return nil, err
	}
	return h.Spawn(s)
}
