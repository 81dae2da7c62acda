package tomldoc

import (
	"strings"
	"testing"

	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/textfile"
)

func FuzzPlaces(f *testing.F) {
	for _, written := range []string{`"a é"`, `''`, `"'' a"`, `'"\n'`, `"\u00e9\xe9\U0001F600\e\"b"`, "\"\"\"\na\\ \n\n b\\\n\"\"\"\"", "'''\n\n'a'''''", `""""""`} {
		f.Add(written)
	}
	f.Fuzz(func(t *testing.T, written string) {
		data := []byte("v = " + written)
		doc, ok := Parse("f", data, new(fault.List))
		if !ok {
			return
		}
		text, _ := doc[0].Value.Data.(string)
		source, _ := textfile.Decode("f", data, new(fault.List))
		lines, place := strings.Split(string(source), "\n"), Places(doc[0].Value)
		for offset, want := range text {
			at := place(offset)
			if got := []rune(lines[at.Line-1] + "\n")[at.Column-1]; got != want && got != '\\' {
				t.Fatalf("byte %d of %q is placed at %v, which is %q", offset, text, at, got)
			}
		}
	})
}
