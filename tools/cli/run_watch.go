package cli

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/tools/internal/drive"
)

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
		return diag.List{{Severity: diag.Error, Message: err.Error()}}
	}
	return slices.DeleteFunc(h.Mods().Warnings(), func(f diag.Fault) bool {
		// By text alone, since any edit moves the lines below it.
		return slices.ContainsFunc(known, func(old diag.Fault) bool { return old.File == f.File && old.Message == f.Message })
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
