package nodes_test

import (
	"testing"

	"github.com/btlua/btlua/host/blackboard"
)

func TestMessages(t *testing.T) {
	const await, refused = `WaitForMessage message = "go"`, `the key "n" takes an int, not true`
	seven, wrong := blackboard.IntValue(7), blackboard.BoolValue(true)
	listening := serving(idle, `OnMessage message = "go", into = "n"`)
	expectScenes(t, []scene{
		{node(await), cues{3: send("stay", seven), 5: send("go", seven)}, "5 succeeded"},
		{node(await), cues{1: send("go", seven)}, ""},
		{node(await), cues{3: stop}, "3 aborted"},
		{node(await + `, into = "n"`), cues{3: send("go", seven)}, "3 n=7; 3 succeeded"},
		{node(await + `, into = "n"`), cues{3: send("go", wrong)}, "3 " + refused + "; 3 failed"},
		{node(await + `, timeout = 0`), nil, "2 failed"},
		{node(await + `, timeout = 0.4`), cues{2: send("stay", seven)}, "5 failed"},
		{node(await + `, timeout = 0.4`), cues{4: send("go", seven)}, "4 succeeded"},

		{listening, cues{2: send("stay", seven), 3: send("go", seven), 4: send("go", blackboard.Value{})}, "3 n=7; 4 n=0"},
		{listening, cues{3: send("go", wrong)}, "3 " + refused},
		{listening, cues{2: stop, 3: send("go", seven)}, "2 aborted"},
	})
}
