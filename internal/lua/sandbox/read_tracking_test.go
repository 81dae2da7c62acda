package sandbox

import (
	"testing"

	lua "github.com/yuin/gopher-lua"
)

func TestOnlyReadsFirst(t *testing.T) {
	for body, want := range map[string]bool{
		``: true, `return x.y`: true, `x.y = self.a + self[x]`: true, `return self.a.b == 1 and #self.c`: true,
		`if self.n % 2 == 1 then print(self.a, x) end`: true,
		`return self`: false, `return 1, self`: false, `self.a = 1`: false, `self[x] = 1`: false, `x.a = self`: false,
		`x[self] = 1`: false, `return x[self]`: false, `self:m()`: false, `print(self)`: false, `self()`: false,
		`local a, b, c = x, self, x return b`: false, `return function() return self.a end`: false,
		`return { self }`: false, `return { a = self }`: false, `return self == x`: false, `return x < self`: false,
		`return x + self`: false, `return x % self`: false, `return -self`: false, `return #self`: false,
		`return "a" .. self`: false, `return self or x`: false, `return x and self`: false, `up = self`: false,
		`g = self`: false, `for _ in x, self do end`: false, `for _ in self do end`: false,
	} {
		chunk, err := Compile("t.lua", []byte("local up return function(self, x) "+body+" end"))
		if err != nil {
			t.Fatal(err)
		}
		fn, _ := New(Limits{}).NewEnv(EnvOptions{}).Run(chunk)
		if got := OnlyReadsFirst(fn.(*lua.LFunction)); got != want {
			t.Errorf("%s: got %v", body, got)
		}
	}
}
