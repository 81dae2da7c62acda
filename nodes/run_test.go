package nodes_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
)

var backend host.Backend

const keys = `
[blackboard]
on = "bool"
n = { type = "int", default = 2 }
m = { type = "int", default = 2 }
half = { type = "float", default = 0.5 }
near = { type = "float", default = 0.50005 }
word = { type = "string", default = "red fox" }
mood = { type = "enum", values = ["calm", "wary", "angry"], default = "wary" }
marks = { type = "tags", default = ["foe.orc"] }
spot = { type = "vector", default = [1, 0] }
zero = { type = "vector", default = [0, 0] }
nowhere = "vector"
unknown = "vector"
`

// writes gives the key to write ahead of some frames.
type writes map[int64]host.KeyValue

func place(x, y float64) host.KeyValue {
	return host.KeyValue{Key: "spot", Value: blackboard.VectorValue(blackboard.Vec{X: x, Y: y})}
}

func number(key string, n int) host.KeyValue {
	return host.KeyValue{Key: key, Value: blackboard.IntValue(n)}
}

// run runs a tree once at 10 Hz, for at most 30 frames. It tells, with their
// frames, of the nodes' writes, logs and errors, of the ends of named tasks, and
// of the tree's end.
func run(t *testing.T, root string, inputs writes, seed uint64) string {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("%s: %v", root, err)
		}
	}
	mods, err := btlua.Load(fstest.MapFS{"trees/main.toml": {Data: []byte("root = " + root + keys)}})
	check(err)
	var account []string
	h, err := backend.New(mods.Library(), host.Options{Hz: 10, Seed: seed, Trace: func(e *trace.Event) {
		switch {
		case e.Kind == trace.Set && e.Node != "":
			account = append(account, fmt.Sprintf("%d %s=%v", e.Frame, e.Key, e.Value))
		case e.Kind == trace.TaskFinish && e.Name != "":
			account = append(account, fmt.Sprintf("%d %s %s", e.Frame, e.Name, e.Result))
		case e.Kind == trace.TreeEnd || e.Text != "":
			account = append(account, fmt.Sprintf("%d %s%s", e.Frame, e.Words(), e.Result))
		}
	}})
	check(err)
	a, err := h.Spawn(host.Spawning{Tree: mods.Library().Trees()[0], Once: true})
	check(err)
	for h.Frame() < 30 {
		if w, due := inputs[h.Frame()+1]; due {
			check(a.Set(w.Key, w.Value))
		}
		h.Step()
	}
	return strings.Join(account, "; ")
}

func expect(t *testing.T, root string, inputs writes, want string) {
	t.Helper()
	if got := run(t, root, inputs, 1); got != want {
		t.Errorf("%s\n got: %s\nwant: %s", root, got, want)
	}
}

// node writes a node from its type and further fields, and decorators in the same form.
func node(text string, decorators ...string) string {
	name, fields, _ := strings.Cut(text, " ")
	parts := []string{fmt.Sprintf("type = %q", name)}
	if fields != "" {
		parts = append(parts, fields)
	}
	if len(decorators) > 0 {
		var list []string
		for _, d := range decorators {
			list = append(list, node(d))
		}
		parts = append(parts, "decorators = ["+strings.Join(list, ", ")+"]")
	}
	return "{ " + strings.Join(parts, ", ") + " }"
}

func composite(name string, children ...string) string {
	return name + " children = [" + strings.Join(children, ", ") + "]"
}
