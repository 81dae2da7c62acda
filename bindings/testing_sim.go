package bindings

import (
	"cmp"
	"math"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
)

// What one test's simulations may do, counted in instructions.
const (
	simBudget  = 60_000_000
	simCost    = 20_000
	simBytes   = 512 << 10
	frameCost  = 100
	eventCost  = 50
	mostEvents = 500_000
)

// sim is a host in a test.
type sim struct {
	tester *tester
	host   TestHost
	rt     *runtime
	draw   func() uint64
	scene  string
	events []*trace.Event
	// unexpected is the first script error that the test has not been told of.
	unexpected *trace.Event
	expected   []expectedError
	stubbing
}

func (*sim) typeName() string { return "sim" }

var simOptions = []host.Param{
	{Name: "hz", Type: blackboard.Int, Min: new(1.0), Max: new(float64(ast.MaxHz))},
	{Name: "seed", Type: blackboard.Int, Min: new(0.0)},
	{Name: "scene", Type: blackboard.String},
	{Name: "restore", Type: blackboard.Object}, // see takeRestore
	{Name: "budget", Type: blackboard.Float, Min: new(1.0), Max: new(1000.0)},
}

// newSim is bt.sim.
func (t *tester) newSim(L *lua.LState) int {
	saved := t.takeRestore(L)
	given := t.options(L, 1, "bt.sim", simOptions)
	options := host.Options{Hz: int(given["hz"].Number()), Seed: 1}
	if seed, has := given["seed"]; has {
		options.Seed = uint64(seed.Number())
	}
	t.allowed = max(t.allowed, given["budget"].Number())
	t.vm.Charge(L, simCost, simBytes)
	s, err := t.startSim(given["scene"].Text(), saved, options)
	t.check(L, err)
	if h, seed := s.rt.host, given["seed"]; saved != nil && (options.Hz != 0 && options.Hz != h.Hz() ||
		seed.Type() != 0 && options.Seed != h.Seed() || given["scene"].IsSet() && given["scene"].Text() != saved.scene) {
		t.vm.Raise(L, "bt.sim: a restored simulation has the hz, the seed and the scene of its save; leave them out")
	}
	for _, m := range s.rt.modOrder {
		t.spent += float64(m.work)
	}
	t.checkBudget(L, s)
	return give(L, t.vm.UserData(s, t.simMeta))
}

func (t *tester) startSim(scene string, saved *savedSim, options host.Options) (s *sim, err error) {
	s = &sim{tester: t, scene: scene, stubbing: stubbing{results: map[stubbedTask]host.Status{}}}
	var save []byte
	if saved != nil {
		save, s.scene, s.stubbing = saved.data, saved.scene, saved.clone()
	}
	options.Trace = s.record
	backend.AllowStubs(&options)
	backend.OnMade(&options, func(h *host.Host) {
		backend.SetExtension(h, testKey{}, s)
		s.stubAgain(h, h.Library())
	})
	t.sims = append(t.sims, s)
	t.vm.Apart(func() { s.host, err = t.NewHost(scene, save, options) })
	if err != nil {
		t.sims = t.sims[:len(t.sims)-1]
	}
	return s, err
}

var (
	simFields = []string{"world", "shared"}
	// spawnOptions are those of sim:spawn.
	spawnOptions = []host.Param{{Name: "once", Type: blackboard.Bool}, {Name: "pawn", Type: blackboard.Actor | blackboard.String}}
)

func (t *tester) newSimMeta() *lua.LTable {
	functions := map[string]lua.LGFunction{}
	for name, method := range map[string]func(s *sim, L *lua.LState, function string) lua.LValue{
		"spawn": (*sim).spawn, "agent": (*sim).agent, "stub": (*sim).stub,
		"step": (*sim).step, "wait": (*sim).wait, "wait_until": (*sim).waitUntil,
		"logs": (*sim).logs, "events": (*sim).listEvents, "expect_error": (*sim).expectError,
		"save": (*sim).save, "reload": (*sim).reload,
	} {
		function := "sim:" + name
		functions[name] = func(L *lua.LState) int {
			s, isSim := userValue[*sim](L.Get(1))
			if !isSim {
				t.missingColon(L, "sim", name)
			}
			t.vm.Charge(L, commandCost, 0)
			arguments := L.GetTop()
			L.Push(method(s, L, function)) // after any results that it has pushed itself
			return L.GetTop() - arguments
		}
	}
	methods := t.table(functions)
	return t.table(map[string]lua.LGFunction{
		"__index": func(L *lua.LState) int {
			s, _ := userValue[*sim](L.Get(1))
			switch name, _ := L.Get(2).(lua.LString); name {
			case "world":
				return give(L, s.rt.world)
			case "shared":
				return give(L, s.rt.mods[t.Mod].bt.RawGetString("shared"))
			}
			return give(L, t.member(L, "a sim", methods, simFields...))
		},
		"__tostring": func(L *lua.LState) int { return give(L, lua.LString("sim")) },
	})
}

