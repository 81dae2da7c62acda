package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tools/internal/display"
	"github.com/btlua/btlua/tools/internal/explain"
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
	frame := number{most: math.MaxInt64}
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
			if cause, ok := errors.AsType[*fs.PathError](err); ok {
				err = cause.Err
			}
			return part, fmt.Errorf("cannot read the trace %s: %w", name, err)
		}
		defer func() { _ = file.Close() }() // it was only read
	}
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return part, fmt.Errorf("%s is a folder, not a trace; write one with: btlua run %s --trace FILE", name, name)
	}
	part.agents = roster{}
	err = explain.Scan(name, file, func(e *trace.Event) {
		// What concerns no agent in particular is kept for any.
		if part.agents.note(e); part.agents.mayBe(e.Agent, agent) || explain.Concerns(e, -1) {
			part.events = append(part.events, *e)
		}
		part.last = e.Frame
	})
	return part, err
}
