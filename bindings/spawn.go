package bindings

import (
	"fmt"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/fault"
)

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

// options reads a table of named options, each of which may be left out.
func (rt *runtime) options(L *lua.LState, n int, function string, fields []host.Param) map[string]blackboard.Value {
	table := rt.tableArgument(L, n, function)
	if table == nil {
		return nil
	}
	given := map[string]blackboard.Value{}
	for key, item := range Entries(table) {
		name := ShowKey(key)
		at := slices.IndexFunc(fields, func(p host.Param) bool { return p.Name == name })
		if at < 0 {
			var names []string
			for _, p := range fields {
				names = append(names, p.Name)
			}
			rt.vm.Fail(L, "unknown-field", "%s has no option %.40q%s", function, name, fault.Suggest(name, names))
		}
		value, err := rt.fromLua(L, item, fields[at].Type)
		if err == nil {
			value, err = fields[at].Convert(value)
		}
		if err != nil {
			rt.vm.Fail(L, "bad-argument", "%s: %s %v", function, name, err)
		}
		given[name] = value
	}
	return given
}

// spawn is world:Spawn. It returns the actor or, given a count above 1, a list of them.
func (rt *runtime) spawn(L *lua.LState, function string) lua.LValue {
	spawner := needWorld[world.Spawner](rt, L, function)
	if table := ContentOf(L.Get(2)); table != nil && table.RawGetString("position") != lua.LNil {
		rt.vm.Fail(L, "unknown-field", `%s has no option "position"; did you mean "at"?`, function)
	}
	given := rt.options(L, 2, function, spawnFields)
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
