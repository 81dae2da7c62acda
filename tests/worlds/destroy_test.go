package worlds_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/arena"
)

func TestADestroyedActorLeavesEveryKeyHoweverItGotThere(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	mods, err := btlua.Load(fstest.MapFS{
		"trees/main.toml":  {Data: []byte(`blackboard = { a = "actor", b = "actor", all = { type = "actor", shared = true } }` + "\n" + `root = { type = "Wait" }`)},
		"scenes/main.toml": {Data: []byte(`rows = ["..", ".."]`)},
	})
	check(err)
	scene, err := mods.Scene("main")
	check(err)
	h, err := scene.Start(btlua.SceneOptions{})
	check(err)
	random, keys, made := rand.New(rand.NewPCG(1, 1)), []string{"a", "b", "a", "b", "all"}, 0
	newActor := func() btlua.ActorID {
		made++
		ids, err := h.World().(*arena.Arena).Spawn(world.Spawn{Name: fmt.Sprint("thing", made)})
		check(err)
		return ids[0]
	}
	actors := []btlua.ActorID{newActor(), newActor(), newActor(), newActor(), newActor()}
	held := 0
	for step := range 3000 {
		i := random.IntN(len(actors))
		switch roll := random.IntN(100); {
		case roll < 2 || step == 0:
			_, err = h.Spawn("main", nil, btlua.Keys{"a": actors[i]})
		case roll < 4:
			_, err = h.Reload(mods, nil)
		case roll < 5:
			var save bytes.Buffer
			check(h.Save(&save))
			h, err = mods.Restore(&save, btlua.Options{})
		case roll < 90 || step > 2000 && step < 2500: // long enough for the index to be dropped
			err = h.Set(h.Agent(1+random.IntN(h.Len())), keys[random.IntN(len(keys))], actors[i])
		default:
			h.World().(*arena.Arena).Destroy(actors[i])
			actors[i] = newActor()
		}
		check(err)
		for a := range h.Agents() {
			for _, key := range a.Keys() {
				if v := key.Get(); v.Type() != 0 && h.Gone(v.Actor()) {
					t.Fatalf("step %d: agent %d still has a destroyed actor in %s", step, a.ID(), key.Key().Name)
				} else if v.Type() != 0 {
					held++
				}
			}
		}
	}
	if held == 0 {
		t.Error("no key held an actor")
	}
}
