package compile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/gopher-lua/parse"

	"github.com/btlua/btlua/internal/fault"
)

var (
	errTooManyRegisters = fault.New("limit", "too many local variables: a function, or a file's top level, holds at most 200 at once, "+
		"counting arguments and operands; put some in a table")
	errTooLongToJump = fault.New("limit", "too much code in one loop or branch; move some into functions")
)

// compilerLimits explains the limits of gopher-lua's compiler, by its own words for them.
var compilerLimits = map[string]*fault.Error{
	"too many local variables":                    errTooManyRegisters,
	"register overflow":                           errTooManyRegisters,
	"register overflow(too many local variables)": errTooManyRegisters,
	"too long to jump.":                           errTooLongToJump,
}

// syntaxError finds the place and the likely cause of an error of the parser.
func syntaxError(source []byte, err error) *Error {
	l := newListing(source)
	parseErr, ok := errors.AsType[*parse.Error](err)
	if !ok || len(l.tokens) == 0 {
		return &Error{Line: 1, Cause: fault.New("syntax", "%v", err)}
	}
	blamed, cause := l.diagnose(l.refusedToken(parseErr), parseErr)
	return &Error{Line: blamed.line, Column: l.column(blamed), Cause: cause}
}

// withColumn points an error that came after parsing at the word that it is about, if there is one.
func withColumn(err *Error, source []byte) *Error {
	l := newListing(source)
	for _, t := range l.tokens {
		named := t.kind == parse.TBreak || t.kind == parse.TGoto || t.kind == parse.TNumber && strings.HasSuffix(err.Cause.Text, "'"+t.text+"'")
		if t.line == err.Line && named && strings.Contains(err.Cause.Text, t.text) {
			err.Column = l.column(t)
			break
		}
	}
	return err
}

// refusedToken returns the index of the token that the parser refused, which for the end of the
// file is past the last. The parser tells only how far it had read.
func (l *listing) refusedToken(err *parse.Error) int {
	past := slices.IndexFunc(l.tokens, func(t token) bool {
		return t.line > err.Pos.Line || t.line == err.Pos.Line && t.at >= err.Pos.Column
	})
	last := len(l.tokens) - 1
	switch {
	case err.Pos.Line == parse.EOF && l.tokens[last].kind != unreadable:
		return last + 1
	case err.Pos.Line == parse.EOF || past < 0:
		return last
	}
	return max(past-1, 0)
}

func (l *listing) diagnose(i int, err *parse.Error) (blamed token, cause *fault.Error) {
	t := l.get(i)
	nest := l.nestingBefore(i)
	if t.kind == parse.EOF {
		if len(nest.open) > 0 {
			return l.unclosed(nest)
		}
		last := l.get(i - 1)
		return last, fault.New("syntax", "syntax error: the file ends in the middle of a statement, after '%s'", fault.Clip(last.text, maxNameBytes))
	}
	if before := l.get(i - 1); t.kind == '/' && before.kind == '/' {
		t = before
	}
	if cause := foreignSyntax(l.from(t)); cause != nil {
		return t, fault.New("syntax", "syntax error: %w", cause)
	}
	if t.kind == unreadable {
		return t, fault.New("syntax", "syntax error: %w", explainUnreadable(l.from(t), err))
	}
	if nest.mismatches(t) {
		return l.unclosed(nest)
	}
	near := fmt.Sprintf("syntax error near '%s'", fault.Clip(t.text, maxNameBytes))
	if cause := l.misplaced(i, nest); cause != nil {
		return t, fault.New("syntax", "%s: %w", near, cause)
	}
	if !strings.HasPrefix(err.Message, "syntax error") && err.Message != "parse error" {
		return t, fault.New("syntax", "%s: %s", near, err.Message)
	}
	if i == 0 {
		return t, fault.New("syntax", "%s: a statement cannot begin with this", near)
	}
	return t, fault.New("syntax", "%s: this cannot follow '%s'", near, fault.Clip(l.get(i-1).text, maxNameBytes))
}

// foreignSigns are what people bring from other languages, longer ones first, each with a text and a hint.
var foreignSigns = [][3]string{
	{"!=", "Lua writes '~=' for 'not equal', not '!='"},
	{"!", "Lua writes 'not', not '!'"},
	{"&&", "Lua writes 'and', not '&&'"},
	{"||", "Lua writes 'or', not '||'"},
	{"&", "Lua 5.1 has no '&'", "for logic write 'and'"},
	{"|", "Lua 5.1 has no '|'", "for logic write 'or'"},
	{"//", "a comment begins with '--', not '//'", "to divide and round down, write math.floor(a / b)"},
	{"/*", "a long comment is written --[[ like this ]], not with '/*'"},
	{"# ", "a comment begins with '--', not '#'"},
	{"++", "Lua has no '++'", "write x = x + 1"},
	{"?", "Lua has no '?'", "write: condition and a or b"},
}

