package arena

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/fault"
)

// rig is an arena that keeps what its listener hears.
type rig struct {
	*Arena
	t     testing.TB
	heard []string
	// hook is called from within the listener.
	hook func()
}

func xy(x, y float64) world.Vec { return world.Vec{X: x, Y: y} }

func point(x, y float64) world.Place { return world.Place{Point: xy(x, y)} }

func field(side int) []string { return slices.Repeat([]string{strings.Repeat(".", side)}, side) }

func mapOf(t testing.TB, rows ...string) *Map {
	t.Helper()
	var faults fault.List
	m := MapOfRows(rows, func(int, int) diag.Pos { return diag.Pos{} }, &faults)
	if m == nil {
		t.Fatal(faults)
	}
	return m
}

func newRig(t testing.TB, rows ...string) *rig {
	t.Helper()
	r := &rig{Arena: New(Setup{Map: mapOf(t, rows...)}), t: t}
	r.Notify(ear{r})
	return r
}

type ear struct{ r *rig }

func (e ear) Wake(id world.ActorID)      { e.note("wake", id) }
func (e ear) Destroyed(id world.ActorID) { e.note("destroyed", id) }

func (e ear) note(what string, id world.ActorID) {
	e.r.heard = append(e.r.heard, fmt.Sprint(what, " ", id))
	if e.r.hook != nil {
		e.r.hook()
	}
}

func (r *rig) spawn(spawn world.Spawn) []world.ActorID {
	r.t.Helper()
	ids, err := r.Spawn(spawn)
	if err != nil {
		r.t.Fatal(err)
	}
	return ids
}

func (r *rig) put(x, y float64) world.ActorID {
	r.t.Helper()
	return r.spawn(world.Spawn{At: xy(x, y)})[0]
}

func (r *rig) get(id world.ActorID) world.Actor {
	actor, _ := r.Actor(id)
	return actor
}

// run steps at 10 Hz.
func (r *rig) run(frames int) {
	for range frames {
		r.Step(0.1)
	}
}

// finish steps until a move ends, and returns how many frames that took.
func (r *rig) finish(pawn world.ActorID, move world.MoveID, want world.MoveStatus) (frames int) {
	r.t.Helper()
	for ; r.MoveStatus(pawn, move) == world.Moving && frames < 5000; frames++ {
		r.run(1)
	}
	equal(r.t, r.MoveStatus(pawn, move), want)
	return frames
}

// equal compares values as they print.
func equal(t testing.TB, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func about(t testing.TB, got, want world.Vec) {
	t.Helper()
	if !(got.Distance(want) < 1e-6) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func refused(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want %q", err, want)
	}
}

func second[T, U any](_ T, u U) U { return u }
