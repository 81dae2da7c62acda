package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/btlua/btlua/tools/internal/graph"
)

const graphHelp = `Graph draws a tree on standard output, with its decorators, its services and
the parameters that it gives. The numbers are the execution order: a lower
number is a higher priority. What a patch or an extension added or set is
marked with its mod.`

const graphExamples = `  btlua graph scripts/sentry
  btlua graph scripts/heist --tree guard --format svg > guard.svg`

func (a *app) graphCommand() *cobra.Command {
	var treeName text
	formatName := text(graph.Formats[0].Name)
	var formats []string
	for _, format := range graph.Formats {
		formats = append(formats, format.Name)
	}
	command := &cobra.Command{
		Use:     "graph MOD...",
		Short:   "Draw a tree as text, Mermaid, Graphviz dot or SVG",
		Long:    graphHelp,
		Example: graphExamples,
		Args:    needMods,
		RunE: func(_ *cobra.Command, dirs []string) error {
			format := slices.Index(formats, string(formatName))
			if format < 0 {
				return fmt.Errorf("--format takes one of %s, not %.80q", strings.Join(formats, ", "), formatName)
			}
			mods, err := a.load(dirs)
			if err != nil {
				return err
			}
			tree, err := chooseTree(mods.Library(), treeName)
			if err != nil {
				return err
			}
			return a.print(graph.Formats[format].Draw(mods, tree))
		},
	}
	command.Flags().SortFlags = false
	command.Flags().Var(&treeName, "tree", "draw the tree `NAME` (default: the only tree, or \"main\")")
	command.Flags().Var(&formatName, "format", "the `FORMAT`: "+strings.Join(formats, ", "))
	completeFlag(command, "format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	return command
}