func foreignSyntax(text string) *fault.Error {
	for _, sign := range foreignSigns {
		if strings.HasPrefix(text, sign[0]) {
			return &fault.Error{Text: sign[1], Hint: sign[2]}
		}
	}
	for _, operator := range []string{"+", "-", "*", "/", "%", "^", ".."} {
		if strings.HasPrefix(text, operator+"=") {
			return fault.New("syntax", "Lua has no '%s='; write x = x %s y", operator, operator)
		}
	}
	return nil
}

const smartQuotes = "“”‘’„‚«»"

func explainUnreadable(text string, err *parse.Error) *fault.Error {
	first, _ := utf8.DecodeRuneInString(text)
	quoted := first == '"' || first == '\''
	switch {
	case strings.ContainsRune(smartQuotes, first):
		return fault.New("syntax", `%c is a smart quote, as word processors make them; write a plain " or '`, first)
	case quoted && strings.ContainsAny(text, smartQuotes):
		return fault.New("syntax", "this string is closed by a smart quote, as word processors make them; write a plain %c", first)
	case quoted && strings.Contains(err.Message, "unterminated"):
		return fault.New("syntax", "this string is not closed on its line; add a %c", first)
	case strings.HasPrefix(text, "--["):
		return fault.New("syntax", "this long comment is never closed; add ]]")
	case first == '[' && strings.Contains(err.Message, "unterminated"):
		return fault.New("syntax", "this long string is never closed; add ]]")
	case quoted || first == '[' || unicode.IsDigit(first) && first < utf8.RuneSelf:
		return fault.New("syntax", "%s", strings.ToLower(err.Message))
	case unicode.IsLetter(first):
		return fault.New("syntax", "a name can have only the letters A to Z, digits and _, not %q", first)
	case unicode.Is(unicode.Pd, first) || first == '−':
		return fault.New("syntax", "%c is a dash, as word processors make them; write - for minus, or -- for a comment", first)
	case unicode.IsSpace(first) || !unicode.IsPrint(first):
		return fault.New("syntax", "here is the invisible character %U; delete it, or write a plain space", first)
	}
	return fault.New("syntax", "%q has no meaning in Lua outside a string or a comment", first)
}

// misplaced explains a token by what is open around it.
func (l *listing) misplaced(i int, nest nesting) *fault.Error {
	t, before, inner := l.get(i), l.get(i-1), nest.innermost()
	awaited := inner.awaits
	switch {
	case t.kind == '=' && (before.kind == parse.TEqeq || before.kind == parse.TNeq):
		return fault.New("syntax", "Lua compares with '%s', not '%[1]s='", before.text)
	case t.kind == '=' && inner.kind != parse.TFor && (awaited != "" || inner.kind == '(' || l.lineHas(i, "return", "until", "and", "or")):
		return fault.New("syntax", "'=' assigns; to compare, write '=='")
	case t.kind == parse.TThen && l.lineHas(i, "elif", "elsif", "elseIf"), l.isVariable(i-1) && (before.text == "elif" || before.text == "elsif"):
		return fault.New("syntax", "Lua writes 'elseif'")
	case l.isVariable(i-1) && before.text == "continue":
		return fault.New("syntax", "Lua has no 'continue'; put the rest of the loop in an 'if'")
	case t.kind == parse.TEnd && len(nest.open) == 0:
		return fault.New("syntax", "this 'end' closes nothing; remove it, or look above for one that comes too early")
	case !endsValue(before):
	case awaited != "" && (inner.kind != parse.TFor || t.kind == parse.TThen || t.line > before.line):
		return fault.New("syntax", "the '%s' on line %d needs '%s' before this", inner.text, inner.line, awaited)
	case inner.kind == '{' && t.kind == ':':
		return fault.New("syntax", "a field is written name = value")
	case inner.kind == '{' || inner.kind == '(' || inner.kind == '[':
		return fault.New("syntax", "a comma is missing before this, or the '%s' on line %d is not closed", inner.text, inner.line)
	case t.kind == parse.TEqeq:
		return fault.New("syntax", "'==' compares; to assign, write '='")
	}
	return nil
}

func endsValue(t token) bool {
	return slices.Contains([]int{parse.TIdent, parse.TNumber, parse.TString, parse.TTrue, parse.TFalse, parse.TNil, parse.TEnd, ')', ']', '}'}, t.kind)
}

// lineHas tells whether one of the words comes before token i on its line.
func (l *listing) lineHas(i int, words ...string) bool {
	return slices.ContainsFunc(l.tokens[:i], func(t token) bool {
		return t.line == l.tokens[i].line && t.kind != parse.TString && slices.Contains(words, t.text)
	})
}
