package compile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
)

// MaxExpressionBytes bounds the text of an expression.
const MaxExpressionBytes = 4096

// beforeExpression makes a file of an expression, for the parser.
const beforeExpression = "return "

// Expression is one Lua expression. It has no function in it, and so no statement and no local.
type Expression struct {
	// Names are those that stand alone, in the order of the text.
	Names []Name

	text    string
	listing *listing // its first token is that of beforeExpression
	starts  []int    // the offset in text of each of the listing's lines
}

// Name is a name that stands alone in an expression. Offsets count bytes of the expression's text.
type Name struct {
	Text   string
	Offset int
	// Field is what follows after a dot, if anything does.
	Field       string
	FieldOffset int
	// Compared tells whether the name is one side of == or ~=, and the string With is the other.
	Compared   bool
	With       string
	WithOffset int
	// Tested tells whether only its truth can matter, as after not.
	Tested bool
}

// ExpressionError says at which byte and why a text is no expression.
type ExpressionError struct {
	Offset int
	Cause  *fault.Error
}

// ParseExpression accepts exactly one expression.
func ParseExpression(text string) (*Expression, *ExpressionError) {
	if len(text) > MaxExpressionBytes {
		return nil, &ExpressionError{0, fault.New("limit", "the expression is longer than %d bytes, which is the limit; write a decorator in Lua", MaxExpressionBytes)}
	}
	source := beforeExpression + text
	e := &Expression{text: text, listing: newListing([]byte(source)), starts: []int{-len(beforeExpression)}}
	for _, at := range lineBreak.FindAllStringIndex(source, -1) {
		e.starts = append(e.starts, at[1]-len(beforeExpression))
	}
	_, err := parse.Parse(strings.NewReader(source), "")
	if blamed, cause := e.diagnose(err); cause != nil {
		return nil, &ExpressionError{e.offset(blamed), cause}
	}
	depth := 0
	for i, t := range e.listing.tokens {
		if depth += nestingStep(t); e.isName(i) {
			e.Names = append(e.Names, e.nameAt(i, t, depth))
		}
	}
	return e, nil
}

func nestingStep(t token) int {
	switch t.kind {
	case '(', '[', '{':
		return 1
	case ')', ']', '}':
		return -1
	}
	return 0
}

func (e *Expression) offset(t token) int {
	return min(max(e.starts[t.line-1]+t.at, 0), len(e.text))
}

// isName leaves out the names of a constructor's fields.
func (e *Expression) isName(i int) bool {
	return e.listing.isVariable(i) && e.listing.get(i+1).kind != '='
}

// diagnose finds the first thing that is wrong. err is the parser's, and may be nil.
func (e *Expression) diagnose(err error) (blamed token, cause *fault.Error) {
	l := e.listing
	refused := len(l.tokens)
	parseErr, failed := errors.AsType[*parse.Error](err)
	if failed {
		refused = max(l.refusedToken(parseErr), 1)
	}
	depth := 0
	for i := 1; i <= refused && i < len(l.tokens); i++ {
		depth += nestingStep(l.tokens[i])
		switch t := l.tokens[i]; t.kind {
		case ',', ';':
			if depth == 0 {
				return t, fault.New("syntax", "syntax error near '%c': there can be only one expression; join two with 'and' or 'or'", t.kind)
			}
		case parse.TFunction, parse.T3Comma:
			return t, fault.New("syntax", "an expression here cannot have '%s' in it; write a decorator in Lua", t.text)
		case parse.TReturn, parse.TIf:
			return t, fault.New("syntax", "syntax error near '%s': this takes an expression, not a statement; write the condition alone", t.text)
		}
	}
	switch {
	case failed:
		return e.explain(refused, parseErr)
	case err != nil:
		return l.tokens[0], fault.New("syntax", "syntax error: %v", err)
	case len(l.tokens) == 1:
		return l.tokens[0], fault.New("syntax", "the expression is empty; write one such as hunger > 60 and not night")
	}
	return token{}, nil
}

// explain tells why the parser refused the token at an index.
func (e *Expression) explain(i int, err *parse.Error) (blamed token, cause *fault.Error) {
	l := e.listing
	t, before := l.get(i), l.get(i-1)
	if t.kind == parse.EOF {
		if nest := l.nestingBefore(i); len(nest.open) > 0 {
			return l.unclosed(nest)
		}
		return before, fault.New("syntax", "syntax error: the expression ends too soon, after '%s'", before.spelling())
	}
	rest, word := l.from(t), strings.ToLower(t.text)
	switch {
	case strings.HasPrefix(rest, "$"):
		return t, fault.New("syntax", "syntax error near '$': in an expression a key goes by its bare name; leave the $ out")
	case strings.HasPrefix(rest, "=>"), strings.HasPrefix(rest, "=<"):
		return t, fault.New("syntax", "syntax error near '%s'; write '%c='", rest[:2], rest[1])
	case t.kind == '>' && before.kind == '<':
		return before, fault.New("syntax", "syntax error: Lua writes '~=' for 'not equal', not '<>'")
	case t.kind == '=' && before.kind != parse.TEqeq && before.kind != parse.TNeq:
		return t, fault.New("syntax", "syntax error near '=': '=' assigns; to compare, write '=='")
	case t.kind == parse.TIdent && (word == "and" || word == "or"):
		return t, fault.New("syntax", "syntax error near '%s'; write '%s', in small letters", t.text, word)
	case before.kind == parse.TIdent && strings.EqualFold(before.text, "not"):
		return before, fault.New("syntax", "syntax error near '%s'; write 'not', in small letters", before.text)
	case t.kind == parse.TIdent && word == "is":
		return t, fault.New("syntax", "syntax error near '%s'; to compare, write '==' or '~='", t.text)
	case i == 1 && t.kind != unreadable && foreignSyntax(rest) == nil:
		return t, fault.New("syntax", "syntax error near '%s': an expression cannot begin with this", t.spelling())
	}
	return l.diagnose(i, err)
}

