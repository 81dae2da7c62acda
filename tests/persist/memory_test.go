package persist_test

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/tests/internal/rig"
)

type hen struct {
	ID   btlua.ActorID
	eggs byte
}

// coop is a game's world, which makes its hens anew when it is restored.
type coop struct{ hens []*hen }

func (c *coop) Actor(id btlua.ActorID) (world.Actor, bool) { return world.Actor{}, c.Object(id) != nil }

func (c *coop) Object(id btlua.ActorID) any {
	if id-1 >= btlua.ActorID(len(c.hens)) {
		return nil
	}
	return c.hens[id-1]
}

func (c *coop) SaveState() (eggs []byte, err error) {
	for _, h := range c.hens {
		eggs = append(eggs, h.eggs)
	}
	return eggs, nil
}

func (c *coop) RestoreState(eggs []byte) error {
	if len(eggs) > 9 {
		return errors.New("too many hens")
	}
	c.hens = nil
	for i, n := range eggs {
		c.hens = append(c.hens, &hen{btlua.ActorID(i + 1), n})
	}
	return nil
}

func newCoop() *coop { return &coop{[]*hen{{1, 10}, {2, 20}}} }

type link struct {
	n    int
	next *link
}

type plainData struct {
	On      bool
	small   int8
	huge    uint64
	part    float32
	text    string
	bytes   []byte
	grid    [2][]int
	none    []string
	empty   []string
	at      btlua.Vec
	who     btlua.ActorID
	value   btlua.Value
	visits  map[btlua.Vec]map[string]int
	loose   []any
	note    *struct{ ID btlua.ActorID }
	nothing func()
}

func somePlainData() plainData {
	return plainData{
		true, -7, 1<<64 - 1, 0.25, "é", []byte{0, 255}, [2][]int{{1, 2}, nil}, nil, []string{}, btlua.Vec{X: 1, Y: 2, Z: 3}, 2,
		blackboard.TagsValue("a", "b.c"), map[btlua.Vec]map[string]int{{X: 2}: {"x": 1, "y": 2, "z": 3}, {X: 1}: nil, {Y: 1}: {}},
		[]any{nil, true, 3, 0.5, "s"}, &struct{ ID btlua.ActorID }{1}, nil,
	}
}

// hoard keeps something of every kind.
type hoard struct {
	Rate btlua.Param[float64] `btlua:"rate,default=1"`

	plain       plainData
	ring, again *link
	chain       *link
	self        *hoard
	agent       *btlua.Agent
	favourite   *hen
	pecks       map[*hen]int
	coop        *coop
	actors      world.Actors
	context     *btlua.Context
	contexts    []btlua.Context
	rates       map[string]btlua.Param[float64]
	scratch     chan int `btlua:"-"`
	inits       int
	sum         float64
}

func (h *hoard) Init(c *btlua.Context) {
	h.inits++
	h.plain, h.self, h.agent, h.scratch = somePlainData(), h, c.Agent(), make(chan int)
	h.ring = &link{n: 1}
	h.again = &link{2, h.ring}
	h.ring.next = h.again
	for n := range 300 {
		h.chain = &link{n, h.chain}
	}
	if h.coop, _ = c.Host().World().(*coop); h.coop != nil && len(h.coop.hens) > 1 {
		h.actors, h.favourite, h.pecks = h.coop, h.coop.hens[1], map[*hen]int{h.coop.hens[0]: 4, h.coop.hens[1]: 5}
	}
	h.context, h.contexts, h.rates = c, []btlua.Context{*c, {}}, map[string]btlua.Param[float64]{"copy": h.Rate}
}

func (h *hoard) Tick(c *btlua.Context, _ float64) btlua.Status {
	h.sum += h.Rate.Get(c)
	backend.SetExtension(c.Host(), ticked{}, h)
	return btlua.Running
}

// ticked is the key under which a host keeps the Go node that last ticked.
type ticked struct{}

