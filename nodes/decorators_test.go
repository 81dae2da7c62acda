package nodes_test

import "testing"

func TestConditions(t *testing.T) {
	const cone = `ConeCheck origin = [0, 0], direction = [5, 0], `
	for decorator, passes := range map[string]bool{
		`Blackboard key = "on"`:                                          false,
		`Blackboard key = "on", op = "not_set"`:                          true,
		`Blackboard key = "mood"`:                                        true,
		`Blackboard key = "zero"`:                                        true,
		`Blackboard key = "nowhere"`:                                     false,
		`Blackboard key = "nowhere", op = "==", value = [0, 0]`:          false,
		`Blackboard key = "spot", op = "==", value = [1, 0, 0]`:          true,
		`Blackboard key = "half", op = "==", value = "$near"`:            false,
		`Blackboard key = "n", op = "!=", value = 2`:                     false,
		`Blackboard key = "n", op = "<", value = 2`:                      false,
		`Blackboard key = "n", op = "<=", value = 2`:                     true,
		`Blackboard key = "n", op = ">", value = 1.5`:                    true,
		`Blackboard key = "n", op = ">", value = "$m"`:                   false,
		`Blackboard key = "n", op = ">=", value = "$m"`:                  true,
		`Blackboard key = "mood", op = "<", value = "angry"`:             true,
		`Blackboard key = "word", op = "contains", value = "d f"`:        true,
		`Blackboard key = "word", op = "contains", value = "Fox"`:        false,
		`Blackboard key = "marks", op = "contains", value = "foe"`:       true,
		`Blackboard key = "marks", op = "not_contains", value = "foe.o"`: true,

		`CompareBBEntries a = "n", b = "m", op = "!="`:  false,
		`CompareBBEntries a = "half", b = "near"`:       true,
		`CompareBBEntries a = "nowhere", b = "unknown"`: true,
		`CompareBBEntries a = "nowhere", b = "zero"`:    false,

		cone + `observed = [100, 99, 500]`:               true,
		cone + `observed = [1, 1]`:                       false,
		cone + `observed = [0, 0], half_angle = 90`:      false,
		cone + `observed = [0, 0], half_angle = 91`:      true,
		cone + `observed = "$nowhere", half_angle = 180`: false,

		`Cooldown seconds = 9`:  true,
		`TagCooldown tag = "t"`: true,
	} {
		want := map[bool]string{true: "2 succeeded", false: "1 failed"}
		expect(t, node("FinishWithResult", decorator), nil, want[passes])
		expect(t, node("FinishWithResult", decorator+", invert = true"), nil, want[!passes])
	}
}

func TestResultsAndRepeats(t *testing.T) {
	const fail, succeed, count = `FinishWithResult name = "f", result = "failed"`, `Log text = "x"`, `Increment key = "n"`
	const refuse = `Blackboard key = "on"`
	for _, c := range [][2]string{
		{node(fail, "ForceSuccess"), "1 f failed; 2 succeeded"},
		{node(fail, refuse, "ForceSuccess"), "1 succeeded"},
		{node(succeed, "Loop"), "1 x; 2 x; 3 x; 4 succeeded"},
		{node(succeed, "Loop count = 0"), "1 x; 2 succeeded"},
		{node(fail, "Loop count = 2"), "1 f failed; 2 f failed; 3 failed"},
		{node(count, `Loop count = "$n"`), "1 n=3; 2 n=4; 3 succeeded"},
		{node(count, "Loop", `Blackboard key = "n", op = "<", value = 3`), "1 n=3; 2 failed"},
		{node(succeed, "Loop infinite = true, timeout = 0.2"), "1 x; 2 x; 3 x; 4 succeeded"},
		{node(composite("Sequence", node(composite("Selector", node(succeed, refuse)), "Loop infinite = true"))), "1 failed"},
		{node(succeed, `ConditionalLoop key = "on"`), "1 x; 2 succeeded"},
		{node(count, `ConditionalLoop key = "n", op = "<", value = 4`), "1 n=3; 2 n=4; 3 succeeded"},
		{node(count, `ConditionalLoop key = "n", op = "==", value = 4, invert = true`), "1 n=3; 2 n=4; 3 succeeded"},
		{node(succeed, "LoopUntil"), "1 x; 2 succeeded"},
		{node(count, `LoopUntil result = "failed"`, `Blackboard key = "n", op = "<", value = 4`), "1 n=3; 2 n=4; 3 failed"},
		{node(composite("Sequence", node(composite("Selector", node(succeed, refuse)), "LoopUntil"))), "1 failed"},
		{node(`Wait name = "w"`, "TimeLimit seconds = 0.25"), "3 w aborted; 3 failed"},
		{node(`Wait name = "w", seconds = 0.2`, "Loop infinite = true", "TimeLimit seconds = 0.4"), "2 w succeeded; 4 w aborted; 4 failed"},
	} {
		expect(t, c[0], nil, c[1])
	}
}

