package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/tools/internal/display"
	"github.com/btlua/btlua/tools/internal/drive"
	"github.com/btlua/btlua/tools/studio"
)

// studioTick is how often the run looks for due frames and waiting requests.
const studioTick = 5 * time.Millisecond

// studioRun is the game that the command plays for its studio.
type studioRun struct {
	app    *app
	flags  studioFlags
	studio *studio.Studio
	plan   drive.Plan
	run    *drive.Run
}

func (f *studioFlags) planForStudio(mods *btlua.Mods) (drive.Plan, error) {
	plan, err := f.plan(mods)
	if !f.frames.given {
		plan.Frames = drive.MaxFrames
	}
	plan.KeepRunning = true // an edit or a write may start its agents again
	return plan, err
}

var errStepped = errors.New("one frame has run")

func (r *studioRun) loop(ctx context.Context, reloads *reloader) error {
	ticker := time.NewTicker(studioTick)
	defer ticker.Stop()
	for last := time.Now(); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		reloads.show(reloads.reloadIfChanged(r.run.Host))
		elapsed := time.Since(last)
		last = last.Add(elapsed)
		for range r.studio.Frames(r.run.Host, elapsed) {
			if _, err := r.run.Finish(ctx, func() error { return errStepped }); err != nil && !errors.Is(err, errStepped) {
				return err
			}
		}
	}
}

func (r *studioRun) ended() string {
	switch h := r.run.Host; {
	case r.plan.Once && h.Running() == 0:
		return "Every agent has stopped, and --once runs each tree a single time."
	case h.Frame() < r.plan.Frames:
		return ""
	case r.flags.frames.given:
		return fmt.Sprintf("The run has had the %s that --frames allows.", display.Count(int(r.plan.Frames-r.plan.Origin.Frame), "frame"))
	}
	return fmt.Sprintf("The run has had %d frames, which is the limit.", drive.MaxFrames)
}

// restart begins the run anew, with the mods as they are on disk.
func (r *studioRun) restart(ctx context.Context) (*btlua.Host, error) {
	mods, err := r.run.Host.Mods().Reread()
	if err != nil {
		return nil, err
	}
	flags := r.flags
	switch { // what ran is chosen again, even if the mods would now have another default
	case flags.restore != "":
	case r.plan.Tree != nil:
		flags.tree = text(successor(r.plan.Tree.String(), r.run.Host.Library(), mods.Library()))
	case r.plan.Scene != nil:
		if _, err := mods.Scene(r.plan.Scene.String()); err == nil {
			flags.scene = text(r.plan.Scene.String())
		}
	}
	plan, err := flags.planForStudio(mods)
	if err != nil {
		return nil, err
	}
	run, err := drive.Start(ctx, mods, plan, r.studio.HostOptions(flags.hostOptions()))
	if err != nil {
		return nil, err
	}
	r.plan, r.run = plan, run
	r.app.showFaults(mods.Warnings())
	r.studio.SetTitle(plan.Title())
	return run.Host, nil
}

// successor returns a tree's name or, if that is gone and just one tree is new, the new one's.
func successor(name string, before, after *host.Library) string {
	has := func(l *host.Library, name string) bool {
		return slices.ContainsFunc(l.Trees(), func(t *host.Tree) bool { return t.String() == name })
	}
	if has(after, name) {
		return name
	}
	fresh := slices.DeleteFunc(slices.Clone(after.Trees()), func(t *host.Tree) bool { return has(before, t.String()) })
	if len(fresh) == 1 {
		return fresh[0].String()
	}
	return name
}
