package btlua_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/host/world"
)

type stats struct {
	Power  int `btlua:"power"`
	Hidden int
}

type point struct {
	X int `btlua:"x"`
}

type badge struct {
	Rank string `btlua:"rank"`
}

type unit struct {
	badge
	ID     btlua.ActorID
	Flag   bool           `btlua:"flag"`
	Small  int8           `btlua:"small"`
	Count  uint           `btlua:"count"`
	Ratio  float32        `btlua:"ratio"`
	Home   btlua.Vec      `btlua:"home"`
	Boss   btlua.ActorID  `btlua:"boss"`
	Friend *unit          `btlua:"friend"`
	Words  []string       `btlua:"words"`
	Pair   [2]int         `btlua:"pair"`
	Purse  map[string]int `btlua:"purse"`
	Spot   point          `btlua:"spot"`
	Route  []point        `btlua:"route"`
	Stats  stats          `btlua:"stats"`
	Gear   *stats         `btlua:"gear"`
	Any    any            `btlua:"any"`
	Raw    btlua.Value    `btlua:"raw"`
	Level  int            `btlua:"level,readonly"`
	Born   stats          `btlua:"born,readonly"`
	Vault  *point         `btlua:"vault"` // of a type that is not exposed
	Secret string
}

func (u *unit) Sum(first int, more ...int) (sum, count int) {
	for _, n := range more {
		first += n
	}
	return first, len(more) + 1
}

func (u *unit) Pay(price int) (string, error) {
	if price > 10 {
		return "", errors.New("too dear")
	}
	return "paid", nil
}

func (u *unit) Crash()                                 { panic("out of cheese") }
func (u *unit) Greet(other *unit) string               { return "hello " + other.Rank }
func (u *unit) Caller(c btlua.Context, n int) int      { return c.Agent().ID() + n }
func (u *unit) CallerAt(n int, c *btlua.Context) int64 { return c.Host().Frame() + int64(n) }
func (u *unit) Unlisted()                              {}

// realm is a world in which an actor may have no unit.
type realm struct {
	Weather string `btlua:"weather"`
	units   map[btlua.ActorID]*unit
}

func (r *realm) Actor(id btlua.ActorID) (world.Actor, bool) {
	_, exists := r.units[id]
	return world.Actor{Name: fmt.Sprint("unit", id)}, exists
}

func (r *realm) Object(id btlua.ActorID) any       { return r.units[id] }
func (r *realm) Get(id btlua.ActorID) *unit        { return r.units[id] }
func (r *realm) Numbered(id int) (_ btlua.ActorID) { return btlua.ActorID(id) }

// Recycle gives a unit's memory to a new actor, as a game with a pool does.
func (r *realm) Recycle(u *unit) {
	delete(r.units, u.ID)
	*u = unit{ID: u.ID + 100, badge: badge{"recruit"}}
	r.units[u.ID] = u
}

// script runs code from line 2 of a task whose pawn is me, and returns what it
// printed and raised.
func script(t *testing.T, me *unit, code string) string {
	t.Helper()
	mods, err := btlua.Load(fstest.MapFS{
		"trees/main.toml": {Data: []byte(`root = { type = "Try" }`)},
		"nodes/try.lua": {Data: []byte(`local Try = bt.task("Try") function Try:ReceiveExecuteAI(agent, me) local other = world:Numbered(2)` +
			"\n" + code + "\nend")},
	}, btlua.Expose[*unit]("Sum", "Pay", "Crash", "Greet", "Caller", "CallerAt"), btlua.Expose[*stats](),
		btlua.Expose[*realm]("Get", "Numbered", "Recycle"))
	if err != nil {
		t.Fatal(err)
	}
	me.ID = 1
	var lines []string
	h := must(mods.NewHost(btlua.Options{
		World: &realm{Weather: "fog", units: map[btlua.ActorID]*unit{1: me, 2: {ID: 2, badge: badge{"cook"}}, 3: nil}},
		Trace: func(e *trace.Event) {
			if e.Text != "" {
				lines = append(lines, strings.ReplaceAll(e.Words(), "\t", " "))
			}
		},
	}))
	must(h.Spawn("main", me, nil))
	h.Step()
	return strings.Join(lines, "\n")
}

func filledUnit() *unit {
	return &unit{
		badge: badge{"scout"}, Flag: true, Small: -8, Count: 9, Ratio: 0.5, Home: btlua.Vec{X: 1, Y: 2, Z: 3}, Boss: 2,
		Friend: &unit{ID: 2, badge: badge{"cook"}}, Words: []string{"b", "a"}, Pair: [2]int{4, 5}, Purse: map[string]int{"gold": 6},
		Spot: point{7}, Route: []point{{1}, {2}}, Stats: stats{Power: 3}, Gear: &stats{Power: 4},
		Any: map[string]any{"who": &unit{ID: 2, badge: badge{"cook"}}, "path": []any{btlua.Vec{X: 1}, 2.0, "end", true}},
	}
}

