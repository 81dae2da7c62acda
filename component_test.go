package btlua_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
)

type Health struct {
	HP float64 `btlua:"hp"`
}

type Heading struct{ X, Y float32 }

type Motion struct {
	Heading Heading `btlua:"heading"`
	Shield  Health  `btlua:"shield"`
	Owner   int64   `btlua:"owner"`
}

// Game keeps its components packed, and so moves them.
type Game struct {
	healths []Health
	motion  Motion
	index   map[btlua.ActorID]int
}

func (g *Game) First() *Health { return &g.healths[0] }
func (g *Game) Strip()         { clear(g.index) }
func (h *Health) Hurt()        { h.HP-- }

func (g *Game) Heal(h *Health, by [2]float32) { h.HP += float64(by[0]) }

var gameOptions = []btlua.Option{
	btlua.Component("health", func(w *Game, id btlua.ActorID) *Health {
		if i, has := w.index[id]; has {
			return &w.healths[i]
		}
		return nil
	}),
	btlua.Component("motion", func(w *Game, _ btlua.ActorID) *Motion { return &w.motion }),
	btlua.Component("heading", func(w *Game, _ btlua.ActorID) *Heading { return &w.motion.Heading }),
	btlua.Component("odd", func(Game, btlua.ActorID) *Health { return nil }),
	btlua.Expose[*Game]("Heal", "First", "Strip"),
	btlua.Expose[*Health]("Hurt"),
}

func newGame() *Game {
	return &Game{healths: []Health{{10}, {20}}, index: map[btlua.ActorID]int{1: 0, 2: 1}}
}

func gameMod(body string, options ...btlua.Option) (*btlua.Mods, error) {
	return btlua.Load(fstest.MapFS{
		"trees/main.toml": {Data: []byte(`blackboard = { kept = "object" }` + "\n" + `root = { type = "T" }`)},
		"nodes/t.lua":     {Data: []byte("local T = bt.task(\"T\")\nfunction T:ReceiveExecuteAI(agent, pawn) " + body + " end")},
	}, append(options, gameOptions...)...)
}

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func listening(game *Game, said *[]string) btlua.Options {
	return btlua.Options{World: game, Trace: func(e *trace.Event) {
		if e.Kind == trace.Log || e.Kind == trace.Error {
			*said = append(*said, strings.ReplaceAll(strings.TrimPrefix(e.Text, "nodes/t.lua:2: "), "\t", " "))
		}
	}}
}

func TestAComponentThatWasKeptFollowsItsActor(t *testing.T) {
	mods := sure(gameMod(`local health, shield = pawn.health, pawn.motion.shield
		agent.bb.kept = health bt.wait(0.1)
		health.hp, shield.hp = health.hp + 1, 7 print(health == pawn.health, agent.bb.kept.hp) bt.wait(0.01)
		print(pawn.health, health.hp, pcall(function() health.hp = 0 end))`))
	var said []string
	h := sure(mods.NewHost(listening(newGame(), &said)))
	sure(h.Spawn("main", btlua.ActorID(1), nil))
	h.Step()
	var save bytes.Buffer
	sure(0, h.Save(&save))
	moved := &Game{healths: []Health{{20}, {10}}, index: map[btlua.ActorID]int{1: 1, 2: 0}}
	for h = sure(mods.Restore(&save, listening(moved, &said))); len(said) == 0 && h.Frame() < 9; {
		h.Step()
	}
	delete(moved.index, 1)
	h.Step()
	h.Step()
	const want = `[true 11 nil nil false nodes/t.lua:5: cannot set hp, since "actor 1" no longer has that component] [{20} {11}] 7`
	if got := fmt.Sprint(said, moved.healths, moved.motion.Shield.HP); got != want {
		t.Error(got)
	}
}

