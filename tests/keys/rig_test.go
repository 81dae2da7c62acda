// Package keys_test checks which keys are one key, and what renamed keys and nodes keep.
package keys_test

import (
	"bytes"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tests/internal/rig"
)

const idle = `root = { type = "Wait", seconds = 99 }`

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func with(files, more rig.Files) rig.Files {
	files = maps.Clone(files)
	maps.Copy(files, more)
	return files
}

// game is a host whose logs, warnings and errors are kept.
type game struct {
	*btlua.Host
	t    *testing.T
	said []string
}

func (g *game) options() btlua.Options {
	return btlua.Options{Hz: 10, Trace: func(e *trace.Event) {
		if e.Kind == trace.Log || e.Kind == trace.Warning || e.Kind == trace.Error {
			g.said = append(g.said, e.Words())
		}
	}}
}

func start(t *testing.T, files rig.Files, trees ...string) *game {
	g := &game{t: t}
	g.Host = must(rig.Load(t, files).Record(btlua.Beginning{SceneOptions: btlua.SceneOptions{Options: g.options()}}))
	for _, tree := range trees {
		must(g.Spawn(tree, nil, nil))
	}
	return g
}

func (g *game) steps(n int) {
	for range n {
		g.Step()
	}
}

func (g *game) set(agent int, key string, value any) { check(g.Set(g.Agent(agent), key, value)) }

// get gives the values of some keys for each agent in turn.
func (g *game) get(keys ...string) string {
	var values []string
	for a := range g.Agents() {
		for _, key := range keys {
			values = append(values, fmt.Sprint(must(a.Get(key))))
		}
	}
	return strings.Join(values, " ")
}

func (g *game) heard() string { return strings.Join(g.said, ", ") }

func (g *game) mustReplay() {
	var file bytes.Buffer
	check(g.WriteRecording(&file))
	replay := must(g.Mods().Replay(must(btlua.ReadRecording(&file)), btlua.Options{}))
	for !replay.Done() {
		replay.Step()
	}
	check(replay.Err())
}

// eachWay runs a test once with reloads and once with saves, to go from one version to the next.
func eachWay(t *testing.T, test func(t *testing.T, update func(*game, rig.Files))) {
	t.Run("reload", func(t *testing.T) {
		test(t, func(g *game, files rig.Files) { must(g.Reload(rig.Load(t, files), nil)) })
	})
	t.Run("restore", func(t *testing.T) {
		test(t, func(g *game, files rig.Files) {
			var save bytes.Buffer
			check(g.Save(&save))
			g.Host = must(rig.Load(t, files).Restore(&save, g.options()))
		})
	})
}
