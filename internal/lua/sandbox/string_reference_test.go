package sandbox

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var (
	stringCalls = flag.Int("string-calls", 3000, "random string calls to compare with lua5.1")
	stringSeed  = flag.Uint64("string-seed", 1, "seed of the random string calls")
)

// everyStringCall fills the places marked @ in a call with every combination of the given choices.
func everyStringCall(call string, choices ...[]string) []string {
	if len(choices) == 0 {
		return []string{"print(" + call + ")"}
	}
	var calls []string
	for _, choice := range choices[0] {
		calls = append(calls, everyStringCall(strings.Replace(call, "@", choice, 1), choices[1:]...)...)
	}
	return calls
}

func TestStringCallsAgreeWithReference(t *testing.T) {
	words := strings.Fields
	functions := words(`byte char find format gmatch gsub len lower match rep reverse sub upper`)
	values := words(`nil true {} 65 -1.5 "2" "aB\0\233"`)
	positions := words(`nil -100 -3 -1 0 1 2.7 5 6 7 2^40`)
	patterns := words(`
		^ $ ^$ ^^ $$ a$b ^* * + - ? a** . .- ( ) () (() (a)) (a*(.)%w(%s*)) % a% x% [ [] [^] []] [^]] [a-] [-a]
		[a-%%] [%a-z] [z-a] [%]] [a% [\0] a\0b .\0b %z %g %b %b( %b() %baa %f %fa %f[ %f[%w] %f[%z] %f[^%z]
		%0 %1 (a%1) (.)%1 ()%1 (.)%2 ] b)`)
	patterns = append(patterns, "")
	formats := words(`% %% %5% %-- %------d %-----d %100d %.100f %1.2.3f %.f %ld %F %a %5 %c %5c %-5c %q %5q
		%s %5s %05s %.0s %.3s a\0%s %d %i %u %#o %#.0o %#x %.0d %+.0d %08.3d %e %#.0e %g %#g %.0g %G %+010f %99.99f`)
	compareWithReference(t, slices.Concat(
		everyStringCall(`string.@()`, functions),
		everyStringCall(`string.@(@)`, functions, values),
		everyStringCall(`("a2"):@(@)`, functions, values),
		everyStringCall(`string.@("a2", "%d", @)`, words(`find match gsub`), values),
		everyStringCall(`("hello"):@(@, @)`, words(`sub byte`), positions[:10], positions[:10]),
		everyStringCall(`("hello"):sub(@, 2^40)`, positions),
		everyStringCall(`("hello"):@("@", @)`, words(`find match`), []string{"", "l", "^l", "()"}, positions),
		everyStringCall(`("hello"):gsub("l?", "-", @)`, positions[:10]),
		everyStringCall(`("aa(b) ^$]-%*\0b"):@("@")`, words(`find match`), patterns),
		everyStringCall(`("aa(b) ^$]-%*\0b"):gsub("@", "<%0>")`, patterns),
		everyStringCall(`("abc"):gsub("@", @)`, words(`b (b) ()b (b)(c) (b`), words(`
			"%" "%%" "%x" "%1" "%2" 1.5 {b=1,[2]="two"} {b=true} {b=false} print type string.len
			setmetatable({},{__index=print}) setmetatable({},{__index={b="up"}})`)),
		everyStringCall(`(function() local s = "" for c = 0, 255 do s = s .. string.char(c) end return s end)():@`,
			append(words(`upper() lower() reverse()`), escapedClassCalls()...)),
		everyStringCall(`string.format("@", @)`, formats,
			words(`0 7.5 65 256 2^31-1 1e-5 "a\0b" "\r\n\"\\" ("x\0"):rep(50) {}`)),
		everyStringCall(`string.format("%@", @)`, words(`d +.0i 08.3d e #.0e g #g G +010f 99.99f s`), words(`-7.5 1e15 -2^53`)),
	))
}

func escapedClassCalls() (calls []string) {
	for _, letter := range "acdlpsuwxzACDLPSUWXZ" {
		calls = append(calls, fmt.Sprintf(`gsub("%%%c", "")`, letter))
	}
	return calls
}

func TestRandomStringCallsAgreeWithReference(t *testing.T) {
	g := stringCallGenerator{rand.New(rand.NewPCG(*stringSeed, 0))}
	calls := make([]string, *stringCalls)
	for i := range calls {
		if i%3 == 0 {
			calls[i] = g.formatCall()
		} else {
			calls[i] = g.patternCall()
		}
	}
	compareWithReference(t, calls)
}

