package btlua_test

import (
	"fmt"
	"testing/fstest"

	"github.com/btlua/btlua"
)

// startTree gives one agent a tree, on a host that runs a frame a second.
func startTree(tree string, options ...btlua.Option) (*btlua.Host, *btlua.Agent) {
	mods := must(btlua.Load(fstest.MapFS{"trees/main.toml": {Data: []byte(tree)}}, options...))
	h := must(mods.NewHost(btlua.Options{Hz: 1, Trace: printLogs}))
	return h, must(h.Spawn("main", nil, nil))
}

type Heal struct {
	Health btlua.Key[float64]   `btlua:"health"`
	Rate   btlua.Param[float64] `btlua:"rate,default=5,min=0" doc:"Points a second."`
}

func (t *Heal) Tick(c *btlua.Context, dt float64) btlua.Status {
	health := min(t.Health.Get(c)+t.Rate.Get(c)*dt, 100)
	if err := t.Health.Set(c, health); err != nil {
		return c.Error(err)
	}
	if health < 100 {
		return btlua.Running
	}
	return btlua.Succeeded
}

func ExampleTask() {
	h, agent := startTree(`
		root = { type = "Heal", health = "hp", rate = 40 }
		blackboard = { hp = "float" }`, btlua.Task[Heal]("Heal"))
	for range 3 {
		h.Step()
		fmt.Println(must(btlua.Get[float64](agent, "hp")))
	}
	// Output:
	// 40
	// 80
	// 100
}

type After struct {
	Seconds btlua.Param[float64] `btlua:"seconds"`
}

func (d *After) Condition(c *btlua.Context) bool { return c.Time() >= d.Seconds.Get(c) }

func ExampleDecorator() {
	h, _ := startTree(`root = { type = "Selector", children = [
		{ type = "Log", text = "Dawn!", decorators = [{ type = "After", seconds = 3, aborts = "lower_priority" }] },
		{ type = "Wait", seconds = 60 },
	] }`, btlua.Decorator[After]("After"))
	for range 3 {
		h.Step()
	}
	// Output: frame 3: Dawn!
}

type Bell struct{ strokes int }

func (s *Bell) Tick(c *btlua.Context, _ float64) {
	s.strokes++
	c.Log(fmt.Sprint("stroke ", s.strokes))
}

func ExampleService() {
	h, _ := startTree(`root = { type = "Wait", seconds = 60, services = [{ type = "Bell", interval = 2 }] }`,
		btlua.Service[Bell]("Bell"))
	for range 5 {
		h.Step()
	}
	// Output:
	// frame 1: stroke 1
	// frame 3: stroke 2
	// frame 5: stroke 3
}

// Turns runs one child each time that it is entered: the next one.
type Turns struct {
	Of    btlua.Param[int] `btlua:"of,min=1"`
	taken int
}

func (t *Turns) Next(c *btlua.Context, previous int, _ btlua.Status) int {
	if previous >= 0 {
		return -1
	}
	t.taken++
	return (t.taken - 1) % t.Of.Get(c)
}

func ExampleComposite() {
	h, _ := startTree(`root = { type = "Turns", of = 2, children = [
		{ type = "Log", text = "left" },
		{ type = "Log", text = "right" },
	] }`, btlua.Composite[Turns]("Turns"))
	for range 5 {
		h.Step()
	}
	// Output:
	// frame 1: left
	// frame 3: right
	// frame 5: left
}
