package sandbox

import (
	"strings"
	"testing"
)

func TestSyntaxErrorsKeepTheirPlaceWithAnyLineEnding(t *testing.T) {
	for _, ending := range []string{"\n", "\r\n", "\r"} {
		source := strings.ReplaceAll("\xef\xbb\xbfs = [[\n]] -- é\nif 'é' != s then end\n", "\n", ending)
		if _, err := Compile("a.lua", []byte(source)); err == nil || err.Line != 3 || err.Column != 8 {
			t.Errorf("with %q: got %#v, want 3:8", ending, err)
		}
	}
}

// Compile must explain, and Usage survey, whatever it is given.
func FuzzDiagnosis(f *testing.F) {
	for _, seed := range []string{"if x = 1 then else if y then end", "f(function() t = { [1] = 'a” })", "--[[", "x = 1e+ // 2", "bt.a.b = c"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		chunk, err := Compile("a.lua", []byte(source))
		if err == nil {
			chunk.Usage([]byte(source))
		} else if err.Line < 1 || err.Message == "" {
			t.Errorf("got %#v", err)
		}
	})
}
