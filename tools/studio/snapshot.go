package studio

import (
	"fmt"
	"slices"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/fault"
)

// maxDescriptionBytes bounds a run-time description, which may list a script's fields, in bytes.
const maxDescriptionBytes = 8 << 10

// snapshot is how an agent stood as a frame ended. Its slices never change, and are
// shared with the snapshot before where they are equal.
type snapshot struct {
	frame       int64
	row         agentRow
	tasks, live []*host.Node
	shows       []shown
	keys        []keyRow
	groups      *groupsThen
	surroundings
}

type shown struct {
	node *host.Node
	text string
}

// capture adds or replaces a frame's snapshot. agent is nil once it is removed.
func (p *history) capture(frame int64, agent *host.Agent, actors []actorView) {
	var last snapshot
	if n := len(p.snapshots); n > 0 {
		if last = p.snapshots[n-1]; last.frame == frame {
			p.snapshots = p.snapshots[:n-1]
		}
	}
	m := snapshot{frame: frame, row: last.row, keys: last.keys, surroundings: surroundings{actors: actors}}
	if agent == nil {
		m.row.State, m.row.Task = "removed", ""
		p.snapshots = append(p.snapshots, m)
		return
	}
	tasks, live := agent.Tasks(), agent.Live()
	m.row, m.tasks, m.live = rowOf(agent), nodesOf(tasks, last.tasks), nodesOf(live, last.live)
	for _, c := range slices.Concat(tasks, live, backend.Above(agent)) {
		if text := describeNow(c); text != "" {
			m.shows = append(m.shows, shown{c.Node(), fault.Clip(text, maxDescriptionBytes)})
		}
	}
	m.shows = shared(m.shows, last.shows)
	m.keys = p.captureKeys(frame, agent, last.keys)
	m.groups = captureGroups(agent, last.groups)
	m.surroundings = p.captureSurroundings(agent, live, actors, last.surroundings)
	p.snapshots, p.lastAlive = append(p.snapshots, m), frame
}

func shared[T comparable](fresh, last []T) []T {
	if slices.Equal(fresh, last) {
		return last
	}
	return fresh
}

func nodesOf(contexts []host.Context, last []*host.Node) []*host.Node {
	if slices.EqualFunc(contexts, last, func(c host.Context, n *host.Node) bool { return c.Node() == n }) {
		return last
	}
	nodes := make([]*host.Node, len(contexts))
	for i, c := range contexts {
		nodes[i] = c.Node()
	}
	return nodes
}

// describeNow keeps a game from crashing on a hook that only the studio calls.
func describeNow(c host.Context) (text string) {
	defer func() {
		if cause := recover(); cause != nil {
			text = fmt.Sprint("Describe panicked: ", cause)
		}
	}()
	return c.Describe()
}

func (p *history) captureKeys(frame int64, agent *host.Agent, last []keyRow) []keyRow {
	refs := agent.Keys()
	rows, copied := last, false
	declared := func(ref host.Ref, row keyRow) bool {
		key := ref.Key()
		return key.Name == row.Name && key.Type.String() == row.Type && slices.Equal(key.Values, row.Values)
	}
	fresh := !slices.EqualFunc(refs, last, declared)
	if fresh {
		rows, p.values, copied = make([]keyRow, len(refs)), make([]blackboard.Value, len(refs)), true
	}
	for i, ref := range refs {
		key, value := ref.Key(), ref.Get()
		if !fresh && (value.Data() != nil && value.Data() == p.values[i].Data() || value.Equal(p.values[i])) {
			continue
		}
		if !copied {
			rows, copied = slices.Clone(last), true
		}
		p.values[i] = value
		rows[i] = keyRow{Name: key.Name, Type: key.Type.String(), Values: key.Values, Text: clipped(textOfValue(agent.Host(), value))}
		if !fresh {
			rows[i].Changed = frame
		}
	}
	return rows
}

// wholeKeys gives the keys of the last snapshot with nothing clipped.
func (p *history) wholeKeys(h *host.Host) []keyRow {
	rows := slices.Clone(p.at(now).keys)
	for i, row := range rows {
		if strings.HasSuffix(row.Text, "...") {
			rows[i].Text = textOfValue(h, p.values[i])
		}
	}
	return rows
}

func (m snapshot) fill(view *stateView) {
	if m.row.ID == 0 {
		return
	}
	view.Agent, view.Keys = &m.row, append(view.Keys, m.keys...)
	view.Groups = m.groups
	seen := map[*host.Node]bool{}
	for _, task := range m.tasks {
		start := len(view.Active)
		for n := task; n != nil && !backend.Implicit(n) && !seen[n]; n = n.Parent {
			seen[n], view.Active = true, append(view.Active, placeOfNode(n))
		}
		slices.Reverse(view.Active[start:])
	}
	for _, n := range m.live {
		view.Live = append(view.Live, placeOfNode(n))
	}
	for _, s := range m.shows {
		view.Shows = append(view.Shows, showView{placeOfNode(s.node), s.text})
	}
}
