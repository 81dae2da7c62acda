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
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/compile"
	"github.com/btlua/btlua/internal/lua/sandbox"
)

// modSummary is what a reload or a restore must know of a mod as it was before.
type modSummary struct {
	name, version string
	hasState      bool
	// code is the mod's codeVersion, if any of it is quarantined.
	code        uint64
	quarantined bool
	overruns    map[string]int // by the full name of the class, or the name of the wrap
	totals      Usage          // not saved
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
		mods[i] = modSummary{name: m.name, version: m.release, hasState: hasState[m.name] || holdsAnything(m.shared()), quarantined: m.quarantined, overruns: map[string]int{}, totals: m.totals}
		index[m] = i
	}
	for _, c := range rt.classes {
		if c.overruns > 0 {
			mods[index[c.mod]].overruns[c.fullName()] = min(c.overruns, quarantineAfter)
		}
	}
	for _, w := range rt.wraps {
		if w.overruns > 0 {
			mods[index[w.mod]].overruns[w.name] = min(w.overruns, quarantineAfter)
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
// dependencies, the arguments and keys that trees give its nodes, and the limits. Comments do not count.
func (rt *runtime) codeVersion(m *modState, library *host.Library) uint64 {
	hash := fnv.New64a()
	fmt.Fprint(hash, m.limits)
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
	for _, name := range slices.Sorted(maps.Keys(rt.dataRead)) {
		fmt.Fprint(hash, rt.scripts.dataFiles[name].Plain(nil))
	}
	for _, c := range rt.classes {
		if c.isTest && c.mod == m {
			fmt.Fprint(hash, compile.InfoOf(c.plain[performConditionCheck].Proto).Code, " ")
		}
	}
	for _, tree := range library.Trees() {
		for _, n := range tree.Nodes {
			for i := 0; n.Type.Mod == m.name && i < len(n.Args); i++ {
				if fmt.Fprint(hash, n.Args[i].Literal(), " "); n.Args[i].Key != nil {
					fmt.Fprint(hash, n.Args[i].Key.Name)
				}
			}
		}
		for i := 0; i < len(tree.Keys) && slices.ContainsFunc(tree.Nodes, func(n *host.Node) bool { return n.Type.Mod == m.name }); i++ {
			fmt.Fprint(hash, tree.Keys[i].Default, " ")
		}
	}
	return hash.Sum64() | 1 // never that of a mod without a quarantine
}

// keepQuarantines carries over those of the mods whose code is unchanged, and ends the others.
func (rt *runtime) keepQuarantines(before []modSummary, library *host.Library) {
	rt.keepOperated(before)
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
	for _, w := range rt.wraps {
		w.overruns = holds[w.mod.name].overruns[w.name]
	}
	ended := func(name string) bool { return rt.wrapsByName[name] == nil || rt.wrapsByName[name].overruns == 0 }
	for _, n := range rt.all {
		n.quarantined = n.quarantined && holds[n.class.mod.name].code != 0
		n.barredWraps = slices.DeleteFunc(n.barredWraps, ended)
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
			rt.warnf("quarantined", "the mod %q "+until, m.name, "")
		}
	}
	for _, w := range rt.wraps {
		if w.overruns > 0 && !w.mod.quarantined {
			rt.warnf("quarantined", "%s: %s "+until, w.pos, w, map[bool]string{true: " for every agent", false: " for some agents"}[w.quarantined()])
		}
	}
	for _, c := range rt.classes {
		switch ids := slices.Sorted(maps.Keys(agents[c])); {
		case c.mod.quarantined:
		case c.quarantined():
			rt.warnf("quarantined", "%s: the %s "+until, c.pos, c.fullName(), " for every agent")
		case len(ids) > 0:
			rt.warnf("quarantined", "%s: the %s "+until, c.pos, c.fullName(), " for agent "+strings.Trim(strings.ReplaceAll(fmt.Sprint(ids), " ", " and "), "[]"))
		}
	}
}

// maxWarnings bounds the warnings of one kind that a save, a reload or a restore gives.
const maxWarnings = 20

// warnOfLost tells of state whose mod, variable or table is gone.
func (rt *runtime) warnOfLost(before []modSummary, lost []sandbox.Lost) {
	for _, was := range before {
		if rt.mods[was.name] == nil && was.hasState {
			rt.warnf("state-lost", "the mod %q is no longer loaded, so its state is dropped", was.name)
		}
	}
	lost = slices.DeleteFunc(lost, func(l sandbox.Lost) bool { return rt.mods[l.Mod] == nil })
	for _, l := range lost[:min(len(lost), maxWarnings)] {
		rt.warnf("state-lost", "the mod %q: %s is gone, so what callbacks wrote there is dropped", l.Mod, l.Path)
	}
}

// place names a node for a warning, also once it is gone.
func (n *node) place() string { return n.context.Node().Tree.String() + "/" + n.context.Node().Path() }

// warnOfLostSelf tells, once for each node, that what its self held is dropped.
func (rt *runtime) warnOfLostSelf(n *node, place string) {
	mod, _, _ := strings.Cut(place, ":")
	if holdsAnything(&n.self) && place != "" && !rt.lostSelves[place] && len(rt.lostSelves) < maxWarnings && rt.mods[mod] != nil && !rt.replaysVersion1() {
		rt.lostSelves[place] = true
		rt.warnf("state-lost", "the node %q is gone or has another type, so what its self held is dropped", place)
	}
}

func (rt *runtime) warnf(code, format string, args ...any) {
	f := fault.New(code, format, args...)
	rt.host.Emit(trace.Event{Kind: trace.Warning, Code: f.Code, Text: f.Text, Hint: f.Hint})
}
