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
	"github.com/btlua/btlua/internal/wire"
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
func (Backend) Begin(m *Mods, b Beginning) (*Host, error) {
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
// What a game does to its own world is not recorded. A recording that reaches a limit,
// or meets an input that it cannot hold, ends with the frame before. A warning in the
// trace says so then, and the host runs on.
func (m *Mods) Record(b Beginning) (*Host, error) {
	r, tell := &recorder{}, b.Trace
	b.Traced, b.Trace = nil, func(e *trace.Event) {
		ended := r.log.Event(e)
		if tell != nil {
			tell(e)
		}
		r.warn(ended)
	}
	h, err := backend.Begin(m, b)
	if err != nil {
		return nil, err
	}
	header := recording.Header{
		Hz: h.Hz(), Seed: h.Seed(), WorkPerFrame: b.WorkPerFrame, First: h.Frame(),
		Scene: h.scene, Once: b.Once, Keys: slices.Clone(b.Keys), Save: slices.Clone(b.Save),
	}
	for _, mod := range m.mods {
		header.Files = append(header.Files, recording.Fingerprints(mod.Name, mod.Mod)...)
	}
	h.recorder, r.host = r, h
	r.warn(r.log.Begin(header))
	backend.SetInputHook(h.Host, func(in host.Input, inFrame bool) { r.warn(r.log.Input(h.Frame(), in, inFrame)) })
	return h, nil
}

// WriteRecording writes the run so far, between frames, for a host that [Mods.Record]
// made. The recording goes on.
//
// After an input that no recording can hold, such as a Go pointer, it writes the frames
// before that input and returns an error that names it.
func (h *Host) WriteRecording(w io.Writer) error {
	if err := h.recorder.write(w); err != nil {
		return err
	}
	return h.recorder.log.Refused()
}

// WriteRecordingFile is WriteRecording to a file, which is replaced whole or not at all.
func (h *Host) WriteRecordingFile(path string) error {
	if err := wire.ReplaceFile(path, h.recorder.write); err != nil {
		return err
	}
	return h.recorder.log.Refused()
}

// recorder is nil for a host that is not recorded.
type recorder struct {
	host *Host
	log  recording.Log
}

func (r *recorder) write(w io.Writer) error {
	if r == nil {
		return errors.New("the host is not being recorded; make it with Mods.Record")
	}
	r.warn(r.log.Reach(r.host.Frame()))
	return r.log.Write(w)
}

// warn tells why the recording has just ended, if it has.
func (r *recorder) warn(ended error) {
	if ended != nil {
		r.host.Emit(trace.Event{Kind: trace.Warning, Text: ended.Error()})
	}
}

func (r *recorder) reloaded(frame int64, old, now *Mods) {
	r.warn(r.log.Reload(frame, old.files(), now.files()))
}

func (m *Mods) files() recording.Files {
	files := recording.Files{}
	for _, mod := range m.mods {
		files.Add(mod.Folder, mod.Prefix, mod.Files)
	}
	return files
}
