package tomldoc

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/ast"
)

// Places tells where in its file each byte of a string was written. For a byte that an escape
// stands for, that is the backslash. Offsets from the string's length on give its closing quote.
func Places(value ast.Literal) func(offset int) diag.Pos {
	text, _ := value.Data.(string)
	written := value.Written
	if written == "" {
		written = "'" + text + "'"
	}
	at, escapes := value.Pos, written[0] == '"'
	pass := func(bytes int) {
		for _, r := range written[:bytes] {
			if at.Column++; r == '\n' {
				at.Line, at.Column = at.Line+1, 1
			}
		}
		written = written[bytes:]
	}
	if value.Written == "" || !strings.HasPrefix(written, `"""`) && !strings.HasPrefix(written, "'''") {
		pass(1)
	} else if pass(3); written[0] == '\n' {
		pass(1)
	}
	var places []diag.Pos
	for len(places) < len(text) && written != "" {
		_, taken := utf8.DecodeRuneInString(written)
		given := taken
		if escapes && written[0] == '\\' {
			taken, given = measureEscape(written)
		}
		for range given {
			places = append(places, at)
		}
		pass(taken)
	}
	places = append(places, at)
	return func(offset int) diag.Pos { return places[min(offset, len(places)-1)] }
}

// measureEscape returns the bytes of the escape that text begins with, which Scan has checked, and
// those of what it stands for.
func measureEscape(text string) (taken, given int) {
	if rest := strings.TrimLeft(text[1:], " \t\n"); len(rest) < len(text)-1 {
		return len(text) - len(rest), 0
	}
	digits := map[byte]int{'x': 2, 'u': 4, 'U': 8}[text[1]]
	if digits == 0 {
		return 2, 1
	}
	code, _ := strconv.ParseInt(text[2:2+digits], 16, 32)
	return 2 + digits, utf8.RuneLen(rune(code))
}
