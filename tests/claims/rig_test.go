package claims_test

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/tests/internal/rig"
)

var backend host.Backend

// dorm is a world of beds along a line, which does not say when one goes.
type dorm struct {
	beds     map[world.ActorID]world.Actor
	last     world.ActorID
	queries  int
	listener world.Listener
}

// tellingDorm does.
type tellingDorm struct{ *dorm }

func (d tellingDorm) Notify(l world.Listener) { d.listener = l }

func newDorm(beds int) *dorm {
	d := &dorm{beds: map[world.ActorID]world.Actor{}}
	for range beds {
		d.add()
	}
	return d
}

func (d *dorm) add() {
	d.last++
	d.beds[d.last] = world.Actor{Name: fmt.Sprint("bed", d.last), Position: world.Vec{X: float64(d.last)}}
}

func (d *dorm) destroy(id world.ActorID) {
	if delete(d.beds, id); d.listener != nil {
		d.listener.Destroyed(id)
	}
}

func (d *dorm) Actor(id world.ActorID) (world.Actor, bool) {
	actor, exists := d.beds[id]
	return actor, exists
}

func (d *dorm) Near(_ world.Vec, _ float64, found []world.ActorID) []world.ActorID {
	d.queries++
	return append(found, slices.Sorted(maps.Keys(d.beds))...)
}

func bed(id int) blackboard.Value { return blackboard.ActorValue(world.ActorID(id)) }

const bedsQuery = `generator = { type = "Actors", around = [0, 0], radius = 100 }
	tests = [{ type = "Distance", to = [0, 0], weight = -1 }]`

// workType is a task that runs for some frames, or with 0 for ever, and whose abort takes some.
func workType(started func(host.Context)) *host.Type {
	whole := func(name string) host.Param {
		return host.Param{Name: name, Type: blackboard.Int, Default: blackboard.IntValue(0)}
	}
	return &host.Type{
		Kind: host.Task, Name: "Work",
		Params: []host.Param{whole("frames"), whole("abort"), {Name: "end", Type: blackboard.String, Default: blackboard.StringValue("")}},
		Build: func(args *host.Args) host.Hooks {
			after := func(c host.Context, frames float64) { c.SetAlarm(c.Countdown(frames / float64(c.Host().Hz()))) }
			return host.Hooks{
				Execute: func(c host.Context) host.Status {
					if started != nil {
						started(c)
					}
					if frames := args.Arg("frames").Number(c); frames > 0 {
						after(c, frames)
					}
					return host.Running
				},
				Abort: func(c host.Context) host.Status {
					if frames := args.Arg("abort").Number(c); frames > 0 {
						after(c, frames)
						return host.Running
					}
					return host.Aborted
				},
				Alarm: func(c host.Context) host.Status {
					switch args.Arg("end").Text(c) {
					case "fail":
						return host.Failed
					case "panic":
						panic("as planned")
					}
					return host.Succeeded
				},
			}
		},
	}
}

type town struct {
	*rig.Rig
	*dorm
	t *testing.T
}

func filesWith(children string) rig.Files {
	return rig.Files{
		"queries/beds.toml": bedsQuery,
		"queries/free.toml": strings.Replace(bedsQuery, "tests = [", `tests = [{ type = "Unclaimed", keep = true }, `, 1),
		"trees/main.toml": `blackboard = { bed = "actor", up = "bool", open = "bool" }
			root = { type = "Selector", children = [` + children + `] }`,
	}
}

// newTown runs a Selector of some children. Each agent's key bed is as given, where 0 is unset.
func newTown(t *testing.T, beds int, children string, agents ...int) *town {
	t.Helper()
	d := newDorm(beds)
	w := &town{rig.New(t, rig.Load(t, filesWith(children), btlua.Types(workType(nil))), btlua.Options{World: tellingDorm{d}}), d, t}
	for _, id := range agents {
		if a := w.Start("main", false); id > 0 {
			w.Must(a.Set("bed", bed(id)))
		}
	}
	w.Events = nil
	return w
}

func (w *town) set(agent int, key string, on bool) {
	w.Must(w.Agent(agent).Set(key, blackboard.BoolValue(on)))
}

func (w *town) edit(children string) {
	_, err := w.Reload(w.Mods().With(filesWith(children)))
	w.Must(err)
}

// expectClaims compares the host's list with lines such as "bed1 1,2 waiting 3".
func (w *town) expectClaims(want string) {
	w.t.Helper()
	ids := func(agents []*host.Agent) string {
		var list []string
		for _, a := range agents {
			list = append(list, fmt.Sprint(a.ID()))
		}
		return cmp.Or(strings.Join(list, ","), "none")
	}
	var got []string
	for _, c := range backend.Claims(w.Host.Host) {
		got = append(got, fmt.Sprintf("%s %s waiting %s", c.Name, ids(c.Holders), ids(c.Waiters)))
	}
	if text := strings.Join(got, "; "); text != want {
		w.t.Errorf("frame %d: the claims are %q, want %q", w.Frame(), text, want)
	}
}

func (w *town) last(kind trace.Kind) (found trace.Event) {
	for _, e := range w.Events {
		if e.Kind == kind {
			found = e
		}
	}
	return found
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func restored(h *btlua.Host, options btlua.Options) *btlua.Host {
	var file bytes.Buffer
	if err := h.Save(&file); err != nil {
		panic(err)
	}
	return must(h.Mods().Restore(&file, options))
}
