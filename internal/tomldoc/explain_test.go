package tomldoc

import (
	"strings"
	"testing"

	"github.com/btlua/btlua/internal/fault"
)

// mistakes pairs a faulty file with the place and the start of its message.
var mistakes = []struct{ text, want string }{
	{`a = “b”`, `1:5: "“" is a smart quote`},
	{`a = "b”`, `1:7: "”" is a smart quote`},
	{`a = ["b”, "c"]`, `1:8: "”" is a smart quote`},
	{"a\u00A0= 1", `1:2: this is a non-breaking space`},
	{"a = 1\u00A0", `1:6: this is a non-breaking space`},
	{"\u3000a = 1", `1:1: this is a special kind of space (U+3000)`},
	{"a = 1\n\uFEFFb = 2", `2:1: there is an invisible character here (U+FEFF)`},
	{"# \x1B", `1:3: this is a control character (U+001B)`},
	{"a = '\x07'", `1:6: this is a control character (U+0007)`},
	{`a = –1`, `1:5: "–" is a typographic dash`},
	{`a = [1，2]`, `1:7: "，" is a full-width character; use ","`},

	{`a = 1,5`, `1:5: "1,5" has a decimal comma; write it with a point: 1.5`},
	{`a = { b = -0,25, c = 1 }`, `1:11: "-0,25" has a decimal comma`},
	{`a = .5`, `1:5: ".5" needs a digit on each side`},
	{`a = 2.`, `1:5: "2." needs a digit on each side`},
	{`a = 007`, `1:5: "007" has a leading zero`},
	{`a = 1.5f`, `1:5: "1.5f" is not a number`},
	{`a = 1e999`, `1:5: the number "1e999" is too large`},
	{`a = 9007199254740993`, `1:5: the whole number "9007199254740993" is too large`},
	{`a = -99999999999999999999`, `1:5: the whole number "-99999999999999999999" is too large`},
	{`a = [1, nan]`, `1:9: "nan" stands for "not a number"`},
	{`a = 2020-01-02`, `1:5: "2020-01-02" is a date or time`},
	{`a = 1:30`, `1:5: "1:30" is a date or time`},
	{`a = True`, `1:5: "True" must be in small letters: true`},
	{`a = yes`, `1:5: "yes" is not a value; write true or false`},
	{`a = nil`, `1:5: TOML has no "nil"`},
	{`a = (1, 2)`, `1:5: a list or vector takes square brackets`},

	{`a = $enemy`, `1:5: text needs quotes around it: write "$enemy"`},
	{`a = Wait"`, `1:5: the opening quote is missing before "Wait"`},
	{"a = \"Wait\nb = 1", `1:5: the closing quote (") of this text is missing`},
	{"a = '''x\nb = 1", `1:5: the closing quote (''') of this text is missing`},
	{`a = ["b, "c"]`, `1:6: the text "b, " runs into what follows it`},
	{`a = "C:\Users"`, `1:8: a backslash between double quotes`},
	{`a = "\uD800"`, `1:6: a backslash between double quotes`},

	{"a =\nb = 1", `1:4: expected a value, but the line ends`},
	{`a == 1`, `1:4: expected a value, but found "="`},
	{`a: 1`, `1:2: expected "=" and a value after "a", but found ":"`},
	{`a = 1 b = 2`, `1:7: expected the end of the line after the value, but found "b"`},
	{`a = "b",`, `1:8: a comma belongs only inside`},
	{`// note`, `1:1: a comment in TOML starts with #, not "//"`},
	{`-- a note`, `1:1: a comment in TOML starts with #, not "--"`},
	{`<<<<<<< HEAD`, `1:1: this line marks a merge conflict`},
	{`[nodes.café]`, `1:11: a name needs quotes around it if it has "é"`},
	{`[nodes.über]`, `1:8: a name needs quotes around it if it has "ü"`},
	{`[nodes.go home]`, `1:10: a name needs quotes around it if it has a space`},
	{`"""a""" = 1`, `1:1: a name takes single or double quotes`},
	{`[a`, `1:3: expected "]" to close the header, but the file ends`},
	{`[a] b = 1`, `1:5: expected the end of the line after the header`},

	{"a = [\n  { b = 1 }\n  { b = 2 },\n]", `2:12: a comma is missing after this value`},
	{`a = { b = 1 c = 2 }`, `1:12: a comma is missing after this value`},
	{`a = [1,,2]`, `1:8: expected a value, but found ","`},
	{`a = [b = 1]`, `1:6: a name = value pair cannot stand alone in a list`},
	{"a = [1, 2", `1:5: this "[" is never closed`},
	{"a = [1, 2\nb = 3", `1:5: this "[" is never closed`},
	{"a = [1,\n\n[nodes.b]\n", `1:5: this "[" is never closed`},
	{"a = [{ b = 1 ]", `1:6: this "{" is never closed; a "}" is missing`},
	{"a = { b = 1\nc = 2", `1:5: this "{" is never closed`},

	{"a = 1\na = 2", `2:1: "a" is already defined on line 1`},
	{"a.b = 1\na = 2", `2:1: "a" is already defined on line 1`},
	{"a = 1\n\"\\u0061\" = 2", `2:1: "a" is already defined on line 1`},
	{"[n.a]\n[n.a]", `2:4: "a" is already defined on line 1`},
	{"a.b = 1\n[a]", `2:2: "a" is already defined on line 1`},
	{"a = []\n[[a]]", `2:3: "a" is already defined on line 1`},
	{"a = [{}]\n[a.b]", `2:2: "a" is already defined on line 1, and cannot be added to`},
	{"a = { b = 1 }\na.c = 2", `2:1: "a" is already defined on line 1, and cannot be added to`},
	{"[a.b]\n[a]\nb.c = 1", `3:1: "b" is already defined on line 1, and cannot be added to`},
	{"a = 'caf\xE9'", `1:9: byte 0xE9 is not UTF-8`},
}

func TestMistakesAreExplained(t *testing.T) {
	for _, test := range mistakes {
		var faults fault.List
		doc, ok := Parse("f", []byte(test.text), &faults)
		got := strings.Replace(faults.String(), " error:", "", 1)
		if ok || doc != nil || len(faults) != 1 || !strings.HasPrefix(got, "f:"+test.want) {
			t.Errorf("%q:\n got %s\nwant f:%s", test.text, got, test.want)
		}
	}
}

func TestWhatOnlyLooksLikeAMistakeIsTaken(t *testing.T) {
	for _, text := range []string{"", "a = [1,5]", "a = { b = 1,5 = 2 }", "a = inf", "# “a”\u00A0", "[a.b]\n[a]\nc = 1"} {
		mustParse(t, text)
	}
}
