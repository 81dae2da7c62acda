package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/tools/internal/display"
)

func needMods(command *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("name the folder of a mod, as in: %s scripts/sentry", command.CommandPath())
	}
	return nil
}

// load loads mods, and writes their faults and warnings to standard error.
func (a *app) load(dirs []string) (*btlua.Mods, error) {
	mods, err := btlua.LoadDirs(dirs, a.options...)
	if faults, ok := errors.AsType[diag.List](err); ok {
		a.showFaults(faults)
		return nil, errShown
	}
	if err != nil {
		return nil, failure{err}
	}
	a.showFaults(mods.Warnings())
	return mods, nil
}

func (a *app) showFaults(faults diag.List) {
	for _, fault := range faults {
		style := display.Alarm
		if fault.Severity == diag.Warning {
			style = display.Yellow
		}
		fault.File, fault.Message = display.Escape(fault.File), display.Escape(fault.Message)
		fault.Severity = diag.Severity(a.stderr.colour.Paint(style, string(fault.Severity)))
		fmt.Fprintln(a.stderr, fault)
	}
}