// spelling gives Lua for a token.
func (t token) spelling() string {
	switch {
	case t.kind == parse.TString:
		var quoted strings.Builder
		for _, c := range []byte(t.text) {
			if c < ' ' || c > '~' || c == '"' || c == '\\' {
				fmt.Fprintf(&quoted, `\%03d`, c)
			} else {
				quoted.WriteByte(c)
			}
		}
		return `"` + quoted.String() + `"`
	case 0 < t.kind && t.kind <= '~':
		return string(rune(t.kind))
	}
	return t.text
}

func (e *Expression) nameAt(i int, t token, depth int) Name {
	l := e.listing
	name := Name{Text: t.text, Offset: e.offset(t)}
	if l.get(i+1).kind == '.' {
		name.Field, name.FieldOffset = l.get(i+2).text, e.offset(l.get(i+2))
	}
	// Next to anything else, an operand may be only a part of its side.
	bounds := []int{parse.TReturn, parse.EOF, parse.TAnd, parse.TOr, ',', ';', '}', ']', ')'}
	left := l.get(i - 1).kind
	name.Tested = (left == parse.TNot || depth == 0 && slices.Contains(bounds, left)) && slices.Contains(bounds, l.get(i+1).kind)
	for _, other := range []int{i - 2, i + 2} {
		operator, before, after := l.get((i+other)/2).kind, l.get(min(i, other)-1).kind, l.get(max(i, other)+1).kind
		if l.get(other).kind == parse.TString && (operator == parse.TEqeq || operator == parse.TNeq) &&
			(before == '(' || slices.Contains(bounds, before)) && slices.Contains(bounds, after) {
			name.Compared, name.With, name.WithOffset = true, l.get(other).text, e.offset(l.get(other))
		}
	}
	return name
}

// Members is Usage.Members for the expression. isGlobal tells which names are what they are to a
// script, and place gives the position of an offset.
func (e *Expression) Members(isGlobal func(name string) bool, place func(offset int) diag.Pos) (members []Read) {
	for i, t := range e.listing.tokens {
		if !e.isName(i) || !isGlobal(t.text) {
			continue
		}
		if owner, at := e.listing.member(i, map[nameOnLine]bool{{t.text, t.line}: true}); owner != "" {
			members = append(members, Read{owner, at.text, place(e.offset(at))})
		}
	}
	return members
}

// Literals gives the expression's numbers as float64s, and its strings.
func (e *Expression) Literals() (literals []any) {
	for i, t := range e.listing.tokens {
		if t.kind == parse.TString {
			literals = append(literals, t.text)
		} else if n, ok := ParseNumber(t.text); ok && t.kind == parse.TNumber {
			if e.listing.get(i-1).kind == '-' && !endsValue(e.listing.get(i-2)) {
				n = -n
			}
			literals = append(literals, n)
		}
	}
	return literals
}

// Rename returns the text with another name in each place where one stands alone.
func (e *Expression) Rename(from, to string) string {
	var text strings.Builder
	done := 0
	for _, name := range e.Names {
		if name.Text == from {
			text.WriteString(e.text[done:name.Offset] + to)
			done = name.Offset + len(from)
		}
	}
	return text.String() + e.text[done:]
}

// Function compiles a function with the given parameters, which returns the expression's value.
// spell gives the Lua that stands for a name. The function has the file and the lines that place
// gives for offsets, and is the Proto of the result.
func (e *Expression) Function(parameters string, spell func(name string) string, place func(offset int) diag.Pos, intrinsics Intrinsics) (*File, *Error) {
	var source strings.Builder
	first := place(e.offset(e.listing.tokens[1]))
	lines := []int{0, first.Line} // by the line of source
	source.WriteString("return function(" + parameters + ") return (")
	for i := 1; i < len(e.listing.tokens); i++ {
		t := e.listing.tokens[i]
		// Lua refuses a call whose bracket begins a line.
		if line := place(e.offset(t)).Line; line != lines[len(lines)-1] && t.kind != '(' {
			source.WriteByte('\n')
			lines = append(lines, line)
		}
		if e.isName(i) {
			source.WriteString(" " + spell(t.text))
		} else {
			source.WriteString(" " + t.spelling())
		}
	}
	file, err := Source(first.File, []byte(source.String()+") end"), intrinsics)
	if err != nil {
		return nil, &Error{Line: first.Line, Column: first.Column, Cause: err.Cause}
	}
	p := file.Proto.FunctionPrototypes[0]
	for pc, line := range p.DbgSourcePositions {
		p.DbgSourcePositions[pc] = lines[min(line, len(lines)-1)]
	}
	p.LineDefined, p.LastLineDefined = first.Line, lines[len(lines)-1]
	return &File{Proto: p, functions: []*lua.FunctionProto{p}}, nil
}
