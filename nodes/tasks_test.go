package nodes_test

import (
	"maps"
	"slices"
	"testing"
)

func TestTasks(t *testing.T) {
	for task, want := range map[string]string{
		`FinishWithResult`:                        "2 succeeded",
		`FinishWithResult result = "failed"`:      "2 failed",
		`Wait name = "w", seconds = 0.3`:          "3 w succeeded; 4 succeeded",
		`Wait name = "w", seconds = 0.31`:         "4 w succeeded; 5 succeeded",
		`Wait name = "w", seconds = -1`:           "1 w succeeded; 2 succeeded",
		`WaitBlackboardTime key = "half"`:         "6 succeeded",
		`SetKey key = "mood", value = "angry"`:    "1 mood=angry; 2 succeeded",
		`SetKey key = "half", value = "$n"`:       "1 half=2; 2 succeeded",
		`SetKey key = "n", value = 2`:             "2 succeeded",
		`SetKey key = "mood"`:                     "1 mood=calm; 2 succeeded",
		`SetKey key = "spot", value = "$nowhere"`: "1 spot=<nil>; 2 succeeded",
		`Increment key = "n"`:                     "1 n=3; 2 succeeded",
		`Increment key = "half", by = -0.25`:      "1 half=0.25; 2 succeeded",
		`Increment key = "n", by = "$half"`:       `1 trees/main.toml:1:8: the key "n" takes an int, not 2.5; 2 failed`,
		`Log text = "$$5"`:                        "1 $5; 2 succeeded",
		`Log text = "$spot"`:                      "1 (1, 0, 0); 2 succeeded",
	} {
		expect(t, node(task), nil, want)
	}
}

func TestWaitsReadTheirKeyOnce(t *testing.T) {
	for _, task := range []string{`Wait seconds = "$n"`, `WaitBlackboardTime key = "n"`} {
		expect(t, node(task), writes{2: number("n", 1)}, "21 succeeded")
	}
}

func TestADeviationSpreadsAWaitOverItsRange(t *testing.T) {
	ends := map[string]bool{}
	for seed := range uint64(40) {
		ends[run(t, node("Wait seconds = 0.5, deviation = 0.2"), nil, seed)] = true
	}
	want := []string{"5 succeeded", "6 succeeded", "7 succeeded", "8 succeeded"}
	if got := slices.Sorted(maps.Keys(ends)); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
