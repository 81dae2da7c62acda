package sandbox

import (
	"slices"
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"
)

func TestLocalsAreThoseInScope(t *testing.T) {
	for source, want := range map[string][]string{
		`local a = 1 do local b = 2 look() end look() local c = 3 look()`:                        {"a=1 b=2", "a=1", "a=1 c=3"},
		`for i = 5, 5 do local x = i * 2 look() end look()`:                                      {"i=5 x=10", ""},
		`for k, v in ipairs({7}) do look() end local z = look()`:                                 {"k=1 v=7", ""},
		`local a = 1 if a == 2 then local b = 2 else local c = 3 look() end look()`:              {"a=1 c=3", "a=1"},
		`local a = 1 local a = 2 do local a = 3 look() end look()`:                               {"a=3", "a=2"},
		`repeat local done = true until look() or done look()`:                                   {"done=true", ""},
		`local n = 0 while n < 1 do local m = 4 n, m = 1, look() end look()`:                     {"n=0 m=4", "n=1"},
		`(function(p, ...) local q = 2 look() end)(1, 9)`:                                        {"p=1 q=2"},
		`t = {} function t.f(self, p) for i = 1, 1 do local g = 8 look() break end end t.f(1,2)`: {"self=1 p=2 i=1 g=8"},
		`do local a = 1 f = function() local b = a look() end end f() look()`:                    {"b=1", ""},
	} {
		var got []string
		env := New(Limits{}).NewEnv(EnvOptions{})
		env.Set("look", goFunction(func(L *lua.LState) int {
			var words []string
			for _, v := range stateOf(L).currentFrame.Parent.locals(stateOf(L).reg) {
				words = append(words, v.Name+"="+v.Value.String())
			}
			got = append(got, strings.Join(words, " "))
			return 0
		}))
		chunk, err := Compile("a.lua", []byte(source))
		if err == nil {
			_, err = env.Run(chunk)
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q and %v, want %q", source, got, err, want)
		}
	}
}
