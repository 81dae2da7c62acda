package sandbox

import (
	"math"
	"regexp"
	"testing"

	lua "github.com/yuin/gopher-lua"
)

var stringFuzzLimits = Limits{Instructions: 50_000}

// expectedStringError matches what bad input may cause. A Go panic or a failed assert does not.
var expectedStringError = regexp.MustCompile(`^(exceeded the|malformed pattern|unbalanced pattern|missing '\['|` +
	`invalid (capture|pattern|format|option)|unfinished capture|too many captures|bad argument|string is too long)`)

func FuzzPattern(f *testing.F) {
	for _, source := range []string{`^%s*(.-)%s*$`, `(a*)%1()`, `%b()%f[^%w]`, `[]a-c%d]+b?`, `a*a*a*b`, `((`} {
		f.Add(" aa(b) 12 aab", source, "%1-%0")
	}
	fix := newFixture(f, stringFuzzLimits)
	// An empty capture in front changes no match, but stops the matcher from skipping to the
	// bytes that can begin one.
	check := fix.callback(`
		local s, p, template = ...
		local same, count = s:gsub(p, "%0")
		assert(same == s, "replacing matches with themselves changed the subject")
		assert((s:match(p) ~= nil) == (count > 0), "match and gsub disagree")
		if p:sub(1, 1) ~= "^" then
			local found = 0
			for _ in s:gmatch(p) do found = found + 1 end
			assert(found == count, "gmatch and gsub disagree")
		end
		local first, last = s:find(p)
		assert(not first or first >= 1 and last >= first - 1 and last <= #s, "find left the subject")
		if not p:find("^[%^*+?-]") and not p:find("%%[%d]") and not p:find("%z") then
			local slowly = s:gsub("(%z-)%1" .. p, "<%0>")
			assert(s:find("%z") or slowly == s:gsub(p, "<%0>"), "skipping to a candidate changed the matches")
		end
		first, last = s:find(p, 1, true)
		assert(not first or s:sub(first, last) == p, "plain find found something else")
		s:gsub(p, template)`)
	f.Fuzz(func(t *testing.T, subject, source, template string) {
		_, err := fix.vm.Call(check, lua.LString(subject), lua.LString(source), lua.LString(template))
		if err != nil && !expectedStringError.MatchString(err.Message) {
			t.Fatal(err)
		}
	})
}

func FuzzFormat(f *testing.F) {
	for _, format := range []string{"%5.2f %s %d", "%#x%q%-+10g", "%c%.3s%#.0E", "%%%099o", "%"} {
		f.Add(format, "a\"\n\x00", -1234.5)
	}
	fix := newFixture(f, stringFuzzLimits)
	check := fix.callback(`
		local format, text, n, finite = ...
		assert(not finite or tonumber(("%.17g"):format(n)) == n, "17 digits lost the number")
		assert(("%.14g"):format(n) == tostring(n), "format and tostring disagree")
		format:format(n, text, n, n, n)`)
	quote := fix.callback(`return ("return %q"):format(...)`)
	f.Fuzz(func(t *testing.T, format, text string, n float64) {
		finite := lua.LBool(!math.IsNaN(n) && !math.IsInf(n, 0))
		_, err := fix.vm.Call(check, lua.LString(format), lua.LString(text), lua.LNumber(n), finite)
		if err != nil && !expectedStringError.MatchString(err.Message) {
			t.Fatal(err)
		}
		if source, err := fix.vm.Call(quote, lua.LString(text)); err == nil {
			if got, err := fix.env.Run(mustCompile(t, "quoted.lua", source.String())); got != lua.LString(text) {
				t.Fatalf("%q came back as %q, %v", text, got, err)
			}
		}
	})
}
