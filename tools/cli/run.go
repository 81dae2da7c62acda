package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tools/internal/display"
	"github.com/btlua/btlua/tools/internal/drive"
	"github.com/btlua/btlua/tools/internal/watch"
)

const runHelp = `Run loads mods, runs a scene or a tree in simulated time, and tells what the
agents do. With neither --scene nor --tree it runs the only scene or the one
called "main"; failing that, a tree by the same rule.

--set writes its key before that frame or, without @FRAME, before the tree
starts. The value is TOML, or bare text for a string, an enum or an actor's
name. Text that ends in @ and digits needs TOML's quotes.

--view shows a scene's map live, with what each agent is doing; q or Ctrl-C ends it.

--watch reloads each file as it is saved. A broken edit is shown, and the old
version runs on. --save and --record write their files as the run ends, also
after Ctrl-C or when the terminal is closed. With --restore, --frames counts
from the saved frame.

With --trace FILE only problems and a summary are printed. With --trace - the
trace alone goes to standard output, and problems go to standard error.

The exit status is 0 if all went well, 1 if a mod did not load, a script raised
an error or output could not be written, and 2 for wrong usage.`

const runExamples = `  btlua run scripts/heist --seed 3
  btlua run scripts/heist --view --speed 2
  btlua run scripts/heist --view --watch
  btlua run scripts/heist --frames 600 --save heist.sav
  btlua run scripts/heist --restore heist.sav --frames 600
  btlua run scripts/sentry --set noise=9@120 --frames 600
  btlua run scripts/sentry --agents 1000 --trace night.jsonl`

func (a *app) runCommand() *cobra.Command {
	var what runFlags
	var how outputFlags
	command := &cobra.Command{
		Use:     "run MOD...",
		Short:   "Run a mod's scene or tree and tell what its agents do",
		Long:    runHelp,
		Example: runExamples,
		Args:    needMods,
		RunE: func(command *cobra.Command, dirs []string) error {
			if err := cmp.Or(what.check(), how.keep.check(what.restore, how.traceTarget())); err != nil {
				return err
			}
			var watchErr error
			if what.watch { // before loading, so that no change falls in between
				if how.watcher, watchErr = watch.Start(dirs); watchErr == nil {
					defer how.watcher.Close()
				}
			}
			mods, err := a.load(dirs)
			if err != nil {
				return err
			}
			if watchErr != nil {
				return failure{fmt.Errorf("cannot watch the mods: %w", watchErr)}
			}
			plan, err := what.plan(mods)
			if err != nil {
				return err
			}
			if err := a.checkView(plan, what.hostOptions(), how); err != nil {
				return err
			}
			plan.Record = how.keep.record != ""
			a.warnOfLateWrites(plan)
			if err := a.run(command.Context(), mods, plan, what.hostOptions(), how); err != nil {
				return failure{err}
			}
			return nil
		},
	}
	command.Flags().SortFlags = false
	what.register(command.Flags())
	command.Flags().BoolVar(&what.watch, "watch", false, "run in real time, with no end unless --frames is given, and reload what is saved")
	how.keep.register(command.Flags())
	how.register(command.Flags())
	return command
}

func (a *app) warnOfLateWrites(plan drive.Plan) {
	for _, w := range plan.Writes {
		if w.Frame > plan.Frames {
			fmt.Fprintf(a.stderr, "btlua: warning: --set never writes %s: frame %d is after the last, %d\n",
				display.Escape(w.Key), w.Frame, plan.Frames)
		} else if w.Frame > 0 && w.Frame <= plan.Past.Frame {
			fmt.Fprintf(a.stderr, "btlua: warning: --set never writes %s: frame %d has passed, since the save was made after frame %d\n",
				display.Escape(w.Key), w.Frame, plan.Past.Frame)
		}
	}
}

func (a *app) run(ctx context.Context, mods *btlua.Mods, plan drive.Plan, options btlua.Options, how outputFlags) (err error) {
	out, err := a.openOutput(plan, options, how)
	if err != nil {
		return err
	}
	var keepErr error // no other failure may hide that a file was not written
	defer func() { err = both(keepErr, cmp.Or(out.close(), err)) }()

	run, err := drive.Start(ctx, mods, plan, out.listen(options))
	if err != nil {
		return err
	}
	h := run.Host
	out.account.Begin(run)
	ending, err := out.follow(ctx, run)
	keepErr = how.keep.keep(h) // even if the output has failed, the state is sound
	out.account.CatchUp()
	if err != nil {
		return err
	}
	if err := cmp.Or(out.summarise(ending), out.writeProfile(h), run.Difference()); err != nil {
		return err
	}
	if plan.Past.Recording != nil && ending == drive.Interrupted {
		return errors.New("the replay was interrupted; it had matched until then")
	}
	if h.Errors() > 0 {
		return errShown
	}
	return nil
}
