package drive

import (
	"strconv"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
)

var backend btlua.Backend

// member is what is remembered of a scene's agent, even once it is gone.
type member struct {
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
	if name := r.cast[agent].name; name != "" {
		return name
	}
	return strconv.Itoa(agent)
}

// FirstTree returns the tree that an agent began with, or nil if that is not known.
func (r *Run) FirstTree(agent int) *host.Tree {
	if r.plan.Tree != nil {
		return r.plan.Tree
	}
	return r.cast[agent].tree
}

// enrolFirst goes by the living, since a save may have used up any number of ids.
func (r *Run) enrolFirst() {
	if r.plan.Tree == nil {
		for agent := range r.Host.Agents() {
			r.remember(agent)
		}
	}
	r.enrolled = r.Spawned()
}

// enrol returns the living agents that the run has gained since the last call.
func (r *Run) enrol() (newcomers []*host.Agent) {
	for r.plan.Tree == nil && r.enrolled < r.Spawned() {
		r.enrolled++
		if agent := r.Host.Agent(r.enrolled); agent != nil {
			r.remember(agent)
			newcomers = append(newcomers, agent)
		}
	}
	return newcomers
}

func (r *Run) remember(agent *host.Agent) {
	pawn, _ := r.Host.Actor(agent.Pawn())
	r.cast[agent.ID()] = member{pawn.Name, agent.Tree()}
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
