package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/diag"
)

func needMods(command *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("name the folder of a mod, as in: %s scripts/sentry", command.CommandPath())
	}
	for _, arg := range args {
		if instead := argumentsFor(arg); instead != "" {
			if command.Flags().Lookup("tree") == nil {
				instead, _, _ = strings.Cut(instead, " --")
			}
			return fmt.Errorf("%s is a file, and a mod is a folder; write: %s %s", arg, command.CommandPath(), instead)
		}
	}
	return nil
}

// argumentsFor returns what runs a tree's or a scene's file, or "" for any other path.
func argumentsFor(file string) string {
	if info, err := os.Stat(file); err != nil || info.IsDir() || filepath.Ext(file) != ".toml" {
		return ""
	}
	flags := map[string]string{"trees": "--tree", "scenes": "--scene"}
	for dir := filepath.Dir(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if flag := flags[filepath.Base(dir)]; flag != "" {
			return filepath.Dir(dir) + " " + flag + " " + stemOf(file)
		}
	}
	return ""
}

// load loads mods, and writes their faults and warnings to standard error.
func (a *app) load(dirs []string) (*btlua.Mods, error) {
	mods, err := btlua.LoadDirs(dirs, a.options...)
	if faults, ok := errors.AsType[diag.List](err); ok {
		a.showFaults(pointToNeighbours(faults, dirs))
		return nil, errShown
	}
	if err != nil {
		return nil, failure{err}
	}
	a.showFaults(mods.Warnings())
	return mods, nil
}

func (a *app) showFaults(faults diag.List) {
	_ = writeFaults(a.stderr, faults) // there is nowhere left to tell of a failure
}
