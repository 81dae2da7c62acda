package sandbox

import (
	"reflect"
	"strings"
	"sync"
	"testing"

	lua "github.com/yuin/gopher-lua"
)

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
