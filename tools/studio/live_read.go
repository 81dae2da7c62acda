package studio

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/arena"
)

// These methods make live a source. At the frame boundary they take only what
// cannot wait, and do the rest on the request's own goroutine.

const agentsPerPage = 100

func (l *live) loaded(ctx context.Context) (*btlua.Mods, error) {
	if l.mods.Load() == nil {
		if err := l.between(ctx, func(*btlua.Host) error { return nil }); err != nil {
			return nil, err
		}
	}
	return l.mods.Load(), nil
}

func (l *live) project(ctx context.Context) (projectView, error) {
	var hz int
	var title string
	if err := l.between(ctx, func(h *btlua.Host) error { hz, title = h.Hz(), l.options.Title; return nil }); err != nil {
		return projectView{}, err
	}
	mods := l.mods.Load()
	view := viewOfProject(mods)
	view.Title, view.Source, view.Hz = cmp.Or(title, "btlua"), "host", hz
	view.Editable = !l.options.NoEditing && slices.ContainsFunc(mods.List(), func(m btlua.ModInfo) bool { return m.Dir != "" || m.Zip != "" })
	return view, nil
}

func (l *live) tree(ctx context.Context, id string) (treeView, error) {
	mods, err := l.loaded(ctx)
	if err != nil {
		return treeView{}, err
	}
	return findTree(mods, id)
}

func (l *live) state(ctx context.Context, agent int, frame int64) (stateView, error) {
	view := emptyState()
	var then snapshot
	var notices, logs, messages []logLine
	var drawn bool
	err := l.between(ctx, func(h *btlua.Host) error {
		noteWatcher(h.Host)
		view.Clock, view.Frame, notices = l.viewOfClock(), h.Frame(), l.notices
		view.Stale = l.staleSince()
		view.Breakpoints = append(view.Breakpoints, l.breakpoints...)
		if past := l.watch(agent); past != nil {
			then, logs, messages = past.at(frame), past.logs, past.messages
			view.Clock.Oldest, view.Frame = past.oldest(), then.frame
			if then.frame == h.Frame() {
				then.keys = past.wholeKeys(h.Host)
			}
			then.keys = withOrigins(then.keys, h.Agent(agent))
		}
		if drawn = hasMap(h.Host); drawn && view.Frame == h.Frame() {
			then.actors = actorsNow(h.Host, h.Agent(agent))
		}
		return nil
	})
	if err != nil {
		return view, err
	}
	then.fill(&view)
	view.Log = mergeLines(view.Frame, notices, logs, messages)
	if drawn {
		view.Scene = then.scene()
	}
	return view, nil
}

func (l *live) viewOfClock() clockView {
	view := clockView{
		Frame: l.host.Frame(), Time: l.host.Time(), Oldest: l.host.Frame(),
		Paused: l.clock.paused, Speed: l.clock.speed, Generation: l.generation, Hit: l.clock.hit,
		Host: l.hosts, UntilAbort: l.untilAbort, runView: l.viewOfRun(),
	}
	if len(l.watched) > 0 {
		if past := l.followed[l.watched[len(l.watched)-1]]; past != nil && len(past.snapshots) > 0 {
			view.Oldest = past.oldest()
		}
	}
	return view
}

func (l *live) agents(ctx context.Context, search string, offset int) (agentPage, error) {
	page := agentPage{Offset: offset, Agents: []agentRow{}}
	search = strings.ToLower(strings.TrimSpace(search))
	err := l.between(ctx, func(h *btlua.Host) error {
		for agent := range h.Agents() {
			if search == "" && len(page.Agents) == agentsPerPage {
				page.Total = h.Len()
				break
			}
			page.offer(rowOf(agent), search)
		}
		return nil
	})
	return page, err
}

// offer adds a row if it fits a search in lower case. A whole name is more exact than an id.
func (p *agentPage) offer(row agentRow, search string) {
	if !row.matches(search) {
		return
	}
	if strings.EqualFold(row.Name, search) && !p.byName {
		p.Exact, p.byName = row.ID, true
	} else if p.Exact == 0 && strconv.Itoa(row.ID) == search {
		p.Exact = row.ID
	}
	if p.Total++; p.Total > p.Offset && len(p.Agents) < agentsPerPage {
		p.Agents = append(p.Agents, row)
	}
}

// withOrigins adds whose each key is. agent is nil once it is removed.
func withOrigins(rows []keyRow, agent *host.Agent) []keyRow {
	if agent == nil {
		return rows
	}
	rows = slices.Clone(rows)
	index := make(map[string]int, len(rows))
	for i, row := range rows {
		index[row.Name] = i
	}
	rowsByKey := make(map[*blackboard.Key]*keyRow, len(rows))
	for _, ref := range agent.Keys() {
		key := ref.Key()
		i, shown := index[key.Name]
		if !shown {
			continue
		}
		rowsByKey[key], rows[i].Shared, rows[i].SquadKey = &rows[i], key.Shared, key.Squad
		if selector, shown := index[key.Squad]; shown {
			rows[i].Squad = squadOf(rows[selector])
		}
	}
	for _, tree := range agent.Host().Library().Trees() {
		for i, key := range tree.Keys {
			if row := rowsByKey[key]; row != nil {
				row.Mod, _ = backend.Declared(tree, i)
			}
		}
	}
	return rows
}

// squadOf names the squad that a selector puts its agent in, or gives "" if it is empty.
func squadOf(selector keyRow) string {
	switch {
	case selector.Type == "bool" && selector.Text == "false",
		(selector.Type == "int" || selector.Type == "float") && selector.Text == "0",
		len(selector.Values) > 0 && selector.Text == selector.Values[0]:
		return ""
	}
	return selector.Text
}

func rowOf(agent *host.Agent) agentRow {
	row := agentRow{ID: agent.ID(), Tree: agent.Tree().String(), State: "running"}
	if pawn, _ := agent.Host().Actor(agent.Pawn()); pawn.Name != "" {
		row.Name = pawn.Name
	} else {
		row.Name = unnamed(row.ID)
	}
	if task := backend.LastTask(agent); task != nil && !agent.Stopped() {
		row.Task = task.Label()
	}
	if agent.Stopped() {
		row.State = "stopped"
	} else if agent.Paused() {
		row.State = "paused"
	}
	return row
}

func unnamed(agent int) string { return "agent " + strconv.Itoa(agent) }

// matches takes text in lower case.
func (r agentRow) matches(search string) bool {
	has := func(text string) bool { return strings.Contains(strings.ToLower(text), search) }
	return has(r.Name) || has(r.Tree) || has(r.Task) || r.State == search || strconv.Itoa(r.ID) == search
}

func (l *live) eventLog(ctx context.Context, agent int) (told eventLog, err error) {
	err = l.between(ctx, func(h *btlua.Host) error {
		past := l.watch(agent)
		if past == nil {
			return notFound("there is no agent %d", agent)
		}
		told = past.eventLog(h.Frame())
		return nil
	})
	return told, err
}

func (l *live) arena(ctx context.Context) (*arenaView, error) {
	var ground *arena.Map
	err := l.between(ctx, func(h *btlua.Host) error {
		if a, ok := h.World().(*arena.Arena); ok {
			ground = a.Map()
		}
		return nil
	})
	if ground == nil {
		return nil, err
	}
	return viewOfArena(ground), nil
}
