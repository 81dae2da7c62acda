package bindings

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// runtime is the interpreter of one host.
type runtime struct {
	scripts *Scripts
	// host is nil in the run that only looks for classes.
	host     *host.Host
	vm       *sandbox.VM
	driver   *Driver // nil unless vm is a driver's
	mods     map[string]*modState
	modOrder []*modState
	// classes are in the order of their definitions, which is the same in every run.
	classes   []*class
	namesakes map[string][]*class // by their bare names
	wrapping
	// loading is set until the node files have run.
	loading bool
	// rerunning is set while a library that a callback had required runs again.
	rerunning bool
	loadLogs  int
	quiet     bool // drops what files print as they load
	// loaded knows what loading made, and methods holds the API's own functions for it.
	loaded  *sandbox.Loaded
	methods map[string]lua.LValue
	// namesV1 is set in a host that has restored a save, or replays a recording, of version 1.
	namesV1 *sandbox.NamesV1
	// lostSelves has the nodes that the last reload or restore has warned of.
	lostSelves map[string]bool
	// gameModules has the views of the game's modules, and stubs what a test has put in the place of their functions.
	gameModules map[string]lua.LValue
	stubs       map[string]lua.LGFunction
	// modules lists the libraries that have run, in the order in which they began.
	modules []module
	// loadRandom serves math.random while no agent is there to draw from.
	loadRandom rand.PCG

	events
	// eventDepth counts the events in progress. inEventCycle is set from when they pass the limit until they end.
	eventDepth   int
	inEventCycle bool
	// dataRead has the views of the data files that scripts have asked for.
	dataRead map[string]lua.LValue
	// before tells of the mods as they were, during a reload or a restore.
	before []modSummary

	call call
	// The first vectorsLeft of vectors are yet to be used.
	vectors       *vectorBlock
	vectorsLeft   int
	vectorMethods *lua.LTable
	// nodes finds a node by its self.
	nodes map[*lua.LTable]*node
	auditor
	loadAccount
	operated
	// epoch counts the times that all cached answers were dropped.
	epoch        int
	uncached     bool
	readTrackers []*readTracker // those in use, innermost last

	vectorMeta, actorMeta, agentMeta, boardMeta, declarationMeta, objectMeta *lua.LTable
	selfMethods                                                              [4]*lua.LTable // by kind
	views                                                                    viewCache
	actors                                                                   actorCache
	world                                                                    lua.LValue
	meter                                                                    world.Meter
	nearby                                                                   []world.ActorID // scratch
	goMethods                                                                map[methodKey]lua.LValue
	goMethodKeys                                                             map[lua.LValue]methodKey
}

// modState is one mod in one runtime.
type modState struct {
	*compiledMod
	order int // in runtime.modOrder
	env   *sandbox.Env
	bt    *lua.LTable
	// required holds each library's value, or nil while the library runs.
	required map[string]lua.LValue

	account
	// work counts the instructions spent in the frame workFrame, or in loading.
	work, workFrame int64
	quarantined     bool
	// endlessIndex is set once an __index function of its classes has overrun, and none is asked again.
	endlessIndex bool
}

func newRuntime(s *Scripts, h *host.Host) *runtime {
	rt := &runtime{
		scripts: s, host: h, vm: sandbox.New(limitsOfCalls(s.options.Limits)),
		mods: map[string]*modState{}, nodes: map[*lua.LTable]*node{}, methods: map[string]lua.LValue{},
		actors: actorCache{known: map[world.ActorID]*actor{}}, goMethods: map[methodKey]lua.LValue{},
		goMethodKeys: map[lua.LValue]methodKey{}, dataRead: map[string]lua.LValue{}, gameModules: map[string]lua.LValue{},
	}
	rt.headroom = keptLimit(s.options.Limits, 0, 0)
	rt.vm.Changed, rt.vm.GetField, rt.vm.SetField = rt.forgetAnswers, rt.getField, rt.setField
	rt.vm.Arithmetic, rt.vm.TextOf = rt.vectorArithmetic, rt.vectorText
	rt.vm.HasFields, rt.vm.NextField = rt.isBoard, rt.nextKey
	rt.vm.NameOf, rt.vm.MethodHint = typeName, rt.hintAtActorMethod
	rt.vm.Random = func() uint64 {
		if n := rt.call.node; n != nil {
			rt.vm.NoteGame()
			return backend.RandomBits(n.context)
		}
		return rt.loadRandom.Uint64()
	}
	rt.vectorMeta, rt.agentMeta, rt.boardMeta = rt.newVectorMeta(), rt.newAgentMeta(), rt.newBoardMeta()
	rt.declarationMeta, rt.objectMeta = rt.table(nil), rt.newObjectMeta()
	rt.actorMeta, rt.world = rt.newActorMeta(), rt.newWorld()
	if h != nil {
		rt.vm.Explain = backend.Profiling(h)
		rt.vm.Follower = followerFor(backend.Monitor(h))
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
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		sandbox.FillField(t, name, rt.vm.Function(functions[name]))
	}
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
		sandbox.FillField(t, name, rt.methods[name])
	}
	return t
}

