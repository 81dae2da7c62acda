package bindings

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/sandbox"
)

// runtime is the interpreter of one host.
type runtime struct {
	scripts *scripts
	// host is nil in the run that only looks for classes.
	host     *host.Host
	vm       *sandbox.VM
	mods     map[string]*modState
	modOrder []*modState
	// classes are in the order of their definitions, which is the same in every run.
	classes []*class
	// loading is set until the node files have run.
	loading  bool
	loadLogs int
	quiet    bool // drops what files print as they load
	// fixtures names what loading made, and methods holds the API's own functions for it.
	fixtures *sandbox.Fixtures
	methods  map[string]lua.LValue
	// loadRandom serves math.random while no agent is there to draw from.
	loadRandom rand.PCG

	call    call
	lastGap lua.LValue
	// nodes finds a node by its self.
	nodes map[*lua.LTable]*node
	auditor
	// epoch counts the times that all cached answers were dropped.
	epoch     int
	uncached  bool
	recorders []*recorder // those in use, innermost last

	vectorMeta, actorMeta, agentMeta, boardMeta, declarationMeta, objectMeta *lua.LTable
	selfMethods                                                              [4]*lua.LTable // by kind
	views                                                                    viewCache
	actors                                                                   actorCache
	world                                                                    lua.LValue
	meter                                                                    world.Meter
	nearby                                                                   []world.ActorID // scratch
	goMethods                                                                map[methodKey]lua.LValue
}

// modState is one mod in one runtime.
type modState struct {
	*compiledMod
	env *sandbox.Env
	bt  *lua.LTable
	// required holds each library's value, or nil while the library runs.
	required map[string]lua.LValue

	byHash map[uint64]*sandbox.Chunk // made when first needed
	named  bool                      // its fixtures have been named
	account
	// work counts the instructions spent in the frame workFrame, or in loading.
	work, workFrame int64
	quarantined     bool
}

func newRuntime(s *scripts, h *host.Host) *runtime {
	rt := &runtime{
		scripts: s, host: h, vm: sandbox.New(limitsOfCalls(s.options.Limits)),
		mods: map[string]*modState{}, nodes: map[*lua.LTable]*node{}, methods: map[string]lua.LValue{},
		actors: actorCache{known: map[world.ActorID]*actor{}}, goMethods: map[methodKey]lua.LValue{},
	}
	rt.headroom = keptLimit(s.options.Limits, 0, 0)
	rt.vm.Changed, rt.vm.GetField, rt.vm.SetField = rt.forgetAnswers, rt.getField, rt.setField
	rt.vm.NameOf, rt.vm.MethodHint = typeName, rt.hintAtActorMethod
	rt.vm.Random = func() uint64 {
		if n := rt.call.node; n != nil {
			return n.context.RandomBits()
		}
		return rt.loadRandom.Uint64()
	}
	rt.vectorMeta, rt.agentMeta, rt.boardMeta = rt.newVectorMeta(), rt.newAgentMeta(), rt.newBoardMeta()
	rt.declarationMeta, rt.objectMeta = rt.table(nil), rt.newObjectMeta()
	rt.actorMeta, rt.world = rt.newActorMeta(), rt.newWorld()
	if h != nil {
		rt.vm.Explain = h.Profiling()
		rt.vm.Follower = followerFor(engine.Witness(h))
		rt.meter, _ = h.World().(world.Meter)
	}
	for kind, methods := range rt.newSelfMethods() {
		rt.selfMethods[kind] = rt.methodTable(methods)
	}
	return rt
}

// table makes a table of Go functions, in the order of their names.
func (rt *runtime) table(functions map[string]lua.LGFunction) *lua.LTable {
	t := rt.vm.Table(0, len(functions))
	rt.addFunctions(t, functions)
	return t
}

// methodTable is table for functions that a script can get hold of, and so a save.
// Two of one name must do the same.
func (rt *runtime) methodTable(functions map[string]lua.LGFunction) *lua.LTable {
	t := rt.vm.Table(0, len(functions))
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		if rt.methods[name] == nil {
			rt.methods[name] = rt.vm.Function(functions[name])
		}
		t.RawSetString(name, rt.methods[name])
	}
	return t
}

