package fault

import (
	"fmt"
	"strings"
	"testing"

	"github.com/btlua/btlua/host/diag"
)

func TestFaultsAreSortedAndToldOnce(t *testing.T) {
	var faults List
	faults.Warnf("odd", at("a.toml", 10, 2), "odd %d", 1)
	if faults.HasErrors() {
		t.Error("a warning counts as an error")
	}
	for _, at := range []diag.Pos{at("b.lua", 3, 0), at("a.toml", 9, 12), at("a.toml", 9, 3), at("b.lua", 3, 0), {File: "b.lua"}, {}} {
		faults.Errorf("bad", at, "bad")
	}
	const want = `error: bad
a.toml:9:3: error: bad
a.toml:9:12: error: bad
a.toml:10:2: warning: odd 1
b.lua: error: bad
b.lua:3: error: bad`
	if got := faults.Sorted().String(); got != want || !faults.HasErrors() {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestSuggest(t *testing.T) {
	long := strings.Repeat("a", maxSuggestion)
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

func at(file string, line, column int) diag.Pos {
	return diag.Pos{File: file, Line: line, Column: column}
}

func TestAHintIsKeptApartFromTheText(t *testing.T) {
	inner := New("inner", "no key %q; declare it in %s", "a; b", "main")
	for _, c := range []struct {
		got                     *Error
		code, text, hint, whole string
	}{
		{inner, "inner", `no key "a; b"`, "declare it in main", `no key "a; b"; declare it in main`},
		{New("a", "%d%% of %s%s", 5, "x", Suggest("cta", []string{"cat"})), "a", "5% of x", `did you mean "cat"?`, `5% of x; did you mean "cat"?`},
		{New("a", "it says %s", "one; two"), "a", "it says one; two", "", "it says one; two"},
		{New("", "here: %w", inner), "inner", `here: no key "a; b"`, "declare it in main", "here: " + inner.Error()},
		{New("a", "(%v)", inner), "a", "(" + inner.Error() + ")", "", "(" + inner.Error() + ")"},
		{Of(fmt.Errorf("%w, twice", inner)), "inner", inner.Error() + ", twice", "", inner.Error() + ", twice"},
	} {
		if e := c.got; e.Code != c.code || e.Text != c.text || e.Hint != c.hint || e.Error() != c.whole {
			t.Errorf("got %q, %q and %q for %s", e.Code, e.Text, e.Hint, c.whole)
		}
	}
}
