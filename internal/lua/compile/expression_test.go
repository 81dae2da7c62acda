package compile

import (
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host/diag"
)

func FuzzExpression(f *testing.F) {
	for _, text := range []string{
		"hunger > 60 and not night", "a.b:c(d, { e = f, [g] = 'h\\n' })", "a --[[ b ]] .. [==[\nc]==] -- d", "a\r\n(b)", "a) end (function(",
		"1 .. 2 == -0x10", "a != b", "é", "", "'a' == b", "a ::b:: goto", "\x00",
	} {
		f.Add(text)
	}
	intrinsics := Intrinsics{ConcatIntrinsic: &lua.LFunction{IsG: true}}
	f.Fuzz(func(t *testing.T, text string) {
		e, err := ParseExpression(text)
		if err != nil {
			if err.Offset < 0 || err.Offset > len(text) || err.Cause.Text == "" || err.Cause.Code == "" {
				t.Fatalf("%+v", err)
			}
			return
		}
		for _, name := range e.Names {
			if !strings.HasPrefix(text[name.Offset:], name.Text) {
				t.Fatalf("%+v is not there", name)
			}
		}
		// Token by token, it must make the code that its text makes.
		place := func(offset int) diag.Pos { return diag.Pos{File: "f", Line: 1 + offset/4} }
		got, failed := e.Function("", func(name string) string { return name }, place, intrinsics)
		want, failedToo := Source("f", []byte("return function() return ("+text+"\n) end"), intrinsics)
		if (failed == nil) != (failedToo == nil) {
			t.Fatalf("%v, but its text gives %v", failed, failedToo)
		}
		if failed == nil && (len(got.Proto.FunctionPrototypes) > 0 || InfoOf(got.Proto).Code != InfoOf(want.Proto.FunctionPrototypes[0]).Code) {
			t.Fatal("its code is not that of its text")
		}
	})
}
