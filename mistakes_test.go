package btlua_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
)

type clumsyWorld struct{}

func (clumsyWorld) Step(float32)                   {}
func (clumsyWorld) CanSee(_, _ btlua.ActorID) bool { return true }
func (*clumsyWorld) Walkable(btlua.Vec) bool       { return true }

// sayings runs code for one frame in a task, and returns the texts of the trace.
func sayings(w, pawn any, code string, options ...btlua.Option) string {
	var lines []string
	mods := must(btlua.Load(fstest.MapFS{
		"trees/main.toml": {Data: []byte(`root = { type = "Try" }`)},
		"nodes/try.lua":   {Data: []byte(`local Try = bt.task("Try") function Try:ReceiveExecute(agent) local me = agent.pawn ` + code + " end")},
	}, options...))
	h := must(mods.NewHost(btlua.Options{World: w, Trace: func(e *trace.Event) {
		if e.Text != "" {
			lines = append(lines, fmt.Sprint(e.Kind, " ", e.Words()))
		}
	}}))
	must(h.Spawn("main", pawn, nil))
	h.Step()
	return strings.Join(lines, "\n")
}

func TestAWorldIsToldOfMethodsThatDoNotFit(t *testing.T) {
	const canSee = "its method CanSee(world.ActorID, world.ActorID) bool must be CanSee(world.Vec, world.Vec) bool"
	expect(t, sayings(clumsyWorld{}, nil, `print(select(2, pcall(world.Find, world, "x"))) world:CanSee()`), strings.Join([]string{
		"warning the world is not a world.Ground: its method Walkable has a pointer receiver, so pass a *btlua_test.clumsyWorld",
		"warning the world is not a world.Stepper: its method Step(float32) must be Step(float64)",
		"warning the world is not a world.Vision: " + canSee,
		"log nodes/try.lua:1: world:Find needs a world that has the interface world.Directory, but it has no method Find(string) world.ActorID",
		"error nodes/try.lua:1: world:CanSee needs a world that has the interface world.Vision, but " + canSee,
	}, "\n"))
}

func TestAnActorWithoutAGoValueNamesTheCause(t *testing.T) {
	const start = `error nodes/try.lua:1: an actor has no field "rank"; `
	exposed := btlua.Expose[*unit]()
	expect(t, sayings(nil, btlua.ActorID(1), `print(me.rank)`, exposed),
		start+"it is an actor that has no Go value; the game must pass a pointer as its pawn, or implement world.Objects")
	expect(t, sayings(nil, unit{ID: 1}, `me.rank = "x"`, exposed),
		start+"it is an actor whose btlua_test.unit was passed by value; the game must pass a pointer")
	expect(t, sayings(nil, &unit{ID: 1}, `print(me.rank)`),
		start+"the game has not exposed its Go type with btlua.Expose[*btlua_test.unit]")
	expect(t, sayings(nil, &unit{ID: 1}, `me:Crash()`, exposed),
		`error nodes/try.lua:1: an actor has no field "Crash"; the game has not listed that method in btlua.Expose[*btlua_test.unit]`)
	expect(t, script(t, filledUnit(), `me:Greet(world:Numbered(3))`),
		"nodes/try.lua:2: bad argument #1 to unit:Greet (unit expected, got an actor for which the world's method Object gives no Go value)")
}

func TestAnOmittedReferenceIsAMissingArgument(t *testing.T) {
	expect(t, script(t, filledUnit(), `me:Greet()`), "nodes/try.lua:2: missing argument #1 to unit:Greet (unit expected; pass nil for none)")
	expect(t, script(t, filledUnit(), `world:Get()`), "nodes/try.lua:2: missing argument #1 to realm:Get (actor expected; pass nil for none)")
}

func TestAGoVectorTakesAList(t *testing.T) {
	expect(t, script(t, filledUnit(), `me.home = { 4, 5 } print(me.home.y, me.home.z)`), "5 0")
}

type (
	luaNamed  struct{ chatty }
	unrealish struct{ listener }
	misspelt  struct{ chatty }
	forgetful struct{ ticks int }
	stateless struct {
		Rate btlua.Param[float64] `btlua:"rate,default=1"`
	}
	// inheritor's Execute never sees its memory, so cannot lose it.
	inheritor struct {
		stateless
		Ends int
	}
)

func (*luaNamed) ReceiveExecuteAI()                           {}
func (*unrealish) PerformConditionCheck(*btlua.Context) bool  { return true }
func (*misspelt) Exceute(*btlua.Context) btlua.Status         { return btlua.Running }
func (f forgetful) Tick(*btlua.Context, float64) btlua.Status { return btlua.Status(f.ticks) }
func (stateless) Execute(*btlua.Context) btlua.Status         { return btlua.Succeeded }
func (*inheritor) Pick(*btlua.Context) int                    { return 0 }

func TestGoMethodsThatCouldNotWorkAreRefused(t *testing.T) {
	load := func(node btlua.Option) string {
		_, err := btlua.Load(fstest.MapFS{"trees/main.toml": {Data: []byte(`root = { type = "Wait" }`)}}, node)
		return fmt.Sprint(err)
	}
	for want, node := range map[string]btlua.Option{
		"its method ReceiveExecuteAI would never be called; in Go it is Execute":        btlua.Task[luaNamed]("N"),
		"its method PerformConditionCheck would never be called; in Go it is Condition": btlua.Decorator[unrealish]("N"),
		"its method Exceute would never be called; in Go it is Execute":                 btlua.Task[misspelt]("N"),
		"its method Tick has a value receiver, so changes to its field ticks would be":  btlua.Task[forgetful]("N"),
		"none of the methods of its kind: Next, Enter, Init, Cleanup, Describe":         btlua.Composite[stateless]("N"),
	} {
		if got := load(node); !strings.Contains(got, want) {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	expect(t, load(btlua.Task[stateless]("N")), "<nil>")
	expect(t, load(btlua.Task[inheritor]("N")), "<nil>")
}
