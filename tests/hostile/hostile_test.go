// Package hostile_test loads mods that try to hang or exhaust the process.
package hostile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
)

const (
	mostMemory = 512 << 20
	everyone   = 1 << 20
)

// Agent 1 runs the attack, on line 3, in every frame. The others count frames in the same class.
const victim = `local T = bt.task("T")
local function attack(self, agent)
%s
end
function T:ReceiveTick(agent)
  if agent.id <= %d then attack(self, agent) else agent.bb.n = agent.bb.n + 1 end
end
%s`

const tree = `root = { type = "T" }
[blackboard]
n = "int"
text = "string"
data = "table"
thing = "object"
`

type world struct {
	*btlua.Host
	events []trace.Event
}

func mod(script, tree string) fstest.MapFS {
	return fstest.MapFS{"nodes/t.lua": {Data: []byte(script)}, "trees/main.toml": {Data: []byte(tree)}}
}

func start(t testing.TB, files fstest.MapFS, agents, frames int, options ...btlua.Option) *world {
	t.Helper()
	mods, err := btlua.Load(files, options...)
	if err != nil {
		t.Fatal(err)
	}
	w := &world{}
	w.Host, err = mods.NewHost(btlua.Options{
		Trace: func(e *trace.Event) { w.events = append(w.events, *e) }, Traced: func(int) bool { return false },
	})
	if err != nil {
		t.Fatal(err)
	}
	for range agents {
		if _, err := w.Host.Host.Spawn(host.Spawning{Tree: mods.Library().Trees()[0]}); err != nil {
			t.Fatal(err)
		}
	}
	for range frames {
		w.Step()
	}
	return w
}

func (w *world) texts(kind trace.Kind) (texts []string) {
	for _, e := range w.events {
		if e.Kind == kind {
			texts = append(texts, e.Words())
		}
	}
	return texts
}

func (w *world) count(agent int) int {
	n, _ := w.Agent(agent).Get("n")
	return int(n.Number())
}

func checkMemory(t *testing.T) {
	t.Helper()
	var m runtime.MemStats
	if runtime.ReadMemStats(&m); m.Sys > mostMemory {
		t.Fatalf("the process has taken %d MB", m.Sys>>20)
	}
}

func TestAttacksInOneCallback(t *testing.T) {
	const harmless, work, memory = "", "instructions", "memory budget"
	for _, c := range []struct{ attack, want string }{
		{`while true do end`, work},
		{`while true do pcall(function() while true do end end) end`, work},
		{`xpcall(function() while true do end end, function() while true do end end)`, work},
		{`local function f() return f() end f()`, work},
		{`local s = string.rep("x", 2^40)`, "string"},
		{`local t = {} for i = 1, 5000 do t[i] = ("x"):rep(1000) end table.concat(t)`, "string"},
		{`string.format("%999999999d", 1)`, "invalid format"},
		{`local s = "x" while true do s = s .. s end`, "string"},
		{`local t = {} while true do t[#t + 1] = { a = 1 } end`, memory},
		{`local t = {} t[2^26 - 1] = 1 assert(t[2^26 - 1] == 1)`, harmless},
		{`while true do local t = {} t[100000] = 1 end`, "budget"},
		{`local t = {} t[100000] = 1 while true do t[100000] = 1 t[100000] = nil local n = #t end`, "budget"},
		{`local t = {} for i = 1, 50000 do t[-i] = 1 end for i = 1, 50000 do t[-i] = nil end while true do next(t) end`, work},
		{`local t = {} while true do table.insert(t, 1, 0) end`, work},
		{`local t = {} for i = 1, 50000 do t[i] = i end while true do table.sort(t) end`, "budget"},
		{`("a"):rep(5000):find(("a*"):rep(20) .. "b")`, work},
		{`("a"):rep(100):find(("("):rep(100000))`, "captures"},
		{`assert(#((" x"):rep(5000) .. " "):match("^%s*(.-)%s*$") == 9999)`, harmless},
		{`unpack({}, 1, 1e9)`, "too many"},
		{`local function f() return 1 + f() end f()`, "stack overflow"},
		{`local t = setmetatable({}, { __index = function(t, k) return t[k] + 1 end }) print(t.x)`, "stack overflow"},
		{`local function f() return ("x"):gsub(".", f) end f()`, "stack overflow"},
		{`coroutine.wrap(function() while true do end end)()`, "bt.wait"},
		{`os.exit(1)`, "os"},
		{`io.open("x", "w")`, "io"},
		{`loadstring("return 1")()`, "loadstring"},
		{`collectgarbage()`, "collectgarbage"},
		{`setmetatable(0, {})`, "table expected"},
		{`getmetatable("").__index.len = nil`, "attempt to index"},
		{`string.len = nil assert(("x"):len() == 1)`, harmless},
		{`rawset(_G, "x", 1)`, "use self or bt.shared"},
		{`while true do print("spam") end`, work},
		{`while true do agent:Send("spam") end`, "messages waiting"},
		{`while true do agent:Restart() end`, "commands"},
		{`for i = 1, 1e9 do agent:SetDynamicSubtree("tag" .. i, "main") end`, "at most"},
		{`error(("x"):rep(1e6))`, "xxx"},
	} {
		t.Run(c.attack, func(t *testing.T) {
			w := start(t, mod(fmt.Sprintf(victim, c.attack, 1, ""), tree), 2, 3)
			errors := w.texts(trace.Error)
			switch {
			case c.want == harmless && len(errors) == 0:
			case len(errors) != 1 || c.want == harmless:
				t.Errorf("got the errors %.200q", errors)
			case !strings.HasPrefix(errors[0], "nodes/t.lua:3: ") || !strings.Contains(errors[0], c.want) || len(errors[0]) > 10000:
				t.Errorf("got %.300q, want line 3 and %q", errors[0], c.want)
			}
			if w.count(2) != 3 {
				t.Errorf("the other agent ran for %d frames of 3", w.count(2))
			}
			if logs := len(w.texts(trace.Log)); logs > 1000 {
				t.Errorf("%d logs got through", logs)
			}
			checkMemory(t)
		})
	}
}

