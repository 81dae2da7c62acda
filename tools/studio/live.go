package studio

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/host/world"
	"github.com/btlua/btlua/internal/query"
	"github.com/btlua/btlua/tools/internal/explain"
)

var backend host.Backend

const (
	// fewAgents is how many a host may have for all of them to be followed.
	fewAgents = 16
	// maxWatched is how many of the agents last looked at stay followed, so that
	// two pages do not wipe each other's history.
	maxWatched = 4
	// abandonAfter is how long a pause outlasts the last request.
	abandonAfter = 2 * time.Minute
)

var errWrongHost = httpError{errors.New("the host was not made with Studio.HostOptions"), http.StatusInternalServerError}

// live follows a host. Only the game's goroutine touches the fields after mods.
type live struct {
	options Options
	mailbox mailbox
	mods    atomic.Pointer[btlua.Mods]

	host *btlua.Host
	// prepared is the last host that was made with the options from listen.
	prepared *host.Host
	game     *gameTrace
	// outlines are those of the library outlined.
	outlines []trace.Event
	outlined *host.Library

	clock      clock
	generation int
	// hosts counts those that have been attached.
	hosts int
	// sinceRequest is the real time since the last request.
	sinceRequest time.Duration

	followed    map[int]*history
	watched     []int
	breakpoints []breakpoint
	// untilAbort is the agent whose next abort pauses the run, or 0.
	untilAbort int
	// notices are everyone's errors, warnings and reloads.
	notices  []logLine
	lastLine int
	failed   *failedReload
	// actors are those of the last frame, in an arena that has few.
	actors []actorView
}

func newLive(options Options) *live {
	return &live{
		options: options, mailbox: make(mailbox, maxWaiting),
		clock: clock{paused: options.Paused, speed: 1}, followed: map[int]*history{},
	}
}

func (l *live) listen(options btlua.Options) btlua.Options {
	game := newGameTrace(options)
	backend.OnMade(&options, func(h *host.Host) {
		game.begin(h)
		l.game = game
		l.begin(h)
	})
	options.Traced = func(agent int) bool {
		gameTraces := game.admit(agent)
		if l.followed[agent] == nil && (len(l.followed) < fewAgents && l.prepared.Len() <= fewAgents || l.wants(agent)) {
			l.followed[agent] = l.newHistory(!gameTraces)
		}
		return l.followed[agent] != nil || gameTraces
	}
	options.Trace = func(e *trace.Event) {
		past := l.followed[e.Agent]
		l.handleEvent(e, past)
		game.pass(e, past != nil && past.studioOnly)
	}
	return options
}

// begin forgets the past of any earlier host, as when a game loads a save or starts
// again. Breakpoints stay, and the agents that were watched are followed from the start.
func (l *live) begin(h *host.Host) {
	l.notices, l.actors, l.clock.hit, l.untilAbort = nil, nil, nil, 0
	l.prepared, l.followed = h, map[int]*history{}
	query.Observe(h, func(c host.Context, name string, items []world.Item, passed []int) {
		if past := l.followed[c.Agent().ID()]; past != nil {
			past.lastQuery = newQueryRun(c, name, items, passed)
		}
	})
}

func (l *live) newHistory(studioOnly bool) *history {
	if library := l.prepared.Library(); l.outlined != library {
		l.outlined, l.outlines = library, outlinesOf(library)
	}
	return &history{studioOnly: studioOnly, outlines: l.outlines, retained: map[eventID]*numbered{}}
}

func (l *live) handleEvent(e *trace.Event, past *history) {
	if author := authorOf(e); author != 0 && len(l.followed) > 0 {
		e = new(*e) // the game gets the original
		if agent := l.prepared.Agent(author); agent != nil {
			e.Pawn = rowOf(agent).Name
		}
	}
	l.logEvent(e, past)
	l.checkBreakpoints(e)
	if past != nil {
		past.add(e)
	}
	if e.Shared || e.Kind == trace.Outline {
		for id, other := range l.followed {
			if other != past && l.concerns(e, id) {
				other.add(e)
			}
		}
	}
}

