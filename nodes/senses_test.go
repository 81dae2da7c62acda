package nodes_test

import (
	"testing"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
)

func TestSight(t *testing.T) {
	looking := func(fields string) string { return serving(idle, `Sight into = "nobody", interval = 0.1`+fields) }
	away := put(thief, -4, 0)
	expectScenes(t, []scene{
		{looking(""), nil, "1 nobody=thief"},
		{looking(", range = 3.9"), nil, ""},
		{looking(", half_angle = 91"), nil, "1 nobody=dog"},
		{looking(`, half_angle = 180, tags = ["cat", "foe"]`), cues{1: away}, "1 nobody=thief"},
		{looking(`, half_angle = 180, tags = ["law"]`), nil, ""},
		{looking(", range = 50"), cues{3: put(thief, wallX, 0)}, "1 nobody=thief; 3 nobody=<nil>"},
		{looking(""), cues{3: put(dog, 2, 0), 5: put(thief, 0, 0)}, "1 nobody=thief; 3 nobody=dog; 5 nobody=thief"},
		{looking(`, last_seen = "spot"`), cues{3: put(thief, 5, 1), 4: away}, "1 spot=[4 0 0]; 1 nobody=thief; 3 spot=[5 1 0]; 4 nobody=<nil>"},
		{looking(", forget_after = 0.5"), cues{4: away}, "1 nobody=thief; 8 nobody=<nil>"},
		{looking(", forget_after = 0.5"), cues{4: away, 6: put(thief, 4, 0), 7: away}, "1 nobody=thief; 11 nobody=<nil>"},
		{looking(", forget_after = 0.5"), cues{1: away, 9: set("nobody", blackboard.ActorValue(dog))}, "14 nobody=<nil>"},
		{looking(", range = 4, lose_range = 6"), cues{3: put(thief, 6, 0), 5: put(thief, 6.5, 0), 6: put(thief, 5, 0), 8: put(thief, 4, 0)}, "1 nobody=thief; 5 nobody=<nil>; 8 nobody=thief"},
		{looking(", range = 4, lose_range = 6"), cues{3: put(thief, 5, 0), 4: put(dog, 2, 0), 6: put(dog, -2, 0)}, "1 nobody=thief; 4 nobody=dog; 6 nobody=thief"},
		{looking(", range = 3, lose_range = 6"), nil, ""},
		{looking(", range = 3, lose_range = 6"), cues{3: set("nobody", blackboard.ActorValue(thief))}, ""},
		{looking(""), cues{3: stop, 4: away}, "1 nobody=thief; 3 aborted"},
	})
}

func TestSightWithoutVisionSeesThroughWalls(t *testing.T) {
	w := newFakeWorld()
	offered := struct {
		world.Actors
		world.Proximity
	}{w, w}
	s := newStage(t, serving(idle, `Sight into = "nobody", range = 50`), w, offered, guard)
	if got, want := s.play(9, cues{1: put(thief, wallX, 0)}), "1 nobody=thief"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestHearing(t *testing.T) {
	const hear = `Hearing into = "spot", interval = 1`
	bang := func(x, loudness float64) func(*stage) {
		return func(s *stage) { s.MakeNoise(world.Noise{At: world.Vec{X: x}, Loudness: loudness}) }
	}
	eager := node(composite("Sequence", node(idle)) + ", services = [" + node(hear+", tick_on_search_start = true") + "]")
	expectScenes(t, []scene{
		{serving(idle, hear), cues{3: bang(5, 1), 13: unset("spot")}, "11 spot=[5 0 0]"},
		{serving(idle, hear), cues{3: bang(5, 1), 4: bang(6, 1), 5: bang(11, 1), 6: bang(7, 0.5)}, "11 spot=[6 0 0]"},
		{serving(idle, hear+", range = 4"), cues{3: bang(5, 1)}, ""},
		{serving(idle, hear), cues{1: bang(5, 1)}, ""},
		{node(composite("Sequence", eager)), cues{1: bang(5, 1)}, ""},
		{serving(idle, hear), cues{3: bang(5, 1), 4: stop}, "4 aborted"},
		{node(composite("Sequence", node("MakeNoise"), node(idle)) + ", services = [" + node(hear) + "]"), nil, "1 noise 1 by guard at {0 0 0}"},
	})
}
