package bindings

import (
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// Driver is an interpreter for Lua that drives hosts from outside, as a scripted test does. The
// hosts run their scripts in it too, so that Lua holds agents, actors and vectors just as nodes do.
type Driver struct {
	VM *sandbox.VM
	// WaitHint ends the error for calling bt.wait outside a node.
	WaitHint string

	api   *runtime // has no host and no mods
	mod   string
	hosts []*Driven
}

// NewDriver makes a driver that names trees and libraries as a mod does. Outside nodes,
// math.random draws from random.
func (s *Scripts) NewDriver(mod string, random func() uint64) *Driver {
	d := &Driver{VM: sandbox.New(limitsOfCalls(s.options.Limits)), api: newRuntime(s, nil), mod: mod}
	d.api.vm, d.VM.NameOf = d.VM, typeName
	d.api.attachDebugger()
	// A runtime's own hooks serve one host, and these must serve them all.
	d.VM.Changed = func() {
		for h := range d.attached {
			h.rt.forgetAnswers()
		}
	}
	d.VM.Agents = func() (agents int) {
		for h := range d.attached {
			agents = max(agents, h.rt.crowd())
		}
		return agents
	}
	d.VM.Random = func() uint64 {
		for h := range d.attached {
			if h.InCallback() || h.rt.loading {
				return h.random()
			}
		}
		return random()
	}
	d.VM.MethodHint = func(receiver lua.LValue, method string) string {
		for h := range d.attached {
			if a, isActor := userValue[*actor](receiver); isActor && a.self.Metatable == h.rt.actorMeta {
				return h.rt.hintAtActorMethod(receiver, method)
			}
		}
		return ""
	}
	return d
}

func (d *Driver) attached(yield func(*Driven) bool) {
	for _, h := range d.hosts {
		if h.rt != nil && !yield(h) {
			return
		}
	}
}

// Functions makes a table of Go functions.
func (d *Driver) Functions(functions map[string]lua.LGFunction) *lua.LTable {
	return d.api.table(functions)
}

// Member serves an __index from methods, or raises an error that suggests a method or a field.
func (d *Driver) Member(L *lua.LState, owner string, methods *lua.LTable, fields ...string) lua.LValue {
	return d.api.member(L, owner, methods, fields...)
}

// Modules yields the game's modules, for their constants. Their functions need a host.
func (d *Driver) Modules(yield func(name string, module lua.LValue) bool) {
	d.api.makeModules()
	for _, m := range d.api.scripts.modules {
		if !yield(m.Name, d.api.gameModules[m.Name]) {
			return
		}
	}
}

// Vec is bt.vec.
func (d *Driver) Vec(L *lua.LState) int { return d.api.vec(L) }

// Args reads the arguments of a function, which errors name as in "bt.sim" or "sim:step".
func (d *Driver) Args(L *lua.LState, function string) Args { return d.api.args(L, function) }

// Unwrap returns the Go value of a userdata, such as a *host.Agent, a world.ActorID or a blackboard.Vec, or nil.
func Unwrap(v lua.LValue) any {
	switch value, _ := userValue[any](v); value := value.(type) {
	case *agent:
		return value.Agent
	case *actor:
		return value.id
	case *vector:
		return value.Vec
	default:
		return value
	}
}

// Driven is the Lua of one host that shares a driver's interpreter.
type Driven struct {
	driver *Driver
	rt     *runtime // nil until the scripts are attached
	stubs  map[string]lua.LGFunction
	random func() uint64 // what the host's scripts would draw from without a driver
}

// driverKey finds a host's Driven.
type driverKey struct{}

// Add makes room for a host, which must Join before its scripts are attached.
func (d *Driver) Add() *Driven {
	h := &Driven{driver: d, stubs: map[string]lua.LGFunction{}}
	d.hosts = append(d.hosts, h)
	return h
}

// Join makes a new host run its scripts in the driver's interpreter.
func (h *Driven) Join(made *host.Host) { backend.SetExtension(made, driverKey{}, h) }

// joinDriver moves a new runtime to the interpreter of its host's driver, if it has one.
func (rt *runtime) joinDriver() {
	if h, isDriven := backend.Extension(rt.host, driverKey{}).(*Driven); isDriven {
		d := h.driver
		h.rt, h.random, rt.stubs = rt, rt.vm.Random, h.stubs
		if d.VM.Follower == nil && rt.vm.Follower != nil {
			d.follow(rt.vm.Follower)
		}
		rt.driver, rt.vm, rt.vectorMeta = d, d.VM, d.api.vectorMeta
	}
}

// follow tells a follower what code runs. A host may have another text under a file's name,
// so a function counts only if the driver's own scripts have one with the same lines.
func (d *Driver) follow(f *sandbox.Follower) {
	own, counters := map[string][][]int{}, f.Counters
	for _, m := range d.api.scripts.mods {
		for _, chunk := range m.chunks() {
			own[chunk.Name()] = chunk.Lines()
		}
	}
	f.Counters = func(file string, lines []int) []int64 {
		if slices.ContainsFunc(own[file], func(other []int) bool { return slices.Equal(lines, other) }) {
			return counters(file, lines)
		}
		return make([]int64, len(lines))
	}
	d.VM.Follower = f
}

// Close makes the driver forget the host.
func (h *Driven) Close() {
	if h.rt != nil {
		h.rt.loaded.Close()
	}
	h.driver.hosts = slices.DeleteFunc(h.driver.hosts, func(other *Driven) bool { return other == h })
}

// StubFunction puts f in the place of a module's function, such as "game.damage". If that
// waits, what f returns is the answer in the next frame.
func (h *Driven) StubFunction(name string, f lua.LGFunction) { h.stubs[name] = f }

// Host returns the host that has joined.
func (h *Driven) Host() *host.Host { return h.rt.host }

// InCallback tells whether one of the host's nodes is running Lua.
func (h *Driven) InCallback() bool { return h.rt.call.node != nil }

// Global returns world or bt, as the driver's mod sees it.
func (h *Driven) Global(name string) lua.LValue {
	return map[string]lua.LValue{"world": h.rt.world, "bt": h.rt.mods[h.driver.mod].bt}[name]
}

// Shared returns a mod's bt.shared, or nil if there is no such mod.
func (h *Driven) Shared(mod string) lua.LValue {
	if m := h.rt.mods[mod]; m != nil {
		return m.shared()
	}
	return nil
}

// Require is the require of the driver's mod.
func (h *Driven) Require(name string) (lua.LValue, error) {
	return h.rt.require(h.rt.mods[h.driver.mod], name)
}

// Agent returns an agent as scripts hold it.
func (h *Driven) Agent(a *host.Agent) lua.LValue { return h.rt.agentValue(a) }

// FindActor is world:Find, for a function of another name.
func (h *Driven) FindActor(L *lua.LState, function, name string) world.ActorID {
	return needWorld[world.Directory](h.rt, L, function).Find(name)
}

// ToLua returns a value as scripts hold it.
func (h *Driven) ToLua(v blackboard.Value) lua.LValue { return h.rt.toLua(v) }

// FromLua copies a script's value for a key of the wanted type.
func (h *Driven) FromLua(L *lua.LState, v lua.LValue, wanted blackboard.Type) (blackboard.Value, error) {
	return h.rt.fromLua(L, v, wanted)
}

// Waiting yields the calls of the host's nodes that wait.
func (h *Driven) Waiting(yield func(*sandbox.Suspended) bool) { h.rt.waitingCalls(yield) }

// LoadWork returns the instructions that the mods have just taken to load.
func (h *Driven) LoadWork() (work int64) {
	for _, m := range h.rt.modOrder {
		work += m.work
	}
	return work
}

// Step runs a frame, and returns the work of the host, its world and its scripts, in instructions.
func (h *Driven) Step() int64 {
	before := h.rt.work()
	h.rt.vm.Apart(h.rt.host.Step)
	return h.rt.work() - before + h.scriptWork()
}

// scriptWork returns the instructions that scripts have taken in the present frame.
func (h *Driven) scriptWork() (work int64) {
	for _, m := range h.rt.modOrder {
		if m.workFrame == h.rt.host.Frame() {
			work += m.work
		}
	}
	return work
}

// Raise raises an event as a game does. It returns the payload as the handlers left it, and their work.
func (h *Driven) Raise(L *lua.LState, name string, payload lua.LValue) (result lua.LValue, work int64, err error) {
	rt := h.rt
	value, err := rt.fromLua(L, payload, blackboard.Any)
	if err != nil {
		return nil, 0, err
	}
	before := rt.work() + h.scriptWork()
	rt.vm.Apart(func() { value, err = rt.scripts.Raise(rt.host, name, value) })
	return rt.copyPayload(L, rt.toLua(value)), rt.work() + h.scriptWork() - before, err
}
