package cli

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/tools/internal/display"
)

const checkHelp = `Check loads mods, runs no tree, and lists every fault with its place.

With --json it prints only an array of {file, line, column, severity, message},
in which a line or a column of 0 is unknown.

The exit status is 1 if there is an error, 2 for wrong usage, and otherwise 0,
even with warnings.`

func (a *app) checkCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "check MOD...",
		Short:   "List the errors and warnings of mods",
		Long:    checkHelp,
		Example: "  btlua check scripts/sentry\n  btlua check scripts/sentry --json",
		Args:    needMods,
		RunE:    func(_ *cobra.Command, dirs []string) error { return a.check(dirs, asJSON) },
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the faults as JSON")
	return command
}

func (a *app) check(dirs []string, asJSON bool) error {
	mods, err := btlua.LoadDirs(dirs, a.options...)
	faults, refused := errors.AsType[diag.List](err)
	switch {
	case err == nil:
		faults = mods.Warnings()
	case !refused:
		return failure{err}
	default:
		faults = pointToNeighbours(faults, dirs)
	}
	if asJSON {
		encoder := json.NewEncoder(a.stdout)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(append(diag.List{}, faults...)) // nil would give null
	} else if err = writeFaults(a.stdout, faults); err == nil {
		_, err = fmt.Fprintln(a.stdout, checkSummary(mods, faults))
	}
	switch {
	case err != nil:
		return failure{cannotWrite("the output", err)}
	case refused:
		return errShown
	}
	return nil
}

// checkSummary is given no mods if they did not load.
func checkSummary(mods *btlua.Mods, faults diag.List) string {
	counts := map[diag.Severity]int{}
	for _, fault := range faults {
		counts[fault.Severity]++
	}
	summary := display.Count(counts[diag.Error], "error") + ", " + display.Count(counts[diag.Warning], "warning")
	if mods != nil {
		summary += " in " + display.Count(len(mods.Library().Trees()), "tree")
	}
	return summary + "."
}
