package bindings

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/lua/sandbox"
	"github.com/btlua/btlua/internal/wire"
)

// Restoring reads the scripts' part of a save. Faults go
// to the Reader.
type Restoring struct {
	// resumeAuditor is nil for a save of version 1.
	resumeAuditor func()

	rt       *runtime
	host     *host.Restoring
	unpacker *sandbox.Unpacker
	// unbound holds the selves whose node has not been met, and may be gone.
	unbound map[lua.LValue]*node
	selves  []savedSelf
	// broken lists the waiting callbacks whose code has changed.
	broken  []brokenWait
	mods    []modSummary
	lost    []sandbox.Lost
	tried   map[module]bool
	classes map[string]*class // made when first needed
}

type savedSelf struct {
	node  *node
	place string
}

type brokenWait struct {
	node *node
	wait
}

// BeginRestore takes the place of Attach, and reads all the Lua values.
func (s *Scripts) BeginRestore(h *host.Host, agents *host.Restoring, r *wire.Reader) *Restoring {
	rt := newRuntime(s, h)
	rt.views.edited = map[*blackboard.Data]lua.LValue{}
	defer func() { rt.views.edited = nil }()
	if r.Version() > 1 {
		tables := readTables(r.Part(), agents)
		rt.keepConstants(tables)
		rt.keepData(tables)
	}
	rt.quiet = true // what the files print was printed before the save
	if err := s.attach(rt); err != nil {
		r.Failf("%w", err)
	}
	rt.quiet = false
	v := &Restoring{rt: rt, host: agents, unpacker: rt.loaded.NewUnpacker(), unbound: map[lua.LValue]*node{}, tried: map[module]bool{}}
	v.unpacker.Foreign = v.foreign
	v.unpacker.Chunks = func(mod string) []*sandbox.Chunk {
		if mod == wrapEnv {
			return []*sandbox.Chunk{wrapCode().Chunk}
		}
		return rt.mods[mod].chunks()
	}
	var modules []module
	if r.Version() == 1 {
		v.readModsV1(r)
	} else {
		modules = v.readMods(r)
	}
	rt.finishLoading()
	v.lost = v.unpacker.ReadObjects(r)
	rt.useKeptObjects()

	roots := r.Part()
	for i, was := range v.mods {
		shared := v.unpacker.Value(roots)
		if v.mods[i].hasState = was.hasState || holdsAnything(shared); rt.mods[was.name] != nil {
			sandbox.Fill(rt.mods[was.name].bt, lua.LString("shared"), shared)
		}
	}
	for _, lib := range modules {
		lib.value, _ = v.unpacker.Optional(roots)
		rt.keepModule(lib)
	}
	rt.keepLiterals(readTables(roots, agents), h.Library())
	return v
}

// readTables reads names and values to the end of a part.
func readTables(r *wire.Reader, agents *host.Restoring) map[string]blackboard.Value {
	tables := map[string]blackboard.Value{}
	for !r.Done() {
		name := r.Text()
		tables[name] = agents.Value(r)
	}
	return tables
}

// readMods also runs the libraries that had run.
func (v *Restoring) readMods(r *wire.Reader) []module {
	v.mods = wire.ReadList(r, func() modSummary {
		return modSummary{name: r.Text(), version: r.Text(), quarantined: r.Bool(), hasState: r.Bool(), code: r.Hash(), overruns: readOverruns(r)}
	})
	v.rt.readSwitches(r)
	v.resumeAuditor = v.rt.readAuditor(r)
	last := 0
	v.rt.spawned.ids = wire.ReadList(r, func() int {
		last += int(r.Between(1, math.MaxInt32))
		return last
	})
	modules := wire.ReadList(r, func() module { return module{mod: r.Text(), path: r.Text(), code: r.Hash()} })
	for _, lib := range modules {
		v.requireOnce(lib)
	}
	return modules
}

// requireOnce keeps a forged save from having a library that fails run again and again.
func (v *Restoring) requireOnce(lib module) {
	if lib.code = 0; !v.tried[lib] {
		v.tried[lib] = true
		v.rt.requireAgain(lib)
	}
}

