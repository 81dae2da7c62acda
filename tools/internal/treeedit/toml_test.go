package treeedit

import (
	"strings"
	"testing"

	"github.com/btlua/btlua/internal/ast"
)

func TestTablesAreEditedInEveryForm(t *testing.T) {
	one := ast.Literal{Data: 1.0}
	rename := func(f *TOML) { f.Reword([]Rewording{{At: Address{"b", "k"}, Name: true, To: "new"}}) }
	set := func(at ...any) func(*TOML) { return func(f *TOML) { f.Set(at, one) } }
	for _, c := range []struct {
		from string
		edit func(*TOML)
		want string
	}{
		{"[b]\nk  = 1 # k\nkk = 'k'\n", rename, "[b]\nnew  = 1 # k\nkk = 'k'\n"},
		{"b = { 'k' = 1, j.k = 2 }", rename, "b = { new = 1, j.k = 2 }"},
		{"b = { k.x = 1, k . k = 2 }", rename, "b = { new.x = 1, new . k = 2 }"},
		{"b.k.x = 1\n  b.\"k\".y = { k = 1 }\n", rename, "b.new.x = 1\n  b.new.y = { k = 1 }\n"},
		{"[ b.k ]\r\nx = 1\r\n[[b.k.k]]\r\n[[b.k.k]]\r\n", rename, "[ b.new ]\r\nx = 1\r\n[[b.new.k]]\r\n[[b.new.k]]\r\n"},
		{"[[a]]\n[a.k]\nx = 'x'\n", func(f *TOML) {
			f.Reword([]Rewording{{At: Address{"a", 0, "k"}, Name: true, To: "a b"}, {At: Address{"a", 0, "k", "x"}, To: "y"}})
		}, "[[a]]\n[a.\"a b\"]\nx = 'y'\n"},
		{"a = ['x']", func(f *TOML) { f.Reword([]Rewording{{At: Address{"a", 0}, To: "it's"}}) }, `a = ["it's"]`},
		{"", set("b", "k"), "[b]\nk = 1\n"},
		{"r = 2", set("b", "k"), "r = 2\n\n[b]\nk = 1\n"},
		{"r = 2\n\n# n\n[n]\n", set("b", "k"), "r = 2\n\n[b]\nk = 1\n\n# n\n[n]\n"},
		{"[b.j]\nx = 2\n", set("b", "k"), "[b]\nk = 1\n\n[b.j]\nx = 2\n"},
		{"b = {}\n", set("b", "k"), "b = { k = 1 }\n"},
		{"# title\n\n[n]\n", set("k"), "# title\n\nk = 1\n\n[n]\n"},
		{"# title\nr = 2\n", func(f *TOML) { f.Append(Address{"l"}, one); f.Append(Address{"l"}, one) }, "# title\nl = [1, 1]\nr = 2\n"},
		{"l = [1, 2]\n[b.k]\nx = 1\n", func(f *TOML) { f.Delete(Address{"l", 0}); f.Delete(Address{"b", "k"}) }, "l = [2]\n"},
	} {
		f := EditTOML("f.toml", []byte(c.from))
		c.edit(f)
		if got, err := f.Bytes(); err != nil || string(got) != c.want {
			t.Errorf("%q gave %q (%v), want %q", c.from, got, err, c.want)
		}
	}
}

func TestAnEditOfTablesThatCannotBeMadeIsRefused(t *testing.T) {
	for from, cause := range map[string]string{"b = 1": "not a table", "b = [": "f.toml:1", "b = { k = 1, j = 2 }": `has "j" already`} {
		f := EditTOML("f.toml", []byte(from))
		f.Set(Address{"b", "k"}, ast.Literal{Data: true})
		f.Reword([]Rewording{{At: Address{"b", "k"}, Name: true, To: "j"}})
		if _, err := f.Bytes(); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gave %v, want %q", from, err, cause)
		}
	}
}

func TestValuesAreWrittenAsTOML10(t *testing.T) {
	value, err := ParseValue("{\n a = [1.5, -inf, 1e300,],\n 'b c' = \"\\e\",\n}")
	if got, want := Format(value), `{ a = [1.5, -inf, 1e+300], "b c" = "\u001B" }`; err != nil || got != want {
		t.Errorf("got %s (%v), want %s", got, err, want)
	}
}
