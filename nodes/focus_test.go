package nodes_test

import (
	"testing"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
)

func lookAway(slot world.FocusSlot) func(*stage) {
	return func(s *stage) { s.SetFocus(guard, slot, world.Place{Point: world.Vec{X: 9}}) }
}

func TestRotateToFace(t *testing.T) {
	const toFoe = `RotateToFaceBBEntry target = "$foe"`
	behind := put(thief, -4, 0)
	expectScenes(t, []scene{
		{node(toFoe), nil, "2 succeeded"},
		{node(`RotateToFaceBBEntry target = [0, 0, 5]`), nil, "2 succeeded"},
		{node(`RotateToFaceBBEntry target = [1, 1], precision = 46`), nil, "2 succeeded"},
		{node(`RotateToFaceBBEntry target = [1, 1], precision = 44`), nil, "1 face {1 1 0}; 2 face nothing; 3 succeeded"},
		{node(`RotateToFaceBBEntry target = "$nowhere"`), nil, "2 failed"},
		{node(toFoe), cues{1: behind}, "1 face thief; 3 face nothing; 4 succeeded"},
		{node(toFoe), cues{1: behind, 2: put(thief, 0, 4)}, "1 face thief; 2 face nothing; 3 succeeded"},
		{node(toFoe), cues{1: behind, 2: set("foe", blackboard.ActorValue(dog))}, "1 face thief; 3 face nothing; 4 succeeded"},
		{node(toFoe), cues{1: behind, 2: destroy(thief)}, "1 face thief; 2 face nothing; 3 failed"},
		{node(toFoe), cues{1: behind, 2: unset("foe")}, "1 face thief; 2 face nothing; 3 failed"},
		{node(toFoe), cues{1: behind, 2: stop}, "1 face thief; 2 face nothing; 2 aborted"},
		{node(toFoe), cues{1: behind, 2: lookAway(world.TaskFocus), 5: stop}, "1 face thief; 2 face {9 0 0}; 5 aborted"},
	})
}

func TestDefaultFocus(t *testing.T) {
	onFoe, away := serving("Wait seconds = 0.5", `DefaultFocus key = "foe"`), lookAway(world.DefaultFocus)
	expectScenes(t, []scene{
		{onFoe, nil, "1 watch thief; 6 watch nothing; 6 succeeded"},
		{onFoe, cues{2: unset("foe"), 3: set("foe", blackboard.ActorValue(dog))}, "1 watch thief; 2 watch nothing; 3 watch dog; 6 watch nothing; 6 succeeded"},
		{onFoe, cues{2: away}, "1 watch thief; 2 watch {9 0 0}; 6 succeeded"},
		{onFoe, cues{2: away, 3: unset("foe")}, "1 watch thief; 2 watch {9 0 0}; 3 watch nothing; 6 succeeded"},
		{onFoe, cues{2: stop}, "1 watch thief; 2 watch nothing; 2 aborted"},
		{serving(idle, `DefaultFocus key = "nowhere"`), cues{4: set("nowhere", point(0, 2))}, "4 watch {0 2 0}"},
	})
}
