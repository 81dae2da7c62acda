package sandbox

import (
	"maps"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/lua/compile"
)

// maxUndefined bounds the warnings of one mod, each of which costs a search for a suggestion.
const maxUndefined = 200

// WarnOfUndefined reports the globals that a mod's files read, but that none writes and the Env
// lacks, and likewise the fields of the given library tables. The files should have run.
func (e *Env) WarnOfUndefined(files []*compile.Usage, libraries []string, faults *fault.List) {
	written := map[string]bool{}
	for _, u := range files {
		maps.Copy(written, u.Written)
	}
	limit := len(*faults) + maxUndefined
	for _, u := range files {
		undefined := map[string]bool{}
		for _, r := range u.Reads {
			if r.Field == "" && !written[r.Global] && !written["_G."+r.Global] && e.globals.RawGetString(r.Global) == lua.LNil {
				undefined[r.Global] = true
			}
		}
		var known []string
		if len(undefined) > 0 {
			known = slices.DeleteFunc(slices.Sorted(maps.Keys(u.Variables)), func(name string) bool { return undefined[name] })
			known = slices.Concat([]string{"true", "false", "nil"}, fieldNames(e.globals), known)
		}
		for _, r := range u.Reads {
			library, _ := e.globals.RawGetString(r.Global).(*lua.LTable)
			switch {
			case len(*faults) >= limit:
				return
			case r.Field == "" && undefined[r.Global]:
				faults.Warnf("unknown-name", r.Pos, "%w", explainUndefined(r.Global, known))
			case r.Field == "" || library == nil || !slices.Contains(libraries, r.Global):
			case !written[r.Global] && !written[r.String()] && library.RawGetString(r.Field) == lua.LNil:
				faults.Warnf("unknown-name", r.Pos, "%s has no field %.60q, so this is nil%s", r.Global, r.Field, fault.Suggest(r.Field, fieldNames(library)))
			}
		}
	}
}

func fieldNames(table *lua.LTable) []string { return slices.Sorted(maps.Keys(layoutOf(table).strdict)) }

// expectedNames are those that people take to be there, with what to do instead.
var expectedNames = map[string]string{
	"self":       "define the function with a colon, as in function Name:ReceiveExecute(agent)",
	"agent":      "add it to the function's parameters",
	"blackboard": "write agent.blackboard",
	"null":       "write nil",
	"None":       "write nil",
}

func explainUndefined(name string, known []string) error {
	if reason := withheld[name]; reason != "" {
		return fault.New("unknown-name", "%s is not available to mods: %s", name, reason)
	}
	hint := fault.Suggest(name, known)
	if advice := expectedNames[name]; advice != "" {
		hint = "; " + advice
	} else if hint == "" {
		hint = "; declare it with local above this line, or put it in quotes if it is text"
	}
	return fault.New("unknown-name", "nothing in the mod defines the global %.60q, so it is nil%s", name, hint)
}
