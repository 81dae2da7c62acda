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
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tools/internal/explain"
)

// maxTraceBytes bounds the memory of an open trace, as weigh estimates it.
const maxTraceBytes = 1 << 30

var errOnlyTrace = refusal{errors.New("this is a trace: nothing can be set, stepped or edited"), http.StatusConflict}

// OpenTrace reads a trace, and returns a studio that shows it. mods may be nil; with
// them it also shows parameters and source lines. Of the options it takes Title,
// which also names the trace in errors, and Token.
func OpenTrace(from io.Reader, mods *btlua.Mods, options Options) (http.Handler, error) {
	r, err := readRecorded(cmp.Or(options.Title, "trace"), from, maxTraceBytes)
	if err != nil {
		return nil, err
	}
	r.mods = mods
	routes := readingRoutes(r)
	for _, name := range []string{"control", "set", "breakpoints", "draft"} {
		routes.HandleFunc("/api/"+name, func(w http.ResponseWriter, _ *http.Request) { respond(w, nil, errOnlyTrace) })
	}
	return guard(options.Token, routes), nil
}

// recorded is a trace as a subject. It never changes once it is read.
type recorded struct {
	title string
	mods  *btlua.Mods

	events []*trace.Event
	// own has the indices of each agent's events, and common those that concern all agents.
	own    map[int][]int
	common []int
	rows   []agentRow
	// outlines has the last of each tree.
	outlines map[string][]trace.Node
	notices  []logLine
}

func readRecorded(title string, from io.Reader, budget int) (*recorded, error) {
	r := &recorded{title: title, own: map[int][]int{}, outlines: map[string][]trace.Node{}}
	var tooMuch error
	err := explain.Scan(title, from, func(e *trace.Event) {
		if budget -= weigh(e) + 128*len(e.Nodes); budget >= 0 {
			r.add(new(*e))
		} else if tooMuch == nil {
			tooMuch = fmt.Errorf("%s is too long for the studio, which is full at frame %d; trace fewer agents or frames", title, e.Frame)
		}
	})
	if err := cmp.Or(tooMuch, err); err != nil {
		return nil, err
	}
	for _, agent := range slices.Sorted(maps.Keys(r.own)) {
		r.rows = append(r.rows, r.replay(agent, r.own[agent], r.last().Frame).row)
	}
	return r, nil
}

func (r *recorded) add(e *trace.Event) {
	index := len(r.events)
	r.events = append(r.events, e)
	if e.Agent > 0 {
		r.own[e.Agent] = append(r.own[e.Agent], index)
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

func (r *recorded) last() *trace.Event { return r.events[len(r.events)-1] }

func (r *recorded) concerning(agent int) []int {
	indices := slices.Concat(r.own[agent], r.common)
	slices.Sort(indices)
	return slices.Compact(indices)
}

func (r *recorded) loaded(context.Context) (*btlua.Mods, error) { return r.mods, nil }

func (r *recorded) arena(context.Context) (*arenaView, error) { return nil, nil }

func (r *recorded) project(context.Context) (projectView, error) {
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
func (r *recorded) tree(_ context.Context, id string) (treeView, error) {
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

func (r *recorded) state(_ context.Context, agent int, frame int64) (stateView, error) {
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

func (r *recorded) agents(_ context.Context, search string, offset int) (agentPage, error) {
	page := agentPage{Offset: offset, Agents: []agentRow{}}
	search = strings.ToLower(strings.TrimSpace(search))
	for _, row := range r.rows {
		if !row.matches(search) {
			continue
		}
		if page.Total++; page.Total > offset && len(page.Agents) < agentsPerPage {
			page.Agents = append(page.Agents, row)
		}
	}
	return page, nil
}

func (r *recorded) story(_ context.Context, agent int) (story, error) {
	if r.own[agent] == nil {
		return story{}, notFound("the trace has no agent %d", agent)
	}
	told := story{oldest: r.events[0].Frame, latest: r.last().Frame}
	for _, i := range r.concerning(agent) {
		told.events = append(told.events, *r.events[i])
	}
	return told, nil
}
