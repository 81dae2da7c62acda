package cli

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/btlua/btlua/tools/internal/reference"
)

const nodesHelp = `Nodes describes every node type and query step with its parameters: those that
are built in, and those that the mods define. A last argument that is not a
folder is the NAME of the one to describe.`

const nodesExamples = `  btlua nodes
  btlua nodes MoveTo
  btlua nodes scripts/sentry Startled`

func (a *app) nodesCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "nodes [MOD...] [NAME]",
		Short:             "Describe the node types, built in or scripted",
		Long:              nodesHelp,
		Example:           nodesExamples,
		ValidArgsFunction: a.completeNodeNames,
		RunE: func(_ *cobra.Command, args []string) error {
			dirs, name := args, ""
			named := len(args) > 0 && !isPath(args[len(args)-1])
			if named {
				dirs, name = args[:len(args)-1], args[len(args)-1]
			}
			mods, err := a.load(dirs)
			if err != nil {
				return err
			}
			entries := reference.Of(mods)
			if named {
				if entries, err = reference.Find(entries, name); err != nil {
					return err
				}
			}
			return a.print(reference.Text(entries, a.stdout.colour))
		},
	}
}

// isPath tells whether an argument is a folder, or was clearly meant to be one.
func isPath(arg string) bool {
	info, err := os.Stat(arg)
	return err == nil && info.IsDir() || strings.ContainsAny(arg, `/\`)
}