func readOverruns(r *wire.Reader) map[string]int {
	overruns := map[string]int{}
	for range r.Count() {
		name := r.Text()
		overruns[name] = int(r.Between(0, quarantineAfter))
	}
	return overruns
}

func (v *Restoring) foreign(r *wire.Reader, isSelf bool) lua.LValue {
	rt := v.rt
	if isSelf {
		n := &node{self: lua.LTable{Metatable: lua.LNil}}
		if v.unbound[&n.self] = n; r.Version() > 1 {
			v.selves = append(v.selves, savedSelf{n, r.Text()})
		}
		return &n.self
	}
	kind, _ := r.Below(savedKinds)
	switch kind {
	case savedValue:
		if value := v.host.Value(r); value.Type()&(blackboard.Vector|blackboard.Table|blackboard.Tags) != 0 {
			return cmp.Or(rt.views.edited[value.Data()], rt.toLua(value))
		}
	case savedActor, savedComponent:
		id, name := world.ActorID(r.Uint()), r.Text()
		if rt.actors.known[id] == nil {
			a := &actor{id: id, name: name}
			a.self = lua.LUserData{Value: a, Metatable: rt.actorMeta}
			rt.actors.known[id], rt.actors.sweepAt = a, rt.actors.sweepAt+2 // the world is not there yet to ask
		}
		if kind == savedComponent {
			return rt.readComponent(r, rt.actors.known[id])
		}
		return &rt.actors.known[id].self
	case savedActorTags:
		return rt.tagView(blackboard.TagsValue(wire.ReadList(r, r.Text)...))
	case savedDeclaration:
		return rt.vm.UserData(declaration{}, rt.declarationMeta)
	case savedStep:
		return v.step(r)
	case savedModule:
		return rt.gameModules[r.Text()]
	case savedGoMethod:
		of, name := r.Text(), r.Text()
		for t, x := range rt.scripts.exposed {
			if t.String() == of && x.methods[name].Type != nil {
				return rt.goMethod(methodKey{t, name})
			}
		}
		return nil
	default:
		if a := v.host.Agent(r); a != nil && kind == savedAgent {
			return rt.agentValue(a)
		} else if a != nil {
			return &rt.agentOf(a).board
		}
	}
	r.Failf("a script holds a value that makes no sense")
	return lua.LNil
}

// step reads the self of a query's generator or test. It is nil if that class is gone.
func (v *Restoring) step(r *wire.Reader) lua.LValue {
	if v.classes == nil {
		v.classes = v.rt.classesByName()
	}
	c := v.classes[r.Text()]
	if c == nil || c.kind < generator {
		return nil
	}
	s := v.rt.stepOf(c)
	for count := r.Count(); count > 0 && r.Err() == nil; count-- {
		if name, value := r.Text(), v.host.Value(r); value.Type() != blackboard.Object {
			s.setArg(name, value)
		}
	}
	return s.view
}

// Object reads what an object key holds.
func (v *Restoring) Object(r *wire.Reader) any {
	if value := v.unpacker.Value(r); value.Type() == lua.LTTable || value.Type() == lua.LTFunction || typeName(value) == "component" {
		return value
	}
	return nil
}

// Memory reads a node's Memory, and tells whether the node is a script's.
func (v *Restoring) Memory(r *wire.Reader, c host.Context) (any, bool) {
	rt := v.rt
	its := rt.scripts.luaTypeOf(c.Node())
	if its == nil {
		return nil, false
	}
	begun, quarantined, self := r.Bool(), r.Bool(), v.unpacker.Value(r)
	n := v.unbound[self]
	if delete(v.unbound, self); n == nil {
		r.Failf("a node has no self of its own")
		return nil, true
	}
	n.begun, n.quarantined = begun, quarantined
	site := its.site(c)
	if r.Version() > 1 {
		n.barredWraps, n.changedBy = wire.ReadList(r, r.Text), r.Text()
		readBytes(r, &n.allocated, &n.written)
		last, _ := r.Below(int(callbackCount))
		site.class.lastAllocated = callback(last)
	}
	for count := r.Count(); count > 0 && r.Err() == nil; count-- {
		v.readWait(r, n, c, site.class.kind)
	}
	n.bind(site, c)
	rt.nodes[&n.self] = n
	rt.enlist(n)
	return n, true
}

