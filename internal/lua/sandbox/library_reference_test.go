package sandbox

import (
	"fmt"
	"strings"
	"testing"
)

// callsOf prints the results of each function with each list of arguments.
func callsOf(functions string, argumentLists ...string) (snippets []string) {
	for function := range strings.FieldsSeq(functions) {
		for _, arguments := range argumentLists {
			snippets = append(snippets, fmt.Sprintf("print(%s(%s))", function, arguments))
		}
	}
	return snippets
}

func TestMathAgreesWithReference(t *testing.T) {
	numbers := []string{"0", "1", "-1", "0.5", "-2.5", "3", "0.9999999", "100", "1000", "1e15", "1e-7", "1/0", "-1/0", "0/0", `"8"`}
	wrong := []string{"", "nil", "{}", `"x"`}
	var twos, snippets []string
	for _, a := range numbers {
		for _, b := range numbers {
			twos = append(twos, a+", "+b)
			snippets = append(snippets, fmt.Sprintf("local a, b = %s, %s return a %% b", a, b),
				fmt.Sprintf("return (%s) %% (%s)", a, b))
		}
	}
	const unary = `math.abs math.acos math.asin math.atan math.ceil math.cos math.cosh math.deg math.exp math.floor
		math.frexp math.log math.log10 math.modf math.rad math.sin math.sinh math.sqrt math.tan math.tanh math.max`
	snippets = append(snippets, callsOf(unary, append(numbers, wrong...)...)...)
	snippets = append(snippets, callsOf("math.atan2 math.fmod math.mod math.max math.min", append(twos, "1, {}", "{}, 1")...)...)
	snippets = append(snippets, callsOf("math.ldexp math.pow", "2, 10", "10, -2", "-8, 3", "0, 0", "2, 2000", "2, -1074", "9, 0.5", "-1, 0.5", "1")...)
	snippets = append(snippets, callsOf("math.random", "0", "-1", "1", "3, 3", "-2, -2", "2, 1", "1, 2, 3", "{}", "1, nil", "1.9")...)
	snippets = append(snippets, callsOf("math.randomseed", append(wrong, "1")...)...)
	compareWithReference(t, append(snippets,
		"return math.pi, math.huge, -math.huge, math.deg(math.pi) == 180, math.rad(180) == math.pi",
		"for i = 0, 22 do print(math.log10(10 ^ i) == i) end",
		"local a, b = 1e308, 1e-300 return a % b, a % 3, math.fmod(a, b), 5.3 % 0.1",
	))
}

func TestTableAgreesWithReference(t *testing.T) {
	var snippets []string
	for _, list := range []string{"{}", "{5}", "{3, 1, 2}", `{"b", "a", 1.5, x = 1}`, "{1, true, 3}", "{[0] = 0, [-1] = -1, 7}", "nil", `"s"`} {
		for function, argumentLists := range map[string][]string{
			"concat":   {"", `, ", "`, ", 1", `, "", 2`, `, "-", 2, 3`, `, "", 0, 1`, `, "", 3, 2`, `, "", 1, 9`, ", {}", `, nil, nil, 1`},
			"insert":   {"", ", 9", ", nil", ", 1, 9", ", 2, 9", ", 6, 9", ", 0, 9", ", -2, 9", `, "1", 9`, ", 1.9, 9", `, "x", 9`, ", 1, 2, 3"},
			"remove":   {"", ", 1", ", 2", ", 0", ", -1", ", 4", ", nil", ", {}"},
			"maxn":     {""},
			"getn":     {""},
			"foreach":  {"", ", function(k, v) if k == 1 then return v end end", ", function() end"},
			"foreachi": {"", ", print", ", function(i) return i > 1 and i end"},
			"sort":     {", 1", ", function(a, b) return tostring(a) > tostring(b) end"},
		} {
			for _, arguments := range argumentLists {
				snippets = append(snippets, fmt.Sprintf(
					"local t = %s print(table.%s(t%s)) for i = -2, 7 do print(t[i]) end", list, function, arguments))
			}
		}
	}
	compareWithReference(t, append(snippets,
		`local t = {1, 2, 3} t[#t] = nil table.sort(t) return table.remove(t), #t`,
		`local t = {} for i = 1, 3000 do t[i] = i * 7919 % 3001 end table.sort(t) return table.concat(t, " ")`,
		`local t = {"b", "B", "", "ab", "a"} table.sort(t) return unpack(t)`,
		`local m = {__lt = function(a, b) return a[1] < b[1] end}
		 local t = {setmetatable({2}, m), setmetatable({1}, m)} table.sort(t) return t[1][1]`,
		`return table.maxn({[2.5] = 1, [-9] = 1}), table.maxn({[1e9] = 1}), table.concat({[2^20] = "x"}, "", 2^20, 2^20)`,
		`local t = setmetatable({}, {__index = error, __newindex = error, __len = error}) table.insert(t, 1) return #t, table.remove(t)`,
	))
}