func keeping(parameters string) rig.Files {
	return rig.Files{"trees/main.toml": `root = { type = "Keep", name = "keep"` + parameters + ` }`}
}

func startKeeping(t testing.TB, mods *btlua.Mods, game any) *btlua.Host {
	t.Helper()
	h := must(mods.NewHost(btlua.Options{World: game}))
	must(h.Spawn("main", nil, nil))
	h.Step()
	return h
}

func checkHoard(t *testing.T, h *btlua.Host, rate, sum float64) *hoard {
	t.Helper()
	h.Step()
	got, game := backend.Extension(h.Host, ticked{}).(*hoard), h.World().(*coop)
	if want := somePlainData(); !reflect.DeepEqual(got.plain, want) {
		t.Errorf("the plain data is\n%+v, not\n%+v", got.plain, want)
	}
	length := 0
	for l := got.chain; l != nil; l = l.next {
		length++
	}
	node := must(h.Library().Tree("", "main")).Nodes
	for what, holds := range map[string]bool{
		"one Init":        got.inits == 1,
		"the sum":         got.sum == sum,
		"the cycle":       got.ring.next == got.again && got.again.next == got.ring && got.again.n == 2,
		"the chain":       length == 300,
		"itself":          got.self == got,
		"its agent":       got.agent == h.Agent(1),
		"its actor":       got.favourite == game.hens[1] && got.favourite.eggs == 20,
		"actors as keys":  reflect.DeepEqual(got.pecks, map[*hen]int{game.hens[0]: 4, game.hens[1]: 5}),
		"its world":       got.coop == game && got.actors == game,
		"its context":     got.context.Node() == node[len(node)-1] && got.context.Agent() == h.Agent(1),
		"a context copy":  got.contexts[0] == *got.context && got.contexts[1] == btlua.Context{},
		"a parameter too": got.rates["copy"].Get(got.context) == rate,
	} {
		if !holds {
			t.Errorf("it has not kept %s", what)
		}
	}
	return got
}

func TestAStructNodeIsRestoredWithTheNewParameters(t *testing.T) {
	h := startKeeping(t, rig.Load(t, keeping(""), btlua.Task[hoard]("Keep")), newCoop())
	file := saved(t, h)
	if !bytes.Equal(file, saved(t, h)) {
		t.Error("two saves of one state differ")
	}
	newer := rig.Load(t, keeping(", rate = 5"), btlua.Task[hoard]("Keep"))
	h = must(newer.Restore(bytes.NewReader(file), btlua.Options{World: &coop{}}))
	if checkHoard(t, h, 5, 6).scratch != nil {
		t.Error("a skipped field was restored")
	}
}

func TestAStructNodeIsReloadedWithTheNewParameters(t *testing.T) {
	h := startKeeping(t, rig.Load(t, keeping(""), btlua.Task[hoard]("Keep")), newCoop())
	must(h.Reload(h.Mods().With(keeping(", rate = 5"))))
	if checkHoard(t, h, 5, 6).scratch == nil {
		t.Error("a skipped field was lost")
	}
	saved(t, h)
}

// laterHoard is a later version of hoard.
type laterHoard struct {
	Pace  btlua.Param[float64] `btlua:"pace,default=2"`
	added int
	sum   float64
	inits string
	ring  []int
	again *link
	plain struct {
		huge  uint8
		small int64
		grid  [1][]int
		text  string
	}
}

func (h *laterHoard) Tick(c *btlua.Context, _ float64) btlua.Status {
	h.sum += h.Pace.Get(c)
	backend.SetExtension(c.Host(), ticked{}, h)
	return btlua.Running
}

func TestALaterStructTakesTheFieldsThatFit(t *testing.T) {
	h := startKeeping(t, rig.Load(t, keeping(""), btlua.Task[hoard]("Keep")), nil)
	h = must(saveAndRestore(h, rig.Load(t, keeping(""), btlua.Task[laterHoard]("Keep")), btlua.Options{}))
	h.Step()
	got := backend.Extension(h.Host, ticked{}).(*laterHoard)
	const want = `0 3 "" [] 1 {0 -7 [[1 2]] é}`
	if text := fmt.Sprintf("%d %v %q %v %d %v", got.added, got.sum, got.inits, got.ring, got.again.next.n, got.plain); text != want {
		t.Errorf("it holds %s, not %s", text, want)
	}
}

