package replay_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/recording"
)

var backend host.Backend

// ticker is a recorded run with events in every frame.
type ticker struct {
	*btlua.Host
	agent    *btlua.Agent
	warnings []trace.Event
}

func startTicker() *ticker {
	mods := must(btlua.Load(modOf(`root = { type = "Wait", seconds = 0.1 }` + "\n" + `blackboard = { tool = "object" }`)))
	r := &ticker{}
	options := btlua.Options{Hz: 10, Trace: func(e *trace.Event) {
		if e.Kind == trace.Warning {
			r.warnings = append(r.warnings, *e)
		}
	}}
	r.Host = must(mods.Record(btlua.Beginning{SceneOptions: btlua.SceneOptions{Options: options}}))
	r.agent = must(r.Spawn("main", nil, nil))
	r.steps(3)
	return r
}

func (r *ticker) steps(n int) {
	for range n {
		r.Step()
	}
}

// wantEnd is for the frame in which the recording has ended. It runs on, and returns
// the error of writing a file that must replay up to that frame.
func (r *ticker) wantEnd(t *testing.T, cause string) error {
	t.Helper()
	last := r.Frame() - 1
	if len(r.warnings) != 1 || r.warnings[0].Frame != r.Frame() || !strings.Contains(r.warnings[0].Words(), cause) ||
		!strings.HasSuffix(r.warnings[0].Words(), fmt.Sprint("; the recording ends with frame ", last)) {
		t.Fatalf("in frame %d the warnings are %+v, want one of %q", r.Frame(), r.warnings, cause)
	}
	r.steps(3)
	path := filepath.Join(t.TempDir(), "a.rec")
	err := r.WriteRecordingFile(path)
	replay := must(r.Mods().Replay(must(btlua.ReadRecording(bytes.NewReader(must(os.ReadFile(path))))), btlua.Options{}))
	for !replay.Done() {
		replay.Step()
	}
	if replay.Err() != nil || replay.Host.Frame() != last || len(r.warnings) != 1 {
		t.Errorf("the replay ends in frame %d with %v, want frame %d; %d warnings", replay.Host.Frame(), replay.Err(), last, len(r.warnings))
	}
	return err
}

func TestAFullRecordingKeepsWhatItHas(t *testing.T) {
	if testing.Short() {
		t.Skip("it fills a whole recording")
	}
	r, note := startTicker(), strings.Repeat("x", 1<<20)
	for sent := 0; len(r.warnings) == 0 && sent <= recording.MaxSize; sent += len(note) {
		r.Step()
		r.Emit(trace.Event{Kind: trace.Log, Text: note})
	}
	if err := r.wantEnd(t, "the limit of 256 MiB"); err != nil || r.Frame() < 256 {
		t.Errorf("after %d frames, writing gives %v", r.Frame(), err)
	}
}

func TestAnInputPastALimitEndsTheRecording(t *testing.T) {
	deep := blackboard.BoolValue(true)
	for range 2000 {
		deep = blackboard.TableValue([]blackboard.Value{deep}, nil)
	}
	for cause, give := range map[string]func(*ticker){
		"a list is too long": func(r *ticker) { r.Emit(trace.Event{Kind: trace.Log, Traceback: make([]string, 1<<20+1)}) },
		"too deep":           func(r *ticker) { _ = r.agent.Send("note", deep) },
	} {
		t.Run(cause, func(t *testing.T) {
			r := startTicker()
			give(r)
			if err := r.wantEnd(t, cause); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestAnObjectLosesNoFrameBeforeIt(t *testing.T) {
	r := startTicker()
	backend.StepWith(r.Host.Host, func() { check(r.Set(r.agent, "tool", &bytes.Buffer{})) })
	const cause = `cannot record: frame 4, agent 1: "tool": an object`
	if err := r.wantEnd(t, cause); err == nil || !strings.HasPrefix(err.Error(), cause) {
		t.Errorf("writing gives %v", err)
	}
}
