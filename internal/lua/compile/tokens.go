package compile

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/yuin/gopher-lua/parse"

	"github.com/btlua/btlua/internal/fault"
)

// token is a lexical token. The syntax tree has no columns, so whatever must point
// into a line goes by these.
type token struct {
	kind int // one of package parse, a symbol's own character, or unreadable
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
	const maxIndent, tabWidth = 200, 4
	line := l.lines[t.line-1]
	line = line[:min(len(line), maxIndent)]
	space := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	return len(space) + (tabWidth-1)*strings.Count(space, "\t")
}

// isVariable tells a name that stands alone from a field or a method.
func (l *listing) isVariable(i int) bool {
	before := l.get(i - 1).kind
	return l.get(i).kind == parse.TIdent && before != '.' && before != ':'
}

// closers gives the token that closes each kind of block or bracket.
var closers = map[int]string{
	parse.TFunction: "end", parse.TIf: "end", parse.TFor: "end", parse.TWhile: "end", parse.TDo: "end",
	parse.TRepeat: "until", '(': ")", '[': "]", '{': "}",
}

// opening is a block or a bracket that has begun.
type opening struct {
	token
	// awaits is the "then" or "do" that has yet to end its heading.
	awaits string
	// afterElse marks the if of "else if".
	afterElse bool
}

// nesting is what is open at a place in a file.
type nesting struct {
	open []opening
	// suspect is the first block that seems, by the indentation, to have taken another's end. A
	// missing end leaves the outermost block open, which is seldom the one that lacks it.
	suspect *opening
}

func (l *listing) nestingBefore(past int) nesting {
	var n nesting
	for i, t := range l.tokens[:past] {
		inner := len(n.open) - 1
		switch {
		case t.kind == parse.TString:
		case inner >= 0 && t.text == n.open[inner].awaits:
			n.open[inner].awaits = ""
		case inner >= 0 && t.kind == parse.TElseIf:
			n.open[inner].awaits = "then"
		case inner >= 0 && t.text == closers[n.open[inner].kind]:
			if block := n.open[inner]; n.suspect == nil && t.kind == parse.TEnd && l.endsAnother(block, i) {
				n.suspect = &block
			}
			n.open = n.open[:inner]
		case t.kind == parse.TIf:
			before := l.get(i - 1)
			n.open = append(n.open, opening{t, "then", before.kind == parse.TElse && before.line == t.line})
		case t.kind == parse.TFor || t.kind == parse.TWhile:
			n.open = append(n.open, opening{token: t, awaits: "do"})
		case closers[t.kind] != "":
			n.open = append(n.open, opening{token: t})
		}
	}
	return n
}

// endsAnother tells whether the end at an index was probably written for a block further out.
func (l *listing) endsAnother(block opening, end int) bool {
	if block.afterElse {
		next := l.get(end + 1)
		return next.kind != parse.TEnd || l.indent(next) < l.indent(block.token)
	}
	return l.indent(l.tokens[end]) < l.indent(block.token)
}

func (n nesting) innermost() opening {
	if len(n.open) == 0 {
		return opening{}
	}
	return n.open[len(n.open)-1]
}

// mismatches tells whether t closes something other than what is open.
func (n nesting) mismatches(t token) bool {
	switch t.kind {
	case parse.TEnd, parse.TUntil, ')', ']', '}':
		for _, outer := range n.open {
			if closers[outer.kind] == t.text {
				return closers[n.innermost().kind] != t.text
			}
		}
	}
	return false
}

func (l *listing) unclosed(n nesting) (blamed token, cause *fault.Error) {
	block := n.innermost()
	if n.suspect != nil && closers[block.kind] == "end" {
		block = *n.suspect
	}
	if block.afterElse {
		return block.token, fault.New("syntax", "syntax error: 'else if' on line %d opens a second block, which has no 'end'; write 'elseif'", block.line)
	}
	return block.token, fault.New("syntax", "syntax error: the '%s' on line %d is never closed; add its '%s'", block.text, block.line, closers[block.kind])
}