// pureTable is methodTable for functions that a cached condition may call.
func (rt *runtime) pureTable(functions map[string]lua.LGFunction) *lua.LTable {
	for name, f := range functions {
		rt.methods[name] = rt.vm.Pure(f)
	}
	return rt.methodTable(functions)
}

// load runs the node files. A host's runtime must then call finishLoading.
func (rt *runtime) load(faults *fault.List) {
	rt.loading, rt.loaded, rt.namesV1 = true, rt.vm.NewLoaded(), nil
	rt.events = events{map[string][]*class{}, map[[2]string]*lua.LTable{}}
	rt.beginLoading()
	rt.namesakes, rt.wrapping = map[string][]*class{}, wrapping{}
	rt.loaded.AddFixed("", "world", rt.world)
	rt.makeModules()
	for _, name := range slices.Sorted(maps.Keys(rt.methods)) {
		rt.loaded.AddFixed("", "method "+name, rt.methods[name])
	}
	for _, mod := range rt.scripts.mods {
		m := &modState{compiledMod: mod, order: len(rt.modOrder), required: map[string]lua.LValue{}}
		m.env = rt.vm.NewEnv(sandbox.EnvOptions{
			Print:   rt.print,
			Require: func(name string) (lua.LValue, error) { return rt.require(m, name) },
		})
		rt.loaded.AddEnv(mod.name, m.env)
		m.bt = rt.newBT(m)
		m.env.Set("bt", m.bt)
		m.env.Set("world", rt.world)
		for _, module := range rt.scripts.modules {
			m.env.Set(module.Name, rt.gameModules[module.Name])
		}
		rt.mods[mod.name], rt.modOrder = m, append(rt.modOrder, m)
		classes, wraps := len(rt.classes), len(rt.wraps)
		for _, chunk := range mod.nodes {
			if err := rt.runFile(m, chunk); err != nil {
				addFault(faults, err)
				if err.Overrun {
					break // a thousand endless files must not each take their time
				}
			}
		}
		rt.finishSubclasses(rt.classes[classes:], faults)
		rt.finishWraps(rt.wraps[wraps:], faults)
	}
	classes := len(rt.classes)
	rt.findCallbacks(faults)
	rt.loading, rt.classes = false, rt.classes[:classes] // an __index function is too late to define one
	if rt.host != nil && rt.replaysVersion1() {
		rt.nameAsV1()
	}
	rt.addTests()
}

// finishLoading names what the files have made. From now on, what is written there is state.
func (rt *runtime) finishLoading() {
	for _, m := range rt.modOrder {
		rt.loaded.AddState(m.name, "bt.shared", m.shared())
	}
	rt.loaded.Finish()
}

func (c *class) fullName() string { return kindName(c.kind) + " " + c.mod.name + ":" + c.name }

func (m *modState) shared() lua.LValue { return m.bt.RawGetString("shared") }

// check raises a Go error, if there is one, at the calling line.
func (rt *runtime) check(L *lua.LState, err error) {
	if err != nil {
		rt.vm.Fail(L, codeOf(err, "go-error"), "%v", err)
	}
}

// codeOf returns an error's own code, or else the given one.
func codeOf(err error, otherwise string) string { return cmp.Or(fault.Of(err).Code, otherwise) }

