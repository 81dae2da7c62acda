package explain

import (
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tools/internal/describe"
)

// HasKey tells whether an agent has a mod's shared key. Unrelated mods may each have one of a name.
type HasKey func(mod, name string) bool

// Concerns tells whether an event can matter to a question about an agent.
func Concerns(e *trace.Event, agent int, has HasKey) bool {
	return e.Agent == agent || e.Kind == trace.Outline || e.Shared && (e.KeyMod == "" || has(e.KeyMod, e.Key))
}

// KeysOf works out an agent's shared keys from n events. The library may be nil. A trace
// declares no keys, so the agent is then known to have only those that belong to the mod
// of one of its trees, and those that it or one of its trees has written.
func KeysOf(n int, event func(int) *trace.Event, agent int, library *host.Library) HasKey {
	trees, mods := map[string]bool{}, map[string]bool{}
	for i := range n {
		if e := event(i); e.Agent == agent && e.Writer == 0 && e.Tree != "" {
			trees[describe.TreeOf(e)], mods[e.ModOfTree()] = true, true
		}
	}
	known := map[[2]string]bool{}
	for i := range n {
		if e := event(i); e.KeyMod != "" && (e.Agent == agent || e.Writer == 0 && trees[describe.TreeOf(e)]) {
			known[[2]string{e.KeyMod, e.Key}] = true
		}
	}
	return func(mod, name string) bool {
		key := [2]string{mod, name}
		if _, asked := known[key]; !asked {
			known[key] = library == nil && mods[mod] || library != nil && declares(library, trees, mod+":"+name)
		}
		return known[key]
	}
}

func declares(library *host.Library, trees map[string]bool, key string) bool {
	for _, tree := range library.Trees() {
		if trees[tree.String()] && tree.Key(key) != nil {
			return true
		}
	}
	return false
}

// possibleWrite tells of a write that would explain a read, if the trace told whose key the agent has.
func (t *explainer) possibleWrite(read trace.Read, before int) bool {
	for i := before - 1; i >= 0 && !t.hasMods; i-- {
		if e := &t.events[i]; e.KeyMod != "" && e.Key == read.Key && !t.keys(e.KeyMod, e.Key) && value(e.Value) == value(read.Value) {
			t.reason(i, nil, "%s was %s. So was %s:%s from frame %d, but only the mods can tell whether that is this agent's key; name them too.",
				read.Key, value(read.Value), e.KeyMod, e.Key, e.Frame)
			return true
		}
	}
	return false
}
