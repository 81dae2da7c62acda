// Package calls_test tests a game's modules, and the calls that wait for it.
package calls_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
)

type game struct{ damage float64 }

// files is a mod whose tree main runs the task T.
func files(lua string) fstest.MapFS {
	return fstest.MapFS{
		"trees/main.toml": {Data: []byte(`root = { type = "T" }`)},
		"nodes/t.lua":     {Data: []byte(lua)},
	}
}

// task is a script whose task T has that body.
func task(body string) string {
	return "local T = bt.task('T')\nfunction T:ReceiveExecute(agent)\n" + body + "\nend\n"
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// rig is a recorded host with one agent that runs main once.
type rig struct {
	*btlua.Host
	t     *testing.T
	world *game
	agent *btlua.Agent
	// said has the logs, the errors and warnings with their codes, and the results of tasks.
	said []string
}

func start(t *testing.T, fsys fstest.MapFS, options ...btlua.Option) *rig {
	t.Helper()
	r := &rig{t: t, world: &game{}}
	mods := must(btlua.Load(fsys, options...))
	r.Host = must(mods.Record(btlua.Beginning{SceneOptions: btlua.SceneOptions{Options: r.options()}}))
	r.agent = must(r.Spawn("main", nil, nil))
	r.ok(r.agent.Stop())
	r.ok(r.agent.Run(must(mods.Tree("main")), true))
	return r
}

func (r *rig) options() btlua.Options {
	return btlua.Options{World: r.world, Trace: func(e *trace.Event) {
		switch e.Kind {
		case trace.Log:
			r.said = append(r.said, e.Text)
		case trace.Error, trace.Warning:
			r.said = append(r.said, e.Code+": "+e.Text)
		case trace.TaskFinish:
			r.said = append(r.said, e.Result)
		}
	}}
}

func (r *rig) ok(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// step runs a frame. Each thing that was said since the last must match one of want, where * is any text.
func (r *rig) step(want ...string) {
	r.t.Helper()
	r.Step()
	if !slices.EqualFunc(r.said, want, matches) {
		r.t.Fatalf("frame %d: got %q, want %q", r.Frame(), r.said, want)
	}
	r.said = nil
}

func matches(text, pattern string) bool {
	before, after, wild := strings.Cut(pattern, "*")
	return text == pattern || wild && strings.HasPrefix(text, before) && strings.Contains(text, after)
}

func (r *rig) reload(edits map[string]string, more ...btlua.Option) {
	must(r.Reload(r.Mods().With(edits, more...)))
	r.agent = r.Agent(1)
}

// restore goes on in a recorded host that is made from a save.
func (r *rig) restore() {
	r.t.Helper()
	var save bytes.Buffer
	r.ok(r.Save(&save))
	r.Host = must(r.Mods().Record(btlua.Beginning{SceneOptions: btlua.SceneOptions{Options: r.options()}, Save: save.Bytes()}))
	r.agent = r.Agent(1)
}

func (r *rig) replay() { r.t.Helper(); replay(r.t, r.Host, r.Mods()) }

func replay(t *testing.T, h *btlua.Host, mods *btlua.Mods) {
	t.Helper()
	var file bytes.Buffer
	if err := h.WriteRecording(&file); err != nil {
		t.Fatal(err)
	}
	again := must(mods.Replay(must(btlua.ReadRecording(&file)), btlua.Options{World: &game{}}))
	for !again.Done() {
		again.Step()
	}
	if err := again.Err(); err != nil || again.Host.Frame() != h.Frame() {
		t.Fatalf("the replay ends with frame %d of %d: %v", again.Host.Frame(), h.Frame(), err)
	}
}

// desk keeps the calls of game.ask, and of the Go task Ask, for a test to answer.
type desk struct{ calls []*btlua.Call }

func (d *desk) module() btlua.Option {
	return btlua.Module("game", map[string]any{"ask": func(call *btlua.Call) { d.calls = append(d.calls, call) }})
}

func cancelled(call *btlua.Call) bool { return call.Context().Err() != nil }
