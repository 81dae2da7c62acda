package bindings

import (
	"maps"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/lua/sandbox"
	"github.com/btlua/btlua/internal/wire"
)

// This file is for reading saves, and replaying recordings, of version 1.

// replaysVersion1 tells whether the host replays a recording of that version. Reloads and restores
// kept less then, and the replay must lose the same.
func (rt *runtime) replaysVersion1() bool { return backend.Replays(rt.host) == 1 }

// nameAsV1 names what the node files have made. The order of these calls is a part of the format.
func (rt *runtime) nameAsV1() {
	names := sandbox.NewNamesV1()
	for _, ch := range rt.chains { // the save knows the callbacks as they were written
		ch.install(false)
		defer ch.install(true)
	}
	for _, c := range rt.classes {
		names.Add("class "+c.fullName(), c.table)
	}
	for _, m := range rt.modOrder {
		names.AddEnv("globals "+m.name, m.env)
		names.Add("bt "+m.name, m.bt)
	}
	for _, m := range rt.modOrder {
		names.AddState("shared "+m.name, m.shared())
		for _, path := range slices.Sorted(maps.Keys(m.required)) {
			names.Add("module "+m.name+":"+path, m.required[path])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(rt.methods)) {
		names.Add("method "+name, rt.methods[name])
	}
	names.Walk()
	rt.namesV1 = names
}

// readModsV1 is readMods for version 1. That does not tell whether the code has changed, so its
// quarantines hold only in a replay.
func (v *Restoring) readModsV1(r *wire.Reader) {
	rt := v.rt
	rt.nameAsV1()
	v.unpacker.NamesV1 = rt.namesV1
	if rt.replaysVersion1() {
		rt.finishLoading() // what late libraries put in bt.shared was not state
	}
	v.mods = wire.ReadList(r, func() modSummary {
		was := modSummary{name: r.Text(), quarantined: r.Bool()}
		for _, path := range wire.ReadList(r, r.Text) {
			v.requireOnce(module{mod: was.name, path: path})
		}
		return was
	})
	overruns, codes := readOverruns(r), map[string]uint64{}
	for i := 0; rt.replaysVersion1() && i < len(rt.modOrder); i++ {
		codes[rt.modOrder[i].name] = rt.codeVersion(rt.modOrder[i], rt.host.Library())
	}
	for i, was := range v.mods {
		v.mods[i].overruns, v.mods[i].code = overruns, codes[was.name]
	}
}

// reloadV1 ends all quarantines, and keeps nothing of the old load but bt.shared.
func (rt *runtime) reloadV1(edited bool, next *host.Library) {
	defer rt.keepQuarantines(nil, next)
	if !edited {
		return
	}
	previous, names, oldMods := rt.loaded, rt.namesV1, rt.mods
	for _, c := range rt.classes {
		if c.step != nil {
			c.step.removed = true
		}
	}
	rt.loadAgain()
	rt.finishLoading()
	mods := slices.DeleteFunc(slices.Clone(rt.modOrder), func(m *modState) bool { return oldMods[m.name] == nil })
	for _, m := range mods {
		for _, path := range slices.Sorted(maps.Keys(oldMods[m.name].required)) {
			rt.requireAgain(module{mod: m.name, path: path})
		}
	}
	relink := rt.loaded.SucceedV1(previous, names, rt.namesV1, func(t *lua.LTable) bool { return rt.nodes[t] != nil })
	rt.useKeptObjects()
	for _, m := range mods {
		sandbox.Fill(m.bt, lua.LString("shared"), oldMods[m.name].shared())
		relink(m.shared())
	}
	for _, n := range rt.all {
		relink(&n.self)
	}
}
