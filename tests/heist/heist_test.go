// Package heist_test holds the demo in scripts/heist to what it promises a newcomer.
package heist_test

import (
	"flag"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
)

var seeds = flag.Uint64("seeds", 60, "play the heist with the seeds from 1 to this")

const (
	thiefWins = "The thief wins: the ruby is gone."
	guardsWin = "The guards win: the ruby stays."

	// lastSecond is just after the dawn that ends the thief's night.
	lastSecond = 49
)

func loadScene(t *testing.T) *btlua.Scene {
	t.Helper()
	mods, err := btlua.LoadDirs([]string{"../../scripts/heist"})
	if err != nil {
		t.Fatal(err)
	}
	if warnings := mods.Warnings(); len(warnings) > 0 {
		t.Fatal(warnings)
	}
	scene, err := mods.Scene("main")
	if err != nil {
		t.Fatal(err)
	}
	return scene
}

// story is the events of one run.
type story []trace.Event

// play runs the scene until every agent has stopped, which must come in time and without a fault.
func play(t *testing.T, scene *btlua.Scene, seed uint64, keys ...host.KeyValue) (events story) {
	t.Helper()
	record := func(e *trace.Event) {
		if e.Kind == trace.Error || e.Kind == trace.Warning {
			t.Errorf("seed %d, frame %d: %s: %s", seed, e.Frame, e.Kind, e.Text)
		}
		events = append(events, *e)
	}
	h, err := scene.Start(btlua.SceneOptions{Options: btlua.Options{Seed: seed, Trace: record}, Keys: keys})
	if err != nil {
		t.Fatal(err)
	}
	for h.Running() > 0 {
		if h.Time() > lastSecond {
			t.Fatalf("seed %d: %d agents still run after %d s", seed, h.Running(), lastSecond)
		}
		h.Step()
	}
	return events
}

func (s story) lines() (spoken []string) {
	for _, e := range s {
		if e.Kind == trace.Log {
			spoken = append(spoken, e.Text)
		}
	}
	return spoken
}

// deeds lists who began which task, without the times.
func (s story) deeds() (started []string) {
	for _, e := range s {
		if e.Kind == trace.TaskStart {
			started = append(started, fmt.Sprint(e.Agent, " ", e.Name))
		}
	}
	return started
}

func (s story) shows(task string) bool {
	return slices.ContainsFunc(s, func(e trace.Event) bool { return e.Kind == trace.TaskStart && e.Name == task })
}

func TestEveryRunEndsWithAVerdictAndBothSidesWin(t *testing.T) {
	scene := loadScene(t)
	wins := map[string]uint64{}
	for seed := uint64(1); seed <= *seeds; seed++ {
		lines := play(t, scene, seed).lines()
		verdict := slices.IndexFunc(lines, func(line string) bool { return line == thiefWins || line == guardsWin })
		if verdict < 0 || verdict != len(lines)-1 {
			t.Fatalf("seed %d does not end with its only verdict: %q", seed, lines)
		}
		wins[lines[verdict]]++
	}
	t.Logf("of %d runs the thief won %d and the guards %d", *seeds, wins[thiefWins], wins[guardsWin])
	if fair := *seeds / 3; wins[thiefWins] < fair || wins[guardsWin] < fair {
		t.Errorf("want at least %d wins for each side", fair)
	}
}

func TestSeedsTellDifferentStoriesBriefly(t *testing.T) {
	const mostTasks = 250 // a busy loop would start thousands
	scene := loadScene(t)
	different := map[string]bool{}
	for seed := uint64(1); seed <= *seeds; seed++ {
		deeds := play(t, scene, seed).deeds()
		if len(deeds) > mostTasks {
			t.Errorf("seed %d starts %d tasks, want at most %d", seed, len(deeds), mostTasks)
		}
		different[strings.Join(deeds, "\n")] = true
	}
	if want := int(*seeds * 3 / 4); len(different) < want {
		t.Errorf("%d seeds tell %d different stories, want at least %d", *seeds, len(different), want)
	}
}

func TestOneSeedAlwaysTellsTheSameStory(t *testing.T) {
	scene := loadScene(t)
	for seed := uint64(1); seed <= 5; seed++ {
		if !reflect.DeepEqual(play(t, scene, seed), play(t, loadScene(t), seed)) {
			t.Errorf("two runs of seed %d differ", seed)
		}
	}
}

// Seed 1 is what a newcomer sees first.
func TestTheDefaultSeedShowsMostBehaviour(t *testing.T) {
	first := play(t, loadScene(t), 1)
	for _, task := range []string{
		"walk_to_post", "go_to_noise", "call_for_help", "run_to_caller", "chase", "swing_cudgel", "dive_for_cover", "run_to_refuge",
		"sneak_to_door", "melt_away", "pick_lock", "take_loot", "throw_knife", "kick_back", "run_for_it",
	} {
		if !first.shows(task) {
			t.Errorf("seed 1 never starts %s", task)
		}
	}
}

func TestDawnEndsAStalemate(t *testing.T) {
	// Nobody can be beaten, and the thief does not know where the vault is.
	lines := play(t, loadScene(t), 1,
		host.KeyValue{Key: "health", Value: blackboard.IntValue(1000)},
		host.KeyValue{Key: "vault", Value: blackboard.ActorValue(0)},
	).lines()
	want := []string{"Daylight. Keep your ruby.", guardsWin}
	if got := lines[len(lines)-len(want):]; !slices.Equal(got, want) {
		t.Errorf("the story ends with %q, want %q", got, want)
	}
}
