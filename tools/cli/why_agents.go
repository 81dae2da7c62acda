package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/trace"
)

// roster has the agents of a trace, by their ids.
type roster map[int]rosterEntry

type rosterEntry struct {
	// tree is the first that the agent was seen to run.
	tree string
}

func (r roster) note(e *trace.Event) {
	if e.Agent < 1 {
		return
	}
	entry := r[e.Agent]
	if entry.tree == "" && (e.Kind == trace.TaskStart || e.Kind == trace.Refused) {
		entry.tree = e.Tree
	}
	r[e.Agent] = entry
}

// String lists the first few agents, as in "1 (clock), 2 (villager)".
func (r roster) String() string {
	const mostListed = 8
	ids := slices.Sorted(maps.Keys(r))
	var list []string
	for _, id := range ids[:min(len(ids), mostListed)] {
		if tree := r[id].tree; tree != "" {
			list = append(list, fmt.Sprintf("%d (on %.80s)", id, tree))
		} else {
			list = append(list, fmt.Sprint(id))
		}
	}
	if len(ids) > mostListed {
		list = append(list, fmt.Sprintf("and %d more up to %d", len(ids)-mostListed, ids[len(ids)-1]))
	}
	return strings.Join(list, ", ")
}