// newBT makes a mod's table bt.
func (rt *runtime) newBT(m *modState) *lua.LTable {
	bt := rt.table(map[string]lua.LGFunction{
		"task":       rt.classMaker(m, host.Task),
		"decorator":  rt.classMaker(m, host.Decorator),
		"service":    rt.classMaker(m, host.Service),
		"generator":  rt.classMaker(m, generator),
		"query_test": rt.classMaker(m, queryTest),

		"bool":   rt.declarer(blackboard.Bool),
		"int":    rt.declarer(blackboard.Int),
		"float":  rt.declarer(blackboard.Float),
		"string": rt.declarer(blackboard.String),
		"vector": rt.declarer(blackboard.Vector),
		"actor":  rt.declarer(blackboard.Actor),
		"table":  rt.declarer(blackboard.Table),
		"enum":   rt.declareEnum,
		"key":    rt.declareKey,

		"wait":         rt.wait,
		"wait_message": rt.waitMessage,
		"copy":         rt.copy,
		"inspect":      rt.inspect,
		"on":           rt.on(m),
		"raise":        rt.raise,
		"agents":       rt.agents,
		// Files load alike in every host, so for them it is always the beginning.
		"time": func(L *lua.LState) int {
			if rt.vm.NoteGame(); rt.loading {
				return give(L, lua.LNumber(0))
			}
			return give(L, rt.vm.Number(rt.host.Time()))
		},
		"frame": func(L *lua.LState) int {
			if rt.vm.NoteGame(); rt.loading {
				return give(L, lua.LNumber(0))
			}
			return give(L, rt.vm.Number(float64(rt.host.Frame())))
		},
	})
	sandbox.FillField(bt, "vec", rt.vm.Pure(rt.vec))
	sandbox.FillField(bt, "data", rt.vm.Pure(rt.data(m)))
	sandbox.FillField(bt, "mods", rt.vm.View(rt.viewContent(rt.scripts.versions.Data()), readOnly, rt.scripts.versions))
	sandbox.FillField(bt, "wrap", rt.vm.Function(rt.wrapper(m)))
	rt.loaded.AddFixed(m.name, "bt", bt)
	rt.loaded.AddMembers(m.name, "bt.", bt)
	sandbox.FillField(bt, "shared", rt.vm.Table(0, 0))
	return bt
}

// copy is bt.copy(table).
func (rt *runtime) copy(L *lua.LState) int {
	if ContentOf(L.Get(1)) == nil {
		rt.args(L, "bt.copy").Wrong(1, "table")
	}
	return give(L, rt.deepCopy(L, L.Get(1), "bt.copy", false, 1))
}

// deepCopy names the copy as what in an error. With keepInstances, a table that has a metatable is not copied.
func (rt *runtime) deepCopy(L *lua.LState, v lua.LValue, what string, keepInstances bool, depth int) lua.LValue {
	from := ContentOf(v)
	if from == nil || keepInstances && from.Metatable.Type() == lua.LTTable {
		return v
	}
	if depth > maxTableDepth {
		rt.vm.Fail(L, "limit", "%s: %v", what, errTableTooDeep)
	}
	rt.vm.Charge(L, 8, 128)
	to := rt.vm.Table(0, 0)
	for key, item := range sandbox.Pairs(L, from) {
		sandbox.RawSet(L, to, key, rt.deepCopy(L, item, what, keepInstances, depth+1))
	}
	return to
}

func followerFor(monitor host.Monitor) *sandbox.Follower {
	switch w := monitor.(type) {
	case ComparisonMonitor:
		return &sandbox.Follower{Counters: w.Counters, Compared: w.Compared}
	case CodeMonitor:
		return &sandbox.Follower{Counters: w.Counters}
	}
	return nil
}

// CodeMonitor is a host.Monitor that also learns what Lua runs, from the loading
// of the files on.
type CodeMonitor interface {
	// Counters is asked once for each function that runs on a host, given the line
	// of each instruction, or 0 if it has none. Each instruction's runs are counted
	// in the slice that it returns, which must be as long as lines.
	Counters(file string, lines []int) []int64
}

// ComparisonMonitor is a CodeMonitor that is also told what scripts compare.
type ComparisonMonitor interface {
	CodeMonitor
	// Compared is given two float64s or two strings.
	Compared(file string, line int, left, right any)
}
