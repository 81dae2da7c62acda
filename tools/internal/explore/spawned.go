package explore

import (
	"fmt"

	"github.com/btlua/btlua/host"
)

// spawnSeconds is how long a scene may take to spawn an agent on the tree.
const spawnSeconds = 600

// agentOn returns the first agent on a tree, and one with a pawn if there is any.
func agentOn(h *host.Host, tree *host.Tree) (found *host.Agent) {
	for agent := range h.Agents() {
		switch {
		case agent.Tree() != tree:
		case agent.Pawn() != 0:
			return agent
		case found == nil:
			found = agent
		}
	}
	return found
}

// awaitAgent lets the scene run by itself until it has an agent on the tree. A run that
// gets none has failed.
func (r *run) awaitAgent(tree *host.Tree, frames int) {
	for r.agent == nil && r.failure == "" {
		if r.began == frames || r.began%hz == 0 && r.cost() > minWork {
			r.failure = badInput
			return
		}
		r.host.Step()
		r.began++
		r.work += turnCost * int64(r.host.Running())
		r.agent = agentOn(r.host.Host, tree)
	}
}

// noAgent explains a first run that got no agent.
func (e *explorer) noAgent(r *run) error {
	if r.failure != badInput {
		return fmt.Errorf("the scene fails before any agent runs the tree %q: %s", e.Tree.Name, r.failure)
	}
	return fmt.Errorf("no actor of the scene runs the tree %q, and none is spawned with it in %d seconds; "+
		"name another scene, or none", e.Tree.Name, r.began/hz)
}
