package persist_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tests/randmod"
)

// sometimesCut restores or reloads a host in about every sixth frame.
func sometimesCut(random *rand.Rand) interruption {
	return func(h *btlua.Host, options btlua.Options) (*btlua.Host, error) {
		switch random.IntN(12) {
		case 0:
			var file bytes.Buffer
			if err := h.Save(&file); err != nil {
				return nil, err
			}
			return h.Mods().Restore(&file, options)
		case 1:
			_, err := h.Reload(h.Mods().Reread())
			return h, err
		}
		return h, nil
	}
}

func TestARationedRunIsTheUnbrokenOne(t *testing.T) {
	forRandomMods(t, func(mod *randmod.Mod, random *rand.Rand) error {
		mod.Options.WorkPerFrame = 1 + random.Int64N(60)
		var unbroken, broken recorder
		if err := errors.Join(run(mod, unbroken.observe, nil), run(mod, broken.observe, sometimesCut(random))); err != nil {
			return err
		}
		return broken.mustEqual(&unbroken)
	})
}

// loadWatchers has conditions of all sorts: cached, polled, and polled for a table that changes.
func loadWatchers() *btlua.Mods { return must(btlua.LoadDirs([]string{"testdata/v1-ration/mod"})) }

func TestARationedCrowdWithCachedConditionsIsTheUnbrokenOne(t *testing.T) {
	mods := loadWatchers()
	watch := func(seed uint64, ration int64, interrupt interruption) *recorder {
		var r recorder
		options := btlua.Options{Hz: 10, Seed: seed, WorkPerFrame: ration, Trace: r.observe}
		h := must(mods.NewHost(options))
		for i := range 20 {
			a := must(h.Spawn([]string{"calm", "calm", "eager", "calm", "alert"}[i%5], nil, nil))
			must(0, a.SetSlowdown(1+i%7/5*2))
		}
		for h.Frame() < 120 {
			if h.Step(); interrupt != nil {
				h = must(interrupt(h, options))
			}
		}
		if h.Errors() > 0 {
			t.Fatalf("seed %d: %d errors", seed, h.Errors())
		}
		return &r
	}
	for seed := *firstSeed; seed < *firstSeed+*modCount/2; seed++ {
		random := rand.New(rand.NewPCG(seed, 0))
		ration := 20 + random.Int64N(200)
		unbroken := watch(seed, ration, nil)
		if unbroken.mustEqual(watch(seed, 0, nil)) == nil {
			t.Fatalf("seed %d: a ration of %d puts nobody off", seed, ration)
		}
		if err := watch(seed, ration, sometimesCut(random)).mustEqual(unbroken); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}
