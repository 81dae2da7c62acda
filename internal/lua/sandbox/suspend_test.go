package sandbox

import (
	"runtime"
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"
)

func TestSuspendAndResume(t *testing.T) {
	// The nth wait returns n. The callback's result is printed last.
	for name, c := range map[string]struct{ body, want string }{
		"statement":       {`wait() print("after") return "done"`, "after|done"},
		"missing results": {`local a, b, c = wait() print(a, b, c)`, "1 nil nil|nil"},
		"open results":    {`print("x", wait()) return #{wait(), wait()}`, "x 1|2"},
		"bottom tail":     {`return wait()`, "1"},
		"inner tail":      {`local function f() return wait() end local a, b = f() return a + f(), b`, "3"},
		"deep":            {`local function f(n) if n == 0 then return wait() end return 1 + f(n - 1) end return f(500)`, "501"},
		"loops":           {`local s = "" for _, v in ipairs{"a", "b"} do for i = 1, 2 do s = s .. v .. wait() end end return s`, "a1a2b3b4"},
		"pcall":           {`print(pcall(function(a) return a, wait() end, "a")) print(pcall(wait))`, "true a 1|true 2|nil"},
		"tail pcall":      {`return pcall(wait)`, "true"},
		"error after":     {`print(pcall(function() print(pcall(function() error(wait(), 0) end)) error(wait(), 0) end))`, "false 1|false 2|nil"},
		"xpcall":          {`print(xpcall(function() error(wait(), 0) end, function(e) return e + wait() end))`, "false 3|nil"},
		"varargs":         {`local function f(...) wait() return ... end print(f(1, nil, 3))`, "1 nil 3|nil"},
		"upvalue":         {`local n = 0 local function up() n = n + 1 end up() wait() up() n = n + 1 wait() up() return n`, "4"},
		"after a refusal": {`pcall(function() for _ in wait do end end) return wait()`, "1"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, Limits{})
			other := f.callback(`local a, b, c, d = {}, {}, {}, {} pcall(error)`)
			result, s, err := f.vm.Start(f.callback(c.body))
			for n := 1; s != nil; n++ {
				if _, err := f.vm.Call(other); err != nil { // reuses the thread
					t.Fatal(err)
				}
				result, s, err = f.vm.Resume(s, lua.LNumber(n))
			}
			if err != nil {
				t.Fatal(err)
			}
			f.printed = append(f.printed, result.String())
			f.wantOutput(c.want)
		})
	}
}

func TestSuspendIsRefused(t *testing.T) {
	for body, want := range map[string]string{
		`return setmetatable({}, {__index = function() wait() end}).x`:            "inside a metamethod",
		`return setmetatable({}, {__concat = function() return wait() end}) .. 1`: "inside a metamethod",
		`for _ in function() wait() end do end`:                                   "a for iterator",
		`table.sort({1, 2}, function() wait() end)`:                               "sort comparator",
		`error(reenter(function() wait() end), 0)`:                                "must finish at once",
	} {
		err := newFixture(t, Limits{}).fail(body)
		if err.Line != 1 || !strings.HasPrefix(err.Message, "cannot wait") || !strings.Contains(err.Message, want) {
			t.Errorf("%s: got %v", body, err)
		}
	}
}

func TestClosuresShareVariablesWithASuspendedCall(t *testing.T) {
	f := newFixture(t, Limits{})
	f.run(`shared = {}`)
	_, s, _ := f.vm.Start(f.callback(`
		local n = 1
		function shared.bump() n = n + 1 return n end
		wait() print(n) n = 10 wait() print("never")`))
	bump := f.callback(`print(shared.bump())`)

	_, _ = f.vm.Call(bump)
	_, next, _ := f.vm.Resume(s, nil)
	s.Drop() // spent, so this must not touch the call
	_, _ = f.vm.Call(bump)
	next.Drop()
	_, _ = f.vm.Call(bump)
	f.wantOutput("2|2|11|12")

	for _, spent := range []*Suspended{s, next, nil} {
		if _, _, err := f.vm.Resume(spent, nil); err == nil {
			t.Error("resumed a call that was not waiting")
		}
	}
}

func TestResumeFromAnotherCall(t *testing.T) {
	f := newFixture(t, Limits{})
	_, s, _ := f.vm.Start(f.callback(`local a = 20 return a + wait()`))
	f.env.Set("wake", f.vm.Function(func(L *lua.LState) int {
		result, _, _ := f.vm.Resume(s, L.Get(1))
		L.Push(result)
		return 1
	}))
	f.run(`local b = "mine" print(wake(1), b)`)
	f.wantOutput("21 mine")
}

func TestEachResumeHasAFreshBudget(t *testing.T) {
	f := newFixture(t, Limits{Instructions: 1000})
	_, s, err := f.vm.Start(f.callback(`for i = 1, 10 do for j = 1, 800 do end wait() end`))
	for s != nil {
		_, s, err = f.vm.Resume(s, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestSuspendedCallsAreSmall(t *testing.T) {
	f := newFixture(t, Limits{})
	fn := f.callback(`local a, b = 1, 2 pcall(function() wait() return a + b end)`)
	calls := make([]*Suspended, 1000)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for i := range calls {
		_, calls[i], _ = f.vm.Start(fn)
	}
	runtime.ReadMemStats(&after)
	size := (after.TotalAlloc - before.TotalAlloc) / uint64(len(calls))
	t.Logf("%d bytes each", size)
	if size > 2000 {
		t.Errorf("a suspended call takes %d bytes", size)
	}
}
