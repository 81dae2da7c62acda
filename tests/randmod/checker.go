package randmod

import (
	"fmt"
	"maps"
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
)

// Checker holds a run to what is true of any tree: starts and finishes alternate,
// as do on and off; a task is aborted at most once; an agent starts at most one
// task in a frame; nothing is live after a stop; and no Go code panics. It must
// see every event of every agent. The zero value is ready.
type Checker struct {
	agents map[int]*account
	err    error
}

// account is what the trace has told of one agent.
type account struct {
	// open lists the nodes that are running or live, and aborting some of those.
	open, aborting []string
	// dynamic counts the running dynamic subtrees. Each may hold, as a static
	// subtree, one more copy of an outer tree, whose nodes have the same paths.
	dynamic   int
	lastStart int64
}

// Err returns the first breach, if any.
func (c *Checker) Err() error { return c.err }

func (c *Checker) fail(frame int64, agent int, format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf("frame %d, agent %d: %s", frame, agent, fmt.Sprintf(format, args...))
	}
}

func (c *Checker) account(agent int) *account {
	if c.agents == nil {
		c.agents = map[int]*account{}
	}
	if c.agents[agent] == nil {
		c.agents[agent] = &account{}
	}
	return c.agents[agent]
}

// Observe takes the next event.
func (c *Checker) Observe(e *trace.Event) {
	a, node := c.account(e.Agent), e.Tree+":"+e.Node
	require := func(holds bool, breach string) {
		if !holds {
			c.fail(e.Frame, e.Agent, "%s %s: %s", e.Kind, node, breach)
		}
	}
	open, aborting, aborted := count(a.open, node), count(a.aborting, node), e.Result == host.Aborted.String()
	isDynamic := e.Type == "RunBehaviorDynamic"
	switch e.Kind {
	case trace.TaskStart:
		require(open <= a.dynamic, "it has not finished")
		require(a.lastStart != e.Frame, "another task has started in this frame")
		a.open, a.lastStart = append(a.open, node), e.Frame
		if isDynamic {
			a.dynamic++
		}
	case trace.Abort:
		require(open > aborting, "it is not running")
		a.aborting = append(a.aborting, node)
	case trace.TaskFinish:
		require(open > 0, "it has not started")
		require(open > aborting || aborted, "it was aborted, but has another result")
		if a.open = dropOne(a.open, node); aborted {
			a.aborting = dropOne(a.aborting, node)
		}
		if isDynamic {
			a.dynamic--
		}
	case trace.ObserverOn, trace.ServiceOn:
		require(open <= a.dynamic, "it is on already")
		a.open = append(a.open, node)
	case trace.ObserverOff, trace.ServiceOff:
		require(open > 0, "it is not on")
		a.open = dropOne(a.open, node)
	case trace.TreeEnd:
		require(!aborted || len(a.open) == 0, "something outlives the stop")
	case trace.Error:
		require(e.Code != "go-panic", e.Text)
	}
}

// Compare checks, between frames, that each agent has just those tasks and
// attachments that the trace has left open, and none if it is stopped or gone.
func (c *Checker) Compare(h *host.Host) {
	for _, id := range slices.Sorted(maps.Keys(c.agents)) {
		var actual []string
		a := h.Agent(id)
		if a != nil {
			for _, node := range slices.Concat(a.Tasks(), a.Live()) {
				actual = append(actual, node.Node().Tree.Name+":"+node.Node().Path())
			}
			slices.Sort(actual)
		}
		if told := slices.Sorted(slices.Values(c.agents[id].open)); !slices.Equal(told, actual) {
			c.fail(h.Frame(), id, "the trace leaves %q open, but the agent has %q", told, actual)
		} else if len(actual) > 0 && a.Stopped() {
			c.fail(h.Frame(), id, "it is stopped, but still has %q", actual)
		}
	}
}

func count(nodes []string, node string) (n int) {
	for _, other := range nodes {
		if other == node {
			n++
		}
	}
	return n
}

func dropOne(nodes []string, node string) []string {
	if i := slices.Index(nodes, node); i >= 0 {
		return slices.Delete(nodes, i, i+1)
	}
	return nodes
}
