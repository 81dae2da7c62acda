package sandbox

import (
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"
)

// wantStringResults checks what each expression gives, as runInSandbox shows it.
func wantStringResults(t *testing.T, cases map[string]string) {
	t.Helper()
	for expression, want := range cases {
		if got := runInSandbox(t, "print("+expression+")"); got != want+" | true" {
			t.Errorf("%s: got %s, want %s", expression, got, want)
		}
	}
}

func TestStringFunctions(t *testing.T) {
	wantStringResults(t, map[string]string{
		`("abc"):byte()`:                          `97`,
		`("abc"):byte(-2, 10)`:                    `98 99`,
		`select("#", ("abc"):byte(4))`:            `0`,
		`select("#", ("x"):rep(7e3):byte(1, -1))`: `7000`,
		`string.char(72, "105", 0, 255)`:          `"Hi\0\255"`,
		`string.len(12.5), ("a\0b"):len()`:        `4 3`,
		`("aZ\233\201"):upper()`:                  `"AZ\233\201"`,
		`("aZ@[\201"):lower()`:                    `"az@[\201"`,
		`("ab\200"):reverse()`:                    `"\200ba"`,
		`("ab"):rep(3), ("ab"):rep(-1)`:           `"ababab" ""`,
		`(""):rep(1e9)`:                           `""`,
		`("hello"):sub(2, -2)`:                    `"ell"`,
		`("hello"):sub(-100, 2.9)`:                `"he"`,
		`("hello"):sub(2, 1/0)`:                   `"ello"`,
		`string.dump, string.gfind`:               `nil nil`,
	})
}

func TestPatterns(t *testing.T) {
	wantStringResults(t, map[string]string{
		`("a.b"):find(".", 1, true)`:                                        `2 2`,
		`("abc"):find("", 10)`:                                              `4 3`,
		`("k = v"):find("(%w+) = ()")`:                                      `1 4 "k" 5`,
		`("abc"):match("%d")`:                                               `nil`,
		`("abc"):match("^b", 2)`:                                            `"b"`,
		`("  a b "):match("^%s*(.-)%s*$")`:                                  `"a b"`,
		`("aaab"):match("(a*)(ab)")`:                                        `"aa" "ab"`,
		`("ab"):match("(a?)(ab)")`:                                          `"" "ab"`,
		`("x]-y"):match("[]-]+")`:                                           `"]-"`,
		`("say 'a' now"):match("(['\"])(.-)%1")`:                            `"'" "a"`,
		`("f(a(b))c)"):match("%b()")`:                                       `"(a(b))"`,
		`("cat concat"):gsub("%f[%w]cat%f[%W]", "dog")`:                     `"dog concat" 1`,
		`("abc"):match("x[")`:                                               `nil`,
		`("abc"):gsub("%w*", "-")`:                                          `"--" 2`,
		`("abc"):gsub("", "-", 2)`:                                          `"-a-bc" 2`,
		`("aaa"):gsub("^a", "b")`:                                           `"baa" 1`,
		`("ab"):gsub("(a)()", "%2%1%0%%")`:                                  `"2aa%b" 1`,
		`("a b c"):gsub("%a", {a = 1, b = false})`:                          `"1 b c" 3`,
		`("ab cd"):gsub("%a+", function(w) return w:gsub(".", "%0%0") end)`: `"aabb ccdd" 2`,
	})
}

func TestFormat(t *testing.T) {
	wantStringResults(t, map[string]string{
		`("%5d|%-5d|%05d|%+.3i"):format(1, 2, -3, 4.9)`: `"    1|2    |-0003|+004"`,
		`("%#x %X %#o %u"):format(255, 255, 8, 7)`:      `"0xff FF 010 7"`,
		`("%.2f %e %G"):format(2.675, 1500, 1e-10)`:     `"2.67 1.500000e+03 1E-10"`,
		`("%g %g %g %#g"):format(1e5, 1e6, 1e-4, 1)`:    `"100000 1e+06 0.0001 1.00000"`,
		`("%c%3c%%"):format(65, 66)`:                    `"A  B%"`,
		`("%-4s|%.2s|%s"):format("a", "xyz", 1.5)`:      `"a   |xy|1.5"`,
		`("%q"):format('"\n\0')`:                        `""\92"\92\10\92000""`,
		`("%f %G %05f"):format(0/0, -(0/0), -1/0)`:      `"nan NAN  -inf"`,
		`("%d %d"):format(2^63, 0/0)`:                   `"-9223372036854775808 -9223372036854775808"`,
		`("%x %x %x"):format(-1, 2^63, 2^64)`:           `"ffffffffffffffff 8000000000000000 0"`,
	})
}

func TestGmatchKeepsItsStateInUpvalues(t *testing.T) {
	f := newFixture(t, Limits{})
	original := f.run(`local words = ("one two three"):gmatch("%a+") print(words()) return words`).(*lua.LFunction)
	restored := goFunction(nextMatch)
	for _, upvalue := range original.Upvalues {
		copied := &lua.Upvalue{}
		copied.SetValue(upvalue.Value())
		restored.Upvalues = append(restored.Upvalues, copied)
	}
	f.env.Set("original", original)
	f.env.Set("restored", restored)
	f.run(`for word in restored do print(word) end print(select("#", restored()), original())`)
	f.wantOutput("one|two|three|0 two")
}

