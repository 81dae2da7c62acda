package nodes_test

import (
	"testing"

	"github.com/btlua/btlua/host/blackboard"
)

func TestEffects(t *testing.T) {
	const wave = `PlayAnimation animation = "wave"`
	expectScenes(t, []scene{
		{node(`MakeNoise`), cues{1: put(guard, 2, 1)}, "1 noise 1 by guard at {2 1 0}; 2 succeeded"},
		{node(`MakeNoise loudness = "$half"`), nil, "1 noise 0.5 by guard at {0 0 0}; 2 succeeded"},
		{node(`PlaySound sound = "bell"`), nil, "1 sound bell; 2 succeeded"},
		{node(`PlaySound sound = ""`), nil, "2 failed"},
		{node(wave), nil, "1 play wave; 4 succeeded"},
		{node(wave + ", non_blocking = true, looping = true"), nil, "1 loop wave; 2 succeeded"},
		{node(wave + ", looping = true"), cues{25: stop}, "1 loop wave; 25 stop wave; 25 aborted"},
		{node(`PlayAnimation animation = "blink", looping = true`), nil, "1 loop blink; 2 succeeded"},
		{node(`PlayAnimation animation = "fly"`), nil, `1 the world has no animation "fly"; 2 failed`},
		{
			node(`PlayAnimation animation = "$word"`, "TimeLimit seconds = 0.4"), cues{2: set("word", blackboard.StringValue("wave"))},
			"1 play red fox; 4 stop red fox; 4 failed",
		},
	})
}
