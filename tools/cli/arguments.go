package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/tools/internal/drive"
	"github.com/btlua/btlua/tools/internal/watch"
	"github.com/spf13/cobra"
)

// chooseTree finds the tree that --tree names or, without that flag, the default one.
func chooseTree(library *host.Library, name text) (*host.Tree, error) {
	if name == "" {
		return drive.DefaultTree(library)
	}
	return findNamed("--tree", name, func(name string) (*host.Tree, error) { return library.Tree("", name) })
}

// findNamed looks a flag's value up, and recognises a file that was given for a name.
func findNamed[T any](flag string, name text, find func(string) (T, error)) (T, error) {
	found, err := find(string(name))
	if stem := stemOf(string(name)); err != nil && stem != string(name) {
		if _, stemErr := find(stem); stemErr == nil {
			err = fmt.Errorf("%s takes a name, not a file; write: %s %s", flag, flag, stem)
		}
	}
	return found, err
}

func stemOf(file string) string { return strings.TrimSuffix(filepath.Base(file), ".toml") }

// number is a flag that takes a decimal whole number within bounds.
type number struct {
	value, min, max uint64
	given           bool
}

func (n *number) Set(s string) error {
	value, err := strconv.ParseUint(s, 10, 64)
	if err != nil || value < n.min || value > n.max {
		return fmt.Errorf("it takes a whole number from %d to %d", n.min, n.max)
	}
	n.value, n.given = value, true
	return nil
}

func (n *number) String() string { return strconv.FormatUint(n.value, 10) }
func (n *number) Type() string   { return "number" }

// text is a flag that refuses "", which is what an unset shell variable gives.
type text string

func (t *text) Set(s string) error {
	if *t = text(s); s == "" {
		return errors.New("it cannot be empty")
	}
	if strings.HasPrefix(s, "--") {
		return errors.New("that is the next flag; this one needs a value")
	}
	return nil
}

func (t *text) String() string { return string(*t) }
func (t *text) Type() string   { return "string" }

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
	_ = writeFaults(a.stderr, outsideCheck(faults)) // there is nowhere left to tell of a failure
}

// loadAndWatch is load that, if asked, also watches the mods until ctx ends. changes is nil otherwise.
func (a *app) loadAndWatch(ctx context.Context, dirs []string, watching bool) (mods *btlua.Mods, changes <-chan []string, err error) {
	var watchErr error
	if watching { // before loading, so that no change falls in between
		var watcher *watch.Watcher
		if watcher, watchErr = watch.Start(dirs, a.warnUnwatched); watchErr == nil {
			context.AfterFunc(ctx, watcher.Close)
			changes = watcher.Changes
		}
	}
	if mods, err = a.load(dirs); err == nil && watchErr != nil {
		err = failure{fmt.Errorf("cannot watch the mods: %w", watchErr)}
	}
	return mods, changes, err
}
