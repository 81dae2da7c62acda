package sandbox

import (
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"
)

// fixture is a VM with one Env, whose scripts are all named test.lua. It defines two globals:
// wait suspends, and reenter(f) calls f through VM.Call and returns its result or its error's text.
type fixture struct {
	testing.TB
	vm      *VM
	env     *Env
	printed []string
}

func newFixture(tb testing.TB, limits Limits) *fixture {
	f := &fixture{TB: tb, vm: New(limits)}
	f.env = f.vm.NewEnv(EnvOptions{Print: func(text string) { f.printed = append(f.printed, text) }})
	f.env.Set("wait", f.vm.Function(f.vm.Suspend))
	f.env.Set("reenter", f.vm.Function(func(L *lua.LState) int {
		result, err := f.vm.Call(L.CheckFunction(1))
		if err != nil {
			result = lua.LString(err.Error())
		}
		L.Push(result)
		return 1
	}))
	return f
}

func mustCompile(tb testing.TB, name, source string) *Chunk {
	tb.Helper()
	chunk, err := Compile(name, []byte(source))
	if err != nil {
		tb.Fatalf("Compile: %v", err)
	}
	return chunk
}

// run runs a file that must succeed.
func (f *fixture) run(source string) lua.LValue {
	f.Helper()
	result, err := f.env.Run(mustCompile(f, "test.lua", source))
	if err != nil {
		f.Fatalf("Run: %v", err)
	}
	return result
}

// callback compiles the body of a function, keeping its line numbers.
func (f *fixture) callback(body string) *lua.LFunction {
	f.Helper()
	return f.run("return function(...) " + body + "\nend").(*lua.LFunction)
}

// fail calls a function body that must fail.
func (f *fixture) fail(body string) *Error {
	f.Helper()
	_, _, err := f.vm.Start(f.callback(body))
	if err == nil {
		f.Fatalf("no error from: %s", body)
	}
	return err
}

// output returns what was printed since it was last called: values apart by spaces, lines by "|".
func (f *fixture) output() string {
	text := strings.ReplaceAll(strings.Join(f.printed, "|"), "\t", " ")
	f.printed = nil
	return text
}

func (f *fixture) wantOutput(want string) {
	f.Helper()
	if got := f.output(); got != want {
		f.Errorf("printed %q, want %q", got, want)
	}
}
