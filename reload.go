package btlua

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/fault"
)

// Reloaded tells what a reload did.
type Reloaded struct {
	// Files lists those that were changed, added or deleted, as faults name them.
	Files []string
	// Added and Deleted list those among them that are new, and that are gone.
	Added, Deleted []string
	// Scenes lists those among them that take effect only when a scene is next started.
	Scenes []string
	// LeftOut names the optional sources that are newly left out, or for other faults than
	// before. Their files are in none of the lists.
	LeftOut []string
	// Kept counts the running agents that go on from where they were, and Lost those
	// whose running node or tree is gone.
	Kept, Lost int
}

// String tells of the reload in one line.
func (r Reloaded) String() string {
	changed := slices.DeleteFunc(slices.Clone(r.Files), func(name string) bool {
		return slices.Contains(r.Added, name) || slices.Contains(r.Deleted, name)
	})
	lists := slices.Concat(listFiles("changed", changed), listFiles("added", r.Added), listFiles("deleted", r.Deleted), listFiles("left out", r.LeftOut))
	text := cmp.Or(strings.Join(lists, "; "), "no file has changed")
	text += fmt.Sprintf("; %d of %d agents kept their place", r.Kept, r.Kept+r.Lost)
	if len(r.Scenes) > 0 {
		text += "; an edited scene takes effect on restart"
	}
	return text
}

// listFiles gives one phrase, or none for no files.
func listFiles(verb string, files []string) []string {
	const maxListed = 8
	if len(files) == 0 {
		return nil
	}
	text := verb + ": " + strings.Join(files[:min(len(files), maxListed)], ", ")
	if len(files) > maxListed {
		text += fmt.Sprintf(" and %d more", len(files)-maxListed)
	}
	return []string{text}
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
	if loadErr == nil && (mods == nil || mods.library == nil) {
		loadErr = fault.New("bad-argument", "there are no mods to reload; give Reload the results of Mods.Reread, Mods.With or a load")
	}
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
	for _, left := range mods.leftOut {
		if !slices.ContainsFunc(old.leftOut, func(was LeftOut) bool { return was.Source == left.Source && was.cause() == left.cause() }) {
			r.LeftOut = append(r.LeftOut, left.Source)
			h.Emit(trace.Event{Kind: trace.Warning, Code: left.Faults[0].Code, Text: left.cause(), Hint: left.Faults[0].Hint})
		}
	}
	h.Emit(trace.Event{Kind: trace.Reload, OK: new(true), Text: r.String()})
	return r, nil
}

// swap is Reload without the event.
func (h *Host) swap(mods *Mods) (host.Moved, error) {
	old := h.mods
	moved, err := backend.Reload(h.Host, mods.library, func() { mods.scripts.Swap(old.scripts, h.Host, mods.library) }, func(to Context, memory any) any {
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
	before, after := filesByName(old), filesByName(now)
	ofScenes := map[string]bool{}
	for _, scene := range slices.Concat(old.scenes, now.scenes) {
		for _, patch := range scene.patches {
			ofScenes[patch] = true
		}
	}
	all := maps.Clone(before)
	maps.Copy(all, after)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		was, had := before[name]
		is, has := after[name]
		switch {
		case !had:
			r.Added = append(r.Added, name)
		case !has && slices.ContainsFunc(now.leftOut, func(l LeftOut) bool { return strings.HasPrefix(name, l.Source+"/") }):
			continue
		case !has:
			r.Deleted = append(r.Deleted, name)
		case bytes.Equal(was.Data, is.Data):
			continue
		}
		folder, _, _ := strings.Cut(strings.ToLower(all[name].Path), "/")
		if r.Files = append(r.Files, name); folder == "scenes" || folder == "maps" || ofScenes[name] {
			r.Scenes = append(r.Scenes, name)
		}
	}
	return r
}

func filesByName(mods *Mods) map[string]File {
	files := map[string]File{}
	for _, mod := range mods.List() {
		for _, f := range mod.Files {
			files[f.Shown] = f
		}
	}
	return files
}
