package bindings

import (
	"slices"

	"github.com/Masterminds/semver/v3"
	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/lua/sandbox"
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
		if from != lua.LString(m.release) && !m.off {
			rt.migrate(m, c, from)
		}
	}
}

func (rt *runtime) migrate(m *modState, c host.Context, from lua.LValue) {
	if isOlder(m.release, from.String()) {
		rt.warnf("older-version", "the mod %q goes back from version %.40s to %.40s, and may not understand its state", m.name, from, m.release)
	}
	payload := rt.vm.Table(0, 2)
	sandbox.FillField(payload, "from", from)
	sandbox.FillField(payload, "to", lua.LString(m.release))
	rt.handle(slices.DeleteFunc(slices.Clone(rt.handlers["migrate"]), func(h *class) bool { return h.mod != m }), c, payload)
	rt.vm.Apart(func() {
		for _, n := range slices.Clone(rt.all) {
			if fn := n.class.migrationOf(m); fn != nil && !n.removed && n.begun && !n.barred() {
				backend.Visit(n.context, func() { n.start(migrateMemory, fn, append(n.firstArguments(nil, false), from)) })
			}
		}
	})
}

// migrationOf returns the MigrateMemory that one mod has for a class or for one above it. A version
// means something only to its own mod, so one that is inherited from another mod does not count.
func (c *class) migrationOf(m *modState) *lua.LFunction {
	for c != nil && c.mod != m {
		c = c.parent
	}
	if c == nil {
		return nil
	}
	above := c.parent
	for above != nil && above.mod == m {
		above = above.parent
	}
	if above != nil && above.plain[migrateMemory] == c.plain[migrateMemory] {
		return nil
	}
	return c.plain[migrateMemory]
}

// isOlder is false unless both are semantic versions.
func isOlder(a, b string) bool {
	first, err := semver.NewVersion(a)
	second, otherErr := semver.NewVersion(b)
	return err == nil && otherErr == nil && first.LessThan(second)
}