// pureTable is methodTable for functions that a cached condition may call.
func (rt *runtime) pureTable(functions map[string]lua.LGFunction) *lua.LTable {
	t := rt.table(functions)
	for name, f := range functions {
		rt.methods[name] = rt.vm.Pure(f)
		t.RawSetString(name, rt.methods[name])
	}
	return t
}

func (rt *runtime) addFunctions(t *lua.LTable, functions map[string]lua.LGFunction) {
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		t.RawSetString(name, rt.vm.Function(functions[name]))
	}
}

func (rt *runtime) load(faults *diag.List) {
	rt.loading = true
	for _, mod := range rt.scripts.mods {
		m := &modState{compiledMod: mod, required: map[string]lua.LValue{}}
		m.env = rt.vm.NewEnv(sandbox.EnvOptions{
			Print:   rt.print,
			Require: func(name string) (lua.LValue, error) { return rt.require(m, name) },
		})
		m.bt = rt.newBT(m)
		m.env.Set("bt", m.bt)
		m.env.Set("world", rt.world)
		rt.mods[mod.name], rt.modOrder = m, append(rt.modOrder, m)
		for _, chunk := range mod.nodes {
			_, err := m.env.Run(chunk)
			if err == nil || !err.Overrun {
				err = cmp.Or(rt.afterLoading(m, chunk), err)
			}
			if err != nil {
				faults.Errorf(position(err), "%s", err.Message)
				if err.Overrun {
					break // a thousand endless files must not each take their time
				}
			}
		}
	}
	rt.loading = false
	for _, class := range rt.classes {
		class.findCallbacks()
	}
	if rt.host != nil {
		rt.nameFixtures()
	}
}

// require runs a library once, with the globals of the mod that it belongs to.
func (rt *runtime) require(from *modState, name string) (lua.LValue, error) {
	owner, path := from, name
	if mod, rest, qualified := strings.Cut(name, ":"); qualified {
		if owner, path = rt.mods[mod], rest; owner == nil || owner != from && !slices.Contains(from.depends, mod) {
			hint := cmp.Or(diag.Suggest(mod, from.depends), "; add it to depends in mod.toml")
			return nil, fmt.Errorf("cannot require %.80q: the mod %q does not depend on %.40q%s", name, from.name, mod, hint)
		}
	}
	path = strings.ReplaceAll(path, "/", ".")
	chunk, found := owner.libraries[path]
	value, begun := owner.required[path]
	switch {
	case !found:
		return nil, fmt.Errorf("module %.80q not found: require loads only what is in lib/ of the mod %q%s",
			name, owner.name, rt.suggestLibrary(owner, path))
	case chunk == nil:
		return nil, fmt.Errorf("module %q has a syntax error", name)
	case begun && value == nil:
		return nil, fmt.Errorf("module %q requires itself, in a cycle", name)
	case begun:
		return value, nil
	}
	owner.required[path] = nil
	value, err := owner.env.Run(chunk)
	if err != nil {
		delete(owner.required, path)
		return nil, err
	}
	if value == lua.LNil {
		value = lua.LTrue
	}
	owner.required[path] = value
	if rt.fixtures != nil && owner.named && rt.mods[owner.name] == owner {
		rt.fixtures.Name("module "+owner.name+":"+path, value)
		rt.fixtures.Walk()
	}
	return value, nil
}

// suggestLibrary also knows a file's name, and a dependency's library without its mod.
func (rt *runtime) suggestLibrary(m *modState, path string) string {
	path = strings.TrimSuffix(strings.TrimPrefix(path, "lib."), ".lua")
	if _, found := m.libraries[path]; found {
		return fmt.Sprintf("; did you mean %q?", path)
	}
	for _, mod := range m.depends {
		if name := strings.TrimPrefix(path, mod+"."); rt.mods[mod] != nil && rt.mods[mod].libraries[name] != nil {
			return fmt.Sprintf("; did you mean %q?", mod+":"+name)
		}
	}
	return diag.Suggest(path, slices.Sorted(maps.Keys(m.libraries)))
}

// check raises a Go error, if there is one, at the calling line.
func (rt *runtime) check(L *lua.LState, err error) {
	if err != nil {
		rt.vm.Raise(L, "%v", err)
	}
}
