package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/tools/internal/display"
	"github.com/btlua/btlua/tools/internal/drive"
)

const runHelp = `Run loads mods, runs a scene or a tree in simulated time, and tells what the
agents do. With neither --scene nor --tree it runs the only scene or the one
called "main"; failing that, a tree by the same rule.

--set writes its key before that frame or, without @FRAME, before the tree
starts. The value is TOML, or bare text for a string, an enum or an actor's
name. Text that ends in @ and digits needs TOML's quotes.

The first few agents are followed, or those that --agent names. Rows that repeat
are folded into one, unless --verbose is given.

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
  btlua run scripts/colony --agent Morag --agent Thug1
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
			if err := cmp.Or(what.check(), how.files.check(what.restore, how.traceTarget())); err != nil {
				return err
			}
			mods, changes, err := a.loadAndWatch(command.Context(), dirs, what.watch)
			if err != nil {
				return err
			}
			how.changes = changes
			plan, err := what.plan(mods)
			if err != nil {
				return err
			}
			if err := a.checkView(plan, what.hostOptions(), how); err != nil {
				return err
			}
			plan.Record = how.files.record != ""
			a.warnOfLateWrites(plan)
			return failed(a.run(command.Context(), mods, plan, what.hostOptions(), how))
		},
	}
	command.Flags().SortFlags = false
	what.register(command.Flags())
	command.Flags().BoolVar(&what.watch, "watch", false, "run in real time, with no end unless --frames is given, and reload what is saved")
	how.files.register(command.Flags())
	how.register(command.Flags())
	return command
}

func (a *app) warnOfLateWrites(plan drive.Plan) {
	for _, w := range plan.Writes {
		if w.Frame > plan.Frames {
			fmt.Fprintf(a.stderr, "btlua: warning: --set never writes %s: frame %d is after the last, %d\n",
				display.Escape(w.Key), w.Frame, plan.Frames)
		} else if w.Frame > 0 && w.Frame <= plan.Origin.Frame {
			fmt.Fprintf(a.stderr, "btlua: warning: --set never writes %s: frame %d has passed, since the save was made after frame %d\n",
				display.Escape(w.Key), w.Frame, plan.Origin.Frame)
		}
	}
}

func (a *app) run(ctx context.Context, mods *btlua.Mods, plan drive.Plan, options btlua.Options, how outputFlags) (err error) {
	out, err := a.openOutput(plan, options, how)
	if err != nil {
		return err
	}
	var writeErr error // no other failure may hide that a file was not written
	defer func() { err = both(writeErr, cmp.Or(out.close(), err)) }()

	run, err := drive.Start(ctx, mods, plan, out.listen(options))
	if err != nil {
		return err
	}
	h := run.Host
	out.begin(run)
	ending, err := out.follow(ctx, run)
	writeErr = how.files.write(h) // even if the output has failed, the state is sound
	out.catchUp()
	if err != nil {
		return err
	}
	err = cmp.Or(out.summarise(ending), out.writeProfile(h), out.flush(), run.Difference())
	if out.chosen != nil {
		out.chosen.warnOfMissing(out.progress.above(a.stderr))
	}
	if err != nil {
		return err
	}
	if plan.Origin.Recording != nil && ending == drive.Interrupted {
		return errors.New("the replay was interrupted; it had matched until then")
	}
	if h.Errors() > 0 {
		return errShown
	}
	return nil
}

const defaultSeconds = 60

// runFlags says what to run.
type runFlags struct {
	scene, tree, restore     text
	agents, hz, frames, seed number
	once, watch              bool
	sets                     []string
}

func (f *runFlags) register(flags *pflag.FlagSet) {
	f.agents = number{value: 1, min: 1, max: drive.MaxAgents}
	f.hz = number{value: 60, min: 1, max: ast.MaxHz}
	f.frames = number{max: drive.MaxFrames}
	f.seed = number{value: 1, max: math.MaxUint64}

	flags.Var(&f.scene, "scene", "run the scene `NAME`")
	flags.Var(&f.tree, "tree", "run the tree `NAME`, without a world")
	flags.Var(&f.agents, "agents", fmt.Sprintf("run `N` agents on the tree, at most %d", drive.MaxAgents))
	flags.Var(&f.hz, "hz", fmt.Sprintf("`N` frames a second, at most %d", ast.MaxHz))
	flags.Var(&f.frames, "frames", fmt.Sprintf("end after `N` frames, at most %d (default: a simulated minute)", drive.MaxFrames))
	flags.Var(&f.seed, "seed", "seed the random streams with `N`")
	flags.BoolVar(&f.once, "once", false, "run each tree a single time; end when every agent has stopped")
	flags.StringArrayVar(&f.sets, "set", nil, "write a key of every agent that has it, as `KEY=VALUE[@FRAME]`; may be repeated")
	flags.Var(&f.restore, "restore", "go on from the save in `FILE`")
}

func (f *runFlags) hostOptions() btlua.Options {
	return btlua.Options{Hz: int(f.hz.value), Seed: f.seed.value}
}

// check refuses flags that are wrong whatever the mods hold.
func (f *runFlags) check() error {
	switch {
	case f.scene != "" && f.tree != "":
		return errors.New("give --scene or --tree, not both: a scene names its own trees")
	case f.scene != "" && f.agents.given:
		return errors.New("--agents goes with --tree: a scene has its own agents")
	}
	return nil
}

// plan checks the flags against the mods.
func (f *runFlags) plan(mods *btlua.Mods) (plan drive.Plan, err error) {
	if f.restore != "" {
		return f.planRestore(mods)
	}
	plan.Agents = int(f.agents.value)
	f.setLength(&plan)
	switch {
	case f.scene != "":
		plan.Scene, err = findNamed("--scene", f.scene, mods.Scene)
	case f.tree != "":
		plan.Tree, err = chooseTree(mods.Library(), f.tree)
	default:
		plan.Scene, plan.Tree, err = drive.Default(mods)
	}
	if plan.Scene != nil && f.agents.given {
		err = fmt.Errorf("--agents needs --tree here: without it the scene %q runs, which has its own agents", plan.Scene.Name)
	}
	if err != nil || len(f.sets) == 0 {
		return plan, err
	}
	target, err := drive.TargetOf(plan, f.hostOptions())
	if err != nil {
		return plan, failure{err}
	}
	if plan.Writes, err = target.ParseWrites(f.sets); err != nil {
		return plan, fmt.Errorf("--set %w", err)
	}
	return plan, nil
}

// setLength says when the run ends.
func (f *runFlags) setLength(plan *drive.Plan) {
	frames := int64(f.frames.value)
	plan.Once, plan.KeepRunning, plan.Endless = f.once, f.watch, f.watch && !f.frames.given
	if plan.Endless {
		frames = drive.MaxFrames
	} else if !f.frames.given {
		frames = defaultSeconds * int64(f.hz.value)
	}
	plan.Frames = plan.Origin.Frame + frames
}
