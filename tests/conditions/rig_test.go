// Package conditions_test checks If, check_every, and the warnings about conditions.
package conditions_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tests/internal/rig"
)

const keys = `
[blackboard]
hunger = "int"
night = "bool"
foe = "actor"
mode = { type = "enum", values = ["idle", "run"] }
`

// guarded is a tree in which eat, behind the decorator, comes before idle.
func guarded(decorator string) rig.Files {
	return rig.Files{"trees/main.toml": `root = { type = "Selector", children = [
  { type = "Wait", name = "eat", seconds = 1e9, decorators = [` + decorator + `] },
  { type = "Wait", name = "idle", seconds = 1e9 },
] }` + keys}
}

func observing(test, more string) string {
	return fmt.Sprintf(`{ type = "If", test = %q, aborts = "both"%s }`, test, more)
}

// probe goes ahead of a decorator. It is told of its agent's turns, and causes none.
const probe = `{ type = "Probe", aborts = "both" }, `

func probeType(turn func(frame int64)) btlua.Option {
	return btlua.Types(&host.Type{Kind: host.Decorator, Name: "Probe", Build: func(*host.Args) host.Hooks {
		return host.Hooks{Poll: func(c host.Context) { turn(c.Host().Frame()) }, IdleUntil: func(host.Context) float64 { return math.Inf(1) }}
	}})
}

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

// faults gives a mod's errors and warnings, but for those of unused keys.
func faults(files rig.Files, options ...btlua.Option) (lines []string) {
	mods, err := btlua.Load(files.FS(), options...)
	list, _ := errors.AsType[diag.List](err)
	if err == nil {
		list = mods.Warnings()
	}
	for _, f := range list {
		if f.Code != "unused" {
			lines = append(lines, fmt.Sprintf("%s %s: %s", f.Pos, f.Severity, f.Words()))
		}
	}
	return lines
}

// game is a host at 10 Hz, which keeps the starts of its tasks, its logs, and its errors.
type game struct {
	*btlua.Host
	budget int64
	events []string
}

func (g *game) options() btlua.Options {
	return btlua.Options{Hz: 10, WorkPerFrame: g.budget, Trace: func(e *trace.Event) {
		switch e.Kind {
		case trace.TaskStart:
			g.events = append(g.events, fmt.Sprint(e.Frame, " ", e.Node[strings.LastIndexByte(e.Node, '/')+1:]))
		case trace.Log, trace.Error:
			g.events = append(g.events, fmt.Sprint(e.Frame, " ", e.Words()))
		default:
		}
	}}
}

func start(t testing.TB, files rig.Files, options ...btlua.Option) *game {
	g := &game{}
	g.Host = must(rig.Load(t, files, options...).NewHost(g.options()))
	must(g.Spawn("main", nil, nil))
	return g
}

func (g *game) to(frame int64) *game {
	for g.Frame() < frame {
		g.Step()
	}
	return g
}

func (g *game) set(key string, value any) { check(g.Set(g.Agent(1), key, value)) }

func (g *game) story() string { return strings.Join(g.events, ", ") }

func (g *game) reload(mods *btlua.Mods) { must(g.Reload(mods, nil)) }

func (g *game) restore(mods *btlua.Mods) {
	var save bytes.Buffer
	check(g.Save(&save))
	g.Host = must(mods.Restore(&save, g.options()))
}

var updates = map[string]func(*game, *btlua.Mods){"reload": (*game).reload, "restore": (*game).restore}
