package sandbox

import (
	"errors"
	"math"
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"
)

func TestGlobalsAreWrittenOnlyWhileLoading(t *testing.T) {
	f := newFixture(t, Limits{})
	f.run(`a = 1 _G.b = 2 rawset(_G, "c", 3)`)
	for _, body := range []string{`a = 9`, `a = nil`, `new = 9`, `function new() end`, `_G.a = 9`, `rawset(_G, "new", 9)`, `a, b = 9, 9`} {
		if err := f.fail(body); !strings.Contains(err.Message, "use self or bt.shared") {
			t.Errorf("%s: got %v", body, err)
		}
	}
	f.run(`print(a, b, rawget(_G, "c"), new, _G._G == _G, (pcall(setmetatable, _G, {})))`)
	f.wantOutput("1 2 3 nil true false")
}

func TestEnvsAreIsolated(t *testing.T) {
	f := newFixture(t, Limits{})
	meddle := mustCompile(t, "other.lua", `secret = 1 string.upper = nil math.pi = 3 function string.added() end`)
	if _, err := f.vm.NewEnv(EnvOptions{}).Run(meddle); err != nil {
		t.Fatal(err)
	}
	f.env.Set("handle", f.vm.UserData(1, f.vm.Table(0, 0)))
	f.run(`print(secret, ("a"):upper(), string.upper("b"), math.pi > 3, ("").added)
		print(getmetatable(""), getmetatable(handle), (pcall(setmetatable, handle, {})))`)
	f.wantOutput("nil A B true nil|false false false")
}

func TestGlobalsAreAnAllowList(t *testing.T) {
	f := newFixture(t, Limits{})
	f.run(`local names = {} for name in pairs(_G) do names[#names + 1] = name end print(unpack(names))`)
	f.wantOutput("_VERSION assert error getmetatable ipairs next pairs pcall rawequal rawget rawset select setmetatable " +
		"tonumber tostring type unpack xpcall math string table print require _G wait reenter")
}

func TestWithheldGlobalsExplainThemselves(t *testing.T) {
	f := newFixture(t, Limits{})
	f.run(`print(os == nil, type(io), load and 1)`)
	f.wantOutput("true nil nil")
	for body, want := range map[string]string{
		`coroutine.wrap(print)`:                        "coroutine is not available to mods: use bt.wait",
		`return os.time()`:                             "os is not available",
		`loadstring(... or "x")()`:                     "loadstring is not available",
		`local io = io; (function() io.write() end)()`: "io is not available",
	} {
		if err := f.fail(body); !strings.Contains(err.Hint, want) {
			t.Errorf("%s: got %v", body, err)
		}
	}
}

func TestRequire(t *testing.T) {
	f := newFixture(t, Limits{})
	files := map[string]string{"good": `loaded = true return 42`, "bad": "\n\nerror('broken')", "self": `require("self")`}
	f.env = f.vm.NewEnv(EnvOptions{Require: func(name string) (lua.LValue, error) {
		if files[name] == "" {
			return nil, errors.New("no such module")
		}
		return f.env.Run(mustCompile(t, name+".lua", files[name]))
	}})
	if got, err := f.vm.Call(f.callback(`return require("good")`)); got != lua.LNumber(42) {
		t.Errorf("got %v, %v", got, err)
	}
	for name, want := range map[string]string{
		"bad":  "bad.lua:3: broken",
		"none": "test.lua:1: no such module",
		"self": "self.lua:1: stack overflow (callbacks are nested too deeply)",
	} {
		if got := f.fail(`require("` + name + `")`).Error(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestView(t *testing.T) {
	f := newFixture(t, Limits{})
	backing := f.run(`return {"a", "b", k = "c"}`).(*lua.LTable)
	view := f.vm.View(backing, "100% read-only", "tag")
	f.env.Set("v", view)
	f.run(`print(type(v), #v, v[1], v.k, rawget(v, 2), table.concat(v), getmetatable(v), unpack(v))
		for k, x in pairs(v) do print(k, x) end
		for i in ipairs(v) do print(i) end
		print(select(2, pairs(v)) == v, select(2, ipairs(v)) == v, next(v, 2))`)
	f.wantOutput("table 2 a c b ab false a b|1 a|2 b|k c|1|2|true true k c")

	for _, body := range []string{
		`v[1] = 0`, `v.new = 0`, `rawset(v, 1, 0)`, `setmetatable(v, nil)`, `table.insert(v, 0)`, `table.remove(v)`, `table.sort(v)`,
	} {
		if err := f.fail(body); err.Message != "100% read-only" {
			t.Errorf("%s: got %v", body, err)
		}
	}
	if got, tag, ok := ViewOf(view); got != backing || tag != "tag" || !ok {
		t.Errorf("ViewOf = %v, %v, %v", got, tag, ok)
	}
	if _, _, ok := ViewOf(backing); ok {
		t.Error("a plain table passed for a view")
	}
}

func TestToStringShowsNoAddresses(t *testing.T) {
	f := newFixture(t, Limits{})
	f.env.Set("handle", f.vm.UserData(1, nil))
	f.run(`local t = {} print(t, print, handle, t, setmetatable({}, {__tostring = function() return "mine" end}), 0/0)`)
	f.wantOutput("table: #1 function: #2 userdata: #3 table: #1 mine nan")
}

func TestRandomDrawsFromTheHost(t *testing.T) {
	f := newFixture(t, Limits{})
	for draw, want := range map[uint64]string{0: "true 1 -2", math.MaxUint64: "true 6 2", 1 << 63: "true 4 0"} {
		f.vm.Random = func() uint64 { return draw }
		f.run(`print(math.random() < 1, math.random(6), math.random(-2, 2))`)
		f.wantOutput(want)
	}
}
