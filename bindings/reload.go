package bindings

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/sandbox"
	"github.com/btlua/btlua/internal/script"
)

func (m *compiledMod) hash() string {
	sum := uint64(0)
	for _, chunk := range m.chunks() {
		for _, b := range []byte(chunk.Name()) {
			sum = sum*31 + uint64(b)
		}
		sum = sum*31 + chunk.Hash()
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

// nameFixtures names what loading has made. Classes and state come first, so that
// their names do not depend on who else refers to them.
func (rt *runtime) nameFixtures() {
	f := sandbox.NewFixtures(rt.fixtures)
	for _, c := range rt.classes {
		f.Name("class "+c.fullName(), c.table)
	}
	for _, m := range rt.modOrder {
		f.NameEnv("globals "+m.name, m.env)
		f.Name("bt "+m.name, m.bt)
	}
	for _, m := range rt.modOrder {
		m.named = true
		f.NameState("shared "+m.name, m.shared())
		for _, name := range slices.Sorted(maps.Keys(m.required)) {
			f.Name("module "+m.name+":"+name, m.required[name])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(rt.methods)) {
		f.Name("method "+name, rt.methods[name])
	}
	f.Walk()
	rt.fixtures = f
}

func (c *class) fullName() string { return kindName(c.kind) + " " + c.mod.name + ":" + c.name }

func (m *modState) shared() lua.LValue { return m.bt.RawGetString("shared") }

// requireAgain runs, without a sound, the libraries that callbacks had required.
func (rt *runtime) requireAgain(m *modState, names []string) {
	rt.loading, rt.quiet = true, true
	classes := len(rt.classes)
	for _, name := range names {
		_, _ = rt.require(m, name) // one that fails will say so when a callback next asks
	}
	rt.loading, rt.quiet, rt.classes = false, false, rt.classes[:classes]
}

// Swap makes a host's interpreter run these scripts in place of the old ones, during
// a reload. It is the same interpreter, so self, bt.shared and waiting
// callbacks stay as they are.
func (s *scripts) Swap(old script.Scripts, h *host.Host) {
	rt := old.(*scripts).runtimeOf(h)
	h.SetExtension(old, nil)
	h.SetExtension(s, rt)
	rt.scripts = s
	rt.forgetAnswers()
	rt.vm.ForgetConstants()
	clear(rt.goMethods)
	sameCode := slices.EqualFunc(old.(*scripts).mods, s.mods, func(a, b *compiledMod) bool {
		return a.name == b.name && slices.Equal(a.depends, b.depends) && a.version == b.version
	})
	if !sameCode {
		rt.loadAgain()
	}
	for _, m := range rt.modOrder {
		m.quarantined = false
	}
	for _, c := range rt.classes {
		c.overruns = 0
	}
}

func (rt *runtime) loadAgain() {
	oldMods, oldFixtures := rt.mods, rt.fixtures
	for _, c := range rt.classes {
		if c.step != nil {
			c.step.removed = true
		}
	}
	rt.mods, rt.modOrder, rt.classes, rt.loadLogs, rt.loadRandom = map[string]*modState{}, nil, nil, 0, rand.PCG{}
	rt.load(new(diag.List)) // the same files have loaded before, and loading is repeatable
	for _, m := range rt.modOrder {
		if was := oldMods[m.name]; was != nil {
			rt.requireAgain(m, slices.Sorted(maps.Keys(was.required)))
		}
	}
	links := rt.fixtures.Succeed(oldFixtures)
	isSelf := func(t *lua.LTable) bool { return rt.nodes[t] != nil }
	for _, m := range rt.modOrder {
		if was := oldMods[m.name]; was != nil {
			m.bt.RawSetString("shared", was.shared())
			if shared, isTable := m.shared().(*lua.LTable); isTable {
				links.Relink(shared, isSelf)
			}
		}
	}
	for _, n := range rt.all {
		if !n.removed && !sandbox.Empty(&n.self) {
			links.Relink(&n.self, isSelf)
		}
	}
	rt.all = slices.DeleteFunc(rt.all, func(n *node) bool { return n.removed })
}

// Rebind moves a node's Memory to where a reload says, and tells whether it
// is a script's.
func (s *scripts) Rebind(to host.Context, memory any) bool {
	n, isScript := memory.(*node)
	switch {
	case !isScript:
	case to == host.Context{}:
		n.dropAll()
		n.forget()
		n.self.Metatable = lua.LNil
	default:
		n.bind(s.luaTypes[to.Node().Type].site(to), to)
		n.quarantined = false
	}
	return isScript
}

// dropAll drops the waits of a node that no longer has a context.
func (n *node) dropAll() {
	for _, w := range n.waits {
		w.suspended.Drop()
	}
	n.waits = nil
}

// bind makes a node that exists already the own of an agent.
func (n *node) bind(site *site, c host.Context) {
	n.site, n.context, n.self.Metatable, n.adopted = site, c, site.meta, true
	site.owners++
	if !c.Running() && !c.Aborting() && !c.Live() {
		n.dropAll()
	}
}
