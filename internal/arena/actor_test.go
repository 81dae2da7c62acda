package arena

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
)

func TestSpawnDefaults(t *testing.T) {
	r := newRig(t, field(4)...)
	id := r.spawn(world.Spawn{Name: "anna", Class: "Any", At: world.Vec{X: 1.25, Y: 2, Z: 7}, Facing: 90, Tags: []string{"a", "b", "a"}})[0]
	equal(t, r.get(id), "{anna Any {1.25 2 0} {0 1 0} 0.3 3 [a b]}")
	equal(t, r.Find("anna"), 1)
	equal(t, r.SetSpeed(id, 5), nil)
	refused(t, r.SetSpeed(id, math.NaN()), "0 or more")
	equal(t, r.get(id).Speed, 5)
}

func TestSpawnAddsAllOrNone(t *testing.T) {
	setup := Setup{Map: mapOf(t, "...@.", "WT@@."), Classes: map[string]string{"Guard": "Human"}}
	r := &rig{Arena: New(setup), t: t}
	r.spawn(world.Spawn{Name: "wolf2", Class: "Human"})
	for want, spawn := range map[string]world.Spawn{
		"(3, 0) is inside a wall":                  {At: xy(3, 0)},
		"(0, 1) is in water":                       {At: xy(0, 1)},
		"(1, 1) is among trees":                    {At: xy(1, 1)},
		"(5, 0) is off the map":                    {At: xy(5, 0)},
		"(NaN, 0) is off the map":                  {At: xy(math.NaN(), 0)},
		`no class "Gaurd"; did you mean "Guard"?`:  {Class: "Gaurd"},
		`already an actor named "wolf2"`:           {Name: "wolf", Count: 2},
		"around (0, 0) has free cells for 2":       {Count: 3},
		"cannot be negative":                       {Count: -1},
		"at most 100000 actors":                    {Count: math.MaxInt},
		"a speed must be":                          {Speed: new(-1.0)},
		"a radius must be":                         {Radius: new(math.Inf(1))},
		"a facing must be":                         {Facing: math.NaN()},
		"a tag cannot be empty":                    {Tags: []string{""}},
		"actor can be at most 128 bytes long, not": {Name: strings.Repeat("n", 129)},
	} {
		refused(t, second(r.Spawn(spawn)), want)
	}
	equal(t, slices.Collect(r.All()), "[1]")
	equal(t, r.spawn(world.Spawn{Name: "cub", Count: 2}), "[2 3]")
	equal(t, r.get(r.Find("cub1")).Position, xy(1, 0))
	equal(t, r.get(r.Find("cub2")).Position, xy(2, 0))
}

func TestDerives(t *testing.T) {
	a := New(Setup{Map: mapOf(t, "."), Classes: map[string]string{"Guard": "Human", "Human": "Pawn", "A": "B", "B": "A"}})
	equal(t, []bool{a.Derives("Guard", "Pawn"), a.Derives("X", "X"), a.Derives("Pawn", "Guard"), a.Derives("Guard", ""), a.Derives("A", "X")},
		"[true true false false false]")
}

func TestAStaleIdReachesNobody(t *testing.T) {
	r := newRig(t, field(4)...)
	old := r.spawn(world.Spawn{Name: "anna"})[0]
	r.Destroy(old)
	r.Destroy(old)
	elder := r.put(1, 1)
	for range 5000 {
		r.Destroy(r.spawn(world.Spawn{Name: "anna"})[0])
	}
	equal(t, len(r.heard), 5001)
	equal(t, r.spawn(world.Spawn{Name: "anna"}), "[5003]")
	equal(t, r.get(elder).Position, xy(1, 1))
	if n := len(r.actors.entries) + len(r.actors.quick); n > 64 {
		t.Errorf("two actors take %d slots", n)
	}
	for _, id := range []world.ActorID{0, old, 9999} {
		equal(t, second(r.Actor(id)), false)
		equal(t, r.BeginMove(id, world.Move{}), 0)
		equal(t, r.MoveStatus(id, 1), world.MoveFailed)
		equal(t, second(r.PlayAnimation(id, "wave", false)), false)
		for _, err := range []error{r.Teleport(id, xy(0, 0)), r.SetSpeed(id, 1), r.AddTag(id, "a"), r.SetProp(id, "a", blackboard.IntValue(1))} {
			refused(t, err, "no longer exists")
		}
		r.CancelMove(id, 1)
		r.RemoveTag(id, "a")
		r.StopAnimation(id, "wave")
		r.ClearFocus(id, world.TaskFocus, r.SetFocus(id, world.TaskFocus, point(1, 1)))
	}
}

func TestAllSurvivesChanges(t *testing.T) {
	r := newRig(t, field(20)...)
	ids := r.spawn(world.Spawn{Count: 300})
	var met []world.ActorID
	for id := range r.All() {
		met = append(met, id)
		r.Destroy(id)
		r.put(0, 0)
	}
	equal(t, met, ids)
}

