package sandbox

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/yuin/gopher-lua/parse"
)

// token is a word or a sign of a file. The syntax tree has no columns, so whatever must point
// into a line goes by these.
type token struct {
	kind int // one of package parse, a sign's own character, or unreadable
	text string
	line int
	at   int // bytes into the line
}

// unreadable is the kind of the last token of a file that cannot be scanned to its end.
const unreadable = -2

// listing is a file as lines and tokens.
type listing struct {
	lines  []string
	tokens []token
}

var lineBreak = regexp.MustCompile(`\r\n|\n\r|\r|\n`) // as the scanner counts them

func newListing(source []byte) *listing {
	l := &listing{lines: lineBreak.Split(string(source), -1)}
	scanner, lexer := parse.NewScanner(bytes.NewReader(source), ""), &parse.Lexer{}
	for {
		t, err := scanner.Scan(lexer)
		if err != nil {
			t.Type = unreadable
		}
		if t.Type == parse.EOF || t.Pos.Line < 1 || t.Pos.Line > len(l.lines) {
			return l
		}
		at := min(max(t.Pos.Column-1, 0), len(l.lines[t.Pos.Line-1]))
		l.tokens = append(l.tokens, token{t.Type, t.Str, t.Pos.Line, at})
		if err != nil {
			return l
		}
	}
}

// get returns a token, or one of the kind EOF for an index beyond either end.
func (l *listing) get(i int) token {
	if i < 0 || i >= len(l.tokens) {
		return token{kind: parse.EOF}
	}
	return l.tokens[i]
}

// column counts characters, from 1.
func (l *listing) column(t token) int { return 1 + utf8.RuneCountInString(l.lines[t.line-1][:t.at]) }

// from returns the line from a token on.
func (l *listing) from(t token) string { return l.lines[t.line-1][t.at:] }

// indent measures the space before the first word of a token's line, up to a depth that no
// hand-written line has.
func (l *listing) indent(t token) int {
	const deepest, tabWidth = 200, 4
	line := l.lines[t.line-1]
	line = line[:min(len(line), deepest)]
	space := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	return len(space) + (tabWidth-1)*strings.Count(space, "\t")
}

// isVariable tells a name that stands alone from a field or a method.
func (l *listing) isVariable(i int) bool {
	before := l.get(i - 1).kind
	return l.get(i).kind == parse.TIdent && before != '.' && before != ':'
}
