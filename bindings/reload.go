package bindings

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

func (m *compiledMod) hash() string {
	sum := uint64(0)
	for _, chunk := range m.chunks() {
		for _, b := range []byte(chunk.Name()) {
			sum = sum*31 + uint64(b)
		}
		sum = sum*31 + chunk.SourceHash()
	}
	return strconv.FormatUint(sum, 36)
}

func (m *compiledMod) chunks() []*sandbox.Chunk {
	chunks := slices.Clone(m.nodes)
	for _, name := range slices.Sorted(maps.Keys(m.libraries)) {
		if m.libraries[name] != nil {
			chunks = append(chunks, m.libraries[name])
		}
	}
	return chunks
}

// Swap makes a host's interpreter run these scripts in place of the old ones, during a reload to
// the library next. It is the same interpreter, so self, bt.shared and waiting callbacks stay as
// they are.
func (s *Scripts) Swap(old *Scripts, h *host.Host, next *host.Library) {
	rt := old.runtimeOf(h)
	backend.SetExtension(h, old, nil)
	backend.SetExtension(h, s, rt)
	rt.survey.finish() // what follows changes tables unnoticed
	mods, tables := rt.modSummaries(), maps.Collect(literals(h.Library()))
	data := rt.dataInUse()
	rt.scripts, rt.lostSelves, rt.before = s, map[string]bool{}, mods
	rt.forgetAnswers()
	rt.vm.ForgetConstants()
	edited := !slices.EqualFunc(old.mods, s.mods, (*compiledMod).equal) || !maps.EqualFunc(old.dataFiles, s.dataFiles, blackboard.Value.Equal) ||
		!slices.EqualFunc(old.modules, s.modules, (*GameModule).alike)
	if !edited { // the files do not run again, but the trees may have other tests
		rt.classes = rt.classes[:s.classes]
		rt.addTests()
	}
	if rt.replaysVersion1() {
		rt.reloadV1(edited, next)
		return
	}
	var lost []sandbox.Lost
	rt.keepConstants(old.constantTables())
	if rt.keepData(data); edited {
		lost = rt.reload()
	}
	rt.keepQuarantines(mods, next)
	rt.keepLiterals(tables, next)
	rt.warnOfLost(mods, lost)
}

func (m *compiledMod) equal(other *compiledMod) bool {
	return m.name == other.name && slices.Equal(m.depends, other.depends) && m.version == other.version && m.release == other.release
}

// loadAgain forgets the present load, and runs the node files.
func (rt *runtime) loadAgain() {
	rt.mods, rt.modOrder, rt.classes, rt.modules, rt.loadLogs, rt.loadRandom = map[string]*modState{}, nil, nil, nil, 0, rand.PCG{}
	rt.all = slices.DeleteFunc(rt.all, func(n *node) bool { return n.removed })
	rt.load(new(fault.List)) // the same files have loaded before, and loading is repeatable
}

func (rt *runtime) reload() []sandbox.Lost {
	previous, oldClasses, modules := rt.loaded, rt.classes, rt.requiredModules()
	rt.loadAgain()
	for _, lib := range modules {
		rt.requireAgain(lib)
	}
	rt.finishLoading()
	lost := rt.loaded.Succeed(previous, rt.waitingCalls)
	rt.useKeptObjects()
	for _, lib := range modules {
		rt.keepModule(lib)
	}
	classes := rt.classesByName()
	for _, was := range oldClasses {
		if c := classes[was.fullName()]; was.step != nil && c != nil {
			c.step, was.step.class = was.step, c
		} else if was.step != nil {
			was.step.removed = true
		}
	}
	return lost
}

func (rt *runtime) classesByName() map[string]*class {
	classes := make(map[string]*class, len(rt.classes))
	for _, c := range rt.classes {
		classes[c.fullName()] = c
	}
	return classes
}

func (rt *runtime) waitingCalls(yield func(*sandbox.Suspended) bool) {
	for _, n := range rt.all {
		for _, w := range n.waits {
			if !yield(w.suspended) {
				return
			}
		}
	}
}

// useKeptObjects follows the objects of an earlier load into the places of this one's.
func (rt *runtime) useKeptObjects() {
	rt.useKeptWraps()
	for _, m := range rt.modOrder {
		m.bt = sandbox.Current(rt.loaded, m.bt)
		for path, value := range m.required {
			m.required[path] = sandbox.Current(rt.loaded, value)
		}
	}
	for _, c := range rt.classes {
		c.table = sandbox.Current(rt.loaded, c.table)
		for cb := range callbackCount {
			c.plain[cb], c.withPawn[cb] = sandbox.Current(rt.loaded, c.plain[cb]), sandbox.Current(rt.loaded, c.withPawn[cb])
		}
	}
}

// Rebind moves a node's Memory to where a reload says, and tells whether it
// is a script's.
func (s *Scripts) Rebind(to host.Context, memory any) bool {
	n, isScript := memory.(*node)
	switch {
	case !isScript:
	case to == host.Context{}:
		n.rt.warnOfLostSelf(n, n.place())
		n.dropAll()
		n.forget()
		n.self.Metatable = lua.LNil
	default:
		n.bind(s.luaTypeOf(to.Node()).site(to), to)
	}
	return isScript
}

// dropAll drops the waits of a node that no longer has a context.
func (n *node) dropAll() {
	for _, w := range n.waits {
		w.suspended.Drop()
		w.game.cancel()
	}
	n.waits = nil
}

// bind makes a node that exists already the own of an agent.
func (n *node) bind(site *site, c host.Context) {
	n.site, n.context, n.self.Metatable, n.adopted = site, backend.AnyRun(c), site.meta, true
	site.owners++
	if !c.Running() && !c.Aborting() && !c.Live() {
		n.dropAll()
	}
}
