package studio

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
)

// replayed is how an agent stood in a frame, as far as a trace tells.
type replayed struct {
	row agentRow
	// tasks and live give the index of the event that switched each on.
	tasks, live map[place]int
	// writes has the last write of each key.
	writes         map[string]*trace.Event
	logs, messages []logLine
}

func (r *recorded) replay(agent int, indices []int, frame int64) *replayed {
	s := &replayed{
		row:   agentRow{ID: agent, Name: unnamed(agent), State: "running"},
		tasks: map[place]int{}, live: map[place]int{}, writes: map[string]*trace.Event{},
	}
	for _, i := range indices {
		e := r.events[i]
		if e.Frame > frame {
			break
		}
		switch at := placeOfEvent(e); e.Kind {
		case trace.TaskStart:
			if len(s.tasks) == 0 {
				s.row.Tree = at.Tree
			}
			s.tasks[at], s.row.Task, s.row.State = i, labelOf(e), "running"
		case trace.TaskFinish:
			delete(s.tasks, at)
		case trace.ObserverOn, trace.ServiceOn:
			s.live[at], s.row.Tree = i, cmp.Or(s.row.Tree, at.Tree)
		case trace.ObserverOff, trace.ServiceOff:
			delete(s.live, at)
		case trace.TreeEnd:
			if s.row.Tree = at.Tree; e.Stops {
				s.row.State, s.row.Task = "stopped", ""
			}
		case trace.Set:
			s.writes[e.Key] = e
		case trace.Log:
			s.logs = appendLine(s.logs, lineOf(i+1, e))
		case trace.Message:
			s.messages = appendLine(s.messages, lineOfMessage(i+1, e, unnamed(e.Writer)))
		}
	}
	return s
}

func (s *replayed) fill(view *stateView) {
	inOrder := func(places map[place]int) []place {
		return slices.SortedFunc(maps.Keys(places), func(a, b place) int { return places[a] - places[b] })
	}
	view.Agent, view.Live = &s.row, append(view.Live, inOrder(s.live)...)
	seen := map[place]bool{}
	for _, task := range inOrder(s.tasks) {
		start := len(view.Active)
		for at := task; at.Node != "" && !seen[at] && len(view.Active)-start <= ast.MaxDepth; {
			seen[at], view.Active = true, append(view.Active, at)
			at.Node = at.Node[:max(strings.LastIndexByte(at.Node, '/'), 0)]
		}
		slices.Reverse(view.Active[start:])
	}
	for _, key := range slices.Sorted(maps.Keys(s.writes)) {
		e := s.writes[key]
		view.Keys = append(view.Keys, keyRow{Name: key, Type: guessType(e.Value), Text: fault.Clip(textOf(e.Value), largestValue), Changed: e.Frame})
	}
}

// guessType goes by the value, since a trace does not declare keys.
func guessType(plain any) string {
	switch plain.(type) {
	case bool:
		return "bool"
	case float64:
		return "number"
	}
	return ""
}

var nextArgument = regexp.MustCompile(`, (\w+ = )`)

// viewOfOutline leaves out any node that an outline puts where none can be.
func viewOfOutline(id string, outline []trace.Node) treeView {
	view := treeView{ID: id, Keys: []keyDeclView{}}
	nodes, depths := make([]*nodeView, len(outline)), make([]int, len(outline))
	for i, n := range outline {
		nodes[i] = &nodeView{
			Path: n.Path, Kind: n.Kind, Type: n.Type, Name: n.Name, Aborts: n.Aborts, Subtree: n.Subtree,
			Order: i, First: i, Past: i + 1,
			Lines: []string{}, Decorators: []*nodeView{}, Services: []*nodeView{}, Children: []*nodeView{},
		}
		if n.Args != "" {
			nodes[i].Lines = strings.Split(nextArgument.ReplaceAllString(n.Args, "\n$1"), "\n")
		}
	}
	isBranch := func(n *nodeView) bool { return n.Kind == "composite" || n.Kind == "task" }
	for i, n := range nodes {
		above := outline[i].Parent
		if above < 0 && view.Root == nil && isBranch(n) {
			view.Root = n
		}
		if above < 0 || above >= len(nodes) || !isBranch(nodes[above]) {
			continue
		}
		switch parent := nodes[above]; {
		case n.Kind == "decorator":
			parent.Decorators = append(parent.Decorators, n)
		case n.Kind == "service":
			parent.Services = append(parent.Services, n)
		case isBranch(n) && above < i && depths[above] <= ast.MaxDepth:
			parent.Children, depths[i] = append(parent.Children, n), depths[above]+1
		}
	}
	if view.Root != nil {
		spanBranch(view.Root)
	}
	return view
}

func spanBranch(n *nodeView) {
	for _, part := range slices.Concat(n.Decorators, n.Services, n.Children) {
		spanBranch(part)
		n.First, n.Past = min(n.First, part.First), max(n.Past, part.Past)
	}
}
