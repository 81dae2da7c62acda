package luadefs

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
)

// Keys declares the keys of all the trees as fields of agent.bb, since a class may run
// in any of them. A name that trees declare in different ways has each of the types.
func Keys(trees []*host.Tree) []byte {
	types, notes := map[string][]string{}, map[string][]string{}
	for _, tree := range trees {
		for _, key := range tree.Keys {
			types[key.Name] = addNew(types[key.Name], keyTypes(key)...)
			if key.Note != "" {
				notes[key.Name] = addNew(notes[key.Name], comment(key.Note))
			}
		}
	}
	out := []byte("---@meta\n\n-- The keys of the mods' trees. \"btlua types\" writes this file anew each time.\n\n---@class bt.Blackboard\n")
	for _, name := range slices.Sorted(maps.Keys(types)) {
		if !luaName.MatchString(name) {
			continue
		}
		out = fmt.Appendf(out, "---@field public %s %s", name, strings.Join(types[name], "|"))
		if len(notes[name]) > 0 {
			out = fmt.Appendf(out, " # %s", strings.Join(notes[name], " / "))
		}
		out = append(out, '\n')
	}
	return out
}

func addNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func keyTypes(key *blackboard.Key) []string {
	types := []string{luaType(host.Param{Type: key.Type, Values: key.Values})}
	if key.Empty().Type() == 0 {
		return append(types, "nil")
	}
	return types
}
