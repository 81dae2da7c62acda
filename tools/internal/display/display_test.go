package display

import "testing"

func TestEscape(t *testing.T) {
	for text, want := range map[string]string{
		`plain "två" \ 猫`:  `plain "två" \ 猫`,
		"\x1b[2J":          `\x1b[2J`,
		"a\r\nb\x00\x7f":   `a\r\nb\x00\x7f`,
		"\u009b31m":        `\u009b31m`,
		"\x9b\xff":         `\x9b\xff`,
		"\u202eflip\u2028": `\u202eflip\u2028`,
	} {
		if got := Escape(text); got != want {
			t.Errorf("Escape(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestCount(t *testing.T) {
	for n, want := range map[int]string{0: "0 logs", 1: "1 log", 999: "999 logs", 1_002_030: "1,002,030 logs"} {
		if got := Count(n, "log"); got != want {
			t.Errorf("Count(%d) = %q, want %q", n, got, want)
		}
	}
}
