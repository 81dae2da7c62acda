package sandbox

import (
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"

	lua "github.com/yuin/gopher-lua"
)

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
		{"x = {" + items(511*50) + "f()}", 1, 0, "in parentheses"},
	} {
		_, err := Compile("a.lua", []byte(c.source))
		if err == nil || err.File != "a.lua" || err.Line != c.line || err.Column != c.column || !strings.Contains(err.Message, c.message) {
			t.Errorf("%.30q: got %#v, want %d:%d %q", c.source, err, c.line, c.column, c.message)
		}
	}
}

func TestLongConstructorsWorkAsOperands(t *testing.T) {
	list := "{" + strings.Repeat("7,", 511*50+1) + "}"
	for _, source := range []string{
		"return #" + list,
		"return #({ data = " + list + ", more = 1 }).data",
		"return (function() if " + list + " then return 25551 end end)()",
		"return #(" + list + " or 1)",
	} {
		got, err := New(Limits{}).NewEnv(EnvOptions{}).Run(mustCompile(t, "a.lua", source))
		if err != nil || got != lua.LNumber(25551) {
			t.Errorf("%.30q: got %v, %v", source, got, err)
		}
	}
}

func TestPreambleKeepsLineNumbers(t *testing.T) {
	f := newFixture(t, Limits{})
	f.run("\xef\xbb\xbf#!/usr/bin/lua\r\n\r\nprint(pcall(function() error('x') end))")
	f.wantOutput("false test.lua:3: x")
	f.run("#!only")
	f.run("")
}

func TestChunksAreSharedBetweenGoroutines(t *testing.T) {
	chunk := mustCompile(t, "a.lua", `
		string.own = ""
		for i = 1, 3 do string.own = string.own .. select(2, pcall(error, tostring({}):upper(), 0)) end
		return string.own`)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			got, err := New(Limits{}).NewEnv(EnvOptions{}).Run(chunk)
			if err != nil || got != lua.LString("TABLE: #1TABLE: #2TABLE: #3") {
				t.Errorf("got %v, %v", got, err)
			}
		})
	}
	group.Wait()
}

func TestLayoutCheck(t *testing.T) {
	if errLayout != nil {
		t.Fatal(errLayout)
	}
	type ours struct{ Pc, Base int }
	type swapped struct{ Base, Pc int }
	if sameLayout(reflect.TypeFor[*ours](), reflect.TypeFor[*swapped](), 1) {
		t.Error("fields that changed places went unnoticed")
	}
}

func FuzzCompileAndRun(f *testing.F) {
	for _, c := range languageCases {
		if len(c.source) < 1000 {
			f.Add(c.source)
		}
	}
	f.Fuzz(func(t *testing.T, source string) {
		chunk, err := Compile("test.lua", []byte(source))
		if err == nil {
			_, err = newFixture(t, Limits{LoadInstructions: 20000}).env.Run(chunk)
		}
		if err != nil && (err.File != "test.lua" || strings.HasPrefix(err.Message, "cannot compile")) {
			t.Errorf("got %#v", err)
		}
	})
}
