package sandbox

import (
	"testing"

	lua "github.com/yuin/gopher-lua"
)

// condition returns a typical two-line callback with its arguments.
func condition(f *fixture) (fn *lua.LFunction, self, agent lua.LValue) {
	fn = f.run(`return function(self, agent)
		local health = agent.bb.health
		return health < self.below
	end`).(*lua.LFunction)
	return fn, f.run(`return {below = 30}`), f.run(`return {bb = {health = 10}}`)
}

func TestCallsAllocateNothing(t *testing.T) {
	f := newFixture(t, Limits{})
	fn, self, agent := condition(f)
	unusedDots := f.callback(`return pcall(type, 1)`)
	allocations := testing.AllocsPerRun(100, func() {
		called, _ := f.vm.Call(fn, self, agent)
		started, _, _ := f.vm.Start(fn, self, agent)
		protected, _ := f.vm.Call(unusedDots, self, agent)
		if called != lua.LTrue || started != lua.LTrue || protected != lua.LTrue {
			t.Fatal(called, started, protected)
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestReentrantFailureLeavesTheCallerIntact(t *testing.T) {
	f := newFixture(t, Limits{})
	f.run(`local n = 0 local function up() n = n + 1 end
		print(reenter(function() up() error("inner") end)) up() print(n)`)
	f.wantOutput("test.lua:2: inner|2")
}

func BenchmarkCall(b *testing.B) {
	f := newFixture(b, Limits{})
	fn, self, agent := condition(f)
	for b.Loop() {
		_, _ = f.vm.Call(fn, self, agent)
	}
}

func BenchmarkResume(b *testing.B) {
	f := newFixture(b, Limits{})
	_, s, _ := f.vm.Start(f.callback(`while true do wait() end`))
	for b.Loop() {
		_, s, _ = f.vm.Resume(s, lua.LTrue)
	}
}

func BenchmarkNewVM(b *testing.B) {
	chunk := mustCompile(b, "a.lua", `return 1`)
	for b.Loop() {
		_, _ = New(Limits{}).NewEnv(EnvOptions{}).Run(chunk)
	}
}

// BenchmarkRunaway measures how long the default budget lets an endless loop run.
func BenchmarkRunaway(b *testing.B) {
	for name, body := range map[string]string{
		"empty":  ``,
		"fields": `t.n = t.n + 1`,
		"tables": `t = {n = 1}`,
		"concat": `local s = "n" .. t.n`,
		"calls":  `math.abs(1)`,
		"errors": `pcall(function() return t.a.b end)`,
	} {
		b.Run(name, func(b *testing.B) {
			f := newFixture(b, Limits{})
			fn := f.callback(`local t = {n = 0} while true do ` + body + ` end`)
			for b.Loop() {
				_, _ = f.vm.Call(fn)
			}
		})
	}
}