// spawn is sim:spawn(tree, keys, options).
func (s *sim) spawn(L *lua.LState, function string) lua.LValue {
	rt := s.rt
	tree, err := rt.findTree(L, rt.stringArgument(L, 2, function))
	rt.check(L, err)
	given := rt.options(L, 4, function, spawnOptions)
	spawning := host.Spawning{Tree: tree, Once: given["once"].Bool()}
	if pawn := given["pawn"]; pawn.Type() == blackboard.String {
		spawning.Pawn = s.findActor(L, function, pawn.Text())
	} else if pawn.IsSet() {
		spawning.Pawn = pawn.Actor()
	}
	for name, item := range entries(rt.tableArgument(L, 3, function)) {
		first, wanted := host.KeyValue{Key: shownKey(name)}, blackboard.Any
		if key := tree.Key(first.Key); key != nil {
			wanted = key.Type
		}
		if first.Value, err = rt.fromLua(L, item, wanted); err != nil {
			rt.vm.Raise(L, "cannot write the key %q: %v", first.Key, err)
		}
		spawning.Keys = append(spawning.Keys, first)
	}
	rt.vm.Charge(L, spawnCost, 512+16*int64(backend.Size(tree)))
	var a *host.Agent
	rt.vm.Apart(func() { a, err = rt.host.Spawn(spawning) })
	rt.check(L, err)
	return rt.agentOf(a).self
}

func (s *sim) findActor(L *lua.LState, function, name string) world.ActorID {
	rt := s.rt
	id := ability[world.Directory](rt, L, function).Find(name)
	if id == 0 {
		var names []string
		for a := range rt.host.Agents() {
			names = append(names, rt.host.ActorName(a.Pawn()))
		}
		rt.vm.Charge(L, missCost, 0)
		rt.vm.Raise(L, "the scene has no actor %.80q%s", name, fault.Suggest(name, names))
	}
	return id
}

// agent is sim:agent(name), and takes an agent's id too.
func (s *sim) agent(L *lua.LState, function string) lua.LValue {
	var a *host.Agent
	if id, isID := L.Get(2).(lua.LNumber); isID {
		a = s.rt.host.Agent(int(id))
	} else {
		a = s.rt.host.AgentOf(s.findActor(L, function, s.rt.stringArgument(L, 2, function)))
	}
	if a == nil {
		s.rt.vm.Raise(L, "there is no agent for %s", show(L.Get(2)))
	}
	return s.rt.agentOf(a).self
}

// step is sim:step(frames).
func (s *sim) step(L *lua.LState, function string) lua.LValue {
	frames := 1.0
	if L.Get(2) != lua.LNil {
		frames = s.rt.numberArgument(L, 2, function)
	}
	if frames < 0 || frames != math.Floor(frames) {
		s.rt.vm.Raise(L, "%s takes a whole number of frames, not %v; sim:wait takes seconds", function, frames)
	}
	s.advance(L, frames)
	return lua.LNil
}

// framesArgument reads seconds, and rounds them up as countdowns do.
func (s *sim) framesArgument(L *lua.LState, n int, function string) float64 {
	seconds := s.rt.numberArgument(L, n, function)
	if seconds < 0 {
		s.rt.vm.Raise(L, "%s cannot wait for %v seconds", function, seconds)
	}
	return math.Ceil((seconds - host.Tolerance) * float64(s.rt.host.Hz()))
}

// wait is sim:wait(seconds).
func (s *sim) wait(L *lua.LState, function string) lua.LValue {
	s.advance(L, s.framesArgument(L, 2, function))
	return lua.LNil
}

// waitUntil is sim:wait_until(fn, seconds). It returns the seconds that it took.
func (s *sim) waitUntil(L *lua.LState, function string) lua.LValue {
	const defaultSeconds = 60
	condition, hz := s.tester.functionArgument(L, 2, function), float64(s.rt.host.Hz())
	most := defaultSeconds * hz
	if L.Get(3) != lua.LNil {
		most = s.framesArgument(L, 3, function)
	}
	frames := 0.0
	for ; !holds(L, condition); frames++ {
		if frames >= most {
			s.rt.vm.Raise(L, "%s gave up: the condition was still false after %.6g simulated seconds", function, frames/hz)
		}
		s.advance(L, 1)
	}
	return lua.LNumber(frames / hz)
}

// advance runs frames, and raises a script's error at the end of its frame.
func (s *sim) advance(L *lua.LState, frames float64) {
	t, rt := s.tester, s.rt
	if t.inStub > 0 || rt.call.node != nil {
		t.vm.Raise(L, "time cannot be advanced from inside a frame")
	}
	for ; frames > 0 && s.unexpected == nil; frames-- {
		work := rt.work()
		t.vm.Apart(rt.host.Step)
		work = frameCost + rt.work() - work
		for _, m := range rt.modOrder {
			if m.workFrame == rt.host.Frame() {
				work += m.work
			}
		}
		t.spent += float64(work)
		t.checkBudget(L, s)
	}
	if s.unexpected != nil {
		t.vm.Raise(L, "%s", t.takeScriptError())
	}
}

func (t *tester) checkBudget(L *lua.LState, s *sim) {
	switch allowed := cmp.Or(t.allowed, 1); {
	case t.spent > allowed*simBudget:
		t.halt(L, "the test has used up its budget after %.6g simulated seconds; is this an endless loop? "+
			"If not, raise it, as in bt.sim({ budget = %v })", s.rt.host.Time(), 10*allowed)
	case len(s.events) > mostEvents*int(min(allowed, 4)):
		t.halt(L, "the simulation has had %d events in %.6g simulated seconds, which is the limit; is this an endless loop?",
			len(s.events), s.rt.host.Time())
	}
}
