package bindings

import (
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// modSummary is what a reload or a restore must know of a mod as it was before.
type modSummary struct {
	name     string
	hasState bool
	// code is the mod's codeVersion, if any of it is quarantined.
	code        uint64
	quarantined bool
	overruns    map[string]int // by the full name of the class
}

func (rt *runtime) modSummaries() []modSummary {
	hasState, barred := rt.loaded.WrittenMods(), map[string]bool{}
	for _, n := range rt.all {
		if name := n.class.mod.name; !n.removed {
			hasState[name] = hasState[name] || len(n.waits) > 0 || !sandbox.Empty(&n.self)
			barred[name] = barred[name] || n.quarantined
		}
	}
	mods, index := make([]modSummary, len(rt.modOrder)), map[*modState]int{}
	for i, m := range rt.modOrder {
		mods[i] = modSummary{name: m.name, hasState: hasState[m.name] || holdsAnything(m.shared()), quarantined: m.quarantined, overruns: map[string]int{}}
		index[m] = i
	}
	for _, c := range rt.classes {
		if c.overruns > 0 {
			mods[index[c.mod]].overruns[c.fullName()] = min(c.overruns, quarantineAfter)
		}
	}
	for i, m := range rt.modOrder {
		if m.quarantined || barred[m.name] || len(mods[i].overruns) > 0 {
			mods[i].code = rt.codeVersion(m, rt.host.Library())
		}
	}
	return mods
}

func holdsAnything(v lua.LValue) bool {
	for range Entries(ContentOf(v)) {
		return true
	}
	return false
}

// codeVersion changes with whatever could have mended an overrun in a mod: its Lua and that of its
// dependencies, the arguments that trees give its nodes, and the limits. Comments do not count.
func (rt *runtime) codeVersion(m *modState, library *host.Library) uint64 {
	hash := fnv.New64a()
	fmt.Fprint(hash, rt.scripts.options.Limits)
	for mods, i := []*modState{m}, 0; i < len(mods); i++ {
		for _, chunk := range mods[i].chunks() {
			fmt.Fprint(hash, chunk.CodeHash(), " ")
		}
		for _, name := range mods[i].depends {
			if other := rt.mods[name]; other != nil && !slices.Contains(mods, other) {
				mods = append(mods, other)
			}
		}
	}
	for _, tree := range library.Trees() {
		for _, n := range tree.Nodes {
			for i := 0; n.Type.Mod == m.name && i < len(n.Args); i++ {
				if fmt.Fprint(hash, n.Args[i].Literal(), " "); n.Args[i].Key != nil {
					fmt.Fprint(hash, n.Args[i].Key.Name, n.Args[i].Key.Default)
				}
			}
		}
	}
	return hash.Sum64() | 1 // never that of a mod without a quarantine
}

// keepQuarantines carries over those of the mods whose code is unchanged, and ends the others.
func (rt *runtime) keepQuarantines(before []modSummary, library *host.Library) {
	holds := map[string]modSummary{}
	for _, was := range before {
		if m := rt.mods[was.name]; m != nil && was.code != 0 && was.code == rt.codeVersion(m, library) {
			holds[was.name] = was
		}
	}
	for _, m := range rt.modOrder {
		m.quarantined = holds[m.name].quarantined
	}
	for _, c := range rt.classes {
		c.overruns = holds[c.mod.name].overruns[c.fullName()]
	}
	for _, n := range rt.all {
		n.quarantined = n.quarantined && holds[n.class.mod.name].code != 0
	}
}

func (rt *runtime) warnOfQuarantines() {
	const until = "is still quarantined%s, as it was in the save; that ends when the code changes"
	agents := map[*class]map[int]bool{}
	for _, n := range rt.all {
		if n.quarantined && !n.removed && n.class.kind < generator {
			if agents[n.class] == nil {
				agents[n.class] = map[int]bool{}
			}
			agents[n.class][n.context.Agent().ID()] = true
		}
	}
	for _, m := range rt.modOrder {
		if m.quarantined {
			rt.warnf("the mod %q "+until, m.name, "")
		}
	}
	for _, c := range rt.classes {
		switch ids := slices.Sorted(maps.Keys(agents[c])); {
		case c.mod.quarantined:
		case c.quarantined():
			rt.warnf("%s: the %s "+until, c.pos, c.fullName(), " for every agent")
		case len(ids) > 0:
			rt.warnf("%s: the %s "+until, c.pos, c.fullName(), " for agent "+strings.Trim(strings.ReplaceAll(fmt.Sprint(ids), " ", " and "), "[]"))
		}
	}
}

// maxWarnings bounds the warnings of one kind that a save, a reload or a restore gives.
const maxWarnings = 20

// warnOfLost tells of state whose mod, variable or table is gone.
func (rt *runtime) warnOfLost(before []modSummary, lost []sandbox.Lost) {
	for _, was := range before {
		if rt.mods[was.name] == nil && was.hasState {
			rt.warnf("the mod %q is no longer loaded, so its state is dropped", was.name)
		}
	}
	lost = slices.DeleteFunc(lost, func(l sandbox.Lost) bool { return rt.mods[l.Mod] == nil })
	for _, l := range lost[:min(len(lost), maxWarnings)] {
		rt.warnf("the mod %q: %s is gone, so what callbacks wrote there is dropped", l.Mod, l.Path)
	}
}

func (rt *runtime) warnf(format string, args ...any) {
	rt.host.Emit(trace.Event{Kind: trace.Warning, Text: fmt.Sprintf(format, args...)})
}