func TestScriptsReadEveryKindOfField(t *testing.T) {
	got := script(t, filledUnit(), `
		print(me.rank, me.flag, me.small, me.count, me.ratio, me.home.z, me.boss == other, me.friend == other)
		print(#me.words, me.words[1], me.pair[2], me.purse.gold, me.spot.x, me.route[2].x, me.stats.power, me.gear.power)
		print(me.any.who.rank, me.any.path[1].x, me.raw, me.vault, me.gear == me.gear, me.gear == me.stats, world.weather)`)
	want := "scout true -8 9 0.5 3 true true\n2 b 5 6 7 2 3 4\ncook 1 nil nil true false fog"
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestScriptsWriteEveryKindOfField(t *testing.T) {
	got, want := &unit{Gear: &stats{}}, filledUnit()
	printed := script(t, got, `
		me.rank, me.flag, me.small, me.count, me.ratio, me.home = "scout", true, -8, 9, 0.5, bt.vec(1, 2, 3)
		me.boss, me.friend, me.words, me.pair, me.purse = other, other, { "b", "a" }, { 4, 5 }, { gold = 6 }
		me.spot, me.route, me.stats.power, me.gear.power = { x = 7 }, { { x = 1 }, { x = 2 } }, 3, 4
		me.any = { who = other, path = { bt.vec(1, 0), 2, "end", true } }
		me.raw = "as is"
		world.weather = me.raw
		me.raw = nil
		print(world.weather)`)
	if want.ID = 1; printed != "as is" || !reflect.DeepEqual(got, want) {
		t.Errorf("printed %q\ngot  %+v\nwant %+v", printed, got, want)
	}
}

func TestBridgeCalls(t *testing.T) {
	for code, want := range map[string]string{
		`print(me:Sum(1))`:                                             "1 1",
		`print(me:Sum(1, 2, 3))`:                                       "6 3",
		`print(me:Pay(1))`:                                             "paid",
		`print(me:Greet(other), world:Get(other).rank)`:                "hello cook cook",
		`print(world:Get(nil))`:                                        "nil",
		`print(me:Caller(10), me:CallerAt(20))`:                        "11 21",
		`print((pcall(me.Crash, me)), me.rank)`:                        "false scout",
		`me.words, me.purse = {}, {} print(#me.words)`:                 "0",
		`me.friend, me.boss = nil print(me.friend, me.boss)`:           "nil nil",
		`me.any = 1/0 print(me.any) me.any = {} print(#me.any)`:        "inf\n0",
		`print(getmetatable(me), getmetatable(me.gear))`:               "false false",
		`print(me.born.power, me.born.Hidden, me.spot.X)`:              "0 nil nil",
		`pcall(function() me.pair = { 0, "x" } end) print(me.pair[1])`: "4",
	} {
		if got := script(t, filledUnit(), code); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", code, got, want)
		}
	}
}

func TestBridgeErrorsGiveFileLineAndCause(t *testing.T) {
	for code, want := range map[string]string{
		`me:Pay(11)`:                "unit:Pay: too dear",
		`me:Crash()`:                "unit:Crash: the Go code panicked: out of cheese",
		`me:Pay("x")`:               `bad argument #1 to unit:Pay (whole number expected, got the string "x")`,
		`me:Pay()`:                  "bad argument #1 to unit:Pay (whole number expected, got nil)",
		`me:Pay(1, 2)`:              "too many arguments to unit:Pay (1 expected, got 2)",
		`me:Sum(1, 2, 2.5)`:         "bad argument #3 to unit:Sum (whole number expected, got ",
		`me:Caller(true)`:           "bad argument #1 to unit:Caller (",
		`me:Greet(me.gear)`:         "bad argument #1 to unit:Greet (unit expected, got ",
		`me:Greet(print)`:           "bad argument #1 to unit:Greet (a function is not plain data",
		`me.Pay(1)`:                 "Pay is a method: call it with a colon",
		`me.level = 2`:              "the field level of unit is read-only",
		`me.born.power = 2`:         "this table is read-only",
		`me.words[1] = "z"`:         "this table is read-only",
		`me.small = 128`:            "cannot set the field small of unit (number within the range of int8 expected, got 128)",
		`me.count = -1`:             "cannot set the field count of unit (number within the range of uint expected, got -1)",
		`me.ratio = 0/0`:            "cannot set the field ratio of unit (number expected",
		`me.flag = nil`:             "cannot set the field flag of unit (bool expected, got nil)",
		`me.home = 1`:               "cannot set the field home of unit (vector expected",
		`me.pair = { 1 }`:           "cannot set the field pair of unit (list of 2 expected, got one of 1)",
		`me.words = { a = 1 }`:      "cannot set the field words of unit (list expected",
		`me.stats = { Hidden = 1 }`: "cannot set the field stats of unit (nothing expected",

		`print(me.Secret)`:      `an actor has no field "Secret"`,
		`me.Secret = "x"`:       `an actor has no field "Secret"`,
		`print(me.ID)`:          `an actor has no field "ID"`,
		`me:Unlisted()`:         `an actor has no field "Unlisted"`,
		`print(me.gear.Hidden)`: `the game has exposed no field "Hidden" of this object`,
		`print(me.gear.powr)`:   `the game has exposed no field "powr" of this object; did you mean "power"?`,
		`print(me.vault.x)`:     `the game has exposed no field "x" of this object`,
		`world:Object(other)`:   `the world has no field "Object"`,
		`world:Find("unit1")`:   "world:Find needs a world that has the interface world.Directory",

		`print(world:Numbered(3).rank)`:               `an actor has no field "rank"`,
		`me:Greet(world:Numbered(3))`:                 "bad argument #1 to unit:Greet (unit expected",
		`world:Recycle(other) print(other.rank)`:      `cannot read rank of "unit2", which has been destroyed`,
		`world:Recycle(other) other.rank = "x"`:       `cannot set rank of "unit2", which has been destroyed`,
		`world:Recycle(other) me.Pay(other, 1)`:       `cannot call Pay on "unit2", which has been destroyed`,
		`world:Recycle(other) print(me:Greet(other))`: "bad argument #1 to unit:Greet (unit expected, got an actor that no longer exists)",
	} {
		me := filledUnit()
		me.Vault = &point{}
		if got := script(t, me, code); !strings.HasPrefix(got, "nodes/try.lua:2: "+want) {
			t.Errorf("%s\ngot  %s\nwant %s", code, got, want)
		}
	}
}
