package btlua_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
)

// logged returns a host for a tree, and a function that takes what has been logged.
func logged(tree string, options ...btlua.Option) (*btlua.Host, func() string) {
	var lines []string
	mods := must(btlua.Load(fstest.MapFS{"trees/main.toml": {Data: []byte(tree)}}, options...))
	h := must(mods.NewHost(btlua.Options{Hz: 1, Trace: func(e *trace.Event) {
		if e.Text != "" {
			lines = append(lines, e.Words())
		}
	}}))
	return h, func() string {
		defer func() { lines = nil }()
		return strings.Join(lines, "; ")
	}
}

func expect[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

type everyParam struct {
	Count btlua.Param[int]       `btlua:"count,default=3"`
	Small btlua.Param[uint8]     `btlua:"small,default=4"`
	Loud  btlua.Param[bool]      `btlua:"loud,default=true"`
	Word  btlua.Param[string]    `btlua:"word,default=hi there"`
	Gait  btlua.Param[string]    `btlua:"gait,values=walk|run,default=run"`
	Post  btlua.Param[btlua.Vec] `btlua:"post,default=[1,2]"`
	Steps btlua.Param[[]int]     `btlua:"steps,default=[5,6]"`
	Tags  btlua.Param[[]string]  `btlua:"tags,optional"`
	Foe   btlua.Param[*NPC]      `btlua:"foe,optional"`
	Into  btlua.Key[[]point]     `btlua:"into,optional"`
	Spent btlua.Key[string]      `btlua:"spent,optional"`
}

func (p *everyParam) Execute(c *btlua.Context) btlua.Status {
	c.Log(fmt.Sprintf("%v %v %v %v %v %v %v %v %v %v %v %v", p.Count.Get(c), p.Small.Get(c), p.Loud.Get(c), p.Word.Get(c), p.Gait.Get(c),
		p.Post.Get(c).Y, p.Steps.Get(c), p.Tags.Get(c), p.Foe.IsSet(c), p.Foe.Get(c), p.Into.Set(c, []point{{9}}), p.Spent.Clear(c)))
	return btlua.Running
}

func TestParametersTakeDefaults(t *testing.T) {
	h, take := logged(`root = { type = "P" }`, btlua.Task[everyParam]("P"))
	must(h.Spawn("main", nil, nil))
	h.Step()
	expect(t, take(), "3 4 true hi there run 2 [5 6] [] false <nil> <nil> <nil>")
}

func TestParametersReadAndWriteKeys(t *testing.T) {
	h, take := logged(`
		root = { type = "P", count = "$n", small = "$n", gait = "walk", tags = ["b", "a"], foe = "$foe", into = "route", spent = "word" }
		blackboard = { n = "int", foe = "actor", route = "table", word = "string" }`, btlua.Task[everyParam]("P"))
	agent := must(h.Spawn("main", nil, btlua.Keys{"n": 300, "foe": &NPC{ID: 7, Mood: "grim"}, "word": "x"}))
	h.Step()
	expect(t, take(), `trees/main.toml:2:10: the parameter "small": number within the range of uint8 expected, got 300; `+
		"300 0 true hi there walk 2 [5 6] [a b] true &{7 0 grim 0} <nil> <nil>")
	expect(t, slices.Equal(must(btlua.Get[[]point](agent, "route")), []point{{9}}), true)
	expect(t, must(btlua.Get[string](agent, "word")), "")
}

type chatty struct{ ticks int }

func (*chatty) Doc() string                                 { return "Talks." }
func (*chatty) Init(c *btlua.Context)                       { c.Log("init") }
func (*chatty) Cleanup(c *btlua.Context)                    { c.Log("cleanup") }
func (*chatty) Finished(c *btlua.Context, end btlua.Status) { c.Log(end.String()) }
func (n *chatty) Describe(*btlua.Context) string            { return fmt.Sprint(n.ticks, " ticks") }
func (*chatty) Abort(c *btlua.Context) btlua.Status         { c.Log("abort"); return btlua.Aborted }
func (n *chatty) Tick(*btlua.Context, float64) btlua.Status { n.ticks++; return btlua.Running }

func (*chatty) Message(c *btlua.Context, name string, payload btlua.Value) btlua.Status {
	c.Log(fmt.Sprint(name, " ", payload.Number()))
	return btlua.Running
}

type gate struct {
	Open btlua.Param[bool] `btlua:"open"`
}

func (*gate) CheckOnlyOnBlackboardChange() bool        { return true }
func (g *gate) Condition(c *btlua.Context) bool        { c.Log("check"); return g.Open.Get(c) }
func (*gate) Enter(c *btlua.Context)                   { c.Log("enter") }
func (*gate) Leave(c *btlua.Context, end btlua.Status) { c.Log("leave " + end.String()) }
func (*gate) Activate(c *btlua.Context)                { c.Log("observe") }
func (*gate) Deactivate(c *btlua.Context)              { c.Log("unobserve") }

type listener struct{}

func (*listener) SearchStart(c *btlua.Context)                         { c.Log("search") }
func (*listener) Message(c *btlua.Context, name string, _ btlua.Value) { c.Log("heard " + name) }

func TestEveryMethodOfAGoNodeIsCalled(t *testing.T) {
	h, take := logged(`
		blackboard = { open = { type = "bool", default = true } }
		root = { type = "Selector", services = [{ type = "Listener" }], children = [
			{ type = "Chatty", decorators = [{ type = "Gate", open = "$open", aborts = "self" }] },
			{ type = "Wait", seconds = 60 },
		] }`, btlua.Task[chatty]("Chatty"), btlua.Decorator[gate]("Gate"), btlua.Service[listener]("Listener"))
	agent := must(h.Spawn("main", nil, nil))
	h.Step()
	expect(t, take(), "search; search; check; enter; observe; init")
	expect(t, h.Send(agent, "ping", 5), nil)
	h.Step()
	expect(t, take(), "heard ping; ping 5")
	expect(t, agent.Tasks()[0].Describe(), "2 ticks")
	expect(t, h.Set(agent, "open", false), nil)
	h.Step()
	expect(t, take(), "check; leave failed; abort; aborted; unobserve")
	expect(t, agent.Remove(), nil)
	h.Step()
	expect(t, take(), "cleanup")
}

func TestAGoNodeTakesThePlaceOfABuiltInOne(t *testing.T) {
	h, take := logged(`root = { type = "Wait" }`, btlua.Task[chatty]("Wait"))
	must(h.Spawn("main", nil, nil))
	h.Step()
	expect(t, take(), "init")
}

func TestEachAgentHasItsOwnMemory(t *testing.T) {
	h, _ := logged(`root = { type = "Chatty" }`, btlua.Task[chatty]("Chatty"))
	first := must(h.Spawn("main", nil, nil))
	h.Step()
	second := must(h.Spawn("main", nil, nil))
	h.Step()
	expect(t, first.Tasks()[0].Describe()+", "+second.Tasks()[0].Describe(), "2 ticks, 1 ticks")
}

func TestASteadyFrameOfGoNodesAllocatesNothing(t *testing.T) {
	mods := must(btlua.Load(fstest.MapFS{"trees/main.toml": {Data: []byte(`
		root = { type = "Heal", health = "hp", rate = "$rate", decorators = [{ type = "After", seconds = 0, aborts = "self" }] }
		blackboard = { hp = "float", rate = "float" }`)}}, btlua.Task[Heal]("Heal"), btlua.Decorator[After]("After")))
	h := must(mods.NewHost(btlua.Options{Hz: 4}))
	agent := must(h.Spawn("main", nil, btlua.Keys{"rate": 1}))
	h.Step()
	expect(t, testing.AllocsPerRun(98, h.Step), 0)
	expect(t, must(btlua.Get[float64](agent, "hp")), 25)
}