func TestHoarding(t *testing.T) {
	const megabyte = `(("x"):rep(1e6) .. bt.frame())`
	for name, attack := range map[string]string{
		"self":        `self[#self + 1] = ` + megabyte,
		"shared":      `bt.shared[#bt.shared + 1] = ` + megabyte,
		"the library": `math[#math + 1] = ` + megabyte,
		"closures":    `local last, s = self.f, ` + megabyte + ` self.f = function() return last, s end`,
		"tables":      `for i = 1, 1000 do self.list = { next = self.list } end`,
		"an object":   `agent.bb.thing = { agent.bb.thing, ` + megabyte + ` }`,
		"a wait":      `local t = {} while true do t[#t + 1] = ` + megabyte + ` bt.wait(0) end`,
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t, mod(fmt.Sprintf(victim, attack, 1, ""), tree), 2, 700)
			errors := w.texts(trace.Error)
			if len(errors) != 1 || !strings.HasPrefix(errors[0], "nodes/t.lua:5: T hoards memory") || w.count(2) != 700 {
				t.Errorf("got %q, and the other agent ran for %d frames", errors, w.count(2))
			}
			checkMemory(t)
		})
	}
}

func TestTablesWithLargeNumbersAsKeysCostByTheirEntries(t *testing.T) {
	const sparse = `local function fresh() return { [131000] = math.random(), [2^26 - 1] = 1 } end `
	for name, use := range map[string]string{
		"read at once":  `local k = {} for i = 1, 100 do agent.bb.data = fresh() k[i] = agent.bb.data end`,
		"read and kept": `agent.bb.data = fresh() self[#self + 1] = agent.bb.data`,
		"many in one":   `local k = {} for i = 1, 100 do k[i] = fresh() end agent.bb.data = k assert(agent.bb.data[100][131000])`,
		"copied":        `agent.bb.data = fresh() self[#self + 1] = bt.copy(agent.bb.data) assert(self[#self][2^26 - 1] == 1)`,
		"walked":        `agent.bb.data = fresh() assert(next(agent.bb.data) == 131000 and table.maxn(agent.bb.data) == 2^26 - 1)`,
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t, mod(fmt.Sprintf(victim, sparse+use, 1, ""), tree), 1, 150)
			if w.Errors() != 0 {
				t.Errorf("got %q", w.texts(trace.Error))
			}
			checkMemory(t)
			runtime.KeepAlive(w)
		})
	}
}

