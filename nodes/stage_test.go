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
	"github.com/btlua/btlua/host/world"
)

const worldKeys = keys + `
foe = "actor"
pet = "actor"
nobody = "actor"
thing = "object"
kind = { type = "class", default = "Thief" }
`

// stage is a tree that runs once at 10 Hz as the guard, with the thief in "foe"
// and the dog in "pet".
type stage struct {
	*fakeWorld
	t       *testing.T
	host    *host.Host
	agent   *host.Agent
	account []string
}

// cues gives what to do ahead of some frames.
type cues map[int64]func(*stage)

func bothWorlds(test func(w *fakeWorld, offered any)) {
	polled, notifying := newFakeWorld(), newFakeWorld()
	test(polled, polled)
	test(notifying, notifyingWorld{notifying})
}

func loadTree(root string, types ...*host.Type) (*btlua.Mods, error) {
	return btlua.Load(fstest.MapFS{"trees/main.toml": {Data: []byte("root = " + root + worldKeys)}}, btlua.Types(types...))
}

// newStage gives the host offered as its world, which may be a part of w, or nil.
func newStage(t *testing.T, root string, w *fakeWorld, offered any, pawn world.ActorID, types ...*host.Type) *stage {
	t.Helper()
	s := &stage{fakeWorld: w, t: t}
	mods, err := loadTree(root, types...)
	s.must(err)
	s.host, err = backend.New(mods.Library(), host.Options{Hz: 10, World: offered, Trace: s.observe})
	s.must(err)
	w.tell = s.note
	s.agent, err = s.host.Spawn(host.Spawning{Tree: mods.Library().Trees()[0], Pawn: pawn, Once: true, Keys: []host.KeyValue{
		{Key: "foe", Value: blackboard.ActorValue(thief)}, {Key: "pet", Value: blackboard.ActorValue(dog)},
	}})
	s.must(err)
	return s
}

func (s *stage) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *stage) note(text string) {
	s.account = append(s.account, fmt.Sprintf("%d %s", s.host.Frame(), text))
}

func (s *stage) observe(e *trace.Event) {
	switch {
	case e.Kind == trace.Set && e.Node != "":
		s.note(fmt.Sprintf("%s=%v", e.Key, e.Value))
	case e.Kind == trace.TaskFinish && e.Name != "":
		s.note(e.Name + " " + e.Result)
	case e.Kind == trace.TreeEnd:
		s.note(e.Result)
	case e.Text != "" && e.Count == 0:
		_, text, _ := strings.Cut(e.Words(), ": ") // without its place in the file
		s.note(text)
	}
}

// play runs up to a frame, and tells what run does and what the nodes did to the world.
func (s *stage) play(frames int64, script cues) string {
	for s.host.Frame() < frames {
		backend.StepWith(s.host, func() {
			if cue := script[s.host.Frame()]; cue != nil {
				cue(s)
			}
		})
	}
	return strings.Join(s.account, "; ")
}

type scene struct {
	root   string
	script cues
	want   string
}

// expectScenes plays each for 30 frames, in a polled world and in a Notifier.
func expectScenes(t *testing.T, scenes []scene) {
	t.Helper()
	for _, c := range scenes {
		bothWorlds(func(w *fakeWorld, offered any) {
			t.Helper()
			if got := newStage(t, c.root, w, offered, guard).play(30, c.script); got != c.want {
				t.Errorf("%s in a %T\n got: %s\nwant: %s", c.root, offered, got, c.want)
			}
		})
	}
}

func set(key string, v blackboard.Value) func(*stage) {
	return func(s *stage) { s.must(s.agent.Set(key, v)) }
}

func unset(key string) func(*stage) { return set(key, blackboard.Value{}) }

func point(x, y float64) blackboard.Value { return blackboard.VectorValue(world.Vec{X: x, Y: y}) }

func put(actor world.ActorID, x, y float64) func(*stage) {
	return func(s *stage) { s.bodies[actor].Position = world.Vec{X: x, Y: y} }
}

func destroy(actor world.ActorID) func(*stage) { return func(s *stage) { s.destroy(actor) } }

func send(name string, payload blackboard.Value) func(*stage) {
	return func(s *stage) { s.must(s.agent.Send(name, payload)) }
}

func stop(s *stage) { s.must(s.agent.Stop()) }

// serving writes a task with a service, both in the form that node takes.
func serving(task, service string) string {
	return node(task + ", services = [" + node(service) + "]")
}

// idle is a task that outlasts every scene.
const idle = "Wait seconds = 99"