func (v *Restoring) readWait(r *wire.Reader, n *node, c host.Context, kind host.Kind) {
	w := wait{awaited: awaited{until: host.Deadline(r.Int()), move: world.MoveID(r.Uint()), messages: wire.ReadList(r, r.Text)}, callback: callbackCount}
	name := r.Text()
	for cb := range callbackCount {
		if cb.String() == name && callbacks[cb].waitIn.has(kind) {
			w.callback = cb
		}
	}
	if w.callback == callbackCount || len(n.waits) == maxWaits || len(w.messages) > maxAwaitedNames || w.move != 0 && kind != host.Task {
		r.Failf("a callback waits where none can")
		return
	}
	if w.until == 0 && w.move == 0 && len(w.messages) == 0 {
		w.game = &gameCall{node: n, function: "the game", answer: host.Answer{Failed: true, Text: host.Interrupted}}
		w.until = c.Countdown(0)
		c.SetAlarm(w.until) // none can be due sooner
	}
	if r.Bool() {
		w.suspended = v.unpacker.Suspended(r)
	}
	if w.suspended == nil {
		v.broken = append(v.broken, brokenWait{n, w})
	} else {
		n.waits = append(n.waits, w)
	}
}

// Prepare comes once all has been read, before any callback runs.
func (v *Restoring) Prepare() {
	v.rt.before = v.mods
	v.rt.spawned.recount(v.rt.host)
	if v.resumeAuditor != nil {
		v.resumeAuditor()
	}
	v.rt.keepQuarantines(v.mods, v.rt.host.Library())
	// A quarantined node fails when its wait is over, whatever has become of the call.
	v.broken = slices.DeleteFunc(v.broken, func(b brokenWait) bool {
		if b.node.barred() && !v.rt.replaysVersion1() {
			b.suspended = new(sandbox.Suspended)
			b.node.waits = append(b.node.waits, b.wait)
		}
		return b.suspended != nil
	})
}

// Finish acts on what could not be restored. It comes after the host's Finish.
func (v *Restoring) Finish() {
	rt := v.rt
	if !rt.replaysVersion1() {
		rt.warnOfLost(v.mods, v.lost)
		rt.warnOfQuarantines()
	}
	rt.lostSelves = map[string]bool{}
	for _, s := range v.selves {
		if v.unbound[&s.node.self] != nil {
			rt.warnOfLostSelf(s.node, s.place)
		}
	}
	if lost := v.unpacker.Lost; lost > 0 {
		where := ""
		if file := v.unpacker.Changed; file != "" {
			where = ", as in " + file
		}
		rt.warnf("state-lost", "the save held functions or tables of scripts that have changed since%s; in %d places they are nil now", where, lost)
	}
	restarted := map[*node]bool{}
	for _, b := range v.broken {
		n, c := b.node, b.node.context
		outcome := "the rest of that call is dropped"
		switch {
		case n.removed || restarted[n] || !c.Running() && !c.Aborting() && !c.Live():
			continue
		case c.Running():
			outcome = "the task starts afresh"
		case c.Live() && !rt.replaysVersion1():
			outcome, restarted[n] = "the service is activated anew", true
		}
		c.Warn(&host.Failure{
			Code:    "code-changed",
			Pos:     n.class.placeOf(b.callback),
			Message: fmt.Sprintf("%s:%s was waiting, and its code has changed since the save, so %s", n.class.name, b.callback, outcome),
		})
		if b.move != 0 {
			moves.CancelMove(c, b.move)
		}
		if c.Finish(host.Aborted); !c.Live() || restarted[n] {
			backend.StartAfresh(c)
		}
	}
}