// concerns tells whether an event is an agent's, or a write of a shared key that it may have.
func (l *live) concerns(e *trace.Event, id int) bool {
	return explain.Concerns(e, id, func(mod, name string) bool {
		// Not Agent.Key, which may add a tree to the agent.
		if agent := l.prepared.Agent(id); agent != nil {
			for _, ref := range agent.Keys() {
				if key := ref.Key(); key.Mod == mod && key.Name == name {
					return true
				}
			}
		}
		return false
	})
}

func (l *live) attach(h *btlua.Host) {
	if l.host != h {
		l.host = h
		l.generation++
		l.hosts++
		l.mods.Store(h.Mods())
		l.resolveBreakpoints()
		l.remember()
	}
}

func (l *live) pass(elapsed time.Duration) {
	if l.sinceRequest += min(elapsed, abandonAfter/2); l.sinceRequest > abandonAfter && !l.options.KeepPause {
		l.clock, l.breakpoints, l.sinceRequest = clock{speed: 1, owed: l.clock.owed}, nil, 0
		l.untilAbort = 0
	}
	l.clock.pass(elapsed, l.host.Hz())
}

func (l *live) serve() {
	l.noticeReload()
	if l.mailbox.serve() {
		l.sinceRequest = 0
	}
	if l.clock.paused {
		l.untilAbort = 0
	}
}

func (l *live) noticeReload() {
	if mods := l.host.Mods(); l.mods.Load() != mods {
		l.logWarnings(l.mods.Swap(mods), mods)
		l.generation++
		l.remember()
	}
}

// between runs f at a frame boundary, on the game's goroutine.
func (l *live) between(ctx context.Context, f func(h *btlua.Host) error) error {
	return l.mailbox.ask(ctx, func() error {
		if l.host.Host != l.prepared {
			return errWrongHost
		}
		defer l.noticeReload()
		return f(l.host)
	})
}

// remember adds the present to the history of each agent that is still worth following.
func (l *live) remember() {
	h := l.host
	if h.Host != l.prepared {
		return
	}
	l.checkSharedKeys()
	oldest := h.Frame() - int64(l.options.History) + 1
	if len(l.followed) > 0 {
		l.actors = fewActors(h.Host, l.actors)
	}
	for id, past := range l.followed {
		agent := h.Agent(id)
		unwanted := h.Len() > fewAgents || agent == nil && past.lastAlive < oldest
		if unwanted && !l.wants(id) {
			if delete(l.followed, id); agent != nil && past.studioOnly {
				agent.SetTraced(false)
			}
			continue
		}
		if agent != nil && len(past.snapshots) == 0 && len(past.events) == 0 {
			past.joinLate(agent) // it may come from a save
		}
		past.capture(h.Frame(), agent, l.actors)
		past.forgetBefore(oldest)
	}
}

func (l *live) wants(agent int) bool {
	return slices.Contains(l.watched, agent) || slices.ContainsFunc(l.breakpoints, func(b breakpoint) bool { return b.Agent == agent })
}

// watch is follow for an agent that a page shows.
func (l *live) watch(id int) *history {
	past := l.follow(id)
	if past != nil {
		l.watched = append(slices.DeleteFunc(l.watched, func(other int) bool { return other == id }), id)
		l.watched = l.watched[max(len(l.watched)-maxWatched, 0):]
	}
	return past
}

// follow returns an agent's history, which begins now if there is none. It is nil
// for an agent that is neither there nor remembered.
func (l *live) follow(id int) *history {
	past, agent := l.followed[id], l.host.Agent(id)
	if past == nil && agent == nil {
		return nil
	}
	if past == nil {
		past = l.newHistory(!l.game.wants(id))
		l.followed[id] = past
		agent.SetTraced(true)
		past.joinLate(agent)
		l.actors = fewActors(l.host.Host, l.actors)
	}
	// The game may have changed something since the frame ended.
	past.capture(l.host.Frame(), agent, l.actors)
	return past
}
