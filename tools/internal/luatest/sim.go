package luatest

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/bindings"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// What one test's simulations may do, counted in instructions.
const (
	simBudget = 60_000_000
	simCost   = 20_000
	simBytes  = 512 << 10
	frameCost = 100
	eventCost = 50
	maxEvents = 500_000

	commandCost = 50 // a call of a method or an assertion
	spawnCost   = 100
	missCost    = 2000 // finding a suggestion, or wording a failure
)

// sim is a host in a test.
type sim struct {
	*bindings.Driven
	tester *tester
	host   *btlua.Host
	// mods are those that it began with.
	mods   *btlua.Mods
	scene  string
	events []*trace.Event
	// unexpected is the first script error that the test has not been told of.
	unexpected *trace.Event
	expected   []expectedError
	stubbing
}

// simKey finds a host's sim.
type simKey struct{}

func (s *sim) bt() *lua.LTable { return s.Global("bt").(*lua.LTable) }

// LuaType names it in errors.
func (*sim) LuaType() string { return "sim" }

var simOptions = []host.Param{
	{Name: "hz", Type: blackboard.Int, Min: new(1.0), Max: new(float64(ast.MaxHz))},
	{Name: "seed", Type: blackboard.Int, Min: new(0.0)},
	{Name: "scene", Type: blackboard.String},
	{Name: "restore", Type: blackboard.Object}, // see takeOptions
	{Name: "files", Type: blackboard.Object},
	{Name: "budget", Type: blackboard.Float, Min: new(1.0), Max: new(1000.0)},
}

// newSim is bt.sim.
func (t *tester) newSim(L *lua.LState) int {
	saved, files := t.takeOptions(L)
	given := t.Args(L, "bt.sim").Options(1, simOptions)
	options := host.Options{Hz: int(given["hz"].Number()), Seed: 1}
	if seed, has := given["seed"]; has {
		options.Seed = uint64(seed.Number())
	}
	t.allowed = max(t.allowed, given["budget"].Number())
	t.VM.Charge(L, simCost, simBytes)
	mods := t.Mods
	if files != lua.LNil {
		mods = t.modsWith(L, files)
	} else if saved != nil {
		mods = saved.mods
	}
	s, err := t.startSim(mods, given["scene"].Text(), saved, options)
	t.check(L, err)
	if h, seed := s.Host(), given["seed"]; saved != nil && (options.Hz != 0 && options.Hz != h.Hz() ||
		seed.Type() != 0 && options.Seed != h.Seed() || given["scene"].IsSet() && given["scene"].Text() != saved.scene) {
		t.VM.Fail(L, "bad-argument", "bt.sim: a restored simulation has the hz, the seed and the scene of its save; leave them out")
	}
	t.spent += float64(s.LoadWork())
	t.checkBudget(L, s)
	return give(L, t.VM.UserData(s, t.simMeta))
}

func (t *tester) startSim(mods *btlua.Mods, scene string, saved *savedSim, options host.Options) (s *sim, err error) {
	s = &sim{Driven: t.Add(), tester: t, mods: mods, scene: scene, stubbing: stubbing{results: map[stubbedTask]host.Status{}}}
	var save []byte
	if saved != nil {
		save, s.scene, s.stubbing = saved.data, saved.scene, saved.clone()
	}
	options.Trace = s.record
	backend.AllowStubs(&options)
	backend.OnMade(&options, func(h *host.Host) {
		s.Join(h)
		backend.SetExtension(h, simKey{}, s)
		s.stubAgain(h, h.Library())
	})
	t.sims = append(t.sims, s)
	t.VM.Apart(func() { s.host, err = t.NewHost(mods, scene, save, options) })
	if err != nil {
		s.Close()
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
		"require": (*sim).require, "shared_of": (*sim).sharedOf, "running": (*sim).running, "raise": (*sim).raise,
	} {
		function := "sim:" + name
		functions[name] = func(L *lua.LState) int {
			s := bindings.Receiver[*sim](t.VM, L, "sim", name)
			t.VM.Charge(L, commandCost, 0)
			arguments := L.GetTop()
			L.Push(method(s, L, function)) // after any results that it has pushed itself
			return L.GetTop() - arguments
		}
	}
	methods := t.Functions(functions)
	return t.Functions(map[string]lua.LGFunction{
		"__index": func(L *lua.LState) int {
			s, _ := bindings.Unwrap(L.Get(1)).(*sim)
			switch name, _ := L.Get(2).(lua.LString); name {
			case "world":
				return give(L, s.Global("world"))
			case "shared":
				return give(L, s.bt().RawGetString("shared"))
			}
			return give(L, t.Member(L, "a sim", methods, simFields...))
		},
		"__tostring": func(L *lua.LState) int { return give(L, lua.LString("sim")) },
	})
}

