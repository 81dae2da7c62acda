// Package persist_test checks saves, restores and reloads.
package persist_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tests/randmod"
)

var (
	modCount  = flag.Uint64("mods", 30, "how many random mods to run")
	firstSeed = flag.Uint64("first", 1, "the seed of the first random mod")
)

func forRandomMods(t *testing.T, check func(mod *randmod.Mod, random *rand.Rand) error) {
	for seed := *firstSeed; seed < *firstSeed+*modCount; seed++ {
		mod := randmod.New(seed)
		err := func() (err error) {
			defer func() {
				if cause := recover(); cause != nil {
					err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
				}
			}()
			return check(mod, rand.New(rand.NewPCG(seed, 0)))
		}()
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

func load(files fstest.MapFS) (*btlua.Mods, error) {
	return btlua.Load(files, btlua.Types(randmod.Types()...))
}

// recorder keeps a trace as text, but for the events of reloads.
type recorder struct{ lines []string }

func (r *recorder) observe(e *trace.Event) {
	if e.Kind != trace.Reload {
		r.lines = append(r.lines, fmt.Sprintln(e.Frame, e.Agent, e.Kind, e.Tree, e.Node, e.Result, e.Cause, e.Key, e.Value, e.Writer, e.Text, e.By, e.Reads, e.Stops))
	}
}

func (r *recorder) mustEqual(want *recorder) error {
	if slices.Equal(r.lines, want.lines) {
		return nil
	}
	i := 0
	for i < min(len(r.lines), len(want.lines)) && r.lines[i] == want.lines[i] {
		i++
	}
	around := func(lines []string) string { return strings.Join(lines[max(i-8, 0):min(i+3, len(lines))], "") }
	return fmt.Errorf("the trace differs at line %d:\n%s\nwhere the unbroken run has:\n%s", i+1, around(r.lines), around(want.lines))
}

// An interruption is done between frames, and returns the host to go on with.
type interruption func(h *btlua.Host, options btlua.Options) (*btlua.Host, error)

func run(mod *randmod.Mod, observe func(*trace.Event), interrupt interruption) error {
	mods, err := load(mod.Files)
	if err != nil {
		return err
	}
	options := mod.Options
	options.Trace = observe
	h, err := mods.NewHost(options)
	for err == nil && h.Frame() < mod.Frames {
		if err = mod.Step(h.Host); err == nil && interrupt != nil {
			h, err = interrupt(h, options)
		}
	}
	return err
}

// changesNothing interrupts a run in about every fourth frame.
func changesNothing(t *testing.T, interrupt func(*randmod.Mod) interruption) {
	forRandomMods(t, func(mod *randmod.Mod, random *rand.Rand) error {
		var unbroken, broken recorder
		sometimes := func(h *btlua.Host, options btlua.Options) (*btlua.Host, error) {
			if random.IntN(4) > 0 {
				return h, nil
			}
			return interrupt(mod)(h, options)
		}
		if err := errors.Join(run(mod, unbroken.observe, nil), run(mod, broken.observe, sometimes)); err != nil {
			return err
		}
		return broken.mustEqual(&unbroken)
	})
}

func saveAndRestore(h *btlua.Host, into *btlua.Mods, options btlua.Options) (*btlua.Host, error) {
	var file bytes.Buffer
	if err := h.Save(&file); err != nil {
		return nil, err
	}
	return into.Restore(&file, btlua.Options{Trace: options.Trace})
}

func TestARestoredRunIsTheUnbrokenOne(t *testing.T) {
	changesNothing(t, func(*randmod.Mod) interruption {
		return func(h *btlua.Host, options btlua.Options) (*btlua.Host, error) {
			return saveAndRestore(h, h.Mods(), options)
		}
	})
}

func TestReloadingUnchangedFilesChangesNothing(t *testing.T) {
	changesNothing(t, func(*randmod.Mod) interruption {
		return func(h *btlua.Host, _ btlua.Options) (*btlua.Host, error) {
			moved, err := h.Reload(h.Mods().Reread())
			if moved.Lost > 0 || len(moved.Files) > 0 {
				err = fmt.Errorf("the reload says: %s", moved)
			}
			return h, err
		}
	})
}

var edits = []struct{ pattern, with string }{
	{`"Selector"`, `"Sequence"`}, {`"Sequence"`, `"Selector"`}, {`"Selector"`, `"RandomSelector"`},
	{`"SimpleParallel"`, `"Selector"`}, {`"Sequence"`, `"SimpleParallel"`},
	{`name = "(\w+)"`, `name = "${1}x"`}, {`\[nodes\.(\w+)\]`, "[nodes.$1]\nnote = \"edited\""},
	{`children = \[`, `children = [{ type = "Wait", seconds = 0.2 }, `},
	{`children = \[`, `children = [{ type = "Log", text = "new", decorators = [{ type = "Cooldown", aborts = "lower_priority" }] }, `},
	{`children = \[("\w+"), ("\w+")`, `children = [$2, $1`}, {`children = \["\w+", `, `children = [`},
	{`aborts = "\w+"`, `aborts = "none"`}, {`aborts = "\w+"`, `aborts = "both"`}, {`aborts = "\w+"`, `aborts = "self"`},
	{`(?m)^decorators = .*$`, ``}, {`(?m)^services = .*$`, ``}, {`decorators = \[`, `decorators = [{ type = "Loop" }, `},
	{`decorators = \[`, `decorators = [{ type = "TimeLimit", seconds = 0.3 }, `},
	{`"set"`, `"not_set"`}, {`seconds = [\d.]+`, `seconds = 0.4`}, {`"RunBehavior"`, `"RunBehaviorDynamic", tag = "x"`},
	{`(?m)^root = .*$`, `root = { type = "Wait", seconds = 0.2 }`}, {`\[blackboard\]`, "[blackboard]\nadded = \"vector\""},
	{`tree = "\w+"`, `tree = "sub1"`}, {`(?m)^local `, "-- edited\nlocal "},
}

// edited returns the files with one random edit that still loads.
func edited(files fstest.MapFS, random *rand.Rand) (fstest.MapFS, *btlua.Mods) {
	names := slices.Sorted(maps.Keys(files))
	for {
		name, edit := names[random.IntN(len(names))], edits[random.IntN(len(edits))]
		text, pattern := files[name].Data, regexp.MustCompile(edit.pattern)
		found := pattern.FindAllSubmatchIndex(text, -1)
		if len(found) == 0 {
			continue
		}
		at := found[random.IntN(len(found))]
		changed := maps.Clone(files)
		changed[name] = &fstest.MapFile{Data: slices.Concat(text[:at[0]], pattern.Expand(nil, []byte(edit.with), text, at), text[at[1]:])}
		if mods, err := load(changed); err == nil {
			return changed, mods
		}
	}
}

func TestRandomEditsKeepTheInvariants(t *testing.T) {
	kept, lost := 0, 0
	forRandomMods(t, func(mod *randmod.Mod, random *rand.Rand) error {
		var checker randmod.Checker
		files := mod.Files
		return run(mod, checker.Observe, func(h *btlua.Host, _ btlua.Options) (*btlua.Host, error) {
			if random.IntN(6) == 0 {
				var mods *btlua.Mods
				files, mods = edited(files, random)
				moved, err := h.Reload(mods, nil)
				if kept, lost = kept+moved.Kept, lost+moved.Lost; err != nil {
					return nil, err
				}
			}
			checker.Compare(h.Host)
			return h, checker.Err()
		})
	})
	if lost == 0 || kept < lost {
		t.Errorf("%d agents kept their place and %d lost it, so the edits test too little", kept, lost)
	}
}

// A restore drops nodes without events, so here the trace cannot be held to the invariants.
func TestSavesOpenUnderEditedMods(t *testing.T) {
	forRandomMods(t, func(mod *randmod.Mod, random *rand.Rand) (panicked error) {
		files := mod.Files
		observe := func(e *trace.Event) {
			if strings.Contains(e.Text, "panicked") {
				panicked = errors.New(e.Text)
			}
		}
		err := run(mod, observe, func(h *btlua.Host, options btlua.Options) (*btlua.Host, error) {
			if random.IntN(6) > 0 {
				return h, nil
			}
			var mods *btlua.Mods
			files, mods = edited(files, random)
			return saveAndRestore(h, mods, options)
		})
		return errors.Join(err, panicked)
	})
}
