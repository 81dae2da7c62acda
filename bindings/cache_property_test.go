package bindings_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/bindings"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tests/randmod"
)

var backend btlua.Backend

var (
	cacheMods  = flag.Uint64("cache-mods", 600, "how many random mods to run with the cache on and off")
	cacheFirst = flag.Uint64("cache-first", 1, "the seed of the first of those")
)

// A cacheRun plays a mod on a host with those options, and calls prepare before the first frame.
type cacheRun func(options btlua.Options, prepare func(*btlua.Host)) (*btlua.Host, error)

// bothWays fails if the cache changes the trace. It returns the calls of hooks with it and without.
func bothWays(options btlua.Options, play cacheRun) (calls [2]int64, err error) {
	var traces [2][]string
	for way := range traces {
		options.Profile = options.Seed%4 == 0
		options.Trace = func(e *trace.Event) {
			traces[way] = append(traces[way], fmt.Sprintln(e.Frame, e.Agent, e.Kind, e.Node, e.Result, e.Cause, e.Key, e.Value, e.Writer, e.Code, e.Words(), e.By, e.Reads, e.Stops))
		}
		h, err := play(options, func(h *btlua.Host) {
			if way == 1 {
				bindings.StopCaching(backend.Scripts(h.Mods()), h.Host)
			}
		})
		if err != nil {
			return calls, err
		}
		for _, p := range h.Profile() {
			calls[way] += p.Calls
		}
		traces[way] = append(traces[way], "the end\n")
	}
	for i, line := range traces[0] {
		if line != traces[1][i] {
			return calls, fmt.Errorf("after\n%scached:   %suncached: %s", strings.Join(traces[0][max(i-8, 0):i], ""), line, traces[1][i])
		}
	}
	return calls, nil
}

// playScene adds agents without pawns, and writes keys between frames and within them.
func playScene(mods *btlua.Mods) cacheRun {
	return func(options btlua.Options, prepare func(*btlua.Host)) (*btlua.Host, error) {
		h, err := mods.Scenes()[0].Start(btlua.SceneOptions{Options: options})
		if err != nil {
			return nil, err
		}
		prepare(h)
		random := rand.New(rand.NewPCG(options.Seed, 1))
		write := func() {
			if a := h.Agent(1 + random.IntN(5)); a != nil && random.IntN(8) == 0 {
				err = errors.Join(err, h.Set(a, oneOf(random, "n", "m", "f", "alarm"), random.IntN(3)))
			}
		}
		for frame := range 120 {
			if frame == 0 || frame == 40 {
				_, failed := h.Spawn("main", nil, nil)
				err = errors.Join(err, failed)
			}
			write()
			backend.StepWith(h.Host, write)
		}
		return h, err
	}
}

func TestTheCacheChangesNoTrace(t *testing.T) {
	var cached, uncached int64
	for seed := *cacheFirst; seed < *cacheFirst+*cacheMods; seed++ {
		files := newCacheMod(rand.New(rand.NewPCG(seed, 0)))
		mods, err := btlua.Load(files)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		calls, err := bothWays(btlua.Options{Hz: 10, Seed: seed}, playScene(mods))
		if err != nil {
			t.Fatalf("-cache-first %d -cache-mods 1: %v\n%s\n%s", seed, err,
				files["nodes/t.lua"].Data[len(cachePrelude):], strings.TrimSuffix(string(files["trees/main.toml"].Data), cacheKeys))
		}
		cached, uncached = cached+calls[0], uncached+calls[1]
	}
	// Equal traces prove nothing unless the cache was at work.
	if t.Logf("%d calls with the cache, %d without", cached, uncached); *cacheMods >= 100 && cached > uncached*3/4 {
		t.Error("the cache saved less than a quarter of the calls")
	}
}

func TestTheCacheChangesNoTraceOfRandomTrees(t *testing.T) {
	for seed := *cacheFirst; seed < *cacheFirst+*cacheMods/4; seed++ {
		mod := randmod.New(seed)
		mods, err := btlua.Load(mod.Files, btlua.Types(randmod.Types()...))
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		_, err = bothWays(mod.Options, func(options host.Options, prepare func(*btlua.Host)) (*btlua.Host, error) {
			h, err := mods.NewHost(options)
			if err != nil {
				return nil, err
			}
			for prepare(h); err == nil && h.Frame() < mod.Frames; {
				err = mod.Step(h.Host)
			}
			return h, err
		})
		if err != nil {
			t.Fatalf("%v\n%s", err, mod)
		}
	}
}