func TestStringErrors(t *testing.T) {
	const mebibyte = `local s = ("x"):rep(2^20) `
	const tooLong = "string is too long: the limit is 1048576 bytes"
	for body, want := range map[string]string{
		`string.char(256)`:                              "bad argument #1 to 'char' (invalid value)",
		`("x"):rep(8000):byte(1, -1)`:                   "stack overflow (string slice too long)",
		`("a"):find("[a")`:                              "malformed pattern (missing ']')",
		`("a"):find("a%")`:                              "malformed pattern (ends with '%')",
		`("a"):find("(a")`:                              "unfinished capture",
		`("a"):match("a)")`:                             "invalid pattern capture",
		`("a"):match(("("):rep(1e6))`:                   "too many captures",
		`("a"):gsub("a", "%2")`:                         "invalid capture index",
		`("a"):gsub("a", {a = {}})`:                     "invalid replacement value (a table)",
		`string.format("%s", {})`:                       "bad argument #2 to 'format' (string expected, got table)",
		`("%p"):format({})`:                             "invalid option '%p' to 'format'",
		`("%100d"):format(1)`:                           "invalid format (width or precision too long)",
		mebibyte + `s:rep(2)`:                           tooLong,
		mebibyte + `s:gsub("^", "x")`:                   tooLong,
		mebibyte + `s:gsub("x", s)`:                     tooLong,
		mebibyte + `s:gsub(".+", "%0%0")`:               tooLong,
		mebibyte + `s:gsub("x", {x = s})`:               tooLong,
		mebibyte + `string.format("%s.", s)`:            tooLong,
		mebibyte + `string.format("%q", s)`:             tooLong,
		`local function f() ("a"):gsub("a", f) end f()`: "stack overflow",
	} {
		if err := newFixture(t, Limits{}).fail(body); err.Overrun || err.Line != 1 || err.Message != want {
			t.Errorf("%s: got %#v", body, err)
		}
	}
}

func TestStringWorkIsCharged(t *testing.T) {
	// A hundred calls fit the budget many times over, unless each is charged for its work.
	const setup = `local s, empty = ("a"):rep(1e5), "" local short = s:sub(1, 40) `
	for _, call := range []string{
		`s:upper()`, `s:lower()`, `s:reverse()`, `s:sub(2)`, `s:rep(1)`, `s:byte(1, 7000)`,
		`s:find("b")`, `s:find("ab", 1, true)`, `s:find("%d")`, `s:find("a*")`, `s:find("^%bab")`,
		`s:find(s:sub(1, 999) .. "b", 1, true)`, `empty:find(s)`, `empty:match(s)`, `s:gmatch("b")()`,
		`s:gsub("a", "")`, `short:gsub("(b?)", ("%1"):rep(100))`, `s:format()`, `("%q"):format(s)`,
		`("%.99f"):format(1e308)`, `("%.99e"):format(5e-324)`,
	} {
		f := newFixture(t, Limits{Instructions: 100_000})
		if err := f.fail(setup + `for i = 1, 100 do local _ = ` + call + ` end`); !err.Overrun {
			t.Errorf("%s: got %#v", call, err)
		}
	}
}

func TestStringMemoryIsCharged(t *testing.T) {
	for _, call := range []string{
		`s:upper()`, `s:reverse()`, `s:sub(2)`, `s:match("a(.*)")`, `s:gsub("^a", "")`, `s:format()`, `("a"):match(s)`,
	} {
		f := newFixture(t, Limits{Bytes: 1 << 20})
		err := f.fail(`local s = ("a"):rep(1e5) for i = 1, 11 do local _ = ` + call + ` end`)
		if !err.Overrun || !strings.Contains(err.Message, "memory") {
			t.Errorf("%s: got %#v", call, err)
		}
	}
}

func TestCatastrophicPatternsAreOverruns(t *testing.T) {
	for _, arguments := range []string{
		`("a"):rep(50), ("a*"):rep(20) .. "b"`,
		`("a"):rep(50), ("a?"):rep(50) .. ("a"):rep(50)`,
		`("a"):rep(1e4), ".-.-.-b"`,
		`("a"):rep(1e5), "(a*)%1b"`,
		`("("):rep(1e5), "%b()"`,
	} {
		f := newFixture(t, Limits{Instructions: 200_000})
		if err := f.fail(`pcall(string.match, ` + arguments + `)`); !err.Overrun || err.Line != 1 {
			t.Errorf("%s: got %#v", arguments, err)
		}
	}
}

func TestDefaultsAllowHonestStringWork(t *testing.T) {
	const setup = `local text, gap = ("word "):rep(20480), "a" .. (" "):rep(10240) .. "b " `
	for body, want := range map[string]lua.LNumber{
		`return #text:match("^%s*(.-)%s*$")`:                                           102399,
		`return #gap:match("^%s*(.-)%s*$")`:                                            10242,
		`return #gap:gsub("%s+$", "")`:                                                 10242,
		`return #text:gsub("%s+", "")`:                                                 81920,
		`return #text:gsub(".", "%0%0")`:                                               204800,
		`return #text:gsub(".", function(c) return c end)`:                             102400,
		`return #text:gsub("%w+", {word = "w"})`:                                       40960,
		`local n = 0 for _ in text:gmatch(".") do n = n + 1 end return n`:              102400,
		`local n = 0 for i = 1, #text do n = n + #text:sub(i, i) end return n`:         102400,
		`return #text:match((".?"):rep(1e5))`:                                          100000,
		`return #("x"):rep(2^20):gsub("^x", "y")`:                                      1 << 20,
		`local s for i = 1, 1e4 do s = ("%s %d %.2f"):format("a", i, i) end return #s`: 16,
	} {
		f := newFixture(t, Limits{})
		if got, err := f.vm.Call(f.callback(setup + body)); err != nil || got != want {
			t.Errorf("%s: got %v, %v", body, got, err)
		}
	}
}
