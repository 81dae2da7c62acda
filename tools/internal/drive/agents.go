package drive

import (
	"slices"
	"strconv"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

var backend btlua.Backend

// agentInfo is what is remembered of a scene's agent, even once it is gone.
type agentInfo struct {
	name string
	tree *host.Tree
}

// Spawned returns how many agents the run has had, which is also the last id.
func (r *Run) Spawned() int { return backend.Spawned(r.Host.Host) }

// Name returns the name of an agent's pawn or, lacking one, the agent's id. An
// agent is known by name from the end of the frame that spawned it.
func (r *Run) Name(agent int) string {
	if agent == 0 { // an event of no agent
		return ""
	}
	if name := r.known[agent].name; name != "" {
		return name
	}
	return strconv.Itoa(agent)
}

// FirstTree returns the tree that an agent began with, or nil if that is not known.
func (r *Run) FirstTree(agent int) *host.Tree {
	if r.plan.Tree != nil {
		return r.plan.Tree
	}
	return r.known[agent].tree
}

// noteFirstAgents visits the living agents rather than every id, since a save may have used up any number of ids.
func (r *Run) noteFirstAgents() {
	if r.plan.Tree == nil {
		for agent := range r.Host.Agents() {
			r.remember(agent)
		}
	}
	r.lastNoted = r.Spawned()
}

// noteNewAgents returns the living agents that the run has gained since the last call.
func (r *Run) noteNewAgents() (newcomers []*host.Agent) {
	for r.plan.Tree == nil && r.lastNoted < r.Spawned() {
		r.lastNoted++
		if agent := r.Host.Agent(r.lastNoted); agent != nil {
			r.remember(agent)
			newcomers = append(newcomers, agent)
		}
	}
	return newcomers
}

func (r *Run) remember(agent *host.Agent) {
	pawn, _ := r.Host.Actor(agent.Pawn())
	r.known[agent.ID()] = agentInfo{pawn.Name, agent.Tree()}
}

// sharedKey names a shared key. Unrelated mods may each have one of a name.
type sharedKey struct{ mod, name string }

func (r *Run) noteWritten(key *blackboard.Key) {
	if key.Shared {
		r.written[sharedKey{key.Mod, key.Name}] = true
	}
}

// noteFirstWrites notes the shared keys that a scene's agents were given as they were spawned.
func (r *Run) noteFirstWrites() {
	for _, w := range r.first {
		for agent := range r.Host.Agents() {
			if key := agent.Tree().Key(w.Key); key != nil {
				r.noteWritten(key)
			}
		}
	}
}

// applyPlan applies the plan to an agent that was spawned during the run, before its
// first search.
func (r *Run) applyPlan(agent *host.Agent) error {
	// A shared key that has had its first value may have moved on since.
	due := slices.DeleteFunc(slices.Clone(r.first), func(w Write) bool {
		ref, err := agent.Key(w.Key)
		return err != nil || ref.Key().Shared && r.written[sharedKey{ref.Key().Mod, ref.Key().Name}]
	})
	for _, w := range due {
		r.write(w, agent)
	}
	if !r.plan.Once || agent.Stopped() {
		return nil
	}
	// Only a restart can switch to a single run. It is kept out of the trace.
	agent.SetTraced(false)
	defer agent.SetTraced(r.traced(agent.ID()))
	if err := agent.Stop(); err != nil {
		return err
	}
	return agent.Run(agent.Tree(), true)
}
