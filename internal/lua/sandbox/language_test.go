package sandbox

import (
	"os/exec"
	"strings"
	"testing"
)

func items(n int) string { return strings.Repeat("7,", n) }

// languageCases hold programs, and what Lua 5.1.5 prints for them.
var languageCases = map[string]struct{ source, want string }{
	"swap":              {`local a, b = 1, 2 a, b = b, a print(a, b)`, "2 1"},
	"swap fields":       {`local t, i = {1, 2}, 1 i, t[i], t[2] = 2, t[2], t[i] print(i, t[1], t[2])`, "2 2 1"},
	"assignment order":  {`local t = {} t.a, t.a = 1, 2 print(t.a)`, "1"},
	"surplus values":    {`local a a = 1, print(a) print(a)`, "nil|1"},
	"and into a local":  {`local t, seen = {}, 5 seen = t.enemy and t.hp > 1 print(seen)`, "nil"},
	"last parameter":    {`local function f(a) local b = "b" a = (tostring(a)) a = a .. b return a, b end print(f(1))`, "1b b"},
	"dead first branch": {`local n = 0 for _ in ipairs{1, 2} do if false then local x end n = n + 1 end print(n)`, "2"},
	"dead condition":    {`local n = 0 while false and n or n < 3 do n = n + 1 end print(n)`, "3"},
	"literal condition": {`local n = 0 while (1 and nil or n) ~= 3 do n = n + 1 end print(n)`, "3"},
	"stale control":     {`do local a, b, c = 1, 2, 3 end local function f(s, c) print(s, c) end for x in f do end`, "nil nil"},
	"call ends a for":   {`local function t() return {4}, nil end for k in next, t() do print(k) end`, "1"},
	"keyed call":        {`local function f() return 1, 2 end print(#{1, k = f()})`, "1"},
	"keyed dots":        {`local function f(...) return #{1, k = ...} end print(f(1, 2))`, "1"},
	"local function":    {`local f = 1 local f = function() return f end local function g() return g end print(f(), g() == g)`, "1 true"},
	"break closes": {
		`local f for i = 1, 2 do if i then local x = "kept" f = function() return x end break end end
		local a, b, c, d, e, g, h = 1, 2, 3, 4, 5, 6, 7 print(f())`, "kept"},
	"long constructor": {`local t = {` + items(26000) + `8} print(#t, t[1], t[25551], t[26001])`, "26001 7 7 8"},
	"batch then call":  {`local t = {` + items(50) + `unpack{8, 9}} print(#t, t[1], t[52])`, "52 7 9"},
	"batch then key":   {`local t = {` + items(50) + `k = {}, j = {}} print(#t, t[1], t[2])`, "50 7 7"},
	"arg":              {`local function f(a, ...) return arg end local function g() return f(1, 2, 3) end print(g().n, g()[2])`, "2 3"},
	"numerals":         {`print(0010, 1e999, 0x1F, .5, 3e-2)`, "10 inf 31 0.5 0.03"},
	"number text":      {`print(0.1 + 0.2, 1234567.5 .. "", 2^63, 1e14, 1e14 - 1, -1/0, 1e-5)`, "0.3 1234567.5 9.2233720368548e+18 1e+14 99999999999999 -inf 1e-05"},
	"string sums":      {`print("010" + 0, 2 * "0x10", -"1e1", "7" % -2, "2" ^ "3", "1" + setmetatable({}, {__add = type}))`, "10 32 -10 -1 8 string"},
	"tonumber":         {`print(tonumber("1e3"), tonumber(" 010 "), tonumber("1_0"), tonumber(""), tonumber("z", 36), tonumber("8", 8), tonumber({}))`, "1000 10 nil nil 35 nil nil"},
	"concat objects": {
		`local o = setmetatable({}, {__concat = function(a, b) return type(a) .. type(b) end})
		print(1 .. o, o .. 1 .. 2, "<" .. 1 .. o .. ">")`, "numbertable tablestring <1tablestring"},
	"concat one value": {`local function f() return "a", "b" end print("x" .. f())`, "xa"},
	"shared prefix": {
		`local s = ("x"):rep(300) .. "" s = s .. "-" local a = s .. "a" local b = s .. "b" local c = a .. a
		print(a:sub(-2), b:sub(-2), #s, #c, c:sub(302, 303))`, "-a -b 301 604 ax"},
	"pcall results":  {`print(pcall(function(...) return ... end, 1, nil, 3)) print(pcall(error)) print(select("#", pcall(error, {})))`, "true 1 nil 3|false nil|2"},
	"pcall upvalues": {`local n = 0 local function up() n = n + 1 end pcall(error) pcall(function() return nil + 1 end) up() print(n)`, "1"},
	"failed closure": {
		`local f xpcall(function() local x = "kept" f = function() return x end error() end, type)
		local a, b, c, d = 1, 2, 3, 4 print(f())`, "kept"},
	"pcall in a metamethod": {`print(setmetatable({}, {__index = function(_, k) return select(2, pcall(error, k)) end}).key)`, "key"},
	"through a metamethod":  {`print(pcall(function() return setmetatable({}, {__index = function() error("x", 0) end}).a end))`, "false x"},
	"xpcall":                {`print(xpcall(function() return 1, 2 end, error)) print(xpcall(error, type)) print(xpcall(error, error))`, "true 1 2|false nil|false error in error handling"},
	"error levels": {
		"local function f(n) error('m', n) end\nlocal function g(n) f(n) end\nlocal function tail(n) return f(n) end\n" +
			"for n = 0, 3 do print(select(2, pcall(g, n))) end print(select(2, pcall(tail, 2)))", "m|test.lua:1: m|test.lua:2: m|m|m"},
	"assert":       {`print(assert(1, 2)) print(pcall(function() assert(false, "50%") end))`, "1 2|false test.lua:1: 50%"},
	"select":       {`print(select("#"), select(-1, "a", "b"), select(2, "a", "b", "c")) print(select(9, 1))`, "0 b b c|"},
	"unpack":       {`print(unpack({[0] = "z", "a"}, 0, 2)) print((pcall(unpack, {}, 1, 1e8)))`, "z a nil|false"},
	"clearing":     {`local t, n = {1, 2, 3, a = 1, [0] = 1}, 0 for k in pairs(t) do t[k] = nil n = n + 1 + #t * 0 end print(n, next(t))`, "5 nil"},
	"sparse":       {`local t = {} t[2^26 - 1] = 1 print(#t, next(t))`, "0 67108863 1"},
	"pop and sort": {`local t = {3, 2, 1} t[#t] = nil table.sort(t) print(table.remove(t), #t)`, "3 1"},
	"metatables":   {`local t = setmetatable({}, {__metatable = "mine"}) print(getmetatable(t), (pcall(setmetatable, t, {})), (pcall(setmetatable, 0, {})))`, "mine false false"},
	"added method": {`function string.twice(s) return s .. s end print(("a"):twice(), ("a").missing)`, "aa nil"},
	"messages": {
		`local t = {} for _, f in ipairs{
			function() return t.a.b end, function() nothing() end, function() t:m() end, function() return 1 + t end,
			function() return "a" .. t.x end, function() return t < t end, function() return #t.y end, function() ("x"):rep() end,
		} do print((select(2, pcall(f)):sub(13))) end`,
		"attempt to index field 'a' (a nil value)|attempt to call global 'nothing' (a nil value)|" +
			"attempt to call method 'm' (a nil value)|attempt to perform arithmetic on upvalue 't' (a table value)|" +
			"attempt to concatenate field 'x' (a nil value)|attempt to compare two table values|" +
			"attempt to get length of field 'y' (a nil value)|bad argument #1 to 'rep' (number expected, got no value)"},
}

func TestLanguage(t *testing.T) {
	for name, c := range languageCases {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, Limits{})
			f.run(c.source)
			f.wantOutput(c.want)
		})
	}
}

func TestLanguageCasesMatchTheReference(t *testing.T) {
	if _, err := exec.LookPath("lua5.1"); err != nil {
		t.Skip("lua5.1 is not installed")
	}
	for name, c := range languageCases {
		cmd := exec.CommandContext(t.Context(), "lua5.1", "-e", `assert(loadstring(io.read("*a"), "=test.lua"))()`)
		cmd.Stdin = strings.NewReader(c.source)
		out, err := cmd.CombinedOutput()
		got := strings.NewReplacer("\t", " ", "\n", "|").Replace(strings.TrimSuffix(string(out), "\n"))
		if err != nil || got != c.want {
			t.Errorf("%s: lua5.1 printed %q (%v), want %q", name, got, err, c.want)
		}
	}
}
