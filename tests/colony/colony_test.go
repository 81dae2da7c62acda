// Package colony_test holds the demo in scripts/colony to what it promises.
package colony_test

import (
	"bytes"
	"flag"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/scripts"
	"github.com/btlua/btlua/tests/internal/colony"
)

var seeds = flag.Int("seeds", 50, "play the colony with the seeds from 1 to this")

// day is the seconds of a day and its night. Raiders come on every second one.
const day = 40

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func mainScene() *btlua.Scene { return must(must(colony.Load()).Scene("main")) }

func TestNobodyStaysUpBesideAFreeBedAndOnlyTwoStrike(t *testing.T) {
	scene, runsWith := mainScene(), map[string]int{}
	for seed := 1; seed <= *seeds; seed++ {
		j := must(play(scene, uint64(seed), 3*day))
		if len(j.faults) > 0 {
			t.Errorf("seed %d has %d faults, the first: %s", seed, len(j.faults), j.faults[0])
		}
		for situation := range j.seen {
			runsWith[situation]++
		}
	}
	for _, situation := range []string{
		"every bed is taken, and someone is up", "a watcher takes a bed that came free", "two strike while a third stands by",
	} {
		t.Logf("%s: in %d runs of %d", situation, runsWith[situation], *seeds)
		if runsWith[situation] < *seeds*3/4 {
			t.Errorf("too few runs put the rules to the test")
		}
	}
}

func TestTheJudgeCatchesPlantedFaults(t *testing.T) {
	for _, fault := range []struct{ file, right, wrong, verdict string }{
		{"trees/villager.toml", `into = "bed", aborts = "lower_priority"`, `into = "bed"`, "stays up beside a free bed"},
		{"trees/villager.toml", `into = "bed",`, `into = "bed", slots = 2,`, "shares bed"},
		{"trees/raider.toml", "slots = 2", "slots = 3", "3 raiders strike"},
	} {
		t.Run(fault.verdict, func(t *testing.T) {
			text := string(must(fs.ReadFile(scripts.Demos(), "colony/"+fault.file)))
			mods := must(must(colony.Load()).With(map[string]string{fault.file: strings.Replace(text, fault.right, fault.wrong, 1)}))
			for seed := range uint64(10) {
				if strings.Contains(strings.Join(must(play(must(mods.Scene("main")), seed, 3*day)).faults, "\n"), fault.verdict) {
					return
				}
			}
			t.Error("the judge saw nothing")
		})
	}
}

func TestItIsStillLivelyAfterThirtyDays(t *testing.T) {
	j := must(play(mainScene(), 1, 30*day))
	clear(j.seen)
	for range 4 * day * hz {
		j.host.Step()
	}
	for _, task := range []string{"toil", "chew", "snore", "snatch", "bark", "strike", "sound_retreat"} {
		if j.seen[task] == 0 {
			t.Errorf("nobody starts %s any more", task)
		}
	}
	if len(j.faults) > 0 {
		t.Error(j.faults)
	}
}

func TestARestoredRunEqualsTheUnbrokenOne(t *testing.T) {
	const frames = 2 * day * hz
	mods := must(colony.Load())
	record := func(events *[]trace.Event) func(*trace.Event) {
		return func(e *trace.Event) {
			if !e.Kind.Explains() {
				*events = append(*events, *e)
			}
		}
	}
	for seed := uint64(1); seed <= 2; seed++ {
		var unbroken []trace.Event
		h := must(must(mods.Scene("main")).Start(btlua.SceneOptions{Options: btlua.Options{Hz: hz, Seed: seed, Trace: record(&unbroken)}}))
		saves := map[int]*bytes.Buffer{} // by the number of events before each
		for h.Frame() < frames {
			if h.Step(); h.Frame()%47 == 0 {
				saves[len(unbroken)] = &bytes.Buffer{}
				if err := h.Save(saves[len(unbroken)]); err != nil {
					t.Fatal(err)
				}
			}
		}
		for before, save := range saves {
			var got []trace.Event
			restored := must(mods.Restore(save, btlua.Options{Trace: record(&got)}))
			from := restored.Frame()
			for restored.Frame() < frames {
				restored.Step()
			}
			want := unbroken[before:]
			for i := range min(len(got), len(want)) {
				if !reflect.DeepEqual(got[i], want[i]) {
					t.Fatalf("seed %d, restored at frame %d:\n got %+v\nwant %+v", seed, from, got[i], want[i])
				}
			}
			if len(got) != len(want) {
				t.Fatalf("seed %d, restored at frame %d: %d events, want %d", seed, from, len(got), len(want))
			}
		}
	}
}

func TestEveryHamletOfACrowdIsRaidedByItsOwnBand(t *testing.T) {
	const hamlets = 5
	var raided []string
	var h *btlua.Host
	h = must(must(colony.Crowd(hamlets*colony.AgentsPerHamlet - 1)).Start(btlua.SceneOptions{Options: btlua.Options{Hz: hz, Trace: func(e *trace.Event) {
		if e.Kind == trace.TaskStart && e.Name == "strike" {
			hamlet, _, _ := strings.Cut(e.Pawn, "_")
			if mark := h.ActorName(must(h.Agent(e.Agent).Get("mark")).Actor()); !strings.HasPrefix(mark, hamlet+"_") {
				t.Errorf("%s strikes %s", e.Pawn, mark)
			}
			raided = append(raided, hamlet)
		}
	}}}))
	for range 60 * hz {
		h.Step()
	}
	slices.Sort(raided)
	if raided = slices.Compact(raided); h.Len() != hamlets*colony.AgentsPerHamlet || len(raided) != hamlets || h.Errors() > 0 {
		t.Errorf("%d agents, %d errors, and raids on %v", h.Len(), h.Errors(), raided)
	}
}
