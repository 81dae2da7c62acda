package calls_test

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/btlua/btlua"
)

var module = btlua.Module("game", map[string]any{
	"FIRE": 3, "SIZES": map[string]any{"big": 9}, "UP": btlua.Vec{Z: 1},
	"damage": func(w *game, n float64) (float64, error) {
		if n < 0 {
			return 0, errors.New("no healing")
		}
		w.damage += n
		return w.damage, nil
	},
	"who": func(prefix string, c *btlua.Context, more ...string) string {
		return prefix + c.Node().TypeName + strings.Join(more, "")
	},
	"crash": func() { panic("oops") },
	"ask":   func(*btlua.Call, *game, btlua.Vec) {},
})

func TestFunctionsAndConstants(t *testing.T) {
	for body, want := range map[string][]string{
		`print(FIRE, game.SIZES.big, game.UP.z) return true`: {"3\t9\t1", "succeeded"},
		`game.damage(2) print(game.damage(3)) return true`:   {"5", "succeeded"},
		`print(game.who("<", ">", "!")) return true`:         {"<T>!", "succeeded"},
		`game.damage(-1)`:    {"go-error: *game.damage: no healing", "failed"},
		`game.damage("x")`:   {"bad-argument: *bad argument #1 to game.damage", "failed"},
		`game.damage(1, 2)`:  {"bad-argument: *(1 expected, got 2)", "failed"},
		`game:damage(1)`:     {"bad-call: *no method", "failed"},
		`game.crash()`:       {"go-panic: *oops", "failed"},
		`game.FIRE = 1`:      {"read-only: *module", "failed"},
		`game.SIZES.big = 1`: {"read-only: *", "failed"},
		`table.sort({1, 2}, function() game.ask(game.UP) end)`: {"cannot-wait: *", "failed"},
	} {
		t.Run(body, func(t *testing.T) { start(t, files("local FIRE = game.FIRE\n"+task(body)), module).step(want...) })
	}
}

func TestAFunctionThatNeedsAnotherWorld(t *testing.T) {
	r := &rig{t: t}
	options := r.options()
	options.World = nil
	r.Host = must(must(btlua.Load(files(task("game.damage(1)")), module)).NewHost(options))
	must(r.Spawn("main", nil, nil))
	r.step("no-world: *game.damage needs the game's world", "failed")
}

func TestFaultsAtLoad(t *testing.T) {
	one := func(member any) btlua.Option { return btlua.Module("m", map[string]any{"x": member}) }
	for _, c := range []struct {
		option    btlua.Option
		lua, want string
	}{
		{option: btlua.Module("math", nil), want: "a global of that name"},
		{option: btlua.Module("world", nil), want: "a global of that name"},
		{option: btlua.Module("game", nil), want: "two modules"},
		{option: btlua.Module("end", nil), want: "no name in Lua"},
		{option: btlua.Module("m", map[string]any{"a b": 1}), want: "no name in Lua"},
		{option: one(nil), want: "it is nil"},
		{option: one(&game{}), want: "plain data"},
		{option: one(&struct{ ID btlua.ActorID }{1}), want: "plain data"},
		{option: one(make(chan int)), want: "chan int"},
		{option: one(func(chan int) {}), want: "parameter 1"},
		{option: one(func() func() { return nil }), want: "result 1"},
		{option: one(func(context.Context) {}), want: "context.Context"},
		{option: one(func(_, _ *btlua.Call) {}), want: "one *btlua.Call"},
		{option: one(func(*btlua.Call) int { return 0 }), want: "only an error"},
		{option: one(1), lua: "game.damage(1)", want: "not while the mod loads"},
		{option: one(1), lua: "\ngame = {}", want: "t.lua:2"},
	} {
		if _, err := btlua.Load(files(c.lua+"\n"+task("")), module, c.option); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
	warnings := must(btlua.Load(files(task("return game.damgae(game.FIRE)")), module)).Warnings()
	if len(warnings) != 1 || warnings[0].Line != 3 || !strings.Contains(warnings[0].Hint, `"damage"`) {
		t.Errorf("the warnings are %v", warnings)
	}
}

func TestAModuleIsHeldInState(t *testing.T) {
	lua := "local early = game.damage\n" + task(`self.m, self.f, self.t = game, game.damage, game.SIZES
		bt.wait_message("go")
		print(self.m == game, self.f == game.damage, early == self.f, self.t == game.SIZES, self.f(game.FIRE)) return true`)
	r := start(t, files(lua), module)
	r.step()
	r.reload(map[string]string{"nodes/t.lua": lua + "local edited = 1"})
	r.restore()
	r.ok(r.Send(r.agent, "go", nil))
	r.step("true\ttrue\ttrue\ttrue\t3", "succeeded")
}

func TestAConditionOnAConstantIsCached(t *testing.T) {
	turns := func(condition string) int64 {
		fsys := files(task("") + "local D = bt.decorator('D')\nfunction D:PerformConditionCheck() return " + condition + " end")
		fsys["trees/main.toml"].Data = []byte(`root = { type = "T", decorators = [{ type = "D", aborts = "self" }] }`)
		r := start(t, fsys, module)
		for range 5 {
			r.Step()
		}
		before := btlua.Backend{}.Work(r.Host.Host)
		r.Step()
		return btlua.Backend{}.Work(r.Host.Host) - before
	}
	if cached, polled := turns("game.FIRE < game.SIZES.big"), turns("game.damage(1) > 0"); cached != 0 || polled == 0 {
		t.Errorf("a frame's work is %d with a constant, and %d with a function", cached, polled)
	}
}

func TestTheDescriptionLeavesOutWhatIsSupplied(t *testing.T) {
	m := btlua.Backend{}.Scripts(must(btlua.Load(files(task("")), module))).Modules()[0]
	ask, damage, number := m.Functions[0], m.Functions[2], []reflect.Type{reflect.TypeFor[float64]()}
	if !ask.Waits || len(ask.Params) != 1 || !reflect.DeepEqual(damage.Params, number) || !reflect.DeepEqual(damage.Results, number) {
		t.Errorf("ask is %+v, and damage %+v", ask, damage)
	}
}