func TestObservers(t *testing.T) {
	const cone = `origin = [0, 0], observed = "$spot"`
	for _, c := range []struct {
		decorator string
		inputs    writes
		want      string
	}{
		{`Blackboard key = "n", aborts = "both"`, writes{3: number("n", 1), 5: number("n", 0), 7: number("n", 1)}, "5 high aborted; 7 low aborted"},
		{`Blackboard key = "n", aborts = "self", notify = "value_change"`, writes{3: number("n", 1)}, "3 high aborted"},
		{`Blackboard key = "n", op = "==", value = "$m", aborts = "both"`, writes{3: number("m", 1)}, ""},
		{`CompareBBEntries a = "n", b = "m", aborts = "both"`, writes{3: number("m", 1), 5: number("n", 1)}, "3 high aborted; 5 low aborted"},
		{`CompareBBEntries a = "n", b = "m", op = "!=", aborts = "both"`, writes{3: number("m", 1), 5: number("m", 0)}, "3 low aborted; 5 high aborted"},
		{`ConeCheck direction = [1, 0], aborts = "both", ` + cone, writes{3: place(2, 1), 5: place(0, 1), 7: place(1, 0)}, "5 high aborted; 7 low aborted"},
		{`KeepInCone ` + cone, writes{1: place(0, 1), 3: place(1, 1), 5: {Key: "spot"}, 7: place(2, 1)}, "7 high aborted"},
		{`KeepInCone ` + cone, writes{1: {Key: "spot"}, 3: place(2, 1), 5: place(0, 0)}, "5 high aborted"},
		{`KeepInCone half_angle = 91, ` + cone, writes{1: place(0, 0), 3: place(-1, 0)}, ""},
	} {
		expect(t, node(composite("Selector", node(`Wait name = "high"`, c.decorator), node(`Wait name = "low"`))), c.inputs, c.want)
	}
}

func TestCooldowns(t *testing.T) {
	const claims = `, aborts = "lower_priority"`
	const start = `SetTagCooldown tag = "t", seconds = 1.2`
	skip, idle := node("FinishWithResult"), node(`Wait`)
	for _, c := range [][3]string{
		{skip, `Cooldown seconds = 1.2` + claims, "2 x; 15 x; 28 x"},
		{skip, `Cooldown seconds = 1.2`, "2 x"},
		{skip, `TagCooldown tag = "t", seconds = 1.2` + claims, "2 x; 15 x; 28 x"},
		{skip, `TagCooldown tag = "t", seconds = 1.2, add = true` + claims, "2 x; 15 x; 27 x"},
		{node(start), `TagCooldown tag = "t"` + claims, "13 x"},
		{node(start), `TagCooldown tag = "t.u"` + claims, "2 x"},
		{node(start+", add = true", "Loop count = 2"), `TagCooldown tag = "t"` + claims, "25 x"},
		{node("FinishWithResult", start), `TagCooldown tag = "t"` + claims, "14 x"},
	} {
		choice := node(composite("Selector", node(`Log text = "x"`, c[1]), idle), "Loop infinite = true")
		expect(t, node(composite("Sequence", c[0], choice)), nil, c[2])
	}
	expect(t, node(`Log text = "x"`, "Loop count = 2", `TagCooldown tag = "t", activates = false`), nil, "1 x; 2 x; 3 succeeded")
}