// spawn is sim:spawn(tree, keys, options).
func (s *sim) spawn(L *lua.LState, function string) lua.LValue {
	t := s.tester
	tree, err := s.Host().Library().Tree(t.Mod, t.Args(L, function).Text(2))
	if err != nil {
		t.VM.Charge(L, missCost, 0)
	}
	t.check(L, err)
	given := t.Args(L, function).Options(4, spawnOptions)
	spawning := host.Spawning{Tree: tree, Once: given["once"].Bool()}
	if pawn := given["pawn"]; pawn.Type() == blackboard.String {
		spawning.Pawn = s.findActor(L, function, pawn.Text())
	} else if pawn.IsSet() {
		spawning.Pawn = pawn.Actor()
	}
	for name, item := range bindings.Entries(t.Args(L, function).Table(3)) {
		first, wanted := host.KeyValue{Key: bindings.ShowKey(name)}, blackboard.Any
		if key := tree.Key(first.Key); key != nil {
			wanted = key.Type
		}
		if first.Value, err = s.FromLua(L, item, wanted); err != nil {
			t.VM.Fail(L, "wrong-type", "cannot write the key %q: %v", first.Key, err)
		}
		spawning.Keys = append(spawning.Keys, first)
	}
	t.VM.Charge(L, spawnCost, 512+16*int64(backend.Size(tree)))
	var a *host.Agent
	t.VM.Apart(func() { a, err = s.Host().Spawn(spawning) })
	t.check(L, err)
	return s.Agent(a)
}

func (s *sim) findActor(L *lua.LState, function, name string) world.ActorID {
	t := s.tester
	id := s.FindActor(L, function, name)
	if id == 0 {
		var names []string
		for a := range s.Host().Agents() {
			names = append(names, s.Host().ActorName(a.Pawn()))
		}
		t.VM.Charge(L, missCost, 0)
		t.VM.Fail(L, "unknown-name", "the scene has no actor %.80q%s", name, fault.Suggest(name, names))
	}
	return id
}

// agent is sim:agent(name), and takes an agent's id too.
func (s *sim) agent(L *lua.LState, function string) lua.LValue {
	var a *host.Agent
	if id, isID := L.Get(2).(lua.LNumber); isID {
		a = s.Host().Agent(int(id))
	} else {
		a = s.Host().AgentOf(s.findActor(L, function, s.tester.Args(L, function).Text(2)))
	}
	if a == nil {
		s.tester.VM.Fail(L, "unknown-name", "there is no agent for %s", bindings.Show(L.Get(2)))
	}
	return s.Agent(a)
}

// require is sim:require(name).
func (s *sim) require(L *lua.LState, function string) lua.LValue {
	t := s.tester
	value, err := s.Require(t.Args(L, function).Text(2))
	if err == nil {
		return value
	}
	t.VM.Charge(L, missCost, 0)
	t.check(L, err)
	return nil
}

// sharedOf is sim:shared_of(mod).
func (s *sim) sharedOf(L *lua.LState, function string) lua.LValue {
	name := s.tester.Args(L, function).Text(2)
	shared := s.Shared(name)
	if shared == nil {
		var names []string
		for _, mod := range s.host.Mods().List() {
			names = append(names, mod.Name)
		}
		s.tester.VM.Charge(L, missCost, 0)
		s.tester.check(L, unknownMod(name, names))
	}
	return shared
}

// raise is sim:raise(name, payload).
func (s *sim) raise(L *lua.LState, function string) lua.LValue {
	t, name := s.tester, s.tester.Args(L, function).Text(2)
	payload, work, err := s.Raise(L, name, L.Get(3))
	t.spent += float64(frameCost + work)
	t.checkBudget(L, s)
	if err != nil {
		t.check(L, fault.New(cmp.Or(fault.Of(err).Code, "bad-argument"), "the event %.80q: %w", name, err))
	}
	if !s.inFrame() {
		s.raiseScriptError(L)
	}
	return payload
}

func (s *sim) inFrame() bool { return s.tester.inStub > 0 || s.InCallback() }

// step is sim:step(frames).
func (s *sim) step(L *lua.LState, function string) lua.LValue {
	frames := 1.0
	if L.Get(2) != lua.LNil {
		frames = s.tester.Args(L, function).Number(2)
	}
	if frames < 0 || frames != math.Floor(frames) {
		s.tester.VM.Fail(L, "bad-argument", "%s takes a whole number of frames, not %v; sim:wait takes seconds", function, frames)
	}
	s.advance(L, frames)
	return lua.LNil
}

// framesArgument reads seconds, and rounds them up as countdowns do.
func (s *sim) framesArgument(L *lua.LState, n int, function string) float64 {
	seconds := s.tester.Args(L, function).Number(n)
	if seconds < 0 {
		s.tester.VM.Fail(L, "bad-argument", "%s cannot wait for %v seconds", function, seconds)
	}
	return math.Ceil((seconds - host.Tolerance) * float64(s.Host().Hz()))
}

