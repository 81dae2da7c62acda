package bindings

import (
	"math"
	"reflect"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
)

// theWorld is the Go value of the global world.
type theWorld struct{}

func (theWorld) LuaType() string { return "world" }

// needWorld returns one of the world's interfaces, or raises an error that says
// what needed it.
func needWorld[T any](rt *runtime, L *lua.LState, what string) T {
	switch rt.vm.NoteGame(); {
	case rt.loading:
		rt.vm.Fail(L, "bad-call", "%s works only in a callback, not while the mod loads", what)
	case rt.host.World() == nil:
		rt.vm.Fail(L, "no-world", "%s needs a world, and this host has none; run a scene", what)
	}
	can, has := rt.host.World().(T)
	if !has {
		rt.vm.Fail(L, "world-lacks", "%s needs a world that has the interface %s, but %s", what, reflect.TypeFor[T](), world.WhyNot[T](rt.host.World()))
	}
	return can
}

// fieldErrorCode is the code for a failed __index or __newindex. It is no-world if the field
// is one that the game exposes, and the script looked for it in a world that the host lacks.
func (rt *runtime) fieldErrorCode(L *lua.LState, otherwise string) string {
	if L.Get(1) == rt.world && !rt.loading && rt.host.World() == nil {
		for _, x := range rt.scripts.exposed {
			if slices.Contains(x.names(), ShowKey(L.Get(2))) {
				return "no-world"
			}
		}
	}
	return otherwise
}

// work returns a running count of what the host and its world have done.
func (rt *runtime) work() int64 {
	if rt.meter == nil {
		return backend.Work(rt.host)
	}
	return backend.Work(rt.host) + rt.meter.Work()
}

// asPoint takes a vector, or a list of two or three numbers: a file's props and
// tables have no other way to write one.
func asPoint(v lua.LValue) (world.Vec, bool) {
	list := ContentOf(v)
	if list == nil {
		return asVector(v)
	}
	var axes [3]float64
	count := 0
	for range Entries(list) {
		number, isNumber := list.RawGetInt(count + 1).(lua.LNumber)
		if !isNumber || count == len(axes) {
			return world.Vec{}, false
		}
		axes[count] = float64(number)
		count++
	}
	return world.Vec{X: axes[0], Y: axes[1], Z: axes[2]}, count >= 2
}

// placeArgument takes a point or an actor. It returns false for a destroyed actor.
func (rt *runtime) placeArgument(L *lua.LState, n int, function string) (world.Place, bool) {
	if a, isActor := userValue[*actor](L.Get(n)); isActor {
		state, exists := rt.host.Actor(a.id)
		return world.Place{Actor: a.id, Point: state.Position}, exists
	}
	v, isVector := asPoint(L.Get(n))
	if !isVector && ContentOf(L.Get(n)) != nil {
		rt.wrongArgument(L, n, function, "list of two or three numbers")
	}
	if !isVector {
		rt.wrongArgument(L, n, function, "vector or actor")
	}
	if sum := v.X + v.Y + v.Z; math.IsNaN(sum) || math.IsInf(sum, 0) {
		rt.vm.Fail(L, "bad-argument", "%s takes a vector of finite numbers, not %s", function, blackboard.VectorValue(v))
	}
	return world.Place{Point: v}, true
}

// twoPlaces returns false if either is a destroyed actor.
func (rt *runtime) twoPlaces(L *lua.LState, function string) (from, to world.Vec, found bool) {
	a, hasFrom := rt.placeArgument(L, 2, function)
	b, hasTo := rt.placeArgument(L, 3, function)
	return a.Point, b.Point, hasFrom && hasTo
}

func (rt *runtime) newWorld() lua.LValue {
	functions := map[string]lua.LGFunction{}
	for name, method := range map[string]func(L *lua.LState, function string) lua.LValue{
		"Find": rt.find, "Near": rt.near, "CanSee": rt.canSee, "PathLength": rt.pathLength,
		"MakeNoise": rt.makeNoise, "Spawn": rt.spawn,
	} {
		function := "world:" + name
		functions[name] = func(L *lua.LState) int {
			if _, isWorld := userValue[theWorld](L.Get(1)); !isWorld {
				rt.missingColon(L, "world", name)
			}
			needWorld[any](rt, L, function)
			work := rt.work()
			result := method(L, function)
			rt.chargeSince(L, work)
			return give(L, result)
		}
	}
	methods := rt.methodTable(functions)
	return rt.vm.UserData(theWorld{}, rt.table(map[string]lua.LGFunction{
		"__index": func(L *lua.LState) int {
			if value := rt.bridgeGet(L); value != nil {
				return give(L, value)
			}
			return give(L, rt.member(L, "the world", methods, rt.exposedOf(rt.goValueOf(L.Get(1))).names()...))
		},
		"__newindex": func(L *lua.LState) int {
			if !rt.bridgeSet(L) {
				rt.vm.Fail(L, rt.fieldErrorCode(L, "read-only"), "cannot set world.%.80s: keep state in self, agent.bb or bt.shared", ShowKey(L.Get(2)))
			}
			return 0
		},
		"__tostring": func(L *lua.LState) int { return give(L, lua.LString("world")) },
	}))
}

func (rt *runtime) find(L *lua.LState, function string) lua.LValue {
	return rt.actorOf(needWorld[world.Directory](rt, L, function).Find(rt.stringArgument(L, 2, function)))
}

func (rt *runtime) near(L *lua.LState, function string) lua.LValue {
	proximity := needWorld[world.Proximity](rt, L, function)
	at, found := rt.placeArgument(L, 2, function)
	radius := rt.numberArgument(L, 3, function)
	rt.nearby = rt.nearby[:0]
	if found {
		rt.nearby = proximity.Near(at.Point, radius, rt.nearby)
	}
	return rt.actorList(L, rt.nearby)
}

func (rt *runtime) actorList(L *lua.LState, ids []world.ActorID) lua.LValue {
	rt.vm.Charge(L, 4*int64(len(ids)), 96+16*int64(len(ids)))
	list := rt.vm.Table(len(ids), 0)
	for _, id := range ids {
		list.Append(rt.actorOf(id))
	}
	return list
}

func (rt *runtime) canSee(L *lua.LState, function string) lua.LValue {
	vision := needWorld[world.Vision](rt, L, function)
	from, to, found := rt.twoPlaces(L, function)
	return lua.LBool(found && vision.CanSee(from, to))
}

func (rt *runtime) pathLength(L *lua.LState, function string) lua.LValue {
	distances := needWorld[world.Distances](rt, L, function)
	if from, to, found := rt.twoPlaces(L, function); found {
		if length, exists := distances.PathLength(from, to); exists {
			return lua.LNumber(length)
		}
	}
	return lua.LNil
}

func (rt *runtime) makeNoise(L *lua.LState, function string) lua.LValue {
	effects := needWorld[world.Effects](rt, L, function)
	at, found := rt.placeArgument(L, 2, function)
	noise := world.Noise{By: at.Actor, At: at.Point, Loudness: 1}
	if L.Get(3) != lua.LNil {
		noise.Loudness = rt.numberArgument(L, 3, function)
	}
	if found {
		effects.MakeNoise(noise)
	}
	return lua.LNil
}
