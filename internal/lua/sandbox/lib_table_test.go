package sandbox

import (
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"
)

func TestSortIsStable(t *testing.T) {
	f := newFixture(t, Limits{})
	f.run(`local t = {"bb", "c", "aa", "a", "ab", "b"}
		table.sort(t, function(a, b) return #a < #b end)
		print(unpack(t))`)
	f.wantOutput("c a b bb aa ab")
}

func TestSortKeepsEveryItemWhateverTheComparatorDoes(t *testing.T) {
	for _, body := range []string{
		`return true`, `return a <= b`, `return math.random(2) == 1`, `table.remove(t) return a < b`, `assert(a ~= 40)`,
	} {
		f := newFixture(t, Limits{})
		f.run(`local t = {} for i = 1, 50 do t[i] = i end
			pcall(table.sort, t, function(a, b) ` + body + ` end)
			table.sort(t)
			for i = 1, 50 do assert(t[i] == i) end print(#t)`)
		f.wantOutput("50")
	}
}

func TestTableErrors(t *testing.T) {
	for body, want := range map[string]string{
		`table.sort({1, 2}, function() wait() end)`:  "cannot wait inside",
		`table.sort({1, 2}, wait)`:                   "cannot wait inside",
		`table.foreachi({1}, function() wait() end)`: "cannot wait inside",
		`table.sort({1, "a"})`:                       "attempt to compare string with number",
		`table.sort({{}, {}})`:                       "attempt to compare two table values",
		`table.concat({1, 2, 3}, ("x"):rep(6e5))`:    "string is too long",
	} {
		if err := newFixture(t, Limits{}).fail(body); err.Line != 1 || !strings.Contains(err.Message, want) {
			t.Errorf("%s: got %v", body, err)
		}
	}
}

func TestTableFunctionsRespectViews(t *testing.T) {
	f := newFixture(t, Limits{})
	f.env.Set("v", f.vm.View(f.run(`return {3, 1, 2}`).(*lua.LTable), "read-only", nil))
	f.run(`print(table.concat(v), table.maxn(v), table.getn(v), #v, table.foreach(v, math.max), table.foreachi(v, math.min))`)
	f.wantOutput("312 3 3 3 3 1")
	for _, body := range []string{`table.insert(v, 1)`, `table.remove(v)`, `table.sort(v)`} {
		if err := f.fail(body); err.Message != "read-only" {
			t.Errorf("%s: got %v", body, err)
		}
	}
}
