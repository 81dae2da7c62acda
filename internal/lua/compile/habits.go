package compile

import (
	"github.com/yuin/gopher-lua/parse"

	"github.com/btlua/btlua/host/diag"
)

// Habit is something that a later Lua or LuaJIT understands, and that Lua 5.1 takes in silence for
// something else.
type Habit struct {
	Pos        diag.Pos
	Text, Hint string
}

// maxHabits bounds those of one file.
const maxHabits = 50

// ignoredArguments has the functions that take more arguments in later Luas.
var ignoredArguments = map[string]struct {
	takes      int
	text, hint string
}{
	"math.log":      {1, "math.log ignores a base in Lua 5.1", "write math.log(x) / math.log(base)"},
	"math.atan":     {1, "math.atan ignores a second argument in Lua 5.1, which has math.atan2 for that", "write math.atan2(y, x)"},
	"string.rep":    {2, "string.rep ignores a separator in Lua 5.1", "use table.concat"},
	"string.gmatch": {2, "string.gmatch ignores a starting position in Lua 5.1", "cut the string with sub first"},
	"xpcall":        {2, "xpcall passes no arguments on in Lua 5.1", "write xpcall(function() return f(x) end, handler)"},
}

// ignoredMetamethods has what to do without each.
var ignoredMetamethods = map[string]string{
	"__len":    "give the table a method that counts",
	"__pairs":  "give the table a method that returns the iterator",
	"__ipairs": "give the table a method that returns the iterator",
	"__gc":     "clean up in CleanupMemory",
	"__close":  "clean up in ReceiveFinished",
}

var ignoredEscapes = map[byte]string{
	'x': `write the byte in decimal, as in \65`,
	'u': "write the character itself",
	'z': "join the parts with ..",
}

// patternFunctions take a pattern after the string.
var patternFunctions = map[string]bool{"string.find": true, "string.match": true, "string.gmatch": true, "string.gsub": true}

// findHabits goes by the tokens. isGlobal tells whether one of them reads a global.
func (l *listing) findHabits(file string, isGlobal func(token) bool) (habits []Habit) {
	note := func(at token, text, hint string) {
		if len(habits) < maxHabits {
			habits = append(habits, Habit{diag.Pos{File: file, Line: at.line, Column: l.column(at)}, text, hint})
		}
	}
	arguments, aliases := l.findArguments(), map[string]string{}
	for i, t := range l.tokens {
		if t.kind == parse.TString {
			if letter := l.ignoredEscape(t); letter != 0 {
				note(t, `Lua 5.1 has no escape \`+string(letter)+`, and reads it as "`+string(letter)+`"`, ignoredEscapes[letter])
			}
		}
		if t.kind != parse.TIdent {
			continue
		}
		before, after := l.get(i-1), l.get(i+1).kind
		if hint := ignoredMetamethods[t.text]; hint != "" && (after == '=' || after == '(' && l.get(i-3).kind == parse.TFunction) {
			note(t, "Lua 5.1 ignores the metamethod "+t.text+" of a table", hint)
		}
		function, start, given := aliases[t.text], i, arguments[i+1]
		switch {
		case before.kind == ':':
			function, start, given = "string."+t.text, i-2, append([]int{i - 2}, given...)
		case before.kind == '.' && l.isVariable(i-2) && isGlobal(l.get(i-2)):
			function, start = l.get(i-2).text+"."+t.text, i-2
		case before.kind == '.':
			continue
		case isGlobal(t):
			function = t.text
		}
		if l.get(start-1).kind == '=' && l.get(start-3).kind == parse.TLocal && after != '(' && before.kind != ':' {
			aliases[l.get(start-2).text] = function
		}
		if after != '(' || l.get(start-1).kind == parse.TFunction {
			continue
		}
		if f, known := ignoredArguments[function]; known && len(given) > f.takes {
			note(t, f.text, f.hint)
		}
		if patternFunctions[function] && len(given) > 1 && len(given) < 4 && hasPrintableClass(l.get(given[1])) {
			note(l.get(given[1]), `Lua 5.1 has no class %g in patterns, and reads it as "g"`, "write [^%s%c]")
		}
	}
	return habits
}

// findArguments gives, by the index of each opening parenthesis, where the items within it begin.
func (l *listing) findArguments() map[int][]int {
	items := map[int][]int{}
	var open []int
	for i, t := range l.tokens {
		if before, inner := l.get(i-1).kind, len(open)-1; inner >= 0 && l.tokens[open[inner]].kind == '(' && t.kind != ')' && (before == ',' || open[inner] == i-1) {
			items[open[inner]] = append(items[open[inner]], i)
		}
		switch t.kind {
		case '(', '[', '{', parse.TFunction, parse.TIf, parse.TDo, parse.TRepeat:
			open = append(open, i)
		case ')', ']', '}', parse.TEnd, parse.TUntil:
			open = open[:max(len(open)-1, 0)]
		}
	}
	return items
}

// ignoredEscape returns the letter of the first such escape in a string's first line, or 0.
func (l *listing) ignoredEscape(t token) byte {
	source := l.from(t)
	if source == "" || source[0] != '"' && source[0] != '\'' {
		return 0
	}
	for i := 1; i < len(source)-1 && source[i] != source[0]; i++ {
		if source[i] == '\\' {
			if i++; ignoredEscapes[source[i]] != "" {
				return source[i]
			}
		}
	}
	return 0
}

func hasPrintableClass(pattern token) bool {
	for i := 0; pattern.kind == parse.TString && i < len(pattern.text)-1; i++ {
		if pattern.text[i] == '%' {
			if i++; pattern.text[i] == 'g' || pattern.text[i] == 'G' {
				return true
			}
		}
	}
	return false
}
