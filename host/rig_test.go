package host_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
)

var backend host.Backend

// rig is a host at 10 Hz for one tree, with an account of what has happened.
type rig struct {
	*host.Host
	t       *testing.T
	tree    *host.Tree
	account []string
}

func loadTrees(main, sub string, types ...*host.Type) (*btlua.Mods, error) {
	files := fstest.MapFS{"trees/main.toml": {Data: []byte(main)}}
	if sub != "" {
		files["trees/sub.toml"] = &fstest.MapFile{Data: []byte(sub)}
	}
	return btlua.Load(files, btlua.Types(types...))
}

func newRig(t *testing.T, tree string, types ...*host.Type) *rig {
	t.Helper()
	mods, err := loadTrees(tree, "", types...)
	must(t, err)
	r := &rig{t: t, tree: mods.Library().Trees()[0]}
	r.Host, err = backend.New(mods.Library(), host.Options{Hz: 10, Trace: r.note})
	must(t, err)
	return r
}

// note keeps logs, errors and results, each with its frame.
func (r *rig) note(e *trace.Event) {
	switch e.Kind {
	case trace.Log, trace.Error:
		r.account = append(r.account, fmt.Sprint(e.Frame, " ", e.Words()))
	case trace.TaskFinish:
		if e.Type != "Log" {
			r.account = append(r.account, fmt.Sprint(e.Frame, " ", e.Type, " ", e.Result))
		}
	case trace.TreeEnd:
		r.account = append(r.account, fmt.Sprint(e.Frame, " tree ", e.Result))
	}
}

// spawn adds an agent that runs the tree once.
func (r *rig) spawn(keys ...host.KeyValue) *host.Agent {
	r.t.Helper()
	a, err := r.Spawn(host.Spawning{Tree: r.tree, Once: true, Keys: keys})
	must(r.t, err)
	return a
}

// expect runs up to a frame, and compares what has happened since the last call.
func (r *rig) expect(frame int64, want string) {
	r.t.Helper()
	for r.Frame() < frame {
		r.Step()
	}
	if got := strings.Join(r.account, "; "); got != want {
		r.t.Errorf("up to frame %d\n got: %s\nwant: %s", frame, got, want)
	}
	r.account = nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// own makes a node type without parameters.
func own(kind host.Kind, name string, hooks host.Hooks) *host.Type {
	return &host.Type{Kind: kind, Name: name, Build: func(*host.Args) host.Hooks { return hooks }}
}
