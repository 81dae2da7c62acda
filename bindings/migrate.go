package bindings

import (
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
)

// Moved lets each mod whose version has changed, or that is new, bring its state along.
func (rt listener) Moved(c host.Context) {
	if rt.replaysVersion1() {
		return
	}
	before := map[string]lua.LValue{}
	for _, was := range rt.before {
		before[was.name] = lua.LString(was.version)
	}
	rt.before = nil
	for _, m := range rt.modOrder {
		from, known := before[m.name]
		if !known {
			from = lua.LNil
		}
		if from != lua.LString(m.release) {
			rt.migrate(m, c, from)
		}
	}
}

func (rt *runtime) migrate(m *modState, c host.Context, from lua.LValue) {
	if older := rt.scripts.options.IsOlder; from != lua.LNil && older != nil && older(m.release, from.String()) {
		rt.warnf("older-version", "the mod %q goes back from version %.40s to %.40s, and may not understand its state", m.name, from, m.release)
	}
	payload := rt.vm.Table(0, 2)
	payload.RawSetString("from", from)
	payload.RawSetString("to", lua.LString(m.release))
	rt.handle(slices.DeleteFunc(slices.Clone(rt.handlers["migrate"]), func(h *class) bool { return h.mod != m }), c, payload)
	rt.vm.Apart(func() {
		for _, n := range slices.Clone(rt.all) {
			if n.class.mod == m && !n.removed && n.begun && n.class.has(migrateMemory) {
				backend.Visit(n.context, func() { n.run(migrateMemory, from) })
			}
		}
	})
}
