package sandbox

import (
	"fmt"
	"math"
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"
)

func TestOverruns(t *testing.T) {
	const long = `local s, u = ("x"):rep(2e5), ("x"):rep(2e5) `
	for name, c := range map[string]struct{ body, want string }{
		"loop":            {`while true do end`, "instructions"},
		"tail calls":      {`local function f() return f() end f()`, "instructions"},
		"pcall":           {`while true do pcall(function() while true do end end) end`, "instructions"},
		"tail pcall":      {`return pcall(function() repeat until false end)`, "instructions"},
		"xpcall":          {`xpcall(function() while true do end end, function() print("handled") end)`, "instructions"},
		"metamethod":      {`return setmetatable({}, {__index = function() while true do end end}).x`, "instructions"},
		"comparator":      {`table.sort({1, 2}, function() while true do end end)`, "instructions"},
		"ignored by Go":   {`return reenter(function() while true do end end)`, "instructions"},
		"shared":          {`for i = 1, 100 do reenter(function() for j = 1, 5000 do end end) end`, "instructions"},
		"caught errors":   {`for i = 1, 1000 do pcall(error) end`, "instructions"},
		"long comparison": {long + `for i = 1, 100 do local _ = s < u end`, "instructions"},
		"long equality":   {long + `for i = 1, 100 do local _ = s == u end`, "instructions"},
		"long key":        {long + `for i = 1, 100 do local _ = _G[s] end`, "instructions"},
		"long numeral":    {long + `tonumber(s)`, "instructions"},
		"many values":     {`local function f(...) for i = 1, 100 do select("#", ...) end end f(unpack({}, 1, 7000))`, "instructions"},
		"strings":         {long + `for i = 1, 10 do local _ = i .. s end`, "memory"},
		"tables":          {`local t while true do t = {t} end`, "memory"},
		"keys":            {`local t = {} for i = 1, 7000 do t[-i] = i end`, "memory"},
		"sparse keys":     {`local t = {} for i = 1, 1e9, 1000 do t[i], t[i + 100], t[-i] = 1, 1, 1 end`, "memory"},
		"closures":        {`local f while true do local g = f f = function() return g end end`, "memory"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, Limits{Instructions: 100_000, Bytes: 1 << 20})
			err := f.fail("\n" + c.body)
			if !err.Overrun || err.File != "test.lua" || err.Line != 2 || !strings.Contains(err.Message, c.want) {
				t.Errorf("got %#v", err)
			}
			f.run(`print("alive")`)
			f.wantOutput("alive")
		})
	}
}

func TestBudgetIsExact(t *testing.T) {
	const body, instructions = `for i = 1, 10 do end`, 3 + 1 + 11 + 1 // loads, set-up, steps, return
	for limit, wantOverrun := range map[int64]bool{instructions: false, instructions - 1: true} {
		f := newFixture(t, Limits{Instructions: limit})
		if _, err := f.vm.Call(f.callback(body)); (err != nil) != wantOverrun {
			t.Errorf("with %d instructions: %v", limit, err)
		}
	}
}

func TestLoadingHasItsOwnBudget(t *testing.T) {
	f := newFixture(t, Limits{Instructions: 10, LoadInstructions: 1000})
	f.run(`for i = 1, 900 do end`)
	if _, err := f.env.Run(mustCompile(t, "slow.lua", `for i = 1, 1000 do end`)); err == nil || !err.Overrun {
		t.Errorf("got %v", err)
	}
}

func TestChargeOfAnyAmount(t *testing.T) {
	f := newFixture(t, Limits{})
	f.env.Set("costly", f.vm.Function(func(L *lua.LState) int {
		f.vm.Charge(L, 0, math.MaxInt64)
		return 0
	}))
	if err := f.fail(`pcall(costly)`); !err.Overrun {
		t.Errorf("got %v", err)
	}
}

func TestPrintFloodIsAnOverrun(t *testing.T) {
	f := newFixture(t, Limits{})
	if err := f.fail(`while true do print() end`); !err.Overrun || len(f.printed) > 10_000 {
		t.Errorf("got %v after %d lines", err, len(f.printed))
	}
}

func TestDefaultsAllowHonestWork(t *testing.T) {
	for body, want := range map[string]lua.LNumber{
		`local t = {} for i = 1, 10000 do t[i] = {key = i * 7919 % 10007} end
		 table.sort(t, function(a, b) return a.key < b.key end) return t[1].key`: 1,
		`local s = "" for i = 1, 102400 do s = s .. "x" end return #s`:                                    102400,
		`local a, b = "", "" for i = 1, 50000 do a = a .. i % 10 .. "," b = b .. "yz" end return #a + #b`: 200000,
		`local s = "" for i = 1, 1000 do s = ("x"):rep(100) .. s end return #s`:                           100000,
		`local t = {} for i = 1, 100000 do t[#t + 1] = i end return #t`:                                   100000,
	} {
		f := newFixture(t, Limits{})
		if got, err := f.vm.Call(f.callback(body)); err != nil || got != want {
			t.Errorf("%s: got %v, %v", body, got, err)
		}
	}
}

