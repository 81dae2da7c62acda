package cli

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/btlua/btlua/tools/internal/display"
	"github.com/btlua/btlua/tools/internal/explore"
)

const exploreHelp = `Explore drives one agent with generated key changes, messages and waits, made
from the constants of its tree and scripts and from what it sees them do. It
reports script errors, stuck agents, branches that keep aborting each other,
and nodes that it never reached. Each fault comes with a short scripted test
that fails because of it.

One seed gives one result. The exit status is 1 if a mod did not load or a
script raised an error, 2 for wrong usage, and otherwise 0.`

const exploreExamples = `  btlua explore scripts/sentry
  btlua explore scripts/heist --tree guard --scene main --seed 7`

func (a *app) exploreCommand() *cobra.Command {
	var treeName, sceneName text
	var leave []string
	seed := number{value: 1, max: math.MaxUint64}
	runs := number{value: 3000, min: 1, max: 100_000_000}
	command := &cobra.Command{
		Use:     "explore MOD...",
		Short:   "Search a tree for faults with generated key changes",
		Long:    exploreHelp,
		Example: exploreExamples,
		Args:    needMods,
		RunE: func(command *cobra.Command, dirs []string) error {
			mods, err := a.load(dirs)
			if err != nil {
				return err
			}
			options := explore.Options{Seed: seed.value, Runs: int(runs.value), Leave: leave}
			if options.Tree, err = chooseTree(mods.Library(), treeName); err != nil {
				return err
			}
			if sceneName != "" {
				if options.Scene, err = findNamed("--scene", sceneName, mods.Scene); err != nil {
					return err
				}
			}
			result, err := explore.Explore(command.Context(), mods, options)
			if _, misnamed := errors.AsType[explore.UnknownKeyError](err); misnamed {
				return fmt.Errorf("--leave: %w", err)
			} else if err != nil {
				return failure{err}
			}
			if err := a.print(describeExploration(options, result)); err != nil {
				return err
			}
			switch {
			case command.Context().Err() != nil:
				return failure{errInterrupted}
			case len(result.Findings) > 0 && result.Findings[0].Kind == explore.ScriptError:
				return errShown
			}
			return nil
		},
	}
	command.Flags().SortFlags = false
	command.Flags().Var(&treeName, "tree", "explore the tree `NAME` (default: the only tree, or \"main\")")
	command.Flags().Var(&sceneName, "scene", "drive the first actor with that tree in the scene `NAME`, once there is one")
	command.Flags().StringArrayVar(&leave, "leave", nil, "never write the key `KEY`; may be repeated")
	command.Flags().Var(&seed, "seed", "seed the search with `N`")
	command.Flags().Var(&runs, "runs", "try `N` sequences of key changes and messages")
	return command
}

func describeExploration(options explore.Options, result explore.Result) string {
	var out strings.Builder
	titles := [...]string{explore.ScriptError: "Script error", explore.Stuck: "Stuck", explore.Thrashing: "Thrashing"}
	for _, f := range result.Findings {
		fmt.Fprintf(&out, "%s: %s\n\n%s\n", titles[f.Kind], display.Escape(f.Text), f.Test)
	}
	if len(result.Unreached) > 0 && result.CutShort == 0 { // otherwise the lack of a world explains them
		out.WriteString("Never reached:\n")
		for _, gap := range result.Unreached {
			fmt.Fprintf(&out, "  %s\n", display.Escape(gap.String()))
		}
		out.WriteString("\n")
	}
	if result.CutShort > 0 {
		fmt.Fprintf(&out, "This tree needs a world, so %s ended early; give it one with --scene NAME.\n  %s\n\n",
			display.Count(result.CutShort, "run"), display.Escape(result.NeedsWorld))
	}
	runs := display.Count(result.Runs, "run")
	if result.Runs < options.Runs {
		runs += " of " + display.Number(options.Runs)
	}
	fmt.Fprintf(&out, "Explored %s in %s: %d of %s reached, %s.\n", display.Escape(options.Tree.String()), runs,
		result.Reached, display.Count(result.Nodes, "node"), display.Count(len(result.Findings), "finding"))
	return out.String()
}