// wait is sim:wait(seconds).
func (s *sim) wait(L *lua.LState, function string) lua.LValue {
	s.advance(L, s.framesArgument(L, 2, function))
	return lua.LNil
}

// waitUntil is sim:wait_until(fn, seconds). It returns the seconds that it took.
func (s *sim) waitUntil(L *lua.LState, function string) lua.LValue {
	const defaultSeconds = 60
	condition, hz := s.tester.functionArgument(L, 2, function), float64(s.Host().Hz())
	limit := defaultSeconds * hz
	if L.Get(3) != lua.LNil {
		limit = s.framesArgument(L, 3, function)
	}
	frames := 0.0
	for ; !holds(L, condition); frames++ {
		if frames >= limit {
			s.tester.VM.Fail(L, "script-error", "%s gave up: the condition was still false after %.6g simulated seconds", function, frames/hz)
		}
		s.advance(L, 1)
	}
	return lua.LNumber(frames / hz)
}

// advance runs frames, and raises a script's error at the end of its frame.
func (s *sim) advance(L *lua.LState, frames float64) {
	t := s.tester
	if s.inFrame() {
		t.VM.Fail(L, "bad-call", "time cannot be advanced from inside a frame")
	}
	for ; frames > 0 && s.unexpected == nil; frames-- {
		t.spent += float64(frameCost + s.Step())
		t.checkBudget(L, s)
	}
	s.raiseScriptError(L)
}

func (s *sim) raiseScriptError(L *lua.LState) {
	if s.unexpected != nil {
		s.tester.VM.Fail(L, "script-error", "%s", s.tester.takeScriptError())
	}
}

func (t *tester) overBudget() bool { return t.spent > max(t.allowed, 1)*simBudget }

func (t *tester) haltOverBudget(L *lua.LState, when string) {
	t.halt(L, "the test has used up its budget %s; is this an endless loop? If not, raise it, as in bt.sim({ budget = %v })", when, 10*max(t.allowed, 1))
}

func (t *tester) checkBudget(L *lua.LState, s *sim) {
	switch {
	case t.overBudget():
		t.haltOverBudget(L, fmt.Sprintf("after %.6g simulated seconds", s.Host().Time()))
	case len(s.events) > maxEvents*int(min(max(t.allowed, 1), 4)):
		t.halt(L, "the simulation has had %d events in %.6g simulated seconds, which is the limit; is this an endless loop?",
			len(s.events), s.Host().Time())
	}
}

// savedSim is what sim:save gives.
type savedSim struct {
	data  []byte
	mods  *btlua.Mods
	scene string
	stubbing
}

// LuaType names it in errors.
func (*savedSim) LuaType() string { return "save" }

// savedByteCost is what a byte of a save or of a file counts for, in instructions.
const savedByteCost = 10

func (s *sim) needBetweenFrames(L *lua.LState, function string) {
	if s.inFrame() {
		s.tester.VM.Fail(L, "bad-call", "%s cannot be called from inside a frame", function)
	}
}

// save is sim:save().
func (s *sim) save(L *lua.LState, function string) lua.LValue {
	t := s.tester
	s.needBetweenFrames(L, function)
	var data bytes.Buffer
	var err error
	t.VM.Apart(func() { err = s.saveWithoutSpies(&data) })
	t.VM.Charge(L, simCost, int64(data.Len()))
	t.check(L, err)
	t.spent += savedByteCost * float64(data.Len())
	t.checkBudget(L, s)
	return t.VM.UserData(&savedSim{data.Bytes(), s.mods, s.scene, s.clone()}, t.Functions(nil))
}

// takeOptions returns bt.sim's options restore and files, which are no values of keys, and
// leaves the others as argument 1.
func (t *tester) takeOptions(L *lua.LState) (saved *savedSim, files lua.LValue) {
	options := bindings.ContentOf(L.Get(1))
	if options == nil {
		return nil, lua.LNil
	}
	if restore := options.RawGetString("restore"); restore != lua.LNil {
		if saved, _ = bindings.Unwrap(restore).(*savedSim); saved == nil {
			t.VM.Fail(L, "bad-argument", "bt.sim: restore takes what sim:save() returns, not %s", bindings.Show(restore))
		}
		t.spent += savedByteCost * float64(len(saved.data))
		t.VM.Charge(L, 0, int64(len(saved.data)))
	}
	others := t.Functions(nil)
	for key, value := range bindings.Entries(options) {
		if !slices.Contains([]string{"restore", "files"}, bindings.ShowKey(key)) {
			sandbox.Fill(others, key, value)
		}
	}
	L.Replace(1, others)
	return saved, options.RawGetString("files")
}
