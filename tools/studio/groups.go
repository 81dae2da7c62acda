package studio

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"github.com/btlua/btlua/bindings"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/internal/fault"
)

const (
	// maxListed bounds each of the squads, claims, calls and events of a frame.
	maxListed = 30
	// maxNamed bounds the agents that are named in one list.
	maxNamed = 12
	// maxLabelBytes bounds a name or a payload.
	maxLabelBytes = 200
)

// groupsView is the part of stateView that tells what an agent has to do with others.
type groupsView struct {
	// Groups is nil for a frame in which nobody watched.
	Groups *groupsThen `json:"groups,omitempty"`
}

// groupsThen never changes once a snapshot holds it.
type groupsThen struct {
	Squads     []squadView `json:"squads,omitempty"`
	MoreSquads int         `json:"moreSquads,omitempty"`
	Claims     []claimView `json:"claims,omitempty"`
	MoreClaims int         `json:"moreClaims,omitempty"`
	OwnClaims  bool        `json:"ownClaims,omitempty"`
	Calls      []callView  `json:"calls,omitempty"`
	MoreCalls  int         `json:"moreCalls,omitempty"`
	Events     []eventView `json:"events,omitempty"`
	MoreEvents int         `json:"moreEvents,omitempty"`
	Since      int64       `json:"since"`
}

type namedAgent struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
}

// agentList names the first few of some agents.
type agentList struct {
	Agents []namedAgent `json:"agents,omitempty"`
	More   int          `json:"more,omitempty"`
}

type squadView struct {
	Selector string    `json:"selector"`
	Name     string    `json:"name"`
	Keys     []string  `json:"keys"`
	Members  agentList `json:"members"`
}

type claimView struct {
	Name    string    `json:"name"`
	Slots   int       `json:"slots"`
	Holders agentList `json:"holders"`
	Waiters agentList `json:"waiters"`
}

type callView struct {
	place
	Label    string `json:"label"`
	Function string `json:"function,omitempty"`
}

type eventView struct {
	Frame     int64      `json:"frame"`
	Name      string     `json:"name"`
	Payload   string     `json:"payload"`
	Mod       string     `json:"mod,omitempty"`
	By        namedAgent `json:"by,omitzero"`
	HandledBy []string   `json:"handledBy,omitempty"`
}

// watching is what the studio keeps on a host while a page is open. Without it, nothing
// of this file runs, and a game's own world is asked for nothing.
type watching struct {
	since     int64
	unwatched time.Duration
	// events are the latest. They are never written over, since snapshots share them.
	events []eventView
	// raised counts all events since the watching began, and inFrame those of the frame of the last.
	raised, inFrame int
	// crowdedUntil is the frame in which to see again whether the world has few actors.
	crowdedUntil int64
}

type watchingKey struct{}

func watchingOf(h *host.Host) *watching {
	w, _ := backend.Extension(h, watchingKey{}).(*watching)
	return w
}

// noteWatcher is told of each request for the state.
func noteWatcher(h *host.Host) {
	w := watchingOf(h)
	if w == nil {
		w = &watching{since: h.Frame()}
		backend.SetExtension(h, watchingKey{}, w)
		bindings.ObserveEvents(h, func(e bindings.Raised) { w.addEvent(h, e) })
	}
	w.unwatched = 0
}

func passUnwatched(h *host.Host, elapsed time.Duration) {
	if w := watchingOf(h); w != nil {
		if w.unwatched += min(elapsed, abandonAfter/2); w.unwatched > abandonAfter {
			backend.SetExtension(h, watchingKey{}, nil)
			bindings.ObserveEvents(h, nil)
		}
	}
}

// addEvent only counts what comes after the first maxListed of a frame.
func (w *watching) addEvent(h *host.Host, e bindings.Raised) {
	if n := len(w.events); n > 0 && w.events[n-1].Frame != h.Frame() {
		w.inFrame = 0
	}
	w.raised++
	if w.inFrame++; w.inFrame > maxListed {
		return
	}
	view := eventView{Frame: h.Frame(), Name: label(e.Name), Payload: label(e.Payload()), Mod: e.Mod, HandledBy: e.HandledBy()}
	if agent := h.Agent(e.Agent); agent != nil {
		view.By = nameOf(agent)
	}
	w.events = append(w.events[max(len(w.events)-maxListed+1, 0):], view)
}

func label(text string) string { return fault.Clip(text, maxLabelBytes) }

func nameOf(agent *host.Agent) namedAgent {
	pawn, _ := agent.Host().Actor(agent.Pawn())
	return namedAgent{agent.ID(), cmp.Or(label(pawn.Name), unnamed(agent.ID()))}
}

// firstOf splits a list at a bound, and counts the rest.
func firstOf[T any](list []T, most int) (first []T, more int) {
	return list[:min(len(list), most)], max(len(list)-most, 0)
}

func namesOf(agents []*host.Agent) (list agentList) {
	agents, list.More = firstOf(agents, maxNamed)
	for _, agent := range agents {
		list.Agents = append(list.Agents, nameOf(agent))
	}
	return list
}

func captureGroups(agent *host.Agent, last *groupsThen) *groupsThen {
	w := watchingOf(agent.Host())
	if w == nil {
		return nil
	}
	g := &groupsThen{Since: w.since, Events: w.events, MoreEvents: w.raised - len(w.events)}
	g.captureSquads(agent)
	g.captureClaims(agent)
	g.captureCalls(agent)
	if last == nil {
		return g
	}
	if reflect.DeepEqual(g.Squads, last.Squads) {
		g.Squads = last.Squads
	}
	if reflect.DeepEqual(g.Claims, last.Claims) {
		g.Claims = last.Claims
	}
	g.Calls = shared(g.Calls, last.Calls)
	return g
}

func (g *groupsThen) captureSquads(agent *host.Agent) {
	var squads []host.Squad
	squads, g.MoreSquads = firstOf(backend.Squads(agent), maxListed)
	for _, s := range squads {
		g.Squads = append(g.Squads, squadView{s.Selector, label(s.Name), s.Keys, namesOf(s.Members)})
	}
}

// captureClaims puts the agent's own first. In a crowd, it would cost too much to list the others in every frame.
func (g *groupsThen) captureClaims(agent *host.Agent) {
	var claims []host.Claimed
	if g.OwnClaims = agent.Host().Len() > maxRemembered; g.OwnClaims {
		claims = backend.ClaimsOf(agent)
	} else {
		rank := func(c host.Claimed) int {
			if slices.Contains(c.Holders, agent) || slices.Contains(c.Waiters, agent) {
				return 0
			}
			return 1
		}
		claims = backend.Claims(agent.Host())
		slices.SortStableFunc(claims, func(a, b host.Claimed) int { return rank(a) - rank(b) })
	}
	claims, g.MoreClaims = firstOf(claims, maxListed)
	for _, c := range claims {
		g.Claims = append(g.Claims, claimView{label(c.Name), c.Slots, namesOf(c.Holders), namesOf(c.Waiters)})
	}
}

func (g *groupsThen) captureCalls(agent *host.Agent) {
	calls, total := backend.Calls(agent)
	calls, _ = firstOf(calls, maxListed)
	for _, c := range calls {
		g.Calls = append(g.Calls, callView{placeOfNode(c.Node), c.Node.Label(), bindings.FunctionOf(c.Caller)})
	}
	g.MoreCalls = total - len(calls)
}
