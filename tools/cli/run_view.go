package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/pflag"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/internal/arena"
	"github.com/btlua/btlua/tools/internal/drive"
	"github.com/btlua/btlua/tools/internal/view"
)

const slowest, fastest = 0.01, 1000.0

var errNoArena = errors.New("--view draws the built-in arena, and this scene has a world of the game's own")

// viewFlags says whether to watch a run, and how fast.
type viewFlags struct {
	on    bool
	speed speed
}

func (f *viewFlags) register(flags *pflag.FlagSet) {
	flags.BoolVar(&f.on, "view", false, "watch the scene's map on the terminal, in real time")
	flags.Var(&f.speed, "speed", "go `N` times as fast as real time in a run that keeps to it, such as 4 or 0.5")
}

func (f viewFlags) pace(hz int) pace {
	return pace{frame: time.Duration(float64(time.Second) / (float64(hz) * cmp.Or(float64(f.speed), 1)))}
}

// speed is a flag that is 0 until it is given.
type speed float64

func (s *speed) Set(text string) error {
	value, err := strconv.ParseFloat(text, 64)
	if within := value >= slowest && value <= fastest; err != nil || !within {
		return fmt.Errorf("it takes a number from %g to %g", slowest, fastest)
	}
	*s = speed(value)
	return nil
}

func (s *speed) String() string { return fmt.Sprint(float64(*s)) }
func (s *speed) Type() string   { return "number" }

// checkView refuses a view that cannot be shown, before any file is written.
func (a *app) checkView(plan drive.Plan, options btlua.Options, how outputFlags) error {
	switch {
	case !how.view.on && how.watcher == nil && how.view.speed != 0:
		return errors.New("--speed goes with --view or --watch; other runs go as fast as they can")
	case !how.view.on:
		return nil
	case how.trace == "-":
		return errors.New("--view and --trace - both need standard output; give --trace a file")
	case !plan.HasScene() && plan.Tree == nil:
		return errors.New("--view needs a scene, and this run was made without one")
	case !plan.HasScene():
		return fmt.Errorf("--view needs a scene, from scenes/NAME.toml; the tree %q alone has no map to show", plan.Tree.Name)
	}
	if plan.Scene != nil && plan.Scene.Mod == "" { // only a game's scene can have another world
		trial, err := plan.Scene.Start(btlua.SceneOptions{Options: options})
		if err != nil {
			return failure{err}
		}
		if _, isArena := trial.World().(*arena.Arena); !isArena {
			return errNoArena
		}
	}
	if !a.stdout.terminal {
		return errors.New("--view needs a terminal as standard output; leave it out for an account in words")
	}
	return nil
}

// liveView shows a run as it goes.
type liveView struct {
	view.Watcher
	stdout stream
	pace   pace
	// held is the account, kept back until the terminal has its own screen again.
	held bytes.Buffer
}

func (a *app) newLiveView(plan drive.Plan, hz int, flags viewFlags) *liveView {
	v := &liveView{stdout: a.stdout}
	v.Title, v.Speed = plan.Title(), cmp.Or(float64(flags.speed), 1)
	v.pace = flags.pace(hz)
	return v
}

// watch finishes a run in real time, and leaves its last picture with the account.
func (v *liveView) watch(ctx context.Context, run *drive.Run, afterFrame func() error) (ending drive.Ending, err error) {
	ground, isArena := run.Host.World().(*arena.Arena)
	if !isArena {
		return ending, errNoArena
	}
	render := func(size view.Size) []string {
		size.Width-- // with the cursor on the last column, erasing the rest would take that too
		return view.Render(v.Picture(run, ground), size, v.stdout.colour)
	}
	ctx, quit := context.WithCancel(ctx)
	defer quit()
	defer takeKeyboard(quit)()
	screen := view.Screen{To: v.stdout}
	defer func() {
		err = cmp.Or(err, cannotWrite("the view", screen.Close()))
		if err == nil {
			last := render(v.stdout.size())
			for _, line := range append(last, "") {
				fmt.Fprint(v.stdout, line, "\r\n") // the keyboard is still raw
			}
		}
	}()

	return run.Finish(ctx, func() error {
		v.pace.stepped(time.Now())
		for ctx.Err() == nil {
			if v.pace.drawIsDue(time.Now()) {
				size := v.stdout.size()
				if err := screen.Show(render(size), size); err != nil {
					return cannotWrite("the view", err)
				}
			}
			rest, early := v.pace.rest(time.Now())
			if !early {
				break
			}
			time.Sleep(rest)
		}
		return afterFrame()
	})
}
