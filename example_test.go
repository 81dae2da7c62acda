package btlua_test

import (
	"fmt"
	"testing/fstest"
	"time"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
)

// printLogs shows what scripts print, and what goes wrong in them.
func printLogs(e *trace.Event) {
	if e.Kind == trace.Log || e.Kind == trace.Error {
		fmt.Printf("frame %d: %s\n", e.Frame, e.Text)
	}
}

// must keeps the examples short. A game handles its errors.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ExampleLoad() {
	mod := fstest.MapFS{ // or os.DirFS, or an embed.FS
		"trees/greeter.toml": {Data: []byte(`
			root = { type = "Greet", whom = "$guest" }
			blackboard = { guest = "string" }`)},
		"nodes/greet.lua": {Data: []byte(`
			local Greet = bt.task("Greet", { whom = bt.string() })
			function Greet:ReceiveExecute() print("Welcome, " .. self.whom) end`)},
	}
	mods := must(btlua.Load(mod))
	h := must(mods.NewHost(btlua.Options{Trace: printLogs}))
	must(h.Spawn("greeter", nil, btlua.Keys{"guest": "Ines"}))
	h.Step()
	// Output: frame 1: Welcome, Ines
}

type NPC struct {
	ID     btlua.ActorID
	Health float64 `btlua:"health,readonly"`
	Mood   string  `btlua:"mood"`
	Gold   int     // no tag, so scripts cannot see it
}

func (n *NPC) Damage(amount float64) (dead bool) {
	n.Health -= amount
	return n.Health <= 0
}

func ExampleExpose() {
	mods := must(btlua.Load(fstest.MapFS{
		"trees/main.toml": {Data: []byte(`root = { type = "Stumble" }`)},
		"nodes/stumble.lua": {Data: []byte(`local Stumble = bt.task("Stumble")
			function Stumble:ReceiveExecuteAI(agent, pawn)
				pawn.mood = "cross"
				print(pawn:Damage(30), pawn.health)
				pawn:Damage("a lot")
			end`)},
	}, btlua.Expose[*NPC]("Damage")))
	h := must(mods.NewHost(btlua.Options{Trace: printLogs}))
	npc := &NPC{ID: 1, Health: 100}
	must(h.Spawn("main", npc, nil))
	h.Step()
	fmt.Println(npc.Mood, npc.Health)
	// Output:
	// frame 1: false	70
	// frame 1: nodes/stumble.lua:5: bad argument #1 to NPC:Damage (number expected, got the string "a lot")
	// cross 70
}

func ExampleHost_Advance() {
	mods := must(btlua.Load(fstest.MapFS{"trees/main.toml": {Data: []byte(`root = { type = "Wait", seconds = 1 }`)}}))
	h := must(mods.NewHost(btlua.Options{Hz: 10}))
	for range 3 {
		fmt.Println(h.Advance(170*time.Millisecond), "run, now at frame", h.Frame())
	}
	// Output:
	// 1 run, now at frame 1
	// 2 run, now at frame 3
	// 2 run, now at frame 5
}

func ExampleScene_Start() {
	mods := must(btlua.Load(fstest.MapFS{
		"scenes/lane.toml": {Data: []byte(`
			rows = ["......."]
			actors = [{ name = "anna", at = [0, 0], speed = 2, tree = "walk" }]`)},
		"trees/walk.toml": {Data: []byte(`root = { type = "MoveTo", target = [6, 0] }`)},
	}))
	scene := must(mods.Scene("lane"))
	h := must(scene.Start(btlua.SceneOptions{Once: true}))
	for h.Running() > 0 {
		h.Step()
	}
	anna, _ := h.Actor(h.Agent(1).Pawn())
	fmt.Printf("%s is at x = %.2f after %.1f s\n", anna.Name, anna.Position.X, h.Time())
	// Output: anna is at x = 5.65 after 2.9 s
}
