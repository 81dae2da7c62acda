package btlua

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/recording"
	"github.com/btlua/btlua/internal/savefile"
	"github.com/btlua/btlua/internal/seam"
)

// Beginning says how a host is made: from a save, from a scene, or else empty.
type Beginning struct {
	// SceneOptions has the host's Options. Its Once and Keys are only for Scene.
	SceneOptions
	Scene *Scene
	// Save is what [Host.Save] wrote.
	Save []byte
}

// Begin makes a host with [Mods.Restore], [Scene.Start] or [Mods.NewHost].
func (m *Mods) Begin(b Beginning) (*Host, error) {
	switch {
	case b.Save != nil:
		return m.Restore(bytes.NewReader(b.Save), b.Options)
	case b.Scene == nil:
		return m.NewHost(b.Options)
	case b.Scene.mods != m:
		return nil, fmt.Errorf("the scene %q is not from these mods", b.Scene.Name)
	}
	return b.Scene.Start(b.SceneOptions)
}

// SceneName returns the full name of the scene that made the host, or that made the
// one from which it was restored. It is empty if none did.
func (h *Host) SceneName() string { return h.scene }

// Record is [Mods.Begin] for a host that keeps what [Host.WriteRecording] needs: all
// that is done to it from outside, and a digest of its trace. It traces every agent,
// whatever Options.Traced says.
//
// What a game does to its own world is not recorded.
func (m *Mods) Record(b Beginning) (*Host, error) {
	r, tell := &recorder{kept: map[recording.Place]bool{}}, b.Trace
	b.Traced, b.Trace = nil, func(e *trace.Event) {
		if r.log.Event(e); tell != nil {
			tell(e)
		}
	}
	h, err := m.Begin(b)
	if err != nil {
		return nil, err
	}
	r.header = recording.Header{
		Hz: h.Hz(), Seed: h.Seed(), WorkPerFrame: b.WorkPerFrame, First: h.Frame(),
		Scene: h.scene, Once: b.Once, Keys: slices.Clone(b.Keys), Save: slices.Clone(b.Save),
	}
	for _, mod := range m.mods {
		r.header.Files = append(r.header.Files, recording.Fingerprints(mod.Name, mod.Mod)...)
	}
	r.log.Begin(h.Frame())
	engine.Tap(h.Host, func(in seam.Input[host.KeyValue], inFrame bool) { r.log.Input(h.Frame(), in, inFrame) })
	h.recorder = r
	return h, nil
}

// WriteRecording writes the run so far, between frames, for a host that [Mods.Record]
// made. The recording goes on.
func (h *Host) WriteRecording(w io.Writer) error {
	if h.recorder == nil {
		return errors.New("the host is not being recorded; make it with Mods.Record")
	}
	frames, err := h.recorder.log.Frames()
	if err != nil {
		return fmt.Errorf("cannot record: %w", err)
	}
	h.recorder.header.Last = h.Frame()
	return recording.Write(w, h.recorder.header, frames)
}

// WriteRecordingFile is WriteRecording to a file, which is replaced whole or not at all.
func (h *Host) WriteRecordingFile(path string) error {
	return savefile.Replace(path, h.WriteRecording)
}

type recorder struct {
	header recording.Header
	log    recording.Log
	// kept marks the files whose originals are in the header.
	kept map[recording.Place]bool
}

func (r *recorder) reloaded(frame int64, old, now *Mods) {
	before := old.files()
	changes := before.ChangesTo(now.files())
	for _, v := range changes {
		if !r.kept[v.Place] {
			r.kept[v.Place] = true
			r.header.Originals = append(r.header.Originals, before.At(v.Place))
		}
	}
	r.log.Reload(frame, changes)
}

func (m *Mods) files() recording.Files {
	files := recording.Files{}
	for _, mod := range m.mods {
		files.Add(mod.Folder, mod.Prefix, mod.Files)
	}
	return files
}
