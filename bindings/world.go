package bindings

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/fault"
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
		rt.args(L, function).Wrong(n, "list of two or three numbers")
	}
	if !isVector {
		rt.args(L, function).Wrong(n, "vector or actor")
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
	functions := map[string]lua.LGFunction{"Query": rt.query}
	for name, method := range map[string]func(L *lua.LState, function string) lua.LValue{
		"Find": rt.find, "Near": rt.near, "CanSee": rt.canSee, "PathLength": rt.pathLength,
		"MakeNoise": rt.makeNoise, "Spawn": rt.spawn,
	} {
		function := "world:" + name
		functions[name] = func(L *lua.LState) int {
			if Receiver[theWorld](rt.vm, L, "world", name); rt.rerunning { // what it got the first time is kept as state
				return give(L, lua.LNil)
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
			if value := rt.bridgeGet(L, L.Get(1), nameIn(L)); value != nil {
				return give(L, value)
			}
			method := methods.RawGet(L.Get(2))
			if method == lua.LNil {
				rt.refuseMember(L, "the world", methods, rt.exposedOf(rt.goValueOf(L.Get(1))).names())
			}
			return give(L, method)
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
	return rt.actorOf(needWorld[world.Directory](rt, L, function).Find(rt.args(L, function).Text(2)))
}

func (rt *runtime) near(L *lua.LState, function string) lua.LValue {
	proximity := needWorld[world.Proximity](rt, L, function)
	at, found := rt.placeArgument(L, 2, function)
	radius := rt.args(L, function).Number(3)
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
		noise.Loudness = rt.args(L, function).Number(3)
	}
	if found {
		effects.MakeNoise(noise)
	}
	return lua.LNil
}

// spawnCost is how many instructions a script is charged for each new actor.
const spawnCost = 100

// maxSpawnedBytes bounds the agents that scripts have spawned. A game's world may
// have no limit on actors, and none knows how large their trees are.
const maxSpawnedBytes = 1 << 30

// spawned keeps track of the agents that scripts have spawned.
type spawned struct {
	// ids and bytes include the agents that were removed since the last recount.
	ids   []int
	bytes int64
	// fullUntil is the first frame in which it is worth looking for room again.
	fullUntil int64
}

// agentBytes estimates an agent's own memory, which grows with its tree.
func agentBytes(tree *host.Tree) int64 {
	if tree == nil {
		return 512
	}
	return 512 + 16*int64(backend.Size(tree))
}

func (s *spawned) add(a *host.Agent, tree *host.Tree) {
	s.ids, s.bytes = append(s.ids, a.ID()), s.bytes+agentBytes(tree)
}

func (s *spawned) recount(h *host.Host) {
	ids := s.ids
	s.ids, s.bytes = ids[:0], 0
	for _, id := range ids {
		if a := h.Agent(id); a != nil {
			s.add(a, a.Tree())
		}
	}
}

// makeRoom returns an error unless agents of so many more bytes fit.
func (s *spawned) makeRoom(h *host.Host, bytes int64) error {
	if len(s.ids) > 2*h.Len()+64 {
		s.recount(h)
	}
	if s.bytes+bytes > maxSpawnedBytes && h.Frame() >= s.fullUntil {
		s.recount(h)
		s.fullUntil = h.Frame() + 1
	}
	if s.bytes+bytes > maxSpawnedBytes {
		return fault.New("limit", "the agents that scripts have spawned can take at most %d MiB; remove those that are done", maxSpawnedBytes>>20)
	}
	return nil
}

// spawnFields are those of an actor in a scene file.
var spawnFields = []host.Param{
	{Name: "name", Type: blackboard.String},
	{Name: "class", Type: blackboard.String},
	{Name: "at", Type: blackboard.Any}, // spawnPoint checks it
	{Name: "facing", Type: blackboard.Float},
	{Name: "speed", Type: blackboard.Float, Min: new(0.0)},
	{Name: "radius", Type: blackboard.Float, Min: new(0.0)},
	{Name: "tags", Type: blackboard.Tags},
	{Name: "props", Type: blackboard.Table},
	{Name: "tree", Type: blackboard.String},
	{Name: "blackboard", Type: blackboard.Table},
	{Name: "count", Type: blackboard.Int, Min: new(1.0), Max: new(1e6)},
}

// spawn is world:Spawn. It returns the actor or, given a count above 1, a list of them.
func (rt *runtime) spawn(L *lua.LState, function string) lua.LValue {
	spawner := needWorld[world.Spawner](rt, L, function)
	if table := ContentOf(L.Get(2)); table != nil && table.RawGetString("position") != lua.LNil {
		rt.vm.Fail(L, "unknown-field", `%s has no option "position"; did you mean "at"?`, function)
	}
	given := rt.args(L, function).Options(2, spawnFields)
	spawn := world.Spawn{
		Name: given["name"].Text(), Class: given["class"].Text(), Facing: given["facing"].Number(),
		At:   rt.spawnPoint(L, function, given["at"]),
		Tags: given["tags"].Tags(), Count: max(int(given["count"].Number()), 1),
	}
	if speed, has := given["speed"]; has {
		spawn.Speed = new(speed.Number())
	}
	if radius, has := given["radius"]; has {
		spawn.Radius = new(radius.Number())
	}
	for _, prop := range rt.namedValues(L, function, "props", given["props"]) {
		rt.check(L, world.CheckPropName(prop.Key))
		spawn.Props = append(spawn.Props, world.Argument{Name: prop.Key, Value: prop.Value})
	}
	agent, err := rt.agentToSpawn(L, function, given)
	rt.check(L, err)

	// The script pays for the actors. Their agents, which a large tree makes large, have a limit of their own.
	count := int64(spawn.Count)
	rt.vm.Charge(L, spawnCost*count, agentBytes(nil)*count)
	if agent.Tree != nil {
		rt.check(L, rt.spawned.makeRoom(rt.host, agentBytes(agent.Tree)*count))
	}
	ids, err := spawner.Spawn(spawn)
	rt.check(L, err)
	for i := 0; i < len(ids) && agent.Tree != nil; i++ {
		agent.Pawn = ids[i]
		a, err := rt.host.Spawn(agent)
		rt.check(L, err)
		rt.spawned.add(a, agent.Tree)
	}
	if spawn.Count > 1 || len(ids) == 0 {
		return rt.actorList(L, ids)
	}
	return rt.actorOf(ids[0])
}

func (rt *runtime) spawnPoint(L *lua.LState, function string, at blackboard.Value) world.Vec {
	if at.Type() == 0 {
		rt.vm.Fail(L, "missing-field", "%s needs at, the place for the actor", function)
	}
	if at.Type() != blackboard.Actor {
		point, err := (&host.Param{Type: blackboard.Vector}).Convert(at)
		if err != nil {
			rt.vm.Fail(L, "bad-argument", "%s: at %v", function, err)
		}
		return point.Vec()
	}
	state, exists := rt.host.Actor(at.Actor())
	if !exists {
		rt.vm.Fail(L, "destroyed-actor", "%s: at is an actor that has been destroyed", function)
	}
	return state.Position
}

// agentToSpawn checks all that it can, so that a mistake leaves no actor behind.
func (rt *runtime) agentToSpawn(L *lua.LState, function string, given map[string]blackboard.Value) (agent host.Spawning, err error) {
	agent.Keys = rt.namedValues(L, function, "blackboard", given["blackboard"])
	if _, has := given["tree"]; !has {
		if len(agent.Keys) > 0 {
			err = fault.New("missing-field", "%s has a blackboard, but no tree", function)
		}
		return agent, err
	}
	if agent.Tree, err = rt.findTree(L, given["tree"].Text()); err != nil {
		return agent, err
	}
	for _, first := range agent.Keys {
		if _, err := backend.FirstValue(agent.Tree, first, rt.host.World()); err != nil {
			return agent, fmt.Errorf("%s: %w", function, err)
		}
	}
	return agent, nil
}

func (rt *runtime) namedValues(L *lua.LState, function, field string, table blackboard.Value) (values []host.KeyValue) {
	data := table.Data()
	if data == nil {
		return nil
	}
	for _, e := range data.Entries {
		if e.Key.Type() == blackboard.String {
			values = append(values, host.KeyValue{Key: e.Key.Text(), Value: e.Value})
		}
	}
	if len(values) != len(data.List)+len(data.Entries) {
		rt.vm.Fail(L, "bad-argument", "%s: %s takes a table with named fields", function, field)
	}
	return values
}
