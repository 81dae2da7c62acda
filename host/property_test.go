package host_test

import (
	"errors"
	"flag"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/nodes"
	"github.com/btlua/btlua/tests/randmod"
)

var (
	modCount  = flag.Uint64("mods", 200, "how many random mods to run")
	firstSeed = flag.Uint64("first", 1, "the seed of the first random mod")
)

// recording is one run of a random mod.
type recording struct {
	// lines are the trace, and after each frame what a debugger would show.
	lines []string
	// turns counts the frames of running agents, and slept those without a visit.
	turns, slept int
	// seen holds the kinds of event and the types of node in the trace.
	seen map[string]bool
}

// takeover is in the cause of an abort by a UtilitySelector.
const takeover = "outscored"

func record(mod *randmod.Mod, mods *btlua.Mods, sleeps bool) (r recording, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	var checker randmod.Checker
	r.seen = map[string]bool{}
	options := mod.Options
	options.Trace = func(e *trace.Event) {
		checker.Observe(e)
		r.seen[string(e.Kind)], r.seen[e.Type] = true, true
		r.seen[takeover] = r.seen[takeover] || strings.Contains(e.Cause, takeover)
		r.lines = append(r.lines, fmt.Sprintln(e.Frame, e.Agent, e.Kind, e.Tree, e.Node, e.Result, e.Cause, e.Key, e.Value, e.Writer, e.Words(), e.By, e.Reads, e.Stops))
	}
	h, err := mods.NewHost(options)
	if err != nil {
		return r, err
	}
	if !sleeps {
		h.NeverSleep()
	}
	for h.Frame() < mod.Frames && err == nil {
		err = mod.Step(h.Host)
		checker.Compare(h.Host)
		for a := range h.Agents() {
			r.inspect(a)
		}
		err = errors.Join(err, checker.Err())
	}
	for _, a := range slices.Collect(h.Agents()) {
		err = errors.Join(err, a.Remove())
	}
	checker.Compare(h.Host)
	if err == nil && h.Len() == 0 && h.Running() != 0 {
		err = fmt.Errorf("no agent is left, but %d count as running", h.Running())
	}
	if err == nil {
		err = checker.Err()
	}
	return r, err
}

func (r *recording) inspect(a *host.Agent) {
	if !a.Stopped() {
		r.turns++
	}
	if a.Slept() {
		r.slept++
	}
	for _, c := range slices.Concat(a.Tasks(), a.Live(), host.Backend{}.Above(a)) {
		if text := c.Describe(); text != "" {
			r.lines = append(r.lines, fmt.Sprintln(a.Host().Frame(), a.ID(), "shows", c.Node().Label(), text))
		}
	}
}

// around gives the last lines up to an index.
func (r *recording) around(i int) string {
	return strings.Join(r.lines[max(i-12, 0):min(i+3, len(r.lines))], "")
}

func (r *recording) mustEqual(other recording, what string) error {
	if slices.Equal(r.lines, other.lines) {
		return nil
	}
	i := 0
	for i < min(len(r.lines), len(other.lines)) && r.lines[i] == other.lines[i] {
		i++
	}
	return fmt.Errorf("%s differs at line %d:\n%s\nagainst:\n%s", what, i+1, other.around(i), r.around(i))
}

// checkMod runs a mod twice as usual and once without sleep, and returns the first run.
func checkMod(mod *randmod.Mod) (first recording, err error) {
	mods, err := btlua.Load(mod.Files, btlua.Types(randmod.Types()...))
	if err != nil {
		return first, err
	}
	var runs [3]recording
	for i := range runs {
		if runs[i], err = record(mod, mods, i < 2); err != nil {
			return first, fmt.Errorf("%w\nafter:\n%s", err, runs[i].around(len(runs[i].lines)))
		}
	}
	first = runs[0]
	return first, errors.Join(first.mustEqual(runs[1], "a second run"), first.mustEqual(runs[2], "the run without sleep"))
}

// needWorld lists the types that random mods leave out, since those run without a world.
var needWorld = []string{
	"IsBBEntryOfClass", "MoveTo", "MoveDirectlyToward", "RotateToFaceBBEntry", "MakeNoise", "PlaySound", "PlayAnimation",
	"DefaultFocus", "Sight", "Hearing", "FindRandomPoint",
}

func TestRandomMods(t *testing.T) {
	var turns, slept int
	seen := map[string]bool{}
	for seed := *firstSeed; seed < *firstSeed+*modCount; seed++ {
		mod := randmod.New(seed)
		r, err := checkMod(mod)
		if err != nil {
			t.Errorf("-first %d -mods 1: %v", seed, err)
			if *modCount == 1 {
				t.Log(mod)
			}
		}
		turns, slept = turns+r.turns, slept+r.slept
		for name, was := range r.seen {
			seen[name] = seen[name] || was
		}
	}
	if *modCount < 100 {
		return
	}
	// Comparing with a host that never sleeps proves nothing unless agents do sleep.
	t.Logf("agents slept through %d of %d turns", slept, turns)
	if slept < turns/4 {
		t.Error("that is less than a quarter")
	}
	for _, typ := range nodes.All() {
		if leavesEvents := typ.Kind == host.Task || len(typ.Modes) != 1; leavesEvents && !seen[typ.Name] && !slices.Contains(needWorld, typ.Name) {
			t.Errorf("no trace has a %s", typ.Name)
		}
	}
	for _, kind := range []trace.Kind{trace.Abort, trace.ServiceOff, trace.ObserverOff, trace.Set, trace.Error, trace.TreeEnd, takeover} {
		if !seen[string(kind)] {
			t.Errorf("no trace has the event %s", kind)
		}
	}
}
