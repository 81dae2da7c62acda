package diag

import (
	"strings"
	"testing"
)

func TestFaultsAreSortedAndToldOnce(t *testing.T) {
	var faults List
	faults.Warnf(Pos{"a.toml", 10, 2}, "odd %d", 1)
	if faults.HasErrors() {
		t.Error("a warning counts as an error")
	}
	for _, at := range []Pos{{"b.lua", 3, 0}, {"a.toml", 9, 12}, {"a.toml", 9, 3}, {"b.lua", 3, 0}, {File: "b.lua"}, {}} {
		faults.Errorf(at, "bad")
	}
	const want = `error: bad
a.toml:9:3: error: bad
a.toml:9:12: error: bad
a.toml:10:2: warning: odd 1
b.lua: error: bad
b.lua:3: error: bad`
	if got := faults.Sorted().Error(); got != want || !faults.HasErrors() {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestSuggest(t *testing.T) {
	long := strings.Repeat("a", longestSuggestion)
	known := []string{"Wait", "health", "cat", "bat", "x", "größe", long}
	for wrong, want := range map[string]string{
		"Wiat":         `; did you mean "Wait"?`,
		"helth":        `; did you mean "health"?`,
		"healthy":      `; did you mean "health"?`,
		"wait":         `; did you mean "Wait"? Letter case matters`,
		"hat":          `; did you mean "bat"?`,
		"gröse":        `; did you mean "größe"?`,
		long[1:] + "b": `; did you mean "` + long + `"?`,
		long + "b":     "",
		"stamina":      "",
		"y":            "",
		"":             "",
	} {
		if got := Suggest(wrong, known); got != want {
			t.Errorf("%q: got %q, want %q", wrong, got, want)
		}
	}
}