func TestValuesOfTheGamesOwnTypes(t *testing.T) {
	for body, want := range map[string]string{
		`pawn.motion.heading = bt.vec(3, 4) print(pawn.motion.heading:Length())`:       "5",
		`pawn.motion.heading = { 1, 2 } print(pawn.motion.heading.y)`:                  "2",
		`pawn.motion.heading = bt.vec(1, 2, 3)`:                                        "vector with a z of 0 expected",
		`world:Heal(pawn.health, bt.vec(5, 0)) print(pawn.health.hp)`:                  "15",
		`pawn.heading = { 3, 4 } print(pawn.heading:Length() + pawn.motion.heading.x)`: "8",
		`pawn.heading = { 1e300, 4 }`:                                                  "vector within the range of float32 expected",
		`local h = world:First()`:                                                      "since a component may move",
		`local h = pawn.health world:Strip() h:Hurt()`:                                 `cannot call Hurt, since "actor 1" no longer has that component`,
		`local h = pawn.health world:Strip() world:Heal(h, { 1, 2 })`:                  "no longer has that component",
		`print(pawn.odd)`:                       "needs a world that is a btlua_test.Game, and this host has a *btlua_test.Game",
		`pawn.health = 3`:                       "the component health cannot be set",
		`print(pawn.motion.owner)`:              "the int64 76561198000000001 is too large for a number in Lua",
		`pawn.motion.owner = 76561198000000001`: "which Lua may have rounded",
		`pawn.motion.owner = 2^53 - 1 print(("%.0f"):format(pawn.motion.owner))`: "9007199254740991",
	} {
		var said []string
		game := newGame()
		game.motion.Owner = 76561198000000001
		h := sure(sure(gameMod(body)).NewHost(listening(game, &said)))
		sure(h.Spawn("main", btlua.ActorID(1), nil))
		if h.Step(); len(said) != 1 || !strings.Contains(said[0], want) {
			t.Errorf("%s: %q", body, said)
		}
	}
}

func TestMistakesAboutTheGamesMembersAreFoundAtLoad(t *testing.T) {
	warnings := sure(gameMod(`agent.bb.kept = world:Heel(pawn.health.hpp, pawn.health.hp, pawn.mood.x, pawn:Explode(), world:Find("a"))`)).Warnings()
	const want = `nodes/t.lua:2:64: warning: the world has no member "Heel"; did you mean "Heal"?
nodes/t.lua:2:81: warning: the component health has no member "hpp"; did you mean "hp"?
nodes/t.lua:2:120: warning: an actor has no member "Explode"; the game has exposed none of that name`
	if warnings.Error() != want {
		t.Error(warnings)
	}
	for name, want := range map[string]string{"health": "two components", "a b": "not a name", "Destroy": "a method of every actor"} {
		_, err := gameMod(``, btlua.Component(name, func(*Game, btlua.ActorID) *Health { return nil }))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

type soldier struct {
	ID btlua.ActorID
	HP float64 `btlua:"hp"`
}

func readingHost(read string, times int) *btlua.Host {
	mods := sure(gameMod(fmt.Sprintf(`end function T:ReceiveTickAI(agent, pawn) for _ = 1, %d do local _ = %s end`, times, read), btlua.Expose[*soldier]()))
	h := sure(mods.NewHost(btlua.Options{World: newGame()}))
	sure(h.Spawn("main", &soldier{ID: 1, HP: 10}, nil))
	h.Step()
	return h
}

func TestReadingAComponentAllocatesNothing(t *testing.T) {
	loop, h := readingHost("pawn", 100), readingHost("pawn.health.hp", 100)
	if got, idle := testing.AllocsPerRun(50, h.Step), testing.AllocsPerRun(50, loop.Step); got > idle || h.Errors() > 0 {
		t.Errorf("%v allocations, where the loop alone makes %v; %d errors", got, idle, h.Errors())
	}
}

// Each operation is a thousand reads, or for "loop" none.
func BenchmarkFields(b *testing.B) {
	for _, c := range [][2]string{{"loop", "pawn"}, {"exposed", "pawn.hp"}, {"component", "pawn.health.hp"}} {
		b.Run(c[0], func(b *testing.B) {
			h := readingHost(c[1], 1000)
			for b.ReportAllocs(); b.Loop(); {
				h.Step()
			}
		})
	}
}
