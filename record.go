package btlua

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/disk"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/recording"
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

// Record makes a host that keeps what [Host.WriteRecording] needs: all
// that is done to it from outside, and a digest of its trace. It traces every agent,
// whatever Options.Traced says.
//
// What a game does to its own world is not recorded. A recording that reaches a limit,
// or meets an input that it cannot hold, ends with the frame before. A warning in the
// trace says so then, and the host runs on.
func (m *Mods) Record(b Beginning) (*Host, error) {
	r, tell := &recorder{}, backend.TraceOf(b.Options)
	b.Traced, b.Trace = nil, func(e *trace.Event) {
		ended := r.log.Event(e)
		tell(e)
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
	if err := disk.ReplaceFile(path, h.recorder.write); err != nil {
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
		why := fault.Of(ended)
		r.host.Emit(trace.Event{Kind: trace.Warning, Code: "recording-ended", Text: why.Text, Hint: why.Hint})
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

// Recording is a run that [Host.WriteRecording] wrote. It can be replayed any number of times.
type Recording struct{ file *recording.Recording }

// ReadRecording reads a recording. One that is truncated, altered, newer or
// oversized is refused with the cause.
func ReadRecording(from io.Reader) (*Recording, error) {
	file, err := recording.Read(from)
	if err != nil {
		return nil, err
	}
	return &Recording{file}, nil
}

// Hz returns the run's frame rate.
func (r *Recording) Hz() int { return r.file.Hz }

// SceneName is as [Host.SceneName].
func (r *Recording) SceneName() string { return r.file.Scene }

// Frames returns the host's frame at the start, which is 0 unless it was restored,
// and at the end.
func (r *Recording) Frames() (first, last int64) { return r.file.First, r.file.Last }

// Difference is the error of a replay that has left its recording.
type Difference struct {
	Frame int64
	// Agent is the first whose events differ, or 0 if none can be named.
	Agent int
	// Files names those of the mods that are not as they were recorded.
	Files []string
	// Cause, if not nil, is why an input or a reload of that frame failed.
	Cause error
}

func (d *Difference) Error() string {
	const maxListed = 8
	text := fmt.Sprintf("the replay differs from the recording at frame %d", d.Frame)
	if d.Agent != 0 {
		text += fmt.Sprintf(", agent %d", d.Agent)
	}
	if d.Cause != nil {
		text += ": " + strings.ReplaceAll(d.Cause.Error(), "\n", "; ")
	}
	if len(d.Files) > 0 {
		text += "; changed since the recording: " + strings.Join(d.Files[:min(len(d.Files), maxListed)], ", ")
	}
	if len(d.Files) > maxListed {
		text += fmt.Sprintf(" and %d more", len(d.Files)-maxListed)
	}
	return text
}

// Replay is a recording that is being run again.
type Replay struct {
	// Host is there to be looked at. Only [Replay.Step] should change it.
	Host *Host

	frames *recording.Frames
	last   int64
	hasher recording.Hasher
	// agents keeps removed ones too, whose keys can still be written.
	agents     map[int]*Agent
	changed    []string
	difference *Difference
}

// Replay starts a recording on these mods. The frame rate, the seed and the work
// budget are the recording's, and every agent is traced. options.World is as for
// [Mods.Restore], and must be as the recorded one was at the start.
//
// A file that holds an edit which was reloaded during the recording starts as it did then.
func (m *Mods) Replay(rec *Recording, options Options) (*Replay, error) {
	file := rec.file
	r := &Replay{frames: file.Frames(), last: file.Last, agents: map[int]*Agent{}}
	r.hasher.Version1 = file.Version == 1
	files := m.filesAsIn(file)
	r.changed = file.Rewind(files)
	m, err := m.withFiles(files)
	if err != nil {
		return nil, fmt.Errorf("the mods do not load once the recording's edits are taken back: %w", err)
	}

	b := Beginning{SceneOptions: SceneOptions{Options: options, Once: file.Once, Keys: file.Keys}}
	b.Hz, b.Seed, b.WorkPerFrame = file.Hz, file.Seed, file.WorkPerFrame
	b.Traced, b.Trace = nil, func(e *trace.Event) {
		if r.hasher.Add(e); options.Trace != nil {
			options.Trace(e)
		}
	}
	backend.Replaying(&b.Options, file.Version)
	if len(file.Save) > 0 {
		b.Save = file.Save
	} else if file.Scene != "" {
		b.Scene, err = m.Scene(file.Scene)
	}
	if err == nil {
		r.Host, err = backend.Begin(m, b)
	}
	if err != nil {
		return nil, &Difference{Frame: file.First, Files: r.changed, Cause: err}
	}
	if r.Host.Frame() != file.First || r.Host.Hz() != file.Hz {
		return nil, errors.New("the recording is damaged: it does not begin where its host does")
	}
	for agent := range r.Host.Agents() {
		r.agents[agent.ID()] = agent
	}
	first := r.frames.At(file.First)
	r.finish(first, r.repeat(first.During, nil))
	return r, nil
}

// Step replays the next frame, and what was done after it. It does nothing once the
// replay is done.
func (r *Replay) Step() {
	if r.Done() {
		return
	}
	frame := r.frames.At(r.Host.Frame() + 1)
	var failed *Difference
	backend.StepWith(r.Host.Host, func() { failed = r.repeat(frame.During, nil) })
	r.finish(frame, failed)
}

// Done tells whether the replay has reached the recording's end, or a difference.
func (r *Replay) Done() bool { return r.difference != nil || r.Host.Frame() >= r.last }

// Err returns a *[Difference] if the replay has left the recording, and otherwise nil.
func (r *Replay) Err() error {
	if r.difference == nil {
		return nil
	}
	return r.difference
}

// finish repeats what came after a frame, and compares the frame's events.
func (r *Replay) finish(frame recording.Frame, failed *Difference) {
	failed = r.repeat(frame.After, failed)
	digest := r.hasher.Digest()
	r.hasher.NextFrame()
	// An input may have failed when it was recorded too, so the trace decides.
	if r.difference == nil && !bytes.Equal(digest, frame.Digest) {
		r.difference = &Difference{Agent: digest.FirstDifferent(frame.Digest)}
		if failed != nil && (failed.Agent == 0 || failed.Agent == r.difference.Agent) {
			r.difference.Cause = failed.Cause
		}
	}
	if r.difference != nil {
		r.difference.Frame, r.difference.Files = frame.Number, r.changed
	}
}

// repeat returns the first input of the frame that has failed.
func (r *Replay) repeat(entries recording.Entries, failed *Difference) *Difference {
	for entry := range entries.All() {
		if r.difference != nil {
			break
		}
		if entry.IsReload {
			if err := r.reload(entry.Changes); err != nil {
				r.difference = &Difference{Cause: fmt.Errorf("a recorded reload fails: %w", err)}
			}
			continue
		}
		agent := r.agents[entry.Agent]
		if agent == nil {
			agent = r.Host.Agent(entry.Agent)
		}
		agent, err := backend.Repeat(r.Host.Host, entry.Input, agent)
		if agent != nil {
			r.agents[agent.ID()] = agent
		} else if entry.Kind == host.InputSpawn { // only those that succeeded were recorded
			r.difference = &Difference{Agent: backend.Spawned(r.Host.Host) + 1, Cause: err}
		}
		if err != nil && failed == nil {
			failed = &Difference{Agent: entry.Agent, Cause: err}
		}
	}
	return failed
}

// reload writes no event, since the recording has the one that was written.
func (r *Replay) reload(changes []recording.Version) error {
	files := r.Host.mods.files()
	for _, v := range changes {
		files.Put(v)
	}
	mods, err := r.Host.mods.withFiles(files)
	if err == nil {
		_, err = r.Host.swap(mods)
	}
	return err
}

// filesAsIn returns the mods' files in the folders that a recording has for them.
// Traces name both, and a mod that was sent with a bug report has often been renamed.
func (m *Mods) filesAsIn(rec *recording.Recording) recording.Files {
	lone := len(m.mods) == 1 && !slices.ContainsFunc(rec.Files, func(f recording.Fingerprint) bool { return f.Prefix != "" })
	files := recording.Files{}
	for _, mod := range m.mods {
		folder, prefix := mod.Folder, mod.Prefix
		if i := slices.IndexFunc(rec.Files, func(f recording.Fingerprint) bool { return lone || f.Mod == mod.Name }); i >= 0 {
			folder, prefix = rec.Files[i].Folder, rec.Files[i].Prefix
		}
		files.Add(folder, prefix, mod.Files)
	}
	return files
}

// withFiles compiles other files with the mods' options.
func (m *Mods) withFiles(files recording.Files) (*Mods, error) {
	o := m.origin
	o.folders, o.faults = files.Folders(), nil
	return compile(o)
}
