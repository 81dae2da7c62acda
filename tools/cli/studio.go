package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tools/internal/drive"
	"github.com/btlua/btlua/tools/internal/watch"
	"github.com/btlua/btlua/tools/studio"
)

const studioHelp = `Studio runs a scene or a tree in real time, as run would, and serves a page on
which to watch, question and edit it. It prints the page's address, and goes on
until Ctrl-C. After --frames, or at the end of --once, the run pauses for good.

Given a trace file, it shows that in place of a run. Name the trace's mods too,
to see the nodes' parameters and source lines.

It listens only on this machine unless --addr says otherwise. Any other address
needs a token, which is made up and printed as part of the page's address.`

const studioExamples = `  btlua studio scripts/heist --seed 3
  btlua studio scripts/sentry --agents 10000 --watch
  btlua studio night.jsonl scripts/sentry`

// studioTick is how often the run looks for due frames and waiting requests.
const studioTick = 5 * time.Millisecond

type studioFlags struct {
	runFlags
	addr   text
	paused bool
}

func (a *app) studioCommand() *cobra.Command {
	var f studioFlags
	command := &cobra.Command{
		Use:     "studio MOD... | TRACE [MOD...]",
		Short:   "Watch, question and edit a running tree in the browser",
		Long:    studioHelp,
		Example: studioExamples,
		Args:    needMods,
		RunE: func(command *cobra.Command, args []string) error {
			if err := cmp.Or(f.check(), checkAddress(string(f.addr))); err != nil {
				return err
			}
			if file, dirs := traceAmong(args); file != "" {
				return a.studioOfTrace(command, file, dirs, string(f.addr))
			}
			return a.studioOfRun(command.Context(), args, &f)
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.Var(&f.addr, "addr", "listen on `HOST:PORT` (default "+studioAddress+", or a free port if that is taken)")
	flags.BoolVar(&f.paused, "paused", false, "wait before the first frame")
	f.register(flags)
	flags.Lookup("frames").Usage = "pause for good after `N` frames"
	flags.BoolVar(&f.watch, "watch", false, "reload the mods when their files change")
	return command
}

func (a *app) studioOfRun(ctx context.Context, dirs []string, f *studioFlags) error {
	reloads := &reloader{faultsTo: a.stderr}
	var watchErr error
	if f.watch { // before loading, so that no change falls in between
		var watcher *watch.Watcher
		if watcher, watchErr = watch.Start(dirs); watchErr == nil {
			defer watcher.Close()
			reloads.changes = watcher.Changes
		}
	}
	mods, err := a.load(dirs)
	if err != nil {
		return err
	}
	if watchErr != nil {
		return failure{fmt.Errorf("cannot watch the mods: %w", watchErr)}
	}
	plan, err := f.plan(mods)
	if err != nil {
		return err
	}
	if !f.frames.given {
		plan.Frames = drive.MaxFrames
	}
	plan.Patient = true // an edit or a write may start its agents again
	a.warnOfLateWrites(plan)
	site, err := openSite(ctx, string(f.addr))
	if err != nil {
		return failure{err}
	}
	defer site.close()
	s := studio.New(studio.Options{Title: plan.Title(), Token: site.token, Paused: f.paused, KeepPause: true})
	run, err := drive.Start(ctx, mods, plan, s.HostOptions(f.hostOptions()))
	if err != nil {
		return failure{err}
	}
	if ctx, err = site.serve(ctx, s, a.stdout); err != nil {
		return failure{err}
	}
	if err := cmp.Or(runInStudio(ctx, s, run, reloads), site.fault()); err != nil {
		return failure{err}
	}
	return nil
}

var errStepped = errors.New("one frame has run")

func runInStudio(ctx context.Context, s *studio.Studio, run *drive.Run, reloads *reloader) error {
	ticker := time.NewTicker(studioTick)
	defer ticker.Stop()
	for last := time.Now(); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		reloads.show(reloads.reloadIfChanged(run.Host))
		elapsed := time.Since(last)
		last = last.Add(elapsed)
		for range s.Frames(run.Host, elapsed) {
			if _, err := run.Finish(ctx, func() error { return errStepped }); err != nil && !errors.Is(err, errStepped) {
				return err
			}
		}
	}
}

// traceAmong splits off the one argument that is a file, unless that is a mod's own.
func traceAmong(args []string) (file string, dirs []string) {
	for i, arg := range args {
		if info, err := os.Stat(arg); err == nil && !info.IsDir() && filepath.Ext(arg) != ".toml" || filepath.Ext(arg) == ".jsonl" {
			return arg, slices.Concat(args[:i], args[i+1:])
		}
	}
	return "", args
}

func (a *app) studioOfTrace(command *cobra.Command, name string, dirs []string, address string) (err error) {
	command.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Name != "addr" {
			err = fmt.Errorf("--%s is for a run, and %s is taken for a trace", flag.Name, name)
		}
	})
	var mods *btlua.Mods
	if err == nil && len(dirs) > 0 {
		mods, err = a.load(dirs)
	}
	if err != nil {
		return err
	}
	file, err := os.Open(name)
	if err != nil {
		return failure{err}
	}
	defer file.Close() //nolint:errcheck // it is only read
	site, err := openSite(command.Context(), address)
	if err != nil {
		return failure{err}
	}
	defer site.close()
	ctx := command.Context()
	handler, err := unlessInterrupted(ctx, func() (http.Handler, error) {
		return studio.OpenTrace(file, mods, studio.Options{Title: name, Token: site.token})
	})
	if err == nil {
		ctx, err = site.serve(ctx, handler, a.stdout)
	}
	if err == nil {
		<-ctx.Done()
		err = site.fault()
	}
	if err != nil {
		return failure{err}
	}
	return nil
}