func TestSlicesOfStringsDoNotKeepTheWhole(t *testing.T) {
	attack := `for i = 1, 10 do local s = ("x"):rep(1e6) self[#self + 1] = { s:sub(1, 2), s:match("x"), s:match("(x)"), s:gmatch("x")() } end`
	if w := start(t, mod(fmt.Sprintf(victim, attack, 1, ""), tree), 1, 60); w.Errors() != 0 {
		t.Errorf("got %q", w.texts(trace.Error))
	}
	checkMemory(t)
}

func TestHoardingInKeys(t *testing.T) {
	w := start(t, mod(fmt.Sprintf(victim, `agent.bb.text = ("x"):rep(1e6) .. agent.id`, everyone, ""), tree), 1000, 1)
	if errors := w.texts(trace.Error); len(errors) != 1 || !strings.Contains(errors[0], "keys and messages hold") {
		t.Errorf("got %q", errors)
	}
	checkMemory(t)
}

func TestDeepWaitsCountAsKept(t *testing.T) {
	attack := `local function f(n) if n == 0 then bt.wait(100) return 0 end return 1 + f(n - 1) end f(900)`
	w := start(t, mod(fmt.Sprintf(victim, attack, everyone, ""), tree), 5000, 1)
	if errors := w.texts(trace.Error); len(errors) != 1 || !strings.Contains(errors[0], "hoards memory") {
		t.Errorf("got %q", errors)
	}
	checkMemory(t)
}

func TestRemovedKeysAreNotKept(t *testing.T) {
	attack := `self.ids = self.ids or { kept = true } for i = 1, 1000 do local id = bt.frame() .. "/" .. i self.ids[id] = 1 self.ids[id] = nil end ` +
		`assert(next(self.ids) == "kept" and next(self.ids, "kept") == nil)`
	limits := btlua.WithLimits(btlua.Limits{KeptBytes: 1 << 20})
	if w := start(t, mod(fmt.Sprintf(victim, attack, 1, ""), tree), 1, 100, limits); w.Errors() != 0 {
		t.Errorf("got %q", w.texts(trace.Error))
	}
}

func TestGarbageIsNotHoarding(t *testing.T) {
	attack := `self.last = ("x"):rep(1e6) agent.bb.text = self.last .. bt.frame()`
	if w := start(t, mod(fmt.Sprintf(victim, attack, 1, ""), tree), 1, 400); w.Errors() != 0 {
		t.Errorf("got %q", w.texts(trace.Error))
	}
}

func TestHonestWorkPasses(t *testing.T) {
	work := `local t = {} for i = 1, 10000 do t[i] = { key = math.random() } end ` +
		`table.sort(t, function(a, b) return a.key < b.key end) ` +
		`local s = "" for i = 1, 10000 do s = s .. "0123456789" end agent.bb.n = #s`
	if w := start(t, mod(fmt.Sprintf(victim, work, 1, ""), tree), 1, 1); w.count(1) != 100000 {
		t.Errorf("got %q", w.texts(trace.Error))
	}
}

func endlessCrowd(t testing.TB) *world {
	return start(t, mod(fmt.Sprintf(victim, `while true do end`, everyone, ""), tree), 10000, 1)
}

func TestThreeOverrunsQuarantineAClass(t *testing.T) {
	errors := endlessCrowd(t).texts(trace.Error)
	if len(errors) != 3 || !strings.Contains(errors[1], "for this agent") || !strings.Contains(errors[2], "for every agent") {
		t.Errorf("got %q", errors)
	}
}

func BenchmarkFrameOfTenThousandEndlessLoops(b *testing.B) {
	for b.Loop() {
		endlessCrowd(b)
	}
}

func TestAFrameBoundsAllOfAModsCallbacks(t *testing.T) {
	limits := btlua.WithLimits(btlua.Limits{FrameInstructions: 100_000})
	w := start(t, mod(fmt.Sprintf(victim, `for i = 1, 30000 do end agent.bb.n = 1`, everyone, ""), tree), 100, 2, limits)
	if errors := w.texts(trace.Error); len(errors) != 1 || !strings.Contains(errors[0], "for one frame") || w.count(10) != 0 {
		t.Errorf("got %q", errors)
	}
}

