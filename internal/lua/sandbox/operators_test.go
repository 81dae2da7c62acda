package sandbox

import (
	"fmt"
	"testing"

	lua "github.com/yuin/gopher-lua"
)

func TestShortCutsToFields(t *testing.T) {
	vm, stored := New(Limits{}), lua.LValue(lua.LNumber(1))
	vm.GetField = func(_ *lua.LState, _ *lua.LUserData, name string) lua.LValue {
		if name == "quick" {
			return stored
		}
		return nil
	}
	vm.SetField = func(_ *lua.LState, _ *lua.LUserData, name string, value lua.LValue) bool {
		if name == "quick" {
			stored = value
		}
		return name == "quick"
	}
	slow, meta := vm.Table(0, 0), vm.Table(0, 2)
	FillField(meta, "__index", slow)
	FillField(meta, "__newindex", slow)
	chunk, err := Compile("t.lua", []byte(`
		local name = "quick"
		thing.quick = thing[name] + 1
		thing.slow, thing[1] = thing.quick * 10, 7
		return thing.slow + thing[1]`))
	if err != nil {
		t.Fatal(err)
	}
	env := vm.NewEnv(EnvOptions{})
	env.Set("thing", vm.UserData(nil, meta))
	result, err := env.Run(chunk)
	if got := fmt.Sprint(result, stored, slow.RawGetString("slow"), slow.RawGetString("quick")); err != nil || got != "27 2 20 nil" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestEachOfARunOfLookupsIsCountedAndBlamed(t *testing.T) {
	run := func(lookups string) (int64, *Error) {
		chunk, err := Compile("t.lua", []byte("local t = {} t.t = t\nlocal x = t"+lookups))
		if err != nil {
			t.Fatal(err)
		}
		vm := New(Limits{})
		_, err = vm.NewEnv(EnvOptions{}).Run(chunk)
		return vm.Spent().Instructions, err
	}
	one, _ := run(".t")
	if four, _ := run(".t.t.t.t"); four != one+3 {
		t.Errorf("one lookup costs %d, and four %d", one, four)
	}
	if _, err := run(".t.gap.t"); err == nil || err.Error() != "t.lua:2: attempt to index field 'gap' (a nil value)" {
		t.Errorf("got %v", err)
	}
}
