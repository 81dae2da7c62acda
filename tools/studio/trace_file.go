package studio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"slices"
	"sort"
	"strings"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/internal/ast"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/tools/internal/describe"
	"github.com/btlua/btlua/tools/internal/explain"
)

// maxTraceBytes bounds the memory of an open trace, as eventSize estimates it.
const maxTraceBytes = 1 << 30

var errOnlyTrace = httpError{errors.New("this is a trace: nothing can be set, stepped or edited"), http.StatusConflict}

// OpenTrace reads a trace, and returns a studio that shows it. mods may be nil; with
// them it also shows parameters and source lines. Of the options it takes Title,
// which also names the trace in errors, and Token.
func OpenTrace(from io.Reader, mods *btlua.Mods, options Options) (http.Handler, error) {
	r, err := readTraceFile(cmp.Or(options.Title, "trace"), from, maxTraceBytes)
	if err != nil {
		return nil, err
	}
	r.mods = mods
	routes := readingRoutes(r)
	for _, name := range []string{"control", "set", "breakpoints", "until-abort", "draft"} {
		routes.HandleFunc("/api/"+name, func(w http.ResponseWriter, _ *http.Request) { respond(w, nil, errOnlyTrace) })
	}
	return guard(options.Token, routes), nil
}

// traceFile is a trace as a source. It never changes once it is read.
type traceFile struct {
	title string
	mods  *btlua.Mods

	events []*trace.Event
	// own has the indices of each agent's events, and common those that concern all agents.
	own    map[int][]int
	common []int
	rows   []agentRow
	// names has those of the agents with a pawn.
	names map[int]string
	// outlines has the last of each tree.
	outlines map[string][]trace.Node
	notices  []logLine
}

func readTraceFile(title string, from io.Reader, budget int) (*traceFile, error) {
	r := &traceFile{title: title, own: map[int][]int{}, names: map[int]string{}, outlines: map[string][]trace.Node{}}
	var tooMuch error
	err := explain.Scan(title, from, func(e *trace.Event) {
		if budget -= eventSize(e) + 128*len(e.Nodes); budget >= 0 {
			r.add(new(*e))
		} else if tooMuch == nil {
			tooMuch = fmt.Errorf("%s is too long for the studio, which is full at frame %d; trace fewer agents or frames", title, e.Frame)
		}
	})
	if err := cmp.Or(tooMuch, err); err != nil {
		return nil, err
	}
	for _, e := range r.events {
		if author := authorOf(e); author != 0 {
			e.Pawn = r.names[author]
		}
	}
	for _, agent := range slices.Sorted(maps.Keys(r.own)) {
		r.rows = append(r.rows, r.replay(agent, r.own[agent], r.last().Frame).row)
	}
	return r, nil
}

func (r *traceFile) add(e *trace.Event) {
	index := len(r.events)
	r.events = append(r.events, e)
	if e.Agent > 0 {
		r.own[e.Agent] = append(r.own[e.Agent], index)
	}
	if e.Kind == trace.TaskStart && e.Pawn != "" {
		r.names[e.Agent] = e.Pawn
	}
	if e.Kind == trace.Outline {
		r.outlines[placeOfEvent(e).Tree] = e.Nodes
	}
	if e.Kind == trace.Outline || e.Shared {
		r.common = append(r.common, index)
	}
	if isLine(e.Kind) && e.Kind != trace.Log {
		r.notices = append(r.notices, lineOf(index+1, e))
	}
}

func (r *traceFile) last() *trace.Event { return r.events[len(r.events)-1] }

func (r *traceFile) concerning(agent int) []int {
	indices := slices.Concat(r.own[agent], r.common)
	slices.Sort(indices)
	return slices.Compact(indices)
}

func (r *traceFile) loaded(context.Context) (*btlua.Mods, error) { return r.mods, nil }

func (r *traceFile) notice(_ context.Context, id int) (logLine, error) {
	if i := slices.IndexFunc(r.notices, func(line logLine) bool { return line.ID == id }); i >= 0 {
		return r.notices[i], nil
	}
	return logLine{}, nil
}

func (r *traceFile) arena(context.Context) (*arenaView, error) { return nil, nil }

func (r *traceFile) project(context.Context) (projectView, error) {
	view := viewOfProject(r.mods)
	view.Title, view.Source, view.Hz = r.title, "trace", 60
	if last := r.last(); last.Time > 0 {
		view.Hz = int(min(max(math.Round(float64(last.Frame)/last.Time), 1), math.MaxInt32))
	}
	for _, id := range slices.Sorted(maps.Keys(r.outlines)) {
		if !slices.Contains(view.Trees, id) {
			view.Trees = append(view.Trees, id)
		}
	}
	return view, nil
}