func TestAnOverrunSparesTheCallbackThatSetItOff(t *testing.T) {
	const watched = `root = "top"
[blackboard]
n = "int"
[nodes.top]
type = "Selector"
children = [{ type = "Wait", decorators = [{ type = "D", n = "$n", aborts = "both" }] }, { type = "T" }]
`
	const decorator = `local D = bt.decorator("D", { n = 0 })
function D:PerformConditionCheck() while self.n > 0 do end return false end`
	w := start(t, mod(fmt.Sprintf(victim, "", 0, decorator), watched), 1, 5)
	if errors := w.texts(trace.Error); len(errors) != 1 || !strings.Contains(errors[0], "D:PerformConditionCheck") || w.count(1) != 5 {
		t.Errorf("got %q, and the task ran for %d frames", errors, w.count(1))
	}
}

func TestRepeatedErrorsAreThinned(t *testing.T) {
	for attack, want := range map[string]int{`error("same")`: 3, `error("in frame " .. bt.frame())`: 16 + 3} {
		w := start(t, mod(fmt.Sprintf(victim, attack, 1, ""), tree), 1, 1000)
		if got := len(w.texts(trace.Error)); got != want || w.Errors() != 500 {
			t.Errorf("%s: %d of %d errors were written, want %d of 500", attack, got, w.Errors(), want)
		}
	}
}

func TestAttacksAtLoad(t *testing.T) {
	for name, c := range map[string]struct{ script, want string }{
		"endless":       {`while true do end`, "instructions"},
		"nested tables": {`x = ` + strings.Repeat("{", 200000) + strings.Repeat("}", 200000), "nest"},
		"long sum":      {`x = 1` + strings.Repeat("+ x", 20000), "nest"},
		"huge file":     {strings.Repeat("x = 1\n", 1e6), "limit"},
		"kept":          {`t = {} for i = 1, 110 do t[i] = ("x"):rep(1e6) end`, "may keep 96 MiB"},
	} {
		_, err := btlua.Load(mod(c.script, `root = { type = "Wait" }`))
		if err == nil || !strings.HasPrefix(err.Error(), "nodes/t.lua") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %.200v, want %q", name, err, c.want)
		}
		checkMemory(t)
	}
}

func TestLinksDoNotLeadOutOfAMod(t *testing.T) {
	outside, dir := t.TempDir(), t.TempDir()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	check(os.WriteFile(filepath.Join(outside, "secret.lua"), []byte(`return "secret"`), 0o600))
	check(os.CopyFS(dir, fstest.MapFS{
		"lib/own.lua": {Data: []byte(`return "own"`)},
		"nodes/t.lua": {Data: []byte(`assert(require("own") == "own")
			for _, name in ipairs({ "file", "folder.secret", "../../` + filepath.Base(outside) + `/secret", "../nodes/t" }) do
				assert(not pcall(require, name), name)
			end`)},
	}))
	if err := os.Symlink(filepath.Join(outside, "secret.lua"), filepath.Join(dir, "lib", "file.lua")); err != nil {
		t.Skip("cannot make symbolic links here:", err)
	}
	check(os.Symlink(outside, filepath.Join(dir, "lib", "folder")))
	mods, err := btlua.LoadDirs([]string{dir})
	check(err)
	if got := len(mods.Warnings()); got != 2 {
		t.Errorf("want a warning for each link, got %v", mods.Warnings())
	}
}

func TestModsDoNotShareGlobalsOrLibraries(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{
		"a/nodes/a.lua":  {Data: []byte(`secret = 1 bt.shared.x = 1 string.rep = nil math.pi = 3 bt.vec = nil`)},
		"a/lib/tool.lua": {Data: []byte(`return 1`)},
		"b/nodes/b.lua": {Data: []byte(`assert(secret == nil and bt.shared.x == nil and ("x"):rep(2) == "xx" and math.pi > 3.1 and bt.vec)
			assert(not pcall(require, "a:tool"))`)},
	}); err != nil {
		t.Fatal(err)
	}
	if _, err := btlua.LoadDirs([]string{filepath.Join(dir, "a"), filepath.Join(dir, "b")}); err != nil {
		t.Error(err)
	}
}