// remembering is a node written against package host, which counts its ticks if
// its memory is an int.
func remembering(first func(btlua.Context) any, blank func(btlua.Context) any) btlua.Option {
	return btlua.Types(&host.Type{Kind: host.Task, Name: "Keep", Build: func(*host.Args) host.Hooks {
		return host.Hooks{
			Remembers: true, NewMemory: blank,
			Execute: func(c btlua.Context) btlua.Status { *c.Memory() = first(c); return btlua.Running },
			Tick: func(c btlua.Context, _ float64) btlua.Status {
				if n, counts := (*c.Memory()).(int); counts {
					*c.Memory() = n + 1
				}
				backend.SetExtension(c.Host(), ticked{}, *c.Memory())
				return btlua.Running
			},
		}
	}})
}

func giving(value any) func(btlua.Context) any { return func(btlua.Context) any { return value } }

func TestMemoryNeedNotBeAPointer(t *testing.T) {
	h := startKeeping(t, rig.Load(t, keeping(""), remembering(giving(40), giving(0))), nil)
	h = must(saveAndRestore(h, h.Mods(), btlua.Options{}))
	if h.Step(); backend.Extension(h.Host, ticked{}) != 42 {
		t.Errorf("it has counted to %v", backend.Extension(h.Host, ticked{}))
	}

	game := newCoop()
	h = startKeeping(t, rig.Load(t, keeping(""), remembering(giving(game.hens[1]), giving((*hen)(nil)))), game)
	game = &coop{}
	h = must(h.Mods().Restore(bytes.NewReader(saved(t, h)), btlua.Options{World: game}))
	if h.Step(); backend.Extension(h.Host, ticked{}) != game.hens[1] {
		t.Errorf("it holds %v", backend.Extension(h.Host, ticked{}))
	}
}

func TestMemoryThatCannotBeSavedIsNamed(t *testing.T) {
	type job struct{ done func() }
	type plan struct {
		jobs  map[string][]*job
		extra any
		seen  map[*link]bool
		node  *host.Node
		pawn  *hen
	}
	blank := func(btlua.Context) any { return &plan{} }
	pawn := func(c btlua.Context) any {
		pawn := &hen{ID: 3}
		c.Host().SetObject(3, pawn)
		return &plan{pawn: pawn}
	}
	for want, option := range map[string]btlua.Option{
		"its memory, a int, cannot be saved, since its type's Hooks have no NewMemory": remembering(giving(1), nil),
		"its memory is a int, but Hooks.NewMemory gives a *persist_test.plan":          remembering(giving(1), blank),

		`plan.jobs["late"][1].done: a func() cannot be saved`:      remembering(giving(&plan{jobs: map[string][]*job{"late": {{}, {done: func() {}}}}}), blank),
		"plan.extra: within an interface, a []int cannot be saved": remembering(giving(&plan{extra: []int{1}}), blank),
		"plan.seen: a map's keys of the type *persist_test.link":   remembering(giving(&plan{seen: map[*link]bool{{n: 1}: true, {n: 2}: true}}), blank),
		"plan.node: a host.Node cannot be saved":                   remembering(func(c btlua.Context) any { return &plan{node: c.Node()} }, blank),
		"plan.pawn: a *persist_test.hen stands for an actor":       remembering(pawn, blank),
	} {
		var file bytes.Buffer
		err := startKeeping(t, rig.Load(t, keeping(""), option), nil).Save(&file)
		if err == nil || !strings.Contains(err.Error(), `agent 1, the node "keep": `+want) || file.Len() > 0 {
			t.Errorf("%d bytes were written, and the error is %v, not %s", file.Len(), err, want)
		}
	}
}
