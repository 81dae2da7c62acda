package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/tools/internal/display"
	"github.com/btlua/btlua/tools/internal/explain"
	"github.com/spf13/cobra"
)

const whyHelp = `Why reads a trace, as "btlua run --trace" writes it, and says why a node was or
was not running at the end of a frame: which condition refused it with which
values, who aborted it after which write, or which branch held the agent.

With - for TRACE it reads standard input. The trace of a restored run does not
describe its trees; name the mods after it for a full answer.`

const whyExamples = `  btlua run scripts/heist --trace heist.jsonl
  btlua why heist.jsonl --agent 2 --node fight --frame 600`

func (a *app) whyCommand() *cobra.Command {
	var q explain.Question
	var agent text
	frame := number{max: math.MaxInt64}
	command := &cobra.Command{
		Use:     "why TRACE [MOD...] --agent ID --node NAME",
		Short:   "Say from a trace why a node was or was not running",
		Long:    whyHelp,
		Example: whyExamples,
		RunE: func(command *cobra.Command, args []string) error {
			switch {
			case len(args) == 0:
				return errors.New("name a trace, as in: btlua why trace.jsonl --agent 1 --node patrol")
			case agent == "":
				return errors.New("give --agent the id of an agent, counted from 1, or its pawn's name")
			case q.Node == "":
				return errors.New("give --node the name or the path of a node")
			}
			if q.Frame = -1; frame.given {
				q.Frame = int64(frame.value)
			}
			return a.why(command.Context(), args[0], args[1:], string(agent), q)
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.Var(&agent, "agent", "the agent's `ID`, or its pawn's name")
	flags.StringVar(&q.Node, "node", "", "the node's `NAME`, its path or the end of that, or its type")
	flags.Var(&frame, "frame", "ask about the end of frame `N` (default: the last)")
	flags.StringVar(&q.Tree, "tree", "", "look for the node only in the tree `NAME`")
	return command
}

func (a *app) why(ctx context.Context, file string, modDirs []string, agent string, q explain.Question) error {
	part, err := unlessInterrupted(ctx, func() (agentTrace, error) { return readAgentTrace(file, agent) })
	if err != nil {
		return failure{err}
	}
	if len(part.agents) == 0 {
		return errors.New("the trace has no events of any agent")
	}
	if q.Agent, err = part.agents.find(agent); err != nil {
		return err
	}
	if q.Frame < 0 {
		q.Frame = part.last
	}
	if len(modDirs) > 0 {
		mods, err := a.load(modDirs)
		if err != nil {
			return err
		}
		q.Library = mods.Library()
	}
	answer, err := explain.Why(part.events, q)
	if err != nil {
		return err
	}
	var text strings.Builder
	fmt.Fprintf(&text, "Agent %d", q.Agent)
	if pawn := part.agents[q.Agent].pawn; pawn != "" {
		fmt.Fprintf(&text, " (%s)", display.Escape(pawn))
	}
	fmt.Fprintf(&text, ", frame %d", q.Frame)
	if q.Frame > part.last {
		fmt.Fprintf(&text, " (the trace's last event is in frame %d)", part.last)
	}
	fmt.Fprintf(&text, "\n%s\n", a.stdout.colour.Paint(display.Bold, display.Escape(answer.Headline)))
	for _, reason := range answer.Reasons {
		fmt.Fprintf(&text, "  - %s\n", display.Escape(reason.Text))
	}
	return a.print(text.String())
}

// agentTrace is the part of a trace that concerns one agent.
type agentTrace struct {
	events []trace.Event
	// These are of the whole trace: its agents, and its last frame.
	agents roster
	last   int64
}

func readAgentTrace(name, agent string) (part agentTrace, err error) {
	file := os.Stdin
	if name == "-" {
		name = "standard input"
	} else {
		if file, err = os.Open(name); err != nil {
			return part, fileError(text("cannot read the trace "+name), err)
		}
		defer func() { _ = file.Close() }() // it was only read
	}
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return part, fmt.Errorf("%s is a folder, not a trace; write one with: btlua run %s --trace FILE", name, name)
	}
	part.agents = roster{}
	err = explain.Scan(name, file, func(e *trace.Event) {
		// Outlines and writes of shared keys may matter to every agent.
		if part.agents.note(e); part.agents.mayBe(e.Agent, agent) || e.Kind == trace.Outline || e.Shared {
			part.events = append(part.events, *e)
		}
		part.last = e.Frame
	})
	return part, err
}

// roster has the agents of a trace, by their ids.
type roster map[int]rosterEntry

type rosterEntry struct {
	// tree is the first that the agent was seen to run.
	tree string
	// pawn is known, if there is one, once a task has started.
	pawn    string
	started bool
}

func (r roster) note(e *trace.Event) {
	if e.Agent < 1 {
		return
	}
	entry := r[e.Agent]
	if entry.tree == "" && (e.Kind == trace.TaskStart || e.Kind == trace.Refused) {
		entry.tree = e.Tree
	}
	if e.Kind == trace.TaskStart && !entry.started {
		entry.pawn, entry.started = e.Pawn, true
	}
	r[e.Agent] = entry
}

// mayBe tells whether an agent is the wanted one, or may yet turn out to be.
func (r roster) mayBe(id int, wanted string) bool {
	if number, err := strconv.Atoi(wanted); err == nil {
		return id == number
	}
	return id > 0 && (!r[id].started || r[id].pawn == wanted)
}

// find takes an id, or a pawn's name.
func (r roster) find(wanted string) (int, error) {
	if id, err := strconv.Atoi(wanted); err == nil {
		if _, found := r[id]; !found {
			return 0, fmt.Errorf("the trace has no events of agent %d; its agents are %s", id, r)
		}
		return id, nil
	}
	named, id := roster{}, 0
	var pawns []string
	for _, other := range slices.Sorted(maps.Keys(r)) {
		if pawns = append(pawns, r[other].pawn); r[other].pawn == wanted {
			named[other], id = r[other], other
		}
	}
	switch hint := fault.Suggest(wanted, pawns); {
	case len(named) == 1:
		return id, nil
	case len(named) > 1:
		return 0, fmt.Errorf("several pawns are called %.80q, so give --agent an id: %s", wanted, named)
	case hint != "":
		return 0, fmt.Errorf("no pawn in the trace is called %.80q%s", wanted, hint)
	}
	return 0, fmt.Errorf("the trace does not tell which agent is %.80q, so give --agent an id; its agents are %s", wanted, r)
}

// String lists the first few agents, as in "1 (on clock), 2 (anna)".
func (r roster) String() string {
	const maxListed = 8
	ids := slices.Sorted(maps.Keys(r))
	var list []string
	for _, id := range ids[:min(len(ids), maxListed)] {
		if pawn := r[id].pawn; pawn != "" {
			list = append(list, fmt.Sprintf("%d (%.80s)", id, pawn))
		} else if tree := r[id].tree; tree != "" {
			list = append(list, fmt.Sprintf("%d (on %.80s)", id, tree))
		} else {
			list = append(list, fmt.Sprint(id))
		}
	}
	if len(ids) > maxListed {
		list = append(list, fmt.Sprintf("and %d more up to %d", len(ids)-maxListed, ids[len(ids)-1]))
	}
	return strings.Join(list, ", ")
}
