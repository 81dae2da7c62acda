package sandbox

import (
	"fmt"
	"strings"
	"testing"
)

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
