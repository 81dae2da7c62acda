package cli

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/fault"
)

// roster has the agents of a trace, by their ids.
type roster map[int]rosterEntry

type rosterEntry struct {
	// tree is the first that the agent was seen to run.
	tree string
	// pawn is known, if there is one, once a task has started.
	pawn    string
	started bool
}

func (r roster) note(e *trace.Event) {
	if e.Agent < 1 {
		return
	}
	entry := r[e.Agent]
	if entry.tree == "" && (e.Kind == trace.TaskStart || e.Kind == trace.Refused) {
		entry.tree = e.Tree
	}
	if e.Kind == trace.TaskStart && !entry.started {
		entry.pawn, entry.started = e.Pawn, true
	}
	r[e.Agent] = entry
}

// mayBe tells whether an agent is the wanted one, or may yet turn out to be.
func (r roster) mayBe(id int, wanted string) bool {
	if number, err := strconv.Atoi(wanted); err == nil {
		return id == number
	}
	return id > 0 && (!r[id].started || r[id].pawn == wanted)
}

// find takes an id, or a pawn's name.
func (r roster) find(wanted string) (int, error) {
	if id, err := strconv.Atoi(wanted); err == nil {
		if _, found := r[id]; !found {
			return 0, fmt.Errorf("the trace has no events of agent %d; its agents are %s", id, r)
		}
		return id, nil
	}
	named, id := roster{}, 0
	var pawns []string
	for _, other := range slices.Sorted(maps.Keys(r)) {
		if pawns = append(pawns, r[other].pawn); r[other].pawn == wanted {
			named[other], id = r[other], other
		}
	}
	switch hint := fault.Suggest(wanted, pawns); {
	case len(named) == 1:
		return id, nil
	case len(named) > 1:
		return 0, fmt.Errorf("several pawns are called %.80q, so give --agent an id: %s", wanted, named)
	case hint != "":
		return 0, fmt.Errorf("no pawn in the trace is called %.80q%s", wanted, hint)
	}
	return 0, fmt.Errorf("the trace does not tell which agent is %.80q, so give --agent an id; its agents are %s", wanted, r)
}

// String lists the first few agents, as in "1 (on clock), 2 (anna)".
func (r roster) String() string {
	const mostListed = 8
	ids := slices.Sorted(maps.Keys(r))
	var list []string
	for _, id := range ids[:min(len(ids), mostListed)] {
		if pawn := r[id].pawn; pawn != "" {
			list = append(list, fmt.Sprintf("%d (%.80s)", id, pawn))
		} else if tree := r[id].tree; tree != "" {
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