func TestHardLimitsAreOrdinaryErrors(t *testing.T) {
	for body, want := range map[string]string{
		`local s = "x" while true do s = s .. s end`:                            "string is too long",
		`return ("x"):rep(1e18)`:                                                "string is too long",
		`local function f() return 1 + f() end f()`:                             "stack overflow",
		`local function f(...) return 1 + f(1, 2, 3, ...) end f()`:              "stack overflow",
		`local function f(...) return f(unpack({}, 1, 7000)), f(...) end f()`:   "stack overflow",
		`return setmetatable({}, {__index = function(t, k) return t[k] end}).x`: "stack overflow",
		`local function f() error(reenter(f), 0) end f()`:                       "nested too deeply",
		`local function f() local _, e = pcall(f) error(e, 0) end f()`:          "stack overflow",
	} {
		err := newFixture(t, Limits{}).fail(body)
		if err.Overrun || err.Line != 1 || !strings.Contains(err.Message, want) || len(err.Traceback) > 10 {
			t.Errorf("%s: got %#v", body, err)
		}
	}
}

// slowLoops repeat a step that takes far longer than a plain instruction.
var slowLoops = func() map[string]struct{ setup, step string } {
	names := make([]string, 50)
	for i := range names {
		names[i] = fmt.Sprint("v", i)
	}
	fifty := strings.Join(names, ", ")
	const chain = `local t = {} for i = 1, 98 do t = setmetatable({}, {__index = t, __newindex = t}) end`
	const list = `local t = {} for i = 1, 5000 do t[i] = i end`
	return map[string]struct{ setup, step string }{
		"__index chain":    {chain, `local _ = t.x`},
		"__newindex chain": {chain, `t.x = nil`},
		"constant key":     {`local t = {}`, `local _ = t.` + strings.Repeat("k", 100_000)},
		"long numeral":     {`local s = ("1"):rep(300)`, `local _ = s + 1`},
		"tiny numeral":     {`local s = "5e-324"`, `local _ = s % 1`},
		"fmod":             {``, `math.fmod(1e308, 3e-300)`},
		"insert":           {list, `table.insert(t, 1, 0) t[#t] = nil`},
		"insert below 1":   {`local t = {}`, `table.insert(t, -1000, nil)`},
		"remove":           {list, `t[#t + 1] = table.remove(t, 1)`},
		"sparse insert":    {`local t = {} for i = 100, 5000, 10 do t[i] = i end`, `table.insert(t, 1, 0) table.remove(t, 1)`},
		"cut and join":     {list, `for i = 1, 40 do t[i] = nil end for i = 1, 40 do t[i] = i end`},
		"concat":           {list, `table.concat(t)`},
		"maxn":             {list, `table.maxn(t)`},
		"sort":             {list, `table.sort(t)`},
		"foreach":          {list, `table.foreach(t, function() end)`},
		"open upvalues": {`local function deep(n, f) local ` + fifty + ` local function keep() return ` + fifty + ` end
			if n > 0 then deep(n - 1, f) else f() end end`, `deep(40, function() while true do step() pcall(type, 1) end end)`},
	}
}()

func TestSlowStepsAreChargedForTheirWork(t *testing.T) {
	for name, c := range slowLoops {
		f := newFixture(t, Limits{Instructions: 200_000})
		f.run(`local n = 0 function step() n = n + 1 end function steps() print(n > 0, n < 1000) end`)
		if err := f.fail(c.setup + ` while true do step() ` + c.step + ` end`); !err.Overrun {
			t.Errorf("%s: got %v", name, err)
		}
		f.run(`steps()`)
		if got := f.output(); got != "true true" {
			t.Errorf("%s: some steps and under 1,000: %s", name, got)
		}
	}
}

// BenchmarkSlowLoops should show nothing far above BenchmarkRunaway.
func BenchmarkSlowLoops(b *testing.B) {
	for name, c := range slowLoops {
		b.Run(name, func(b *testing.B) {
			f := newFixture(b, Limits{})
			f.run(`function step() end`)
			fn := f.callback(c.setup + ` while true do ` + c.step + ` end`)
			for b.Loop() {
				_, _ = f.vm.Call(fn)
			}
		})
	}
}
