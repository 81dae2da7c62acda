package nodes_test

import (
	"testing"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
)

// patrol adds 1 to "n" for each pass in which every node has done its work.
const patrol = `{ type = "Sequence", services = [
	{ type = "Sight", into = "foe", tags = ["foe"], half_angle = 180, last_seen = "nowhere", interval = 0.1 },
	{ type = "Hearing", into = "unknown", interval = 0.2 },
	{ type = "OnMessage", message = "go", into = "m" },
	{ type = "DefaultFocus", key = "nowhere" },
], children = [
	{ type = "MoveTo", target = "$nowhere", observe = true, radius = 0.1, decorators = [
		{ type = "CheckGameplayTagsOnActor", tags = ["law", "armed"], match = "all" },
		{ type = "IsBBEntryOfClass", key = "foe", class = "Person" },
		{ type = "DoesPathExist", to = "$foe", query = "straight" },
	] },
	{ type = "MoveDirectlyToward", target = [0, 0], decorators = [{ type = "KeepInCone", observed = "$foe", half_angle = 180 }] },
	{ type = "RotateToFaceBBEntry", target = [-1, 0], decorators = [{ type = "IsAtLocation", target = [0, 0] }] },
	{ type = "MakeNoise", decorators = [{ type = "ConeCheck", observed = [-5, 0], half_angle = 180 }] },
	{ type = "PlaySound", sound = "bell" },
	{ type = "PlayAnimation", animation = "$word", decorators = [{ type = "TimeLimit", seconds = 0.2 }, { type = "ForceSuccess" }] },
	{ type = "WaitForMessage", message = "go", timeout = 0.2, decorators = [{ type = "ForceSuccess" }] },
	{ type = "Increment", key = "n" },
] }`

func TestSteadyFramesInAWorldAllocateNothing(t *testing.T) {
	const frames, rounds = 200, 30
	bothWorlds(func(w *fakeWorld, offered any) {
		s := &stage{fakeWorld: w, t: t}
		mods, err := loadTree(patrol)
		s.must(err)
		h, err := backend.New(mods.Library(), host.Options{Hz: 10, World: offered})
		s.must(err)
		a, err := h.Spawn(host.Spawning{Tree: mods.Library().Trees()[0], Pawn: guard})
		s.must(err)
		w.noises = make([]world.Noise, 0, 2*frames*(rounds+2))
		round := func() {
			for frame := range frames {
				w.bodies[thief].Position.Y = float64(frame%3) / 4
				w.MakeNoise(world.Noise{At: w.bodies[thief].Position, Loudness: 1})
				h.Step()
			}
		}
		round()
		// Go allocates a cache for each type assertion once, at a random call. The average
		// rounds those few away, but not anything that happens in every round.
		if n := testing.AllocsPerRun(rounds, round); n != 0 {
			t.Errorf("in a %T, %d frames allocate %v times", offered, frames, n)
		}
		passes, _ := a.Get("n")
		heard, _ := a.Get("unknown")
		if passes.Number() < 20 || heard.Type() != blackboard.Vector || h.Errors() != 0 {
			t.Errorf("the rounds prove little: %v passes, heard %v, %d errors", passes, heard, h.Errors())
		}
	})
}