// tree prefers the mods' tree, unless that has changed since the trace was written.
func (r *traceFile) tree(_ context.Context, id string) (treeView, error) {
	outline, outlined := r.outlines[id]
	if r.mods != nil {
		if tree, err := r.mods.Library().Tree("", id); err == nil && (!outlined || slices.Equal(outline, backend.Outline(tree))) {
			return viewOf(tree), nil
		}
	}
	if !outlined {
		return treeView{}, notFound("the trace does not describe a tree %.200q; name its mods too", id)
	}
	return viewOfOutline(id, outline), nil
}

func (r *traceFile) state(_ context.Context, agent int, frame int64) (stateView, error) {
	view, first, last := emptyState(), r.events[0], r.last()
	view.Clock = clockView{Frame: last.Frame, Time: last.Time, Oldest: first.Frame, Paused: true, Speed: 1}
	if view.Frame = last.Frame; frame != now {
		view.Frame = min(max(frame, first.Frame), last.Frame)
	}
	var logs, messages []logLine
	if r.own[agent] != nil {
		then := r.replay(agent, r.concerning(agent), view.Frame)
		then.fill(&view)
		row := r.rows[sort.Search(len(r.rows), func(i int) bool { return r.rows[i].ID >= agent })]
		view.Agent.Tree, logs, messages = cmp.Or(view.Agent.Tree, row.Tree), then.logs, then.messages
	}
	view.Log = mergeLines(view.Frame, r.notices, logs, messages)
	return view, nil
}

func (r *traceFile) agents(_ context.Context, search string, offset int) (agentPage, error) {
	page := agentPage{Offset: offset, Agents: []agentRow{}}
	search = strings.ToLower(strings.TrimSpace(search))
	for _, row := range r.rows {
		page.offer(row, search)
	}
	return page, nil
}

func (r *traceFile) eventLog(_ context.Context, agent int) (eventLog, error) {
	if r.own[agent] == nil {
		return eventLog{}, notFound("the trace has no agent %d", agent)
	}
	told := eventLog{oldest: r.events[0].Frame, latest: r.last().Frame}
	for _, i := range r.concerning(agent) {
		told.events = append(told.events, *r.events[i])
	}
	return told, nil
}

// replayed is how an agent stood in a frame, as far as a trace tells.
type replayed struct {
	row agentRow
	// tasks and live give the index of the event that switched each on.
	tasks, live map[place]int
	// writes has the last write of each key.
	writes         map[string]*trace.Event
	logs, messages []logLine
}

func (r *traceFile) replay(agent int, indices []int, frame int64) *replayed {
	s := &replayed{
		row:   agentRow{ID: agent, Name: cmp.Or(r.names[agent], unnamed(agent)), State: "running"},
		tasks: map[place]int{}, live: map[place]int{}, writes: map[string]*trace.Event{},
	}
	var library *host.Library
	if r.mods != nil {
		library = r.mods.Library()
	}
	keys := explain.KeysOf(len(indices), func(i int) *trace.Event { return r.events[indices[i]] }, agent, library)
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
			if explain.Concerns(e, agent, keys) {
				s.writes[e.Key] = e
			}
		case trace.Log:
			s.logs = appendLine(s.logs, lineOf(i+1, e))
		case trace.Message:
			s.messages = appendLine(s.messages, lineOfMessage(i+1, e))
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
		view.Keys = append(view.Keys, keyRow{
			Name: key, Type: guessType(e.Value), Text: fault.Clip(textOf(e.Value), maxValueSize), Changed: e.Frame,
			Mod: e.KeyMod, Shared: e.Shared, Squad: e.Squad,
		})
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

// viewOfOutline leaves out any node that an outline puts where none can be.
func viewOfOutline(id string, outline []trace.Node) treeView {
	view := treeView{ID: id, Keys: []keyDeclView{}}
	nodes, depths := make([]*nodeView, len(outline)), make([]int, len(outline))
	for i, n := range outline {
		nodes[i] = &nodeView{
			Path: n.Path, Kind: n.Kind, Type: n.Type, Name: n.Name, Aborts: n.Aborts, Subtree: n.Subtree,
			Order: i, First: i, Past: i + 1,
			Lines: describe.OutlineArguments(n), Decorators: []*nodeView{}, Services: []*nodeView{}, Children: []*nodeView{},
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