func TestBaseAgreesWithReference(t *testing.T) {
	snippets := callsOf("assert type next pairs ipairs unpack rawequal rawget tonumber select",
		"", "nil", "false", "1", `"x"`, "{}", "{7, 8}, 1", "1, 2, 3", "-1, 10, 3", "nil, nil")
	snippets = append(snippets, callsOf("tonumber",
		`"1e3"`, `" 0x1F "`, `"010"`, `""`, `"1 2"`, `".5"`, `"5."`, `"1e"`, `"0x"`, `"1_0"`, `"-7"`, `"1e999"`,
		`"ff", 16`, `"0xff", 16`, `"z", 36`, `"2", 2`, `" 11 ", 2`, `11, 2`, `"1", 1`, `"1", 37`, `"1.5", 10`, `{}, 16`)...)
	snippets = append(snippets, callsOf("tostring", "", "nil", "0.1 + 0.2", "1e14", "1e15", "2^53", "-1e-5", "1/3", "1e100", "true")...)
	snippets = append(snippets, callsOf("unpack", "{1, 2, 3}, 2", "{1, 2}, -1, 1", "{}, 1, 1e8", "{1}, 2, 1", "{1, 2}, nil, 1")...)
	snippets = append(snippets, callsOf("setmetatable", "", "{}", "{}, 1", "1, {}", "{}, nil", "setmetatable({}, {__metatable = 1}), {}")...)
	snippets = append(snippets, callsOf("getmetatable", "", "1", "{}", "setmetatable({}, {__metatable = 1})")...)
	snippets = append(snippets, callsOf("rawset", "{}", "{}, 1", "{}, 1, 2", "1, 2, 3")...)
	snippets = append(snippets, callsOf("pcall", "", "unpack({})", "error", "error, {}", "select, '#', 1, 2", "type, 1")...)
	snippets = append(snippets, callsOf("xpcall", "", "print", "error, type", "print, nil", "function() error('x') end, error")...)
	compareWithReference(t, append(snippets,
		`for i = "1", "0x3", " 2 " do print(i) end`, `for i = "a", 2 do end`, `for i = 1, nil do end`, `for i = 1, 2, {} do end`,
		`return #setmetatable({1}, {__len = function() return 5 end})`,
		`local t = {} setmetatable(t, {__index = t}) return t.x`, `local t = {} setmetatable(t, {__newindex = t}) t.x = 1`,
		`local x x.y = 1`, `local x = {} return x.y.z`, `local a, b = 1 return a + b`, `local f f()`, `local s return "a" .. s`,
		`local x = 1 x = missing return x.y`, `local math = math.none return math.x`, `do local a end return missing.x`,
		`local t, k = {}, "k" return t[k].x`, `local a, b, c = print, 1 a(b, c, c())`, `("x").y = 1`, `for _ in nil do end`,
		`local function get() return pairs end for k, v in get()({7}) do print(k, v) end`,
	))
}
