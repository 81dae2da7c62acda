package btlua

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
)

// Reloaded tells what a reload did.
type Reloaded struct {
	// Files lists those that were changed, added or deleted, as faults name them.
	Files []string
	// Scenes lists those among them that take effect only when a scene is next started.
	Scenes []string
	// Kept counts the running agents that go on from where they were, and Lost those
	// whose running node or tree is gone.
	Kept, Lost int
}

// String tells of the reload in one line.
func (r Reloaded) String() string {
	const most = 8
	text := "no file has changed"
	if len(r.Files) > 0 {
		text = "changed: " + strings.Join(r.Files[:min(len(r.Files), most)], ", ")
	}
	if len(r.Files) > most {
		text += fmt.Sprintf(" and %d more", len(r.Files)-most)
	}
	text += fmt.Sprintf("; %d of %d agents kept their place", r.Kept, r.Kept+r.Lost)
	if len(r.Scenes) > 0 {
		text += "; an edited scene takes effect on restart"
	}
	return text
}

// Reload puts other mods in the place of the host's, between frames, and writes a
// reload event. Keys, self, bt.shared and timers are kept, and a running node whose
// path and type are unchanged goes on with its new parameters and callbacks.
//
// It takes the results of [Mods.Reread] or [Mods.With] as they come. Given an error
// it changes nothing, writes an event that says so, and returns that error:
//
//	h.Reload(h.Mods().Reread())
func (h *Host) Reload(mods *Mods, loadErr error) (Reloaded, error) {
	if loadErr != nil {
		h.Emit(trace.Event{Kind: trace.Reload, OK: new(false), Text: loadErr.Error()})
		return Reloaded{}, loadErr
	}
	old := h.mods
	moved, err := h.swap(mods)
	if err != nil {
		return Reloaded{}, err
	}
	r := changesBetween(old, mods)
	r.Kept, r.Lost = moved.Kept, moved.Lost
	h.Emit(trace.Event{Kind: trace.Reload, OK: new(true), Text: r.String()})
	return r, nil
}

// swap is Reload without the event.
func (h *Host) swap(mods *Mods) (host.Moved, error) {
	old := h.mods
	moved, err := h.Host.Reload(mods.library, func() { mods.scripts.Swap(old.scripts, h.Host) }, func(to Context, memory any) any {
		if mods.scripts.Rebind(to, memory) || to == (Context{}) {
			return memory
		}
		return rebindMemory(to, memory)
	})
	if err != nil {
		return moved, fmt.Errorf("cannot reload: %w", err)
	}
	h.mods = mods
	if h.recorder != nil {
		h.recorder.reloaded(h.Frame(), old, mods)
	}
	return moved, nil
}

func changesBetween(old, now *Mods) (r Reloaded) {
	differing := map[string]File{}
	for _, mods := range []*Mods{old, now} {
		for _, mod := range mods.List() {
			for _, f := range mod.Files {
				if was, known := differing[f.Shown]; known && bytes.Equal(was.Data, f.Data) {
					delete(differing, f.Shown)
				} else {
					differing[f.Shown] = f
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(differing)) {
		folder, _, _ := strings.Cut(strings.ToLower(differing[name].Path), "/")
		if r.Files = append(r.Files, name); folder == "scenes" || folder == "maps" {
			r.Scenes = append(r.Scenes, name)
		}
	}
	return r
}
