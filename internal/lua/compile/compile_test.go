package compile

import (
	"fmt"
	"strings"
	"testing"
)

func TestSyntaxErrorsKeepTheirPlaceWithAnyLineEnding(t *testing.T) {
	for _, ending := range []string{"\n", "\r\n", "\r"} {
		source := strings.ReplaceAll("\xef\xbb\xbfs = [[\n]] -- é\nif 'é' != s then end\n", "\n", ending)
		if _, err := Source("a.lua", []byte(source), Intrinsics{ConcatIntrinsic: {}, PackIntrinsic: {}}); err == nil || err.Line != 3 || err.Column != 8 {
			t.Errorf("with %q: got %#v, want 3:8", ending, err)
		}
	}
}

// Source must explain, and Usage survey, whatever it is given.
func FuzzDiagnosis(f *testing.F) {
	for _, seed := range []string{"if x = 1 then else if y then end", "f(function() t = { [1] = 'a” })", "--[[", "x = 1e+ // 2", "bt.a.b = c"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		chunk, err := Source("a.lua", []byte(source), Intrinsics{ConcatIntrinsic: {}, PackIntrinsic: {}})
		if err == nil {
			chunk.Usage([]byte(source))
		} else if err.Line < 1 || err.Cause.Error() == "" {
			t.Errorf("got %#v", err)
		}
	})
}

func TestCompileErrors(t *testing.T) {
	var constants strings.Builder
	for i := range 30000 {
		fmt.Fprintf(&constants, "%d,", i)
	}
	long := strings.Repeat("x=y ", maxJump/2+1)
	for _, c := range []struct {
		source       string
		line, column int
		message      string
	}{
		{"x = 1\nlocal y = then", 2, 11, "syntax error near 'then'"},
		{"if x then\n  f()\n\n", 1, 1, "the 'if' on line 1 is never closed"},
		{"#!/bin/lua\nx = 1e+", 2, 5, "malformed number"},
		{"\nbreak", 2, 1, "no loop to break"},
		{"\ngoto done", 2, 1, "no goto"},
		{strings.Repeat(" ", maxSourceBytes+1), 1, 0, "too large"},
		{"x = " + strings.Repeat("{", 20000) + strings.Repeat("}", 20000), 1, 0, "nested more than 1000"},
		{"x = y" + strings.Repeat("+y", 20000), 1, 0, "nested more than 1000"},
		{"x = y" + strings.Repeat("..y", 20000), 1, 0, "at most 200 at once"},
		{"\nfunction f()" + strings.Repeat(" local a", 201) + " end", 2, 0, "at most 200 at once"},
		{"\nf(" + strings.Repeat("function() end, ", 300) + "function() end)", 2, 0, "at most 200 at once"},
		{"\nfor i = 1, 2 do " + long + "end", 2, 0, "too much code in one loop"},
		{"\nrepeat " + long + "until x", 2, 0, "too much code in one loop"},
		{"\nfor k in f do " + long + "end", 1, 0, "too much code in one loop"},
		{"\nlocal a; x = {" + strings.Repeat("a or a,", 33000) + "}", 2, 0, "too many conditions and loops"},
		{strings.Repeat("function f() end ", maxFunctions+1), 1, 0, "functions in one file"},
		{"x = {" + constants.String() + "}", 1, 0, "too many different constants"},
		{"x = {" + strings.Repeat("7,", 511*50) + "f()}", 1, 0, "in parentheses"},
	} {
		_, err := Source("a.lua", []byte(c.source), Intrinsics{ConcatIntrinsic: {}, PackIntrinsic: {}})
		if err == nil || err.Line != c.line || err.Column != c.column || !strings.Contains(err.Cause.Error(), c.message) {
			t.Errorf("%.30q: got %#v, want %d:%d %q", c.source, err, c.line, c.column, c.message)
		}
	}
}
