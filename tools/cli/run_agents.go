package cli

import (
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/tools/internal/account"
	"github.com/btlua/btlua/tools/internal/display"
	"github.com/btlua/btlua/tools/internal/drive"
)

// chosenAgents is the agents of --agent. An agent has its name only once the frame that spawns it
// has ended, so it also keeps events back until then.
type chosenAgents struct {
	words []string
	// found has each word, and whether an agent has gone by it.
	found map[string]bool
	ids   map[int]bool
	// named is set if agents have names. Those up to lastKnown have been looked at.
	named     bool
	lastKnown int
	run       *drive.Run
	// names has some of the run's, for a suggestion.
	names []string

	waiting []trace.Event
	to      func(*trace.Event)
}

func chooseAgents(words []string, plan drive.Plan) *chosenAgents {
	c := &chosenAgents{found: map[string]bool{}, ids: map[int]bool{}}
	for _, word := range words {
		if _, twice := c.found[word]; twice {
			continue
		}
		c.words, c.found[word] = append(c.words, word), false
		if id, err := strconv.Atoi(word); err == nil && id > 0 {
			c.ids[id] = true
		}
	}
	c.named = plan.HasScene()
	return c
}

func (c *chosenAgents) has(agent int) bool { return c.ids[agent] }

// mayHave suits host.Options.Traced.
func (c *chosenAgents) mayHave(agent int) bool { return c.named || c.ids[agent] }

// inTrace tells whether an event is of a chosen agent, of none, or a problem.
func (c *chosenAgents) inTrace(e *trace.Event) bool {
	return e.Agent == 0 || c.ids[e.Agent] || e.Kind == trace.Error || e.Kind == trace.Warning || e.Kind == trace.Quarantine
}

// tell passes an event on, in order, as soon as it is known whether its agent is chosen.
func (c *chosenAgents) tell(e *trace.Event) {
	if len(c.waiting) == 0 && (!c.named || e.Agent <= c.lastKnown) {
		c.to(e)
		return
	}
	kept := *e
	kept.Reads = slices.Clone(e.Reads)
	c.waiting = append(c.waiting, kept)
}

// begin looks at the agents that a run starts with.
func (c *chosenAgents) begin(run *drive.Run) {
	c.run, c.lastKnown = run, run.Spawned()
	for agent := range run.Host.Agents() {
		c.note(agent.ID())
	}
	c.catchUp()
}

// catchUp looks at the agents that a frame has spawned, and passes on the events that waited.
func (c *chosenAgents) catchUp() {
	for c.lastKnown < c.run.Spawned() {
		c.lastKnown++
		c.note(c.lastKnown)
	}
	for i := range c.waiting {
		c.to(&c.waiting[i])
	}
	c.waiting = c.waiting[:0]
}

func (c *chosenAgents) note(agent int) {
	const maxNames = 1000
	name, id := c.run.Name(agent), strconv.Itoa(agent)
	if name != id && len(c.names) < maxNames {
		c.names = append(c.names, name)
	}
	for _, word := range [...]string{name, id} {
		if _, chosen := c.found[word]; chosen {
			c.found[word], c.ids[agent] = true, true
		}
	}
}

// warnOfMissing tells of each word that no agent went by.
func (c *chosenAgents) warnOfMissing(w io.Writer) {
	for _, word := range c.words {
		if c.found[word] {
			continue
		}
		hint := fault.Suggest(word, c.names)
		switch {
		case hint != "":
		case len(c.names) > 0:
			hint = "; there were " + account.Some(c.names, len(c.names))
		case c.lastKnown > 0:
			hint = fmt.Sprintf("; its agents have no names, and their ids go up to %d", c.lastKnown)
		}
		fmt.Fprintf(w, "btlua: warning: --agent: the run had no agent %q%s\n", word, display.Escape(hint))
	}
}
