package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/arena"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/tools/internal/drive"
	"github.com/btlua/btlua/tools/internal/view"
	"github.com/spf13/pflag"
	"golang.org/x/term"
)

const minSpeed, maxSpeed = 0.01, 1000.0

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
	if within := value >= minSpeed && value <= maxSpeed; err != nil || !within {
		return fmt.Errorf("it takes a number from %g to %g", minSpeed, maxSpeed)
	}
	*s = speed(value)
	return nil
}

func (s *speed) String() string { return fmt.Sprint(float64(*s)) }
func (s *speed) Type() string   { return "number" }

// checkView refuses a view that cannot be shown, before any file is written.
func (a *app) checkView(plan drive.Plan, options btlua.Options, how outputFlags) error {
	switch {
	case !how.view.on && how.changes == nil && how.view.speed != 0:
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
		options.Logger = slog.New(slog.DiscardHandler) // the real host will tell of the same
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
	world, isArena := run.Host.World().(*arena.Arena)
	if !isArena {
		return ending, errNoArena
	}
	render := func(size view.Size) []string {
		size.Width-- // with the cursor on the last column, erasing the rest would take that too
		return view.Render(v.Picture(run, world), size, v.stdout.colour)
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

// quitKeys are q, Ctrl-C, Ctrl-D and Ctrl-\, which a raw terminal hands over as bytes.
const quitKeys = "qQ\x03\x04\x1c"

// takeKeyboard keeps what is typed from being echoed over the view, and calls quit
// on a key that asks for it. It returns what gives the keyboard back.
func takeKeyboard(quit func()) (release func()) {
	keyboard := int(os.Stdin.Fd())
	before, err := term.MakeRaw(keyboard)
	if err != nil {
		return func() {} // the input is no terminal, so Ctrl-C comes as a signal
	}
	go func() {
		typed := make([]byte, 64)
		for {
			n, err := os.Stdin.Read(typed)
			if err != nil || strings.ContainsAny(string(typed[:n]), quitKeys) {
				quit()
				return
			}
		}
	}()
	return func() { _ = term.Restore(keyboard, before) } // it fails only if the terminal is gone
}

// reloader puts what is saved into a running host.
type reloader struct {
	changes <-chan []string
	// faultsTo is where faults found at load go. It has no Writer under a view.
	faultsTo stream
}

// reloadIfChanged is for between frames. It returns the faults of a broken edit, or
// the new warnings of a good one.
func (r *reloader) reloadIfChanged(h *btlua.Host) diag.List {
	select {
	case <-r.changes:
	default:
		return nil
	}
	known := h.Mods().Warnings()
	mods, loadErr := h.Mods().Reread()
	if err := drive.Reload(h, mods, loadErr); err != nil {
		if faults, ok := errors.AsType[diag.List](err); ok {
			return faults
		}
		cause := fault.Of(err)
		return diag.List{{Severity: diag.Error, Code: cmp.Or(cause.Code, "go-error"), Message: cause.Text, Hint: cause.Hint}}
	}
	return slices.DeleteFunc(outsideCheck(h.Mods().Warnings()), func(f diag.Fault) bool {
		// Lines are not compared, since any edit moves the lines below it.
		return slices.ContainsFunc(known, func(old diag.Fault) bool { return old.File == f.File && old.Words() == f.Words() })
	})
}

func (r *reloader) show(faults diag.List) {
	if r.faultsTo.Writer != nil && len(faults) > 0 {
		_ = writeFaults(r.faultsTo, faults) // there is nowhere left to tell of a failure
	}
}

// inRealTime finishes a run at the pace of the clock.
func inRealTime(ctx context.Context, run *drive.Run, p pace, afterFrame func() error) (drive.Ending, error) {
	return run.Finish(ctx, func() error {
		p.stepped(time.Now())
		if err := afterFrame(); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Until(p.nextFrame)):
		}
		return nil
	})
}

const (
	redrawEvery = 50 * time.Millisecond
	// maxLag is how far behind a run may fall and still hurry to catch up.
	maxLag = 250 * time.Millisecond
)

// pace ties a run's frames and redraws to the clock. It is told the time, and
// never reads it.
type pace struct {
	// frame is the real time that one frame stands for.
	frame               time.Duration
	nextFrame, nextDraw time.Time
}

// stepped notes that a frame has run.
func (p *pace) stepped(now time.Time) {
	if p.nextFrame.IsZero() {
		p.nextFrame = now
	}
	if p.nextFrame = p.nextFrame.Add(p.frame); now.Sub(p.nextFrame) > maxLag {
		p.nextFrame = now.Add(-maxLag)
	}
}

// drawIsDue says yes once for each redraw.
func (p *pace) drawIsDue(now time.Time) bool {
	if now.Before(p.nextDraw) {
		return false
	}
	if p.nextDraw = p.nextDraw.Add(redrawEvery); p.nextDraw.Before(now) {
		p.nextDraw = now.Add(redrawEvery)
	}
	return true
}

// rest returns how long there is nothing to do, or false if the next frame is due.
func (p *pace) rest(now time.Time) (time.Duration, bool) {
	return min(p.nextFrame.Sub(now), p.nextDraw.Sub(now)), now.Before(p.nextFrame)
}