// stringCallGenerator writes Lua source. Its alphabets are small, so that patterns often match.
type stringCallGenerator struct{ *rand.Rand }

func (g stringCallGenerator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g stringCallGenerator) upTo(most int, choices ...string) string {
	var text strings.Builder
	for range g.IntN(most + 1) {
		text.WriteString(g.pick(choices...))
	}
	return text.String()
}

func (g stringCallGenerator) subject() string {
	return g.upTo(14, "a", "a", "a", "b", "b", " ", " ", "1", "(", ")", "A", "-", "]", "^", `\000`, `\200`)
}

func (g stringCallGenerator) set() string {
	return "[" + g.pick("", "", "^") + g.pick("a", "b", "]", "%s") +
		g.upTo(3, "a", "-", "a-z", "%d", "%W", "%]", "^", `\200`, "(", "%%") + "]"
}

func (g stringCallGenerator) pattern(depth int) string {
	var text strings.Builder
	for range 1 + g.IntN(3) {
		switch roll := g.IntN(20); {
		case roll < 4 && depth > 0:
			text.WriteString("(" + g.pattern(depth-1) + ")")
		case roll < 6:
			text.WriteString(g.pick("()", "%1", "%b()", "%bab", "%f"+g.set()))
		case roll < 7:
			text.WriteString(g.upTo(2, "(", ")", "[", "]", "%", "^", "$", "*", "-", "%2", "%b", "%f", `\000`))
		default:
			text.WriteString(g.pick("a", "a", "b", ".", ".", " ", "%a", "%s", "%S", "%w", "%z", "%(", g.set(), g.set()))
			text.WriteString(g.pick("", "", "*", "*", "+", "-", "?"))
		}
	}
	return text.String()
}

func (g stringCallGenerator) patternCall() string {
	arguments := fmt.Sprintf(`"%s", "%s"`, g.subject(), g.pick("", "", "", "^")+g.pattern(2)+g.pick("", "", "", "$"))
	switch g.IntN(5) {
	case 0:
		return fmt.Sprintf(`print(string.%s(%s, %d))`, g.pick("find", "match"), arguments, g.IntN(12)-4)
	case 1:
		return fmt.Sprintf(`print(string.find("%s", "%s", 1, true))`, g.upTo(60, "a", "aaaaaaaa", "b"), g.upTo(5, "a", "aaaaaaaa", "b"))
	case 2:
		return fmt.Sprintf(`local f = string.gmatch(%s) for i = 1, 6 do print(f()) end`, arguments)
	case 3:
		return fmt.Sprintf(`print(string.gsub(%s, "%s"))`, arguments, g.upTo(3, "<", "%0", "%1", "%1", "%2", "%%", "%"))
	}
	return fmt.Sprintf(`print(string.gsub(%s, %s))`, arguments, g.pick("print", `{a = "A", [2] = 2}`, `"<%1>"`))
}

func (g stringCallGenerator) formatCall() string {
	item := "%" + g.upTo(3, "-", "+", " ", "#", "0") + g.pick("", "", "1", "8", "25", "99") +
		g.pick("", "", ".", ".0", ".1", ".3", ".14", ".17", ".40")
	verb, value := g.pick("d", "i", "u", "o", "x", "X", "c", "e", "E", "f", "g", "G", "s", "q"), ""
	whole := fmt.Sprint(g.Int64N(1 << (1 + g.IntN(62)))) // C defines conversion only for numbers in range
	switch verb {
	case "s", "q":
		value = `"` + g.subject() + `"`
	case "c":
		value = fmt.Sprint(g.IntN(300))
	case "d", "i":
		value = g.pick("", "-") + whole + g.pick("", ".5")
	case "u", "o", "x", "X":
		value = whole
	default:
		value = g.pick("", "-") + g.pick(
			fmt.Sprint(float64(1+g.IntN(2000))/16), // halves show the rounding
			fmt.Sprint(g.Float64()*math.Pow10(g.IntN(24)-8)),
			fmt.Sprint(math.Ldexp(1+g.Float64(), g.IntN(2090)-1070)),
			g.pick("1/0", "1e5", "1e6", "0.0001", "0.00009999999"))
	}
	return fmt.Sprintf(`print(string.format("<%s%s>", %s))`, item, verb, value)
}
