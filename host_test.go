package btlua_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

const keyedTree = `
	root = { type = "Wait", seconds = 60 }
	blackboard = { n = "int", foe = "actor", gear = "object", bag = "table", tags = "tags", post = "vector" }`

var keyedMod = fstest.MapFS{"trees/main.toml": {Data: []byte(keyedTree)}}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got  %v\nwant %s", err, want)
	}
}

func errorOf[T any](_ T, err error) error { return err }

type handle struct{ slot int }

func (h handle) ActorID() btlua.ActorID { return btlua.ActorID(h.slot) }

func TestGoValuesGoThroughKeys(t *testing.T) {
	h, _ := logged(keyedTree)
	foe, gear := &NPC{ID: 2}, &stats{}
	agent := must(h.Spawn("main", handle{1}, btlua.Keys{
		"n": uint8(3), "foe": foe, "gear": gear, "bag": map[string][]int{"a": {1}}, "tags": []string{"x.y"}, "post": btlua.Vec{Y: 2},
	}))
	expect(t, agent.Pawn(), 1)
	expect(t, must(btlua.Get[int](agent, "n")), 3)
	expect(t, must(btlua.Get[*NPC](agent, "foe")), foe)
	expect(t, must(btlua.Get[btlua.ActorID](agent, "foe")), 2)
	expect(t, must(btlua.Get[*stats](agent, "gear")), gear)
	expect(t, must(btlua.Get[map[string][]int](agent, "bag"))["a"][0], 1)
	expect(t, must(btlua.Get[[]string](agent, "tags"))[0], "x.y")
	expect(t, must(btlua.Get[btlua.Vec](agent, "post")).Y, 2)
	expect(t, h.Set(agent, "foe", handle{5}), nil)
	expect(t, must(btlua.Get[handle](agent, "foe")), handle{5})
	expect(t, h.Set(agent, "foe", nil), nil)
	expect(t, must(btlua.Get[*NPC](agent, "foe")), nil)
}

func TestAHandleDoesNotDisplaceAnActorsValue(t *testing.T) {
	h, _ := logged(keyedTree)
	npc := &NPC{ID: 1}
	agent := must(h.Spawn("main", npc, btlua.Keys{"foe": handle{1}}))
	expect(t, must(btlua.Get[*NPC](agent, "foe")), npc)
}

func TestWrongCallsOfAHostAreErrors(t *testing.T) {
	h, _ := logged(keyedTree)
	pawn := &NPC{ID: 1}
	agent := must(h.Spawn("main", pawn, nil))
	endless := []any{nil}
	endless[0] = endless
	expectError(t, errorOf(h.Spawn("mian", nil, nil)), `did you mean "main"`)
	expectError(t, errorOf(h.Spawn("main", &stats{}, nil)), "needs a field ID")
	expectError(t, errorOf(h.Spawn("main", nil, btlua.Keys{"m": 1})), `"m"`)
	expectError(t, errorOf(h.Spawn("main", &NPC{ID: 1}, nil)), "already the pawn")
	expect(t, h.Object(1), any(pawn))
	expectError(t, h.Set(agent, "n", 1.5), "1.5")
	expectError(t, h.Set(agent, "bag", endless), "nested more than 32 deep")
	expectError(t, h.Send(agent, "hi", func() {}), "no key or script can hold a func()")
	expectError(t, errorOf(btlua.Get[string](agent, "n")), `the key "n": string expected`)
	expect(t, h.Len(), 1)
}

func TestAdvanceNeitherGainsNorLosesTime(t *testing.T) {
	mods := must(btlua.Load(keyedMod))
	h := must(mods.NewHost(btlua.Options{}))
	for range 600 {
		expect(t, h.Advance(time.Second/60), 1)
	}
	expect(t, h.Advance(-time.Hour), 0)
	for range 1000 {
		h.Advance(7 * time.Millisecond)
	}
	expect(t, h.Advance(2500*time.Millisecond), 150)
	expect(t, h.Frame(), 600+420+150)
}

func TestGameScenes(t *testing.T) {
	mods := must(btlua.Load(keyedMod,
		btlua.GameScene("empty", func(*btlua.Stage) error { return nil }),
		btlua.GameScene("broken", func(*btlua.Stage) error { return errors.New("no level") }),
		btlua.GameScene("good", func(stage *btlua.Stage) error {
			return errorOf(must(stage.NewHost(fmt.Sprint("world ", stage.Seed()))).Spawn("main", nil, btlua.Keys{"n": 1}))
		})))
	options := btlua.SceneOptions{Options: btlua.Options{Seed: 4}, Keys: []host.KeyValue{
		{Key: "n", Value: blackboard.IntValue(2)}, {Key: "undeclared", Value: blackboard.IntValue(3)},
	}}
	expectError(t, errorOf(must(mods.Scene("empty")).Start(options)), `the scene "empty": it made no host`)
	expectError(t, errorOf(must(mods.Scene("broken")).Start(options)), `the scene "broken": no level`)
	h := must(must(mods.Scene("good")).Start(options))
	expect(t, h.World(), any("world 4"))
	expect(t, must(btlua.Get[int](h.Agent(1), "n")), 2)
	expect(t, must(btlua.Get[int](must(h.Spawn("main", nil, nil)), "n")), 0)
}