func TestDestroyTellsLast(t *testing.T) {
	r := newRig(t, field(9)...)
	prey, hunter := r.spawn(world.Spawn{Name: "prey", At: xy(5, 5)})[0], r.put(0, 0)
	r.BeginMove(prey, world.Move{To: point(8, 8)})
	chase := r.BeginMove(hunter, world.Move{To: world.Place{Actor: prey}})
	r.hook = func() {
		equal(t, fmt.Sprint(r.Find("prey"), r.Near(xy(5, 5), 1, nil), r.MoveStatus(hunter, chase)), "0 [] 2")
		r.Destroy(prey)
	}
	r.Destroy(prey)
	r.run(1)
	equal(t, r.heard, "[wake 1 wake 2 destroyed 1]")
	equal(t, len(r.active), 0)
}

func TestTagsAndPropsBelongToOneActor(t *testing.T) {
	r := newRig(t, "..")
	ids := r.spawn(world.Spawn{Count: 2, Tags: []string{"a", "a.b"}, Props: []world.Argument{{Name: "hp", Value: blackboard.IntValue(9)}}})
	r.RemoveTag(ids[0], "a")
	equal(t, r.AddTag(ids[0], "c"), nil)
	equal(t, r.SetProp(ids[0], "hp", blackboard.IntValue(0)), nil)
	equal(t, fmt.Sprint(r.get(ids[0]).Tags, r.get(ids[1]).Tags), "[a.b c] [a a.b]")
	equal(t, r.Prop(ids[0], "hp"), blackboard.IntValue(0))
	equal(t, r.Prop(ids[1], "hp").Number(), 9)
	equal(t, r.SetProp(ids[1], "hp", blackboard.Value{}), nil)
	equal(t, r.Prop(ids[1], "hp").Type() == 0, true)
	r.Destroy(ids[0])
	r.Destroy(ids[1])
	equal(t, r.held, usage{})
}

func TestFloodsAreBounded(t *testing.T) {
	r := newRig(t, field(330)...)
	id := r.put(0, 0)
	var tags []string
	var props []world.Argument
	for i := range maxPropsEach {
		tags = append(tags, fmt.Sprint(i%maxTagsEach))
		props = append(props, world.Argument{Name: fmt.Sprint(i), Value: blackboard.BoolValue(true)})
	}
	full := r.spawn(world.Spawn{Tags: tags, Props: props})[0]
	refused(t, r.AddTag(full, "more"), "at most 64 tags")
	refused(t, r.SetProp(full, "more", blackboard.IntValue(1)), "at most 256 props")
	refused(t, second(r.Spawn(world.Spawn{Tags: tags, Count: 32_000})), "at most 2000000 tags")
	refused(t, second(r.Spawn(world.Spawn{Props: props, Count: 8000})), "at most 2000000 props")

	large := blackboard.StringValue(strings.Repeat("x", 40<<20))
	for _, name := range strings.Fields("a a b c d e f") {
		equal(t, r.SetProp(id, name, large), nil)
	}
	refused(t, r.SetProp(id, "g", large), "at most 256 MiB")

	name := strings.Repeat("n", maxNameBytes-1)
	refused(t, second(r.Spawn(world.Spawn{Name: name, Count: 10})), "at most 128 bytes long, not 129")
	for _, id := range r.spawn(world.Spawn{Name: name, Count: 9}) {
		r.Destroy(id)
	}

	r.spawn(world.Spawn{Count: 89_000})
	r.run(1)
	r.Destroy(r.spawn(world.Spawn{Count: 10_000})[0])
	refused(t, second(r.Spawn(world.Spawn{})), "at most 10000 actors can be spawned in one frame")
	r.run(1)
	refused(t, second(r.Spawn(world.Spawn{Count: 1000})), "at most 100000 actors")
	equal(t, len(r.spawn(world.Spawn{Count: 999})), 999)
}

func TestAnimations(t *testing.T) {
	r := newRig(t, ".")
	id := r.put(0, 0)
	equal(t, fmt.Sprint(r.PlayAnimation(id, "wave", false)), "1 true")
	r.run(9)
	equal(t, r.Playing(id), "wave")
	r.run(1)
	equal(t, r.Playing(id), "")

	r.Arena = New(Setup{Map: r.Map(), Animations: map[string]float64{"idle": 0.5}})
	id = r.put(0, 0)
	equal(t, fmt.Sprint(r.PlayAnimation(id, "idle", true)), "0.5 true")
	equal(t, fmt.Sprint(r.PlayAnimation(id, "wave", false)), "0 false")
	r.StopAnimation(id, "wave")
	r.run(20)
	equal(t, r.Playing(id), "idle")
	r.StopAnimation(id, "idle")
	equal(t, r.Playing(id), "")
}
