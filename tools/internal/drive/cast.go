package drive

import (
	"strconv"

	"github.com/btlua/btlua/host"
)

// member is what is remembered of a scene's agent, even once it is gone.
type member struct {
	name string
	tree *host.Tree
}

// Spawned returns how many agents the run has had, which is also the last id.
func (r *Run) Spawned() int { return r.spawned }

// Name returns the name of an agent's pawn or, lacking one, the agent's id. An
// agent is known by name from the end of the frame that spawned it.
func (r *Run) Name(agent int) string {
	if name := r.member(agent).name; name != "" {
		return name
	}
	return strconv.Itoa(agent)
}

// FirstTree returns the tree that an agent began with, or nil if that is not known.
func (r *Run) FirstTree(agent int) *host.Tree {
	if r.plan.Scene == nil {
		return r.plan.Tree
	}
	return r.member(agent).tree
}

func (r *Run) member(agent int) member {
	if agent < 1 || agent > len(r.cast) {
		return member{}
	}
	return r.cast[agent-1]
}

// enrol returns the living agents that a scene has gained since the last call.
func (r *Run) enrol() (newcomers []*host.Agent) {
	for r.plan.Scene != nil && len(r.cast) < r.spawned {
		var m member
		if agent := r.Host.Agent(len(r.cast) + 1); agent != nil {
			pawn, _ := r.Host.Actor(agent.Pawn())
			m, newcomers = member{pawn.Name, agent.Tree()}, append(newcomers, agent)
		}
		r.cast = append(r.cast, m)
	}
	return newcomers
}

// admit holds an agent that was spawned during the run to the plan, before its
// first search.
func (r *Run) admit(agent *host.Agent) error {
	for _, w := range r.first {
		// A shared key has had its first value, and may have moved on since.
		if ref, err := agent.Key(w.Key); err == nil && !ref.Key().Shared {
			r.write(w, agent)
		}
	}
	if !r.plan.Once || agent.Stopped() {
		return nil
	}
	// Only a start can ask for a single run, and this one is no part of the story.
	agent.SetTraced(false)
	defer agent.SetTraced(r.traced(agent.ID()))
	if err := agent.Stop(); err != nil {
		return err
	}
	return agent.Run(agent.Tree(), true)
}
