package sandbox

import (
	"strings"
	"testing"
)

func TestDotForColonGetsASuggestion(t *testing.T) {
	const class = `local o = {hp = 1}
		function o:get() return self.hp end
		function o:hit(n) self.hp = self.hp - n end
		function o:aim(target) return math.abs(target) end
		function o.plain(t) return t.x end `
	for body, want := range map[string]string{
		`o.get()`:                      "did you mean ':get(...)' instead of '.get(...)'?",
		`o.hit(5)`:                     "did you mean ':hit(...)' instead of '.hit(...)'?",
		`o.aim({})`:                    "did you mean ':aim(...)' instead of '.aim(...)'?",
		`local s = "a" s.rep(2)`:       "did you mean ':rep(...)' instead of '.rep(...)'?",
		`return o.get()`:               "was this method called with '.' instead of ':'?",
		`o:hit()`:                      "",
		`o.hit(o, {})`:                 "",
		`local self = o o.hit(self)`:   "",
		`o.plain()`:                    "",
		`string.rep()`:                 "",
		`local s = "a" s.rep(s, true)`: "",
	} {
		err := newFixture(t, Limits{}).fail(class + body)
		if _, got, _ := strings.Cut(err.Message, "; "); got != want {
			t.Errorf("%s: got %q", body, err.Message)
		}
	}
}
